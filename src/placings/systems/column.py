"""A rating that the log already holds, so that any outside system can join a comparison."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, note
from placings.kernels import Floats, Ints, inline, read_only
from placings.log import MatchLog
from placings.systems.lobby import Lobby, Record, team_sums
from placings.systems.replay import Columns
from placings.systems.system import System

_RESULTS = ("rank", "kills", "damage", "score")


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    total, known = 0.0, 0
    for seat, player in enumerate(lobby.players):
        player.rating = lobby.stats[seat].given
        if not np.isnan(player.rating):
            total, known = total + player.rating, known + 1
    for player in lobby.players:
        if np.isnan(player.rating):
            player.rating = total / max(known, 1)
    for team in lobby.teams:
        team.strength = team_sums(lobby, team)[0] / (team.stop - team.start)


@inline
def update(settings: Record, lobby: Lobby) -> None:
    """The next match brings its own ratings."""


@dataclass(frozen=True, kw_only=True)
class Column(System):
    """A pre-match rating from a column of the log. A team is the mean of its members."""

    name: str = field(metadata={"about": "the column; higher is better"})

    key = "column"
    expect, update = expect, update

    def __post_init__(self) -> None:
        if self.name in _RESULTS:
            raise PlacingsError(
                f"column: {self.name!r} is a result of the match, so it cannot predict it. "
                "Name a column that holds a rating from before the match."
            )

    def _extra_columns(self) -> tuple[str, ...]:
        return (self.name,)

    def _check(self, log: MatchLog) -> None:
        super()._check(log)
        if empty := int(np.isnan(self._given_ratings(log)).sum()):
            note(f"{self.name} is empty in {count(empty, 'row')}; each counts as its lobby's mean.")

    def _columns(self, log: MatchLog, player: Ints, days: Floats) -> Columns:
        return super()._columns(log, player, days)._replace(given=self._given_ratings(log))

    def _given_ratings(self, log: MatchLog) -> Floats:
        if self.name not in log.rows:
            raise PlacingsError(
                f"The log has no column {self.name!r}. If the file has one, "
                f"read it with placings.read(..., keep=[{self.name!r}])."
            )
        written = log.rows[self.name]
        values = written.cast(pl.Float64, strict=False)
        bad = written.is_not_null() & (values.is_null() | values.is_infinite())
        if bad.any():
            row = int(bad.arg_true()[0])
            raise PlacingsError(
                f"{self.name} is {written[row]!r} for {log.players['player'][int(log.player[row])]}"
                f" in match {log.matches['match'][int(log.match_of_row()[row])]!r}. "
                "Give a number, or leave it empty."
            )
        return read_only(values.to_numpy(), np.float64)
