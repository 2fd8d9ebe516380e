"""Read JSON and JSON Lines: a list of rows, or matches that hold teams that hold players."""

import json
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

import polars as pl

from placings.errors import PlacingsError
from placings.readers import limits
from placings.readers.decoding import whole_text
from placings.readers.formats.nested import Record, holds_records, rows_of, settle_implied
from placings.readers.formats.pubg import is_pubg_match, pubg_rows
from placings.readers.raw_table import ROW, RawTable, empty, from_frame, numbered, unique_names
from placings.readers.schema.headers import key
from placings.readers.sources import Source

ENDINGS = ("json", "jsonl", "ndjson")
# Numbers stay as written, so that ids keep their digits and mixed columns have one type.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_NESTED = frozenset([dict, list])
_SPACE = re.compile(r"[\s\ufeff]*")
# A file may wrap its records in an object, under one of these keys and beside what they share.
_WRAPPERS = ("matches", "games", "data", "rows", "records")
_SHARED = ("event", "date", "time")


def recognises(source: Source) -> bool:
    """Tell JSON by its start. A file that is named as JSON may be more broken."""
    named = source.name.lower().rpartition(".")[2] in ENDINGS
    start = r"[{\[/]" if named else r'\{\s*["}]|\[\s*[\[{\]"\d]'
    return bool(re.match(start, source.start))


def read(source: Source) -> list[RawTable]:
    unit, records = _records(source)
    rows: list[Record] = []
    numbers: list[int] = []  # for each row, the number of its record
    for number, record in records:
        if isinstance(record, dict) and _NESTED.isdisjoint(map(type, record.values())):
            rows.append(record)
        else:
            rows += _unnested(record, f"{source.name}, {unit} {number}")
        numbers += [number] * (len(rows) - len(numbers))
    names = settle_implied(rows, list(dict.fromkeys(chain.from_iterable(rows))))
    if not names:
        raise empty(source.name)
    printable = [name.encode(errors="replace").decode() for name in names]
    headers = unique_names(source.name, printable)
    columns = {
        header: _column(rows, name, source.name)
        for header, name in zip(headers, names, strict=True)
    }
    return [from_frame(source.name, pl.DataFrame({ROW: numbers, **columns}), unit=unit)]


def _records(source: Source) -> tuple[str, list[tuple[int, Any]]]:
    """Return what messages are to call the file's records, and each record with its number."""
    documents = _documents(source.name, whole_text(source))
    if len(documents) != 1:
        return "line", documents
    _, document = documents[0]
    if not source.options.header and isinstance(document, list):
        width = max((len(row) for row in document if isinstance(row, list)), default=0)
        document = [numbered(width), *document]
    return "record", list(enumerate(_listed(document), 1))


def _documents(name: str, text: str) -> list[tuple[int, Any]]:
    """Return each JSON value of the text, with the number of its line."""

    def skip_space(position: int) -> int:
        return _SPACE.match(text, position).end()  # type: ignore[union-attr]

    documents = []
    line = 1
    counted_to = 0
    position = skip_space(0)
    try:
        while position < len(text):
            line += text.count("\n", counted_to, position)
            counted_to = position
            document, end = _DECODER.raw_decode(text, position)
            documents.append((line, document))
            position = skip_space(end)
    except json.JSONDecodeError as error:
        raise PlacingsError(
            f"{name}, line {error.lineno}, column {error.colno}: is not valid JSON ({error.msg}). "
            "Correct it there, or export the file again."
        ) from None
    except RecursionError:
        raise limits.too_deep(name) from None
    return documents


def _listed(document: Any) -> list[Any]:
    """Return the records of a file that is one JSON value."""
    match document:
        case [list(header), *rows] if _all_lists(rows):
            return _under_header(header, rows)
        case {"columns": list(header), "data": list(rows)} if _all_lists(rows):  # pandas' "split"
            return _under_header(header, rows)
        case list():
            return document
        case dict() if document and not is_pubg_match(document):
            return _records_in_object(document)
    return [document]


def _all_lists(values: Iterable[Any]) -> bool:
    return all(isinstance(value, list) for value in values)


def _under_header(header: list[Any], rows: Iterable[Iterable[Any]]) -> list[Record]:
    names = [str(name) for name in header]
    return [dict(zip(names, row, strict=False)) for row in rows]


def _records_in_object(document: Record) -> list[Record]:
    """Return the records of an object that wraps them or holds columns, or else the object."""
    values = list(document.values())
    lists = [name for name, value in document.items() if holds_records(value)]
    if len(lists) == 1 and key(lists[0]) in _WRAPPERS:
        shared = {name: value for name, value in document.items() if key(name) in _SHARED}
        return [shared | record for record in document[lists[0]]]
    if not lists and _all_lists(values) and len(set(map(len, values))) == 1:
        return _under_header(list(document), zip(*values, strict=True))
    if all(map(_is_pandas_column, values)):
        labels = dict.fromkeys(label for column in values for label in column)
        return [{name: column.get(label) for name, column in document.items()} for label in labels]
    return [document]


def _is_pandas_column(value: Any) -> bool:
    """Return whether a value is a column as pandas writes it by default: `{"0": 5, "1": 3}`."""
    return isinstance(value, dict) and bool(value) and all(map(str.isdigit, value))


def _unnested(record: Any, place: str) -> Iterable[Record]:
    if not isinstance(record, dict):
        raise PlacingsError(
            f"{place}: is not an object. Write each row like "
            '{"match": 1, "player": "ana", "rank": 2}.'
        )
    return pubg_rows(record, place) if is_pubg_match(record) else rows_of(record, place)


def _column(rows: list[Record], name: str, file: str) -> pl.Series:
    cells = [row.get(name) for row in rows]
    if not {str, type(None)}.issuperset(map(type, cells)):
        cells = [
            cell if cell is None or isinstance(cell, str) else json.dumps(cell) for cell in cells
        ]
    try:
        return pl.Series(cells, dtype=pl.String)
    except (UnicodeError, TypeError):
        raise PlacingsError(
            f"{file}: holds half of a \\u surrogate pair. Export it again as UTF-8."
        ) from None
