"""Parse dates and times as people and programs write them. All come out in UTC.

Polars and dateutil refuse ordinary ones, such as `3. März 2025`, and dateutil takes 0.1 ms each.
"""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import NamedTuple

import polars as pl

from placings.errors import quoted
from placings.log.moments import DAY, microseconds
from placings.readers.diagnostics import CurableError, Cure, unsaid
from placings.readers.values.spelled_dates import from_spelled
from placings.readers.values.text import blanks_like, folded, outside
from placings.readers.values.zones import offsets_in

TIME = pl.Datetime("us", "UTC")
_SECOND = 1e6  # microseconds
_MONTHS = 12
# A time is in range if its year has four digits.
_EARLIEST = microseconds(datetime(1000, 1, 1, tzinfo=UTC))
_LATEST = microseconds(datetime(9999, 12, 31, tzinfo=UTC))
_ISO = {
    r"\d{4}-\d\d-\d\d": "%Y-%m-%d",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ": "%Y-%m-%dT%H:%M:%SZ",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+0000": "%Y-%m-%dT%H:%M:%S+0000",
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d": "%Y-%m-%d %H:%M:%S",
}
# A packed date is `20250131` or `20250131T183000Z`, in a year from 1600 to 2199.
_PACKED = r"^((?:1[6-9]|2[01])\d\d)(\d\d)(\d\d)(?:\.0+|t?(\d\d)(\d\d)(\d\d)?(z|[-+]\d+)?)?$"
_THREE_PAIRS = r"([0-9]{2})[-/.]?(0[1-9]|1[0-2])[-/.]?([0-9]{2})"
_DAY_AND_MONTH = r"^\D*(?<first>\d{1,2})(?<mark>[-/. ]+)(?<second>\d{1,2})[-/. ]+\d"

# Bare numbers are told apart by their size. Each limit is a judgement of where one reading stops
# giving dates that a match could have.
_FIRST_YEAR = 1500
_LAST_YEAR = 2200  # as a spreadsheet's day, this is in 1906
_FIRST_SERIAL = 366  # a spreadsheet's last day of 1900; smaller numbers are counts or times of day
_LAST_SERIAL = 1e5  # a spreadsheet's day in 2173; as a Unix time, this is 2 January 1970
_FIRST_UNIX = 1e6  # seconds. A smaller number may be a date of six digits
_SURELY_UNIX = 1e8  # seconds, in 1973
_LATEST_UNIX = 1e17  # microseconds, in 5138; a later time must be in a finer unit
# This quantile stands for a column's size. A judgement: it passes over many zeros and a few slips.
_TYPICAL = 0.8
_SAMPLE = 1000  # values. A judgement: a column's numbers are all of one kind
_UNIX_UNITS = (1e6, 1e3, 1.0, 1e-3)  # microseconds in a second, and so on down to a nanosecond

_EXCEL_1970 = (date(1970, 1, 1) - date(1899, 12, 30)).days
# Excel counts a 29 February 1900 that never was, as its day 60. The days before it are one off.
_EXCEL_DAYS_ONE_OFF = (1, 59)


def order_shown(values: pl.Series) -> tuple[str | None, str | None]:
    """Return `day-first` or `month-first` if the dates show it, and otherwise a date that needs it.

    The other of the two results is None, and both are if no date needs an order.
    """
    if values.dtype != pl.String or _as_iso(values.head(1)) is not None:
        return None, None
    parts = _year_first(values).str.extract_groups(_DAY_AND_MONTH).struct.unnest()
    first = parts["first"].cast(pl.Int32, strict=False)
    second = parts["second"].cast(pl.Int32, strict=False)
    day_first = ((first > _MONTHS) & (second <= _MONTHS)).sum()
    month_first = ((second > _MONTHS) & (first <= _MONTHS)).sum()
    if day_first or month_first:
        return "day-first" if day_first >= month_first else "month-first", None
    with_points = parts["mark"].str.starts_with(".")  # such dates are day first by custom
    doubtful = values.filter((first != second) & ~with_points)
    return None, doubtful[0] if len(doubtful) else None


def in_doubt(name: str, date: str, written: pl.Series) -> CurableError:
    """Return the error for dates that read either way, with the order that fits better first."""

    def span(style: str) -> float:
        utc = times(written, style, unsaid).utc.to_physical()
        return float(utc.diff().abs().sum())

    styles = sorted(("day-first", "month-first"), key=span)
    return CurableError(
        f"{name}: dates such as {quoted(date)} could be day first or month first, and none of "
        "them shows which.",
        [Cure(f"if they are {each.replace('-', ' ')}", options={"dates": each}) for each in styles],
        otherwise=" Give --dates day-first or --dates month-first.",
    )


def counts_seconds(values: pl.Series) -> bool:
    """Return whether a column's numbers are Unix times rather than a spreadsheet's days."""
    if not (values.dtype.is_numeric() or values.dtype == pl.String):
        return False
    return bool((values.head(_SAMPLE).cast(pl.Float64, strict=False).abs() > _SURELY_UNIX).any())


class Times(NamedTuple):
    utc: pl.Series  # null for what is not a date; a time that names no zone is taken as UTC
    offsets: pl.Series  # the minutes ahead of UTC that each names, or null


