"""CSV that opens safely in a spreadsheet."""

import re
from typing import BinaryIO

import polars as pl

# Text that already has apostrophes there gets one more, so that the readers can take one off.
_FORMULA = r"^('* *[=+\-@\t\r])"


def iso_times(table: pl.DataFrame) -> pl.DataFrame:
    """Times as ISO 8601 text; a column that holds only midnights becomes plain dates."""
    for name, dtype in table.schema.items():
        if dtype == pl.Datetime:
            times = table[name]
            dates = (times == times.dt.truncate("1d")).all()
            zone = "Z" if getattr(dtype, "time_zone", None) in (None, "UTC") else "%:z"
            table = table.with_columns(times.dt.strftime("%F" if dates else f"%FT%T%.f{zone}"))
    return table


def write_csv(table: pl.DataFrame, file: BinaryIO, line_end: str = "\n") -> None:
    """Write `table` with an apostrophe before any text that a spreadsheet would run."""
    text = pl.selectors.string(include_categorical=True) | pl.selectors.enum()
    table = table.with_columns(text.cast(pl.String).str.replace(_FORMULA, "'$1"))
    table = iso_times(table).rename(lambda name: re.sub(_FORMULA, r"'\1", name))
    table.write_csv(file, line_terminator=line_end)
