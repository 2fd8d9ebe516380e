"""CSV that opens safely in a spreadsheet."""

import re
from typing import BinaryIO

import polars as pl

# Text that already has apostrophes there gets one more, so that the readers can take one off.
_FORMULA = r"^('* *[=+\-@\t\r])"


def iso_times(table: pl.DataFrame) -> pl.DataFrame:
    """Times as ISO 8601 text; a column that holds only midnights becomes plain dates."""
    return table.with_columns(_times_as_text(table))


def _times_as_text(table: pl.DataFrame) -> list[pl.Expr]:
    columns = []
    for name, dtype in table.schema.items():
        if dtype == pl.Datetime:
            times = table[name]
            dates = (times == times.dt.truncate("1d")).all()
            zone = "Z" if getattr(dtype, "time_zone", None) in (None, "UTC") else "%:z"
            columns.append(pl.lit(times).dt.strftime("%F" if dates else f"%FT%T%.f{zone}"))
    return columns


def write_csv(table: pl.DataFrame, file: BinaryIO, line_end: str = "\n") -> None:
    """Write `table` with an apostrophe before any text that a spreadsheet would run."""
    text = pl.selectors.string(include_categorical=True) | pl.selectors.enum()
    # In one call, so that the columns are done side by side.
    table = table.with_columns(
        text.cast(pl.String).str.replace(_FORMULA, "'$1"), *_times_as_text(table)
    )
    table = table.rename(lambda name: re.sub(_FORMULA, r"'\1", name))
    table.write_csv(file, line_terminator=line_end)
