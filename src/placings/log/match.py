"""One match as an object: how `live.add` and a POST hand one in, and how two are compared.

`match_between` and `with_details` check what a program gives. `match_of_rows` takes the rows of a
log or a league, which were checked when they were read.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from types import MappingProxyType
from typing import Any, NamedTuple

import polars as pl

from placings.errors import PlacingsError, count, quoted
from placings.log import limits
from placings.log.cells import number, numbers, texts
from placings.log.names import are_tidy, player_id
from placings.log.statistics import STATISTICS, TOTALS, per_member

Teams = Sequence[str | Sequence[str]]  # lists of names; a bare name is a solo
FACTS = ("id", "time", "season", "division", "event", "round", "weight")  # of the whole match
_UNORDERED = (set, frozenset, dict)
_AFTER_ALL_NAMES = "\U0010ffff"  # the last character of Unicode


class Match(NamedTuple):
    """Who played with whom, how they placed, and whatever else is known."""

    players: Sequence[str]  # team after team; empty for the anonymous
    sizes: Sequence[int]  # of the teams
    ranks: Sequence[float]  # of the teams: lower is better, and equal ranks tie
    # A value for each player, or None: `team`, `home`, `kills` and any further column of a log.
    # Go's handicap and komi are here too, as `handicaps.py` describes.
    columns: Mapping[str, Sequence[Any]] = MappingProxyType({})
    id: str | None = None
    time: datetime | None = None  # in UTC
    season: str | None = None
    division: str | None = None
    event: str | None = None
    round: str | None = None
    weight: float = 1
    id_is_unique: bool = True  # as a program's id is; a sheet may start at game 1 every week
    written: Sequence[str] | None = None  # `players` as they came, if some were `renamed` since

    def teams(self) -> list[range]:
        """For each team, where its members stand in `players`."""
        return [range(*ends) for ends in pairwise(accumulate(self.sizes, initial=0))]

    def column(self, name: str) -> Sequence[Any] | None:
        """For each player, their own value of a column, or else the match's; None if unknown."""
        if name == "team":  # as in a log, a solo's team is called after the player
            given = self.columns.get("team") or [None] * len(self.players)
            return [team or player for team, player in zip(given, self.players, strict=True)]
        if name in self.columns:
            return self.columns[name]
        fact = "id" if name == "match" else name
        value = getattr(self, fact) if fact in FACTS else None
        return None if value is None else [value] * len(self.players)

    def result(self) -> tuple[tuple[int, tuple[str, ...]], ...]:
        """Each team's place and members, the same in whatever order and on whatever scale."""
        place = {rank: number for number, rank in enumerate(sorted(set(self.ranks)))}
        members = (sorted(self.players[team.start : team.stop]) for team in self.teams())
        ranked = zip(self.ranks, members, strict=True)
        return tuple(sorted((place[rank], tuple(map(str, names))) for rank, names in ranked))

    def renamed(self, names: Mapping[str, str]) -> "Match":
        """With each player who has a new name in `names` under that."""
        if not names or names.keys().isdisjoint(self.players):
            return self
        players = [names.get(player, player) for player in self.players]
        return self._replace(players=players, written=self.written or self.players)


def flattened(teams: Any) -> tuple[list[Any], list[int]]:
    """All the names in `Teams`, unchecked, and each team's size."""
    try:
        if not isinstance(teams, str):
            rosters = list(teams)
            if set(map(type, rosters)) != {list}:  # lists are usual, and need no copies
                rosters = [[team] if isinstance(team, str) else list(team) for team in rosters]
            return list(chain.from_iterable(rosters)), list(map(len, rosters))
    except TypeError:
        pass
    raise PlacingsError(f"teams is {teams!r}. Give lists of names, like [['ana', 'bo'], ['cy']].")


def checked_teams(teams: Any) -> tuple[list[str], list[int]]:
    """The players' ids and each team's size, if `teams` can make a match."""
    players, sizes = flattened(teams)
    if len(sizes) < 2:
        raise PlacingsError(f"A match needs two teams or more, not {count(len(sizes), 'team')}.")
    if len(sizes) > limits.TEAMS or len(players) > limits.PLAYERS:
        raise PlacingsError(
            f"A match may have up to {limits.TEAMS:,} teams and {limits.PLAYERS:,} players. "
            "Give each match on its own."
        )
    if 0 in sizes:
        raise PlacingsError(f"Team {sizes.index(0) + 1} is empty. Give it a player.")
    if not are_tidy(players):
        players = [player_id(name) for name in players]
    if len(set(players)) < len(players) and (twice := named_twice(players)):
        raise PlacingsError(f"{quoted(twice)} is in the match twice. Name each player once.")
    return players, sizes


def named_twice(players: Iterable[str]) -> str | None:
    """A player who is there more than once. The anonymous may be."""
    times = Counter(filter(None, players))
    return next((name for name in times if times[name] > 1), None)


def match_between(teams: Any, ranks: Any) -> Match:
    """The match in which `teams` took these `ranks`, if both are sound."""
    players, sizes = checked_teams(teams)
    try:
        in_order = not isinstance(ranks, _UNORDERED)
        if in_order and len(ranks) == len(sizes) and math.isfinite(sum(ranks)):
            return Match(players, sizes, ranks)
    except (TypeError, ValueError, OverflowError):
        pass
    raise PlacingsError(f"ranks is {ranks!r}. Give a number for each of {len(sizes)} teams.")


