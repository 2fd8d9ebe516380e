"""The Bradley-Terry likelihood of games between two solo players.

With the first player's lead x and score s, a game's log likelihood is
s ln p(x) + (1 − s) ln p(−x), where p is the logistic. That is (s − ½) x − |x|/2 + ln p(|x|), in
which nothing can overflow.

It equals that of `lobbies.py` on such games, and is several times quicker.
"""

import math
from typing import NamedTuple

import numpy as np

from placings.kernels import Floats, Ints, kernel
from placings.systems.whr.games import Games
from placings.systems.whr.timeline import ADVANTAGE, Indices

# A running product of chances is flushed here, long before a float's range ends near 1e-308.
_LEAST_PRODUCT = 1e-200


class Duels(NamedTuple):
    """One entry for each game."""

    match: Ints  # its number among all the matches
    first: Indices  # the first player's node
    second: Indices
    score: Floats  # the first player's: 1, ½ or 0
    weight: Floats
    side: Floats  # the first player's `home` less the second's; empty if nobody is ever at home
    head_start: Floats  # likewise for a handicap in Go; empty if no game has one
    curvature: Floats  # the curvature in the first player's lead, as last weighed

    @classmethod
    def of(cls, games: Games, node: Indices, match: Ints) -> "Duels":
        """The games with the numbers `match`, given each row's `node`."""
        team = games.team_start[match]
        row = games.row_start[team]

        def difference(of_teams: Floats) -> Floats:
            return of_teams[team] - of_teams[team + 1] if of_teams.any() else np.empty(0)

        return cls(
            match=match,
            first=node[row],
            second=node[row + 1],
            score=2 - games.place[team],  # from the places 1, 1½ and 2
            weight=games.weight[match],
            side=difference(games.home),
            head_start=difference(games.head_start),
            curvature=np.empty(len(match)),
        )

    def weigh(self, count: int, rating: Floats, gradient: Floats, curvature: Floats) -> float:
        """The log likelihood of the first `count`. Adds its gradient and diagonal curvature."""
        return _weigh(self, count, rating, gradient, curvature)

    def multiply(self, count: int, vector: Floats, out: Floats) -> None:
        """Add the negative Hessian, as last weighed, times `vector` to `out`."""
        _multiply(self, count, vector, out)


@kernel(allocates=False)
def _weigh(duels: Duels, count: int, rating: Floats, gradient: Floats, curvature: Floats) -> float:
    value = 0.0
    product = 1.0
    for game in range(count):
        first, second = duels.first[game], duels.second[game]
        weight = duels.weight[game]
        side = duels.side[game] if len(duels.side) else 0.0
        lead = rating[first] - rating[second] + side * rating[ADVANTAGE]
        if len(duels.head_start):
            lead += duels.head_start[game]
        odds = math.exp(-abs(lead))  # of the weaker side
        favourites_chance = 1 / (1 + odds)
        above_half = duels.score[game] - 0.5

        value += weight * (above_half * lead - abs(lead) / 2)
        # Logarithms are slow, so one serves a run of games of equal weight.
        product *= favourites_chance
        if game + 1 == count or duels.weight[game + 1] != weight or product < _LEAST_PRODUCT:
            value += weight * math.log(product)
            product = 1.0

        expected_above_half = math.copysign(favourites_chance - 0.5, lead)
        surprise = weight * (above_half - expected_above_half)
        information = weight * odds * favourites_chance**2  # p (1 − p), weighted
        duels.curvature[game] = information
        gradient[first] += surprise
        gradient[second] -= surprise
        curvature[first] += information
        curvature[second] += information
        if side:
            gradient[ADVANTAGE] += side * surprise
            curvature[ADVANTAGE] += side**2 * information
    return value


@kernel(allocates=False)
def _multiply(duels: Duels, count: int, vector: Floats, out: Floats) -> None:
    advantage = vector[ADVANTAGE]
    pull_on_advantage = 0.0
    for game in range(count):
        first, second = duels.first[game], duels.second[game]
        lead = vector[first] - vector[second]
        if len(duels.side):
            pull = duels.curvature[game] * (lead + duels.side[game] * advantage)
            pull_on_advantage += duels.side[game] * pull
        else:
            pull = duels.curvature[game] * lead
        out[first] += pull
        out[second] -= pull
    out[ADVANTAGE] += pull_on_advantage
