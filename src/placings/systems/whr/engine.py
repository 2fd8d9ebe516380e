"""How whr solves a whole log, and how it backtests one without seeing the future.

A backtest's prediction never depends on later matches, or on the length of the log. It is near a
`fit` of the earlier matches, and not equal to it: nearer for two players than for teams, and the
level of all ratings together lags the most.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from placings.engine.engine import History, RevisingEngine, Seated
from placings.engine.rater import Rater
from placings.engine.replay import Batch, Trace
from placings.engine.state import State, days_of
from placings.errors import PlacingsError
from placings.forecast.draws import has_draws
from placings.log import MatchLog
from placings.log.match_log import join_logs
from placings.log.moments import local_midnights
from placings.progress import progress
from placings.systems.glicko import Q
from placings.systems.whr.games import Games
from placings.systems.whr.solution import Solution
from placings.systems.whr.solver import Effort

# A backtest's schedule is a judgement between time and accuracy. It solves exactly after every
# match of the first rows, where that is cheap and each match changes much.
_EXACT_ROWS = 200
# From then on it makes a quick pass whenever the past has grown by this share. The passes add up to
# 1.05/0.05, or 21, times the log, so that the cost stays linear.
_GROWTH = 0.05
# A quick pass takes a fixed number of steps and products, so that tuning sees a smooth loss.
_QUICK = Effort(tolerance=0, steps=2, products=10, accuracy=0)


class WHREngine(RevisingEngine):
    """Solves all the games that a state holds, together with those of a new log."""

    retraced = "shows the ratings as they stood then; later matches revise them."

    def advance(self, state: State, log: MatchLog) -> State:
        return self.with_draws_counted(state, log, self._solved(state, log))

    def extend(self, start: State, logs: Sequence[MatchLog], end: State, log: MatchLog) -> State:
        solved = self._solved(end, log)  # a state holds its games
        if not (end.draw_propensity or has_draws(log)):
            return solved
        return self.with_draws_counted(start, join_logs([*logs, log]), solved)

    def with_draws_counted(self, start: State, log: MatchLog, end: State) -> State:
        """Solved ratings have seen the results, and would make matches look less even than they
        were. So draws are counted in a walk, which takes only the side advantage from `end`.
        """
        if not has_draws(log):
            return end
        now = start.now.copy()
        now["advantage"] = end.now["advantage"]
        return super().with_draws_counted(replace(start, now=now), log, end)

    def _solved(self, state: State, log: MatchLog) -> State:
        if not len(log):
            return state
        rater = Rater(self.model, state)
        games = _all_games(state, log, rater.seat_log(log), self.system.stone)
        solution = Solution(rater, games, state.extra, log.timezone)
        if not solution.improve(len(games.day), self._full_effort()):
            raise PlacingsError(
                f"whr did not converge to within {self.system.tolerance:g} points. Look for "
                "extreme weights or starting ratings, or raise `tolerance` or `virtual_games`."
            )
        return solution.state()

    def seat(self, state: State, log: MatchLog) -> Seated:
        # A walk cannot go back, so a match older than the state counts as played on its last day.
        days = np.fmax(days_of(log, state.now, in_order=False), state.day)
        rater = Rater(self.model, state)
        return Seated(state, log, rater, rater.seat_log(log, days))

    def trace_seated(self, seated: Seated, trace: Trace) -> Trace:
        """Walk through the matches with the kernels of `forward.py`, and solve now and then."""
        state, log, rater, batch = seated
        games = _all_games(state, log, batch, self.system.stone)
        solution = Solution(rater, games, state.extra, log.timezone)
        rows_before = games.first_rows()[state.matches :]  # for each match of `log`
        done = 0
        with progress("Backtesting whr", len(log)) as advance:
            while done < len(log):
                if rows_before[done] < _EXACT_ROWS:
                    effort = self._full_effort()
                    due_at_row = rows_before[done]
                else:
                    effort = _QUICK
                    due_at_row = int(rows_before[done] * (1 + _GROWTH))
                if done > 0:
                    solution.improve(state.matches + done, effort)
                stop = min(int(np.searchsorted(rows_before, due_at_row, "right")), len(log))
                rater.apply(batch, trace, range(done, stop))
                advance(stop - done)
                done = stop
        return trace

    def retrace(self, start: State, log: MatchLog, end: State, trace: Trace) -> Trace:
        """The backtest, in which a change also holds the revisions since the match before."""
        self.trace(start, log, trace)
        by_player = np.argsort(log.player, kind="stable")
        plays_again = np.flatnonzero(np.diff(log.player[by_player]) == 0)
        rows, next_rows = by_player[plays_again], by_player[plays_again + 1]
        trace.before["origin"][next_rows] = trace.after["rating"][rows]
        return trace

    def history(self, start: State, log: MatchLog, end: State) -> History:
        # The first node, the side advantage's, is left out. A state with no matches has no nodes.
        rating, variance, player, day = (
            end.extra.get(name, np.zeros(0, int))[1:]
            for name in ("node_rating", "node_variance", "node_player", "node_day")
        )
        matches = np.bincount(end.extra.get("node_of_row", np.zeros(0, int)))[1:]
        if log.timed and log.timezone != "UTC":
            day = local_midnights(day, log.timezone)
        return History(
            player=end.players["player"][player],
            day=day,
            rating=rating / Q + self.system.offset,
            variance=variance / Q**2,
            matches=matches,
        )

    def _full_effort(self) -> Effort:
        return Effort(tolerance=Q * self.system.tolerance)


def _all_games(state: State, log: MatchLog, batch: Batch, stone: float) -> Games:
    """The games of `state`, followed by those of `log`, which a rater of that state has seated."""
    games = Games.of(log, batch.columns.seat, batch.columns.day, Q * stone)
    if not state.matches:
        return games
    earlier = Games(*(state.extra[name] for name in Games._fields))
    return earlier.then(games)
