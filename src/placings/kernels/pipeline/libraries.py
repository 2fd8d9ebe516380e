"""Spare LLVM the work on a function that is done again on the whole kernel."""

from functools import partial
from typing import Any

from llvmlite import binding as llvm
from numba import _dynfunc


def only_tidy_functions(library: Any) -> None:
    """Only turn variables into registers, as the whole kernel is optimised later."""
    library._optimize_functions = partial(_tidy, library.codegen)


def _tidy(codegen: Any, module: Any) -> None:
    module.data_layout = codegen._data_layout
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_dead_code_elimination_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, codegen._pass_builder())


def leave_to_callers(library: Any, context: Any) -> None:
    """An inlined function is neither optimised nor made into machine code, which nothing runs."""
    library._optimize_final_module = lambda: None
    library._finalize_final_module = partial(_mark_finished, library)
    library._get_compiled_object = partial(_empty_object, library)
    context.get_executable = _stand_in


def _mark_finished(library: Any) -> None:
    library._finalize_dynamic_globals()
    library._finalized = True


def _empty_object(library: Any) -> Any:
    """numba cannot keep a function on disk without an object file, but it need hold no code."""
    library._get_module_for_linking()  # which keeps a copy for the callers
    for function in library._final_module.functions:
        if not function.is_declaration:
            function.linkage = "available_externally"
    type(library)._finalize_final_module(library)
    return type(library)._get_compiled_object(library)


def _stand_in(library: Any, description: Any, environment: Any) -> Any:
    """numba knows a compiled function by a Python one, which here has no address to call."""
    library.finalize()
    module, name = description.lookup_module(), description.qualname.rpartition(".")[2]
    return _dynfunc.make_function(module, name, "", 0, environment, (library,))


def set_environments(kernel: Any) -> None:
    """Give the functions inlined in a kernel their link to Python, which `print` needs."""
    for environment in kernel._find_referenced_environments():
        kernel.library.codegen.set_env(environment.env_name, environment)
