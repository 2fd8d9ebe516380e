"""CSV that opens safely in a spreadsheet."""

from typing import BinaryIO

import polars as pl


def iso_times(table: pl.DataFrame) -> pl.DataFrame:
    """Times as ISO 8601 text; a column that holds only midnights becomes plain dates."""
    for name, dtype in table.schema.items():
        if dtype == pl.Datetime:
            times = table[name]
            dates = (times == times.dt.truncate("1d")).all()
            table = table.with_columns(times.dt.strftime("%F" if dates else "%FT%T%.fZ"))
    return table


def write_csv(table: pl.DataFrame, file: BinaryIO) -> None:
    """Write `table` with an apostrophe before any text that a spreadsheet would run."""
    text = pl.col(pl.String).str.replace(r"^('*[=+\-@\t\r])", "'$1")
    iso_times(table.with_columns(text)).write_csv(file)
