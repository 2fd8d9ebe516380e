"""Flatten JSON records, such as a match that holds teams that hold players, into rows."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from placings.log.statistics import TOTALS, per_member
from placings.readers import limits
from placings.readers.formats.json.keys import (
    HOLDER,
    MATCHES,
    PLAYERS,
    ROWS,
    SURE_STEPS,
    TEAMS,
    WINNERS,
    Record,
    column_of,
    is_list_of,
    kind,
    names_players,
    tells_result,
)
from placings.readers.schema.headers import is_usual, key, names_of, says
from placings.readers.values.names import LISTED

NESTED = frozenset([dict, list])
_KNOWN_LISTS = TEAMS + PLAYERS + MATCHES + ROWS
_LEVELS = dict.fromkeys(TEAMS, "team") | dict.fromkeys(PLAYERS, "player")  # of these lists' items
# The keys under which a match has a number for each of its players, and what that number is.
_OF_EACH = {
    **dict.fromkeys(["scores", "score", "points"], "score"),
    **dict.fromkeys(["ranks", "ranking", "rankings", "places", "placements", "positions"], "rank"),
}
_NAMES_A_TEAM = ("id", "name", "team", "teamid", "teamname")
_TRANSPARENT = ("stats", "attributes")  # objects whose cells count as their holder's own
_TOTALS = {name: role for role in TOTALS for name in names_of(role)}
_HOLDERS = count()  # numbers the records that hold a match

# A player that is a bare name, and the number of a team with no name, have no key. They stand
# under these until `settle_implied` knows the file's columns.
_BARE_PLAYER = "\0bare"
_TEAM_NUMBER = "\0numbered"


def rows_of(
    record: Record, place: str, level: str | None = None, depth: int = 1
) -> Iterator[Record]:
    """Yield a row for each innermost item of a record, with the cells of all that hold the item.

    `level` is `team` or `player` if the list that held the record says so. `place` is for errors.
    """
    if level and NESTED.isdisjoint(map(type, record.values())):  # as most players' records are
        yield _qualified(record, level)
        return
    may_be_match = not level and not _has(record, "player")
    cells, lists = flatten(_with_entrants(record) if may_be_match else record, place, depth)
    inner = _list_of_entrants(lists) if may_be_match else _known_list(lists)
    if not inner:
        yield cells | _joined(lists) if may_be_match else _qualified(cells, level)
        return
    listed, items = kind(inner), lists[inner]
    if not level and listed not in MATCHES:
        level = "team" if listed in PLAYERS and _has(cells, "rank") else "match"
    cells = _qualified(cells, level)
    if listed in PLAYERS and (level == "team" or _has_what_teams_have(cells)):
        if level == "team" and items:
            _share_totals(cells, len(items))
        if depth == 1 and not is_list_of(dict, items) and not column_of("team", cells):
            cells[_TEAM_NUMBER] = place.rpartition(" ")[2]  # which is the record's number
    elif level == "match" and _TEAM_NUMBER not in cells:
        cells[HOLDER] = f"{listed} {next(_HOLDERS)}"
        cells |= _joined({name: lists[name] for name in lists if key(name) in WINNERS})
    if not items:
        yield cells
    for number, item in enumerate(items, 1):
        # An item is two levels down: within the list, which is within the record.
        for row in rows_of(_as_record(item, number, listed), place, _LEVELS.get(listed), depth + 2):
            yield cells | row


def flatten(record: Record, place: str, depth: int = 1, prefix: str = "") -> tuple[Record, Record]:
    """Return a record's plain cells and its lists. `{"player": {"id": 7}}` gives `player.id`."""
    if depth > limits.NESTING:
        raise limits.too_deep(place)
    cells: Record = {}
    lists: Record = {}
    for name, value in record.items():
        if isinstance(value, dict):
            inner_prefix = prefix if key(name) in _TRANSPARENT else f"{prefix}{name}."
            inner_cells, inner_lists = flatten(value, place, depth + 1, inner_prefix)
            cells.update(inner_cells)
            lists.update(inner_lists)
        elif isinstance(value, list):
            lists[prefix + name] = value
        else:
            cells[prefix + name] = value
    return cells, lists


def _has(cells: Record, name: str) -> bool:
    return name in map(key, cells)


def _has_what_teams_have(cells: Record) -> bool:
    """Return whether a record that lists players has a team's name, score or flag of winning."""
    has_flag = any(isinstance(cell, bool) and key(name) in WINNERS for name, cell in cells.items())
    return has_flag or bool(column_of("team", cells) or column_of("score", cells))


def _with_entrants(match: Record) -> Record:
    """Return a match with each score or rank beside its player or team, if it keeps them apart.

    `{"scores": {"ana": 5}}` and `{"players": ["ana"], "scores": [5]}` both become
    `{"players": [{"player": "ana", "score": 5}]}`.
    """
    for name, values in match.items():
        role = _OF_EACH.get(key(name))
        if isinstance(values, dict) and _is_keyed_by_player(match, name):
            listed = "players"
            entrants = [_entrant(player, role or "result", values[player]) for player in values]
        elif role and is_list_of(str, values):
            listed, entrants = _side_by_side(match, values, role)
        else:
            continue
        if entrants:
            others = {other: value for other, value in match.items() if other != name}
            return _with_entrants(others | {listed: entrants})
    return match


