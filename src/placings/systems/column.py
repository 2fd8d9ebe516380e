"""A rating that the log already holds, so that any outside system can join a comparison."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from placings.engine import Model
from placings.engine.columns import numbers
from placings.engine.lobby import Lobby, team_sums
from placings.engine.replay import Batch
from placings.errors import PlacingsError, count, note
from placings.kernels import Floats, Record, Records, inline, read_only
from placings.log import MatchLog
from placings.log.statistics import STATISTICS
from placings.ratings.system import System


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    """Read each rating from `lobby.own`, the log's column. An empty cell gets the lobby's mean."""
    total = 0.0
    known = 0
    for seat, player in enumerate(lobby.players):
        player.rating = lobby.own[lobby.first + seat]
        if not np.isnan(player.rating):
            total += player.rating
            known += 1
    for player in lobby.players:
        if np.isnan(player.rating):
            player.rating = total / known if known else 0.0
    for team in lobby.teams:
        rating, _ = team_sums(lobby, team)
        team.strength = rating / (team.stop - team.start)


@inline
def update(settings: Record, lobby: Lobby) -> None:
    """Nothing is learned, since the next match brings its own ratings."""


class _Model(Model):
    live = False

    @cached_property
    def extra_columns(self) -> tuple[str, ...]:
        return (self.system.name,)

    def check(self, log: MatchLog) -> None:
        super().check(log)
        name = self.system.name
        if empty := int(np.isnan(numbers(log, name)).sum()):
            note(f"{name} is empty in {count(empty, 'row')}; each counts as its lobby's mean.")

    def own_arrays(self, batch: Batch, memory: Floats, offsets: Records, seats: int) -> Floats:
        return numbers(batch.log, self.system.name) if batch.log else read_only([], np.float64)


@dataclass(frozen=True, kw_only=True)
class Column(System, model=_Model):
    """A pre-match rating from a column of the log. A team is the mean of its members."""

    name: str = field(metadata={"about": "the column; higher is better"})

    key = "column"
    expect, update = expect, update

    def __post_init__(self) -> None:
        if self.name in ("rank", *STATISTICS):
            raise PlacingsError(
                f"column: {self.name!r} is a result of the match, so it cannot predict it. "
                "Name a column that holds a rating from before the match."
            )
