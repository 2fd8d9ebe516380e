"""Polars and pandas frames, other Arrow tables, and Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from placings.errors import PlacingsError
from placings.readers.sheet import ROW, SAMPLE, Sheet, from_frame, sample_of, unique_names
from placings.readers.sources import Stream

_BATCH = 1 << 20
_SMALL = 100_000  # rows of a Parquet file


def is_frame(source: object) -> bool:
    kinds = {kind.__name__ for kind in type(source).__mro__}
    return bool(kinds & {"DataFrame", "LazyFrame", "Table", "RecordBatch"})


def read_frame(source: Any, name: str) -> Sheet:
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if hasattr(source, "iloc"):
        if any(level is not None for level in source.index.names):
            source = source.reset_index(drop=all(n in source for n in source.index.names))
        names = unique_names(name, [str(label) for label in source.columns])
        frame = pl.DataFrame({n: _from_pandas(source.iloc[:, i]) for i, n in enumerate(names)})
    else:
        frame = pl.DataFrame(source)
        frame.columns = unique_names(name, frame.columns)
    return from_frame(name, frame, first_row=0, unit="row index")


def _from_pandas(column: Any) -> pl.Series:
    """Without `pl.from_pandas`, which needs pyarrow for text and fails on mixed objects."""
    if column.dtype.kind == "M":
        utc = column.dt.tz_convert(None) if column.dt.tz is not None else column
        return pl.Series(utc.to_numpy("datetime64[us]"))
    if column.dtype.kind in "biuf" and (values := column.to_numpy()).dtype == column.dtype:
        return pl.Series(values, nan_to_null=True)
    cells = column.to_numpy(object, na_value=None).tolist()
    try:
        if not set(map(type, cells)) - {str, list, type(None)}:
            return pl.Series(cells)
    except (TypeError, OverflowError, UnicodeError, pl.exceptions.PolarsError):
        pass
    return pl.Series([_text(cell) for cell in cells], dtype=pl.String)


def _text(cell: object) -> str | None:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return None if cell is None else str(cell).encode(errors="replace").decode()


def read_parquet(stream: Stream) -> Sheet:
    with _as_parquet(stream.name):
        source = stream.path.absolute() if stream.path else stream.whole()
        table = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        names = table.collect_schema().names()
        table = table.rename(dict(zip(names, unique_names(stream.name, names), strict=True)))
        sample, height = table.head(SAMPLE).collect(), table.select(pl.len()).collect().item()

    def batches(columns: list[str]) -> Iterator[pl.DataFrame]:
        for start in range(0, height, _BATCH):
            with _as_parquet(stream.name):
                batch = table.select(columns).slice(start, _BATCH).collect()
            yield batch.with_row_index(ROW, start + 1)

    return Sheet(stream.name, sample_of(sample), batches, small=height < _SMALL)


@contextmanager
def _as_parquet(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise PlacingsError(
            f"{name}: is a Parquet file, but damaged or cut short. Write or copy it again."
        ) from error
