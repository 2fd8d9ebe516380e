"""Compile kernels with numba, and keep them on disk without ever running a stale one."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast, overload

import numba
import numpy as np
from numba.core import caching
from numba.core.runtime import rtsys
from numpy.typing import DTypeLike, NDArray

from placings.errors import note

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Function = TypeVar("Function", bound=Callable[..., Any])


_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


@overload
def kernel(function: Function, *, allocates: bool = True) -> Function: ...
@overload
def kernel(*, allocates: bool) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, *, allocates: bool = True) -> Any:
    """Compile on first call: serial, without the GIL, and with exact floating point.

    One that makes no arrays can say so, which spares it the counting of references to them.
    """
    if function is None:
        return partial(kernel, allocates=allocates)
    compiled = numba.njit(**_OPTIONS, _nrt=allocates)(function)
    if not numba.config.DISABLE_JIT:
        compiled._cache = _KernelCache(function, repr(compiled.targetoptions))
    return compiled


def inline(function: Function) -> Function:
    """A small kernel that only other kernels call: quicker to compile, and always inlined."""
    if numba.extending.is_jitted(function):
        return function
    compiled = numba.njit(**_OPTIONS, _nrt=True, no_cpython_wrapper=True, forceinline=True)(
        function
    )
    return cast(Function, compiled)


def bound(compiled: Any, *examples: object) -> Any:
    """A kernel fixed to the types of `examples`, which spares working them out on every call."""
    if numba.config.DISABLE_JIT:
        return compiled
    return compiled.compile(tuple(map(numba.typeof, examples)))


def read_only(values: Any, dtype: DTypeLike) -> NDArray[Any]:
    """A contiguous read-only view. Kernels compile once for each mix of types and flags."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


def _bodies(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _bodies(constant)


def _ingredients(function: FunctionType, seen: set[FunctionType]) -> Iterator[bytes]:
    """The code and constants that get compiled into a kernel, through all its callees."""
    if function in seen:
        return
    seen.add(function)
    # The loaded code, not its file, which an upgrade may have replaced since it was imported.
    names: list[str] = []
    for code in _bodies(function.__code__):
        constants = [value for value in code.co_consts if not isinstance(value, CodeType)]
        yield code.co_code + repr((constants, code.co_names, function.__defaults__)).encode()
        names += code.co_names
    used = [function.__globals__.get(name) for name in names]
    modules = [vars(value) for value in used if isinstance(value, ModuleType)]
    used += [module.get(name) for module in modules for name in names]
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    for value in used:
        if isinstance(value, numba.core.dispatcher.Dispatcher):
            yield f"{value.py_func.__qualname__}{value.targetoptions}".encode()
            yield from _ingredients(value.py_func, seen)
        elif isinstance(value, np.ndarray):
            yield value.tobytes()
        elif isinstance(value, int | float | str | tuple | np.dtype | np.generic):
            yield repr(value).encode()
        elif isinstance(value, type) and issubclass(value, tuple):
            yield repr(getattr(value, "_fields", ())).encode()


class _TemporaryLocator(caching.InTreeCacheLocator):  # type: ignore[misc]
    """The last resort when neither the package nor the home folder can be written to."""

    def get_cache_path(self) -> str:
        user = os.getuid() if hasattr(os, "getuid") else None
        folder = Path(tempfile.gettempdir(), f"placings-kernels-{user}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        # The cache holds code, so a folder that someone else can write to is not used.
        if user is not None and (status.st_uid != user or status.st_mode & 0o077):
            raise PermissionError(folder)
        return str(folder / self.get_suitable_cache_subpath(self._py_file))


class _Locators(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (
        caching.UserProvidedCacheLocator,
        caching.InTreeCacheLocator,
        caching.UserWideCacheLocator,
        _TemporaryLocator,
    )


class _KernelCache(caching.NullCache):  # type: ignore[misc]
    """numba's cache, keyed on a kernel's callees too, and silent where it cannot write.

    Each signature has files of its own, so processes that compile at once cannot mix them up.
    """

    def __init__(self, function: FunctionType, options: str) -> None:
        self._function, self._options = function, options

    @cached_property
    def _stamp(self) -> bytes:
        parts = (self._options.encode(), *_ingredients(self._function, set()))
        return hashlib.sha256(b"\0".join(parts)).digest()

    def _entry(self, signature: Any, codegen: Any) -> tuple[Any, Any, Any]:
        place = _Locators(self._function)
        key = (signature, codegen.magic_tuple(), self._stamp)
        # The stamp is in the name so that an index and its data always belong together.
        digest = hashlib.sha256(self._stamp + str(signature).encode()).hexdigest()[:16]
        name = f"{place.filename_base}.{digest}"
        return place, caching.IndexDataCacheFile(place.locator.get_cache_path(), name, 0), key

    def load_overload(self, signature: Any, context: Any) -> Any:
        # A missing or damaged cache only costs a compilation.
        with suppress(Exception):
            place, file, key = self._entry(signature, context.codegen())
            if (stored := file.load(key)) is not None:
                # Not context.refresh(), which imports all of the compiler and part of SciPy.
                rtsys.initialize(context)
                return place.rebuild(context, stored)
        _say_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, RuntimeError):
            place, file, key = self._entry(signature, compiled.codegen)
            if not compiled.library.has_dynamic_globals:
                file.save(key, place.reduce(compiled))


def cache_folder() -> Path | None:
    """Where kernels are kept, for other things that are slow to make; None if there is nowhere."""
    try:
        return Path(_Locators(cache_folder).locator.get_cache_path())
    except RuntimeError:
        return None


@cache
def _say_compiling() -> None:
    note("Compiling kernels for this machine. This happens once, and can take a minute.")
