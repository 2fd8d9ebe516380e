"""Keep compiled kernels on disk, without ever running a stale one.

numba's own cache misses a change in a kernel's callees, so this one replaces it. That takes numba's
internals, which may change: kernels are then compiled on every run, with a note.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import product
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from placings.cache_folder import cache_folder, cache_folders, trusted
from placings.errors import PlacingsError, note
from placings.files import replacing

_say_once = cache(note)


def keep_on_disk(compiled: Any) -> None:
    """Give a numba function this cache."""
    if hasattr(compiled, "_cache"):
        compiled._cache = _KernelCache(compiled.py_func, repr(compiled.targetoptions))
    else:
        _say_uncached()


def expect_on_disk(compiled: Any, wait: Callable[[], None]) -> None:
    """Another process may be compiling this function: `wait` for it, when it is first needed."""
    if isinstance(kept := getattr(compiled, "_cache", None), _KernelCache):
        kept.waits.append(wait)


def _say_uncached() -> None:
    _say_once(
        f"placings cannot keep kernels under numba {numba.__version__}, so it compiles them on "
        "every run. Upgrade placings, or install the numba that its constraints.txt names."
    )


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
        if value is not None and hasattr(value, "py_func"):
            yield f"{value.py_func.__qualname__}{value.targetoptions}".encode()
            yield from _ingredients(value.py_func, seen)
        elif isinstance(value, np.ndarray):
            yield value.tobytes()
        elif isinstance(value, int | float | str | tuple | np.dtype | np.generic):
            yield repr(value).encode()
        elif isinstance(value, type) and issubclass(value, tuple):
            yield repr(getattr(value, "_fields", ())).encode()


def code_of(*kernels: Any) -> bytes:
    """Bytes that change when what these kernels compute may have changed."""
    functions = (getattr(each, "py_func", each) for each in kernels)
    return b"\0".join(part for each in functions for part in _ingredients(each, set()))


class _KernelCache:
    """One file for each signature, named after all that went into it, and written whole."""

    cache_path = None

    def __init__(self, function: FunctionType, options: str) -> None:
        self._function, self._options = function, options
        self.waits: list[Callable[[], None]] = []

    @cached_property
    def _stamp(self) -> bytes:
        tools = f"{self._options}{numba.__version__}{np.__version__}{sys.version_info[:2]}"
        return b"\0".join((tools.encode(), *_ingredients(self._function, set())))

    def _name(self, signature: Any, machine: Any) -> str:
        whose = f"{self._function.__module__}.{self._function.__qualname__}"
        key = f"{whose}{signature}{machine}".encode()
        digest = hashlib.sha256(self._stamp + key).hexdigest()[:24]
        return f"{self._function.__name__[:60]}.{digest}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        while self.waits:
            self.waits.pop()()
        try:
            from numba.core.compiler import CompileResult
            from numba.core.runtime import rtsys

            machine, rebuild = context.codegen().magic_tuple(), CompileResult._rebuild
            # For this processor, or else as `placings compile --portable` made it for any.
            names = [self._name(signature, each) for each in (machine, (machine[0], "generic", ""))]
            # Not context.refresh(), which imports all of the compiler and part of SciPy.
            rtsys.initialize(context)
        except (AttributeError, ImportError, TypeError):
            _say_uncached()
            return None
        for name, folder in product(names, cache_folders()):
            with suppress(Exception):  # a missing or damaged file only costs a compilation
                stored = (folder / name).read_bytes()
                if trusted(folder) and hashlib.sha256(stored[32:]).digest() == stored[:32]:
                    return rebuild(context, *pickle.loads(stored[32:]))
        _say_once("Compiling kernels for this machine. This happens once, and can take a minute.")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            from numba.core.serialize import dumps

            if compiled.library.has_dynamic_globals or not (folder := cache_folder()):
                return
            name, stored = (
                self._name(signature, compiled.codegen.magic_tuple()),
                dumps(compiled._reduce()),
            )
        except (AttributeError, ImportError, TypeError):
            _say_uncached()
            return
        with suppress(PlacingsError), replacing(folder / name) as file:
            file.write(hashlib.sha256(stored).digest() + stored)

    def flush(self) -> None:
        """numba calls this before it compiles a function anew."""
