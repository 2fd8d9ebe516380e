"""Find the records that hold results in a file that is one JSON value."""

import re
import shlex
from collections.abc import Iterable
from typing import Any

from placings.errors import PlacingsError, quoted, some
from placings.readers import limits
from placings.readers.formats.json.keys import (
    HOLDER,
    MATCHES,
    PLAYERS,
    ROWS,
    SURE_STEPS,
    TEAMS,
    Record,
    column_of,
    is_list_of,
    keys_of,
    kind,
    names_players,
    tells_result,
)
from placings.readers.formats.json.nested import flatten, rows_of
from placings.readers.formats.json.pubg import is_pubg_match
from placings.readers.schema.headers import is_usual, key, names_of
from placings.readers.schema.sample import Sample
from placings.readers.sources import Source

Lists = dict[str, list[Record]]  # by their keys

# A file may wrap its one list in an object, under one of these keys and beside what all share.
_WRAPPERS = ("matches", "games", "data", "rows", "records")
_SHARED = ("event", "date", "time")
_OCCASION = names_of("time", "event", "season", "division", "round", "weight", "komi")
_WRAPPED = ("match", "game", "participant", "player", "team", "user", "node")  # each in an object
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
        case dict() if not document or is_pubg_match(document):
            return [document], {}
        case dict() if _holds_columns(document):
            return _under_header(list(document), zip(*document.values(), strict=True)), {}
        case dict() if all(map(_is_pandas_column, document.values())):
            labels = keys_of(document.values())
            rows = [[column.get(label) for column in document.values()] for label in labels]
            return _under_header(list(document), rows), {}
        case dict() if _is_keyed(document):
            return _with_their_keys(document), {}
        case dict():
            return _among_lists(document, source)
    return [document], {}


def _all_lists(values: Iterable[Any]) -> bool:
    return all(isinstance(value, list) for value in values)


def _under_header(header: list[Any], rows: Iterable[Iterable[Any]]) -> list[Record]:
    names = [str(name) for name in header]
    return [dict(zip(names, row, strict=False)) for row in rows]


def _holds_columns(document: Record) -> bool:
    """Return whether an object is a table's columns, and not one match's players and scores."""
    values = document.values()
    if not _all_lists(values) or any(is_list_of(dict, value) for value in values):
        return False
    lists_entrants = any(key(name) in PLAYERS + TEAMS for name in document)
    is_a_match = lists_entrants and not column_of("match", document)
    return len(set(map(len, values))) == 1 and not is_a_match


def _is_pandas_column(value: Any) -> bool:
    """Return whether a value is a column as pandas writes it by default: `{"0": 5, "1": 3}`."""
    if not isinstance(value, dict) or any(isinstance(cell, dict) for cell in value.values()):
        return False
    return bool(value) and all(map(str.isdigit, value))


def _is_keyed(value: Any) -> bool:
    """Return whether a value is an object that has records under their ids, as Firebase does."""
    if not isinstance(value, dict) or not is_list_of(dict, list(value.values())):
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
    wrappers = keys_of(records)
    if len(wrappers) != 1 or key(wrappers[0]) not in _WRAPPED:
        return records
    inner = [record[wrappers[0]] for record in records]
    return inner if is_list_of(dict, inner) else records


def _among_lists(document: Record, source: Source) -> tuple[list[Any], Lists]:
    """Return the records of an object's lists of results, and its other lists."""
    cells, lists = flatten(_with_lists(document), source.name)
    lists = {name: _unwrapped(items) for name, items in lists.items() if is_list_of(dict, items)}
    top_lists = [name for name in lists if is_list_of(dict, document.get(name))]
    is_wrapper = len(top_lists) == 1 and key(top_lists[0]) in _WRAPPERS
    chosen = _chosen(lists, cells, source) or (top_lists if is_wrapper else [])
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


def _chosen(lists: Lists, cells: Record, source: Source) -> list[str]:
    """Return the list that holds the results, and any that continue it."""
    asked = source.options.sheet
    if asked and len(lists) > 1:
        if asked not in lists:
            shown = some([quoted(name) for name in lists])
            raise PlacingsError(f"{source.name}: has no list {asked!r}. Choose one of: {shown}.")
        return [asked]
    has_an_id = "id" in map(key, cells) or bool(column_of("match", cells))
    likeness = {}
    for name, records in lists.items():
        rows = [row for record in records[:_SAMPLE] for row in rows_of(record, source.name)]
        likeness[name] = _likeness(name, rows, has_an_id)
    best = [name for name in lists if likeness[name] and likeness[name] == max(likeness.values())]
    if len(best) < 2:
        return best
    # A list beside `games` may be `deleted`, but `spring` and `autumn` continue each other.
    called_so = [name for name in best if kind(name) in MATCHES + ROWS]
    first, *others = best
    continuing = [name for name in others if _continues(name, first, lists)]
    chosen = called_so[:1] or [first, *continuing]
    source.diagnostics.note(f"{source.name}: read the results in {some([*map(quoted, chosen)])}.")
    for name in best:
        if name not in chosen:
            cure = f"To read it, give --sheet {shlex.quote(name)}."
            source.diagnostics.note(f"{source.name}: the list {quoted(name)} was left out. {cure}")
    return chosen


def _likeness(name: str, rows: list[Record], document_has_an_id: bool) -> tuple[bool, ...]:
    """Return the signs that a list holds results, the surest first; or none if it cannot."""
    names = keys_of(rows)
    has_sides = _has_sides(rows, names)
    is_of_one_match = document_has_an_id and kind(name) in ROWS and not has_sides
    holds_matches = has_sides or HOLDER in names
    if kind(name) in PLAYERS + TEAMS or is_of_one_match:
        return ()
    if not holds_matches and not column_of("match", names):
        return ()
    has_players = has_sides or any(map(names_players, names))
    return any(map(tells_result, names)), has_players, holds_matches


def _has_sides(rows: list[Record], names: list[str]) -> bool:
    """Return whether two keys are called like sides, or draw on the same names."""
    if column_of("player", names, SURE_STEPS) and "opponent" not in map(key, names):
        return False
    if sum(map(names_players, names)) > 1:
        return True
    texts = {name: [str(row.get(name) or "") for row in rows] for name in names if name != HOLDER}
    return bool(Sample(texts).pools(list(texts)[: limits.SEATS]))


def _continues(name: str, first: str, lists: Lists) -> bool:
    """Return whether a list has the keys of the `first`, and is no excerpt such as `latest`."""
    ours, theirs = set(keys_of(lists[name])), set(keys_of(lists[first]))
    is_excerpt = not _is_label(name) and lists[name][0] in lists[first]
    return (ours <= theirs or ours > theirs) and not is_excerpt