def for_each_player(name: str, values: Any, sizes: Sequence[int]) -> list[Any]:
    """Spread a column that is given for the match, for each team, or for each team's players."""

    def is_one(value: Any) -> bool:
        return isinstance(value, str | dict) or not hasattr(value, "__iter__")

    of_teams = [values] * len(sizes) if is_one(values) else list(values)
    spread: list[Any] = []
    fits = len(of_teams) == len(sizes)
    for value, size in zip(of_teams, sizes, strict=False):
        if is_one(value):
            spread += for_each_member(name, [value], [size])
        else:
            members = list(value)
            fits &= len(members) == size
            spread += members
    if not fits:
        raise PlacingsError(
            f"{name} is {values!r}. Give one value, or values shaped like the teams."
        )
    return spread


def for_each_member(name: str, of_teams: Sequence[Any], sizes: Sequence[int]) -> list[Any]:
    """What each team's one value of a column means for each of its players."""
    if name in TOTALS:
        totals = zip(numbers(name, of_teams), sizes, strict=True)
        of_teams = [total and per_member(name, total, size) for total, size in totals]
    of_members: list[Any] = []
    for value, size in zip(of_teams, sizes, strict=True):
        of_members += [value] * size
    return of_members


def with_details(
    match: Match,
    facts: Mapping[str, Any],
    columns: Mapping[str, Sequence[Any]],
    numeric: Mapping[str, tuple[float, float]],
) -> Match:
    """`match` with all else that a program tells of it, checked.

    Args:
        match: From `match_between`.
        facts: Any of `FACTS`. A time must be a datetime in UTC already.
        columns: A value for each player.
        numeric: The columns that hold numbers, beyond `home` and the usual statistics, each with
            its least and greatest value. All others hold text.
    """
    checked: dict[str, Any] = {}
    for name, value in facts.items():
        if value is None or name == "time":
            checked[name] = value
        elif name == "weight":
            checked[name] = _weight(value)
        else:
            (checked[name],) = texts("match" if name == "id" else name, [value])
    cells = {name: _cells(name, values, numeric) for name, values in columns.items()}
    return match._replace(columns=cells, **checked)


def _weight(given: Any) -> float:
    weight = number("weight", given)
    if weight is None:
        return 1
    if not 0 <= weight <= limits.LARGEST:
        raise PlacingsError(f"weight is {quoted(given)}. Give a number, 0 or more, up to 1e12.")
    return weight


def _cells(
    name: str, values: Sequence[Any], numeric: Mapping[str, tuple[float, float]]
) -> list[Any]:
    if name == "home":
        sides = [side or 0 for side in numbers(name, values)]
        if not {0, 1}.issuperset(sides):
            raise PlacingsError("home is neither true nor false. Give one of them.")
        return sides
    if name in numeric:
        return numbers(name, values, *numeric[name])
    return numbers(name, values) if name in STATISTICS else texts(name, values)


def match_of_rows(rows: Mapping[str, Sequence[Any]], facts: Mapping[str, Any]) -> Match:
    """A match from its rows, in the order of a log.

    `rows` has `player` (None if anonymous), `team` (None for a solo), `rank` and any others.
    `facts` are under the names of a log's columns.
    """
    players, ranks = rows["player"], rows["rank"]
    if None in players:
        players = [player or "" for player in players]
    teams = _teams_in_log_order(players, rows["team"])
    in_order = itemgetter(*chain.from_iterable(teams))
    weight = facts.get("weight")
    return Match(
        in_order(players),
        list(map(len, teams)),
        [ranks[team[0]] for team in teams],
        {name: in_order(rows[name]) for name in rows if name not in ("player", "rank")},
        id=facts["match"],
        time=facts.get("time"),
        season=facts.get("season"),
        division=facts.get("division"),
        event=facts.get("event"),
        round=facts.get("round"),
        weight=1 if weight is None else weight,
        id_is_unique=False,
    )


def in_log_order(match: Match) -> Match:
    """`match` with its teams and players in the order of a log."""
    numbers = [str(team) for team in range(len(match.sizes))]
    teams = _teams_in_log_order(match.players, for_each_member("team", numbers, match.sizes))
    in_order = itemgetter(*chain.from_iterable(teams))
    ranks = for_each_member("rank", match.ranks, match.sizes)
    return match._replace(
        players=in_order(match.players),
        sizes=list(map(len, teams)),
        ranks=[ranks[team[0]] for team in teams],
        columns={name: in_order(values) for name, values in match.columns.items()},
    )


def _teams_in_log_order(players: Sequence[str], team_names: Sequence[Any]) -> list[list[int]]:
    """Each team's rows: players by id with the anonymous last, and teams by their first player."""
    keys = players
    if "" in players:
        pairs = zip(players, team_names, strict=True)
        keys = [player or _AFTER_ALL_NAMES + (team or "") for player, team in pairs]
    members = defaultdict(list)
    for row in sorted(range(len(players)), key=keys.__getitem__):
        members[team_names[row] or row].append(row)
    return list(members.values())


def matches_of_tables(facts: pl.DataFrame, rows: pl.DataFrame, on: str) -> Iterator[Match]:
    """`match_of_rows` for each row of `facts`. The column `on` of both says whose rows they are."""
    lists = facts.select(on).join(rows.group_by(on).agg(pl.all()), on, maintain_order="left")
    return map(match_of_rows, lists.drop(on).iter_rows(named=True), facts.iter_rows(named=True))
