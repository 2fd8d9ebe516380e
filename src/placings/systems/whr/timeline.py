"""The time model: one node for each player and day played, chained by a random walk.

Nodes are numbered in the order of time. So a match's nodes lie close together in memory, and the
nodes of the first matches of a log are the first nodes. Node 0 is the side advantage.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placings.kernels import Floats, Ints, kernel, read_only
from placings.log.moments import local_days
from placings.systems.whr.games import Games

Indices = NDArray[np.uint32]  # unsigned, which spares kernels a test for negative indices
ADVANTAGE = 0
# The least variance of a step or a starting rating, since 0 would divide by zero. It is a deviation
# of 0.0005 points, which is within the solver's default tolerance.
LEAST_VARIANCE = 1e-11
# Virtual games are weighed as if a lead in log-odds were at most this, which keeps their curvature
# above 0 and so every block invertible. It changes a chance by under e⁻³⁰, or 1e-13.
_LONGEST_LEAD = 30.0


class Nodes(NamedTuple):
    """Which node is whose."""

    of_row: Indices
    player: Ints
    day: Floats
    previous: Indices  # the same player's node before this one; for their first, itself


class Prior(NamedTuple):
    """What is believed of the nodes before any result."""

    previous: Indices
    stiffness: Floats  # 1 / the variance of the step from `previous`; 0 for a first node
    first: Indices  # the first nodes, in order
    centre: Floats  # for each of `first`, its starting rating
    precision: Floats  # 1 / that rating's variance; 0 where virtual games stand in for one
    virtual_games: float

    def until(self, nodes: int) -> "Prior":
        """The prior of the first `nodes` nodes."""
        firsts = self.first[: np.searchsorted(self.first, np.uint32(nodes))]
        return self._replace(previous=self.previous[:nodes], first=firsts)


class Blocks(NamedTuple):
    """The players' tridiagonal blocks of the Hessian, factorised from first day to last."""

    gain: Floats  # how much of a pull on the node before is passed on to this one
    slack: Floats  # the variance of the node before, given this one; 1 for a first node
    final: Floats  # the variance of a player's last node; 1 for the others


def lay_out(games: Games, players: int, timezone: str = "UTC") -> Nodes:
    """Number the nodes of `games`."""
    order = np.argsort(games.day, kind="stable")
    games = games._replace(day=read_only(local_days(games.day, timezone), np.float64))
    rows = len(games.player)
    room = rows + 1  # every row may need a node, and the side advantage has one
    nodes = Nodes(
        of_row=np.empty(rows, np.uint32),
        player=np.empty(room, np.int32),
        day=np.empty(room),
        previous=np.empty(room, np.uint32),
    )
    used = _number(games, order, np.zeros(players, np.uint32), nodes)
    # Copies let go of the room that was not needed.
    return nodes._replace(
        player=nodes.player[:used].copy(),
        day=nodes.day[:used].copy(),
        previous=nodes.previous[:used].copy(),
    )


@kernel(allocates=False)
def _number(games: Games, order: Ints, latest: Indices, nodes: Nodes) -> int:
    """Fill `nodes` from the matches in this `order`, and return how many there are.

    `latest` keeps each player's latest node. It starts as zeros: the side advantage's node, whose
    day is that of no match.
    """
    nodes.player[ADVANTAGE] = 0
    nodes.day[ADVANTAGE] = -math.inf
    nodes.previous[ADVANTAGE] = ADVANTAGE
    used = 1
    for match in order:
        day = games.day[match]
        first_team, stop_team = games.team_start[match], games.team_start[match + 1]
        for row in range(games.row_start[first_team], games.row_start[stop_team]):
            player = games.player[row]
            if nodes.day[latest[player]] != day:
                nodes.player[used] = player
                nodes.day[used] = day
                nodes.previous[used] = latest[player] if latest[player] else used
                latest[player] = used
                used += 1
            nodes.of_row[row] = latest[player]
    return used


