"""Flatten JSON records, such as a match that holds teams that hold players, into rows."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from placings.log.statistics import TOTALS, per_member
from placings.readers import limits
from placings.readers.schema.headers import NAMES, key, names_of
from placings.readers.values.names import LISTED

Record = dict[str, Any]

# These are the keys of the lists that lead to players.
_PLAYERS = ("players", "members", "participants", "roster", "lineup", "drivers")
_TEAMS = ("teams", "squads", "rosters", "sides")
_MATCHES = ("matches", "games", "races")
_ROWS = ("results", "standings", "rows", "records", "data", "items")
_KNOWN_LISTS = _TEAMS + _PLAYERS + _MATCHES + _ROWS

_NAMES_A_TEAM = ("id", "name", "team", "teamid", "teamname")
_TRANSPARENT = ("stats", "attributes")  # objects whose cells count as their holder's own
_TOTALS = {name: role for role in TOTALS for name in names_of(role)}

# A player that is a bare name, and the number of a team with no name, have no key. They stand
# under these until `settle_implied` knows the file's columns.
_BARE_PLAYER = "\0bare"
_TEAM_NUMBER = "\0numbered"
_SURE_STEPS = 3  # of a role's NAMES. Those after them, such as `name`, may mean something else


def holds_records(value: Any) -> bool:
    """Return whether a value is a list of one or more objects."""
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def rows_of(record: Record, place: str, level: str = "", depth: int = 1) -> Iterator[Record]:
    """Yield a row for each innermost item of a record, with the cells of all that hold the item.

    `level` is `team` or `player` if the list that held the record says so. `place` is for errors.
    """
    cells, lists = _flatten(record, "", place, depth)
    if not level and _is_game_of_sides(cells, lists):
        yield cells | {name: LISTED.join(names) + LISTED for name, names in lists.items()}
        return
    inner = _inner_list(cells, lists, level)
    if not inner:
        yield _qualified(cells, level)
        return
    kind = _kind(inner)
    items = lists[inner]
    if not level and kind not in _MATCHES:
        level = "team" if kind in _PLAYERS and _has(cells, "rank") else "match"
    cells = _qualified(cells, level)
    if not items:
        yield cells
        return
    if level == "team" and kind in _PLAYERS:
        _share_totals(cells, len(items))
    item_level = _level_of_items(kind)
    for number, item in enumerate(items, 1):
        # An item is two levels down: within the list, which is within the record.
        for row in rows_of(_as_record(item, number, kind), place, item_level, depth + 2):
            yield cells | row


def _flatten(record: Record, prefix: str, place: str, depth: int) -> tuple[Record, Record]:
    """Return a record's plain cells and its lists. `{"player": {"id": 7}}` gives `player.id`."""
    if depth > limits.NESTING:
        raise limits.too_deep(place)
    cells: Record = {}
    lists: Record = {}
    for name, value in record.items():
        if isinstance(value, dict):
            inner_prefix = prefix if key(name) in _TRANSPARENT else f"{prefix}{name}."
            inner_cells, inner_lists = _flatten(value, inner_prefix, place, depth + 1)
            cells.update(inner_cells)
            lists.update(inner_lists)
        elif isinstance(value, list):
            lists[prefix + name] = value
        else:
            cells[prefix + name] = value
    return cells, lists


def _kind(list_name: str) -> str:
    """Return `teams` for `match.Teams`."""
    return key(list_name.rpartition(".")[2])


def _has(cells: Record, name: str) -> bool:
    return name in map(key, cells)


def _is_game_of_sides(cells: Record, lists: Record) -> bool:
    """Return whether a record's lists are the sides of one game, as `winners` and `losers` are."""
    if len(lists) < 2 or _has(cells, "player"):
        return False
    return all(items and all(isinstance(item, str) for item in items) for items in lists.values())


def _inner_list(cells: Record, lists: Record, level: str) -> str | None:
    """Return the name of the list whose items become rows, if there is one."""
    known = [name for name in lists if _kind(name) in _KNOWN_LISTS]
    if known:
        # A list of players comes last, since beside the teams it only repeats their members.
        return min(known, key=lambda name: _kind(name) in _PLAYERS)
    if not level and not _has(cells, "player"):
        for name, items in lists.items():
            if holds_records(items):
                return name
    return None


def _qualified(cells: Record, level: str) -> Record:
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


def _level_of_items(kind: str) -> str:
    if kind in _TEAMS:
        return "team"
    return "player" if kind in _PLAYERS else ""


def _as_record(item: Any, number: int, kind: str) -> Record:
    """Return an item of a list as an object. A bare list is a team, and a bare name a player."""
    if isinstance(item, list):
        record = {"players": item}
    elif isinstance(item, dict):
        record = item
    else:
        return {_BARE_PLAYER: item}
    is_team = kind not in _MATCHES and any(key(name) in _PLAYERS for name in record)
    if is_team and not any(key(name) in _NAMES_A_TEAM for name in record):
        return record | {_TEAM_NUMBER: str(number)}
    return record


def settle_implied(rows: list[Record], names: list[str]) -> list[str]:
    """Put bare players, and the numbers of unnamed teams, where the others of their kind are.

    `names` are all the keys of `rows`. The result is those that they have afterwards.
    """
    if _BARE_PLAYER in names:
        names = _move(rows, names, _BARE_PLAYER, _column_of("player", names) or "player_name")
    if _TEAM_NUMBER in names:
        column = _column_of("team", names)
        # Among teams that have names, `#2` cannot be taken for a team that is called 2.
        names = _move(rows, names, _TEAM_NUMBER, column or "team", mark="#" if column else "")
    return names


def _column_of(role: str, names: list[str]) -> str | None:
    for step in NAMES[role][:_SURE_STEPS]:
        for name in names:
            if key(name) in step:
                return name
    return None


def _move(rows: list[Record], names: list[str], old: str, new: str, mark: str = "") -> list[str]:
    """Move each row's cell from the key `old` to `new`, and return the keys that are left."""
    for row in rows:
        if old in row:
            cell = row.pop(old)
            row[new] = f"{mark}{cell}" if mark else cell
    return list(dict.fromkeys(new if name == old else name for name in names))
