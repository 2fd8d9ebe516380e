"""Read Polars and pandas frames, and other Arrow tables."""

from contextlib import suppress
from typing import Any

import polars as pl

from placings.readers.raw_table import RawTable, from_frame, numbered, unique_names

_DATETIME_KIND = "M"  # NumPy's letters for its kinds of type
_NUMBER_KINDS = "biuf"


def is_frame(source: object) -> bool:
    """Tell a frame by the name of its class, so that neither pandas nor pyarrow is imported."""
    kinds = {kind.__name__ for kind in type(source).__mro__}
    return bool(kinds & {"DataFrame", "LazyFrame", "Table", "RecordBatch"})


def read_frame(source: Any, name: str, header: bool = True) -> RawTable:
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if hasattr(source, "iloc"):
        frame = _from_pandas(source, name)
    else:
        frame = pl.DataFrame(source)
        frame.columns = unique_names(name, frame.columns)
    if not header:
        frame.columns = numbered(frame.width)
    return from_frame(name, frame, first_row=0, unit="row index")


def _from_pandas(source: Any, name: str) -> pl.DataFrame:
    """Convert without `pl.from_pandas`, which needs pyarrow for text and fails on mixed objects."""
    levels = source.index.names
    if any(level is not None for level in levels):  # an index with a name is a column too
        among_columns = all(level in source for level in levels)
        source = source.reset_index(drop=among_columns)
    names = unique_names(name, [str(label) for label in source.columns])
    return pl.DataFrame({names[at]: _series(source.iloc[:, at]) for at in range(len(names))})


def _series(column: Any) -> pl.Series:
    if column.dtype.kind == _DATETIME_KIND:
        return _times(column)
    if column.dtype.kind in _NUMBER_KINDS:
        values = column.to_numpy()
        if values.dtype == column.dtype:  # which is not so for pandas' own nullable types
            return pl.Series(values, nan_to_null=True)
    cells = column.to_numpy(object, na_value=None).tolist()
    if set(map(type, cells)) <= {str, list, type(None)}:
        with suppress(TypeError, OverflowError, UnicodeError, pl.exceptions.PolarsError):
            return pl.Series(cells)
    return pl.Series([_text(cell) for cell in cells], dtype=pl.String)


def _times(column: Any) -> pl.Series:
    if column.dt.tz is None:
        return pl.Series(column.to_numpy("datetime64[us]"))
    utc = pl.Series(column.dt.tz_convert(None).to_numpy("datetime64[us]"))
    zone = getattr(column.dt.tz, "key", "UTC")  # a fixed offset has no name
    return utc.dt.replace_time_zone("UTC").dt.convert_time_zone(zone)


def _text(cell: object) -> str | None:
    if cell is None:
        return None
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return str(cell).encode(errors="replace").decode()  # Polars refuses half a surrogate pair
