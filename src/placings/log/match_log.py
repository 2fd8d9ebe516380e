"""The match log as a few arrays: matches point to teams, and teams to rows of players."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.errors import PlacingsError, count
from placings.kernels import Floats, Ints, read_only
from placings.log.awards.rows import Awards, awards_between, awards_where, joined_awards
from placings.log.identity import bare_id, local_date
from placings.log.league.rules import Reset, StartingRatings, Tiers
from placings.log.league.schedule import Schedule
from placings.log.match import Match, matches_of_tables
from placings.log.moments import DAY, Moment, to_datetime, to_day
from placings.log.places import places
from placings.log.runs import items_of_runs, run_starts, take
from placings.log.statistics import STATISTICS

# A system that needs no order of play. Nobody changes in it, and newcomers have their usual spread.
WITHOUT_ORDER = "hindsight:steady=1,deviation=250"


@dataclass(frozen=True, eq=False, repr=False)
class MatchLog:
    """Matches in the order of play. Make one with `placings.read`.

    Within a team, rows are sorted by player; within a match, teams are sorted by their first
    player. So the layout holds no trace of the file's row order, and none of the result.

    Attributes:
        matches: `match`, and where known `time`, `season`, `division`, `event` and `weight`.
        teams: `team` and `rank`, and where known `home`, `penalty`, and Black's `handicap` and
            `komi`.
        rows: For each player in each match, `kills`, `damage`, `score` and other kept columns.
        players: `player`, sorted, with the anonymous last as null; maybe `name` and `country`.
        team_start: Match m has the teams from `team_start[m]` up to `team_start[m + 1]`.
        row_start: Team t has the rows from `row_start[t]` up to `row_start[t + 1]`.
        player: For each row, its index in `players`.
        notes: What the reader left out or assumed.
        system: The system that a league brings, as text.
        timezone: It decides the day of a match. `time` itself is always in UTC.
        offline_only: Whether the source forbids publishing it on the web.
        resets: A league's soft resets, in the order of time.
        tiers: A league's tiers.
        about: A league's title, rules, former names and published lists, among other things.
        advantage: What the side with `home` is called: `home`, `white` or `black`.
        schedule: The earlier settings of a league that tunes itself.
        initial: A league's lists of starting ratings, in the order that it got them.
        ranked_by_score: Whether a source had scores and no places.
        unordered: Whether the order of all matches is made up, as for a cross table.
        swiss: Whether each source says that it has too few rounds for all to meet.
        awarded: Walkovers and byes, which tables count and which are never rated; or None.
        finish: For each match, its teams (from 0) in finishing order.
        place: For each team, its place from 1. Tied teams share the mean of their places.
    """

    matches: pl.DataFrame
    teams: pl.DataFrame
    rows: pl.DataFrame
    players: pl.DataFrame
    team_start: Ints
    row_start: Ints
    player: Ints
    notes: tuple[str, ...] = ()
    system: str | None = None
    timezone: str = "UTC"
    offline_only: bool = False
    resets: tuple[Reset, ...] = ()
    tiers: Tiers | None = None
    about: Mapping[str, Any] = field(default_factory=dict)
    advantage: str = "home"
    schedule: Schedule | None = None
    initial: tuple[StartingRatings, ...] = ()
    ranked_by_score: bool = False
    unordered: bool = False
    swiss: bool = False
    awarded: Awards = None
    finish: Ints = field(init=False)
    place: Floats = field(init=False)

    def __post_init__(self) -> None:
        def freeze(name: str, values: object, dtype: type) -> None:
            object.__setattr__(self, name, read_only(values, dtype))

        freeze("team_start", self.team_start, np.int64)
        freeze("row_start", self.row_start, np.int64)
        freeze("player", self.player, np.int32)
        finish, place = places(self.team_start, read_only(self.teams["rank"], np.float64))
        freeze("finish", finish, np.int32)
        freeze("place", place, np.float64)

    def __len__(self) -> int:
        return self.matches.height

    def __repr__(self) -> str:
        named = self.players["player"].count()
        return f"<MatchLog of {count(len(self), 'match')} and {count(named, 'player')}>"

    @property
    def timed(self) -> bool:
        """Whether matches have times. If not, each match is one step."""
        return "time" in self.matches.columns

    @cached_property
    def day(self) -> Floats:
        """For each match, days since 1970; without times, its number."""
        if not self.timed:
            return read_only(np.arange(len(self)), np.float64)
        return read_only(self.matches["time"].dt.epoch("us").to_numpy() / DAY, np.float64)

    @cached_property
    def microseconds(self) -> Ints:
        """For each match, its time since 1970; without times, 0."""
        if not self.timed:
            return np.zeros(len(self), np.int64)
        return self.matches["time"].dt.epoch("us").to_numpy()

    @cached_property
    def largest(self) -> tuple[int, int]:
        """The most teams and the most players in any one match."""
        teams = int(np.diff(self.team_start).max(initial=0))
        if len(self.player) == self.teams.height:  # everybody plays alone
            return teams, teams
        return teams, int(np.diff(self.row_start[self.team_start]).max(initial=0))

    def dates(self) -> pl.Series:
        """For each match, its date in `timezone`; null in a log without times."""
        if not self.timed:
            return pl.repeat(None, len(self), dtype=pl.Date, eager=True).alias("date")
        return self.matches.select(date=local_date(self.timezone)).to_series()

    def tied(self) -> NDArray[np.bool_]:
        """For each match, whether all its teams tie."""
        middle = (np.diff(self.team_start) + 1) / 2
        return np.asarray(np.minimum.reduceat(self.place, self.team_start[:-1]) == middle)

    def match_of_team(self) -> Ints:
        """For each team, the number of its match."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.team_start))

    def team_of_row(self) -> Ints:
        """For each row, the number of its team."""
        return np.repeat(np.arange(self.teams.height, dtype=np.int32), np.diff(self.row_start))

    def match_of_row(self) -> Ints:
        """For each row, the number of its match."""
        sizes = np.diff(self.row_start[self.team_start])
        return np.repeat(np.arange(len(self), dtype=np.int32), sizes)

    def table(self) -> pl.DataFrame:
        """The tidy log: one row for each player in each match."""
        parts = [
            self.matches[self.match_of_row()],
            self.teams[self.team_of_row()],
            self.players[self.player],
            self.rows,
        ]
        # A kept column may be called like a role, which it then repeats.
        names = dict.fromkeys(name for part in parts for name in part.columns)
        table = pl.DataFrame([next(p[name] for p in parts if name in p) for name in names])
        first = [name for name in ("match", "time", "team", "player", "rank") if name in table]
        return table.select(*first, pl.exclude(first))

    def between(self, start: int, stop: int) -> "MatchLog":
        """Some matches in a row, and only their players.

        Args:
            start: The number of the first, from 0, as in a slice.
            stop: The number after the last.
        """
        if not isinstance(start, Integral) or not isinstance(stop, Integral):
            raise PlacingsError(
                f"between takes whole match numbers, not {start!r} and {stop!r}. "
                "To cut at a date, use `until`."
            )
        start, stop, _ = slice(start, stop).indices(len(self))
        stop = max(start, stop)
        if (start, stop) == (0, len(self)):
            return self
        teams = slice(int(self.team_start[start]), int(self.team_start[stop]))
        rows = slice(int(self.row_start[teams.start]), int(self.row_start[teams.stop]))
        present = np.zeros(self.players.height, bool)
        present[self.player[rows]] = True
        return MatchLog(
            self.matches[start:stop],
            self.teams[teams],
            self.rows[rows],
            self.players.filter(present),
            self.team_start[start : stop + 1] - teams.start,
            self.row_start[teams.start : teams.stop + 1] - rows.start,
            take(np.cumsum(present, dtype=np.int32) - 1, self.player[rows]),
            self.notes,
            self.system,
            self.timezone,
            self.offline_only,
            self.resets if stop == len(self) else self._resets_by(self.day[max(stop - 1, 0)]),
            self.tiers,
            self.about,
            self.advantage,
            self.schedule and self.schedule.without_first(self.microseconds[:start]),
            self.initial,
            self.ranked_by_score,
            self.unordered,
            self.swiss,
            None if self.awarded is None else awards_between(self.awarded, start, stop),
        )

    def until(self, moment: Moment) -> "MatchLog":
        """The matches up to a moment.

        Args:
            moment: The last time that is included. A bare date includes its whole day.
        """
        if not self.timed:
            raise PlacingsError(
                "This log has no times, so it cannot be cut at a date. Add a time column."
            )
        end = to_datetime(moment, True, self.timezone)
        kept = int((self.matches["time"] <= end).sum())
        if not kept and len(self):
            raise PlacingsError(
                f"No match was played by {moment}. The first is on "
                f"{self.dates()[0]}: give that date or a later one."
            )
        log = self.between(0, kept)
        if log.awarded is not None:
            log = replace(log, awarded=awards_where(log.awarded, pl.col("time") <= end))
        return replace(log, resets=self._resets_by(to_day(end))) if self.resets else log

    def _resets_by(self, day: float) -> tuple[Reset, ...]:
        return tuple(reset for reset in self.resets if reset.day <= day)