def _is_keyed_by_player(match: Record, name: str) -> bool:
    """Return whether the keys of a match's object are its players, and not such as `home`."""
    if key(name) not in (*_OF_EACH, *PLAYERS, "results") or all(map(is_usual, match[name])):
        return False
    for other, value in match.items():
        if key(other) in PLAYERS and not is_list_of(dict, value):
            continue  # bare names only repeat the keys
        if key(other) in TEAMS or (names_players(other) and not tells_result(other)):
            return False
    return not any(isinstance(value, list) for value in match[name].values())


def _entrant(player: str, role: str, value: Any) -> Record:
    """Return the player of `"ana": 5` or `"ana": {"score": 5}`."""
    return {"id": player} | value if isinstance(value, dict) else {"player": player, role: value}


def _side_by_side(match: Record, values: list[str], role: str) -> tuple[str, list[Record]]:
    """Return the list of players or teams that `values` belong to, each with its value."""
    lists = {name: value for name, value in match.items() if isinstance(value, list)}
    listed = _known_list(lists, TEAMS + PLAYERS) or "players"
    entrants = lists.get(listed, [])
    are_numbers = all(value.lstrip("-").replace(".", "").isdigit() for value in values)
    if role == "rank" and not are_numbers and not is_list_of(dict, entrants):  # a finishing order
        return listed, [{"player": name, role: str(rank)} for rank, name in enumerate(values, 1)]
    # Ranks that are also the players' numbers could as well be the players in finishing order.
    in_doubt = role == "rank" and all(value in entrants for value in values)
    if in_doubt or len(entrants) != len(values):
        return listed, []
    pairs = zip(entrants, values, strict=True)
    return listed, [{role: value} | _as_object(entrant) for entrant, value in pairs]


def _known_list(lists: Iterable[str], kinds: tuple[str, ...] = _KNOWN_LISTS) -> str | None:
    # A list of players comes last, since beside the teams it only repeats their members.
    known = [name for name in lists if kind(name) in kinds]
    return min(known, key=lambda name: kind(name) in PLAYERS, default=None)


def _list_of_entrants(lists: Record) -> str | None:
    """Return the list of a match whose items become rows, or None if the match is one row."""
    sides = [name for name in lists if names_players(name) and key(name) not in PLAYERS]
    if len(sides) > 1:  # such as `winners` and `losers`, or `home.players` and `away.players`
        others = [name for name in lists if name not in sides]
        return _known_list([name for name in others if is_list_of(dict | list, lists[name])])
    of_records = [name for name, items in lists.items() if is_list_of(dict, items)]
    with_results = [name for name in of_records if any(map(tells_result, lists[name][0]))]
    return _known_list(lists) or next(iter(with_results or of_records), None)


def _joined(lists: Record) -> Record:
    """Return lists as cells: a side's players as a list of names, and two scores as `10-7`."""
    cells = {}
    for name, items in lists.items():
        if names_players(name) and is_list_of(dict, items):
            items = [item.get(column_of("player", item) or "id") for item in items]
        if not is_list_of(str, items):
            continue
        if len(items) == 2 and says(name, "score"):
            cells[name] = "-".join(items)
        else:
            cells[name] = LISTED.join(items) + LISTED
    return cells


def _qualified(cells: Record, level: str | None) -> Record:
    """Say whose each `id` and `name` is, as in `team_id`, so that those of two levels differ."""
    if not level:
        return cells
    return {
        f"{level}_{name}" if key(name) in ("id", "name") else name: cell
        for name, cell in cells.items()
    }


def _share_totals(cells: Record, members: int) -> None:
    """Replace a team's kills and damage with each player's share."""
    for name, cell in cells.items():
        if key(name) in _TOTALS:
            with suppress(TypeError, ValueError):  # a cell that is no number is refused later
                cells[name] = repr(per_member(_TOTALS[key(name)], float(cell), members))


def _as_object(item: Any) -> Record:
    """Return an item of a list as an object. A bare list is a team, and a bare name a player."""
    if isinstance(item, dict):
        return item
    return {"players": item} if isinstance(item, list) else {_BARE_PLAYER: item}


def _as_record(item: Any, number: int, listed: str) -> Record:
    """Return an item of a list as an object, with its number if it is a team that has no name."""
    record = _as_object(item)
    is_team = listed not in MATCHES and not {*map(key, record)}.isdisjoint(PLAYERS)
    if is_team and not any(key(name) in _NAMES_A_TEAM for name in record):
        return record | {_TEAM_NUMBER: str(number)}
    return record


def settle_implied(rows: list[Record], names: list[str]) -> list[str]:
    """Put bare players, and the numbers of unnamed teams, where the others of their kind are.

    `names` are all the keys of `rows`. The result is those that they have afterwards.
    """
    if _BARE_PLAYER in names:
        column = column_of("player", names, SURE_STEPS)
        names = move(rows, names, _BARE_PLAYER, column or "player_name")
    if _TEAM_NUMBER in names:
        column = column_of("team", names, SURE_STEPS)
        # Among teams that have names, `#2` cannot be taken for a team that is called 2.
        names = move(rows, names, _TEAM_NUMBER, column or "team", mark="#" if column else "")
    return names


def move(rows: list[Record], names: list[str], old: str, new: str, mark: str = "") -> list[str]:
    """Move each row's cell from the key `old` to `new`, and return the keys that are left."""
    for row in rows:
        if old in row:
            cell = row.pop(old)
            row[new] = f"{mark}{cell}" if mark else cell
    return list(dict.fromkeys(new if name == old else name for name in names))
