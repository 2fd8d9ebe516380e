"""What the points still to be won leave possible in a table. This is arithmetic, and not chance.

It errs towards "possible": each team is granted its best case at once, even against each other.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placings.kernels import Floats, Ints
from placings.tournament.scoreboard import Scoreboard
from placings.tournament.scoring import shared_ranks
from placings.tournament.tables.ranking import best_first


class Race(NamedTuple):
    """One table of a stage under way. Arrays stand beside `teams`. Points are in `UNIT`s."""

    teams: list[int]  # best first
    ranks: Ints
    points: Floats
    left: Ints  # the most games that each has left
    fewest: Floats  # the points that each may end on
    most: Floats
    mark: float  # of a match point that is set, and has not been won; otherwise infinite
    may_convert: NDArray[np.bool_]
    champion: NDArray[np.bool_]

    def positions(self) -> tuple[Ints, Ints]:
        """The best and the worst position in which each team may finish, from 1."""
        done = self.left == 0
        # In each matrix, whether the row's team is sure to finish above the column's.
        on_points = self.fewest[:, None] > self.most
        on_tie_breaks = done[:, None] & done & (self.ranks[:, None] < self.ranks)
        above = (on_points | on_tie_breaks) & ~(self.may_convert | self.champion)
        above |= self.champion[:, None] & ~self.champion
        return 1 + above.sum(axis=0), len(self.teams) - above.sum(axis=1)


def races_in(board: Scoreboard, stage: int) -> list[Race]:
    """The tables of a stage whose teams are seated."""
    rules, order = board.stages[stage], board.order[stage]
    groups = [order[a:b].tolist() for a, b in pairwise(board.bounds[stage, : rules["groups"] + 1])]
    left = np.zeros(len(board.teams), np.int64)
    lobbies = range(rules["lobby_start"], rules["lobby_stop"])
    for lobby in lobbies:
        if not board.lobbies["over"][lobby]:
            games = rules["min_games"] if board.lobbies["won"][lobby] else rules["games"]
            for group in board.meeting[lobby, : rules["groups_per_lobby"]]:
                left[groups[group]] += games - board.lobbies["played"][lobby]
    if rules["groups_per_lobby"] > 1:
        groups = [[team for group in groups for team in group]]
    tables = zip(groups, lobbies, strict=False)
    return [_race(board, stage, lobby, best_first(board, teams), left) for teams, lobby in tables]


def _race(board: Scoreboard, stage: int, number: int, teams: list[int], all_left: Ints) -> Race:
    rules, lobby, left = board.stages[stage], board.lobbies[number], all_left[teams]
    points, ranks = board.teams["points"][teams], np.zeros(len(teams), np.int64)
    shared_ranks(board, np.array(teams, np.uint32), ranks)

    def after(games: Ints, each: float) -> Floats:
        return np.asarray(points + np.where(games > 0, each, 0) * games)

    mark_to_come = lobby["played"] < rules["after"]
    reaches_mark = np.isfinite(lobby["mark"]) & (after(left - 1, rules["most"]) >= lobby["mark"])
    return Race(
        teams,
        ranks,
        points,
        left,
        after(left, rules["least"]),
        after(left, rules["most"]),
        float(lobby["mark"]),
        (left > 0) & (reaches_mark | mark_to_come),
        board.teams["champion"][teams] > 0,
    )