def stiffness(nodes: Nodes, daily_variance: Floats) -> Floats:
    """`Prior.stiffness` for walks that gain, player by player, `daily_variance` a day."""
    days = nodes.day[1:] - nodes.day[nodes.previous[1:]]
    variance = np.maximum(daily_variance[nodes.player[1:]] * days, LEAST_VARIANCE)
    of_players = np.where(days > 0, 1 / variance, 0.0)  # a first node is 0 days from itself
    return np.append(0.0, of_players)  # the side advantage comes first, and does not walk


@kernel(allocates=False)
def weigh_prior(prior: Prior, rating: Floats, gradient: Floats, curvature: Floats) -> float:
    """The log prior. Sets its `gradient`, and its `curvature` less the walk's."""
    value = 0.0
    for node, previous in enumerate(prior.previous):
        step = rating[node] - rating[previous]
        pull = prior.stiffness[node] * step
        gradient[node] = -pull
        curvature[node] = 0.0
        gradient[previous] += pull
        value -= pull * step / 2
    for index, node in enumerate(prior.first):
        lead = rating[node] - prior.centre[index]
        precision = prior.precision[index]
        if precision:  # a starting rating is a normal prior
            value -= precision * lead**2 / 2
            gradient[node] -= precision * lead
            curvature[node] = precision
        else:  # each virtual game is a draw, with the likelihood √(p (1 − p))
            odds = math.exp(-min(abs(lead), _LONGEST_LEAD))  # of the weaker side
            value -= prior.virtual_games * (abs(lead) / 2 + math.log1p(odds))
            gradient[node] -= prior.virtual_games * math.copysign(1 / (1 + odds) - 0.5, lead)
            curvature[node] = prior.virtual_games * odds / (1 + odds) ** 2
    return value


@kernel(allocates=False)
def multiply_prior(prior: Prior, curvature: Floats, vector: Floats, out: Floats) -> None:
    """Set `out` to the negative Hessian of the log prior times `vector`."""
    for node, previous in enumerate(prior.previous):
        pull = prior.stiffness[node] * (vector[node] - vector[previous])
        out[node] = curvature[node] * vector[node] + pull
        out[previous] -= pull


@kernel(allocates=False)
def factorise(prior: Prior, curvature: Floats, blocks: Blocks) -> None:
    """Factorise the walk plus the diagonal `curvature`, with no subtraction that could cancel."""
    # Until the last loop, `final` holds each node's precision given its player's days up to it.
    known = blocks.final
    for node, previous in enumerate(prior.previous):
        known[node] = curvature[node]
        blocks.gain[node] = 0.0
        blocks.slack[node] = 1.0
        if previous != node:
            blocks.slack[node] = 1 / (known[previous] + prior.stiffness[node])
            blocks.gain[node] = prior.stiffness[node] * blocks.slack[node]
            known[node] += known[previous] * blocks.gain[node]
            known[previous] = 1.0  # it is not its player's last node
    for node in range(len(prior.previous)):
        blocks.final[node] = 1 / known[node]


@kernel(allocates=False)
def solve_blocks(prior: Prior, blocks: Blocks, vector: Floats, out: Floats) -> None:
    """Set `out` to the inverse of the blocks times `vector`, by a pass forwards and one back.

    The ones and zeros in `Blocks` let first and last nodes take the same lines as the others, which
    spares a branch that the processor could not predict.
    """
    for node, previous in enumerate(prior.previous):
        out[node] = 0.0  # a first node reads itself below, and must not find a stale NaN
        out[node] = (vector[node] + blocks.gain[node] * out[previous]) * blocks.final[node]
    for back in range(len(prior.previous)):
        later = np.uint32(len(prior.previous) - 1 - back)
        previous = prior.previous[later]
        out[previous] = blocks.slack[later] * out[previous] + blocks.gain[later] * out[later]


@kernel(allocates=False)
def block_variances(prior: Prior, blocks: Blocks, out: Floats) -> None:
    """Turn `out`, a copy of `blocks.final`, into the diagonal of the inverse of the blocks."""
    for node in range(len(prior.previous) - 1, 0, -1):
        if prior.previous[node] != node:
            out[prior.previous[node]] = blocks.slack[node] + blocks.gain[node] ** 2 * out[node]