def check_log(log: object, taker: str) -> None:
    """Refuse a frame or a path where a log is needed."""
    if not isinstance(log, MatchLog):
        raise PlacingsError(
            f"{taker} takes a log, not a {type(log).__name__}. "
            "Make one from a path or a frame with placings.read."
        )


def column_of(log: MatchLog, name: str) -> pl.Series | None:
    """For each row, the value of a kept column, or else of its match's, team's or player's."""
    if name in log.rows:
        return log.rows[name]
    if name in log.matches:
        return log.matches[name].gather(log.match_of_row())
    if name in log.teams:
        return log.teams[name].gather(log.team_of_row())
    return log.players[name].gather(log.player) if name in log.players else None


class Appearances(NamedTuple):
    """Where one player stands in a log."""

    rows: Ints
    teams: Ints
    matches: Ints


def appearances(log: MatchLog, player: str) -> Appearances:
    rows = np.flatnonzero(np.isin(log.player, (log.players["player"] == player).arg_true()))
    teams = np.searchsorted(log.row_start, rows, "right") - 1
    return Appearances(rows, teams, np.searchsorted(log.team_start, teams, "right") - 1)


def matches_in(log: MatchLog, numbers: Ints) -> list[Match]:
    """Some matches of a log as objects, with their facts, players, ranks and statistics."""
    if not len(numbers):
        return []
    facts = log.matches.with_columns(match=bare_id(log.matches, log.timezone))
    match_of_row, team = log.match_of_row(), log.team_of_row()
    rows = np.flatnonzero(np.isin(match_of_row, numbers))
    table = pl.DataFrame(
        {
            "number": match_of_row[rows],
            "player": log.players["player"][log.player[rows]],
            "team": pl.Series(team[rows]).cast(pl.String),
            "rank": log.teams["rank"][team[rows]],
            **{name: log.rows[name][rows] for name in STATISTICS if name in log.rows},
        }
    )
    facts = facts[numbers].with_columns(number=pl.Series(numbers, dtype=pl.Int32))
    return list(matches_of_tables(facts, table, "number"))


