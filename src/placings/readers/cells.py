"""Text, numbers, ranks and switches as people type them.

Each function takes the distinct values of a column. It gives null for what it cannot read.
"""

from collections.abc import Callable

import polars as pl

from placings.errors import PlacingsError
from placings.readers.findings import quoted

LAST = float("inf")  # the rank of a team that did not finish
ABSENT = -LAST  # the rank of one that did not start
_MISSING = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "–", "—", "\\n", "<na>"]
_UNFINISHED = "dnf dsq dq disq disqualified ret retired nc didnotfinish"
_RANK_WORDS = {
    **dict.fromkeys(_UNFINISHED.split(), LAST),
    **dict.fromkeys(["dns", "dnp", "didnotstart"], ABSENT),
    **dict.fromkeys(["first", "win", "won", "winner", "draw", "🥇"], 1.0),
    **dict.fromkeys(["second", "loss", "lost", "loser", "🥈"], 2.0),
    **dict.fromkeys(["third", "🥉"], 3.0),
}
_SWITCHES = {
    **dict.fromkeys(["1", "1.0", "1,0", "true", "t", "yes", "y", "x", "home", "h", "wahr"], 1.0),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "f", "no", "n", "away", "a", "falsch"], 0.0),
    "neutral": 0.0,
}
_PER_DAY = {"day": 1, "ms": 864e5, "us": 864e8, "ns": 864e11}
_INVISIBLE = "\ufeff\u200b\u200e\u200f"


def in_calendar(values: pl.Series) -> pl.Series:
    """The column as it is; or as text if it has dates so far off that printing them would fail."""
    if values.dtype not in (pl.Date, pl.Datetime):
        return values
    days = values.to_physical() / _PER_DAY[getattr(values.dtype, "time_unit", "day")]
    far = (~days.is_between(-700_000, 2_932_896)).arg_true()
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


def text(values: pl.Series, escaped: bool = False) -> pl.Series:
    """Trimmed, in Unicode's composed form, and null if blank.

    `escaped` takes off the apostrophe that keeps a spreadsheet from running a cell.
    """
    values = as_text(values)
    odd = values.str.contains(r"^$|^[ ']| $|  |[^ -~]").arg_true()
    if odd.is_empty():
        return values
    clean = pl.first().str.replace_all(rf"^[\s{_INVISIBLE}]+|[\s{_INVISIBLE}]+$", "")
    clean = clean.str.replace_all("[ \xa0]+", " ").str.normalize("NFC").replace("", None)
    if escaped:
        clean = clean.str.replace(r"^'('* *[=+\-@\t\r])", "$1")
    before = values.gather(odd)
    after = before.to_frame("text").select(clean).to_series()
    return values if after.equals(before) else values.clone().scatter(odd, after)


def folded(values: pl.Series) -> pl.Series:
    """Text for comparing with known words: in lower case, with plain digits and spaces."""
    return text(values, escaped=True).str.normalize("NFKC").str.to_lowercase()


def missing(values: pl.Series) -> pl.Series:
    """Which cells are blank, or say that there is no value."""
    return folded(values).is_in(_MISSING).fill_null(True)


def numbers(
    values: pl.Series, decimal: str | None, separator: str | None, guessed: Callable[[str], None]
) -> pl.Series:
    """Finite numbers, with a decimal point or comma and with or without thousands marks."""
    if values.dtype.is_numeric() or values.dtype == pl.Boolean:
        return _finite(values.cast(pl.Float64))
    values = as_text(values)
    plain = values.cast(pl.Float64, strict=False)
    points_may_group = decimal == "comma" or (separator == ";" and decimal is None)
    if plain.null_count() == values.null_count() and not points_may_group:
        return _finite(plain)
    cells = folded(values).str.replace("−", "-").str.replace_all(r"(\d)[ '’](\d{3})", "$1$2")
    comma = (decimal or _decimal_mark(cells, separator, guessed)) == "comma"
    group, mark = (r"\.", ",") if comma else (",", r"\.")
    grouped = cells.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({group}\d{{3}})+({mark}\d*)?$")
    cells = cells.str.replace_all(group, "").zip_with(grouped.fill_null(False), cells)
    cells = cells.str.replace(",", ".").str.replace(r"^(\d*)1⁄2$", "${1}.5")
    return _finite(cells.cast(pl.Float64, strict=False))


def _decimal_mark(cells: pl.Series, separator: str | None, guessed: Callable[[str], None]) -> str:
    """`point` or `comma`: as the cells show, or else as the file's separator suggests."""
    doubtful = cells.str.contains(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$")
    sure = cells.filter(~doubtful)
    for name, mark, group in ("comma", ",", r"\."), ("point", r"\.", ","):
        shown = rf"^[-+]?[\d{group}]*{mark}\d+(e[-+]?\d+)?$|^[-+]?\d+({group}\d{{3}}){{2,}}$"
        if sure.str.contains(shown).any():
            return name
    if not doubtful.any():
        return "point"
    example = cells.filter(doubtful)[0]
    if "." in example and separator != ";":
        return "point"
    either = f"{quoted(example)} may have a decimal mark or a thousands mark"
    if separator == ",":
        guessed(f"{either}, and was read as thousands. If not, give --decimal comma.")
        return "point"
    unmarked = sure.cast(pl.Float64, strict=False).drop_nulls().abs()
    if (unmarked >= 100).any() and (unmarked < 1000).all():
        thousands, other = ("comma", "point") if "." in example else ("point", "comma")
        guessed(f"{either}, and was read as thousands. If not, give --decimal {other}.")
        return thousands
    if len(unmarked) and not (unmarked >= 1000).any():  # the choice would change their order
        raise PlacingsError(f"{either}. Give --decimal comma or --decimal point.")
    guessed(f"{either}, and was read as decimal. If not, give --decimal comma or point.")
    return "comma" if "," in example else "point"


def ranks(values: pl.Series) -> pl.Series:
    """Places such as `1st`, `#1`, `T3`, `3=` and `2.0`; `LAST` for DNF, `ABSENT` for DNS."""
    if values.dtype.is_numeric():
        return _finite(values.cast(pl.Float64))
    plain = as_text(values).cast(pl.Float64, strict=False)
    if plain.null_count() == values.null_count():
        return _finite(plain)
    cells = folded(values)
    pattern = (
        r"^(?:[#=tp]|no\.?|tied?)?[ -]?(\d+(?:[.,]\d+)?(?:e\+?\d+)?)"
        r"(?:st|nd|rd|th|er|e|o|a|°|\.)? ?(?:=|t|place|\(?tied?\)?)?$"
    )
    digits = cells.str.extract(pattern).str.replace(r"^([1-9]\d?),(\d{3})$", "$1$2")
    number = _finite(digits.str.replace(",", ".").cast(pl.Float64, strict=False))
    word = cells.str.replace_all(r"[ .]", "").replace_strict(_RANK_WORDS, default=None)
    return number.fill_null(word).fill_null(_finite(plain))


def switches(values: pl.Series) -> pl.Series:
    """1 for yes and 0 for no."""
    return folded(values).replace_strict(_SWITCHES, default=None, return_dtype=pl.Float64)


def _finite(values: pl.Series) -> pl.Series:
    finite = values.is_finite()
    return values if finite.all() else values.clone().scatter((~finite).arg_true(), None)
