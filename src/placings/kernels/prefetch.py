"""Ask the processor for memory ahead of its use, so that the waits for it overlap.

Among millions of players, nearly every record is far out of the cache. numba has no word for this
hint, so it is given to LLVM directly.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

_LINE = 64  # bytes that a processor fetches at a time
_FOR_READING, _KEEP_CLOSE, _DATA = 0, 3, 1  # the arguments of `llvm.prefetch`


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """`array[index]` is one record, or else a row of numbers that is no longer than a line."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        held = context.make_array(array)(context, builder, arguments[0])
        size = builder.extract_value(held.strides, 0)
        number = context.cast(builder, arguments[1], index, numba.intp)
        address, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        first = builder.gep(builder.bitcast(held.data, address), [builder.mul(number, size)])
        kind = ir.FunctionType(ir.VoidType(), [address, flag, flag, flag])
        fetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        # A record seldom starts where a line does, so its last byte may be in one line more.
        lines = range(0, context.get_abi_sizeof(context.get_data_type(array.dtype)), _LINE)
        for offset in (*map(size.type, lines), builder.sub(size, size.type(1))):
            byte = builder.gep(first, [offset])
            builder.call(fetch, [byte, flag(_FOR_READING), flag(_KEEP_CLOSE), flag(_DATA)])
        return context.get_dummy_value()

    return numba.void(array, index), generate


def _nothing(array: Any, index: int) -> None:
    """Plain Python gains nothing from it."""


# `prefetch(array, index)` is only a hint, which changes no result, and does no harm out of bounds.
prefetch = _nothing if numba.config.DISABLE_JIT else _prefetch
