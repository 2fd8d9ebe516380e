"""Choose the version of an operator or function that fits some types, with less work than numba.

numba tries dozens of candidates for each `a * b`, and again on every pass over the code. That is a
sixth of the time that it takes to compile the walk of `royale`, so the choices are remembered.
"""

import operator
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import types
from numba.core.targetconfig import ConfigStack
from numba.core.types.functions import BaseFunction, Dispatcher
from numba.cpython.builtins import do_minmax
from numba.extending import intrinsic

_search = BaseFunction.get_call_type
_search_compiled = Dispatcher.get_call_type
_found: dict[Hashable, tuple[Any, Any]] = {}


def _choice(comparison: Any) -> Any:
    """`min` or `max` of two numbers, in place. numba would compile a function for each mix."""

    def typed(context: Any, one: Any, other: Any) -> Any:
        def written(target: Any, builder: Any, signature: Any, values: Any) -> Any:
            return do_minmax(target, builder, signature.args, values, comparison)

        return context.unify_types(one, other)(one, other), written

    return intrinsic(typed)


_CHOICES = {min: _choice(operator.lt), max: _choice(operator.gt)}


def _find(function: Any, context: Any, arguments: Any) -> tuple[Any, Any]:
    """The signature that fits, and the key to its implementation."""
    two_numbers = len(arguments) == 2 and all(isinstance(a, types.Number) for a in arguments)
    if two_numbers and function.typing_key in _CHOICES:
        function = context.resolve_value_type(_CHOICES[function.typing_key])
    signature = _search(function, context, arguments, {})
    return signature, function.get_impl_key(signature)


def _look_up(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    flags = ConfigStack.top_or_none()
    if keywords or flags is None:
        return _search(function, context, arguments, keywords)
    # A version that is written in Python gets compiled under these flags of its caller.
    options = flags.nrt, flags.boundscheck, flags.error_model, str(flags.fastmath)
    key = function, context, tuple(arguments), options
    if key not in _found:
        _found[key] = _find(function, context, arguments)
    signature, implementation = _found[key]
    function._impl_keys[signature.args] = implementation
    return signature


def _for_any_integer(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """numba would compile an inlined function once more for each constant, as in `f(x, 0)`."""
    if getattr(function.dispatcher, "targetoptions", {}).get("forceinline"):
        arguments = tuple(
            each.literal_type if isinstance(each, types.IntegerLiteral) else each
            for each in arguments
        )
    return _search_compiled(function, context, arguments, keywords)


@contextmanager
def remembered() -> Iterator[None]:
    """For the time of one compilation, during which numba holds its lock."""
    built_in: Any = BaseFunction
    compiled: Any = Dispatcher
    before = built_in.get_call_type, compiled.get_call_type
    built_in.get_call_type, compiled.get_call_type = _look_up, _for_any_integer
    try:
        yield
    finally:
        built_in.get_call_type, compiled.get_call_type = before
