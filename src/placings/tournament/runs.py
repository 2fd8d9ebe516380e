"""Play a tournament out many times, on any kind of field."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from placings.arena.game import shuffle
from placings.jobs import run_jobs
from placings.kernels import Floats, Ints, Record, Records, inline, kernel, record
from placings.random_numbers import GENERATOR, Stream, reseed, stream_key
from placings.tournament.keys import MAX_GAMES, MAX_STAGES, MAX_TEAMS
from placings.tournament.scoreboard import OVER, SEATED, Scoreboard, in_one_block
from placings.tournament.scorelines import Scorelines, add_scoreline
from placings.tournament.scoring import ahead, highest_first, rank_stage, score_game
from placings.tournament.seating import fewest_games_first, fill_lobby, seat

_OUTCOME = record(
    [
        ("champion", "i2"),  # its number in the field
        ("champion_rank", "i2"),  # by true strength, from 0
        ("games", "i2"),  # the most that a team can play
        ("qualified", "i2"),  # how many of the best `top` finished in the first `top`
        ("spearman", "f8"),
    ]
)
_JOB_SECONDS = 0.05
MAX_RUNS = 10_000_000
# How a team's next game goes. In a larger lobby a middling result is the rest of the top half.
WIN, MIDDLING, POOR = RESULTS = range(3)


class Entrants(Protocol):
    """A field cut to the size of one format. It is sent to the workers."""

    kernels: ClassVar[Any]  # from `compile_field`

    @property
    def teams(self) -> int: ...

    @property
    def seconds(self) -> float:
        """Roughly what one team's game costs. It only sizes the jobs."""

    def sample(self, seed: int, runs: range) -> Any:
        """What the field's `play` needs, with `strength` and `seeding` by run and team."""


class Plan(NamedTuple):
    """What every run starts from."""

    board: Scoreboard
    seeding: bool = False  # whether each run seeds its own teams
    top: int = 1
    tracked: int = 0  # for how many games of the last stage to count the best team's leads
    scorelines: Scorelines = Scorelines()
    # To count what follows from each team's next game: how many of its games may be that one. In a
    # round robin, whose order of play is not known, each of them is taken in turn.
    next_games: Ints = np.zeros(0, np.int64)


class RunBuffers(NamedTuple):
    """Room to work in, for one job."""

    state: Ints  # the memory of the board
    start: Ints  # and what it holds before a run
    generator: Record
    members: Ints
    places: Ints
    kills: Floats
    true_rank: Ints
    until_next: Ints  # for each team, the games before the one that counts as its next
    next_result: Ints  # and which of `RESULTS` that had; −1 until then


class Played(NamedTuple):
    """What some runs came to. All but the first are counts of runs."""

    outcomes: Records
    leads: Ints  # the best team led after each game of the last stage
    reached: Ints  # [stages, teams]: the team played in the stage
    by_place: Ints  # [2, places]: the team in this place of the first stage made the last; won it
    after_next: Ints  # [RESULTS, stages and then the title, teams]; stage 0 counts every run


@inline
def game_number(run: int, stage: int, lobby: int, game: int) -> int:
    """Each game has its own stream, so formats that are compared meet the same luck.

    All four count from 0, and a stage has at most MAX_TEAMS lobbies. At every limit at once the
    number is 3.2e14, far within 64 bits.
    """
    stages_before = run * MAX_STAGES + stage
    lobbies_before = stages_before * MAX_TEAMS + lobby
    return lobbies_before * MAX_GAMES + game


@inline
def _begin(
    board: Scoreboard, buffers: RunBuffers, strength: Floats, seeding: Floats, seeded: bool
) -> None:
    """Put the board as the plan has it, and rank the teams by true strength and by seed."""
    seeds = buffers.members
    for word in range(len(buffers.state)):
        buffers.state[word] = buffers.start[word]
    highest_first(strength, board.spare)
    for rank in range(len(strength)):
        buffers.true_rank[board.spare[rank]] = seeds[rank] = rank
    if seeded:
        shuffle(buffers.generator, seeds, len(seeds))  # equals are seeded by lot
        for index in range(len(seeds)):
            board.spare_points[index] = seeding[seeds[index]]
        highest_first(board.spare_points, board.spare)
        for index in range(len(seeds)):
            board.order[0, index] = seeds[board.spare[index]]


