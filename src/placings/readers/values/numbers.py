"""Parse numbers, and switches such as `yes` and `no`."""

from collections.abc import Callable

import polars as pl

from placings.errors import PlacingsError, quoted
from placings.readers.values.text import as_text, folded

_YES = ("1", "1.0", "1,0", "true", "t", "yes", "y", "x", "home", "h", "wahr")
_NO = ("0", "0.0", "0,0", "false", "f", "no", "n", "away", "a", "falsch", "neutral")
SWITCHES = dict.fromkeys(_YES, 1.0) | dict.fromkeys(_NO, 0.0)
# For each choice of `--decimal`, the patterns of its decimal mark and its thousands mark.
_MARKS = {"comma": (",", r"\."), "point": (r"\.", ",")}
_EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # such as 1,234


def numbers(
    values: pl.Series, decimal: str | None, separator: str | None, guessed: Callable[[str], None]
) -> pl.Series:
    """Parse finite numbers, with a decimal point or comma and with or without thousands marks.

    `decimal` is a choice of `--decimal` or None, and `separator` is that of a CSV file.
    """
    if values.dtype.is_numeric() or values.dtype == pl.Boolean:
        return finite(values.cast(pl.Float64))
    values = as_text(values)
    plain = values.cast(pl.Float64, strict=False)
    points_may_group = decimal == "comma" or (separator == ";" and decimal is None)
    if plain.null_count() == values.null_count() and not points_may_group:
        return finite(plain)
    cells = folded(values).str.replace("−", "-")
    cells = cells.str.replace_all(r"(\d)[ '’](\d{3})", "$1$2")  # as in 1 234 and 1'234
    decimal = decimal or _decimal_mark(cells, separator, guessed)
    mark, thousands = _MARKS["comma" if decimal == "comma" else "point"]
    grouped = cells.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({thousands}\d{{3}})+({mark}\d*)?$")
    cells = cells.str.replace_all(thousands, "").zip_with(grouped.fill_null(False), cells)
    cells = cells.str.replace(",", ".")
    cells = cells.str.replace(r"^(\d*)1⁄2$", "${1}.5")  # which `folded` has made of 3½
    return finite(cells.cast(pl.Float64, strict=False))


def seconds(values: pl.Series) -> pl.Series:
    """Parse durations such as `24:31`, `1:02:03` and `1:33.250`, or `1:33:250` for the same."""
    pattern = r"^(?:(\d{1,3}):)?(\d{1,3}):([0-5]\d)(?:[.,](\d+)|:(\d{3}))?$"
    parts = as_text(values).str.extract_groups(pattern).struct.unnest()
    hours, minutes, whole, after_point, after_colon = parts
    fraction = ("0." + after_point.fill_null(after_colon).fill_null("0")).cast(pl.Float64)
    minutes = 60 * hours.cast(pl.Float64).fill_null(0) + minutes.cast(pl.Float64)
    return 60 * minutes + whole.cast(pl.Float64) + fraction


def _decimal_mark(cells: pl.Series, separator: str | None, guessed: Callable[[str], None]) -> str:
    """Return `point` or `comma`, as the cells show or else as the file's separator suggests."""
    doubtful = cells.str.contains(_EITHER_WAY)
    others = cells.filter(~doubtful)
    for name, (mark, thousands) in _MARKS.items():
        with_decimals = rf"^[-+]?[\d{thousands}]*{mark}\d+(e[-+]?\d+)?$"
        in_millions = rf"^[-+]?\d+({thousands}\d{{3}}){{2,}}$"
        if others.str.contains(f"{with_decimals}|{in_millions}").any():
            return name
    if not doubtful.any():
        return "point"
    return _guess_mark(cells.filter(doubtful)[0], others, separator, guessed)


def _guess_mark(
    example: str, others: pl.Series, separator: str | None, guessed: Callable[[str], None]
) -> str:
    """Choose the decimal mark where all cells with a mark are like `example`, such as 1,234."""
    if "." in example and separator != ";":
        return "point"
    either = f"{quoted(example)} may have a decimal mark or a thousands mark"
    if separator == ",":
        guessed(f"{either}, and was read as thousands. If not, give --decimal comma.")
        return "point"
    if_decimal, if_thousands = ("point", "comma") if "." in example else ("comma", "point")
    unmarked = others.cast(pl.Float64, strict=False).drop_nulls().abs()
    # A whole number with four digits and no mark shows that thousands are not marked.
    if unmarked.is_empty() or (unmarked >= 1000).any():
        guessed(f"{either}, and was read as decimal. If not, give --decimal comma or point.")
        return if_decimal
    # Beside numbers in the hundreds, a little over a thousand is likelier than a little over one.
    if (unmarked >= 100).any():
        guessed(f"{either}, and was read as thousands. If not, give --decimal {if_decimal}.")
        return if_thousands
    # Beside small numbers either is likely, and the choice would change their order.
    raise PlacingsError(f"{either}. Give --decimal comma or --decimal point.")


def switches(values: pl.Series) -> pl.Series:
    """Return 1 for yes and 0 for no."""
    return folded(values).replace_strict(SWITCHES, default=None, return_dtype=pl.Float64)


def finite(values: pl.Series) -> pl.Series:
    """Replace NaN and infinities with null."""
    good = values.is_finite()
    return values if good.all() else values.clone().scatter((~good).arg_true(), None)
