"""What kills, damage, scores and other statistics tell.

A statistic is taken as z, a player's lead over the lobby in typical leads. It measures their lead
in rating with normal noise, so that a lead of x in units of `SCALE` has the gradient
pull × z − precision × x. That is added to the evidence of `evidence.py`.
"""

import math

from placings.engine.lobby import Lobby
from placings.kernels import Floats, fused, inline, record, vectorised
from placings.systems.royale.prior import SCALE
from placings.systems.royale.studio import Studio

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
    leads = lobby.own.numbers[: len(lobby.stats)]
    for column in range(min(len(lobby.own.statistics), lobby.results.shape[1])):
        statistic = lobby.own.statistics[column]
        for number in range(len(leads)):
            leads[number] = lobby.results[number, column]
        if statistic.counted:
            _per_time_played(lobby, leads, lobby.own.studio)
            _take_roots(leads)
        total, known = _total(leads)
        if known > 1:
            mean_square = _centre(leads, total / known) / known
            _standardise(leads, _remember(lobby.own.memory[column], mean_square))
            _see_leads(lobby, leads, level, statistic.pull, statistic.precision, statistic.totals)


# Each of the next loops does one thing to plain numbers, so that it can do several at a time. With
# the same work done on the seats' records, a lobby with kills and damage takes a tenth longer.


@inline
def _per_time_played(lobby: Lobby, counts: Floats, studio: Studio | None) -> None:
    if studio is None:
        return
    for number in range(len(counts)):
        counts[number] /= max(lobby.stats[number].presence, _LEAST_PRESENCE)


@inline
def _take_roots(counts: Floats) -> None:
    """A square root evens out the noise of a count."""
    for number in range(len(counts)):
        counts[number] = math.copysign(math.sqrt(abs(counts[number])), counts[number])


@vectorised
def _total(values: Floats) -> tuple[float, float]:
    """The sum of the values that are known, and their number."""
    total = known = 0.0
    for number in range(len(values)):
        is_known = not math.isnan(values[number])
        total += values[number] if is_known else 0.0
        known += 1.0 if is_known else 0.0
    return total, known


@vectorised
def _centre(values: Floats, mean: float) -> float:
    """Turn values into leads over their `mean`, and return the sum of the known leads' squares."""
    squares = 0.0
    for number in range(len(values)):
        lead = values[number] - mean
        values[number] = lead
        squares += 0.0 if math.isnan(lead) else lead * lead
    return squares


@inline
def _standardise(leads: Floats, typical_square: float) -> None:
    """Turn leads into z."""
    per_typical = 1 / math.sqrt(typical_square) if typical_square > 0 else math.nan
    for number in range(len(leads)):
        z = leads[number] * per_typical
        leads[number] = math.copysign(_CAP, z) if abs(z) > _CAP else z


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
def _see_leads(
    lobby: Lobby, leads: Floats, level: float, pull: float, precision: float, totals: float
) -> None:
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
            mean_lead += leads[number] * share
            mean_rating += seat.rating * share
            uneven |= leads[number] != leads[team.start]
        if math.isnan(mean_lead):
            continue  # a team with an empty cell is left out
        team_lead = team.strength - level
        team.statistics_gradient += totals * (pull * mean_lead - per_point * team_lead)
        team.statistics_curvature += team_curvature
        if uneven:  # equal shares, such as no kills at all, say nothing about who is better
            for number in range(team.start, team.stop):
                seat = seats[number]
                surprise = pull * (leads[number] - mean_lead)
                surprise -= per_point * (seat.rating - mean_rating)
                seat.gradient += seat.presence * surprise
                seat.curvature += seat.presence * precision * (1 - seat.presence * team.per_member)
