"""Tell whether bare numbers in columns of games are places, or scores that win high or low."""

import re

import numpy as np
import polars as pl

from placings.kernels import Floats
from placings.readers.diagnostics import unsaid
from placings.readers.junk_rows import TOTAL
from placings.readers.schema.matcher import Matcher
from placings.readers.values.ranks import series_results

PLACES = "places"
LOW_SCORES = "low"
HIGH_SCORES = "high"

_SAILED = r"(?i)[(\[]\d.*|\d.* (dnc|dn[fs]|ood|ocs)"  # a discard, or points with a code
_OVERALL_RANK = r"\D{0,2}(\d{1,6})(st|nd|rd|th|\W*)$"

# All of these are judgements.
_MISSING_PLACES = 1  # a game may lack so many places, as when a guest is not listed
_CLEAR_TREND = 0.5  # a weaker correlation with the overall rank may well be chance
_FEWEST_SORTED_ROWS = 6  # five rows are in one of the two orders by chance once in 60 tables
_SORTED = 0.8  # the mean step, from -1 to 1, beyond which rows count as sorted: nine in ten agree


def meaning_of_numbers(matcher: Matcher, columns: list[str]) -> str:
    """Return `PLACES`, `LOW_SCORES` or `HIGH_SCORES` for the cells of the games' `columns`."""
    unfilled = matcher.schema.unfilled
    if "rank" in unfilled:
        return HIGH_SCORES
    cells = [cell for column in columns for cell in matcher.raw.sample[column]]
    if matcher.free_called("nett") or any(re.fullmatch(_SAILED, cell) for cell in cells):
        return PLACES
    grid = _grid(matcher, cells, len(columns))
    like_places = _look_like_places(grid)
    low = PLACES if like_places else LOW_SCORES
    if "score" in unfilled:
        return low
    trend = _trend(matcher, grid)
    # Places need only the lack of a clear trend against them, and low scores a clear one for them.
    needed = -_CLEAR_TREND if like_places else _CLEAR_TREND
    return low if trend > needed else HIGH_SCORES


def _grid(matcher: Matcher, cells: list[str], games: int) -> Floats:
    """Return the sample's numbers by game and entrant, with NaN for the rest and for totals."""
    written = pl.Series(cells)
    decimal = "comma" if written.str.contains(r"\d,\d\d?\b").any() else "point"
    grid = series_results(written, decimal, None, unsaid).to_numpy().reshape(games, -1)
    seat = next(role for role in matcher.filled_roles() if role.startswith("player"))
    names = matcher.raw.sample[matcher.roles[seat][0]]
    is_entrant = np.array([not re.match(TOTAL, name) for name in names], bool)
    return np.where(np.isfinite(grid) & is_entrant, grid, np.nan)


def _look_like_places(grid: Floats) -> bool:
    """Return whether most games count up from 1, and none has a number below that."""
    counts_up = []
    for game in grid:
        numbers = np.sort(game[~np.isnan(game)])
        if not len(numbers):
            continue
        if (numbers == 0).mean() < 0.5:  # a few zeros are those of entrants who were absent
            numbers = numbers[numbers != 0]
        if numbers[0] < 1:
            return False
        places = np.arange(1, len(numbers) + 1)
        counts_up.append(numbers[0] == 1 and (numbers <= places + _MISSING_PLACES).all())
    return bool(sum(counts_up) > len(counts_up) / 2)


def _trend(matcher: Matcher, grid: Floats) -> float:
    """Return a number from -1 to 1, which is positive if worse entrants have higher numbers.

    Who is worse shows in an overall rank, or else in the order of the rows if they are sorted.
    """
    played = ~np.isnan(grid).all(axis=0)
    means = np.nanmean(grid[:, played], axis=0)
    for header in matcher.candidates("rank"):
        ranks = _overall_ranks(matcher.raw.sample[header])[played]
        ranked = ~np.isnan(ranks)
        if len(set(ranks[ranked])) > 1 and len(set(means[ranked])) > 1:
            return float(np.corrcoef(ranks[ranked], means[ranked])[0, 1])
    if len(means) < _FEWEST_SORTED_ROWS:
        return 0.0
    mean_step = float(np.sign(np.diff(means)).mean())
    return mean_step if abs(mean_step) > _SORTED else 0.0


def _overall_ranks(cells: list[str]) -> Floats:
    found = [re.match(_OVERALL_RANK, cell) for cell in cells]
    return np.array([float(rank[1]) if rank else np.nan for rank in found])
