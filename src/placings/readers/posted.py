"""Read one match that a program posts: a JSON object that holds teams, which hold players.

Its keys mean what they do in a file. What must hold of its values is `log/match.py`'s to check.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import chain
from typing import Any

from placings.errors import PlacingsError, count, did_you_mean, quoted
from placings.log import limits
from placings.log.cells import are_numbers, has_text, numbers, texts
from placings.log.handicaps import HANDICAP, KOMI, TERMS, with_terms
from placings.log.match import (
    FACTS,
    Match,
    for_each_member,
    match_between,
    named_twice,
    with_details,
)
from placings.log.moments import to_datetime
from placings.log.statistics import STATISTICS
from placings.readers.schema.headers import NAMES, key

MOST_COLUMNS = 100  # of a league, since each costs room in every row that is read
_ROLES = {
    "match": ("match", *FACTS[1:], "teams"),
    "team": ("team", "rank", "home", "penalty", "players"),
    "player": ("player", "name", "country"),
}
_LEVEL_OF = {role: level for level, roles in _ROLES.items() for role in roles}
# A further column's name: up to 64 characters, with none that Polars takes for a pattern.
_COLUMN_NAME = re.compile(r"[^\W_]([\w .#%()/:-]{0,62}[\w%)])?")
_ANY_NUMBER = (-1e300, 1e300)  # for a column that no system computes with
_YEARS = range(1001, 9999)  # those that have four digits in every time zone

Columns = dict[str, list[Any]]


class PostedReader:
    """For one league as it is now."""

    def __init__(
        self, timezone: str, known: Collection[str], named: Collection[str], labels: Collection[str]
    ) -> None:
        """`known` are the league's columns, `named` its system's, and `labels` those of offsets."""
        self._timezone, self._known, self._named, self._labels = timezone, known, named, labels
        self._roles = lru_cache(1024)(self._roles_of)  # a server sends the same keys every time
        self._unused = lru_cache(1024)(self._unused_of)

    def read(self, record: Any, kinds: Mapping[str, str]) -> Match:
        """`kinds` has `text` or `number` for each column so far. A new one's values decide.

        A column of numbers takes text too, unless the league's system needs numbers there.
        """
        of_match = {name: value for name, (value,) in self._columns([record], "match").items()}
        teams = _listed(of_match.pop("teams", None), "teams", 2, limits.TEAMS)
        facts = {name: of_match.pop(name, None) for name in FACTS[1:]}
        facts |= {"id": of_match.pop("match", None), "time": self._time(facts["time"])}

        # A player has their own value of a column, or else their team's, or else the match's.
        of_teams = {name: [value] * len(teams) for name, value in of_match.items()}
        _override(of_teams, self._columns(teams, "team"))
        terms = self._taken_terms(of_teams) if self._is_go(of_match, of_teams, kinds) else None
        rosters = _rosters(of_teams.pop("players", [None]))
        ranks = _ranks(of_teams.pop("rank", [None]))
        rosters, of_players = self._players(rosters)
        match = match_between(rosters, ranks)
        of_teams["team"] = _team_names(of_teams.get("team"), match.sizes)
        if "penalty" in of_teams:
            of_teams["penalty"] = _penalties(of_teams["penalty"])
        columns = {name: for_each_member(name, of_teams[name], match.sizes) for name in of_teams}
        team_names = columns.pop("team")
        _override(columns, of_players)

        numeric = {
            name: _ANY_NUMBER
            for name, values in columns.items()
            if name not in STATISTICS and self._holds_numbers(name, values, kinds)
        }
        match = with_details(match, facts, columns, numeric)
        if terms:
            match = with_terms(match, *terms)
        if not match.id:
            raise PlacingsError('The match has no id. Give one, as in "match": "eu-81723".')
        return match._replace(columns={"team": team_names, **match.columns})

    def note_on(self, match: Match) -> str | None:
        """Words on the columns of a match that mean nothing to us, and may be slips of the pen."""
        return self._unused(tuple(match.columns))

    def _unused_of(self, columns: tuple[str, ...]) -> str | None:
        meant = {*_LEVEL_OF, *STATISTICS, *self._named, *self._labels}
        unused = [name for name in columns if name not in (*meant, HANDICAP, KOMI)]
        if not unused:
            return None
        offers = "".join(dict.fromkeys(did_you_mean(name, meant) for name in unused))
        return f"Stored, but neither known nor used: {', '.join(unused)}.{offers}"

    def _is_go(self, of_match: Columns, of_teams: Columns, kinds: Mapping[str, str]) -> bool:
        """Whether the match has Go's terms. With no komi, a handicap may be a golfer's or a bet's.

        It is Go's if it stands on a whole match of two sides, unless the league has it as a further
        column and has never had komi.
        """
        if "komi" in of_teams:
            return True
        if "handicap" not in of_match or len(of_teams["handicap"]) != 2:
            return False
        is_further = "handicap" in kinds or "handicap" in self._named
        return not is_further or "komi" in kinds or KOMI in kinds

    def _taken_terms(self, of_teams: Columns) -> list[list[Any]]:
        """Each team's handicap and komi. One stays a further column too, if the system names it."""
        blanks = [None] * len(of_teams.get("komi") or of_teams["handicap"])
        terms = [of_teams.get(name, blanks) for name in TERMS]
        for name in TERMS:
            if name not in self._named:
                of_teams.pop(name, None)
        return terms

    def _holds_numbers(self, name: str, values: list[Any], kinds: Mapping[str, str]) -> bool:
        if name in kinds and name != "penalty":
            needs_numbers = name in self._named and name not in self._labels
            return kinds[name] == "number" and (needs_numbers or not has_text(values))
        return name not in (*self._labels, *_ROLES["player"]) and are_numbers(values)

    def _time(self, given: Any) -> datetime | None:
        if given is None:
            return None
        time = to_datetime(given, timezone=self._timezone)
        if time.year not in _YEARS:
            raise PlacingsError(
                f"time is {quoted(given)}. Give a year from {_YEARS[0]} to {_YEARS[-1]}."
            )
        return time

    def _players(self, rosters: list[list[Any]]) -> tuple[list[list[Any]], Columns]:
        """The teams as lists of ids, and the columns of those players who are objects."""
        seated = list(chain.from_iterable(rosters))
        if dict not in set(map(type, seated)):
            return rosters, {}
        records = [each if type(each) is dict else {"player": each} for each in seated]
        if not all("player" in record for record in records):
            raise PlacingsError('A player has no id. Give it as "player", or null for none.')
        columns = self._columns(records, "player")
        ids = iter(columns.pop("player", [None] * len(records)))
        return [[next(ids) for _ in roster] for roster in rosters], columns

    def _columns(self, records: Sequence[Any], level: str) -> Columns:
        """The records' values by role or column, without the columns that are empty."""
        for record in records:
            if type(record) is not dict:
                raise PlacingsError(f"A {level} is {quoted(record)}. Give an object.")
        columns = {}
        for name, role in self._roles(level, frozenset().union(*records)).items():
            values = [record.get(name) for record in records]
            if values[0] is not None or values.count(None) < len(values):
                columns[role] = values
        return columns

    def _roles_of(self, level: str, names: frozenset[str]) -> dict[str, str]:
        """Each key's meaning. As in a file, `elims` is `kills` unless that is there too."""
        if len(names) > MOST_COLUMNS:
            raise PlacingsError(f"A {level} may have up to {MOST_COLUMNS} columns. Leave some out.")
        usual: dict[str, str] = {}
        for role in (*reversed(_ROLES[level]), *STATISTICS):  # of two roles, the later one counts
            usual |= {name: role for step in NAMES.get(role, [[role]]) for name in step}
        usual |= {name: name for name in TERMS if "komi" in map(key, names)}
        usual["id"] = level
        if level == "team":
            usual["name"] = "team"
        usual |= {key(name): name for name in self._named}

        roles: dict[str, str] = {}
        for name in sorted(names):
            role = name if name in self._named else usual.get(key(name), name)
            if role in names or role in roles.values():
                role = name
            if _LEVEL_OF.get(role, level) != level:
                raise PlacingsError(f"{name} stands on a {level}. Put it on the {_LEVEL_OF[role]}.")
            if role == "match_number" or not (role in self._known or _COLUMN_NAME.fullmatch(role)):
                raise PlacingsError(
                    f"{name[:70]!a} cannot name a column. Give up to 64 letters, digits and _."
                )
            roles[name] = role
        return roles


