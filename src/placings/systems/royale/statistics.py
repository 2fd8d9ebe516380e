"""What kills, damage, scores and other statistics tell.

A statistic is taken as z, a player's lead over the lobby in typical leads. It measures their lead
in rating with normal noise, so that a lead of x in units of `SCALE` has the gradient
pull × z − precision × x. That is added to the evidence of `evidence.py`.
"""

import math

from placings.engine.lobby import Lobby
from placings.kernels import Floats, fused, inline, record
from placings.systems.royale.prior import SCALE

# How each of the first columns of `Lobby.results` is weighed.
STATISTIC = record(
    [],
    (
        "pull",
        "precision",
        "totals",  # a factor on both, for a team's lead over the lobby
        "counted",  # 1 for one that grows with time played, as does its noise
    ),
)

# A statistic's row of `memory` has the typical squared lead, the number of matches behind that, and
# the largest mean squared lead of a match that has not yet been judged for a mistake.
MEMORY_WIDTH = 3
_TYPICAL, _MATCHES, _LARGEST = range(MEMORY_WIDTH)

# The next five are judgements.
_CAP = 4.0  # z is cut off where normal noise all but ends, so no freak result decides a rating
WILD = 8.0  # a match with leads this many times the typical, twice the cap, is taken for a mistake
_FEWEST_TO_JUDGE = 8  # fewer matches do not show what is typical
_REMEMBERED_MATCHES = 500  # enough for a steady typical lead, which still follows a changing game
_LEAST_PRESENCE = 0.1  # a count from a very brief stay is scaled up tenfold at most

_ROUNDING = 1e-14  # a difference below this share of its terms may be nothing but rounding


@inline
def see_statistics(lobby: Lobby, level: float) -> None:
    """Add the statistics' evidence to each team's and to each seat's own."""
    if len(lobby.results) == 0:
        return
    for column in range(min(len(lobby.own.statistics), lobby.results.shape[1])):
        statistic = lobby.own.statistics[column]
        total = known = 0.0
        for number in range(len(lobby.stats)):
            seat = lobby.stats[number]
            value = lobby.results[number, column]
            if not math.isnan(value):
                if statistic.counted:  # a square root evens out the noise of a count
                    rate = abs(value) / max(seat.presence, _LEAST_PRESENCE)
                    value = math.copysign(math.sqrt(rate), value)
                total += value
                known += 1
            seat.lead = value
        if known > 1:
            _standardise(lobby, total / known, known, lobby.own.memory[column])
            _see_leads(lobby, level, statistic.pull, statistic.precision, statistic.totals)


@inline
def _standardise(lobby: Lobby, mean: float, known: float, memory: Floats) -> None:
    """Turn each seat's `lead` from a value into z, given the `mean` of the `known` values."""
    squares = 0.0
    for seat in lobby.stats:
        seat.lead -= mean
        if not math.isnan(seat.lead):
            squares += seat.lead**2
    typical = _remember(memory, squares / known)
    per_typical = 1 / math.sqrt(typical) if typical > 0 else math.nan
    for seat in lobby.stats:
        z = seat.lead * per_typical
        seat.lead = math.copysign(_CAP, z) if abs(z) > _CAP else z


@inline
def _remember(memory: Floats, mean_square: float) -> float:
    """Take in one match's mean squared lead, and return the typical one."""
    matches = min(memory[_MATCHES] + 1, _REMEMBERED_MATCHES)
    typical = memory[_TYPICAL] + (mean_square - memory[_TYPICAL]) / matches
    largest = max(memory[_LARGEST], mean_square)
    if matches >= _FEWEST_TO_JUDGE:
        # One mistyped number would shrink every lead for hundreds of matches, so a wild match
        # counts as if its leads had been at the cap.
        of_others = (typical * matches - largest) / (matches - 1)
        if largest > WILD**2 * of_others and of_others > _ROUNDING * largest:
            typical = of_others * (matches - 1 + _CAP**2) / matches
        largest = 0.0
    memory[_TYPICAL] = typical
    memory[_MATCHES] = matches
    memory[_LARGEST] = largest
    return float(typical)


@fused
def _see_leads(lobby: Lobby, level: float, pull: float, precision: float, totals: float) -> None:
    """A team's lead measures its strength, and a member's lead over the team their part in it.

    Each is itself a part of the mean that it is set against, which lessens its curvature.
    """
    seats = lobby.stats
    per_point = precision / SCALE
    team_curvature = totals * precision * (1 - 1 / len(lobby.teams))
    for team in lobby.teams:
        mean_lead = mean_rating = 0.0
        uneven = False
        for number in range(team.start, team.stop):
            seat = seats[number]
            share = seat.presence * team.per_member
            mean_lead += seat.lead * share
            mean_rating += seat.rating * share
            uneven |= seat.lead != seats[team.start].lead
        if math.isnan(mean_lead):
            continue  # a team with an empty cell is left out
        team_lead = team.strength - level
        team.statistics_gradient += totals * (pull * mean_lead - per_point * team_lead)
        team.statistics_curvature += team_curvature
        if uneven:  # equal shares, such as no kills at all, say nothing about who is better
            for number in range(team.start, team.stop):
                seat = seats[number]
                surprise = pull * (seat.lead - mean_lead) - per_point * (seat.rating - mean_rating)
                seat.gradient += seat.presence * surprise
                seat.curvature += seat.presence * precision * (1 - seat.presence * team.per_member)
