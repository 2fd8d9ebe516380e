"""Find the records that hold results in a file that is one JSON value."""

import re
import shlex
from collections.abc import Iterable
from itertools import combinations
from operator import ne
from typing import Any

from placings.errors import PlacingsError, quoted, some
from placings.readers.formats.json.keys import (
    MATCHES,
    PLAYERS,
    ROWS,
    SURE_STEPS,
    TEAMS,
    Record,
    column_of,
    holds_records,
    keys_of,
    kind,
    names_players,
    nouns,
    tells_result,
)
from placings.readers.formats.json.nested import HOLDER, flatten, rows_of
from placings.readers.formats.json.pubg import is_pubg_match
from placings.readers.schema.headers import is_usual, key, names_of
from placings.readers.sources import Source

Lists = dict[str, list[Record]]  # by their keys

# A file may wrap its one list in an object, under one of these keys and beside what all share.
_WRAPPERS = ("matches", "games", "data", "rows", "records")
_SHARED = ("event", "date", "time")
_OCCASION = names_of("time", "event", "season", "division", "round", "weight", "komi")
_SAMPLE = 20  # records of each list. A judgement: they show what keys the list has


def records_of(document: Any, source: Source) -> tuple[list[Any], Lists]:
    """Return the records of results, and the document's other lists, which they may refer to."""
    match document:
        case [list(header), *rows] if _all_lists(rows):
            return _under_header(header, rows), {}
        case {"columns": list(header), "data": list(rows)} if _all_lists(rows):  # pandas' "split"
            return _under_header(header, rows), {}
        case list():
            return _unwrapped(document), {}
        case dict() if document and not is_pubg_match(document):
            return _in_object(document, source)
    return [document], {}


def _all_lists(values: Iterable[Any]) -> bool:
    return all(isinstance(value, list) for value in values)


def _under_header(header: list[Any], rows: Iterable[Iterable[Any]]) -> list[Record]:
    names = [str(name) for name in header]
    return [dict(zip(names, row, strict=False)) for row in rows]


def _in_object(document: Record, source: Source) -> tuple[list[Any], Lists]:
    values = list(document.values())
    top_lists = [name for name, value in document.items() if holds_records(value)]
    are_columns = not top_lists and _all_lists(values) and len(set(map(len, values))) == 1
    lists_entrants = any(key(name) in PLAYERS + TEAMS for name in document)
    if are_columns and (column_of("match", document) or not lists_entrants):
        return _under_header(list(document), zip(*values, strict=True)), {}
    if all(map(_is_pandas_column, values)):
        labels = dict.fromkeys(label for column in values for label in column)
        rows = [{name: column.get(label) for name, column in document.items()} for label in labels]
        return rows, {}
    if _is_keyed(document):
        return _with_their_keys(document), {}
    cells, lists = flatten(_with_lists(document), source.name)
    lists = {name: _unwrapped(items) for name, items in lists.items() if holds_records(items)}
    is_wrapper = len(top_lists) == 1 and key(top_lists[0]) in _WRAPPERS
    chosen = _results_among(lists, cells, source) or (top_lists if is_wrapper else [])
    if not chosen and len(lists) > 1 and all(map(_is_label, lists)):  # each list is a match
        return [_label(name) | {"results": rows} for name, rows in lists.items()], {}
    if not chosen:  # the document is itself a match
        return [document], {}
    passed_on = _SHARED if is_wrapper else _OCCASION
    shared = {name: cell for name, cell in cells.items() if key(name) in passed_on}
    records = []
    for name in chosen:
        about = shared | (_label(name) if len(chosen) > 1 else {})
        records += [about | record for record in lists.pop(name)]
    return records, lists


def _is_pandas_column(value: Any) -> bool:
    """Return whether a value is a column as pandas writes it by default: `{"0": 5, "1": 3}`."""
    if not isinstance(value, dict) or any(isinstance(cell, dict) for cell in value.values()):
        return False
    return bool(value) and all(map(str.isdigit, value))


def _is_keyed(value: Any) -> bool:
    """Return whether a value is an object that has records under their ids, as Firebase does."""
    if not isinstance(value, dict) or not holds_records(list(value.values())):
        return False
    if all(map(_is_label, value)):
        return True
    common = set.intersection(*map(set, value.values()))
    share_fields = len(value) > 1 and not all(map(_is_label, common))
    return share_fields and not all(is_usual(name) or key(name) in MATCHES for name in value)


