"""The matches behind whole-history ratings, which are kept so that more can be added."""

from typing import Any, NamedTuple

import numpy as np

from placings.kernels import Floats, Ints, read_only
from placings.log import MatchLog
from placings.log.handicaps import advantages

# Kernels compile once for each mix of types, so every column is given the same type each time.
_TYPES = {
    "team_start": np.int64,
    "row_start": np.int64,
    "player": np.int32,
    "day": np.float64,
    "finish": np.int32,
    "place": np.float64,
    "weight": np.float64,
    "home": np.float64,
    "head_start": np.float64,
}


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
    head_start: Floats  # each team's handicap in Go, as log-odds

    @classmethod
    def of(cls, log: MatchLog, player: Ints, day: Floats, stone: float) -> "Games":
        """The matches of `log`, with this pool index for each row and this day for each match.

        `stone` is what a stone of handicap is worth, as log-odds.
        """
        home, stones = advantages(log.teams)
        return _typed(
            team_start=log.team_start,
            row_start=log.row_start,
            player=player,
            day=day,
            finish=log.finish,
            place=log.place,
            weight=log.matches["weight"] if "weight" in log.matches else np.ones(len(log)),
            home=home if len(home) else np.zeros(log.teams.height),
            head_start=stone * stones if len(stones) else np.zeros(log.teams.height),
        )

    def then(self, later: "Games") -> "Games":
        """These matches followed by `later` ones."""
        later = later._replace(
            team_start=later.team_start[1:] + self.team_start[-1],
            row_start=later.row_start[1:] + self.row_start[-1],
        )
        joined = {
            name: np.concatenate([getattr(self, name), getattr(later, name)])
            for name in self._fields
        }
        return _typed(**joined)

    def first_rows(self) -> Ints:
        """Where each match's rows start, and where the last one's stop."""
        return self.row_start[self.team_start]


def _typed(**columns: Any) -> Games:
    return Games(**{name: read_only(column, _TYPES[name]) for name, column in columns.items()})
