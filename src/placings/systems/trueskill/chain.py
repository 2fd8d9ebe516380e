"""Pass messages along the chain of teams until their performances agree with the result.

Teams stand in finishing order, with one factor on the difference of each two neighbours, the upper
and the lower. Each team keeps its performance as seen from above (its prior and the factors before
it) and as seen from below, and sweeps along the chain refine those in turn.
"""

import math

import numpy as np

from placings.kernels import Record, Records, inline
from placings.systems.trueskill.truncation import after_draw, after_win

CHAIN_FIELDS = (
    # The caller sets these two.
    "margin",  # the draw margin between this team and the next
    "variance",  # of the team's performance before the match; its mean is `strength`
    # `settle` leaves these: a member of variance v gains v × gradient, and v loses v² × curvature.
    "gradient",
    "curvature",
    # The factor between this team and the next is a normal message on their difference, with the
    # precision w/scale and the mean pull/w. Kept so, it stays finite where w is 0 or 1.
    "w",
    "scale",
    "pull",
    # The team's performance, as seen from either side.
    "above_mean",
    "above_variance",
    "below_mean",
    "below_variance",
)
_MOST_SWEEPS = 200  # a judgement: it only ends the work on a chain that does not settle
# Chains of up to this many teams are swept in turn. The length is a judgement. On made-up lobbies,
# sweeping at once takes about a quarter less time, but stops further from the exact ratings: by
# 6e-5 points against 1e-5 with 4 teams. From 40 teams on, it too is within 1e-5.
_SHORT_CHAIN = 40


@inline
def settle(teams: Records, tolerance: float) -> None:
    """Sweep until no mean moves by `tolerance`, and set each team's `gradient` and `curvature`."""
    for team in teams:
        team.above_mean = team.below_mean = team.strength
        team.above_variance = team.below_variance = team.variance
    for _ in range(_MOST_SWEEPS):
        moved = _sweep_in_turn(teams) if len(teams) <= _SHORT_CHAIN else _sweep_at_once(teams)
        if moved < tolerance or len(teams) == 2:  # a lone factor is exact after one sweep
            break
    for team in teams:
        _join_views(team)


# Both sweeps go down the chain and up it in one loop, so that the processor overlaps the two ways.
# An unsigned index spares the test for a negative one.


@inline
def _sweep_in_turn(teams: Records) -> float:
    """Refine each factor from its neighbours' latest news. Returns the largest move of a mean."""
    factors = len(teams) - 1
    moved = 0.0
    for down in range(factors):
        upper, lower = teams[np.uint32(down)], teams[np.uint32(down + 1)]
        _refine(upper, lower)
        moved = max(moved, _pass_up(upper, lower))
        moved = max(moved, _pass_down(upper, lower))

        up = factors - 1 - down
        upper, lower = teams[np.uint32(up)], teams[np.uint32(up + 1)]
        _refine(upper, lower)
        moved = max(moved, _pass_down(upper, lower))
        moved = max(moved, _pass_up(upper, lower))
    return moved


@inline
def _sweep_at_once(teams: Records) -> float:
    """Refine all factors, and then pass their messages on. Returns the largest move of a mean.

    This takes more sweeps than `_sweep_in_turn`, but no factor has to wait for another.
    """
    factors = len(teams) - 1
    for factor in range(factors):
        _refine(teams[np.uint32(factor)], teams[np.uint32(factor + 1)])
    moved = 0.0
    for down in range(factors):
        up = factors - 1 - down
        moved = max(moved, _pass_down(teams[np.uint32(down)], teams[np.uint32(down + 1)]))
        moved = max(moved, _pass_up(teams[np.uint32(up)], teams[np.uint32(up + 1)]))
    return moved


@inline
def _refine(upper: Record, lower: Record) -> None:
    """Work out the message of the factor between two neighbours, from all the rest of the chain."""
    lead = upper.above_mean - lower.below_mean
    variance = upper.above_variance + lower.below_variance
    deviation = math.sqrt(variance)
    per_deviation = deviation * (1 / variance)  # so that the root and the division run side by side
    if upper.place == lower.place:
        v, w = after_draw(lead * per_deviation, upper.margin * per_deviation)
    else:
        v, w = after_win((lead - upper.margin) * per_deviation)
    upper.w = w
    upper.scale = variance * (1 - w)
    upper.pull = lead * w + v * deviation


@inline
def _pass_down(upper: Record, lower: Record) -> float:
    """Tell the lower team of their factor, and return how far that moved its mean."""
    before = lower.above_mean
    pull = upper.w * upper.above_mean - upper.pull
    scale = upper.scale + upper.w * upper.above_variance
    lower.above_mean, lower.above_variance = _informed(lower, pull, upper.w, scale)
    return float(abs(lower.above_mean - before))


@inline
def _pass_up(upper: Record, lower: Record) -> float:
    """Tell the upper team of their factor, and return how far that moved its mean."""
    before = upper.below_mean
    pull = upper.w * lower.below_mean + upper.pull
    scale = upper.scale + upper.w * lower.below_variance
    upper.below_mean, upper.below_variance = _informed(upper, pull, upper.w, scale)
    return float(abs(upper.below_mean - before))


@inline
def _informed(team: Record, pull: float, w: float, scale: float) -> tuple[float, float]:
    """The mean and variance of a team's prior times a message of precision w/scale, mean pull/w."""
    inverse = 1 / (scale + team.variance * w)
    mean = (team.strength * scale + team.variance * pull) * inverse
    return mean, team.variance * scale * inverse


@inline
def _join_views(team: Record) -> None:
    """Set a team's step from its two views. Each holds the prior, so that is taken out once."""
    above_precision = 1 / team.above_variance
    below_precision = 1 / team.below_variance
    prior_precision = 1 / team.variance
    variance = 1 / (above_precision + below_precision - prior_precision)
    above_pull = (team.above_mean - team.strength) * above_precision
    below_pull = (team.below_mean - team.strength) * below_precision
    team.gradient = (above_pull + below_pull) * variance * prior_precision
    team.curvature = (1 - variance * prior_precision) * prior_precision
