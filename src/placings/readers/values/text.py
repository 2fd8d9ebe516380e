"""Names and other text, and cells that say that there is no value."""

import polars as pl

from placings.log.names import tidy_column

MISSING = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "–", "—", "\\n", "<na>"]
_PER_DAY = {"day": 1, "ms": 864e5, "us": 864e8, "ns": 864e11}


def in_calendar(values: pl.Series) -> pl.Series:
    """The column as it is; or as text if it has dates so far off that printing them would fail."""
    if values.dtype not in (pl.Date, pl.Datetime):
        return values
    ticks, day = values.to_physical(), int(_PER_DAY[getattr(values.dtype, "time_unit", "day")])
    low, high = max(-700_000 * day, -(2**63)), min(2_932_896 * day, 2**63 - 1)
    far = (~ticks.is_between(low, high)).arg_true()
    if far.is_empty():
        return values
    return values.clone().scatter(far, None).cast(pl.String).scatter(far, "out of range")


def as_text(values: pl.Series) -> pl.Series:
    """Any column as text, with the id `7.0` of a float column as `7`."""
    values = in_calendar(values)
    if values.dtype == pl.String:
        return values
    if values.dtype.is_float():
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    try:
        if values.dtype != pl.Object:
            return values.cast(pl.String)
    except pl.exceptions.PolarsError:
        pass
    cells = [c if c is None else c.hex() if type(c) is bytes else str(c) for c in values.to_list()]
    return pl.Series(values.name, cells, pl.String)


def trimmed(values: pl.Series, escaped: bool = False) -> pl.Series:
    """Any column as text, spelled by the rule for names, and null if blank.

    `escaped` takes off the apostrophe that keeps a spreadsheet from running a cell.
    """
    values = tidy_column(as_text(values))
    if escaped and values.str.starts_with("'").any():
        return values.str.replace(r"^'('* *[=+\-@\t\r])", "$1")
    return values


def folded(values: pl.Series) -> pl.Series:
    """Text for comparing with known words: in lower case, with plain digits and spaces."""
    return trimmed(values, escaped=True).str.normalize("NFKC").str.to_lowercase()


def missing(values: pl.Series) -> pl.Series:
    """Which cells are blank, or say that there is no value."""
    return folded(values).is_in(MISSING).fill_null(True)
