"""Tables of players that a league keeps whole: starting ratings, and published lists.

Each is one entry of the table `lists`, and a change names it by its number. They stand apart from
the changes because they can be long, and every command reads all the changes.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from placings.league.database import Database, append, entries, length
from placings.league.database.tables import TIME, compact_json

_TYPES: dict[str, Any] = {
    "text": pl.String,
    "number": pl.Float64,
    "whole": pl.Int64,
    "time": pl.Datetime("us", "UTC"),
}


class EncodedLists(Mapping[str, pl.DataFrame]):
    """Lists by name. Each is decoded when it is asked for, since most commands need none."""

    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self._contents = contents

    def __getitem__(self, name: str) -> pl.DataFrame:
        return decode_list(self._contents[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._contents)

    def __len__(self) -> int:
        return len(self._contents)


def store_list(database: Database, content: str) -> int:
    """Add what `encode_list` made as an entry, and return its number."""
    append(database, "lists", [content])
    return length(database, "lists")


def read_list(database: Database, number: int) -> pl.DataFrame:
    """The table that `store_list` gave this number."""
    return decode_list(*entries(database, "lists", [number]))


def encode_list(table: pl.DataFrame) -> str:
    """The JSON of a table of text, numbers and times."""
    kinds = {column.name: _kind_of(column) for column in table}
    table = table.cast({name: _TYPES[kind] for name, kind in kinds.items()}).fill_nan(None)
    table = table.with_columns(pl.col(_TYPES["time"]).dt.strftime(TIME))
    content = {"columns": kinds, "rows": table.to_dict(as_series=False)}
    return compact_json(content)


def decode_list(content: bytes) -> pl.DataFrame:
    """The table that `encode_list` was given."""
    stored, columns = json.loads(content), []
    for name, kind in stored["columns"].items():
        column = pl.Series(name, stored["rows"][name], _TYPES["text" if kind == "time" else kind])
        if kind == "time":
            column = column.str.to_datetime(TIME, time_unit="us", time_zone="UTC")
        columns.append(column)
    return pl.DataFrame(columns)


def _kind_of(column: pl.Series) -> str:
    if column.dtype.is_temporal():
        return "time"
    if column.dtype.is_integer():
        return "whole"
    return "number" if column.dtype.is_float() else "text"
