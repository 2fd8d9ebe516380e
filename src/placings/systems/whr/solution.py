"""All the ratings of a set of games while they are being solved, and their way into a `State`."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from placings.engine.rater import Rater
from placings.engine.state import State, anchors_in
from placings.kernels import Records
from placings.systems.glicko import Q
from placings.systems.whr.games import Games
from placings.systems.whr.posterior import Posterior
from placings.systems.whr.solver import Effort, maximise
from placings.systems.whr.timeline import ADVANTAGE, Nodes, Prior, lay_out, stiffness

# The deviation of the side advantage's prior, in points, is a judgement. It is wider than a real
# advantage, and serves to keep that finite where the home side has won every game.
ADVANTAGE_DEVIATION = 200


class Solution:
    """Solves for the ratings in a rater's pool, which it changes."""

    def __init__(
        self, rater: Rater, games: Games, earlier: Mapping[str, Any], timezone: str = "UTC"
    ) -> None:
        """`earlier` is the `extra` of the rater's state, whose own games begin `games`."""
        self._rater = rater
        self._games = games
        self._earlier = earlier
        self._offset = rater.model.values["offset"]
        timed = rater.now["timed"][0]
        self._nodes = lay_out(games, len(rater.pool), timezone if timed else "UTC")
        self._anchors = anchors_in(rater.pool, rater.now)
        prior = _prior(self._nodes, rater.pool, self._anchors, rater.model.values)
        self._posterior = Posterior(games, self._nodes, prior)
        self._rating = np.empty(len(self._nodes.day))
        self._rating[ADVANTAGE] = Q * rater.now["advantage"][0]
        # So far no row has a rating, and of the nodes only the side advantage has.
        self._rated_rows = 0
        self._rated_nodes = 1

    def improve(self, matches: int, effort: Effort) -> bool:
        """Solve the first `matches` alone, and put each player's last day in the pool.

        Says whether it converged. A further call, with more matches, goes on from here.
        """
        self._extend(int(self._games.row_start[self._games.team_start[matches]]))
        self._posterior.restrict(matches, self._rated_nodes)
        converged = maximise(self._posterior, self._rating[: self._rated_nodes], effort)
        self._variance = self._posterior.variances()
        self._update_pool()
        return converged

    def _update_pool(self) -> None:
        """Give each player who has a rated node the rating and variance of their latest."""
        pool = self._rater.pool
        rated = self._rated_nodes
        latest = np.zeros(len(pool), np.int64)  # 0, the side advantage's node, stands for none
        np.maximum.at(latest, self._nodes.player[:rated], np.arange(rated))
        played = np.flatnonzero((latest > 0) & ~self._anchors)
        pool["rating"][played] = self._rating[latest[played]] / Q + self._offset
        pool["variance"][played] = self._variance[latest[played]] / Q**2
        self._rater.now["advantage"] = self._rating[ADVANTAGE] / Q

    def state(self) -> State:
        """The state after `improve` has had all the matches."""
        games, nodes = self._games, self._nodes
        pool, now = self._rater.pool, self._rater.now
        day_of_row = np.repeat(games.day, np.diff(games.first_rows()))
        last_day = np.full(len(pool), -math.inf)
        np.maximum.at(last_day, games.player, day_of_row)
        pool["matches"] = np.bincount(games.player, minlength=len(pool))
        pool["day"] = np.where(pool["matches"] > 0, last_day, math.nan)
        now["day"] = games.day.max()
        now["matches"] = len(games.day)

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
        nodes = self._nodes
        last_node = int(nodes.of_row[self._rated_rows : rows].max())
        fresh = slice(self._rated_nodes, max(self._rated_nodes, last_node + 1))
        self._rating[fresh] = Q * (self._rater.pool["rating"][nodes.player[fresh]] - self._offset)
        if self._earlier and self._rated_rows == 0:
            # A late match changes the numbers of the nodes, so they are paired up by their rows.
            old_nodes = self._earlier["node_of_row"]
            self._rating[nodes.of_row[: len(old_nodes)]] = self._earlier["node_rating"][old_nodes]
        self._rated_rows = rows
        self._rated_nodes = fresh.stop


def _prior(
    nodes: Nodes, pool: Records, anchors: NDArray[np.bool_], values: Mapping[str, float]
) -> Prior:
    """The prior of `nodes`, from the settings' `values` and the starting ratings in `pool`."""
    stiffnesses = stiffness(nodes, np.where(anchors, 0.0, Q**2 * values["w2"]))
    first = np.flatnonzero(stiffnesses == 0).astype(np.uint32)
    centre = pool["centre"][nodes.player[first]]
    precision = pool["precision"][nodes.player[first]]
    centre[ADVANTAGE] = 0
    precision[ADVANTAGE] = 1 / (Q * ADVANTAGE_DEVIATION) ** 2
    return Prior(
        previous=nodes.previous,
        stiffness=stiffnesses,
        first=first,
        centre=centre,
        precision=precision,
        virtual_games=values["virtual_games"],
    )
