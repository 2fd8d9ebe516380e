"""Play the rest of a real event many times."""

from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from placings.arena.estimates import share_error
from placings.errors import count, note
from placings.kernels import Floats, Ints
from placings.log import MatchLog
from placings.ratings.ratings import Ratings
from placings.ratings.system import System
from placings.systems.registry import system_for
from placings.tournament.keys import ROUND_ROBIN
from placings.tournament.outlook.certainty import certainty_of
from placings.tournament.outlook.entrants import entrants_of
from placings.tournament.outlook.races import races_in
from placings.tournament.outlook.standing import Standing
from placings.tournament.runs import Entrants, Plan, Played, play_runs
from placings.tournament.scoreboard import OVER, SEATED, UNIT, Scoreboard, copied
from placings.tournament.scorelines import Scorelines, scorelines_of
from placings.tournament.tables.contest import Progress
from placings.tournament.tables.games import add_bye, read_games
from placings.tournament.tables.knockout import Knockout
from placings.tournament.tables.scorer import Scorer

TITLE = -1  # the last of the goals, which are otherwise the stages
_FEWEST_RUNS = 100  # with some result of a next game, for the chances after it to be given
_SCORED_MATCHES = 300  # the latest, for the usual score of a place


class Playing(NamedTuple):
    """How the rest of an event is played out."""

    system: System | None  # by default the log's own
    runs: int
    seed: int
    executor: Executor

    def rate(self, past: MatchLog) -> Ratings | None:
        return (self.system or system_for(past)).fit(past) if len(past) else None

    def play(self, entrants: Entrants, plan: Plan) -> Played:
        entrants.sample(self.seed, range(0))  # makes its tables, or every thread would at once
        return play_runs(entrants, plan, self.runs, self.seed, "Playing the rest", self.executor)


@dataclass(frozen=True, eq=False)
class Chances:
    """Arrays are by goal and then by team. The goals are the stages, from 0, and the `TITLE`."""

    runs: int
    shares: Floats
    possible: NDArray[np.bool_]  # by the points that are left, however unlikely
    certain: NDArray[np.bool_]
    # `shares` after each of the `RESULTS` of a team's next game; NaN for one that is too rare.
    after_next: Floats

    def is_open(self, goal: int) -> bool:
        """Whether some team may reach it, and may not."""
        return bool((self.possible[goal] != self.certain[goal]).any())


class Rest(NamedTuple):
    """What is left of an event, in which one stage of the format may be several of the board."""

    board: Scoreboard
    stages: list[int]  # for each stage of the board, its number in the format
    passed: NDArray[np.bool_]  # by goal and team: stages that have been played, and it lacks

    @classmethod
    def of(cls, progress: Progress) -> "Rest":
        numbers = [stage.number for stage in progress.stages]
        passed = np.zeros((len(numbers) + 1, len(progress.teams.names)), bool)
        if not isinstance(progress, Knockout):
            board = copied(progress.board)
            _add_byes_to_come(board, progress)
            return cls(board, numbers, passed)
        rounds = np.array(numbers)[:, None]
        passed[:TITLE] = (rounds >= progress.first_round) & (rounds <= progress.reached)
        return cls(*progress.rest(), passed)

    def by_goal(self, by_board: ArrayLike) -> Floats:
        """Shares of the board's stages and its title, as those of the format's."""
        shares = np.zeros(self.passed.shape)
        np.add.at(shares, [*(number - 1 for number in self.stages), TITLE], by_board)
        return np.where(self.passed, 1.0, shares)


def _add_byes_to_come(board: Scoreboard, scorer: Scorer) -> None:
    """In a round robin of an odd number, all rest in turn. If that gives points, all get them."""
    teams, stage = scorer.teams, scorer.stages[0]
    byes = [bye for game in scorer.counted for bye in game.byes]
    if not byes or scorer.format.pairing != ROUND_ROBIN or len(teams.names) % 2 == 0:
        return
    had = Counter(teams.byes[bye.roster[0]] for bye in byes)
    for team in range(len(teams.names)):
        for _ in range(had[team], stage.games or 0):
            add_bye(board, stage, byes[-1].share, [team])


