"""TrueSkill's v and w: how a standard normal moves and narrows when it is cut.

Both stay exact far into the tails, where a plain ratio of density to mass is 0/0.
"""

import math

from placings.kernels import inline

_FAR = 12.0  # from here the continued fraction is exact to double precision


@inline
def _excess(x: float) -> float:
    """The mean of a standard normal beyond `x`, less `x`."""
    if x < _FAR:
        return math.sqrt(2 / math.pi) * math.exp(-x * x / 2) / math.erfc(x / math.sqrt(2)) - x
    fraction = 0.0
    for term in range(12, 0, -1):
        fraction = term / (x + fraction)
    return fraction


@inline
def after_win(lead: float) -> tuple[float, float]:
    """v and w, given that a normal with mean `lead` and variance 1 came out above 0."""
    excess = _excess(-lead)
    v = excess - lead
    return v, v * excess


@inline
def after_draw(lead: float, margin: float) -> tuple[float, float]:
    """v and w, given that it came out within `margin` of 0."""
    if margin < 1e-5:
        return -lead, 1.0
    near, far = abs(lead) - margin, abs(lead) + margin
    ratio = math.exp(-2 * abs(lead) * margin)  # of the densities at the two ends
    mass = 1 / (near + _excess(near)) - ratio / (far + _excess(far))  # over the nearer density
    v = (1 - ratio) / mass
    w = v * v - (near - far * ratio) / mass
    return -math.copysign(v, lead), min(max(w, 0.0), 1.0)
