"""A shorter way through numba's compiler, for inlined functions and those that make no arrays.

Without it, in the `commands` benchmark, a first `rate` takes 90% longer and a first `compare` 40%
longer. It reaches into numba, so it is taken only under the versions that it was tested with. Under
any other, functions are compiled in full.
"""

from functools import partial
from typing import Any

import numba
from llvmlite import binding as llvm

_FOR_NEW_ARRAYS = ("InlineClosureLikes", "NopythonRewrites")  # comprehensions and expressions


def _tidy(library: Any, module: Any) -> None:
    """Only turn variables into registers, as the whole kernel is optimised later."""
    module.data_layout = library.codegen._data_layout
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_dead_code_elimination_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, library.codegen._pass_builder())


def _leave_to_callers(library: Any) -> None:
    """Make no machine code, which nothing would run."""
    library._finalized = True
    library._get_module_for_linking()  # which keeps a copy for the callers
    library._finalized = False
    for function in library._final_module.functions:
        if not function.is_declaration:
            function.linkage = "available_externally"


def _shorten(state: Any, pipelines: Any) -> None:
    state.library = library = state.targetctx.codegen().create_library(state.func_id.func_qualname)
    library.enable_object_caching()
    if state.flags.forceinline:
        library._optimize_final_module = partial(_leave_to_callers, library)
    if not state.flags.nrt:
        library._optimize_functions = partial(_tidy, library)
        for each in pipelines:
            each.passes = [one for one in each.passes if one[0].__name__ not in _FOR_NEW_ARRAYS]


def pipeline_options() -> dict[str, Any]:
    if not (0, 62) <= tuple(numba.version_info[:2]) <= (0, 68):
        return {}

    class Short(numba.core.compiler.Compiler):  # type: ignore[misc]
        def define_pipelines(self) -> Any:
            pipelines = super().define_pipelines()
            _shorten(self.state, pipelines)
            return pipelines

    return {"pipeline_class": Short}
