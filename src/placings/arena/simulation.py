"""Play many games, and measure how closely places follow skill."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from placings import checks
from placings.arena.estimates import mean_error
from placings.arena.game import play_games
from placings.arena.modes import ROYALE, play_mode
from placings.arena.settings import ArenaSettings
from placings.arena.skills import draw_skills
from placings.arena.state import new_game
from placings.errors import PlacingsError
from placings.jobs import run_jobs
from placings.kernels import Floats, Ints
from placings.random_numbers import stream_key

MAX_GAMES = 20_000_000
MAX_ROWS = 50_000_000
_MOVES_IN_A_JOB = 500_000  # some hundredths of a second, so that Ctrl-C never waits long


class Design(NamedTuple):
    arena: ArenaSettings
    mode: str = ROYALE


class _Batch(NamedTuple):
    design: Design
    seed: int
    first: int
    games: int


def games_in_a_job(design: Design, seed: int) -> int:
    """Games differ a millionfold in length from one design to another, so time a few by moves."""
    game, played = new_game(design.arena), 0
    while played < 8 and game.moves < _MOVES_IN_A_JOB:
        skills = draw_skills(design.arena, 1, seed, played)
        play_mode(design.mode, game, skills, stream_key(seed), played)
        played += 1
    return max(1, int(_MOVES_IN_A_JOB / (game.moves / played + design.arena.players)))


def squad_skills(skills: Floats, squad: int) -> Floats:
    return skills.reshape(len(skills), -1, squad).mean(axis=2) if squad > 1 else skills


def score(skills: Floats, places: Ints) -> Floats:
    """For each row: Spearman's correlation of skill and place, and 1 if the best one won.

    Only a user's own skills can tie, and they are the same in every row. Equals share their mean
    rank, and one of them stands for the best.
    """
    order = np.argsort(-skills, axis=1)
    places = np.take_along_axis(places, order, axis=1)
    ordered, teams = -skills[0, order[0]], skills.shape[1]
    ranks = (ordered.searchsorted(ordered) + ordered.searchsorted(ordered, "right") - teams) / 2
    scale = math.sqrt((ranks**2).sum() * (teams**3 - teams) / 12) or math.nan
    return np.column_stack([(places * ranks).sum(axis=1) / scale, places[:, 0] == 1])


def _score_batch(batch: _Batch) -> Floats:
    arena, mode = batch.design
    skills = draw_skills(arena, batch.games, batch.seed, batch.first)
    places = play_mode(mode, new_game(arena), skills, stream_key(batch.seed), batch.first)
    return score(squad_skills(skills, arena.squad), places)


def score_designs(
    designs: Sequence[Design], games: int, seed: int, executor: Executor
) -> list[Floats]:
    """`score` for each game of each design. All designs meet the same fields of players."""
    games = checks.whole("games", games, 1, MAX_GAMES // len(designs))
    batches = []
    for design in designs:
        size = games_in_a_job(design, seed)
        batches += [_Batch(design, seed, at, min(size, games - at)) for at in range(0, games, size)]
    scores = np.concatenate(run_jobs(_score_batch, batches, "Playing", executor))
    return np.split(scores, len(designs))


def summarise(scores: Sequence[Floats]) -> pl.DataFrame:
    """A row for each design. What is not defined, such as the error of one game, is null."""
    rows = []
    for spearman, best_wins in (design.T for design in scores):
        low, high = np.quantile(spearman, [0.2, 0.8])
        row = {"spearman": spearman.mean(), "spearman_p20": low, "spearman_p80": high}
        row |= {"best_wins": best_wins.mean(), "spearman_se": mean_error(spearman)}
        rows.append(row | {"best_wins_se": mean_error(best_wins), "games": len(spearman)})
    return pl.DataFrame(rows).fill_nan(None)


def record_games(
    arena: ArenaSettings, skills: Floats, seed: int, executor: Executor | None = None
) -> pl.DataFrame:
    """Play a game for each row of `skills`; a row for each of its cells, in their order."""
    games, size = len(skills), games_in_a_job(Design(arena), seed)
    jobs = [(arena, skills[at : at + size], seed, at) for at in range(0, games, size)]
    places, kills = zip(*run_jobs(_record_batch, jobs, "Playing", executor), strict=True)
    seats = np.tile(np.arange(arena.players, dtype=np.int32), games)
    columns = {
        "match": np.arange(1, games + 1, dtype=np.int32).repeat(arena.players),
        "team": seats // arena.squad + 1,
        "player": seats + 1,
        "rank": np.concatenate(places).repeat(arena.squad),
        "kills": np.concatenate(kills).ravel(),
        "skill": skills.ravel(),
    }
    return pl.DataFrame(columns)


def _record_batch(job: tuple[ArenaSettings, Floats, int, int]) -> tuple[Ints, Ints]:
    arena, skills, seed, first = job
    return play_games(new_game(arena), skills, stream_key(seed), first)


def check_rows(arena: ArenaSettings, games: int) -> None:
    if games * arena.players > MAX_ROWS:
        raise PlacingsError(
            f"{games:,} games of {arena.players:,} players make more than {MAX_ROWS:,} rows. "
            f"Give at most {MAX_ROWS // arena.players:,} games."
        )


@dataclass(frozen=True, eq=False)
class Simulation:
    """The games that `Arena.simulate` played.

    Attributes:
        arena: Their rules.
        seed: The seed that gives them again.
    """

    arena: ArenaSettings
    seed: int
    _scores: Floats = field(repr=False)

    def table(self) -> pl.DataFrame:
        """One row, in which a column that ends in `_se` is a standard error.

        `spearman` is the mean correlation of skill and place, and `spearman_p20` and `spearman_p80`
        are its percentiles over games. They are null if all skills are equal. `best_wins` is how
        often the most skilled player or squad wins; if several tie for best, a given one of them.
        """
        return summarise([self._scores])

    def per_match(self) -> pl.DataFrame:
        """A row for each game: its Spearman correlation, and whether the best player won."""
        spearman, best_wins = self._scores.T
        table = pl.DataFrame({"spearman": spearman, "best_wins": best_wins == 1})
        return table.fill_nan(None).with_row_index("match", offset=1)

    def per_player(self) -> pl.DataFrame:
        """For each player in each game, `match team player rank kills` and starting `skill`."""
        # The seed gives the same games again, so they need not be kept.
        check_rows(self.arena, len(self._scores))
        skills = draw_skills(self.arena, len(self._scores), self.seed)
        return record_games(self.arena, skills, self.seed)