def times(values: pl.Series, style: str | None, guessed: Callable[[str], None]) -> Times:
    """Parse a column of any type. `style` is a choice of `--dates`, or None."""
    no_offsets = pl.repeat(None, len(values), dtype=pl.Int64, eager=True)
    zone = getattr(values.dtype, "time_zone", None)
    if zone:
        utc = _as_times(values.dt.epoch("us"))
        return Times(utc, offsets_in(utc, zone))
    if values.dtype in (pl.Date, pl.Datetime):
        micros = values.cast(pl.Datetime("us"), strict=False).to_physical()
        return Times(_as_times(micros), no_offsets)
    iso = _as_iso(values)
    if iso is not None:
        in_utc = values[0].endswith(("Z", "+0000"))
        offsets = no_offsets.fill_null(0) if in_utc else no_offsets
        return Times(_as_times(iso.to_physical()), offsets)

    text, numbers = _text_and_numbers(values, style)
    micros, are_unix = _from_numbers(numbers, style, guessed)
    offsets = micros * 0 if are_unix else no_offsets  # 0 for each Unix time, and null for the rest
    if numbers.count() < text.count():
        spelled = from_spelled(text, style, guessed)
        micros = micros.fill_null(spelled["micros"])
        offsets = offsets.fill_null(spelled["offset"])
    return Times(_as_times(micros), offsets)


def _as_iso(values: pl.Series) -> pl.Series | None:
    """Parse quickly a column that is all in one usual form. For any other the result is None."""
    if values.dtype != pl.String or values.is_empty():
        return None
    for pattern, form in _ISO.items():
        if re.fullmatch(pattern, values[0] or ""):
            parsed = values.str.to_datetime(form, time_unit="us", strict=False, cache=False)
            same_width = values.str.len_bytes().n_unique() == 1
            return parsed if same_width and not parsed.has_nulls() else None
    return None


def _as_times(micros: pl.Series) -> pl.Series:
    """Turn microseconds since 1970 into times, with null for those out of range."""
    far = outside(micros, _EARLIEST, _LATEST)
    if len(far):
        micros = micros.clone().scatter(far, None)
    return micros.cast(TIME)


def _year_first(text: pl.Series) -> pl.Series:
    """Write out the years of dates such as `24-09-27` and `240927`, if they begin with one.

    They do if the last part changes more often than the first, and not by steps of a year.
    """
    if not re.fullmatch(_THREE_PAIRS, text[0] or "" if len(text) else ""):
        return text
    first, _, last = text.str.extract_groups(f"^{_THREE_PAIRS}$").struct.unnest().drop_nulls()
    years = last.cast(pl.Int64).unique().sort()
    if last.n_unique() <= first.n_unique() or (years.diff() <= 1).all() or (years > 31).any():
        return text
    return text.str.replace(f"^{_THREE_PAIRS}$", "20$1-$2-$3")


def _text_and_numbers(values: pl.Series, style: str | None) -> tuple[pl.Series, pl.Series]:
    """Return the cells as text, and as numbers where they are no packed dates."""
    text = folded(values) if style else _year_first(folded(values))
    # A spreadsheet's day may have a decimal comma.
    numbers = text.str.replace(r"^(\d{5}),(\d+)$", "$1.$2").cast(pl.Float64, strict=False)
    packed = text.str.contains(_PACKED)
    mostly_packed = packed.any() and packed.sum() >= numbers.count() / 2
    if style in ("unix", "excel") or not mostly_packed:
        return text, numbers
    unpacked = text.str.replace(_PACKED, "$1-$2-$3 $4:$5:$6$7")
    unpacked = unpacked.str.replace(r" ::$|:(z|[-+]\d+|)$", "$1")  # the marks of absent parts
    return unpacked.zip_with(packed, text), blanks_like(numbers)


def _from_numbers(
    numbers: pl.Series, style: str | None, guessed: Callable[[str], None]
) -> tuple[pl.Series, bool]:
    """Return microseconds since 1970, and whether the numbers were Unix times."""
    size = numbers.filter(numbers.is_finite()).abs().quantile(_TYPICAL, "higher") or 0.0
    are_unix = style == "unix" or (style != "excel" and size > _FIRST_UNIX)
    if are_unix:
        micros = (numbers * _unix_unit(size)).round()
    elif style == "excel" or size > _LAST_YEAR:
        guessed("numbers were read as a spreadsheet's dates. For Unix times, give --dates unix.")
        micros = _from_serials(numbers, any_size=style == "excel")
    elif size > _FIRST_YEAR and (numbers % 1 == 0).all():
        guessed("numbers were read as years. For a spreadsheet's dates, give --dates excel.")
        days = numbers.cast(pl.Int32, strict=False).cast(pl.String) + "-01-01"
        micros = days.str.to_date("%Y-%m-%d", strict=False).cast(pl.Datetime("us")).to_physical()
    else:
        micros = blanks_like(numbers)
    return micros.cast(pl.Int64, strict=False), are_unix


def _unix_unit(size: float) -> float:
    """Return the microseconds in the coarsest unit that makes a time of this size believable."""
    for unit in _UNIX_UNITS:
        if size * unit < _LATEST_UNIX:
            return unit
    return _UNIX_UNITS[-1]


def _from_serials(serials: pl.Series, any_size: bool) -> pl.Series:
    """Turn a spreadsheet's days into microseconds since 1970, to the nearest second."""
    one_off = serials.is_between(*_EXCEL_DAYS_ONE_OFF)
    days = (serials + 1).zip_with(one_off, serials) - _EXCEL_1970
    if not any_size:
        days = days.zip_with(serials.is_between(_FIRST_SERIAL, _LAST_SERIAL), blanks_like(days))
    return (days * (DAY / _SECOND)).round() * _SECOND
