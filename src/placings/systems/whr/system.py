"""Whole-History Rating (Coulom, 2008), as in Hao Tianyi's article, and for lobbies too."""

import math
from dataclasses import dataclass, replace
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
from placings.systems.whr.posterior import Posterior
from placings.systems.whr.solver import Effort, maximise
from placings.systems.whr.timeline import ADVANTAGE, STILLEST, Nodes, Prior, lay_out, stiffness

ADVANTAGE_DEVIATION = 200  # Elo points: the prior that keeps the side advantage finite
GROWTH = 0.05
QUICK = Effort(0, steps=1, products=10)
EXACT_ROWS = 400


@dataclass(frozen=True, kw_only=True)
class WHR(System):
    """The likeliest rating of every player on every day played, given all results at once."""

    w2: float = setting(19.3, "variance that a rating gains in a day", least=0, tune=(0.1, 1000))
    virtual_games: float = setting(
        2, "draws against a rating of 0 on a player's first day", least=0.001, tune=(0.2, 100)
    )
    offset: float = setting(0, "added to every rating")
    tolerance: float = setting(0.001, "how near the optimum ratings must be", least=1e-7)
    sharpness: float = sharpness_setting()

    key = "whr"
    online = False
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
        state.pool["centre"] = Q * (state.pool["rating"] - self.offset)
        state.pool["precision"] = 1 / np.maximum(Q**2 * state.pool["variance"], STILLEST)
        return state

    def _advance(self, state: State, log: MatchLog, trace: Trace | None = None) -> State:
        if not len(log):
            return state
        if trace is not None:
            self._trace(state, log, trace)
        state, games = self._gather(state, log, self._days(state, log))
        nodes = lay_out(games, len(state.pool))
        posterior = Posterior(games, nodes, self._prior(state.pool, nodes))
        rating = self._warm_start(state, nodes)
        if not maximise(posterior, rating, Effort(Q * self.tolerance)):
            raise PlacingsError(
                f"whr did not converge to within {self.tolerance:g} points. Look for extreme "
                "weights or starting ratings, or raise `tolerance` or `virtual_games`."
            )
        variance = posterior.variances()
        self._publish(state, nodes, rating, variance)
        rows = np.diff(games.first_rows())
        state.pool["matches"] = np.bincount(games.player, minlength=len(state.pool))
        last = np.full(len(state.pool), -math.inf)
        np.maximum.at(last, games.player, np.repeat(games.day, rows))
        state.pool["day"] = np.where(state.pool["matches"], last, math.nan)
        state.now["day"], state.now["matches"] = games.day.max(), len(games.day)
        _note_pools(state, games)
        if games.home.any():
            note(f"whr puts the side advantage at {state.now['advantage'][0]:+.1f} points.")
        solution = {"node_rating": rating, "node_variance": variance, "node_of_row": nodes.of_row}
        whose = {"node_player": nodes.player, "node_day": nodes.day}
        return replace(state, extra=games._asdict() | solution | whose)

    def _trace(self, state: State, log: MatchLog, trace: Trace) -> Trace:
        if not len(log):
            return trace
        earlier, days = state.matches, np.fmax(self._days(state, log), state.day)
        state, games = self._gather(state, log, days)
        nodes = lay_out(games, len(state.pool))
        posterior = Posterior(games, nodes, self._prior(state.pool, nodes))
        rating = self._warm_start(state, nodes)
        rows = games.first_rows()[earlier:]
        columns = self._columns(log, games.player[rows[0] :], days)
        desk, replay = self._desk(state.now, *log.largest), self._kernel()
        start, known = 0, len(state.extra.get("node_rating", [ADVANTAGE]))
        with progress("Backtesting whr", len(log)) as advance:
            while True:
                exact = rows[start] < EXACT_ROWS
                due = rows[start] * (1 if exact else 1 + GROWTH)
                stop = min(int(np.searchsorted(rows, int(due), "right")), len(log))
                replay(state.pool, columns, start, stop, desk, trace)
                advance(stop - start)
                if stop == len(log):
                    return trace
                size = max(known, int(nodes.of_row[rows[start] : rows[stop]].max()) + 1)
                rating[known:size] = Q * (
                    state.pool["rating"][nodes.player[known:size]] - self.offset
                )
                posterior.restrict(earlier + stop, size)
                maximise(posterior, rating[:size], Effort(Q * self.tolerance) if exact else QUICK)
                self._publish(state, nodes, rating[:size], posterior.variances())
                start, known = stop, size

    def _history(self, ratings: Ratings) -> pl.DataFrame:
        state, empty = ratings.state, np.zeros(1)
        rating, variance, player, day = (
            state.extra.get(f"node_{name}", empty)[1:]
            for name in ("rating", "variance", "player", "day")
        )
        values = np.column_stack([rating / Q + self.offset, variance / Q**2])
        names = state.players["player"][player.astype(np.int64)]
        return history_table(names, day, values, state.timed)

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

    def _prior(self, pool: Records, nodes: Nodes) -> Prior:
        stiff = stiffness(nodes, Q**2 * self.w2)
        first = np.flatnonzero(stiff == 0).astype(np.uint32)
        centre, precision = (pool[name][nodes.player[first]] for name in self.player_fields)
        centre[ADVANTAGE], precision[ADVANTAGE] = 0, 1 / (Q * ADVANTAGE_DEVIATION) ** 2
        return Prior(nodes.previous, stiff, first, centre, precision, self.virtual_games)

    def _warm_start(self, state: State, nodes: Nodes) -> Floats:
        """The last solution, with each player's latest rating on the days that it lacks."""
        rating = Q * (state.pool["rating"] - self.offset)[nodes.player]
        rating[ADVANTAGE] = Q * state.now["advantage"][0]
        if state.matches:
            old = state.extra["node_of_row"]
            rating[nodes.of_row[: len(old)]] = state.extra["node_rating"][old]
        return np.asarray(rating)

    def _publish(self, state: State, nodes: Nodes, rating: Floats, variance: Floats) -> None:
        """Write each player's last day into the pool."""
        latest = np.zeros(len(state.pool), np.int64)
        np.maximum.at(latest, nodes.player[: len(rating)], np.arange(len(rating)))
        played = np.flatnonzero(latest)
        state.pool["rating"][played] = rating[latest[played]] / Q + self.offset
        state.pool["variance"][played] = variance[latest[played]] / Q**2
        state.now["advantage"] = rating[ADVANTAGE] / Q


def _note_pools(state: State, games: Games) -> None:
    label = np.arange(len(state.pool))
    label_pools(games, label)
    named = state.players["player"].count()
    sizes = np.bincount(label[:named][state.pool["matches"][:named] > 0])
    if np.count_nonzero(sizes) > 1:
        largest, second = (int(pool) for pool in np.argsort(-sizes, kind="stable")[:2])
        names = state.players["player"]
        note(
            f"The players form {count(int(np.count_nonzero(sizes)), 'pool')} that never meet, and "
            "ratings from different pools cannot be compared. The largest has "
            f"{count(sizes[largest], 'player')}, such as {names[largest]!r}; the next has "
            f"{sizes[second]:,}, such as {names[second]!r}."
        )
