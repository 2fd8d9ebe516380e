"""Go's handicap and komi: whose they are, and what advantage they add up to.

The two are a game's terms. A log and a `Match` have both of them on Black's team and neither on
White's, and a game with no terms has none at all. The rules here take numbers or arrays alike,
with NaN for what is not given.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, quoted
from placings.kernels import Floats
from placings.log.cells import number
from placings.log.match import Match, for_each_member

TERMS = ("handicap", "komi")
# Their names among the columns of a `Match` or a league, where a golfer's `handicap` may stand too.
# Headers are trimmed, so no further column is called like these.
HANDICAP, KOMI = " handicap", " komi"

# By Go's convention, fair komi makes up for the first move, which is worth half a stone. A handicap
# game has only the half point that prevents a draw. So six points are half a stone.
FAIR_KOMI = 6.5
HANDICAP_KOMI = 0.5
_POINTS_A_STONE = 2 * (FAIR_KOMI - HANDICAP_KOMI)

# Judgements, well past what teachers give to beginners. The second is below 275, the least komi
# that servers write in hundredths, so that such a one is never taken for points.
MOST_STONES = 50
MOST_KOMI = 150
HANDICAP_CURE = f"Give a whole number of stones from 0 to {MOST_STONES}."
KOMI_CURE = f"Give the points that White gets, such as 6.5, from -{MOST_KOMI} to {MOST_KOMI}."


def amount(handicap: Any, komi: Any) -> Any:
    """Black's advantage in stones. A handicap of 0 or 1 is only the first move."""
    return np.maximum(handicap, 1) - 0.5 - (komi - HANDICAP_KOMI) / _POINTS_A_STONE


def completed(handicap: Any, komi: Any) -> tuple[Any, Any]:
    """The terms of a game that tells only one. With no handicap it is even, and komi is fair."""
    handicap = np.nan_to_num(handicap)
    usual_komi = np.where(handicap > 0, HANDICAP_KOMI, FAIR_KOMI)
    return handicap, np.where(np.isnan(komi), usual_komi, komi)


def claim_to_black(home: Any, handicap: Any, komi: Any) -> Any:
    """Of two sides, the one with the higher claim is Black, and at equal claims the first.

    The side advantage counts before all else, then stones, and then having any of the terms.
    """
    has_terms = ~(np.isnan(handicap) & np.isnan(komi))
    return 4 * (home > 0) + 2 * (handicap > 0) + has_terms


def is_handicap(stones: float) -> bool:
    return 0 <= stones <= MOST_STONES and stones == int(stones)


def is_in_stones(komi: float) -> bool:
    """Whether komi ends in a quarter, as only that of Chinese counting does: 3¾ is 7.5 points."""
    return komi % 0.5 == 0.25


def advantages(teams: pl.DataFrame) -> tuple[Floats, Floats]:
    """`home` and the stones of each of a log's teams. Either is empty if no team has it.

    The first move is part of the amount, so a side that has terms is not at home as well.
    """
    home = teams["home"].to_numpy() if "home" in teams else np.empty(0)
    if "komi" not in teams:
        return home, np.empty(0)
    stones = amount(teams["handicap"].to_numpy(), teams["komi"].to_numpy())
    if len(home):
        home = np.where(np.isnan(stones), home, 0.0)
    return home, np.nan_to_num(stones)


def has_terms(match: Match) -> bool:
    return any(komi is not None for komi in match.columns.get(KOMI, ()))


def stones_of(match: Match) -> list[float]:
    """For each team of a match that has terms, its advantage in stones."""
    handicaps, komis = match.columns[HANDICAP], match.columns[KOMI]
    rows = [team.start for team in match.teams()]
    return [
        0.0 if komis[row] is None else float(amount(handicaps[row], komis[row])) for row in rows
    ]


def with_terms(match: Match, handicaps: Sequence[Any], komis: Sequence[Any]) -> Match:
    """`match` with the terms that a program gives for each team, checked and put on Black."""
    given = [_handicap(each) for each in handicaps], [_komi(each) for each in komis]
    if np.isnan(given).all():
        return match
    if len(match.sizes) != 2:
        raise PlacingsError(
            f"handicap and komi are for Go, which has two sides, and this match has "
            f"{count(len(match.sizes), 'team')}. Leave them out."
        )
    at_home = match.columns.get("home") or [0] * len(match.players)
    home = np.array([at_home[team.start] for team in match.teams()])
    black = np.argmax(claim_to_black(home, *np.array(given)))
    terms = completed(_agreed("handicap", *given[0]), _agreed("komi", *given[1]))
    columns = dict(match.columns)
    for name, value in zip((HANDICAP, KOMI), terms, strict=True):
        of_teams = [float(value) if team == black else None for team in range(2)]
        columns[name] = for_each_member(name, of_teams, match.sizes)
    return match._replace(columns=columns)


def _agreed(name: str, one: float, other: float) -> float:
    """The game's value, from those of its two sides. A side with none may have a 0."""
    told = {value for value in (one, other) if not math.isnan(value)}
    if len(told - {0}) > 1:
        raise PlacingsError(f"{name} is both {one:g} and {other:g}. Give it once, for the match.")
    return max(told, key=abs, default=math.nan)


def _handicap(given: Any) -> float:
    stones = number("handicap", given)
    if stones is None or stones != stones:  # only NaN differs from itself
        return math.nan
    if not is_handicap(stones):
        raise PlacingsError(f"handicap is {quoted(given)}. {HANDICAP_CURE}")
    return float(stones)


def _komi(given: Any) -> float:
    points = number("komi", given)
    if points is None or points != points:
        return math.nan
    if abs(points) > MOST_KOMI:
        raise PlacingsError(f"komi is {quoted(given)}. {KOMI_CURE}")
    if is_in_stones(points):
        raise PlacingsError(
            f"komi is {points:g}, which counts stones in the Chinese way. "
            f"Give it in points: {2 * points:g}."
        )
    return float(points)
