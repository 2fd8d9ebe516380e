"""Write a tidy log to a file of the kind that its ending names."""

import gzip
from pathlib import Path

import polars as pl

from placings.files import replacing
from placings.spreadsheet import iso_times, write_csv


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
    with replacing(path) as file:
        match path.suffix.lower():
            case ".parquet" | ".pq":
                table.write_parquet(file)
            case ".json":
                file.write(iso_times(table).write_json().encode())
            case ".jsonl" | ".ndjson":
                iso_times(table).write_ndjson(file)
            case ".gz":
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                    write_csv(table, packed)  # type: ignore[arg-type]
            case _:
                write_csv(table, file)
