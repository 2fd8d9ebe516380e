"""Choose a system's settings by the log loss of its predictions, under a prior.

Every prediction in a replay is made before its match is seen, so the loss is honest on the very
matches that it is measured on. The search is Gauss-Newton: one replay for each setting gives the
gradient and, from how each team's lead moves, the curvature, and a handful of steps is enough.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from placings.errors import count, note
from placings.forecast.log_loss import log_loss
from placings.forecast.outlook import LOGISTIC_DOUBT, Model
from placings.jobs import run_jobs, workers
from placings.kernels import Floats
from placings.log import MatchLog
from placings.progress import progress
from placings.systems.state import State
from placings.systems.system import System

Kind = TypeVar("Kind", bound=System)

_BUDGET = 400_000  # rows, plus an eighth of the pairs, in the part of a log that is used
_SMALL = 2_000  # below this many rows, handing replays to threads costs more than it saves
_STEPS = 30
_NUDGE = 1e-3
_GAIN = 0.05  # a step that is expected to gain fewer nats than this ends the search


class _Score(NamedTuple):
    loss: float  # summed over matches, each weighted by about as many nats as it can hold
    leads: Floats  # each team's lead over its lobby, scaled so that squares give the curvature


@dataclass(frozen=True)
class _Trial(Generic[Kind]):
    """Scores one choice of the named settings, each given on its scale from −1 to 1."""

    system: Kind
    names: Sequence[str]
    log: MatchLog
    start: State
    weight: Floats

    def settled(self, units: Floats) -> Kind:
        details = self.system._settings()
        values = {k: details[k].from_unit(u) for k, u in zip(self.names, units, strict=True)}
        return replace(self.system, **values)

    @np.errstate(invalid="ignore")  # wild settings give a loss of NaN, which the search rejects
    def __call__(self, units: Floats) -> _Score:
        system, log = self.settled(units), self.log
        outlook = system._foresee(log, self.start)
        sizes = np.diff(log.team_start)
        mean = np.add.reduceat(outlook.strength, log.team_start[:-1]) / sizes
        leads = outlook.strength - np.repeat(mean, sizes)
        if system._model() is None:
            # With no chances of its own, a system is scored by a logistic of its scaled strengths.
            noise = np.full_like(leads, 2 * leads.var() or 1)
            outlook = outlook._replace(doubt=np.zeros_like(leads), noise=noise, model=Model())
        doubt, slope = (1, 0.6) if outlook.model.normal else (LOGISTIC_DOUBT, 0.22)
        worth = np.repeat(2 * slope * self.weight / (sizes - 1), sizes)
        leads *= outlook.model.sharpness * np.sqrt(
            worth / (2 * (outlook.noise + doubt * outlook.doubt))
        )
        losses = log_loss(outlook, log)
        return _Score(float(np.where(self.weight > 0, losses, 0) @ self.weight), leads)


def calibrate(
    system: Kind,
    names: Sequence[str],
    log: MatchLog,
    start: State,
    executor: Executor | None = None,
) -> Kind:
    """`system` with the best values for the settings `names`, to four figures."""
    if not names or not len(log):
        return system
    log = _bounded(log, system)
    trial = _Trial(system, names, log, start, _weights(log, system))
    details = system._settings()
    usual = np.array([details[name].to_unit(system._values[name]) for name in names])
    with ExitStack() as stack, progress(f"Calibrating {system.key}", None) as advance:
        if executor is None and len(log.player) > _SMALL:
            executor = stack.enter_context(workers())

        def scores(points: Sequence[Floats]) -> list[_Score]:
            advance(1)
            if executor is None or len(points) == 1:
                return [trial(point) for point in points]
            return run_jobs(trial, points, "Trying settings", executor)

        best = _search(scores, usual, system._firmness)
    values = trial.settled(best)._values
    return replace(
        system,
        **{
            name: system._values[name] if unit == prior else float(f"{values[name]:.4g}")
            for name, unit, prior in zip(names, best, usual, strict=True)
        },
    )


def _search(
    scores: Callable[[Sequence[Floats]], list[_Score]], usual: Floats, firmness: float
) -> Floats:
    """Minimise the loss plus a normal prior around `usual`, within −1 to 1."""

    def cost(score: _Score, point: Floats) -> float:
        return score.loss + firmness * float(np.square(point - usual).sum()) / 2

    point, (here,) = usual, scores([usual])
    active, reach = np.arange(len(usual)), 0.5
    for _ in range(_STEPS):
        nudges = np.where(point[active] > 0, -_NUDGE, _NUDGE)
        near = scores(list(point + np.eye(len(point))[active] * nudges[:, None]))
        # A setting that changes nothing here, such as `home` with no home side, is left alone.
        matters = np.array([abs(score.loss - here.loss) > 1e-11 * here.loss for score in near])
        if not matters.any():
            break
        slopes = np.array([score.loss - here.loss for score in near]) / nudges
        moves = np.array([score.leads - here.leads for score in near]) / nudges[:, None]
        active, slopes, moves = active[matters], slopes[matters], moves[matters]
        slopes += firmness * (point - usual)[active]
        curvature = moves @ moves.T + firmness * np.eye(len(active))
        while True:
            step = _step(point[active], slopes, curvature, reach)
            hoped = -(slopes @ step + step @ curvature @ step / 2)
            if not hoped > _GAIN:
                return point
            tried = point.copy()
            tried[active] += step
            (there,) = scores([tried])
            gain = cost(here, point) - cost(there, tried)
            reach = reach * 1.5 if gain > 0.7 * hoped else reach
            reach = reach if gain > 0.25 * hoped else float(np.linalg.norm(step)) / 2
            if gain > 0:
                point, here = tried, there
                break
    return point


def _step(point: Floats, slopes: Floats, curvature: Floats, reach: float) -> Floats:
    """Newton's step, damped until it is within `reach`, with settings at a bound held there."""
    free = (np.abs(point) < 1) | (point * slopes > 0)
    values, vectors = np.linalg.eigh(curvature[np.ix_(free, free)])
    step, damping = np.zeros(len(point)), 0.0
    while True:
        step[free] = -vectors @ (slopes[free] @ vectors / (values + damping))
        if not np.linalg.norm(step) > reach:
            return np.asarray(np.clip(point + step, -1, 1) - point)
        damping = 1.5 * damping + 0.1


def _weights(log: MatchLog, system: System) -> Floats:
    """A lobby of N teams holds about as much as N − 1 games; one in which all tie, nothing."""
    weight = np.where(log.tied(), 0.0, np.diff(log.team_start) - 1.0)
    if "weight" in system.uses and "weight" in log.matches:
        weight *= log.matches["weight"].to_numpy()
    return weight


def _bounded(log: MatchLog, system: System) -> MatchLog:
    """The latest matches that fit the budget."""
    work = np.diff(log.row_start[log.team_start]) + np.diff(log.team_start) ** 2 // 16
    kept = max(int(np.searchsorted(np.cumsum(work[::-1]), _BUDGET, side="right")), 3)
    if kept >= len(log):
        return log
    note(f"{system.key}: settings are chosen on the last {kept:,} of {count(len(log), 'match')}.")
    return log.between(len(log) - kept, len(log))
