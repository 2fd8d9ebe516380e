"""Read a match that holds teams that hold players into an entry of a league's results."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from placings.engine import Engine
from placings.errors import PlacingsError, count
from placings.league.ledger import DISPLAY, OF_MATCH, PENALTY, Ledger
from placings.league.running.cells import are_numbers, number, numbers, texts
from placings.log.identity import SECTIONS
from placings.log.moments import to_datetime
from placings.log.statistics import STATISTICS
from placings.readers import limits
from placings.readers.diagnostics import quoted
from placings.readers.schema.headers import NAMES, key

Entry = dict[str, Any]  # as docs/leagues.md states one of `results`
COLUMNS = 100  # that a league may have, since each costs room in every row that is read
_LEVELS = {
    "match": (*OF_MATCH, "teams"),
    "team": ("team", "rank", "home", "penalty", "players"),
    "player": ("player", *DISPLAY),
}
_LEVEL = {role: level for level, roles in _LEVELS.items() for role in roles}
_NAME = re.compile(r"[^\W_]([\w .#%()/:-]{0,62}[\w%)])?")


class Posted(NamedTuple):
    entry: Entry  # with no `serial` yet
    time: datetime
    timed: bool  # whether it came with a time
    columns: dict[str, str]  # those that are new to the league, each with its kind
    players: list[dict[str, Any]]  # `player` and DISPLAY, for those who came with either


class Reader:
    """For one league as it is now."""

    def __init__(self, ledger: Ledger, engine: Engine) -> None:
        self.columns = ledger.columns
        self._engine, self._zone = engine, ledger.timezone
        self._named = {key(name): name for name in engine.extra_columns}
        self._labels = {column.name for column in engine.offset_columns}
        self._roles = lru_cache(1024)(self._roles_of)

    def read(self, match: Any, columns: Mapping[str, str]) -> Posted:
        """`columns` are the league's, with those of earlier matches of the same commit."""
        of_match = {name: values[0] for name, values in self._columns([match], "match").items()}
        teams = _listed(of_match.pop("teams", None), "teams", 2, limits.TEAMS)
        facts = {name: of_match.pop(name) for name in OF_MATCH if name in of_match}
        of_match |= {name: facts[name] for name in SECTIONS if name in facts and self._uses(name)}
        cells = self._cells(of_match, teams)
        shown = {name: texts(name, cells.pop(name)) for name in DISPLAY if name in cells}
        rows, new = self._typed(cells, columns)
        players = [
            {"player": player, **dict(zip(shown, values, strict=True))}
            for player, *values in (
                zip(rows["player"], *shown.values(), strict=True) if shown else ()
            )
            if player and any(values)
        ]
        entry, time = self._facts(facts)
        return Posted(entry | {"rows": rows}, time, "time" in facts, new, players)

    def _uses(self, name: str) -> bool:
        return name in self._named.values()

    def _columns(self, records: Sequence[Any], level: str) -> dict[str, list[Any]]:
        """The records' values by role or column, without the columns that are empty."""
        if not {dict}.issuperset(map(type, records)):
            odd = next(record for record in records if type(record) is not dict)
            raise PlacingsError(f"A {level} is {quoted(odd)}. Give an object.")
        roles = self._roles(level, frozenset().union(*records))
        columns = {role: [record.get(name) for record in records] for name, role in roles.items()}
        return {role: of for role, of in columns.items() if of[0] or of.count(None) < len(of)}

    def _roles_of(self, level: str, names: frozenset[str]) -> dict[str, str]:
        """Each name's meaning. As in a file, `elims` is `kills` unless that is there too."""
        usual = {
            name: role
            for role in (*reversed(_LEVELS[level]), *STATISTICS)
            for step in NAMES.get(role, [[role]])
            for name in step
        }
        usual |= {"id": level} | ({"name": "team"} if level == "team" else {}) | self._named
        if len(names) > COLUMNS:
            raise PlacingsError(f"A {level} may have up to {COLUMNS} columns. Leave some out.")
        roles: dict[str, str] = {}
        for name in sorted(names):
            role = name if self._uses(name) else usual.get(key(name), name)
            role = name if role in (*roles.values(), *names) else role
            if _LEVEL.get(role, level) != level:
                raise PlacingsError(f"{name} stands on a {level}. Put it on the {_LEVEL[role]}.")
            if role == "match_number" or not (role in self.columns or _NAME.fullmatch(role)):
                raise PlacingsError(
                    f"{name[:70]!a} cannot name a column. Give up to 64 letters, digits and _."
                )
            roles[name] = role
        return roles

    def _cells(self, of_match: dict[str, Any], teams: Sequence[Any]) -> dict[str, list[Any]]:
        """A value of each column for each player: their own, or their team's, or the match's."""
        nothing: list[Any] = [None] * len(teams)
        of_teams = {"rank": nothing} | {k: [value] * len(teams) for k, value in of_match.items()}
        _override(of_teams, self._columns(teams, "team"))
        rosters = of_teams.pop("players", nothing)
        for roster in () if {list}.issuperset(map(type, rosters)) and all(rosters) else rosters:
            _listed(roster, "players", 1, limits.PLAYERS)
        sizes = tuple(map(len, rosters))
        if sum(sizes) > limits.PLAYERS:
            raise PlacingsError(f"A match may have up to {limits.PLAYERS:,} players.")
        if self._engine.system.duels_only and sum(sizes) > 2:
            raise PlacingsError(f"{self._engine.system.key} rates games of two solo players only.")
        spread, numbered = _seating(sizes)
        names = _team_names(of_teams.pop("team", None), numbered)
        cells = {k: list(spread(_of_teams(k, values, sizes))) for k, values in of_teams.items()}
        seated = list(chain.from_iterable(rosters))
        if dict in set(map(type, seated)):
            records = [each if type(each) is dict else {} for each in seated]
            if not all("player" in each for each in seated if type(each) is dict):
                raise PlacingsError('A player has no id. Give it as "player", or null for none.')
            cells["player"] = [None if type(each) is dict else each for each in seated]
            _override(cells, self._columns(records, "player"))
            seated = cells["player"]
        return cells | {"team": list(spread(names)), "player": texts("player", seated)}

    def _typed(
        self, cells: dict[str, list[Any]], columns: Mapping[str, str]
    ) -> tuple[dict[str, list[Any]], dict[str, str]]:
        """The rows as the league keeps them, and the columns that it does not have yet."""
        rows = {name: cells.pop(name) for name in ("team", "player", "rank")}
        if "penalty" in cells:
            cells[PENALTY] = cells["penalty"] if self._uses("penalty") else cells.pop("penalty")
        new = {}
        for name, values in cells.items():
            counted = name in (*STATISTICS, "home") or (
                are_numbers(values) and name not in self._labels
            )
            if (kind := columns.get(name)) is None:
                kind = new[name] = "number" if counted else "text"
            if name == getattr(self._engine.system, "played", None):
                checked = numbers(name, values, 0)
            elif name in (*STATISTICS, *self._engine.statistics):
                checked = numbers(name, values)
            elif kind == "number":
                checked = numbers(name, values, -1e300, 1e300)
            rows[name] = checked if kind == "number" else texts(name, values)
        if new and len(columns) + len(new) > COLUMNS:
            raise PlacingsError(
                f"A league keeps up to {COLUMNS} columns, and {next(iter(new))} would be one more. "
                "Leave it out."
            )
        return rows, new

    def _facts(self, facts: dict[str, Any]) -> tuple[Entry, datetime]:
        given = facts.get("time")
        time = datetime.now(UTC) if given is None else to_datetime(given, timezone=self._zone)
        if not 1000 < time.year < 9999:
            raise PlacingsError(f"time is {quoted(given)}. Give a year from 1001 to 9998.")
        entry: Entry = {
            name: numbers(name, [value], 0)[0] if name == "weight" else texts(name, [value])[0]
            for name, value in facts.items()
            if name != "time"
        }
        if not entry.get("match"):
            raise PlacingsError('The match has no id. Give one, as in "match": "eu-81723".')
        scope = entry.get("event") or time.astimezone(ZoneInfo(self._zone)).date().isoformat()
        entry["key"] = "/".join(filter(None, (*map(entry.get, SECTIONS), scope, entry["match"])))
        return entry | {"time": time.isoformat().replace("+00:00", "Z")}, time


