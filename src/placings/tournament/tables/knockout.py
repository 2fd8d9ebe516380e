"""Follow a real knockout. The log says who meets whom, and its ties may come in any order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from placings.errors import count, note
from placings.tournament.format import Format, sized, stages_of
from placings.tournament.scoreboard import UNIT, Scoreboard, new_scoreboard
from placings.tournament.stage import Stage
from placings.tournament.tables.from_python import enter, seat
from placings.tournament.tables.games import LIST_THE_TEAMS, Misfit, PlayedGame, add_game
from placings.tournament.tables.ranking import Figures, best_first, points_table, whole_numbers
from placings.tournament.tables.seasons import endless
from placings.tournament.tables.teams import EventTeams


@dataclass(eq=False)
class Tie:
    """Two teams, and the games that they play for one place in the next round."""

    teams: list[int]
    round: int = 0  # from 1
    games: list[tuple[PlayedGame, list[int]]] = field(default_factory=list)  # each with its teams
    winner: int | None = None
    points: tuple[float, ...] = ()  # beside `teams`


class Knockout:
    """The ties that have been played or begun, and the round that each team has reached."""

    def __init__(
        self, format: Format, teams: EventTeams, games: Sequence[PlayedGame], counted: int
    ) -> None:
        """Games after the first `counted` only tell who is in the cup, and who has a bye."""
        self.teams, self.counted = teams, list(games[:counted])
        every, size = _ties_in(games, teams), len(teams.names)
        has_second_round, needs_no_byes = size < 2 * len(every), size.bit_count() == 1 and size > 2
        self._is_whole = bool(teams.seeds) or has_second_round or needs_no_byes
        # If only a part of the first round has been seen, none of its games is taken for a bye's.
        self.format = sized(format, size if self._is_whole else 1 << size.bit_length())
        self.stages = stages_of(self.format)
        self.first_round = self._first_rounds(every)
        self.reached = list(self.first_round)  # for each team, its latest round
        self.ties: list[Tie] = []
        self._out: set[int] = set()
        self._decide(_ties_in(self.counted, teams))

    @property
    def over(self) -> bool:
        return self.champion is not None

    @property
    def champion(self) -> int | None:
        return next((tie.winner for tie in self.ties if tie.round == len(self.stages)), None)

    def knows_its_teams(self) -> bool:
        return self._is_whole

    def is_in(self, team: int) -> bool:
        return team not in self._out

    def waiting(self, round: int) -> list[int]:
        """The teams that have a place in a round, and have not begun their tie."""
        busy = {team for tie in self.ties if tie.round == round for team in tie.teams}
        return [team for team, at in enumerate(self.reached) if at == round and team not in busy]

    def _first_rounds(self, ties: list[Tie]) -> list[int]:
        """For each team 1, or 2 if it has a bye. Two teams with byes may meet each other."""
        size, seeds, room = len(self.teams.names), self.teams.seeds, 2 * self.stages[0].groups
        playing, unsure = set[int](), []
        for branch in _branches(ties):
            most = max(branch.values())
            earliest = [team for team, rounds in branch.items() if rounds == most]
            if len(earliest) < len(branch):  # the others had byes
                playing.update(earliest)
            else:
                unsure.append(earliest)
        # Otherwise the best seeds have the byes, or else those that play last.
        seen = {team for tie in ties for team in tie.teams}
        unsure += [[team] for team in seeds[::-1] if team not in seen]
        unsure.sort(key=set(seeds[: size - room]).issuperset)
        # If that leaves too many byes, a game does not fit, and `_check_round` will name it.
        unsure += [[team] for team in range(size)]
        for teams in unsure:
            if len(playing.union(teams)) <= room:
                playing.update(teams)
        return [1 if team in playing else 2 for team in range(size)]

    def _decide(self, ties: list[Tie]) -> None:
        board = new_scoreboard(
            [replace(self.stages[-1], number=1, sources=None)], len(self.reached)
        )
        latest: dict[int, Tie] = {}
        for tie in ties:
            match = tie.games[0][0].match
            if self._is_for_third_place(tie, latest, is_last=tie is ties[-1]):
                note(f"Match {match!r} is for third place, and is left out.")
                for team in filter(self.is_in, tie.teams):  # its semi-final was drawn
                    [rival] = set(latest[team].teams) - {team}
                    self._settle(latest[team], rival)
                continue
            for team in tie.teams:
                if team in latest:
                    self._go_on(latest[team], team, match)
            tie.round = self.reached[tie.teams[0]]
            self._check_round(tie, match)
            self.ties.append(tie)
            latest |= dict.fromkeys(tie.teams, tie)
            self._play(board, tie)

    def _is_for_third_place(self, tie: Tie, latest: dict[int, Tie], is_last: bool) -> bool:
        """If both semi-finals were drawn, only a final that follows can show it."""
        for team in tie.teams:
            before = latest.get(team)
            if before is None or before.round != len(self.stages) - 1 or before.winner == team:
                return False
        return not (is_last and all(map(self.is_in, tie.teams)))

    def _go_on(self, tie: Tie, team: int, match: str) -> None:
        """Of two teams that were level, the one that plays on has won on penalties, or by lot."""
        if tie.winner is None and len(set(tie.points)) == 1:
            self._settle(tie, team)
        if tie.winner != team:
            last, name = tie.games[-1][0].match, self.teams.names[team]
            what = "had not won its tie by" if tie.winner is None else "went out in"
            raise Misfit(
                f"Match {match!r} does not fit {self.format.name}: {name!r} {what} match {last!r}. "
                "Correct that result, or add any game that is missing."
            )

    def _check_round(self, tie: Tie, match: str) -> None:
        rounds = [self.reached[team] for team in tie.teams]
        taken = sum(other.round == tie.round for other in self.ties)
        if rounds[0] != rounds[1] or taken == self.stages[tie.round - 1].groups:
            where = [
                f"{self.teams.names[team]!r} has reached the {self.stages[at - 1].name}"
                for team, at in zip(tie.teams, rounds, strict=True)
            ]
            raise Misfit(
                f"Match {match!r} does not fit a knockout of {count(len(self.reached), 'team')}: "
                f"{' and '.join(where)}. Add any game that is missing, with +/- or -/+ for a "
                f"walkover. If some teams have not played yet, {LIST_THE_TEAMS}."
            )

    def _play(self, board: Scoreboard, tie: Tie) -> None:
        stage = replace(self.stages[-1], number=1)
        enter(board, 1, np.array(tie.teams, np.uint32))
        board.lobbies[0] = (0, 0, 0, 0, board.stages["mark"][1])
        for game, teams in tie.games:
            if board.lobbies["won"][0]:
                raise Misfit(
                    f"Match {game.match!r} does not fit {self.format.name}: its teams' tie was "
                    "over. Remove it if it is there twice. For best of three, write "
                    "match_point = 1 in the format."
                )
            add_game(board, stage, 0, game, teams)
        tie.points = tuple(board.teams["points"][tie.teams] / UNIT)
        leader, other = best_first(board, tie.teams)
        is_ahead = best_first(board, [other, leader])[0] == leader  # teams that are level stay put
        if board.lobbies["over"][0] and is_ahead:
            self._settle(tie, leader)

    def _settle(self, tie: Tie, winner: int) -> None:
        tie.winner = winner
        self._out.update(team for team in tie.teams if team != winner)
        self.reached[winner] = min(tie.round + 1, len(self.stages))

    def table(self, only: Stage | None) -> tuple[pl.DataFrame, list[int]]:
        """Teams by how far they got, with all their games or one round's; and their order."""
        stage, size = replace(endless(self.stages[-1]), number=1), len(self.reached)
        board = new_scoreboard([stage], size)
        enter(board, 1, np.arange(size, dtype=np.uint32))
        for tie in self.ties:
            for game, teams in tie.games if only is None or tie.round == only.number else ():
                add_game(board, stage, 0, game, teams)
        teams = list(range(size))
        furthest = [self.reached[team] + self.is_in(team) / 2 for team in teams]
        if only:
            teams = [t for t in teams if self.first_round[t] <= only.number <= self.reached[t]]
            furthest = [min(each, only.number + 1.0) for each in furthest]
        order = sorted(teams, key=lambda team: -furthest[team])
        table = points_table(board, order, self.teams.names, Figures.of(stage, self.counted))
        ranks = pl.Series([furthest[team] for team in order]).rank("min", descending=True)
        table = table.with_columns(rank=ranks.cast(pl.Int64))
        if not only:
            rounds = [self.stages[self.reached[team] - 1].name for team in order]
            table = table.with_columns(stage=pl.Series(rounds))
        return whole_numbers(table), order

    def rest(self) -> tuple[Scoreboard, list[int]]:
        """A board for the ties that are left, and the round that each of its stages is part of.

        The log does not say who meets whom next, so the ties that have not begun are drawn by lot.
        """
        if len(self.teams.seeds) == len(self.reached) and not self.ties:
            board = new_scoreboard(self.stages, len(self.reached))
            board.order[0] = self.teams.seeds
            return board, [stage.number for stage in self.stages]
        stages: list[Stage] = []
        rounds, seeds, winners = list[int](), list[int](), dict[str, object]()
        begun: dict[int, list[Tie]] = {}

        def add(round: Stage, teams: list[int], earlier: dict[str, object], by_lot: bool) -> None:
            places = f"{len(seeds) + 1}-{len(seeds) + len(teams)}"
            sources = ({"seeds": places} if teams else {}) | earlier
            size = len(teams) + sum(stages[int(name) - 1].groups for name in earlier)
            if size:
                stage = replace(round, number=len(stages) + 1, name=str(len(stages) + 1))
                stages.append(replace(stage, sources=sources, groups=size // 2, seeded=not by_lot))
                seeds.extend(teams)
                rounds.append(round.number)

        for round in self.stages:
            before = len(stages)
            if ties := [t for t in self.ties if t.round == round.number and t.winner is None]:
                # Seeds are dealt to groups as 1 2 3 3 2 1.
                pairs = [tie.teams[0] for tie in ties] + [tie.teams[1] for tie in ties[::-1]]
                add(round, pairs, {}, by_lot=False)
                begun[len(stages)] = ties
            add(round, self.waiting(round.number), winners, by_lot=True)
            winners = {stage.name: f"1-{stage.groups}" for stage in stages[before:]}
        board = new_scoreboard(stages, len(self.reached))
        board.order[0, : len(seeds)], board.progress["teams"][0] = seeds, len(seeds)
        for number, ties in begun.items():
            seat(board, number)
            for lobby, tie in enumerate(ties, board.stages["lobby_start"][number]):
                for game, teams in tie.games:
                    add_game(board, stages[number - 1], lobby, game, teams)
        return board, rounds


def _ties_in(games: Sequence[PlayedGame], teams: EventTeams) -> list[Tie]:
    """Two teams' games are one tie until either of them meets another."""
    ties: list[Tie] = []
    latest: dict[int, Tie] = {}
    for game, members in zip(games, teams.members, strict=False):
        if not game.two_sided:
            raise Misfit(
                f"Match {game.match!r} has {len(members)} teams, and a knockout is for games of "
                "two. Give a format with stages for larger lobbies."
            )
        one, other = (latest.get(team) for team in members)
        if one is None or one is not other:
            ties.append(one := Tie(members))
            latest |= dict.fromkeys(members, one)
        one.games.append((game, members))
    return ties


def _branches(ties: list[Tie]) -> list[dict[int, int]]:
    """The parts of the bracket that have met, in the order in which they began.

    Each has, for each of its teams, how many rounds before the part's last tie it came in.
    """
    branch_of: dict[int, dict[int, int]] = {}
    for tie in ties:
        one, other = (branch_of.get(team, {team: -1}) for team in tie.teams)
        if one is not other:  # the final and a game for third place join the same two parts
            joined = {team: rounds + 1 for team, rounds in (one | other).items()}
            branch_of |= dict.fromkeys(joined, joined)
    return list({id(branch): branch for branch in branch_of.values()}.values())
