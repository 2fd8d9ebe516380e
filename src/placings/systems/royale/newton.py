"""The Newton step of a match's teams, made safe for upsets.

A Newton step takes the log likelihood for a parabola around the point where a team is *weighed*.
That is usually its strength. In a great upset in a lobby the parabola fits badly and the step flies
off, so such a team is weighed again, at its strength plus a `shift` towards where it lands.
"""

import math

from placings.engine.lobby import Lobby
from placings.kernels import Record, Records, fused, inline
from placings.systems.royale.evidence import see_duel, see_order
from placings.systems.royale.prior import SCALE
from placings.systems.royale.statistics import see_statistics

NEWTON_FIELDS = (
    "shift",
    "surprise",  # the order's gradient in log-odds: in a race, its picks less those expected
    "statistics_gradient",  # the statistics' evidence is a true parabola, so it is weighed once
    "statistics_curvature",
)

# A team may land this far from where it is weighed. Odds change by a factor of e in `SCALE` points,
# so that is about as far as a parabola can hold. The factor 1.5 is a judgement, which lets an
# ordinary step pass at the first weighing, even in a lobby of newcomers.
_TRUSTED = 1.5 * SCALE
# A team is weighed where it is expected to get no more picks than this. The last of n equals is
# expected to get 1/n + … + 1/2 + 1, or about 9 of 3,000. The limit is a judgement, set above that
# so that only an upset reaches it.
_MOST_PICKS = 12.0
_FEWEST_PICKS = 0.1  # any small number would serve to keep the logarithm of the picks finite

# The search for the shifts is bounded by judgements. A round's change is limited to odds of e² at
# first, and to less in each later round, so that teams that push each other about come to rest.
_LONGEST_CHANGE = 2 * SCALE
_SHORTENING = 0.9
SETTLED_PER_TEAM = 0.0005  # points: a smaller change, for each team of the lobby, ends the search
_ROUNDS = 60  # two or three are the rule, but the wide prior of `steady` can take dozens
# In a huge lobby a few teams never settle, and need not, while every round weighs them all.
_HUGE_LOBBY = 1000
_ROUNDS_IF_HUGE = 5

_TINY = 1e-300  # in place of a divisor of 0, as when a match or its order has no weight


@inline
def step_teams(settings: Record, lobby: Lobby) -> None:
    """Leave each team's step in its `gradient` and `curvature`."""
    teams = lobby.teams
    level = 0.0
    for team in teams:
        level += team.strength
        team.statistics_gradient = team.statistics_curvature = team.shift = 0.0
    level /= len(teams)
    see_statistics(lobby, level)
    if len(teams) == 2:
        for team in teams:
            team.gradient = team.statistics_gradient
            team.curvature = team.statistics_curvature
        see_duel(settings, lobby)
        _step_together(teams, lobby.now.weight)
    else:
        _step_lobby(settings, lobby, level)


@fused
def _step_lobby(settings: Record, lobby: Lobby, level: float) -> None:
    """Add the order's evidence to the statistics', and step; weigh again after a great upset."""
    teams = lobby.teams
    per_pick = 1 / max(settings.places, _TINY)  # which undoes the weight of the order
    rounds = _ROUNDS if len(teams) < _HUGE_LOBBY else _ROUNDS_IF_HUGE
    longest = _LONGEST_CHANGE
    for _ in range(rounds):
        see_order(settings, lobby, level)
        for team in teams:
            team.surprise = team.gradient * per_pick
            # Follow the parabola back from the shifted point to the strength, where steps start.
            team.gradient += team.curvature * team.shift * (1 / SCALE) + team.statistics_gradient
            team.curvature += team.statistics_curvature
        _step_together(teams, lobby.now.weight)
        if not _shift(teams, longest):
            return
        longest *= _SHORTENING

    # The shifts have not settled, so keep each team from landing far beyond where it was weighed.
    for team in teams:
        steepest = (abs(team.shift) + _TRUSTED) / team.variance
        team.gradient = min(max(team.gradient, -steepest), steepest)


@fused
def _step_together(teams: Records, weight: float) -> None:
    """Turn the teams' evidence into one step for all, in which their common level stays put.

    A match says nothing of that level, but stepping each team alone would push it a little.
    """
    per_point = weight / SCALE
    # Taking out the level costs each of n equal teams 1/n of its curvature. This restores it.
    per_square = per_point / SCALE * len(teams) / (len(teams) - 1)
    total_gradient = 0.0
    total_curvature = _TINY
    for team in teams:
        damping = 1 / (1 + team.variance * team.curvature * per_square)
        team.gradient *= damping * per_point
        team.curvature *= damping * per_square
        total_gradient += team.gradient
        total_curvature += team.curvature
    per_total = 1 / total_curvature
    for team in teams:
        share = team.curvature * per_total
        team.gradient -= share * total_gradient
        team.curvature *= 1 - share


@inline
def _shift(teams: Records, longest: float) -> bool:
    """Move each team towards where it should be weighed, by `longest` at most.

    Returns whether any had far enough to go that the teams must be weighed again.
    """
    unsettled = False
    for team in teams:
        landing = team.variance * team.gradient  # how far the step would move its strength
        if team.shift or abs(landing) > _TRUSTED or abs(team.surprise) > _MOST_PICKS - 1:
            direction = math.copysign(1.0, team.shift or landing)
            shifted = abs(team.shift)
            # Expected picks fall exponentially with the shift. Newton's steps would bring them
            # down by only a factor of e each, so the distance to `_MOST_PICKS` is worked out.
            expected_picks = max(direction * team.surprise + 1, _FEWEST_PICKS)
            to_fewer_picks = math.log(expected_picks / _MOST_PICKS) * SCALE
            to_near_landing = direction * landing - _TRUSTED - shifted
            # Take the least shift that meets both needs. It may shrink, but not change its sign.
            further = max(to_fewer_picks, to_near_landing, -shifted)
            team.shift += direction * min(max(further, -longest), longest)
            unsettled |= abs(further) > SETTLED_PER_TEAM * len(teams)
    return unsettled
