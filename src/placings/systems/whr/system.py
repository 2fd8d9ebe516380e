"""Whole-History Rating (Coulom, 2008), as in Hao Tianyi's article, and for lobbies too."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, note
from placings.kernels import Floats
from placings.log import MatchLog
from placings.log.match_log import merge_players
from placings.progress import progress
from placings.systems.glicko import Q
from placings.systems.lobby import Records
from placings.systems.ratings import Ratings, history_table
from placings.systems.replay import Trace
from placings.systems.settings import setting
from placings.systems.state import State
from placings.systems.system import System, sharpness_setting
from placings.systems.whr.forward import expect, update
from placings.systems.whr.games import Games, label_pools
from placings.systems.whr.lobbies import WORKINGS
from placings.systems.whr.solution import Solution
from placings.systems.whr.solver import Effort
from placings.systems.whr.timeline import STILLEST

# A backtest solves exactly after every match of the first EXACT_ROWS rows. From then on it makes a
# QUICK pass whenever the past has grown by GROWTH, so that the total cost stays linear.
EXACT_ROWS, GROWTH, QUICK = 200, 0.05, Effort(tolerance=0, steps=2, products=10, accuracy=0)


@dataclass(frozen=True, kw_only=True)
class WHR(System):
    """The likeliest rating of every player on every day played, given all results at once."""

    w2: float = setting(19.3, "variance that a rating gains in a day", least=0, tune=(0.1, 1000))
    virtual_games: float = setting(
        2, "draws against a rating of 0 on a player's first day", least=0.001, tune=(0.2, 100)
    )
    offset: float = setting(0, "added to every rating")
    tolerance: float = setting(0.001, "stop when no rating moves by more", least=1e-7)
    sharpness: float = sharpness_setting()

    key = "whr"
    _online = False
    uses = ("weight", "home")
    player_fields = ("centre", "precision")  # of a starting rating, as in `Prior`
    team_fields = WORKINGS
    pool_fields = ("advantage",)
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.offset, math.sqrt(4 / self.virtual_games) / Q

    def _aged(self, pool: Records, days: Floats) -> Floats:
        whole_days = np.floor(np.nan_to_num(pool["day"]) % 1 + days + 1e-9)
        return np.asarray(pool["variance"] + self.w2 * whole_days)

    def _start(self, initial: Any = None) -> State:
        state = super()._start(initial)
        above = state.pool["rating"] - self.offset
        state.pool["centre"] = Q * above
        state.pool["precision"] = 1 / np.maximum(Q**2 * state.pool["variance"], STILLEST)
        if len(above) and abs(above.mean()) > 800:
            note(
                f"The starting ratings average {above.mean() + self.offset:.0f}, and whr starts "
                f"newcomers at {self.offset:g}. To start them elsewhere, set `offset`."
            )
        return state

    def _advance(self, state: State, log: MatchLog, trace: Trace | None = None) -> State:
        if not len(log):
            return state
        if trace is not None:
            self._trace(state, log, trace)
        state, games = self._gather(state, log, self._days(state, log))
        solution = Solution(self, state, games)
        if not solution.improve(len(games.day), Effort(Q * self.tolerance)):
            raise PlacingsError(
                f"whr did not converge to within {self.tolerance:g} points. Look for extreme "
                "weights or starting ratings, or raise `tolerance` or `virtual_games`."
            )
        state = solution.state()
        _note_pools(state, games)
        if games.home.any():
            note(f"whr puts the side advantage at {state.now['advantage'][0]:+.1f} points.")
        return state

    def _trace(self, state: State, log: MatchLog, trace: Trace) -> Trace:
        if not len(log):
            return trace
        # A walk cannot go back, so a match older than the state counts as played on its last day.
        earlier, days = state.matches, np.fmax(self._days(state, log), state.day)
        state, games = self._gather(state, log, days)
        solution, rows = Solution(self, state, games), games.first_rows()[earlier:]
        columns = self._columns(log, games.player[rows[0] :], days)
        desk, replay, start = self._desk(state.now, *log.largest), self._kernel(), 0
        with progress("Backtesting whr", len(log)) as advance:
            while start < len(log):
                exact = rows[start] < EXACT_ROWS
                if start:
                    effort = Effort(Q * self.tolerance) if exact else QUICK
                    solution.improve(earlier + start, effort)
                due = rows[start] if exact else int(rows[start] * (1 + GROWTH))
                stop = min(int(np.searchsorted(rows, due, "right")), len(log))
                replay(state.pool, columns, start, stop, desk, trace)
                advance(stop - start)
                start = stop
        return trace

    def _history(self, ratings: Ratings) -> pl.DataFrame:
        state = ratings._state
        rating, variance, player, day = (
            state.extra.get(f"node_{name}", np.zeros(1, int))[1:]  # without the side advantage
            for name in ("rating", "variance", "player", "day")
        )
        values = np.column_stack([rating / Q + self.offset, variance / Q**2])
        return history_table(state.players["player"][player], day, values, state.timed)

    def _gather(self, before: State, log: MatchLog, days: Floats) -> tuple[State, Games]:
        """A copy of `before` that has the players of `log` too, and all the games of both."""
        state, seats = self._admit(before, log.players)
        state.now["timed"] = log.timed
        games = Games.of(log, log.player if seats is None else seats[log.player], days)
        if not before.matches:
            return state, games
        moved = merge_players([before.players, log.players])[1][0]
        past = Games(*(before.extra[name] for name in Games._fields))
        return state, past._replace(player=moved[past.player]).then(games)


def _note_pools(state: State, games: Games) -> None:
    label, names = np.arange(len(state.pool)), state.players["player"].drop_nulls()
    label_pools(games, label)
    sizes = np.bincount(label[: len(names)][state.pool["matches"][: len(names)] > 0])
    if (pools := np.count_nonzero(sizes)) > 1:
        largest, second = np.argsort(-sizes, kind="stable")[:2].tolist()
        note(
            f"The players form {pools:,} pools that never meet, and ratings from different pools "
            f"cannot be compared. The largest has {count(sizes[largest], 'player')}, such as "
            f"{names[largest]!r}; the next has {sizes[second]:,}, such as {names[second]!r}."
        )