@inline
def _start_stage(board: Scoreboard, stage: int, generator: Record) -> None:
    """The order also settles ties that the tie-breaks leave, so lots must favour nobody."""
    order, bounds = board.order[stage], board.bounds[stage]
    if board.progress[stage].state == SEATED:
        for group in range(board.stages[stage].groups):
            shuffle(generator, order[bounds[group] :], bounds[group + 1] - bounds[group])
        return
    seat(board, stage)
    if not board.stages[stage].seeded:
        shuffle(generator, order, board.progress[stage].teams)


@inline
def _leader(board: Scoreboard, members: Ints) -> Any:
    leader = members[0]
    for member in members:
        if ahead(board.stages, board.teams[member], board.teams[leader]):
            leader = member
    return leader


@inline
def _watch_next_game(buffers: RunBuffers, teams: Ints, drawn: bool) -> None:
    for index in range(len(teams)):
        team, place = teams[index], buffers.places[index]
        if buffers.until_next[team] == 0:
            poor = 2 * place > len(teams) + 1
            buffers.next_result[team] = (
                MIDDLING if drawn else WIN if place == 1 else POOR if poor else MIDDLING
            )
        buffers.until_next[team] -= 1


@inline
def _count_game(plan: Plan, buffers: RunBuffers, rules: Record, lobby: Record, teams: Ints) -> None:
    """Add the game whose places and kills are in `buffers`."""
    board, places, unlogged = plan.board, buffers.places, plan.board.best[:0]
    drawn = len(teams) == 2 and places[0] == places[1]
    score_game(rules, lobby, board.teams, board.best, teams, places, buffers.kills, unlogged, drawn)
    if len(teams) == 2:
        add_scoreline(plan.scorelines, buffers.generator, board.teams, teams, places)
    if len(plan.next_games):
        _watch_next_game(buffers, teams, drawn)


@inline
def _count_after_next(board: Scoreboard, results: Ints, counts: Ints) -> None:
    final = len(board.stages) - 1
    for team in range(len(results)):
        if results[team] >= 0:
            counts[results[team], 0, team] += 1
            counts[results[team], final + 1, team] += board.order[final, 0] == team
    for stage in range(1, final + 1):
        for team in board.order[stage, : board.progress[stage].teams]:
            if results[team] >= 0:
                counts[results[team], stage, team] += 1


@inline
def _conclude(board: Scoreboard, true_ranks: Ints, top: int, played: Played, row: int) -> None:
    """Teams rank by the last stage that they played in, and then by their place in it."""
    outcome, final, teams = played.outcomes[row], len(board.stages) - 1, len(true_ranks)
    position = gaps = qualified = 0
    for stage in range(final, 0, -1):
        for team in board.order[stage, : board.progress[stage].teams]:
            played.reached[stage, team] += 1
            if board.teams[team].stage == stage:
                gaps += (position - true_ranks[team]) ** 2
                qualified += max(position, true_ranks[team]) < top
                position += 1
    champion = board.order[final, 0]
    for place in range(board.progress[1].teams):
        played.by_place[0, place] += board.teams[board.order[1, place]].stage == final
        played.by_place[1, place] += board.order[1, place] == champion
    outcome.champion, outcome.champion_rank = champion, true_ranks[champion]
    outcome.qualified, outcome.spearman = qualified, 1 - 6 * gaps / (teams**3 - teams)
    outcome.games = board.progress[final].games


