"""JSON and JSON Lines: a list of rows, or matches that hold teams that hold players."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import polars as pl

from placings.errors import PlacingsError
from placings.log.statistics import TOTALS, per_member
from placings.readers import limits
from placings.readers.decoding import whole_text
from placings.readers.formats.pubg import is_pubg_match, pubg_rows
from placings.readers.raw_table import ROW, RawTable, empty, from_frame, numbered, unique_names
from placings.readers.schema.headers import NAMES, key
from placings.readers.sources import Source
from placings.readers.values.names import LISTED

ENDINGS = ("json", "jsonl", "ndjson")
Record = dict[str, Any]
_PLAYERS = ("players", "members", "participants", "roster", "lineup", "drivers")
_TEAMS = ("teams", "squads", "rosters", "sides")
_TOTALS = {name: role for role in TOTALS for step in NAMES[role] for name in step}
_ROWS = ("matches", "games", "races", "results", "standings", "rows", "records", "data", "items")
# Numbers stay as written, so that ids keep their digits and mixed columns have one type.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_NESTED = frozenset([dict, list])
_BARE, _NUMBERED = "\0bare", "\0numbered"
_IMPLIED = {_BARE: ("player", "player_name", ""), _NUMBERED: ("team", "team", "#")}
_SPACE = re.compile(r"[\s\ufeff]*")


def recognises(source: Source) -> bool:
    """By its start; or by its name, if it is too broken for that."""
    named = source.name.lower().rpartition(".")[2] in ENDINGS
    return bool(re.match(r"[{\[/]" if named else r'\{\s*["}]|\[\s*[\[{\]"\d]', source.start))


def read(source: Source) -> list[RawTable]:
    documents = _documents(source.name, whole_text(source))
    unit, records = "line", documents
    if len(documents) == 1:
        document = documents[0][1]
        if not source.options.header and isinstance(document, list):
            rows_of_cells = (row for row in document if isinstance(row, list))
            document = [numbered(max(map(len, rows_of_cells), default=0)), *document]
        unit, records = "record", list(enumerate(_listed(document), 1))
    rows: list[Record] = []
    numbers: list[int] = []
    for number, record in records:
        if isinstance(record, dict) and _NESTED.isdisjoint(map(type, record.values())):
            rows.append(record)
        else:
            rows += _unnested(record, f"{source.name}, {unit} {number}")
        numbers += [number] * (len(rows) - len(numbers))
    names = _settle_implied(rows, list(dict.fromkeys(chain.from_iterable(rows))))
    if not names:
        raise empty(source.name)
    printable = [name.encode(errors="replace").decode() for name in names]
    header = zip(unique_names(source.name, printable), names, strict=True)
    cells = {label: _column(rows, name, source.name) for label, name in header}
    return [from_frame(source.name, pl.DataFrame({ROW: numbers, **cells}), unit=unit)]


def _settle_implied(rows: list[Record], names: list[str]) -> list[str]:
    """Put bare players, and the numbers of unnamed teams, where the others of their kind are."""
    for implied, (role, otherwise, mark) in _IMPLIED.items():
        if implied in names:
            known = (name for step in NAMES[role][:3] for name in names if key(name) in step)
            column = next(known, None)
            for row in rows:
                if implied in row:
                    cell = row.pop(implied)
                    row[column or otherwise] = f"{mark}{cell}" if column and mark else cell
            names = list(dict.fromkeys((column or otherwise) if n == implied else n for n in names))
    return names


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
    # Two lists of names, such as `winners` and `losers`, are the sides of one game.
    names = {n: v for n, v in lists.items() if v and all(isinstance(each, str) for each in v)}
    if (
        len(names) > 1
        and not owner
        and len(names) == len(lists)
        and "player" not in map(key, cells)
    ):
        yield cells | {name: LISTED.join(items) + LISTED for name, items in names.items()}
        return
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
    if owner == "team" and kind in _PLAYERS:
        for name in filter(lambda name: key(name) in _TOTALS, cells):
            with suppress(TypeError, ValueError):  # what is no number is refused later, as it is
                role, total = _TOTALS[key(name)], float(cells[name])
                cells[name] = repr(per_member(role, total, len(lists[inner])))
    child = "team" if kind in _TEAMS else "player" if kind in _PLAYERS else ""
    for number, item in enumerate(lists[inner], 1):
        if isinstance(item, list):
            item = {"players": item}
        elif not isinstance(item, dict):
            item = {_BARE: item}
        holds_players = any(key(name) in _PLAYERS for name in item)
        named = any(key(name) in ("id", "name", "team", "teamid", "teamname") for name in item)
        if holds_players and not named and kind not in ("matches", "games", "races"):
            item = {**item, _NUMBERED: str(number)}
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
