"""Whole-History Rating (Coulom, 2008), as in Hao Tianyi's article, and for lobbies too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from placings.engine import Model, RevisingEngine
from placings.engine.engine import History
from placings.engine.pools import note_pools
from placings.engine.rater import Rater
from placings.engine.replay import Batch, Trace
from placings.engine.settings import setting, sharpness_setting
from placings.engine.state import State, days_of
from placings.errors import PlacingsError, note
from placings.kernels import Floats, Records
from placings.log import MatchLog
from placings.log.moments import local_midnights
from placings.progress import progress
from placings.ratings.system import System
from placings.systems.glicko import Q
from placings.systems.whr.forward import expect, update
from placings.systems.whr.games import Games
from placings.systems.whr.lobbies import WORKINGS
from placings.systems.whr.solution import Solution
from placings.systems.whr.solver import Effort
from placings.systems.whr.timeline import STILLEST

# A backtest solves exactly after every match of the first EXACT_ROWS rows. From then on it makes a
# QUICK pass whenever the past has grown by GROWTH, so that the total cost stays linear.
EXACT_ROWS, GROWTH, QUICK = 200, 0.05, Effort(tolerance=0, steps=2, products=10, accuracy=0)


class _Model(Model):
    online = live = False
    keeps_level = True

    def aged(self, pool: Records, days: Floats) -> Floats:
        whole_days = np.floor(np.nan_to_num(pool["day"]) % 1 + days + 1e-9)
        return np.asarray(pool["variance"] + self.system.w2 * whole_days)

    def prepared(self, start: State) -> State:
        start.pool["centre"] = Q * (start.pool["rating"] - self.system.offset)
        start.pool["precision"] = 1 / np.maximum(Q**2 * start.pool["variance"], STILLEST)
        return start

    def review(self, state: State, log: MatchLog) -> None:
        super().review(state, log)
        if len(log):
            note_pools(log)
        if "home" in state.extra and state.extra["home"].any():
            note(f"whr puts the side advantage at {state.now['advantage'][0]:+.1f} points.")


class _Engine(RevisingEngine):
    retraced = "shows the ratings as they stood then; later matches revise them."

    def advance(self, state: State, log: MatchLog) -> State:
        if not len(log):
            return state
        rater = Rater(self.model, state)
        games = _all_games(state, log, rater.seat_log(log))
        solution = Solution(rater, games, state.extra, log.timezone)
        if not solution.improve(len(games.day), Effort(Q * self.system.tolerance)):
            raise PlacingsError(
                f"whr did not converge to within {self.system.tolerance:g} points. Look for "
                "extreme weights or starting ratings, or raise `tolerance` or `virtual_games`."
            )
        return solution.state()

    def extend(self, start: State, logs: Sequence[MatchLog], end: State, log: MatchLog) -> State:
        return self.advance(end, log)  # a state holds its games

    def trace(self, state: State, log: MatchLog, trace: Trace) -> Trace:
        if not len(log):
            return trace
        # A walk cannot go back, so a match older than the state counts as played on its last day.
        days = np.fmax(days_of(log, state.now, in_order=False), state.day)
        rater = Rater(self.model, state)
        batch = rater.seat_log(log, days)
        games = _all_games(state, log, batch)
        solution = Solution(rater, games, state.extra, log.timezone)
        rows, start = games.first_rows()[state.matches :], 0
        with progress("Backtesting whr", len(log)) as advance:
            while start < len(log):
                exact = rows[start] < EXACT_ROWS
                if start:
                    effort = Effort(Q * self.system.tolerance) if exact else QUICK
                    solution.improve(state.matches + start, effort)
                due = rows[start] if exact else int(rows[start] * (1 + GROWTH))
                stop = min(int(np.searchsorted(rows, due, "right")), len(log))
                rater.apply(batch, trace, range(start, stop))
                advance(stop - start)
                start = stop
        return trace

    def retrace(self, start: State, log: MatchLog, end: State, trace: Trace) -> Trace:
        """The backtest, in which a change also holds the revisions since the match before."""
        self.trace(start, log, trace)
        by_player = np.argsort(log.player, kind="stable")
        again = np.flatnonzero(np.diff(log.player[by_player]) == 0)
        trace.before["origin"][by_player[again + 1]] = trace.after["rating"][by_player[again]]
        return trace

    def history(self, start: State, log: MatchLog, end: State) -> History:
        rating, variance, player, day = (
            end.extra.get(f"node_{name}", np.zeros(1, int))[1:]  # without the side advantage
            for name in ("rating", "variance", "player", "day")
        )
        matches = np.bincount(end.extra.get("node_of_row", np.zeros(0, int)))[1:]
        if log.timed and log.timezone != "UTC":
            day = local_midnights(day, log.timezone)
        names = end.players["player"][player]
        return History(names, day, rating / Q + self.system.offset, variance / Q**2, matches)


def _all_games(state: State, log: MatchLog, batch: Batch) -> Games:
    """The games of `state`, followed by those of `log`, which a rater of that state has seated."""
    games = Games.of(log, batch.columns.seat, batch.columns.day)
    if not state.matches:
        return games
    return Games(*(state.extra[name] for name in Games._fields)).then(games)


@dataclass(frozen=True, kw_only=True)
class WHR(System, model=_Model, engine=_Engine):
    """The likeliest rating of every player on every day played, given all results at once."""

    w2: float = setting(19.3, "variance that a rating gains in a day", least=0, tune=(0.1, 1000))
    virtual_games: float = setting(
        2, "draws against a rating of 0 on a player's first day", least=0.001, tune=(0.2, 100)
    )
    offset: float = setting(0, "added to every rating")
    tolerance: float = setting(0.001, "stop when no rating moves by more", least=1e-7)
    sharpness: float = sharpness_setting()

    key = "whr"
    uses = ("weight", "home")
    player_fields = ("centre", "precision")  # of a starting rating, as in `Prior`
    team_fields = WORKINGS
    pool_fields = ("advantage",)
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.offset, math.sqrt(4 / self.virtual_games) / Q
