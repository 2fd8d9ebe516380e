"""Play a tournament out many times, on any kind of field."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from placings.arena.chance import below, reseed
from placings.jobs import run_jobs
from placings.kernels import Floats, Ints, inline, kernel
from placings.systems.lobby import Record, Records
from placings.tournament.scoring import Sheet, ahead, highest_first, rank_stage, score_game, seat
from placings.tournament.stage import MAX_GAMES, MAX_STAGES, MAX_TEAMS

DICE = np.dtype((np.record, [("chance", np.uint64)]))  # all that the arena's generator needs
_OUTCOME = [
    ("champion", "i2"),  # its number in the field
    ("champion_rank", "i2"),  # by true strength, from 0
    ("games", "i2"),  # with groups that play side by side counted once
    ("qualified", "i2"),  # how many of the best `top` finished in the first `top`
    ("spearman", "f8"),
]
_JOB_SECONDS = 0.05
MAX_RUNS = 10_000_000


class Draw(NamedTuple):
    """The teams of some runs."""

    strength: Floats  # [runs, teams]; the best team has the most
    source: Any  # what the field's `play` needs


class Kernels(NamedTuple):
    """Compiled for one kind of field by `compile_field`."""

    tournaments: Callable[..., None]
    games: Callable[..., None]


class Entrants(Protocol):
    """A field cut to the size of one format. It is sent to the workers."""

    @property
    def teams(self) -> int: ...

    @property
    def seconds(self) -> float:
        """Roughly what one team's game costs. It only sizes the jobs."""

    @property
    def kernels(self) -> Kernels: ...

    def draw(self, seed: int, first: int, runs: int) -> Draw:
        """The teams of the runs from number `first` on. A run's depend on no other run."""


class Plan(NamedTuple):
    """What every run starts from."""

    sheet: Sheet
    stage: int  # the one under way
    seated: bool  # whether its groups are settled; if not, they are drawn by lot
    top: int
    tracked: int  # for how many games of the last stage to count the best team's leads


class Desk(NamedTuple):
    """Room to work in, for one job."""

    sheet: Sheet
    dice: Record
    places: Ints
    kills: Floats
    true_rank: Ints
    outcomes: Records
    leads: Ints  # in how many runs the best team led after each game of the last stage


def keys(seed: int) -> Any:
    """Keys for the games, for the teams and for lots, none of them shared with the arena's own."""
    return np.random.SeedSequence([seed, 0], spawn_key=[1]).generate_state(3, np.uint64)


@inline
def game_number(run: int, stage: int, group: int, game: int) -> int:
    """Each game has its own stream, so formats that are compared meet the same luck."""
    return ((run * MAX_STAGES + stage) * MAX_TEAMS + group) * MAX_GAMES + game


@inline
def shuffle(dice: Record, items: Ints) -> None:
    for last in range(1, len(items)):
        other = below(dice, last + 1)
        items[last], items[other] = items[other], items[last]


@kernel(allocates=False)
def _begin(plan: Plan, desk: Desk, strength: Floats) -> None:
    """Reset the sheet, draw lots, and rank the teams by their true strength."""
    sheet, true_rank = desk.sheet, desk.true_rank
    for team in range(len(strength)):
        sheet.teams[team], sheet.order[team] = plan.sheet.teams[team], plan.sheet.order[team]
    for number in range(len(sheet.groups)):
        sheet.groups[number] = plan.sheet.groups[number]
    # The order also settles ties that the tie-breaks leave, so it must favour nobody.
    if plan.seated:
        for group in sheet.groups[: sheet.stages[plan.stage].groups]:
            shuffle(desk.dice, sheet.order[group.start : group.stop])
    else:
        shuffle(desk.dice, sheet.order)
    highest_first(strength, sheet.spare)
    for rank, team in enumerate(sheet.spare):
        true_rank[team] = rank


@kernel(allocates=False)
def _best_leads(desk: Desk, members: Ints) -> bool:
    sheet, leader = desk.sheet, members[0]
    for member in members:
        if ahead(sheet.stages, sheet.teams[member], sheet.teams[leader]):
            leader = member
    return bool(desk.true_rank[leader] == 0)


@kernel(allocates=False)
def _conclude(desk: Desk, top: int, outcome: Record) -> None:
    order, teams = desk.sheet.order, len(desk.true_rank)
    gaps = qualified = 0
    for position in range(teams):
        true_rank = desk.true_rank[order[position]]
        gaps += (position - true_rank) ** 2
        qualified += max(position, true_rank) < top
    outcome.champion, outcome.champion_rank = order[0], desk.true_rank[order[0]]
    outcome.qualified, outcome.spearman = qualified, 1 - 6 * gaps / (teams**3 - teams)


