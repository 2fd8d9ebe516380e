"""Parse Go's handicap, komi and colours. A log has few distinct ones, so Python will do."""

import re
from collections.abc import Callable

import polars as pl

from placings.log.handicaps import MOST_KOMI, is_handicap, is_in_stones
from placings.readers.values.numbers import switches
from placings.readers.values.text import as_text, folded

NO_HANDICAP = ("even", "none", "no", "nigiri")
STONES = r"h? ?(\d{1,9}(?:[.,]0+)?) ?(?:h|stones?|子|점)?"  # such as `3`, `H3` or `3 stones`
# Neither is ever in the thousands, so a comma is a decimal mark in any file.
_POINTS = r"([-+]?(?:\d{1,9}(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d\d?)?) ?(?:points?|pts?|moku|目|집|子)?"
# `folded` has made 61⁄2 of 6½. Japanese and Korean write the half after the unit.
_FRACTIONS = {r" ?1⁄2$| 1/2$|目半$|집 ?반$": ".5", r" ?3⁄4| 3/4": ".75", r" ?1⁄4| 1/4": ".25"}


def handicaps(values: pl.Series) -> pl.Series:
    """Return the numbers of stones, with null for a cell that is none."""
    return pl.Series([_stones(cell) for cell in _cells(values)], dtype=pl.Float64)


def komis(values: pl.Series, guessed: Callable[[str], None]) -> pl.Series:
    """Return the points that White gets, with null for a cell that is none."""
    return pl.Series([_points(cell, guessed) for cell in _cells(values)], dtype=pl.Float64)


def colours(values: pl.Series) -> pl.Series:
    """Return 1 for Black and 0 for White. A column such as `is_black` may hold yes and no."""
    return switches(folded(values).replace({"b": "1", "black": "1", "w": "0", "white": "0"}))


def _cells(values: pl.Series) -> list[str]:
    return folded(as_text(values)).fill_null("").str.replace("[−–]", "-").to_list()


def _stones(cell: str) -> float | None:
    if cell in NO_HANDICAP:
        return 0.0
    found = re.fullmatch(STONES, cell)
    if not found:
        return None
    stones = float(found[1].replace(",", "."))
    return stones if is_handicap(stones) else None


def _points(cell: str, guessed: Callable[[str], None]) -> float | None:
    for fraction, decimals in _FRACTIONS.items():
        cell = re.sub(fraction, decimals, cell)
    found = re.fullmatch(_POINTS, cell)
    if not found:
        return None
    points = float(found[1].replace(",", "."))
    if is_in_stones(points) or cell.endswith("子"):
        guessed(f"{points:g} counts stones in the Chinese way, and was read as {2 * points:g}.")
        points *= 2
    return points if abs(points) <= MOST_KOMI else None
