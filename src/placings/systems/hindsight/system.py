"""hindsight's settings, and when it solves what."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from placings.engine.engine import Engine, History, RevisingEngine, Stage
from placings.engine.pools import note_pools, note_weak_links
from placings.engine.replay import Trace
from placings.engine.settings import setting
from placings.engine.state import State, days_of
from placings.errors import PlacingsError, note
from placings.kernels import Records
from placings.log import MatchLog
from placings.log.match_log import join_logs
from placings.progress import progress
from placings.systems.hindsight.newton import NEWTON_FIELDS
from placings.systems.hindsight.solver import Solver
from placings.systems.hindsight.steps import LEVEL_FIELDS, expect, update
from placings.systems.royale.model import RoyaleModel
from placings.systems.royale.system import Royale, learned

SWEEPS = 400
_ACTIVE_DAYS = 365


class _Model(RoyaleModel):
    online = False
    keeps_level = True

    def for_forecast(self, pool: Records, day: float, aged: bool) -> Records:
        """Active players count as they are listed, so that anybody can check a chance by hand."""
        pool, idle = pool.copy(), day - pool["day"]
        active = idle <= _ACTIVE_DAYS
        if aged:
            pool["variance"][active] = self.aged(pool[active], idle[active])
        pool["day"][active] = math.nan  # which leaves the kernels nothing to age from
        return pool

    def review(self, state: State, log: MatchLog) -> None:
        super().review(state, log)
        note_pools(log)
        note_weak_links(log)


class _Backtest(Engine):
    """Filters, and revises the past whenever it has grown by a share, so the cost stays linear."""

    growth, sweeps = 0.08, 3
    warm_up = 0.0  # the share of the matches before the first revision

    def trace(self, state: State, log: MatchLog, trace: Trace) -> Trace:
        if not len(log):
            return trace
        solver = Solver(self.model, state, log)
        rows, stop = solver.first_rows, max(1, int(self.warm_up * len(log)))
        solver.go_on(stop, trace)
        with progress("Backtesting hindsight", len(log)) as advance:
            while (done := solver.matches) < len(log):
                solver.solve(self.sweeps * (3 if done == stop else 1))
                due = np.searchsorted(rows, rows[done] * (1 + self.growth) + 10, "right")
                solver.go_on(min(int(due), len(log)), trace)
                advance(solver.matches - done)
        return trace


class _RoughBacktest(_Backtest):
    growth, warm_up = 0.2, 0.5


class _Engine(_Backtest, RevisingEngine):
    stages = (
        # A log's first matches, where all are new, are least like those still to come.
        Stage(Engine, emphasis=lambda place: 2 * place),
        # Only a revised past shows how far apart pools are, and so how widely to place players.
        Stage(_RoughBacktest, ("deviation", "lobby"), lambda place: np.round(place)),
    )
    retraced = (
        "weighs each match by all that is known of the others in it today. The steps lead to "
        "today's rating; the history revises the earlier ones too."
    )

    def advance(self, state: State, log: MatchLog) -> State:
        return self._solved(state, log, None) if len(log) else state

    def extend(self, start: State, logs: Sequence[MatchLog], end: State, log: MatchLog) -> State:
        if not len(log):
            return end
        in_order = not days_of(log, end.now, in_order=False)[0] < end.day
        return self._solved(start, join_logs([*logs, log]), end if in_order else None)

    def retrace(self, start: State, log: MatchLog, end: State, trace: Trace) -> Trace:
        """The last forward sweep: each player's way to their rating, against revised opponents."""
        self._solver(start, log, end).sweep(trace)
        return trace

    def history(self, start: State, log: MatchLog, end: State) -> History:
        day = days_of(log, start.now, in_order=False)[log.match_of_row()]
        rating, variance = end.extra.get("smoothed", np.empty((0, 2))).T
        player = log.players["player"][log.player]
        return History(player, day, rating, variance, np.ones(len(day), int))

    def _solver(self, start: State, log: MatchLog, earlier: State | None) -> Solver:
        """Ready to sweep, from the sites of an `earlier` solution of the first matches."""
        solver = Solver(self.model, start, log)
        solver.go_on(len(log), Trace.blank())
        if earlier is not None and "sites" in earlier.extra:
            solver.sites[: len(earlier.extra["sites"])] = earlier.extra["sites"]
        return solver

    def _solved(self, start: State, log: MatchLog, earlier: State | None) -> State:
        solver = self._solver(start, log, earlier)
        # Among millions of ratings the slowest to settle takes long, and is far within its doubt.
        tolerance = min(max(len(log.player) * 1e-6, 1e-4), 3.0)
        moved = solver.solve(SWEEPS, tolerance)
        if not moved < 25:
            raise PlacingsError(
                f"hindsight did not converge in {SWEEPS} sweeps. Look for extreme weights or "
                "starting ratings, give milder settings, or use --system royale."
            )
        if moved > max(tolerance, 0.5):
            note(
                f"hindsight did not converge in {SWEEPS} sweeps: some ratings still move by "
                f"{moved:.1f} points in each. A smaller `deviation` settles sooner."
            )
        return solver.state()


@dataclass(frozen=True, kw_only=True)
class Hindsight(Royale, model=_Model, engine=_Engine):
    """The default: royale's model, with every rating revised in the light of all results.

    Ratings are in Elo points. A setting that is left as None is calibrated by `fit`.
    """

    deviation: float | None = learned(250, "spread of the first players' skill", 40, 700, above=0)
    form_days: float | None = learned(80, "days in which form fades to 1/e", 5, 3000, above=0)
    lobby: float | None = learned(
        0.7, "correlation of a newcomer with their lobby", 0, 0.95, least=0, most=0.95
    )
    mates: float | None = learned(0.5, "their share of their teammates' lead", 0, 1.2, least=0)
    growth: float | None = learned(60, "a newcomer's passing deficit", 0, 1000, least=0)
    growth_matches: float | None = setting(4, "matches in which it fades to 1/e", above=0)
    places: float | None = setting(1, "weight of the finishing order", least=0)
    adapt: ClassVar[float] = 0  # type: ignore[misc]  # a lead is always Elo's odds

    key = "hindsight"
    team_fields = (*Royale.team_fields, *NEWTON_FIELDS)
    pool_fields = ("settled", *LEVEL_FIELDS)
    expect, update = expect, update

    def constants(self) -> dict[str, float]:
        return {"practice": -math.expm1(-1 / (self.growth_matches or 1))}
