"""A shorter way through numba's compiler, to kernels with the same results and speed.

Without it, a first `rate` or `compare` in the `commands` benchmark takes twice as long. It reaches
into numba, so it is taken only under the versions that it was tested with. Under any other,
functions are compiled in full.
"""

from typing import Any

import numba


def pipeline_options() -> dict[str, Any]:
    if not (0, 62) <= tuple(numba.version_info[:2]) <= (0, 68):
        return {}
    return {"pipeline_class": _compiler}


def _compiler(*arguments: Any) -> Any:
    """A run that finds all its kernels on disk does not import it."""
    from placings.kernels.pipeline.compiler import ShortCompiler

    return ShortCompiler(*arguments)
