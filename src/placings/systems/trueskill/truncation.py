"""TrueSkill's v and w: how a standard normal moves and narrows when it is cut.

Both stay exact far into the tails, where a plain ratio of density to mass is 0/0.
"""

import math

import numpy as np

from placings.kernels import Floats, inline

# From here on, a continued fraction of this many terms is exact to double precision.
_FAR = 12.0
_FRACTION_TERMS = 12
# A lead within ±`_NEAR` is looked up in a table of Taylor series. That reach is a judgement: few
# matches go beyond it, and the table stays at 16 kB. No lead is more than 1/32 from a row, so the
# first term that is left out has a factor of at most 32⁻⁸, or 1e-12.
_NEAR = 8
_ROWS_PER_UNIT = 16
_TAYLOR_TERMS = 8  # `after_win` spells them out
# A draw's mass is a difference that loses about five digits at this margin, and more below it. The
# limit for no margin is then as good: its error goes with the margin's square.
_LEAST_MARGIN = 1e-5


def _taylor() -> Floats:
    """The mean v of a standard normal beyond x, as a series around each x from −8 to 8.

    It is several times quicker than exp and erfc. The terms follow from v′ = v² − x v.
    """
    x = np.arange(-_NEAR * _ROWS_PER_UNIT, _NEAR * _ROWS_PER_UNIT + 1) / _ROWS_PER_UNIT
    tail = np.array([math.erfc(each / math.sqrt(2)) for each in x])
    terms = [math.sqrt(2 / math.pi) * np.exp(-x * x / 2) / tail]
    for n in range(_TAYLOR_TERMS - 1):
        # The nth term of v′ is that of v², less that of x v.
        derivative = sum(terms[i] * terms[n - i] for i in range(n + 1)) - x * terms[n]
        if n > 0:
            derivative -= terms[n - 1]
        terms.append(derivative / (n + 1))
    return np.column_stack(terms)


_TAYLOR = _taylor()


@inline
def _excess(x: float) -> float:
    """The mean of a standard normal beyond `x`, less `x`."""
    if x < _FAR:
        return math.sqrt(2 / math.pi) * math.exp(-x * x / 2) / math.erfc(x / math.sqrt(2)) - x
    fraction = 0.0
    for term in range(_FRACTION_TERMS, 0, -1):
        fraction = term / (x + fraction)
    return fraction


@inline
def after_win(lead: float) -> tuple[float, float]:
    """v and w, given that a normal with mean `lead` and variance 1 came out above 0."""
    if abs(lead) < _NEAR:
        # The cut is at −lead, which is this far from the table's start.
        from_start = _NEAR - lead
        row = np.uint32(from_start * _ROWS_PER_UNIT + 0.5)  # the nearest
        x = from_start - row * (1 / _ROWS_PER_UNIT)
        term = _TAYLOR[row]
        # The series is summed in pairs, which the processor can work out side by side.
        square = x * x
        low = (term[0] + term[1] * x) + square * (term[2] + term[3] * x)
        high = (term[4] + term[5] * x) + square * (term[6] + term[7] * x)
        v = low + square * square * high
        return v, v * (v + lead)
    excess = _excess(-lead)
    v = excess - lead
    return v, v * excess


@inline
def after_draw(lead: float, margin: float) -> tuple[float, float]:
    """v and w, given that a normal with mean `lead` and variance 1 came out within ±`margin`."""
    if margin < _LEAST_MARGIN:
        return -lead, 1.0
    near, far = abs(lead) - margin, abs(lead) + margin  # from the mean to the margin's two ends
    # The density at the far end and the mass between the ends are both taken over the density at
    # the near end, so that neither underflows.
    ratio = math.exp(-2 * abs(lead) * margin)
    mass = 1 / (near + _excess(near)) - ratio / (far + _excess(far))
    v = (1 - ratio) / mass
    w = v * v - (near - far * ratio) / mass
    return -math.copysign(v, lead), min(max(w, 0.0), 1.0)
