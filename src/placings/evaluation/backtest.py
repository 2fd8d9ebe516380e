"""Replay a log under several systems, and score each match before it is learned from."""

import math
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

import numpy as np

from placings.engine import engine_of, model_of
from placings.engine.calibration import calibrate
from placings.engine.calibration.doublings import scheduled, trace_on_schedule
from placings.engine.engine import forecast_in
from placings.engine.model import too_large_for
from placings.engine.periods import periods_in, schedule_for, tuned_by_hand
from placings.engine.replay import Trace
from placings.engine.settings import tunable, unlearned
from placings.engine.starting.lists import scale_mismatch, start_for
from placings.engine.state import State
from placings.errors import PlacingsError, note, without_notes
from placings.evaluation.metrics import SCORES, chance_scores, score_orders
from placings.forecast.log_loss import log_loss
from placings.forecast.pairs import Forecast
from placings.jobs import run_jobs
from placings.kernels import Floats, Records
from placings.log import MatchLog
from placings.ratings.system import System
from placings.systems.registry import SYSTEMS, parse_system, system_for

Systems = Sequence[System | str | tuple[str, System | str]] | Mapping[str, System | str]
_PAIRS_A_JOB = 4_000_000
_OFFLINE_ROWS = 500_000  # past this, an offline system takes longer than all the others together


@dataclass(frozen=True, eq=False)
class Backtest:
    """One system's predictions for a log, and their scores from match `first` on."""

    system: System  # with the settings that were used
    start: State
    log: MatchLog
    forecast: Forecast
    scores: Records

    @cached_property
    def final_ratings(self) -> Floats:
        engine = engine_of(self.system)
        return np.asarray(engine.advance(self.start, self.log).pool["rating"])


def entrants(log: MatchLog, systems: Systems | System | None, tune: bool) -> dict[str, System]:
    """The systems by the labels they go under. With none given, the default ones."""
    labelled: dict[str, System] = {}
    if isinstance(systems, str | System | type):
        systems = [systems]
    elif isinstance(systems, Mapping):
        systems = list(systems.items())
    if systems is None or not (systems := list(systems)):
        if log.system and not tune:
            own = system_for(log)
            labelled[own.key] = own
            if schedule_for(own, log) or tuned_by_hand(own, log):
                note(f"{own.key} chooses its settings at each doubling, from earlier matches only.")
        systems = _default(log, without=list(labelled))
    for entry in systems:
        name, given = entry if isinstance(entry, tuple) else (entry, entry)
        label, repeat = str(name), 1
        while label in labelled or label == "chance":
            repeat += 1
            label = f"{name} ({repeat})"
        labelled[label] = parse_system(given)
        model_of(labelled[label]).check(log)
    return labelled


def _default(log: MatchLog, without: Sequence[str]) -> list[str]:
    """The registered systems that can rate `log`, and can do it quickly."""
    names = []
    for name in SYSTEMS:
        if name in ("column", *without) or too_large_for(system := parse_system(name), log):
            continue
        if model_of(system).online or len(log.player) <= _OFFLINE_ROWS:
            names.append(name)
        else:
            note(f"{name} is left out: it is slow on a log this large. `--system {name}` runs it.")
    return names


def on_equal_terms(log: MatchLog, systems: Iterable[System]) -> MatchLog:
    """A league's log without its starting ratings, unless all the systems can start from them."""
    if not any(scale_mismatch(system, log.initial) for system in systems):
        return log
    note("No system has the league's starting ratings here, since some have another scale.")
    return replace(log, initial=())


def first_scored(log: MatchLog, start: float) -> int:
    """The number of the first match that is scored."""
    if isinstance(start, bool) or not isinstance(start, Real) or not 0 <= start < 1:
        raise PlacingsError(f"start is {start!r}. Give a share from 0 to below 1, such as 0.5.")
    if not len(log):
        raise PlacingsError("The log has no matches, so there is nothing to score.")
    return min(math.floor(round(float(start) * len(log), 6)), len(log) - 1)


def settle(system: System, earlier: MatchLog, tune: bool, executor: Executor) -> System:
    """`system` with its open settings chosen on `earlier`, and on nothing else."""
    names = tunable(system) if tune else unlearned(system)
    if names and not len(earlier):
        note(
            f"{system.key} uses its default settings, as no match comes before the scored ones. "
            "With --start 0.5 they are chosen on the first half."
            + " Until then its `stats` count for nothing."
            * any("stats_" in name for name in names)
        )
    with without_notes():  # which the backtest gives
        start = start_for(system, earlier)
    return calibrate(system, names, earlier, start, executor)


def backtest(
    system: System, log: MatchLog, first: int, weights: str, seed: int, executor: Executor
) -> Backtest:
    """Score `system` on the matches of `log` from `first` on."""
    start = start_for(system, log)
    if schedule_for(system, log) or tuned_by_hand(system, log):  # which have seen the matches
        system, log = scheduled(system, log, start)
    engine = engine_of(system)
    trace = trace_on_schedule(system, start, log, Trace.blank(teams=log.teams.height))
    forecast = _with_each_periods_sharpness(forecast_in(trace, engine.model), system, log)
    if not np.isfinite(forecast.strength).all():
        raise PlacingsError(f"{system} gives strengths that are not finite. Use milder settings.")

    def score(matches: range) -> Records:
        scores = score_orders(forecast.strength, log, matches, weights, seed)
        if engine.model.noise_model:
            scores["log_loss"] = log_loss(forecast, log, matches.start, matches.stop)
        return scores

    step = max(1, _PAIRS_A_JOB // (50 + log.largest[0] ** 2))
    parts = [range(start, min(start + step, len(log))) for start in range(first, len(log), step)]
    scores = run_jobs(score, parts, f"Scoring {system.key}", executor)
    return Backtest(system, start, log, forecast, np.concatenate(scores))


def _with_each_periods_sharpness(forecast: Forecast, system: System, log: MatchLog) -> Forecast:
    """A forecast has the last period's sharpness, so the earlier ones' go into their strengths."""
    for matches, then in periods_in(system, log):
        if (noise := model_of(then).noise_model) and noise.sharpness != forecast.model.sharpness:
            teams = slice(log.team_start[matches.start], log.team_start[matches.stop])
            forecast.strength[teams] *= noise.sharpness / forecast.model.sharpness
    return forecast


def chance_backtest(log: MatchLog, first: int, weights: str) -> Records:
    """For each scored match, what a random order scores on average."""
    sizes = np.diff(log.team_start[first:])
    distinct, which = np.unique(sizes, return_inverse=True)
    scores = np.array([chance_scores(int(size), weights) for size in distinct], SCORES)[which]
    all_tie = log.tied()[first:]
    scores["pairwise"][all_tie] = scores["log_loss"][all_tie] = math.nan
    return scores
