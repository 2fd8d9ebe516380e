"""The chance that two sides draw, by Davidson's model (1970), for every system alike.

If a system gives two sides the chances p and q = 1 − p of finishing ahead, then

    win : draw : loss = p : ν √(p q) : q

So the odds between the sides stay as they are, and even sides draw most often. In any match a draw
is ν √(p q) times as likely as a decision, which gives the propensity to draw as a ratio of sums:

    ν = the number of draws / the sum of √(p q) over the matches that were decided

Until the first draw ν is 0, and no chance changes. royale and hindsight also learn by this model.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from placings.forecast.chances import top_chances
from placings.forecast.pairs import Forecast, NoiseModel, chance_ahead
from placings.kernels import Floats, Ints, Records, inline, kernel, record
from placings.log import MatchLog

TALLY = ("tally_of_draws", "tally_of_decisions")  # the two sums, as fields of a record

# Draws grow rarer or commoner over the years, so both sums fade over about this many matches of two
# sides. Of 300, 1,000, 2,000, 5,000 and all, it scores best on the first half of the football log.
_MEMORY = 1000
# The decisions start with three made-up games between even sides, each of which adds √(½ × ½). It
# is a judgement, by which one draw in two games makes the chance of the next 1 in 5.
_PRIOR_DECISIONS = 3 * 0.5
SHARED_PLACE = 1.5  # of two sides that draw


@inline
def count_result(tally: Records, ahead: float, drawn: bool, weight: float) -> None:
    """Count a match of two sides, one of which had the chance `ahead` of finishing ahead."""
    if math.isnan(ahead):  # the system had no forecast
        return
    sums, kept = tally[0], 1 - 1 / _MEMORY
    evenness = math.sqrt(ahead * (1 - ahead))
    sums.tally_of_draws = kept * sums.tally_of_draws + weight * drawn
    sums.tally_of_decisions = kept * sums.tally_of_decisions + weight * evenness * (not drawn)


def as_tallied(model: NoiseModel) -> NoiseModel:
    """How the tally's chances come about. `sharpness` must not reach any rating through ν."""
    return model._replace(sharpness=1.0) if model.rates_by_propensity else model


def propensity_from(draws: Any, decisions: Any) -> Any:
    """ν from the two sums. It takes numbers or arrays, and can be compiled."""
    return draws / (decisions + _PRIOR_DECISIONS)


def propensity_of(tally: Records) -> Floats:
    """ν, for each of some records that have the fields of `TALLY`."""
    return np.asarray(propensity_from(tally["tally_of_draws"], tally["tally_of_decisions"]))


def propensity_after(draws: int, decided: int) -> float:
    """ν after so many games between even sides."""
    return float(propensity_from(draws, decided / 2))


def draw_chance(ahead: Any, propensity: Any) -> Any:
    """The chance of a draw, for a side that has the chance `ahead` of winning if there is none.

    It takes numbers or arrays, and can be compiled.
    """
    odds = propensity * np.sqrt(ahead * (1 - ahead))
    return odds / (1 + odds)


def wins_and_draws(forecast: Forecast, propensity: float) -> dict[str, Floats]:
    """`win` for each team of one match; and `draw`, if they are two and have been known to draw."""
    ahead = top_chances(forecast, 1)
    if len(ahead) != 2 or not propensity:
        return {"win": ahead}
    draw = draw_chance(ahead[:1], propensity).repeat(2)
    return {"win": ahead * (1 - draw), "draw": draw}


def has_draws(log: MatchLog) -> bool:
    """Whether some match of two sides was drawn."""
    first = _first_of_two_sides(log)
    return bool((log.place[first] == log.place[first + 1]).any())


def draws_in(
    log: MatchLog, forecast: Forecast, weighted: bool, earlier: Records | None = None
) -> Floats:
    """Each team's chance of a draw, with ν from earlier matches only. NaN in a larger lobby.

    `weighted` says whether the matches count by their weights, if they have any. `earlier` is the
    tally of the matches before the log.
    """
    first = _first_of_two_sides(log)
    weight = np.ones(len(first))
    if weighted and "weight" in log.matches:
        weight[:] = log.matches["weight"].to_numpy()[log.match_of_team()[first]]
    ahead, tallies = np.empty(len(first)), np.zeros(len(first) + 1, record([], TALLY))
    if earlier is not None:
        for name in TALLY:
            tallies[name][0] = earlier[name][0]
    drawn = log.place[first] == log.place[first + 1]
    tallied = forecast._replace(model=as_tallied(forecast.model))
    _follow_results(forecast, tallied, first, drawn, weight, ahead, tallies)
    draw = np.full(len(log.place), np.nan)
    draw[first] = draw[first + 1] = draw_chance(ahead, propensity_of(tallies[:-1]))
    return draw


def _first_of_two_sides(log: MatchLog) -> Ints:
    return np.asarray(log.team_start[:-1][np.diff(log.team_start) == 2])


@kernel(allocates=False)
def _follow_results(
    forecast: Forecast,
    tallied: Forecast,
    first: Ints,
    drawn: NDArray[np.bool_],
    weight: Floats,
    ahead: Floats,
    tallies: Records,
) -> None:
    """Fill in each first side's chance `ahead`, and `tallies` as they stand before each match."""
    for match in range(len(first)):
        ahead[match] = chance_ahead(forecast, first[match], first[match] + 1)
        tallies[match + 1] = tallies[match]
        counted = chance_ahead(tallied, first[match], first[match] + 1)
        count_result(tallies[match + 1 :], counted, drawn[match], weight[match])


def place_with_draws(place: Floats, draw: Floats | float) -> Floats:
    """The place that one of two sides expects, from the one that it expects if there is no draw."""
    return np.asarray(place + draw * (SHARED_PLACE - place))
