"""How hindsight solves a whole log, and how it backtests one without seeing the future."""

from collections.abc import Sequence

import numpy as np

from placings.engine.engine import Engine, History, RevisingEngine, Seated, Stage
from placings.engine.rater import Rater
from placings.engine.replay import Trace
from placings.engine.state import State, days_of
from placings.errors import PlacingsError, note
from placings.jobs import Threads, cores
from placings.kernels import Floats
from placings.log import MatchLog
from placings.log.match_log import join_logs
from placings.progress import progress
from placings.systems.royale.smoother.solver import Solver
from placings.systems.royale.system import PLACING, Filter

MOST_SWEEPS = 400  # a judgement: eight times the most that real logs take, which is 10 to 50

# The tolerance, in points, is a judgement. It grows with the log, because among millions of ratings
# the slowest to settle takes long, and is by then far within its deviation.
_TOLERANCE_PER_ROW = 1e-6
_LEAST_TOLERANCE = 1e-4
_MOST_TOLERANCE = 3.0
# Two more judgements say which moves, in points, still matter after the last sweep.
_NOTICEABLE_MOVE = 0.5  # one that would change a rounded rating gets a note
_HOPELESS_MOVE = 25  # one that is a good part of a deviation gets an error
# A shorter log is solved in a few tenths of a second, and threads would gain next to nothing.
ROWS_FOR_THREADS = 40_000


def tolerance_for(rows: int) -> float:
    return min(max(rows * _TOLERANCE_PER_ROW, _LEAST_TOLERANCE), _MOST_TOLERANCE)


class _Backtest(Engine):
    """Filters, and revises the past whenever it has grown by a share, so the cost stays linear.

    The schedule is a judgement between time and accuracy. Revisions at every 8% add up to
    1.08/0.08, or about 13, times the log, so that three sweeps each cost about as much as a `fit`.
    """

    warm_up = 0.0  # the share of the matches that comes before the first revision
    growth = 0.08  # the share by which the rows grow from one revision to the next
    extra_rows = 10  # and the rows on top of that, so that a short past is not revised every match
    sweeps = 3  # in each revision
    first_sweeps = 9  # in the first, which has no earlier revision to go on from

    def seat(self, state: State, log: MatchLog) -> Seated:
        rater = Rater(self.model, state)
        return Seated(state, log, rater, rater.seat_log(log))

    def trace_seated(self, seated: Seated, trace: Trace) -> Trace:
        solver, log = Solver(seated), seated.log
        solver.go_on(max(1, int(self.warm_up * len(log))), trace)
        sweeps = self.first_sweeps
        with progress("Backtesting hindsight", len(log)) as advance:
            while solver.matches < len(log):
                done = solver.matches
                solver.solve(sweeps)
                sweeps = self.sweeps
                due_at_row = solver.first_rows[done] * (1 + self.growth) + self.extra_rows
                stop = int(np.searchsorted(solver.first_rows, due_at_row, "right"))
                solver.go_on(min(stop, len(log)), trace)
                advance(solver.matches - done)
        return trace


class _RoughBacktest(_Backtest):
    """A cheaper schedule for calibration, which runs it many times and scores the second half."""

    warm_up = 0.5
    growth = 0.42  # so two revisions, at a half and at 71% of the log
    first_sweeps = 6


def _second_half(place: Floats) -> Floats:
    """The weight 0 in the first half of the log, and 1 in the second."""
    return np.round(place)


class HindsightEngine(_Backtest, RevisingEngine):
    """Solves a log until its ratings stand still."""

    stages = (
        *Filter.stages,
        # Only a revised past shows how far apart pools are, and so how widely to place players.
        Stage(_RoughBacktest, lambda name: name in PLACING, _second_half),
    )
    retraced = (
        "weighs each match by all that is known of the others in it today. The steps lead to "
        "today's rating; the history revises the earlier ones too."
    )

    def advance(self, state: State, log: MatchLog) -> State:
        return self._solved(state, log, earlier=None) if len(log) else state

    def extend(self, start: State, logs: Sequence[MatchLog], end: State, log: MatchLog) -> State:
        if not len(log):
            return end
        # A late match goes in among the others, whose rows then no longer fit the old sites.
        is_late = days_of(log, end.now, in_order=False)[0] < end.day
        return self._solved(start, join_logs([*logs, log]), earlier=None if is_late else end)

    def retrace(self, start: State, log: MatchLog, end: State, trace: Trace) -> Trace:
        """The last forward sweep: each player's way to their rating, against revised opponents."""
        self._solver(start, log, earlier=end).sweep(trace)
        return trace

    def history(self, start: State, log: MatchLog, end: State) -> History:
        day = days_of(log, start.now, in_order=False)[log.match_of_row()]
        rating, variance = end.extra.get("smoothed", np.empty((0, 2))).T
        player = log.players["player"][log.player]
        return History(player, day, rating, variance, matches=np.ones(len(day), int))

    def _solver(
        self, start: State, log: MatchLog, earlier: State | None, threads: Threads | None = None
    ) -> Solver:
        """A solver that is ready to sweep, from an `earlier` solution of the first matches."""
        solver = Solver(self.seat(start, log), threads)
        if earlier is not None and "arrivals" in earlier.extra:
            solver.go_on(earlier.matches - start.matches, Trace.blank())
            solver.resume(earlier)
            if solver.matches < len(log):
                # The new matches then meet revised ratings, which spares a fifth of the sweeps.
                solver.sweep(Trace.blank())
        solver.go_on(len(log), Trace.blank())
        return solver

    def _solved(self, start: State, log: MatchLog, earlier: State | None) -> State:
        rows = len(log.player)
        # The halves go by the log, and not by the cores, so that any machine has the same result.
        is_long, tolerance = rows >= ROWS_FOR_THREADS, tolerance_for(rows)
        with Threads(cores()) as threads:
            solver = self._solver(start, log, earlier, threads if is_long else None)
            moved = solver.solve(MOST_SWEEPS, tolerance)
        if np.isnan(moved) or moved >= _HOPELESS_MOVE:
            raise PlacingsError(
                f"hindsight did not converge in {MOST_SWEEPS} sweeps. Look for extreme weights or "
                "starting ratings, give milder settings, or use --system royale."
            )
        if moved > max(tolerance, _NOTICEABLE_MOVE):
            note(
                f"hindsight did not converge in {MOST_SWEEPS} sweeps: some ratings still move by "
                f"{moved:.1f} points in each. A smaller `deviation` settles sooner."
            )
        return solver.state()
