"""numba's compiler, less the passes and the bookkeeping that kernels have no use for."""

from functools import partial
from typing import Any

from numba.core.compiler import Compiler

from placings.kernels.pipeline import libraries
from placings.kernels.pipeline.lowering import BriefLowering
from placings.kernels.pipeline.signatures import remembered

# These are for comprehensions, for array expressions, and to mark where an array is to be freed.
_FOR_NEW_ARRAYS = ("InlineClosureLikes", "NopythonRewrites", "IRLegalization")


def _run_pass(pipeline: Any, index: int, step: Any, state: Any) -> None:
    """Without numba's event for each pass, in which it spells out the types of all arguments."""
    step.analysis = pipeline._analysis
    step.run_pass(state)


class ShortCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        state, (pipeline,) = self.state, super().define_pipelines()
        state.library = state.targetctx.codegen().create_library(state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline._runPass = partial(_run_pass, pipeline)
        if not state.flags.nrt:
            libraries.only_tidy_functions(state.library)
            pipeline.passes = [
                (BriefLowering if step.__name__ == "NativeLowering" else step, description)
                for step, description in pipeline.passes
                if step.__name__ not in _FOR_NEW_ARRAYS
            ]
        if state.flags.forceinline:
            libraries.leave_to_callers(state.library, state.targetctx)
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        with remembered():
            compiled = super().compile_extra(function)
        if not self.state.flags.forceinline:
            libraries.set_environments(compiled)
        return compiled