def _listed(items: Any, name: str, least: int, most: int) -> list[Any]:
    if not isinstance(items, list | tuple) or not least <= len(items) <= most:
        found = count(len(items), name[:-1]) if isinstance(items, list) else quoted(items)
        raise PlacingsError(f"{name} is {found}. Give a list of {least} to {most:,}.")
    return list(items)


def _rosters(given: list[Any]) -> list[list[Any]]:
    if {list}.issuperset(map(type, given)) and all(given):
        return given
    return [_listed(roster, "players", 1, limits.PLAYERS) for roster in given]


def _ranks(given: list[Any]) -> list[float]:
    """As in a file, ranks may count from 0, and are kept as counting from 1."""
    ranks = numbers("rank", given, least=0)
    if None in ranks:
        raise PlacingsError(f"Team {ranks.index(None) + 1} has no rank. Give its place.")
    return [rank + 1 for rank in ranks] if min(ranks) < 1 else ranks


def _penalties(given: list[Any]) -> list[float]:
    """The points taken off. If none is above 0, they were written with a minus sign."""
    points = [value or 0 for value in numbers("penalty", given)]
    return points if max(points) > 0 else [abs(value) for value in points]


def _team_names(given: list[Any] | None, sizes: Sequence[int]) -> list[str | None]:
    """A team with no name goes by its number, as in a JSON file. A solo needs none."""
    numbered = _team_numbers(tuple(sizes))
    if given is None:
        return list(numbered)
    names = [name or number for name, number in zip(texts("team", given), numbered, strict=True)]
    if twice := named_twice(name or "" for name in names):
        raise PlacingsError(f"Two teams are called {quoted(twice)}. Give each its own name.")
    return names


@lru_cache(64)  # a game has few shapes of match
def _team_numbers(sizes: tuple[int, ...]) -> tuple[str | None, ...]:
    return tuple(str(number) if size > 1 else None for number, size in enumerate(sizes, 1))


def _override(outer: Columns, inner: Columns) -> None:
    """Put the values of `inner` in place of those of `outer`, where it has one."""
    for name, values in inner.items():
        if name in outer and None in values:
            pairs = zip(outer[name], values, strict=True)
            values = [general if own is None else own for general, own in pairs]
        outer[name] = values
