"""Parse dates that are written in parts, such as `31/01/2025 18:30` or `Jan 31st, 2025 6pm EST`."""

from collections.abc import Callable

import polars as pl

from placings.log.moments import DAY

# How the months begin in English, German, Dutch, French, Spanish, Portuguese and Italian.
_MONTH_NAMES = (
    "jan ene gen jän|feb fev fév|mar mär mrz maa mrt|apr avr abr|may mai mag mei|jun juin giu|"
    "jul juil lug|aug aoû aou ago|sep set|oct okt ott out|nov|dec dez déc dic"
)
_MONTHS = {
    name: number
    for number, names in enumerate(_MONTH_NAMES.split("|"), 1)
    for name in names.split()
}
_MONTH_START = "^(jui.|[^0-9]{3})"  # three letters, but four for juin and juillet
_ZONES_BY_HOURS_AHEAD = {
    -8: "pst",
    -7: "pdt mst",
    -6: "mdt",
    -5: "est cdt",
    -4: "edt",
    0: "z utc gmt ut",
    1: "cet",
    2: "cest eet",
    3: "eest msk",
    9: "jst kst",
    10: "aest",
    11: "aedt",
}
_HOURS_AHEAD = {
    name: hours for hours, names in _ZONES_BY_HOURS_AHEAD.items() for name in names.split()
}
_PARTS = (
    # A date has the three parts a, b and c, whose order is worked out later.
    r"^(?<a>[0-9]{1,4}|[a-zäéû]{3,10})[-/., 年]+(?<b>[0-9]{1,2}|[a-zäéû]{3,10})[-/., 月]+"
    r"(?<c>[0-9]{1,4})[日.]?"
    # A time of day may follow, with am or pm.
    r"(?:(?:t|,? (?:at )?)(?<hour>[0-9]{1,2})"
    r"(?:[:.h](?<minute>[0-9]{2})(?:[:.](?<second>[0-9]{2})(?:[.,](?<fraction>[0-9]+))?)?)?"
    r"(?: ?(?<half>[ap])\.?m\.?)?)?"
    # So may a zone's name, an offset, or both.
    r" ?(?<zone>[a-z]{1,4})?"
    r"(?: ?(?<sign>[-+])(?<offset_hours>[0-9]{1,2}):?(?<offset_minutes>[0-9]{2})?)?$"
)
_FIRST_SHORT_YEAR = 1969  # POSIX reads the years 69 to 99 as 19xx, and 00 to 68 as 20xx
_FIRST_FULL_YEAR = 1000  # the first with four digits
_LARGEST_OFFSET = 18 * 60  # minutes. A judgement: no zone is more than 14 hours from UTC
_FRACTION_DIGITS = 6  # of a microsecond


def from_spelled(
    text: pl.Series, style: str | None, guessed: Callable[[str], None]
) -> pl.DataFrame:
    """Parse text in lower case into `micros` since 1970, and the `offset` that each cell names."""
    parts = _without_ornaments(text).str.extract_groups(_PARTS).struct.unnest()
    date = _date(style)
    ahead = _minutes_ahead()
    micros = date.cast(pl.Int64) * DAY + _time_of_day() - ahead * 60 * 10**6
    names_a_zone = pl.col("zone").is_not_null() | pl.col("sign").is_not_null()
    found = parts.select(
        micros=pl.when(_offset() <= _LARGEST_OFFSET).then(micros),
        offset=pl.when(names_a_zone).then(ahead),
        short_year=_has_short_year() & date.is_not_null(),
        either_way=~_year_first() & ~_month_in_words() & (_number("a") != _number("b")),
    )
    if found["short_year"].any():
        guessed(
            f"years of two digits were read as {_FIRST_SHORT_YEAR} to {_FIRST_SHORT_YEAR + 99}. "
            "If not, write all four digits."
        )
    # With no style, any other date that reads either way has been refused by now.
    if style is None and found["either_way"].any():
        guessed("dates with points were read day first. If not, give --dates month-first.")
    return found


def _without_ornaments(text: pl.Series) -> pl.Series:
    text = text.str.replace(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", "")
    text = text.str.replace(r" ?\([a-z ]+\)$", "")  # as in `(central european time)`
    text = text.str.replace(r"(\d)(st|nd|rd|th|er)\b", "$1")
    text = text.str.replace(r"[_ t](\d\d)[-_](\d\d)[-_](\d\d)$", " $1:$2:$3")  # as in a file's name
    text = text.str.replace_all(" (of|de) ", " ")
    # Unix's `date` puts the year last, as in `jan 31 18:30:00 utc 2025`.
    return text.str.replace(r"^([a-z]{3} \d+) ([\d:]{8}(?: [a-z]+)?) (\d{4})$", "$1 $3 $2")


def _number(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64, strict=False)


def _year_first() -> pl.Expr:
    return (pl.col("a").str.len_bytes() == 4) & _number("a").is_not_null()


def _month_in_words() -> pl.Expr:
    return _number("a").is_null() | _number("b").is_null()


def _written_year() -> pl.Expr:
    return pl.when(_year_first()).then("a").otherwise("c")


def _has_short_year() -> pl.Expr:
    return _written_year().str.len_bytes() == 2


def _month(part: str) -> pl.Expr:
    name = pl.col(part).str.extract(_MONTH_START)
    return _number(part).fill_null(name.replace_strict(_MONTHS, default=None))


def _date(style: str | None) -> pl.Expr:
    """Return the date, from a year, month and day that stand in any of their three usual orders."""
    month_first = _number("a").is_null()  # as in `jan 31 2025`
    if style == "month-first":
        month_first |= ~_year_first() & ~_month_in_words()
    written = _written_year().cast(pl.Int64, strict=False)
    short = pl.when(written + 1900 >= _FIRST_SHORT_YEAR).then(written + 1900)
    year = (
        pl.when(_has_short_year())
        .then(short.otherwise(written + 2000))
        .when(written >= _FIRST_FULL_YEAR)
        .then(written)
    )
    month = pl.when(month_first).then(_month("a")).otherwise(_month("b"))
    day = pl.when(_year_first()).then("c").when(month_first).then("b").otherwise("a")
    return pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)


def _time_of_day() -> pl.Expr:
    """Return the microseconds since midnight, which are null for a time that no clock shows."""
    hour, minute, second = (_number(part).fill_null(0) for part in ("hour", "minute", "second"))
    half = pl.col("half")
    valid = (hour * 60 + minute <= 24 * 60) & (minute < 60) & (second <= 60)  # 60 is a leap second
    valid &= half.is_null() | (hour <= 12)
    hour = (
        pl.when(half == "a").then(hour % 12).when(half == "p").then(hour % 12 + 12).otherwise(hour)
    )
    digits = pl.col("fraction").str.head(_FRACTION_DIGITS).str.pad_end(_FRACTION_DIGITS, "0")
    seconds = (hour * 60 + minute) * 60 + second
    return pl.when(valid).then(seconds * 10**6 + digits.cast(pl.Int64).fill_null(0))


def _offset() -> pl.Expr:
    """Return the minutes of an offset such as `-06:00`, without its sign."""
    return _number("offset_hours").fill_null(0) * 60 + _number("offset_minutes").fill_null(0)


def _minutes_ahead() -> pl.Expr:
    """Return how far a time is ahead of UTC, which is null if its zone's name is not known."""
    zone_hours = pl.col("zone").fill_null("utc").replace_strict(_HOURS_AHEAD, default=None)
    return zone_hours * 60 + pl.when(pl.col("sign") == "-").then(-_offset()).otherwise(_offset())
