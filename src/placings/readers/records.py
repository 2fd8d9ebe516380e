"""JSON and JSON Lines: a list of rows, or matches that hold teams that hold players."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import polars as pl

from placings.errors import PlacingsError
from placings.readers import limits
from placings.readers.decoding import whole_text
from placings.readers.findings import Findings
from placings.readers.headers import key
from placings.readers.options import Options
from placings.readers.pubg import is_pubg_match, pubg_rows
from placings.readers.sheet import ROW, SAMPLE, Sheet, empty, sample_of, unique_names
from placings.readers.sources import Stream

Record = dict[str, Any]
_PLAYERS = ("players", "members", "participants", "roster", "lineup", "drivers")
_TEAMS = ("teams", "squads", "rosters", "sides")
_ROWS = ("matches", "games", "races", "results", "standings", "rows", "records", "data", "items")
# Numbers stay as written, so that ids keep their digits and mixed columns have one type.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_NESTED = frozenset([dict, list])
_SPACE = re.compile(r"[\s\ufeff]*")


def read_records(stream: Stream, options: Options, findings: Findings) -> Sheet:
    documents = _documents(stream.name, whole_text(stream, options.encoding, findings))
    unit, records = "line", documents
    if len(documents) == 1:
        unit, records = "record", list(enumerate(_listed(documents[0][1]), 1))
    rows: list[Record] = []
    numbers: list[int] = []
    for number, record in records:
        if isinstance(record, dict) and _NESTED.isdisjoint(map(type, record.values())):
            rows.append(record)
        else:
            rows += _unnested(record, f"{stream.name}, {unit} {number}")
        numbers += [number] * (len(rows) - len(numbers))
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    if not names:
        raise empty(stream.name)
    printable = [name.encode(errors="replace").decode() for name in names]
    header = dict(zip(unique_names(stream.name, printable), names, strict=True))

    def table(columns: list[str], stop: int | None = None) -> pl.DataFrame:
        cells = {name: _column(rows[:stop], header[name], stream.name) for name in columns}
        return pl.DataFrame({ROW: numbers[:stop], **cells})

    sample = sample_of(table(list(header), SAMPLE))
    return Sheet(stream.name, sample, lambda columns: iter([table(columns)]), unit)


def _unnested(record: Any, place: str) -> Iterable[Record]:
    if not isinstance(record, dict):
        raise PlacingsError(
            f"{place}: is not an object. Write each row like "
            '{"match": 1, "player": "ana", "rank": 2}.'
        )
    return pubg_rows(record, place) if is_pubg_match(record) else _rows(record, place)


def _column(rows: list[Record], name: str, file: str) -> pl.Series:
    cells = [row.get(name) for row in rows]
    if not {str, type(None)}.issuperset(map(type, cells)):
        cells = [c if c is None or isinstance(c, str) else json.dumps(c) for c in cells]
    try:
        return pl.Series(cells, dtype=pl.String)
    except (UnicodeError, TypeError):
        raise PlacingsError(
            f"{file}: holds half of a \\u surrogate pair. Export it again as UTF-8."
        ) from None


def _documents(name: str, text: str) -> list[tuple[int, Any]]:
    """Each JSON value of the text, with its line."""

    def skip_space(position: int) -> int:
        return _SPACE.match(text, position).end()  # type: ignore[union-attr]

    documents, line, counted, position = [], 1, 0, skip_space(0)
    try:
        while position < len(text):
            line, counted = line + text.count("\n", counted, position), position
            document, position = _DECODER.raw_decode(text, position)
            documents.append((line, document))
            position = skip_space(position)
    except json.JSONDecodeError as error:
        raise PlacingsError(
            f"{name}, line {error.lineno}, column {error.colno}: is not valid JSON ({error.msg}). "
            "Correct it there, or export the file again."
        ) from None
    except RecursionError:
        raise limits.too_deep(name) from None
    return documents


def _listed(document: Any) -> list[Any]:
    """The records of a whole file, which may be wrapped or laid out as pandas writes frames."""
    match document:
        case [list(header), *rows] | {"columns": list(header), "data": list(rows)} if all(
            isinstance(row, list) for row in rows
        ):
            return [dict(zip(map(str, header), row, strict=False)) for row in rows]
        case list():
            return document
        case dict() if document and not is_pubg_match(document):
            values = list(document.values())
            lists = [name for name, value in document.items() if _holds_records(value)]
            if len(lists) == 1 and key(lists[0]) in ("matches", "games", "data", "rows", "records"):
                shared = {k: v for k, v in document.items() if key(k) in ("event", "date", "time")}
                return [{**shared, **record} for record in document[lists[0]]]
            if not lists and all(isinstance(value, list) for value in values):
                if len(set(map(len, values))) == 1:
                    rows = list(zip(*values, strict=True))
                    return [dict(zip(document, row, strict=True)) for row in rows]
            elif all(isinstance(v, dict) and v and all(map(str.isdigit, v)) for v in values):
                labels = dict.fromkeys(label for value in values for label in value)
                return [{name: document[name].get(i) for name in document} for i in labels]
    return [document]


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _rows(record: Record, place: str, owner: str = "", depth: int = 1) -> Iterator[Record]:
    """A row for each innermost item, with the cells of all that hold it."""
    cells, lists = _flatten(record, "", place, depth)
    known = [name for name in lists if key(name.split(".")[-1]) in _TEAMS + _PLAYERS + _ROWS]
    known.sort(key=lambda name: key(name.split(".")[-1]) in _PLAYERS)
    inner = next(iter(known), None)
    if inner is None and not owner and "player" not in map(key, cells):
        inner = next((name for name, items in lists.items() if _holds_records(items)), None)
    kind = key(inner.split(".")[-1]) if inner else ""
    if inner and not owner and kind not in ("matches", "games", "races"):
        owner = "team" if kind in _PLAYERS and "rank" in map(key, cells) else "match"
    if owner:
        cells = {f"{owner}_{n}" if key(n) in ("id", "name") else n: v for n, v in cells.items()}
    if not inner or not lists[inner]:
        yield cells
        return
    child = "team" if kind in _TEAMS else "player" if kind in _PLAYERS else ""
    for number, item in enumerate(lists[inner], 1):
        if isinstance(item, list):
            item = {"players": item}
        elif not isinstance(item, dict):
            item = {"player_name": item}
        holds_players = any(key(name) in _PLAYERS for name in item)
        named = any(key(name) in ("id", "name", "team", "teamid", "teamname") for name in item)
        if holds_players and not named and kind not in ("matches", "games", "races"):
            item = {**item, "team": str(number)}
        for row in _rows(item, place, child, depth + 2):
            yield {**cells, **row}


def _flatten(record: Record, prefix: str, place: str, depth: int) -> tuple[Record, Record]:
    """The plain cells and the lists of a record; `{"player": {"id": 7}}` gives `player.id`."""
    if depth > limits.NESTING:
        raise limits.too_deep(place)
    cells, lists = {}, {}
    for name, value in record.items():
        if isinstance(value, dict):
            plain = key(name) in ("stats", "attributes")
            inner = _flatten(value, prefix if plain else f"{prefix}{name}.", place, depth + 1)
            cells.update(inner[0])
            lists.update(inner[1])
        elif isinstance(value, list):
            lists[prefix + name] = value
        else:
            cells[prefix + name] = value
    return cells, lists
