"""The frozen result of rating a log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count
from placings.files import PathLike
from placings.kernels import Floats
from placings.log import MatchLog
from placings.log.match_log import check_log, join_logs
from placings.log.moments import DAY
from placings.systems.settings import check_whole
from placings.systems.state import State

if TYPE_CHECKING:
    from placings.systems.live import Live
    from placings.systems.system import System

Teams = Sequence[str | Sequence[str]]


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Every player's rating under one system. Made by `System.fit` or `placings.load`."""

    system: "System"  # with the settings that were used, the calibrated ones too
    _state: State
    _start: State  # the state before `_logs`; history is replayed from it when asked for
    _logs: tuple[MatchLog, ...]
    _as_of: float | None = None  # the day up to which idle players' deviations have grown

    def __repr__(self) -> str:
        players = count(self._state.players["player"].count(), "player")
        return f"<Ratings of {players} after {count(self._state.matches, 'match')}, {self.system}>"

    @cached_property
    def log(self) -> MatchLog:
        """The matches behind these ratings."""
        if not self._logs:
            raise PlacingsError("Live ratings keep no matches. For a history, use `fit` on a log.")
        return join_logs(self._logs)

    def table(self, *, top: int | None = None, min_matches: int = 0) -> pl.DataFrame:
        """`rank player rating deviation matches last_played`, best first."""
        check_whole("top", top or 0, 0)
        pool, variance = self._state.pool, self._state.pool["variance"]
        if self._as_of is not None:
            idle = np.nan_to_num(np.maximum(self._as_of - pool["day"], 0))
            variance = self.system._aged(pool, idle)
        last_played = times(pool["day"], timed=True) if self._state.timed else None
        table = self._state.players.with_columns(
            rating=pl.Series(pool["rating"], nan_to_null=True),
            deviation=pl.Series(np.sqrt(variance), nan_to_null=True),
            matches=pool["matches"],
            last_played=pl.lit(last_played, pl.Datetime("us", "UTC")),
        ).filter(pl.col("player").is_not_null(), pl.col("matches") >= min_matches)
        table = table.sort("rating", descending=True, nulls_last=True, maintain_order=True)
        rank = pl.col("rating").rank("min", descending=True).cast(pl.Int64).alias("rank")
        first = ("player", "rating", "deviation", "matches", "last_played")
        return table.select(rank, *first, pl.exclude(first))[:top]

    def history(self) -> pl.DataFrame:
        """`player time rating deviation` after each match; for `whr`, on each day played."""
        return self.system._history(self)

    def explain(self, player: str) -> pl.DataFrame:
        """Match by match: what was expected of `player`, what happened, how the rating moved."""
        from placings.systems.explain import explain

        return explain(self, player)

    def predict(self, teams: Teams, *, home: int | None = None, top: int = 3) -> pl.DataFrame:
        """`team win expected_rank top_3` for a match of `teams`, in the order given.

        `home` is the number, from 1, of the team with the side advantage. The last column is the
        chance of one of the first `top` places.
        """
        from placings.systems.lineups import predict

        return predict(self, teams, home, top)

    def balance(
        self, players: Sequence[str], teams: int = 2, *, parties: Teams = (), seed: int = 0
    ) -> pl.DataFrame:
        """`team players win` for the most even split that keeps each of `parties` together."""
        from placings.systems.lineups import balance

        return balance(self, players, teams, parties, seed)

    def update(self, log: MatchLog) -> "Ratings":
        """New ratings after the matches of `log` as well, under the same settings."""
        check_log(log, "update")
        self.system._check(log)
        state = self.system._advance(self._state, log)
        return replace(self, _state=state, _logs=(*self._logs, log), _as_of=None)

    def live(self) -> "Live":
        """A changeable copy, to which a game server adds one match at a time."""
        from placings.systems.live import Live

        return Live(self)

    def save(self, path: PathLike) -> None:
        """Write these ratings to a file that `placings.load` opens."""
        from placings.systems.saved import save

        save(self, path)


def times(days: Floats, timed: bool) -> pl.Series:
    """Days as UTC times, to the millisecond; without times, as match numbers from 1."""
    if not timed:
        return pl.Series(days + 1, nan_to_null=True).cast(pl.Int64)
    milliseconds = pl.Series(np.round(days * (DAY // 1000)), nan_to_null=True).cast(pl.Int64)
    return (milliseconds * 1000).cast(pl.Datetime("us", "UTC"))


def history_table(player: pl.Series, day: Floats, values: Floats, timed: bool) -> pl.DataFrame:
    """A history from rows in time order, each with a rating and a variance in `values`."""
    table = pl.DataFrame(
        {
            "player": player,
            "time": times(day, timed),
            "rating": pl.Series(values[:, 0], nan_to_null=True),
            "deviation": pl.Series(np.sqrt(values[:, 1]), nan_to_null=True),
        }
    )
    return table.drop_nulls("player").sort("player", maintain_order=True)
