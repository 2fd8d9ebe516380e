"""Score choices of settings by the log loss of a replay, and find the best."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Generic

import numpy as np

from placings.engine.calibration.search import Prior, Score, descend
from placings.engine.engine import Engine, Seated, forecast_in
from placings.engine.model import Model, model_of
from placings.engine.replay import Trace
from placings.engine.settings import declared, values_of, with_values
from placings.engine.spec import Kind
from placings.forecast.log_loss import log_loss
from placings.forecast.pairs import LOGISTIC_DOUBT, Forecast, NoiseModel
from placings.jobs import run_jobs
from placings.kernels import Floats
from placings.log import MatchLog

CLEARLY = 2.0  # nats, which one idle setting gains by luck once in twenty times (χ² = 3.84)
# In a log of n games the prior's precision is higher by (this / n)², so that no one game of a short
# log moves the settings far. The tiny ladders of the `worlds` benchmark chose it.
_SHORT_LOG = 400
# The Fisher information of one game about a lead, in units of its noise. Between equals it is 2/π
# for a normal model and 1/4 for a logistic one; these are a little less, as sides are seldom equal.
_NORMAL_INFORMATION, _LOGISTIC_INFORMATION = 0.6, 0.22
_FIGURES = 4  # of a chosen value, so that it can be typed, and gives the same on any machine


@dataclass(frozen=True)
class Trial(Generic[Kind]):
    """Scores one choice of the named settings, each given on its scale from −1 to 1."""

    engine: type[Engine]
    system: Kind
    names: Sequence[str]
    seated: Seated  # once for all trials, as among many players it takes longer than a replay

    def settled(self, point: Floats) -> Kind:
        details = declared(self.system)
        chosen = zip(self.names, point, strict=True)
        return with_values(self.system, {name: details[name].from_unit(at) for name, at in chosen})

    def point_of(self, system: Kind) -> Floats:
        details, values = declared(system), values_of(system)
        return np.array([details[name].to_unit(values[name]) for name in self.names])

    def __call__(self, point: Floats) -> tuple[Floats, Floats]:
        engine = self.engine(self.settled(point))
        model, log = engine.model, self.seated.log
        trace = engine.trace_seated(self.seated.under(model), Trace.blank(teams=log.teams.height))
        return losses_and_leads(model, forecast_in(trace, model), log)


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


def rounded(value: float) -> float:
    """A chosen value as it is kept."""
    return float(f"{value:.{_FIGURES}g}")


def total(losses: Floats, weight: Floats) -> float:
    """The weighted sum. A match of no weight may have a loss of NaN."""
    return float(np.where(weight > 0, losses, 0) @ weight)


class Objective(Generic[Kind]):
    """The loss of trials, which it runs side by side. `weight` has one number for each match."""

    def __init__(
        self, trial: Trial[Kind], weight: Floats, defaults: Kind, executor: Executor | None
    ) -> None:
        self._trial, self._weight, self._executor = trial, weight, executor
        self._defaults = defaults
        self._root_weight = np.repeat(np.sqrt(weight), np.diff(trial.seated.log.team_start))
        caution = (_SHORT_LOG / max(float(weight.sum()), 1.0)) ** 2
        precision = np.array(list(map(model_of(defaults).prior_precision, trial.names)))
        self._prior = Prior(trial.point_of(defaults), precision + caution)

    def best(self) -> Kind:
        """The trial's system with the best values."""
        point, score = self._most_probable()
        point = self._as_far_as_shown(point, score.loss)
        found, values = values_of(self._trial.settled(point)), {}
        for name, at, default in zip(self._trial.names, point, self._prior.centre, strict=True):
            if at == default:
                values[name] = values_of(self._defaults)[name]
            else:
                values[name] = rounded(found[name])
        return with_values(self._trial.system, values)

    def _most_probable(self) -> tuple[Floats, Score]:
        """Search from the defaults, and again from an earlier stage's choice if that is better.

        The settings that are held were chosen beside that choice, and may not suit the defaults at
        all: a large `progress` does no harm only while a large `intake` can make up for it.
        """
        prior, earlier = self._prior, self._trial.point_of(self._trial.system)
        found = descend(self._scores, prior, prior.centre)
        if np.array_equal(earlier, prior.centre):
            return found
        to_beat = np.nan_to_num(prior.cost(*found), nan=np.inf) - CLEARLY
        if prior.cost(earlier, self._scores([earlier])[0]) < to_beat:
            return descend(self._scores, prior, earlier)
        return found

    def _as_far_as_shown(self, point: Floats, loss: float) -> Floats:
        """An effect that is 0 by default stays at 0 while luck could explain what it gains.

        Beyond that it comes in smoothly, by the non-negative garrote (Breiman, 1995).
        """
        details, defaults = declared(self._defaults), self._prior.centre
        for number, name in enumerate(self._trial.names):
            if details[name].default or point[number] == defaults[number]:
                continue
            without = point.copy()
            without[number] = defaults[number]
            gain = self._scores([without])[0].loss - loss
            share = 1 - CLEARLY / max(gain, CLEARLY)
            point = without + share * (point - without)
            loss = self._scores([point])[0].loss if share else loss + gain
        return point

    def _scores(self, points: Sequence[Floats]) -> list[Score]:
        if self._executor is None or len(points) < 2:
            found = list(map(self._trial, points))
        else:
            found = run_jobs(self._trial, points, "Trying settings", self._executor)
        return [
            Score(total(losses, self._weight), leads * self._root_weight) for losses, leads in found
        ]
