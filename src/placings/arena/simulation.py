"""Play many games, and measure how closely places follow skill."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from placings.arena import checks
from placings.arena.chance import stream_key
from placings.arena.game import play_games
from placings.arena.skills import draw_skills
from placings.arena.state import new_game
from placings.jobs import run_jobs
from placings.kernels import Floats

if TYPE_CHECKING:
    from placings.arena.settings import Arena

MAX_GAMES = 10_000_000


class Batch(NamedTuple):
    arena: "Arena"
    seed: int
    first: int
    games: int


def _play(batch: Batch) -> Floats:
    arena = batch.arena
    skills = draw_skills(arena, batch.games, batch.seed, batch.first)
    places = play_games(new_game(arena), skills, stream_key(batch.seed), batch.first).places
    strength = skills.reshape(batch.games, -1, arena.squad).mean(axis=2)
    ordered = np.take_along_axis(places, np.argsort(-strength, axis=1), axis=1)
    teams = ordered.shape[1]
    gaps = ((ordered - np.arange(1.0, teams + 1)) ** 2).sum(axis=1)
    return np.column_stack([1 - 6 * gaps / (teams**3 - teams), ordered[:, 0] == 1])


def _batches(arena: "Arena", games: int, seed: int) -> Iterator[Batch]:
    for first in range(0, games, 500):
        yield Batch(arena, seed, first, min(500, games - first))


@dataclass(frozen=True, eq=False)
class Simulation:
    """Games played in one arena."""

    _scores: Floats

    def table(self) -> pl.DataFrame:
        """One row: mean Spearman with its percentiles, and how often the best player wins."""
        spearman, best_wins = self._scores.T
        low, high = np.quantile(spearman, [0.2, 0.8])
        row = {"spearman": spearman.mean(), "spearman_p20": low, "spearman_p80": high}
        return pl.DataFrame([row | {"best_wins": best_wins.mean()}])


def simulate(
    arenas: Sequence["Arena"], games: int, seed: int, executor: Executor
) -> list[Simulation]:
    games = checks.whole("games", games, 1, MAX_GAMES)
    return [
        Simulation(np.concatenate(run_jobs(_play, _batches(arena, games, seed), "Games", executor)))
        for arena in arenas
    ]
