"""How an event or a season stands: its table, before anything is played out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

import polars as pl

from placings.log import MatchLog
from placings.tournament.fields.fitted import Roster
from placings.tournament.format import Format, stages_of
from placings.tournament.keys import ROUND_ROBIN
from placings.tournament.tables.contest import Contest, Progress, table_of
from placings.tournament.tables.games import Caveat


class Question(NamedTuple):
    """What is asked of a log. `standings` says what these mean."""

    event: str | None = None
    season: str | int | None = None
    division: str | int | None = None
    after: int | None = None
    games: int | None = None
    stage: str | int | None = None
    teams: Mapping[str, Roster] = MappingProxyType({})  # in the order of their seeds


@dataclass(frozen=True, eq=False, kw_only=True)
class Standing:
    """A table that is only a sum of points has no `contest`, and so no end and no chances."""

    name: str  # of the event or season; empty if it has none
    format: Format
    log: MatchLog
    table: pl.DataFrame
    games: int  # that are counted
    caveats: list[Caveat]
    division: str | None = None  # of a season
    of_players: bool = False  # whether partners change, so that each `team` is one player
    contest: Contest | None = None
    progress: Progress | None = None
    order: list[int] = field(default_factory=list)  # the team in each row of the table
    start: int = 0  # how many of the log's matches come before its first

    @property
    def is_over(self) -> bool:
        return self.progress is not None and self.progress.over

    @property
    def is_round_robin(self) -> bool:
        return self.progress is not None and self.format.pairing == ROUND_ROBIN

    @property
    def games_due(self) -> int:
        """In all, if no match point can end it."""
        return sum(stage.lobbies * (stage.games or 0) for stage in stages_of(self.format))

    @cached_property
    def at_the_top(self) -> list[int]:
        """The teams that have first place. With no `progress`, a team's number is its row."""
        table, order = self.table, list(range(len(self.table)))
        if self.progress is not None:  # whose whole table may not be the one that was asked for
            table, order = table_of(self.progress, None)
        return [team for team, rank in zip(order, table["rank"], strict=True) if rank == 1]

    @property
    def champions(self) -> list[int]:
        """The team that has won, once the event is over; or those that nothing separates."""
        return self.at_the_top if self.is_over else []

    @property
    def has_chances(self) -> bool:
        return self.progress is not None and not self.is_over and self.progress.knows_its_teams()

    def matches_known(self, games: int) -> int:
        """How many of the log's matches had been played after so many of its games."""
        assert self.contest is not None
        if not games:
            return self.start
        last = self.contest.games[games - 1]
        return last.rated_before if last.is_awarded else last.rated_before + 1
