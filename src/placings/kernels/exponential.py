"""Exponentials with no call and no branch, which the compiler can work out several at a time.

With those of `math`, `royale` takes 20% longer on the 50 duos of the `online` benchmark.
"""

import math

import numpy as np

from placings.kernels import fused

_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the low bits
_LN2, _LN2_REST = 0.693147180369123816490, 1.90821492927058770002e-10
_C2, _C3, _C4, _C5, _C6, _C7, _C8, _C9, _C10, _C11, _C12 = (
    1 / math.factorial(n) for n in range(2, 13)
)


@fused
def _near_expm1(x: float) -> float:
    """eˣ − 1 to the last bit or two, for x within ±0.35."""
    square = x * x
    fourth = square * square
    low = (_C2 + _C3 * x) + square * (_C4 + _C5 * x)
    middle = (_C6 + _C7 * x) + square * (_C8 + _C9 * x)
    high = (_C10 + _C11 * x) + square * _C12
    return x + square * (low + fourth * (middle + fourth * high))


@fused
def _split(x: float) -> tuple[float, float]:
    """The power of 2 that is nearest to eˣ, and the share of it by which eˣ is more."""
    rounded = x * (1 / math.log(2)) + _ROUNDER
    doublings = rounded - _ROUNDER
    power = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return float(power), _near_expm1(x - doublings * _LN2 - doublings * _LN2_REST)


@fused
def exp(x: float) -> float:
    """eˣ to the last bit or two, for x within ±700."""
    power, more = _split(x)
    return power + power * more


@fused
def expm1(x: float) -> float:
    """eˣ − 1 to the last bit or two, for x within ±700."""
    power, more = _split(x)
    return (power - 1) + power * more
