"""All the ratings of a set of games while they are being solved, and their way into a `State`."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from placings.engine.rater import Rater
from placings.engine.state import State
from placings.systems.glicko import Q
from placings.systems.whr.games import Games
from placings.systems.whr.posterior import Posterior
from placings.systems.whr.solver import Effort, maximise
from placings.systems.whr.timeline import ADVANTAGE, Prior, lay_out, stiffness

ADVANTAGE_DEVIATION = 200  # points: the prior that keeps the side advantage finite


class Solution:
    """Solves for the ratings in a rater's pool, which it changes."""

    def __init__(
        self, rater: Rater, games: Games, earlier: Mapping[str, Any], timezone: str = "UTC"
    ) -> None:
        """`earlier` is the `extra` of the rater's state, whose own games begin `games`."""
        values, pool = rater.model.values, rater.pool
        self._rater, self._games, self._earlier = rater, games, earlier
        self._offset = values["offset"]
        self._nodes = nodes = lay_out(
            games, len(pool), timezone if rater.now["timed"][0] else "UTC"
        )
        stiff = stiffness(nodes, Q**2 * values["w2"])
        first = np.flatnonzero(stiff == 0).astype(np.uint32)
        centre, precision = (pool[x][nodes.player[first]] for x in ("centre", "precision"))
        centre[ADVANTAGE], precision[ADVANTAGE] = 0, 1 / (Q * ADVANTAGE_DEVIATION) ** 2
        prior = Prior(nodes.previous, stiff, first, centre, precision, values["virtual_games"])
        self._posterior = Posterior(games, nodes, prior)
        self._rating = np.empty(len(stiff))
        self._rating[ADVANTAGE] = Q * rater.now["advantage"][0]
        self._rows, self._size = 0, 1  # how many rows and nodes have ratings so far

    def improve(self, matches: int, effort: Effort) -> bool:
        """Solve the first `matches` alone, and put each player's last day in the pool.

        Says whether it converged. A further call, with more matches, goes on from here.
        """
        self._extend(int(self._games.row_start[self._games.team_start[matches]]))
        self._posterior.restrict(matches, self._size)
        converged = maximise(self._posterior, self._rating[: self._size], effort)
        self._variance = self._posterior.variances()
        pool = self._rater.pool
        latest = np.zeros(len(pool), np.int64)
        np.maximum.at(latest, self._nodes.player[: self._size], np.arange(self._size))
        played = np.flatnonzero(latest)
        pool["rating"][played] = self._rating[latest[played]] / Q + self._offset
        pool["variance"][played] = self._variance[latest[played]] / Q**2
        self._rater.now["advantage"] = self._rating[ADVANTAGE] / Q
        return converged

    def state(self) -> State:
        """The state after `improve` has had all the matches."""
        games, nodes, pool, now = self._games, self._nodes, self._rater.pool, self._rater.now
        last = np.full(len(pool), -math.inf)
        np.maximum.at(last, games.player, np.repeat(games.day, np.diff(games.first_rows())))
        pool["matches"] = np.bincount(games.player, minlength=len(pool))
        pool["day"] = np.where(pool["matches"], last, math.nan)
        now["day"], now["matches"] = games.day.max(), len(games.day)
        # A state lists its players by name, and not by their seats.
        _, seats = self._rater.players.sorted()
        listed = np.argsort(seats).astype(np.int32)
        solved: dict[str, Any] = {
            "player": listed[games.player],
            "node_of_row": nodes.of_row,
            "node_player": listed[nodes.player],
            "node_day": nodes.day,
            "node_rating": self._rating,
            "node_variance": self._variance,
        }
        return replace(self._rater.state(), extra=games._asdict() | solved)

    def _extend(self, rows: int) -> None:
        """Give the nodes of the first `rows` a start: an earlier solution's, or else the pool's."""
        nodes, pool = self._nodes, self._rater.pool
        size = max(self._size, int(nodes.of_row[self._rows : rows].max()) + 1)
        fresh = slice(self._size, size)
        self._rating[fresh] = Q * (pool["rating"][nodes.player[fresh]] - self._offset)
        if self._earlier and not self._rows:
            earlier = self._earlier["node_of_row"]
            self._rating[nodes.of_row[: len(earlier)]] = self._earlier["node_rating"][earlier]
        self._rows, self._size = rows, size
