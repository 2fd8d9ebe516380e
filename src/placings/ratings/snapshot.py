"""The data behind `Ratings`, for the packages that build on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from placings.engine import Engine, Model, RevisingEngine
from placings.engine.rater import Rater
from placings.engine.replay import Trace
from placings.engine.state import State
from placings.errors import PlacingsError
from placings.kernels import Floats, Ints
from placings.log import MatchLog
from placings.log.league.rules import Tiers
from placings.log.match_log import join_logs
from placings.log.moments import from_days
from placings.ratings.contexts import Context, resolve

_RESET_MOVES = pl.Schema(
    {"player": pl.String, "season": pl.String, "day": pl.Float64, "matches": pl.Int64}
    | dict.fromkeys(("before", "rating", "variance"), pl.Float64)
)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A state, and how it came about."""

    engine: Engine
    state: State
    start: State  # the state before `logs`; history is replayed from it when asked for
    logs: tuple[MatchLog, ...] = ()
    as_of: float | None = None  # the day up to which idle players' deviations have grown
    context: Mapping[str, str] = field(default_factory=dict)  # by column: the one asked about
    timezone: str = "UTC"
    tiers: Tiers | None = None  # with which the states keep shown ratings
    rules: Mapping[str, Any] = field(default_factory=dict)  # a league's own, on who is ranked
    carried: pl.DataFrame | None = None  # what came with starting ratings: see `carried_over`

    @property
    def model(self) -> Model:
        return self.engine.model

    @property
    def today(self) -> float:
        """The day of the list: never the day that it is made, so a log always gives the same."""
        return self.state.day if self.as_of is None else float(np.fmax(self.as_of, self.state.day))

    @cached_property
    def matches(self) -> Ints:
        """Each player's matches, with those that came with a starting rating."""
        played = self.state.pool["matches"]
        if self.carried is None:
            return np.asarray(played)
        return np.asarray(played + self._carried_by_player["matches"].fill_null(0).to_numpy())

    @cached_property
    def last_seen(self) -> Floats:
        """The day of each player's last match, or else of their starting rating; or NaN."""
        day = self.state.pool["day"]
        if self.carried is None or not self.state.timed:
            return np.asarray(day)
        return np.where(np.isnan(day), self._carried_by_player["day"].to_numpy(), day)

    @cached_property
    def _carried_by_player(self) -> pl.DataFrame:
        """A row of `carried` for each player. A search, since a join would cost as much for one."""
        assert self.carried is not None
        ids, known = self.state.players["player"], self.carried["player"]
        rows = known.search_sorted(ids).clip(upper_bound=len(known) - 1)
        found = pl.select(pl.when(known.gather(rows) == ids).then(rows)).to_series()
        return self.carried.select(pl.all().gather(found))

    @cached_property
    def log(self) -> MatchLog:
        if not self.logs:
            raise PlacingsError("Live ratings keep no matches. For a history, use `fit` on a log.")
        return join_logs(self.logs)

    def at(self, state: State) -> "Snapshot":
        """The same system, time zone and tiers at another state, with no matches behind it."""
        return replace(self, state=state, start=state, logs=(), as_of=None)

    def of_some(self, rater: Rater, names: Iterable[str], context: Context) -> "Snapshot":
        """As `at`, for a few players of a rater, at a cost that does not follow its pool."""
        within = {} if context is None else resolve(self.model, rater.offsets.played(), context)
        return replace(self.at(rater.state_of(names, within)), context=within)

    def advanced(self, log: MatchLog) -> "Snapshot":
        """The snapshot after `log` as well."""
        if isinstance(self.engine, RevisingEngine):
            state = self.engine.extend(self.start, self.logs, self.state, log)
        else:
            state = self.engine.advance(self.state, log)
        logs = (*self.logs, log)
        return replace(self, state=state, logs=logs, as_of=None, timezone=log.timezone)

    def within(self, context: Context) -> "Snapshot":
        """The snapshot for lists and forecasts in one context."""
        if context is None:
            return self
        played = self.state.offsets.keys.select("column", "value").unique().iter_rows()
        return replace(self, context=resolve(self.model, set(played), context))

    def trace(self) -> Trace:
        """All that was known just before and just after each match."""
        rows = len(self.log.player)
        trace = Trace.blank(self.log.teams.height, rows, rows)
        if isinstance(self.engine, RevisingEngine):
            return self.engine.retrace(self.start, self.log, self.state, trace)
        return self.engine.trace(self.start, self.log, trace)

    @cached_property
    def reset_moves(self) -> pl.DataFrame:
        """`player season day matches before rating variance`, for each whom a soft reset moved.

        `matches` is how many of the log's came before it.
        """
        moves = [pl.DataFrame(schema=_RESET_MOVES)]
        if not (self.log.resets and self.model.online):
            return moves[0]
        rater = Rater.for_log(self.model, self.start, self.log)
        resets = [*rater.rate(self.log), *rater.catch_up()]
        names = rater.players.by_seat()
        for pulled in resets:
            columns = {
                "player": names[pulled.seats],
                "season": pulled.reset.name,
                "day": pulled.reset.day,
                "matches": pulled.matches - self.start.matches,
                "before": pulled.origin,
                "rating": pulled.rating,
                "variance": pulled.variance,
            }
            moves.append(pl.DataFrame(columns, _RESET_MOVES))
        return pl.concat(moves)


def tiers_for(model: Model, log: MatchLog) -> Tiers | None:
    """A league's thresholds are on the scale of its own system, so another has no tiers."""
    own = log.system is None or log.system.partition(":")[0] == model.system.key
    return log.tiers if own and model.online else None


def times(days: Floats, timed: bool) -> pl.Series:
    """Days as UTC times, to the millisecond; without times, as match numbers from 1."""
    if not timed:
        return pl.Series(days + 1, nan_to_null=True).cast(pl.Int64)
    return from_days(days)
