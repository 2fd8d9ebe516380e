"""Repeat games with the same players, ranked by mean place, and see when the best one leads."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from placings.arena import checks
from placings.arena.chance import stream_key
from placings.arena.game import play_games
from placings.arena.simulation import MAX_GAMES, MAX_ROWS, Design, games_in_a_job, squad_skills
from placings.arena.skills import draw_skills
from placings.arena.state import new_game
from placings.errors import PlacingsError
from placings.jobs import run_jobs
from placings.kernels import Floats, Ints

if TYPE_CHECKING:
    from placings.arena.settings import Arena

MAX_LENGTH = 100_000


class _Leg(NamedTuple):
    """Some games of the series of some fields."""

    arena: "Arena"
    seed: int
    first_field: int
    games: range
    totals: Ints  # for each field, each squad's sum of places so far


def _play_leg(leg: _Leg) -> tuple[Ints, Ints]:
    """New totals; and after each game, how many share the lead with the best, or 0 if behind."""
    game, key = new_game(leg.arena), stream_key(leg.seed)
    fields = draw_skills(leg.arena, len(leg.totals), leg.seed, leg.first_field)
    best = squad_skills(fields, leg.arena.squad).argmax(axis=1)
    totals, leaders = leg.totals.copy(), np.empty((len(fields), len(leg.games)), np.int16)
    for row, skills in enumerate(fields):
        first = (leg.first_field + row) * MAX_LENGTH + leg.games.start
        places = play_games(game, np.tile(skills, (len(leg.games), 1)), key, first).places
        running = totals[row] + places.cumsum(axis=0)
        leading = running == running.min(axis=1, keepdims=True)
        totals[row], leaders[row] = running[-1], leading.sum(axis=1) * leading[:, best[row]]
    return totals, leaders


@dataclass(frozen=True, eq=False)
class Series:
    """The series that `Arena.repeat` played, one for each field of players."""

    arena: "Arena"
    seed: int
    _leaders: Ints = field(repr=False)

    def per_length(self) -> pl.DataFrame:
        """For each number of games, the chance that the best player has led, and leads now.

        `has_led` asks for a lead held alone. In `leads`, a lead shared by k counts as 1/k.
        """
        runs, games = self._leaders.shape
        shares = np.where(self._leaders, 1 / np.maximum(self._leaders, 1), 0)
        has_led = np.logical_or.accumulate(self._leaders == 1, axis=1)
        columns: dict[str, Ints | Floats] = {"games": np.arange(1, games + 1)}
        for name, values in (("has_led", has_led), ("leads", shares)):
            columns[name] = values.mean(axis=0)
            columns[f"{name}_se"] = values.std(axis=0) / (math.sqrt(runs - 1) or math.nan)
        return pl.DataFrame(columns).fill_nan(None)

    def table(self, chances: Sequence[float] = (0.5, 0.9)) -> pl.DataFrame:
        """The games needed for each chance, or null where the series were too short for it.

        `until_first_lead` stops as soon as the best player leads, as the paper does.
        `fixed_length` is what an organiser needs, who cannot know when to stop.
        """
        curves, runs = self.per_length(), len(self._leaders)
        rows = []
        for chance in [check_chance(chance) for chance in chances]:
            row: dict[str, float | None] = {"chance": chance}
            noise = math.sqrt(chance * (1 - chance) / runs)
            for name, curve in (("until_first_lead", "has_led"), ("fixed_length", "leads")):
                early, row[name], late = (
                    _games_to_reach(curves[curve], chance + shift) for shift in (-noise, 0, noise)
                )
                row[f"{name}_se"] = (late - early) / 2 if late and early else None
            rows.append(row)
        lengths = dict.fromkeys(("until_first_lead", "fixed_length"), pl.Int64)
        errors = dict.fromkeys((f"{name}_se" for name in lengths), pl.Float64)
        return pl.DataFrame(rows, schema={"chance": pl.Float64, **lengths, **errors})


def _games_to_reach(curve: pl.Series, chance: float) -> int | None:
    reached = (curve >= chance).arg_true()
    return reached[0] + 1 if len(reached) else None


def check_chance(chance: float) -> float:
    if checks.number("chance", chance) in (0, 1):
        raise PlacingsError(f"chance is {chance}. Give a number between 0 and 1, such as 0.9.")
    return float(chance)


def repeat(arena: "Arena", games: int, runs: int, seed: int, executor: Executor) -> Series:
    games = checks.whole("games", games, 1, MAX_LENGTH)
    runs = checks.whole("runs", runs, 1, min(MAX_GAMES // games, MAX_ROWS // arena.players))
    size = games_in_a_job(Design(arena), seed)
    fields = max(1, size // games)
    totals = np.zeros((runs, arena.players // arena.squad), np.int32)
    leaders = np.empty((runs, games), np.int16)
    stages = [range(first, min(first + size, games)) for first in range(0, games, size)]
    for number, stage in enumerate(stages, 1):
        starts = range(0, runs, fields)
        legs = [_Leg(arena, seed, at, stage, totals[at : at + fields]) for at in starts]
        label = f"Playing, part {number} of {len(stages)}"
        sums, leads = zip(*run_jobs(_play_leg, legs, label, executor), strict=True)
        totals, leaders[:, stage.start : stage.stop] = np.concatenate(sums), np.concatenate(leads)
    return Series(arena, seed, leaders)