def compile_field(play: Callable[..., None]) -> dict[str, Callable[..., None]]:
    """`play(sample, row, members, key, number, places, kills)` plays one game of a field."""

    def games(
        sample: Any, members: Ints, key: Any, first: int, places: Ints, kills: Floats
    ) -> None:
        for row in range(len(places)):
            for game in range(places.shape[1]):
                number = game_number(first + row, 0, 0, game)
                play(sample, row, members, key, number, places[row, game], kills[row, game])

    def tournaments(
        plan: Plan,
        buffers: RunBuffers,
        sample: Any,
        games_key: Any,
        lots_key: Any,
        first: int,
        played: Played,
    ) -> None:
        board, places, kills = plan.board, buffers.places, buffers.kills
        final = len(board.stages) - 1
        for row in range(len(sample.strength)):
            reseed(buffers.generator, lots_key, first + row)
            _begin(board, buffers, sample.strength[row], sample.seeding[row], plan.seeding)
            for team in range(len(plan.next_games)):
                buffers.until_next[team] = (first + row) % plan.next_games[team]
                buffers.next_result[team] = -1
            for stage in range(1, final + 1):
                if board.progress[stage].state == OVER:
                    continue
                _start_stage(board, stage, buffers.generator)
                rules, longest = board.stages[stage], 0
                for index in range(rules.lobby_start, rules.lobby_stop):
                    lobby = board.lobbies[index]
                    size = fill_lobby(board, stage, index, buffers.members)
                    teams = buffers.members[: lobby.seats if lobby.seats else size]
                    stream = game_number(first + row, stage - 1, index - rules.lobby_start, 0)
                    while size and not lobby.over:
                        if lobby.seats:
                            fewest_games_first(board, buffers.members[:size])
                        play(sample, row, teams, games_key, stream + lobby.played, places, kills)
                        _count_game(plan, buffers, rules, lobby, teams)
                        if stage == final and lobby.played <= plan.tracked:
                            leader = _leader(board, teams)
                            played.leads[lobby.played - 1] += buffers.true_rank[leader] == 0
                    longest = max(longest, lobby.played)
                board.progress[stage].games += longest * rules.rounds
                if rules.groups_per_lobby > 1:  # or the last ties would go to the first group
                    shuffle(buffers.generator, board.order[stage], board.progress[stage].teams)
                rank_stage(board, stage)
            _conclude(board, buffers.true_rank, plan.top, played, row)
            if len(plan.next_games):
                _count_after_next(board, buffers.next_result, played.after_next)

    return {each.__name__: kernel(each, allocates=False) for each in (tournaments, games)}


def play_runs(
    entrants: Entrants, plan: Plan, runs: int, seed: int, label: str, executor: Executor
) -> Played:
    games = sum(_expected_games(rules) * rules["rounds"] for rules in plan.board.stages[1:])
    play = partial(_play_batch, entrants, plan, seed)
    done = run_jobs(play, batches(entrants, games, runs), label, executor)
    outcomes, *counts = zip(*done, strict=True)
    return Played(np.concatenate(outcomes), *map(sum, counts))  # type: ignore[arg-type]


def batches(entrants: Entrants, games: int, runs: int) -> Iterator[range]:
    """The runs as short jobs. How they are cut changes no result."""
    size = max(1, int(_JOB_SECONDS / (entrants.seconds * entrants.teams * (games + 2))))
    return (range(first, min(first + size, runs)) for first in range(0, runs, size))


def _expected_games(rules: Record) -> int:
    """Enough for the leader to reach any mark on a quarter of a winner's points a game."""
    distance = min(rules["mark"], rules["lead"])
    pace = max(max(rules["points"][1], rules["kill_points"]) * rules["multiplier"][-1], 1) / 4
    return int(min(rules["games"], rules["after"] + distance / pace + 1))


def _play_batch(entrants: Entrants, plan: Plan, seed: int, runs: range) -> Played:
    board, state = in_one_block(plan.board)
    # Copies are writable, which arrays that have crossed a network may not be.
    scorelines, next_games = Scorelines(*map(np.array, plan.scorelines)), np.array(plan.next_games)
    plan = plan._replace(board=board, scorelines=scorelines, next_games=next_games)
    teams, stages = entrants.teams, len(board.stages)
    room = [np.zeros(teams, kind) for kind in ("u4", "i4", "f8", "i4")]
    room += [np.zeros_like(next_games), np.zeros_like(next_games)]
    buffers = RunBuffers(state, state.copy(), np.zeros(1, GENERATOR)[0], *room)
    shapes = plan.tracked, (stages, teams), (2, teams), (len(RESULTS), stages + 1, len(next_games))
    played = Played(np.zeros(len(runs), _OUTCOME), *(np.zeros(shape, np.int64) for shape in shapes))
    sample = entrants.sample(seed, runs)
    games_key = stream_key(seed, Stream.TOURNAMENT_GAMES)
    lots_key = stream_key(seed, Stream.TOURNAMENT_LOTS)
    entrants.kernels["tournaments"](plan, buffers, sample, games_key, lots_key, runs.start, played)
    return played


def play_games(
    entrants: Entrants, games: int, seed: int, runs: range
) -> tuple[Floats, Ints, Floats]:
    """Strengths by run and team, then places and kills by run, game and team, in one lobby."""
    sample, shape = entrants.sample(seed, runs), (len(runs), games, entrants.teams)
    places, kills = np.empty(shape, np.int32), np.zeros(shape)
    members = np.arange(entrants.teams, dtype=np.uint32)
    key = stream_key(seed, Stream.TOURNAMENT_GAMES)
    entrants.kernels["games"](sample, members, key, runs.start, places, kills)
    return sample.strength, places, kills
