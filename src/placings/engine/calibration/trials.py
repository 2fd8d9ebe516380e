"""Score choices of settings by the log loss of a replay, and find the best."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from placings.engine.calibration.search import CLEARLY, Score, descend
from placings.engine.engine import Engine
from placings.engine.model import Model, model_of
from placings.engine.settings import declared, values_of, with_values
from placings.engine.spec import SystemSpec
from placings.engine.state import State
from placings.forecast.log_loss import log_loss
from placings.forecast.pairs import LOGISTIC_DOUBT, Forecast, NoiseModel
from placings.jobs import run_jobs
from placings.kernels import Floats
from placings.log import MatchLog

Kind = TypeVar("Kind", bound=SystemSpec)

FOLDS = 5  # one part in so many is held out, as is usual in cross-validation
# The Fisher information of one game about a lead, in units of its noise. Between equals it is 2/π
# for a normal model and 1/4 for a logistic one; these are a little less, as sides are seldom equal.
_NORMAL_INFORMATION, _LOGISTIC_INFORMATION = 0.6, 0.22
_POINTS_A_FOLD = 5  # remembered beyond one for each setting: room for the steps that a fold tries
_FIGURES = 4  # of a chosen value, so that it can be typed, and gives the same on any machine


@dataclass(frozen=True)
class Trial(Generic[Kind]):
    """Scores one choice of the named settings, each given on its scale from −1 to 1."""

    engine: type[Engine]
    system: Kind
    names: Sequence[str]
    log: MatchLog
    start: State

    def settled(self, point: Floats) -> Kind:
        details = declared(self.system)
        chosen = zip(self.names, point, strict=True)
        return with_values(self.system, {name: details[name].from_unit(at) for name, at in chosen})

    def __call__(self, point: Floats) -> tuple[Floats, Floats]:
        engine = self.engine(self.settled(point))
        return losses_and_leads(engine.model, engine.forecast(self.start, self.log), self.log)


@np.errstate(invalid="ignore")  # wild settings give a loss of NaN, which the search rejects
def losses_and_leads(model: Model, forecast: Forecast, log: MatchLog) -> tuple[Floats, Floats]:
    """Each match's loss, and each team's lead as in `Score`, for a weight of 1."""
    sizes = np.diff(log.team_start)
    mean = np.add.reduceat(forecast.strength, log.team_start[:-1]) / sizes
    leads = forecast.strength - np.repeat(mean, sizes)
    if model.noise_model is None:
        # With no chances of its own, a system is scored by a logistic of its scaled strengths.
        noise = np.full_like(leads, 2 * leads.var() or 1)
        forecast = forecast._replace(doubt=np.zeros_like(leads), noise=noise, model=NoiseModel())
    if forecast.model.normal:
        variance, information = forecast.noise + forecast.doubt, _NORMAL_INFORMATION
    else:
        variance = forecast.noise + LOGISTIC_DOUBT * forecast.doubt
        information = _LOGISTIC_INFORMATION
    scale = variance * np.repeat((sizes - 1) / information, sizes)
    return log_loss(forecast, log), leads * forecast.model.sharpness / np.sqrt(scale)


def total(losses: Floats, weight: Floats) -> float:
    """The weighted sum. A match of no weight may have a loss of NaN."""
    return float(np.where(weight > 0, losses, 0) @ weight)


class Objective(Generic[Kind]):
    """Runs trials side by side, and remembers the last few. A `weight` is one for each match."""

    def __init__(self, trial: Trial[Kind], defaults: Kind, executor: Executor | None) -> None:
        self._trial, self._defaults, self._executor = trial, defaults, executor
        details, values = declared(defaults), values_of(defaults)
        self._origin = np.array([details[name].to_unit(values[name]) for name in trial.names])
        self._recent: dict[bytes, tuple[Floats, Floats]] = {}

    def generalises(self, weight: Floats, few: bool) -> bool:
        """Whether a step fitted without each fold of the matches beats the defaults on that fold.

        With `few`, only the settings with the clearest gains move.
        """
        fold = np.arange(len(weight)) * FOLDS // len(weight)
        gain = 0.0
        for number in range(FOLDS):
            held_out = np.where(fold == number, weight, 0)
            step = next(self._steps(weight - held_out, few), self._origin)
            before, after = self._scores(held_out, [self._origin, step])
            gain += before.loss - after.loss
        return gain > 0

    def best(self, weight: Floats, few: bool = False) -> Kind:
        """The trial's system with the best values."""
        *_, point = self._origin, *self._steps(weight, few)
        point = self._without_idle_columns(point, weight)
        found, values = values_of(self._trial.settled(point)), {}
        for name, at, origin in zip(self._trial.names, point, self._origin, strict=True):
            if at == origin:
                values[name] = values_of(self._defaults)[name]
            else:
                values[name] = float(f"{found[name]:.{_FIGURES}g}")
        return with_values(self._trial.system, values)

    def _without_idle_columns(self, point: Floats, weight: Floats) -> Floats:
        """A column whose weight is 0 by default stays at 0, unless it clearly helps."""
        details = declared(self._defaults)
        for number, name in enumerate(self._trial.names):
            if details[name].per and not details[name].default:
                off = point.copy()
                off[number] = self._origin[number]
                with_it, without = self._scores(weight, [point, off])
                if without.loss < with_it.loss + CLEARLY:
                    point = off
        return point

    def _steps(self, weight: Floats, few: bool) -> Iterator[Floats]:
        precision = model_of(self._defaults).prior_precision
        return descend(partial(self._scores, weight), self._origin, precision, few)

    def _scores(self, weight: Floats, points: Sequence[Floats]) -> list[Score]:
        new = [point for point in points if point.tobytes() not in self._recent]
        if self._executor is None or len(new) < 2:
            results = list(map(self._trial, new))
        else:
            results = run_jobs(self._trial, new, "Trying settings", self._executor)
        known = self._recent | dict(zip((point.tobytes() for point in new), results, strict=True))
        remembered = len(self._origin) + _POINTS_A_FOLD * FOLDS
        self._recent = dict(list(known.items())[-remembered:])
        root_weight = np.repeat(np.sqrt(weight), np.diff(self._trial.log.team_start))
        found = (known[point.tobytes()] for point in points)
        return [Score(total(losses, weight), leads * root_weight) for losses, leads in found]