def _is_label(name: str) -> bool:
    """Return whether a key is an id, a day or such as `week 3`, and so no field's name."""
    return bool(re.search(r"\d", name)) and not is_usual(name)


def _with_their_keys(keyed: Record) -> list[Record]:
    return [_label(name) | record for name, record in keyed.items()]


def _label(name: str) -> Record:
    """Return as a cell the key under which a record or a list stood."""
    day = re.search(r"\d{4}-\d\d-\d\d.*", name)
    return {"date": day[0]} if day else {"key": name}


def _with_lists(document: Record) -> Record:
    """Return a document with a list for each of its objects of records, or of names, by id."""
    lists = {}
    for name, value in document.items():
        if _is_keyed(value):
            lists[name] = _with_their_keys(value)
        elif isinstance(value, dict) and key(name) in PLAYERS + TEAMS:
            lists[name] = [{"key": id_, "name": cell} for id_, cell in value.items()]
    return document | lists


def _unwrapped(records: list[Any]) -> list[Any]:
    """Take off what every record is wrapped in, as Challonge's are in `{"match": {...}}`."""
    if not all(isinstance(record, dict) and len(record) == 1 for record in records):
        return records
    inner = [value for record in records for value in record.values()]
    wrappers = keys_of(records)
    if len(wrappers) != 1 or not holds_records(inner) or any(map(is_pubg_match, records)):
        return records
    if key(wrappers[0]) in PLAYERS or tells_result(wrappers[0]):
        return records
    holds_more = any(holds_records(value) for record in inner for value in record.values())
    return records if holds_more else inner


def _results_among(lists: Lists, cells: Record, source: Source) -> list[str]:
    """Return the list that holds the results, and any that continue it."""
    asked = source.options.sheet
    if asked and len(lists) > 1:
        if asked not in lists:
            shown = some([quoted(name) for name in lists])
            raise PlacingsError(f"{source.name}: has no list {asked!r}. Choose one of: {shown}.")
        return [asked]
    is_a_match = "id" in map(key, cells) or bool(column_of("match", cells))
    keys = {}
    likeness = {}
    for name, records in lists.items():
        rows = [row for record in records[:_SAMPLE] for row in rows_of(record, source.name)]
        keys[name] = set(keys_of(rows))
        has_sides = _has_sides(rows)
        if kind(name) in PLAYERS + TEAMS or (is_a_match and kind(name) in ROWS and not has_sides):
            continue  # the list is of those who play, perhaps in the document's one match
        holds_matches = has_sides or HOLDER in keys[name]
        if holds_matches or column_of("match", keys[name]):
            has_players = has_sides or any(map(names_players, keys[name]))
            likeness[name] = (any(map(tells_result, keys[name])), has_players, holds_matches)
    best = [name for name in likeness if likeness[name] == max(likeness.values())]
    if len(best) < 2:
        return best
    # Lists such as `spring` and `autumn` continue each other. One beside `games` may be `deleted`.
    chosen = [name for name in best if kind(name) in MATCHES + ROWS][:1]
    chosen = chosen or [
        name
        for name in best
        if keys[name] <= keys[best[0]] or keys[name] > keys[best[0]]
        if name == best[0] or _is_label(name) or lists[name][0] not in lists[best[0]]
    ]
    source.diagnostics.note(f"{source.name}: read the results in {some([*map(quoted, chosen)])}.")
    for name in best:
        if name not in chosen:
            cure = f"To read it, give --sheet {shlex.quote(name)}."
            source.diagnostics.note(f"{source.name}: the list {quoted(name)} was left out. {cure}")
    return chosen


def _has_sides(rows: list[Record]) -> bool:
    """Return whether two keys are called like sides, or draw on the same names or ids."""
    names = keys_of(rows)
    if column_of("player", names, SURE_STEPS) and "opponent" not in map(key, names):
        return False
    if sum(map(names_players, names)) > 1:
        return True
    columns = []
    for name in names:
        texts = [row.get(name) for row in rows if isinstance(row.get(name), str)]
        if "id" in nouns(name) or any(str(text)[:1].isalpha() for text in texts):
            columns.append(texts)
    return any(
        set(one) & set(two) and all(map(ne, one, two)) for one, two in combinations(columns, 2)
    )