def merge_players(tables: Sequence[pl.DataFrame]) -> tuple[pl.DataFrame, list[Ints]]:
    """One sorted table of players, and where the rows of each given table went in it.

    Later tables win for `name` and `country`. The anonymous are never merged.
    """
    every = pl.concat(tables, how="diagonal_relaxed")
    order = every["player"].arg_sort(nulls_last=True).to_numpy()
    ids = every["player"][order]
    fresh = (ids != ids.shift()).fill_null(True).to_numpy()
    index = np.empty(every.height, np.int32)
    index[order] = np.cumsum(fresh) - 1
    merged = ids.filter(fresh).to_frame()
    for column in every.drop("player"):
        known = np.flatnonzero(column.is_not_null().to_numpy())
        latest = np.full(merged.height, -1)
        np.maximum.at(latest, index[known], known)
        merged = merged.with_columns(column.gather(pl.Series(latest).replace(-1, None)))
    return merged, np.split(index, np.cumsum([table.height for table in tables[:-1]], dtype=int))


def join_logs(logs: Sequence[MatchLog], order: Ints | None = None) -> MatchLog:
    """The matches of `logs` as one log: in `order`, or else by time and otherwise as given."""
    brought = brought_by(logs)  # a log with no match may still bring a soft reset
    logs = [log for log in logs if len(log)] or logs[:1]
    if len(logs) == 1:
        (log,) = logs
        return log if log.resets == brought["resets"] else replace(log, resets=brought["resets"])
    players, moved = merge_players([log.players for log in logs])

    def stack(tables: list[pl.DataFrame], heights: list[int], **fill: float) -> pl.DataFrame:
        # A column of row numbers keeps the height of a table that has no other.
        sized = [
            pl.DataFrame([pl.int_range(height, eager=True).alias(" "), *table])
            for table, height in zip(tables, heights, strict=True)
        ]
        whole = pl.concat(sized, how="diagonal_relaxed").drop(" ")
        return whole.with_columns(pl.col(key).fill_null(fill[key]) for key in fill if key in whole)

    matches = stack([log.matches for log in logs], [len(log) for log in logs], weight=1)
    teams = stack(
        [log.teams for log in logs], [log.teams.height for log in logs], home=0, penalty=0
    )
    rows = stack([log.rows for log in logs], [len(log.player) for log in logs])
    player = np.concatenate([to[log.player] for to, log in zip(moved, logs, strict=True)])
    team_counts = np.concatenate([np.diff(log.team_start) for log in logs])
    row_counts = np.concatenate([np.diff(log.row_start) for log in logs])
    if order is None and "time" in matches and not matches["time"].is_sorted():
        order = np.argsort(matches["time"].to_numpy(), kind="stable")
    if order is not None:
        team_order = items_of_runs(team_counts, order)
        row_order = items_of_runs(row_counts, team_order)
        matches, teams, player = matches[order], teams[team_order], player[row_order]
        rows = rows[row_order] if rows.width else rows
        team_counts, row_counts = team_counts[order], row_counts[team_order]
    team_start, row_start = run_starts(team_counts), run_starts(row_counts)
    brought["awarded"] = joined_awards([log.awarded for log in logs], [*map(len, logs)], order)
    return MatchLog(matches, teams, rows, players, team_start, row_start, player, **brought)


def brought_by(logs: Sequence[MatchLog]) -> dict[str, Any]:
    """What a log that is made from `logs` takes over from them."""
    resets = {reset for log in logs for reset in log.resets}
    advantages = {log.advantage for log in logs if "home" in log.teams}
    return {
        "system": next((log.system for log in logs if log.system), None),
        "timezone": next((log.timezone for log in logs if log.timezone != "UTC"), "UTC"),
        "offline_only": any(log.offline_only for log in logs),
        "resets": tuple(sorted(resets, key=lambda reset: (reset.time, reset.name))),
        "tiers": next((log.tiers for log in logs if log.tiers), None),
        "about": next((log.about for log in logs if log.about), {}),
        "advantage": advantages.pop() if len(advantages) == 1 else "home",
        "schedule": next((log.schedule for log in logs if log.schedule), None),
        "initial": next((log.initial for log in logs if log.initial), ()),
        "ranked_by_score": any(log.ranked_by_score for log in logs),
        "swiss": bool(logs) and all(log.swiss for log in logs),
    }
