"""An event's format, teams and games, from which it can be scored up to any of them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from placings.errors import PlacingsError, without_notes
from placings.tournament.bracket import is_bracket, teams_needed
from placings.tournament.fields.fitted import Roster
from placings.tournament.format import Format, stages_of
from placings.tournament.keys import KNOCKOUT
from placings.tournament.stage import Stage
from placings.tournament.tables.games import PlayedGame
from placings.tournament.tables.knockout import Knockout
from placings.tournament.tables.ranking import event_table
from placings.tournament.tables.scorer import Scorer
from placings.tournament.tables.spelling import Names
from placings.tournament.tables.teams import EventTeams, event_teams

Progress = Scorer | Knockout  # an event after some of its games


@dataclass(frozen=True, eq=False)
class Contest:
    """Who starts where is known before an event, so games that are not counted may tell it."""

    format: Format
    teams: EventTeams
    games: list[PlayedGame]  # all that the teams are known from
    listed: Mapping[str, Roster]

    def after(self, counted: int) -> Progress:
        if self.format.pairing == KNOCKOUT:
            return Knockout(self.format, self.teams, self.games, counted)
        scorer = Scorer(self.format, self.teams)
        if counted < len(self.games) and not self.format.pairing:
            scorer.foresee(self._whole)
        scorer.score(self.games[:counted])
        return scorer

    def step_by_step(self, points: Iterable[int]) -> Iterator[Progress]:
        """As `after`, for rising numbers of games. Each holds only until the next is asked for."""
        scorer = None
        for counted in points:
            if isinstance(scorer, Scorer):
                scorer.score(self.games[:counted])
            else:
                scorer = self.after(counted)
            yield scorer

    @cached_property
    def _whole(self) -> Scorer:
        whole = Scorer(self.format, self.teams)
        with without_notes(), suppress(PlacingsError):  # `after` refuses a misfit that it counts
            whole.score(self.games)
        return whole

    def check_names(self) -> None:
        """Refuse a team under two names, and more teams than a bracket has room for."""
        names, stages = Names(self.games, self.teams), stages_of(self.format)
        names.check_listed()
        if self.format.pairing == KNOCKOUT:
            names.check_knockout()
            return
        names.check_lobbies()
        if is_bracket(stages) and (room := teams_needed(stages)):
            self._check_room(names, room)

    def _check_room(self, names: Names, room: int) -> None:
        whole, first = self._whole, self._whole.stages[0]
        if len(whole.counted) < len(self.games) and not whole.over:
            return  # a game does not fit, and that refusal says more
        names.check_number(room, f"{self.format.name} is for")
        if first.lobby and list(whole.entered) == [first]:
            room = whole.schedules[first].groups_seen * first.lobby // first.groups_per_lobby
            names.check_number(room, f"Under {self.format.name}, the groups that have played hold")


def table_of(progress: Progress, only: Stage | None) -> tuple[pl.DataFrame, list[int]]:
    """The table of the whole event, or of one stage, and the team in each of its rows."""
    return progress.table(only) if isinstance(progress, Knockout) else event_table(progress, only)


def contest_of(
    format: Format, games: list[PlayedGame], counted: int, listed: Mapping[str, Roster]
) -> Contest:
    """With the first `counted` games, or all of them if those do not show who is in the event."""
    needs_all = format.pairing == KNOCKOUT or not (counted or listed)
    if not (needs_all or listed) and is_bracket(stages_of(format)):
        with without_notes(), suppress(PlacingsError):
            scorer = Scorer(format, event_teams(games[:counted], listed))
            scorer.score(games[:counted])
            needs_all = not scorer.knows_its_teams()
    known = games if needs_all else games[:counted]
    contest = Contest(format, event_teams(known, listed), known, listed)
    if not (listed or format.pairing):
        entries = Scorer(format, contest.teams).board.entries
        if entries["head_start"][entries["source"] == 0].any():
            raise PlacingsError(
                f"{format.name} gives a head start by seed, and a log does not say who was seeded "
                "where. List the teams in the order of their seeds with --teams."
            )
    return contest
