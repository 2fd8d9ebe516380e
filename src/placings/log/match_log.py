"""The match log as a few arrays: matches point to teams, and teams to rows of players."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.errors import PlacingsError, count
from placings.kernels import Floats, Ints, read_only
from placings.log.moments import DAY, Moment, to_datetime
from placings.log.places import places


@dataclass(frozen=True, eq=False, repr=False)
class MatchLog:
    """Matches in the order of play. Make one with `placings.read`.

    Within a team, rows are sorted by player; within a match, teams are sorted by their first
    player. So the layout holds no trace of the file's row order, and none of the result.
    """

    matches: pl.DataFrame  # match, and where known: time (UTC, µs), event, weight
    teams: pl.DataFrame  # team, rank, and where known: home
    rows: pl.DataFrame  # kills, damage, score and other kept columns; no columns if none
    players: pl.DataFrame  # player (sorted, the anonymous last as null), maybe name and country
    team_start: Ints  # match m has the teams team_start[m]:team_start[m + 1]
    row_start: Ints  # team t has the rows row_start[t]:row_start[t + 1]
    player: Ints  # for each row, its index in `players`
    notes: tuple[str, ...] = ()  # what the reader left out or assumed
    system: str | None = None  # the system that a league file brings
    finish: Ints = field(init=False)  # for each match, its teams (from 0) in finishing order
    place: Floats = field(init=False)  # for each team, from 1; ties share the mean place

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
    def largest(self) -> tuple[int, int]:
        """The most teams and the most players in any one match."""
        teams, rows = np.diff(self.team_start), np.diff(self.row_start[self.team_start])
        return int(teams.max(initial=0)), int(rows.max(initial=0))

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
        table = pl.DataFrame([column for part in parts for column in part])
        first = [name for name in ("match", "time", "team", "player", "rank") if name in table]
        return table.select(*first, pl.exclude(first))

    def between(self, start: int, stop: int) -> "MatchLog":
        """The matches from number `start` up to `stop`, as in a slice, and only their players."""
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
            (np.cumsum(present) - 1)[self.player[rows]],
            self.notes,
            self.system,
        )

    def until(self, moment: Moment) -> "MatchLog":
        """The matches up to and including `moment`; a bare date includes its whole day."""
        if not self.timed:
            raise PlacingsError(
                "This log has no times, so it cannot be cut at a date. Add a time column."
            )
        kept = int((self.matches["time"] <= to_datetime(moment, whole_day=True)).sum())
        if not kept and len(self):
            raise PlacingsError(
                f"No match was played by {moment}. The first is on "
                f"{self.matches['time'][0]:%Y-%m-%d}: give that date or a later one."
            )
        return self.between(0, kept)


def check_log(log: object, taker: str) -> None:
    """Refuse a frame or a path where a log is needed."""
    if not isinstance(log, MatchLog):
        raise PlacingsError(
            f"{taker} takes a log, not a {type(log).__name__}. "
            "Make one from a path or a frame with placings.read."
        )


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


def join_logs(logs: Sequence[MatchLog]) -> MatchLog:
    """The matches of `logs` as one log, in the order of time and otherwise as given."""
    logs = [log for log in logs if len(log)] or logs[:1]
    if len(logs) == 1:
        return logs[0]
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
    teams = stack([log.teams for log in logs], [log.teams.height for log in logs], home=0)
    rows = stack([log.rows for log in logs], [len(log.player) for log in logs])
    player = np.concatenate([to[log.player] for to, log in zip(moved, logs, strict=True)])
    team_counts = np.concatenate([np.diff(log.team_start) for log in logs])
    row_counts = np.concatenate([np.diff(log.row_start) for log in logs])
    if "time" in matches and not matches["time"].is_sorted():
        order = np.argsort(matches["time"].to_numpy(), kind="stable")
        team_order = _spans(team_counts, order)
        row_order = _spans(row_counts, team_order)
        matches, teams, player = matches[order], teams[team_order], player[row_order]
        rows = rows[row_order] if rows.width else rows
        team_counts, row_counts = team_counts[order], row_counts[team_order]
    return MatchLog(
        matches, teams, rows, players, offsets(team_counts), offsets(row_counts), player
    )


def offsets(counts: Ints) -> Ints:
    """Where each of consecutive runs of `counts` items starts, and where the last one stops."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def _spans(counts: Ints, order: Ints) -> Ints:
    """The items of consecutive runs, with the runs taken in `order`."""
    shift = offsets(counts)[order] - offsets(counts[order])[:-1]
    return np.repeat(shift, counts[order]) + np.arange(counts.sum())
