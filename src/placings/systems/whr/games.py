"""The matches behind whole-history ratings, which are kept so that more can be added."""

from typing import NamedTuple

import numpy as np

from placings.kernels import Floats, Ints, inline, kernel, read_only
from placings.log import MatchLog

_TYPES = (np.int64, np.int64, np.int32, np.float64, np.int32, np.float64, np.float64, np.float64)


class Games(NamedTuple):
    """The columns of a log that the model reads, in the order in which matches were added."""

    team_start: Ints
    row_start: Ints
    player: Ints  # indices into the pool
    day: Floats
    finish: Ints
    place: Floats
    weight: Floats
    home: Floats

    @classmethod
    def of(cls, log: MatchLog, player: Ints, day: Floats) -> "Games":
        weight = log.matches["weight"] if "weight" in log.matches else np.ones(len(log))
        home = log.teams["home"] if "home" in log.teams else np.zeros(log.teams.height)
        layout = (log.team_start, log.row_start, player, day, log.finish, log.place)
        return cls(*map(read_only, (*layout, weight, home), _TYPES))

    def then(self, later: "Games") -> "Games":
        """These matches followed by `later` ones."""
        later = later._replace(
            team_start=later.team_start[1:] + self.team_start[-1],
            row_start=later.row_start[1:] + self.row_start[-1],
        )
        return Games(*map(read_only, map(np.concatenate, zip(self, later, strict=True)), _TYPES))

    def first_rows(self) -> Ints:
        """Where each match's rows start, and where the last one's stop."""
        return self.row_start[self.team_start]


@inline
def _root(parent: Ints, player: int) -> int:
    while parent[player] != player:
        parent[player] = parent[parent[player]]
        player = parent[player]
    return player


@kernel
def label_pools(games: Games, label: Ints) -> None:
    """Give each player the lowest `label` among those that a chain of matches links them to."""
    for match in range(len(games.day)):
        if games.weight[match] > 0:
            first = games.row_start[games.team_start[match]]
            for row in range(first + 1, games.row_start[games.team_start[match + 1]]):
                a, b = _root(label, games.player[first]), _root(label, games.player[row])
                label[max(a, b)] = min(a, b)
    for player in range(len(label)):
        label[player] = label[label[player]]