def _listed(items: Any, name: str, least: int, most: int) -> list[Any]:
    if not isinstance(items, list | tuple) or not least <= len(items) <= most:
        found = count(len(items), name[:-1]) if isinstance(items, list) else quoted(items)
        raise PlacingsError(f"{name} is {found}. Give a list of {least} to {most:,}.")
    return items  # type: ignore[return-value]


def _override(outer: dict[str, list[Any]], inner: dict[str, list[Any]]) -> None:
    for name, values in inner.items():
        if name in outer and None in values:
            values = [a if b is None else b for a, b in zip(outer[name], values, strict=True)]
        outer[name] = values


@lru_cache(64)
def _seating(sizes: tuple[int, ...]) -> tuple[Callable[[Any], Any], list[str | None]]:
    """What gives each team's value to its players; and the teams' numbers, as a solo needs none."""
    spread = itemgetter(*(team for team, size in enumerate(sizes) for _ in range(size)))
    return spread, [str(team) if size > 1 else None for team, size in enumerate(sizes, 1)]


def _of_teams(name: str, values: list[Any], sizes: Sequence[int]) -> list[Any]:
    """What each team's value means for one of its players."""
    if name == "rank":
        if None in (values := numbers(name, values, 0)):
            raise PlacingsError(f"Team {values.index(None) + 1} has no rank. Give its place.")
        return [value + 1 for value in values] if min(values) < 1 else values
    if name == "home":
        if not {0, 1}.issuperset(values := [number(name, value) or 0 for value in values]):
            raise PlacingsError("home is neither true nor false. Give one of them.")
    elif name == "penalty":
        values = [value or 0 for value in numbers(name, values)]
        return values if max(values) > 0 else list(map(abs, values))
    elif name in ("kills", "damage"):
        shares = zip(numbers(name, values), sizes, strict=True)
        return [value and value / size for value, size in shares]
    return values


def _team_names(given: list[Any] | None, numbered: list[str | None]) -> list[str | None]:
    """A team with no name goes by its number, as in a JSON file."""
    if given is None:
        return numbered
    names = [name or number for name, number in zip(texts("team", given), numbered, strict=True)]
    for name, teams in Counter(filter(None, names)).most_common(1):
        if teams > 1:
            raise PlacingsError(f"Two teams are called {quoted(name)}. Give each its own name.")
    return names
