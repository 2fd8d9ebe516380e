"""Compile kernels with numba. Under `NUMBA_DISABLE_JIT=1` they stay Python, for a debugger."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, TypeVar, cast, overload

import numba
import numpy as np
from numpy.typing import DTypeLike, NDArray

from placings.kernels.cache import keep_on_disk
from placings.kernels.pipeline import pipeline_options

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Record = Any  # one element of a NumPy record array
Records = Any
Function = TypeVar("Function", bound=Callable[..., Any])


_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True} | pipeline_options()
_INLINED = {"_nrt": False, "no_cpython_wrapper": True, "forceinline": True, "fastmath": False}
_bound_kernels: dict[Hashable, Any] = {}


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
    function = getattr(function, "py_func", function)  # an inlined one that Python calls too
    if numba.config.DISABLE_JIT:
        return np.errstate(all="ignore")(function)  # compiled code overflows in silence too
    compiled = numba.njit(**_OPTIONS, _nrt=allocates)(function)
    keep_on_disk(compiled)
    return compiled


def inline(function: Function, **options: Any) -> Function:
    """A small kernel that only other kernels call, and that makes and returns no arrays."""
    if numba.extending.is_jitted(function):
        return function
    return cast(Function, numba.njit(**_OPTIONS, **_INLINED | options)(function))


def inline_apart(function: Function) -> Function:
    """An inlined function that is kept on disk, so that another core can compile it meanwhile.

    Without it, a first `rate` in the `commands` benchmark takes 8% longer.
    """
    compiled = inline(function)
    if not numba.config.DISABLE_JIT:
        keep_on_disk(compiled)
    return compiled


def fused(function: Function) -> Function:
    """An inlined function in which a product and a sum may be one step, with one rounding.

    Its last bits depend on the processor. Without it, `royale` takes 8% longer on the 50 duos of
    the `online` benchmark.
    """
    return inline(function, fastmath={"contract": True})


def vectorised(function: Function) -> Function:
    """An inlined loop whose sums and products may be taken in any order, so several at a time."""
    # Not a set, whose order differs from run to run, and with it a kernel's name on disk.
    return inline(function, fastmath={"reassoc": True, "contract": True})


def bound(compiled: Any, *examples: object) -> Any:
    """A kernel fixed to the types of `examples`, which spares working them out on every call."""
    if numba.config.DISABLE_JIT:
        return compiled
    key = compiled, _layout(examples)
    if key not in _bound_kernels:  # `typeof` takes milliseconds over records
        _bound_kernels[key] = compiled.compile(tuple(map(numba.typeof, examples)))
    return _bound_kernels[key]


def _layout(value: object) -> Hashable:
    """All that decides the type which numba gives a value."""
    if isinstance(value, tuple):
        return type(value), *map(_layout, value)
    if isinstance(value, np.ndarray):
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous, flags.f_contiguous, flags.writeable
    return cast(Hashable, numba.typeof(value))


def read_only(values: Any, dtype: DTypeLike) -> NDArray[Any]:
    """A contiguous read-only view. Kernels compile once for each mix of types and flags."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


def record(fields: Iterable[tuple[str, Any]], floats: Iterable[str] = ()) -> np.dtype[Any]:
    """A record type whose fields are attributes, in Python as in compiled code."""
    aligned = np.dtype([*fields, *((name, "f8") for name in floats)], align=True)
    return np.dtype((np.record, aligned))