def compile_field(play: Callable[..., None]) -> Kernels:
    """`play(source, row, members, key, number, places, kills)` plays one game of a field."""

    def games(draw: Draw, members: Ints, key: Any, first: int, places: Ints, kills: Floats) -> None:
        for row in range(len(places)):
            for game in range(places.shape[1]):
                number = game_number(first + row, 0, 0, game)
                play(draw.source, row, members, key[0], number, places[row, game], kills[row, game])

    def tournaments(plan: Plan, desk: Desk, draw: Draw, key: Any, first: int) -> None:
        sheet, final = desk.sheet, len(desk.sheet.stages) - 1
        for row in range(len(draw.strength)):
            reseed(desk.dice, key[2], first + row)
            _begin(plan, desk, draw.strength[row])
            for stage in range(plan.stage, final + 1):
                rules, longest = sheet.stages[stage], 0
                for index in range(rules.groups):
                    group = sheet.groups[index]
                    members = sheet.order[group.start : group.stop]
                    while not group.over:
                        number = game_number(first + row, stage, index, group.played)
                        play(draw.source, row, members, key[0], number, desk.places, desk.kills)
                        score_game(rules, group, sheet.teams, members, desk.places, desk.kills)
                        if stage == final and group.played <= plan.tracked:
                            desk.leads[group.played - 1] += _best_leads(desk, members)
                    longest = max(longest, group.played)
                desk.outcomes[row].games += longest
                rank_stage(sheet, stage)
                if stage < final:
                    still_in = sheet.groups[rules.groups - 1].stop  # a real event may be short
                    seat(sheet, stage + 1, min(rules.advance * rules.groups, still_in))
            _conclude(desk, plan.top, desk.outcomes[row])

    return Kernels(kernel(tournaments, allocates=False), kernel(games, allocates=False))


def play_runs(
    entrants: Entrants, plan: Plan, runs: int, seed: int, label: str, executor: Executor
) -> tuple[Records, Ints]:
    """The outcome of each run, and the count of leads."""
    games = sum(_usual_games(rules) for rules in plan.sheet.stages[plan.stage :])
    play = partial(_play_batch, entrants, plan, seed)
    outcomes, leads = zip(
        *run_jobs(play, batches(entrants, games, runs), label, executor), strict=True
    )
    return np.concatenate(outcomes), np.sum(leads, axis=0)


def batches(entrants: Entrants, games: int, runs: int) -> Iterator[range]:
    """The runs as short jobs. How they are cut changes no result."""
    size = max(1, int(_JOB_SECONDS / (entrants.seconds * entrants.teams * (games + 2))))
    return (range(first, min(first + size, runs)) for first in range(0, runs, size))


def _usual_games(rules: Record) -> int:
    """Enough for the leader to reach any mark on a quarter of a winner's points a game."""
    distance = min(rules["mark"], rules["lead"])
    pace = max(rules["points"][1], rules["kill_points"], 1) / 4
    return int(min(rules["games"], rules["after"] + distance / pace + 1))


def _play_batch(entrants: Entrants, plan: Plan, seed: int, runs: range) -> tuple[Records, Ints]:
    # Fresh copies: arrays that have crossed a network may be read-only or out of alignment.
    plan = plan._replace(sheet=Sheet._make(map(np.array, plan.sheet)))
    desk = Desk(
        Sheet._make(map(np.array, plan.sheet)),
        np.zeros(1, DICE)[0],
        np.empty(entrants.teams, np.int32),
        np.zeros(entrants.teams),
        np.empty(entrants.teams, np.int32),
        np.zeros(len(runs), _OUTCOME),
        np.zeros(plan.tracked, np.int64),
    )
    draw = entrants.draw(seed, runs.start, len(runs))
    entrants.kernels.tournaments(plan, desk, draw, keys(seed), runs.start)
    return desk.outcomes, desk.leads


def play_games(
    entrants: Entrants, games: int, seed: int, runs: range
) -> tuple[Floats, Ints, Floats]:
    """Strengths by run and team, then places and kills by run, game and team, in one lobby."""
    draw = entrants.draw(seed, runs.start, len(runs))
    shape = len(runs), games, entrants.teams
    places, kills = np.empty(shape, np.int32), np.zeros(shape)
    members = np.arange(entrants.teams, dtype=np.uint32)
    entrants.kernels.games(draw, members, keys(seed), runs.start, places, kills)
    return draw.strength, places, kills
