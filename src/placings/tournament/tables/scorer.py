"""Follow a real event through a format. The log, not the rules, says who plays whom."""

from collections.abc import Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from placings.errors import PlacingsError, count, note
from placings.tournament.bracket import entries, is_bracket
from placings.tournament.format import Format, stages_of
from placings.tournament.keys import MAX_TEAMS, ROUND_ROBIN
from placings.tournament.scoreboard import NOBODY, OVER, SEATED, WAITING, new_scoreboard
from placings.tournament.stage import Stage
from placings.tournament.tables.from_python import enter, qualifiers, rank_stage, seat
from placings.tournament.tables.games import Misfit, PlayedGame, add_bye, add_game
from placings.tournament.tables.schedule import PairSchedule, Schedule
from placings.tournament.tables.teams import EventTeams


class Venue(NamedTuple):
    """Where a game was played."""

    stage: Stage
    lobby: int  # its number within the stage


class Scorer:
    """Takes an event's games in turn, and leaves a scoreboard from which the rest can be played."""

    def __init__(self, format: Format, teams: EventTeams) -> None:
        if (size := len(teams.names)) > MAX_TEAMS:
            raise PlacingsError(
                f"This event has {size:,} teams, and at most {MAX_TEAMS:,} can play. "
                "Choose one event with --event, or its rows with --where."
            )
        self.format, self.teams, self.stages = format, teams, stages_of(format)
        self.board = new_scoreboard(self.stages, size)
        self.board.order[0] = NOBODY
        # Everybody is in a round robin from the start.
        seeds = list(range(size)) if format.pairing == ROUND_ROBIN else teams.seeds
        self.board.order[0, : len(seeds)] = seeds
        self.counted: list[PlayedGame] = []
        self.venues: list[Venue] = []  # of the games that are counted
        self.strangers = 0  # how many teams have played in a stage that they had no place in
        schedule = PairSchedule if format.pairing == ROUND_ROBIN else Schedule
        self.schedules = {stage: schedule(stage) for stage in self.stages}
        self.entered: dict[Stage, list[int]] = {}  # for each stage that has been seated
        self.unseeded: dict[Stage, list[int]] = {stage: [] for stage in self.stages}
        self.at_end: dict[Stage, np.ndarray] = {}  # the teams' records when a stage was over

    @property
    def over(self) -> bool:
        return self.state(self.stages[-1]) == OVER

    def state(self, stage: Stage) -> int:
        return int(self.board.progress["state"][stage.number])

    def sources(self, stage: Stage) -> np.ndarray:
        """The board's entries by which teams enter `stage`."""
        rules = self.board.stages[stage.number]
        entries = self.board.entries[rules["entry_start"] : rules["entry_stop"]]
        return entries[entries["enters"] == 1]  # type: ignore[no-any-return]

    def lobbies(self, stage: Stage) -> np.ndarray:
        start = self.board.stages["lobby_start"][stage.number]
        return self.board.lobbies[start : start + stage.lobbies]  # type: ignore[no-any-return]

    def line_up(self, stage: Stage) -> list[int]:
        """The teams that are in `stage`, or have earned a place in it so far."""
        if stage in self.entered:
            return self.entered[stage]
        return list(self.board.spare[: qualifiers(self.board, stage.number)].tolist())

    def games_in(self, venue: Venue) -> list[int]:
        """Which of the counted games a lobby has had."""
        return [index for index, each in enumerate(self.venues) if each == venue]

    def lobby_in_words(self, venue: Venue) -> str:
        """Such as `The lobby that began with match '7' has had 5 of its 6 games`."""
        games, due = self.games_in(venue), venue.stage.games
        had = f"{len(games)} of its {count(due, 'game')}" if due else count(len(games), "game")
        return f"The lobby that began with match {self.counted[games[0]].match!r} has had {had}"

    def score(self, games: Sequence[PlayedGame]) -> None:
        """`games` are the event's from its first. Those that have been counted are passed over."""
        pairs = zip(games, self.teams.members, strict=False)
        for game, teams in islice(pairs, len(self.counted), None):
            if self.over:
                break
            stage = self._stage_for(teams)
            lobby = self._admit(stage, teams, game.match)
            if not game.has_places:
                self._refuse_unknown_winner(Venue(stage, lobby), game, teams)
            first = self.board.stages["lobby_start"][stage.number]
            add_game(self.board, stage, first + lobby, game, teams)
            self._add_byes(stage, game)
            self.counted.append(game)
            self.venues.append(Venue(stage, lobby))
            if self.lobbies(stage)["over"].all():
                self._close(stage)
        for stage in self.stages:
            if self.state(stage) == SEATED and self.schedules[stage].first_teams:
                self._lay_out(stage)

    def _add_byes(self, stage: Stage, game: PlayedGame) -> None:
        for bye in game.byes:
            team = self.teams.byes[bye.roster[0]]
            if not self.board.teams["stage"][team]:  # it has had no game yet
                enter(self.board, stage.number, np.array([team], np.uint32))
                self.entered[stage].append(team)
                self.unseeded[stage].append(team)
            add_bye(self.board, stage, bye.share, [team])

    def foresee(self, whole: "Scorer") -> None:
        """Take from a later look at the event where teams start, which was known before it."""
        for stage, same in zip(self.stages, whole.stages, strict=True):
            if len(seeds := self._seeds(stage)) == len(self.sources(stage)):
                for teams in whole.schedules[same].first_teams.values():
                    self._admit(stage, teams, "")
            else:
                byes = whole.unseeded[same][: len(seeds)]
                self.board.order[0, seeds[: len(byes)]] = byes

    def knows_its_teams(self) -> bool:
        """Whether every group still to play, and every seed still to enter, has its teams."""
        for stage in self.stages:
            seeds = self._seeds(stage)
            if self.state(stage) == SEATED:
                sizes = np.diff(self.board.bounds[stage.number, : stage.groups + 1])
                if sizes.min() < 2 - stage.round_robin and self.schedules[stage].first_teams:
                    return False
            elif self.state(stage) == WAITING and (self.board.order[0, seeds] == NOBODY).any():
                return False
        return True

    def _seeds(self, stage: Stage) -> np.ndarray:
        """The seeds, from 0, that start in `stage`."""
        sources = self.sources(stage)
        return sources["place"][sources["source"] == 0]  # type: ignore[no-any-return]

    def _stage_for(self, teams: list[int]) -> Stage:
        """Of the stages that can be played now, the one that most of `teams` are in."""

        def fit(stage: Stage) -> tuple[int, bool]:
            room = len(self._seeds(stage)) and not self.schedules[stage].full
            return len(set(teams).intersection(self.line_up(stage))), bool(room)

        over = self.board.progress["state"] == OVER
        ready = [
            s for s in self.stages if not over[s.number] and over[self.sources(s)["source"]].all()
        ]
        return max(ready, key=fit) if ready[1:] else ready[0]

    def _admit(self, stage: Stage, teams: list[int], match: str) -> int:
        """Bring `teams` into `stage`, and return their lobby's number within it."""
        if stage not in self.entered:
            self._settle_ties(stage, teams)
            self._seat(stage)
        records = self.board.teams
        others = [team for team in teams if records["stage"][team] != stage.number]
        welcome = len(self._seeds(stage)) and not self.teams.seeds
        new = [team for team in others if welcome and not records["stage"][team]]
        # A few teams may stand in for others, but many mean that this is another stage's game.
        many = is_bracket(self.stages) and len(others) - len(new) > max(1, len(teams) // 4)
        elsewhere = (
            many or self._are_due_later(stage, others) or self._are_those_who_go_on(stage, teams)
        )
        lobby = None if elsewhere else self.schedules[stage].add(teams)
        if lobby is None or self.lobbies(stage)["over"][lobby]:
            raise self._misfit(stage, lobby, match)
        self.strangers += len(others) - len(new)
        for team in sorted(set(others).difference(new)):
            why = "did not qualify for" if records["stage"][team] else "is not listed for"
            note(f"{self.teams.names[team]!r} {why} {stage.title}, but plays in it.")
        enter(self.board, stage.number, np.array(others, np.uint32))
        self.entered[stage] += others
        self.unseeded[stage] += new
        return lobby

    def _are_due_later(self, stage: Stage, teams: list[int]) -> bool:
        """Whether two or more of `teams` have earned a place in a stage after this one."""
        later = (each for each in self.stages[stage.number :] if self.state(each) == WAITING)
        return len(teams) > 1 and any(len({*teams} & {*self.line_up(each)}) > 1 for each in later)

    def _are_those_who_go_on(self, stage: Stage, teams: list[int]) -> bool:
        """Whether a stage's only lobby has shrunk to the size of the next stage."""
        first = self.schedules[stage].first_teams.get(0, [])
        if stage.lobbies > 1 or stage is self.stages[-1] or 4 * len(teams) > 3 * len(first):
            return False
        return len(teams) == len(entries(self.stages, 0)[stage.number])

    def _misfit(self, stage: Stage, lobby: int | None, match: str) -> Misfit:
        groups, games = count(stage.groups, "group"), count(stage.games or 0, "game")
        if stage.round_robin:
            how = f"every {stage.groups_per_lobby} of {groups} meet for {games}"
        else:
            how = f"{groups} play apart" if stage.groups > 1 else "other teams play"
        begun = dict.fromkeys(self.venues)
        short = [venue for venue in begun if not self.lobbies(venue.stage)["over"][venue.lobby]]
        unplayed = int((self.lobbies(stage)["played"] == 0).sum())
        if short:
            cause = (
                f"{self.lobby_in_words(short[0])}, and a stage must finish before its teams go on. "
                "Add any game that is missing from the log"
            )
        elif lobby is not None:
            cause = f"{self.lobby_in_words(Venue(stage, lobby))}. Remove any that is there twice"
        else:
            cause = (
                f"{count(unplayed, 'lobby', 'lobbies')} of that stage must still play before its "
                "teams go on. Add any games that are missing from the log"
            )
        return Misfit(
            f"Match {match!r} does not fit {stage.title} of {self.format.name}, where {how}. "
            f"{cause}, or correct the format's groups, games and places."
        )

    def _refuse_unknown_winner(self, venue: Venue, game: PlayedGame, teams: list[int]) -> None:
        """A team on match point may have won this game, if it scored what a winner must."""
        mark = self.lobbies(venue.stage)["mark"][venue.lobby]
        may_have_won = game.scores >= next(iter(venue.stage.points), -np.inf)
        for index in np.flatnonzero((self.board.teams["points"][teams] >= mark) & may_have_won):
            raise Misfit(
                f"{self.teams.names[teams[index]]!r} is on match point in match {game.match!r}, "
                "which has scores and no places. The top scorer need not be the winner, so it is "
                "not known whether that game decided it. Add a column of places, for that game "
                "and any later ones."
            )

    def _settle_ties(self, stage: Stage, teams: list[int]) -> None:
        """Where teams ended level on points, whoever plays next won the event's own tie-break."""
        expected, records = self.line_up(stage), self.board.teams
        absent = [team for team in expected if team not in teams and stage.lobbies == 1]
        for team, rival in product(set(teams).difference(expected), list(absent)):
            source, level = records["stage"][team], records["points"][[team, rival]]
            order = self.board.order[source, : self.board.progress["teams"][source]]
            rivals = source and source == records["stage"][rival] and {team, rival} <= set(order)
            if rivals and rival in absent and level[0] == level[1] and team not in expected:
                one, other = order == team, order == rival
                order[one], order[other] = rival, team
                records["position"][[team, rival]] = records["position"][[rival, team]]
                expected.append(team)
                absent.remove(rival)
                names = self.teams.names[team], self.teams.names[rival]
                note(
                    f"{names[0]!r} and {names[1]!r} were level on points. {names[0]!r} plays in "
                    f"{stage.title}, so they change places, whatever the format's tie-breaks say."
                )

    def _seat(self, stage: Stage) -> None:
        seat(self.board, stage.number)
        seated = self.board.progress["teams"][stage.number]
        self.entered[stage] = self.board.order[stage.number, :seated].tolist()

    def _lay_out(self, stage: Stage) -> None:
        """Put the groups that the games have shown on the board."""
        board, schedule = self.board, self.schedules[stage]
        inside = [
            team for team in self.entered[stage] if board.teams["stage"][team] == stage.number
        ]
        groups = schedule.groups(inside)
        seated = [team for group in groups for team in group]
        board.order[stage.number, : len(seated)] = seated
        board.bounds[stage.number, 1 : stage.groups + 1] = np.cumsum([*map(len, groups)])
        board.progress["teams"][stage.number] = len(seated)
        board.teams["position"][seated] = 0
        board.teams["position"][sorted(set(inside).difference(seated))] = MAX_TEAMS
        # Lobbies that each hold a part of the teams are a round robin, which the format left out.
        in_turn = stage.lobbies == 1 and stage.fixed and 3 * schedule.largest <= 2 * len(seated)
        self.lobbies(stage)["seats"] = schedule.largest if in_turn else 0

    def _close(self, stage: Stage) -> None:
        self._lay_out(stage)
        rank_stage(self.board, stage.number)
        self.at_end[stage] = self.board.teams.copy()
        if not self.over and not is_bracket(self.stages):
            self._seat(self.stages[stage.number])