def chances_of(
    standing: Standing, playing: Playing, ratings: Ratings | None = None
) -> Chances | None:
    """None unless it is under way. `ratings` are used if they have just the matches so far."""
    if not (standing.has_chances and standing.contest and standing.progress):
        return None
    past = standing.log.between(0, standing.matches_known(standing.games))
    if ratings is None or len(ratings.log) != len(past):
        ratings = playing.rate(past)
    entrants = entrants_of(standing.contest, standing.progress, ratings)
    rest = Rest.of(standing.progress)
    if (plan := plan_for(rest, standing.progress, past)) is None:
        note(
            "There are no chances: the format has no `points`, and no game has a score yet. "
            "For chances now, give it points by place."
        )
        return None
    played = playing.play(entrants, plan._replace(next_games=_next_games(rest.board)))
    state = f"The event is not over after {count(standing.games, 'game')}"
    if standing.is_round_robin:
        state = (
            f"{standing.name or 'The round robin'} is not over after {standing.games:,} of its "
            f"{standing.games_due:,} games, {standing.format.games} for every two of its "
            f"{len(standing.order)} teams"
        )
    note(
        f"{state}. Chances are from {count(playing.runs, 'run')} of the rest, with ratings from "
        f"{count(len(past), 'match')}."
    )
    shares = rest.by_goal(np.vstack([played.reached[1:] / playing.runs, title_shares(played)]))
    possible, certain = (rest.by_goal(each) > 0 for each in certainty_of(rest.board))
    seen = played.after_next[:, :1]
    after_next = played.after_next[:, 1:] / np.where(seen >= _FEWEST_RUNS, seen, np.nan)
    after_next = np.array([rest.by_goal(each) for each in after_next])
    return Chances(playing.runs, shares, possible, certain, after_next)


def plan_for(rest: Rest, progress: Progress, past: MatchLog) -> Plan | None:
    """None if it is not known what a simulated game should score."""
    if not _give_places_points(rest, progress, past):
        return None
    by_score = any(stage.breaks_ties_by_score for stage in progress.stages)
    return Plan(rest.board, scorelines=scorelines_of(past) if by_score else Scorelines())


def title_shares(played: Played) -> Floats:
    champions = played.outcomes["champion"]
    return np.bincount(champions, minlength=played.reached.shape[1]) / len(champions)


def chance_columns(progress: Progress, chances: Chances) -> pl.DataFrame:
    """For each team, `title` and its chance to reach each later stage, with standard errors."""
    columns: dict[str, Floats] = {}
    for name, goal in goals_by_column(progress).items():
        shares = chances.shares[goal]
        columns |= {name: shares, f"{name}_se": share_error(shares, chances.runs)}
    return pl.DataFrame(columns)


def goals_by_column(progress: Progress) -> dict[str, int]:
    later = progress.stages[1:]
    return {"title": TITLE} | {f"reach_{stage.name}": stage.number - 1 for stage in later}


def _next_games(board: Scoreboard) -> Ints:
    games = np.ones(len(board.teams), np.int64)
    for stage, rules in enumerate(board.stages):
        if board.progress["state"][stage] == SEATED and rules["groups_per_lobby"] > 1:
            [race] = races_in(board, stage)
            games[race.teams] = race.left.clip(min=1)
    return games


def _give_places_points(rest: Rest, progress: Progress, past: MatchLog) -> bool:
    """Where only scores count, a simulated place earns its usual score. False if there is none."""
    for number, own in enumerate(rest.stages, 1):
        stage = progress.stages[own - 1]
        if not stage.awards_points and rest.board.progress["state"][number] != OVER:
            if not len(usual := _usual_scores(past)):
                return False
            rules = rest.board.stages[number]
            places = np.arange(len(rules["points"]) - 1).clip(max=len(usual) - 1)
            rules["points"][1:] = np.rint(usual[places] * UNIT)
            rules["draw"] = rules["points"][1:3].mean() if stage.draw is None else rules["draw"]
    return True


def _usual_scores(past: MatchLog) -> Floats:
    """The mean score of the first team of a game, of the second, and so on."""
    games = read_games(past, np.arange(len(past))[-_SCORED_MATCHES:]) if len(past) else []
    rows = [
        row for game in games for row in enumerate(game.scores[np.argsort(game.places)].tolist())
    ]
    scores = pl.DataFrame(rows, {"place": pl.Int64, "score": pl.Float64}, orient="row").drop_nans()
    return scores.group_by("place").mean().sort("place")["score"].to_numpy()
