"""Turn a function that makes no arrays into LLVM's code, with less of it than numba writes.

numba keeps every value in a slot on the stack, where it can count references, and leaves it to
LLVM to take them out again. For a named tuple of arrays that is hundreds of instructions at each
mention. What is left after optimisation is the same.
"""

import operator
from collections import Counter
from functools import cached_property
from typing import Any

from llvmlite.ir import MDValue
from numba.core import cgutils, ir, types
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.postproc import VariableLifetime
from numba.core.typed_passes import NativeLowering
from numba.core.types.containers import BaseTuple
from numba.np.arrayobj import fix_integer_index, load_item, store_item


class _Lower(Lower):  # type: ignore[misc]
    def init(self) -> None:
        super().init()
        lifetime = VariableLifetime(self.blocks)
        self._fixed = self._fixed_variables(lifetime)
        self._values: dict[str, Any] = {}
        self._loop_headers = lifetime.cfg.loops().keys()

    def _fixed_variables(self, lifetime: Any) -> set[str]:
        """Those that get their value in one place, on the way to every use of it."""
        assigned = [
            (label, each.target.name)
            for label, block in self.blocks.items()
            for each in block.find_insts(ir.Assign)
        ]
        times = Counter(name for _, name in assigned)
        home = {name: label for label, name in assigned if times[name] == 1}
        on_the_way = lifetime.cfg.dominators()
        for label, names in lifetime.usedefs.usemap.items():
            for name in names & home.keys():
                # Blocks are written in the order of their labels.
                if home[name] >= label or home[name] not in on_the_way.get(label, ()):
                    del home[name]
        return set(home)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name in self._fixed:
            self._values[name] = value
        else:
            super().storevar(value, name, argidx)

    def loadvar(self, name: str) -> Any:
        return self._values[name] if name in self._fixed else super().loadvar(name)

    def _as(self, variable: Any, wanted: Any) -> Any:
        value, held = self.loadvar(variable.name), self.typeof(variable.name)
        return self.context.cast(self.builder, value, held, wanted)

    # Loops

    def lower_inst(self, inst: Any) -> None:
        super().lower_inst(inst)
        if isinstance(inst, ir.Jump | ir.Branch) and self._loop_headers & inst.get_targets():
            self.builder.block.terminator.set_metadata("llvm.loop", self._loop_hints)

    @cached_property
    def _loop_hints(self) -> Any:
        """LLVM would write each loop out several times, for long runs that a match does not have.

        Without that, a first `rate` in `commands` takes 8% less. Only a `vectorised` loop gains by
        working on several vectors in each round: a tournament of 100 teams takes a fifth less.
        """
        module = self.module
        hints = [module.add_metadata(["llvm.loop.unroll.runtime.disable"])]
        if "reassoc" not in self.flags.fastmath.flags:
            hints.append(module.add_metadata(["llvm.loop.interleave.count", cgutils.int32_t(1)]))
        loop = MDValue(module, hints, name=str(len(module.metadata)))
        loop.operands = (loop, *hints)  # LLVM knows a loop's node by its reference to itself
        return loop

    # Arrays: the length, and one element

    def _lower_call_normal(self, function: Any, expr: Any, signature: Any) -> Any:
        is_len = getattr(function, "typing_key", None) is len and len(expr.args) == 1
        if is_len and type(self.typeof(expr.args[0].name)) is types.Array:
            return self.builder.extract_value(self._field(expr.args[0], "shape"), 0)
        return super()._lower_call_normal(function, expr, signature)

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not self._is_element(value, signature.args[1]):
            return super().lower_getitem(resty, expr, value, index, signature)
        address = self._address(value, index, signature.args[1])
        element = load_item(self.context, self.builder, signature.args[0], address)
        return self.context.cast(self.builder, element, signature.return_type, resty)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        array_type, index_type, value_type = signature.args
        if not self._is_element(target, index_type):
            return super().lower_setitem(target, index, value, signature)
        element = self._as(value, value_type)
        element = self.context.cast(self.builder, element, value_type, array_type.dtype)
        address = self._address(target, index, index_type)
        return store_item(self.context, self.builder, array_type, element, address)

    def _is_element(self, array: Any, index_type: Any) -> bool:
        array_type, axes = self.typeof(array.name), _axes(index_type)
        return (
            type(array_type) is types.Array
            and (array_type.ndim, array_type.layout) == (len(axes), "C")
            and isinstance(array_type.dtype, types.Number | types.Record)
            and all(isinstance(axis, types.Integer) for axis in axes)
            and not self.context.enable_boundscheck
        )

    def _field(self, array: Any, name: str) -> Any:
        model = self.context.data_model_manager[self.typeof(array.name)]
        return model.get(self.builder, self.loadvar(array.name), name)

    def _address(self, array: Any, index: Any, index_type: Any) -> Any:
        context, builder, given = self.context, self.builder, self._as(index, index_type)
        is_tuple = isinstance(index_type, BaseTuple)
        positions = cgutils.unpack_tuple(builder, given) if is_tuple else [given]
        shape = cgutils.unpack_tuple(builder, self._field(array, "shape"))
        from_start = [
            fix_integer_index(context, builder, axis, position, length)
            for axis, position, length in zip(_axes(index_type), positions, shape, strict=True)
        ]
        data = self._field(array, "data")
        return cgutils.get_item_pointer2(context, builder, data, shape, None, "C", from_start)

    # Squares, for which numba writes the loop of a general power

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        signature = self.fndesc.calltypes[expr]
        is_square = op is operator.pow and expr.static_rhs == 2
        if is_square and signature.args == (types.float64, types.int64):
            base = self._as(expr.lhs, types.float64)
            square = self.builder.fmul(base, base)
            return self.context.cast(self.builder, square, types.float64, resty)
        return super().lower_binop(resty, expr, op)


def _axes(index_type: Any) -> list[Any]:
    return list(index_type) if isinstance(index_type, BaseTuple) else [index_type]


@register_pass(mutates_CFG=True, analysis_only=False)
class BriefLowering(NativeLowering):  # type: ignore[misc]
    _name = "placings_lowering"
    lowering_class = _Lower
