"""Tidy names and other text, and tell the cells that say that there is no value."""

from contextlib import suppress
from datetime import date
from typing import Any

import polars as pl

from placings.log.moments import DAY
from placings.log.names import tidy_column

MISSING = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "–", "—", "\\n", "<na>"]
_TICKS_A_DAY = {"day": 1, "ms": DAY // 1000, "us": DAY, "ns": DAY * 1000}
# Python's dates span the years 1 to 9999. These are days since 1970, and the first is rounded in.
_FIRST_DAY = -700_000
_LAST_DAY = (date.max - date(1970, 1, 1)).days
_INT64_MIN, _INT64_MAX = -(2**63), 2**63 - 1


def blanks_like(values: pl.Series) -> pl.Series:
    """Return a column of nulls with the length and the type of `values`."""
    return values.clear(len(values))


def outside(numbers: pl.Series, least: int, most: int) -> pl.Series:
    """Return the positions of the whole numbers that are out of a range."""
    ends: list[Any] = [numbers.min(), numbers.max()]
    if all(end is None or least <= end <= most for end in ends):  # which is far quicker to tell
        return pl.Series(dtype=pl.UInt32)
    return (~numbers.is_between(least, most)).arg_true()


def in_calendar(values: pl.Series) -> pl.Series:
    """Return a column as it is, or as text if it has dates so far off that printing would fail."""
    if values.dtype not in (pl.Date, pl.Datetime):
        return values
    ticks_a_day = _TICKS_A_DAY[getattr(values.dtype, "time_unit", "day")]
    first = max(_FIRST_DAY * ticks_a_day, _INT64_MIN)
    last = min(_LAST_DAY * ticks_a_day, _INT64_MAX)
    far = outside(values.to_physical(), first, last)
    if far.is_empty():
        return values
    return values.clone().scatter(far, None).cast(pl.String).scatter(far, "out of range")


def as_text(values: pl.Series) -> pl.Series:
    """Return any column as text, with the id `7.0` of a float column as `7`."""
    values = in_calendar(values)
    if values.dtype == pl.String:
        return values
    if values.dtype.is_float():
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if values.dtype != pl.Object:
        with suppress(pl.exceptions.PolarsError):
            return values.cast(pl.String)
    return pl.Series(values.name, [_cell_as_text(cell) for cell in values.to_list()], pl.String)


def _cell_as_text(cell: object) -> str | None:
    if cell is None:
        return None
    return cell.hex() if type(cell) is bytes else str(cell)


def trimmed(values: pl.Series, escaped: bool = False) -> pl.Series:
    """Return any column as text, spelled by the rule for names, and null if blank.

    `escaped` takes off the apostrophe that keeps a spreadsheet from running a cell.
    """
    values = tidy_column(as_text(values))
    if escaped and values.str.starts_with("'").any():
        return values.str.replace(r"^'('* *[=+\-@\t\r])", "$1")
    return values


def folded(values: pl.Series) -> pl.Series:
    """Return text for comparing with known words: in lower case, with plain digits and spaces."""
    return trimmed(values, escaped=True).str.normalize("NFKC").str.to_lowercase()


def missing(values: pl.Series) -> pl.Series:
    """Return which cells are blank, or say that there is no value."""
    return folded(values).is_in(MISSING).fill_null(True)
