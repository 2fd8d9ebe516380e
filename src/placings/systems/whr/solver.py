"""Newton's method on all ratings at once, with each step found by conjugate gradients.

The players' tridiagonal blocks are the preconditioner, and each product with the Hessian is one
pass through the log. Updating one player at a time would crawl where pools are weakly linked.

The loops are in Python and their bodies are kernels, so Ctrl-C is heard between any two passes.
"""

from typing import NamedTuple

import numpy as np

from placings.kernels import Floats, kernel
from placings.progress import progress
from placings.systems.whr.posterior import Posterior

# A step that moves no rating by more than this, in log-odds, is taken without a test, which
# rounding could fail near the top. A game's lead then changes by about 0.4 at most, and its
# curvature by a factor of e^0.4 = 1.5, while a Newton step goes uphill for any factor under 2.
_SAFE_STEP = 0.2
# Where results are near certain Newton's step is endless, so it is cut. The length is a judgement:
# 1,737 points, which is more than an ordinary step needs.
_LONGEST_STEP = 10.0
_ROUNDING = 1e-28  # the square of 1e-14: a residual that small is nothing but rounding


class Effort(NamedTuple):
    """How hard to try.

    The defaults are judgements. The two limits are far above the ten or so steps of a usual log,
    and only end a solve that has gone wrong. A rough step is enough, as the next corrects it.
    """

    tolerance: float  # stop at a Newton step that moves no rating by more
    steps: int = 200
    products: int = 5000  # Hessian products for one step
    accuracy: float = 0.05  # the share of the gradient that a step may leave unexplained


def maximise(posterior: Posterior, rating: Floats, effort: Effort) -> bool:
    """Move `rating` to the top of `posterior`, and say whether it got there within `effort`."""
    gradient = np.empty_like(rating)
    value = posterior.weigh(rating, gradient)
    with progress("Rating with whr", None) as advance:
        for _ in range(effort.steps):
            step, accurate = _newton_step(posterior, gradient, effort)
            length = float(np.abs(step).max())
            if not np.isfinite(length):
                return False
            allowed = _LONGEST_STEP + float(np.abs(rating).max())  # far ratings may move further
            share = allowed / max(length, allowed)

            # Halve the step until it goes uphill.
            start = rating.copy()
            value_at_start = value
            while True:
                np.add(start, share * step, out=rating)
                value = posterior.weigh(rating, gradient)
                if value > value_at_start or share * length <= _SAFE_STEP:
                    break
                share /= 2

            if accurate and length <= effort.tolerance:
                return True
            advance(1)
    return False


def _newton_step(posterior: Posterior, gradient: Floats, effort: Effort) -> tuple[Floats, bool]:
    """The step that the curvature asks for, and whether it is as accurate as `effort` wants.

    This is the method of preconditioned conjugate gradients, from a step of 0.
    """
    step = np.zeros_like(gradient)
    residual = gradient.copy()  # what the step so far leaves of the gradient
    direction = np.empty_like(gradient)
    product = np.empty_like(gradient)  # the negative Hessian times `direction`
    preconditioned = np.empty_like(gradient)

    posterior.precondition(residual, direction)
    error = _dot(residual, direction)  # the residual's squared length, as the blocks measure it
    small_enough = max(error * effort.accuracy**2, _ROUNDING)
    for _ in range(effort.products):
        if error <= small_enough:
            break
        posterior.multiply(direction, product)
        curvature = _dot(direction, product)
        if not curvature > 0:  # it is lost in rounding
            break
        distance = error / curvature
        _combine(step, 1.0, direction, distance)
        _combine(residual, 1.0, product, -distance)
        posterior.precondition(residual, preconditioned)
        error_before = error
        error = _dot(residual, preconditioned)
        _combine(direction, error / error_before, preconditioned, 1.0)
    return step, error <= small_enough


@kernel(allocates=False)
def _dot(one: Floats, other: Floats) -> float:
    """The dot product. NumPy's would depend on how many threads its BLAS has."""
    total = 0.0
    for index in range(len(one)):
        total += one[index] * other[index]
    return total


@kernel(allocates=False)
def _combine(out: Floats, own_factor: float, other: Floats, other_factor: float) -> None:
    """Set `out` to a weighted sum of itself and `other`, in one pass and with no new array."""
    for index in range(len(out)):
        out[index] = own_factor * out[index] + other_factor * other[index]
