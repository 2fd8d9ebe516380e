"""Read JSON and JSON Lines: a list of rows, or matches that hold teams that hold players.

`documents` finds the records, and `nested` and `pubg` make rows of them. `references` then puts
names for ids, and `plays` and `winners` give ids and ranks to the matches that have none.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

import polars as pl

from placings.errors import PlacingsError
from placings.readers import limits
from placings.readers.decoding import whole_text
from placings.readers.formats.json.documents import Lists, records_of
from placings.readers.formats.json.keys import HOLDER, Record, keys_of
from placings.readers.formats.json.nested import NESTED, rows_of, settle_implied
from placings.readers.formats.json.plays import settled
from placings.readers.formats.json.pubg import is_pubg_match, pubg_rows
from placings.readers.formats.json.references import resolve
from placings.readers.raw_table import ROW, RawTable, empty, from_frame, numbered, unique_names
from placings.readers.sources import Source

ENDINGS = ("json", "jsonl", "ndjson")
# Numbers stay as written, so that ids keep their digits and mixed columns have one type.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_SPACE = re.compile(r"[\s\ufeff]*")


def recognises(source: Source) -> bool:
    """Tell JSON by its start. A file that is named as JSON may be more broken."""
    named = source.name.lower().rpartition(".")[2] in ENDINGS
    start = r"[{\[/]" if named else r'\{\s*["}]|\[\s*[\[{\]"\d]'
    return bool(re.match(start, source.start))


def read(source: Source) -> list[RawTable]:
    unit, records, other_lists = _records(source)
    rows: list[Record] = []
    numbers: list[int] = []  # for each row, the number of its record
    for number, record in records:
        if isinstance(record, dict) and NESTED.isdisjoint(map(type, record.values())):
            rows.append(record)
        else:
            rows += _unnested(record, f"{source.name}, {unit} {number}")
        numbers += [number] * (len(rows) - len(numbers))
    names = settle_implied(rows, keys_of(rows))
    if other_lists:
        resolve(rows, names, other_lists, source)
        names = keys_of(rows)
    if not set(names) - {HOLDER}:
        raise empty(source.name)
    printable = [name.encode(errors="replace").decode() for name in names]
    headers = unique_names(source.name, printable)
    columns = {
        name if name == HOLDER else header: _column(rows, name, source.name)
        for header, name in zip(headers, names, strict=True)
    }
    frame = settled(pl.DataFrame({ROW: numbers, **columns}), source, unit)
    return [from_frame(source.name, frame, unit=unit)]


def _records(source: Source) -> tuple[str, list[tuple[int, Any]], Lists]:
    """Return what messages call the records, each with its number, and the file's other lists."""
    documents = _documents(source.name, whole_text(source))
    if len(documents) != 1:
        return "line", documents, {}
    _, document = documents[0]
    if not source.options.header and isinstance(document, list):
        width = max((len(row) for row in document if isinstance(row, list)), default=0)
        document = [numbered(width), *document]
    records, other_lists = records_of(document, source)
    return "record", list(enumerate(records, 1)), other_lists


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
