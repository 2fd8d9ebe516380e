"""Write a tidy log to a file of the kind that its ending names."""

from pathlib import Path

import polars as pl

from placings.cli.options import Style
from placings.cli.output import show, style_of
from placings.files import replacing
from placings.spreadsheet import iso_times


def whole_numbers(table: pl.DataFrame) -> pl.DataFrame:
    """Columns such as ranks as integers, so that they are written 1 and not 1.0."""
    whole = [
        column.name
        for column in table.select(pl.col(pl.Float64))
        if ((column % 1 == 0) & (column.abs() < 2**53)).all()
    ]
    return table.cast(dict.fromkeys(whole, pl.Int64))


def write_tidy(table: pl.DataFrame, path: Path) -> None:
    """Parquet, JSON, JSON lines or gzipped CSV by the ending of `path`, and otherwise CSV."""
    table = whole_numbers(table)
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        with replacing(path) as file:
            iso_times(table).write_ndjson(file)
    else:
        show(table, Style.csv if style_of(None, path) == Style.table else None, path)
