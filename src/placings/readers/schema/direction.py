"""Tell whether bare numbers are places, or scores that win high or low."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from placings.kernels import Floats
from placings.readers.diagnostics import Cure, unsaid
from placings.readers.junk_rows import TOTAL
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import says
from placings.readers.schema.sample import DURATION
from placings.readers.values.ranks import series_results

PLACES = "places"
LOW_SCORES = "low"
HIGH_SCORES = "high"

_SAILED = r"(?i)[(\[]\d.*|\d.* (dnc|dn[fs]|ood|ocs)"  # a discard, or points with a code
_OVERALL_RANK = r"\D{0,2}(\d{1,6})(st|nd|rd|th|\W*)$"

# Words of headers. The first show that low numbers win, and the others only make it likelier.
_OF_GOLF = ("hole", "holes", "par", "strokes", "putts", "h")
_OF_LOW_GAMES = ("course", "puzzle", "wordle")
_OFTEN_LOW = ("gross", "seconds", "time", "guesses", "tries", "moves", "errors")

# All of these are judgements.
_MISSING_PLACES = 1  # a game may lack so many places, as when a guest is not listed
_CLEAR_TREND = 0.5  # a weaker correlation with the overall rank may well be chance
_FEWEST_SORTED_ROWS = 6  # five rows are in one of the two orders by chance once in 60 tables
_SORTED = 0.8  # the mean step, from -1 to 1, beyond which rows count as sorted: nine in ten agree


def ways_to_win(draft: Draft, columns: Sequence[str], match: Sequence[str] = ()) -> list[Cure]:
    """Return the ways in which these columns' numbers could give the order, the likeliest first.

    A match is one row of the columns, or else the rows that agree in the columns `match`.
    """
    high = Cure("if the highest number wins")
    low = Cure("if the lowest number wins", options={"low_wins": True})
    if draft.options.low_wins or draft.sample.mostly(columns[0], DURATION):
        return [low]
    if all(says(column, "points", "goals", "kills") for column in columns):
        return [high]
    words = [header for header in draft.raw.header if header not in columns or len(columns) == 1]
    if sum(says(header, *_OF_GOLF) for header in words) > 1:
        return [low]
    if any(says(header, *_OF_GOLF[:-1], *_OF_LOW_GAMES) for header in words):
        return [low, high]
    if says(columns[0], "score"):
        return [high]
    matches = draft.sample.by_match(columns, match)
    if says(columns[0], *_OFTEN_LOW) or are_places(matches):
        return [low, high]
    # No place, time or count of strokes is 0.
    return [high] if any((numbers <= 0).any() for numbers in matches) else [high, low]


def meaning_of_numbers(draft: Draft, columns: list[str]) -> str:
    """Return `PLACES`, `LOW_SCORES` or `HIGH_SCORES` for the cells of the games' `columns`."""
    if draft.options.turns_off("rank"):
        return HIGH_SCORES
    cells = [cell for column in columns for cell in draft.sample.columns[column]]
    if draft.free_called("nett") or any(re.fullmatch(_SAILED, cell) for cell in cells):
        return PLACES
    grid = _grid(draft, cells, len(columns))
    like_places = are_places(grid)
    low = PLACES if like_places else LOW_SCORES
    if draft.options.turns_off("score") or draft.options.low_wins:
        return low
    trend = _trend(draft, grid)
    # Places need only the lack of a clear trend against them, and low scores a clear one for them.
    needed = -_CLEAR_TREND if like_places else _CLEAR_TREND
    return low if trend > needed else HIGH_SCORES


def _grid(draft: Draft, cells: list[str], games: int) -> Floats:
    """Return the sample's numbers by game and entrant, with NaN for the rest and for totals."""
    written = pl.Series(cells)
    decimal = "comma" if written.str.contains(r"\d,\d\d?\b").any() else "point"
    grid = series_results(written, decimal, None, unsaid).to_numpy().reshape(games, -1)
    names = draft.sample.columns[draft.schema.players()[0]]
    is_entrant = np.array([not re.match(TOTAL, name) for name in names], bool)
    return np.where(np.isfinite(grid) & is_entrant, grid, np.nan)


def are_places(grid: Iterable[Floats]) -> bool:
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


def sum_alike(matches: Iterable[Floats]) -> bool:
    """Return whether the numbers of most matches have one sum, as winnings and chips do."""
    sums = [round(numbers.sum()) for numbers in matches if len(set(numbers)) > 2]
    return len(sums) > 1 and max(map(sums.count, sums)) > max(1, len(sums) / 2)


def _trend(draft: Draft, grid: Floats) -> float:
    """Return a number from -1 to 1, which is positive if worse entrants have higher numbers.

    Who is worse shows in an overall rank, or else in the order of the rows if they are sorted.
    """
    played = ~np.isnan(grid).all(axis=0)
    means = np.nanmean(grid[:, played], axis=0)
    for header in draft.candidates("rank"):
        ranks = _overall_ranks(draft.sample.columns[header])[played]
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
