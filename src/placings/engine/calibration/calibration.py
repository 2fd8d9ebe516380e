"""Choose a system's settings by the log loss of its predictions, and do no harm.

Every prediction in a replay is made before its match is seen, so only the settings can fit the
matches too closely. They leave their defaults only if that helps on matches that were held out.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from placings.engine.calibration.sampling import Plan, chosen_teams, plan, thinned
from placings.engine.calibration.trials import (
    FOLDS,
    Kind,
    Objective,
    Trial,
    losses_and_leads,
    total,
)
from placings.engine.engine import Engine, RevisingEngine, Stage, engine_of
from placings.engine.settings import declared, values_of, with_values
from placings.engine.spec import SystemSpec
from placings.engine.state import State
from placings.errors import count, note
from placings.forecast.pairs import Forecast
from placings.jobs import workers
from placings.kernels import Floats
from placings.log import MatchLog
from placings.progress import progress

# These three are judgements.
_WORTH_THREADS = 2_000  # rows; a shorter replay is over before a thread has taken it up
_WORTH_A_NOTE = 50  # matches; from fewer nobody expects a fit
_WORTH_A_STAGE = 0.001  # of log loss; a smaller gain does not show in a table of three decimals


def calibrate(
    system: Kind,
    names: Sequence[str],
    log: MatchLog,
    start: State,
    executor: Executor | None = None,
) -> Kind:
    """`system` with the best values for the settings `names`, or else with their defaults."""
    if not names or not len(log):
        return system
    asked_for = executor is not None  # by `tune` or `compare`, and not by a plain `fit`
    defaults = with_values(system, {name: values_of(system)[name] for name in names})
    with ExitStack() as stack, progress(f"Calibrating {system.key}", None):
        if executor is None and len(log.player) > _WORTH_THREADS:
            executor = stack.enter_context(workers())
        search, sample = _Search(defaults, names, executor), plan(log)
        if sample.first or not chosen_teams(log, sample.share).all():
            tuned = search.on_sample(log, start, sample)
        else:
            tuned = search.cross_validated(log, start)
    if tuned is None:
        if asked_for or len(log) >= _WORTH_A_NOTE:
            note(
                f"{system.key} keeps its default settings: those fitted to this log did not "
                "predict held-out matches better."
            )
        return defaults
    moved = [name for name in names if values_of(tuned)[name] != values_of(defaults)[name]]
    _note_bounds(tuned, moved)
    return tuned


@dataclass(frozen=True)
class _Search(Generic[Kind]):
    """Both ways of searching give None if the settings that they find do not help."""

    defaults: Kind
    names: Sequence[str]
    executor: Executor | None

    def cross_validated(self, log: MatchLog, start: State) -> Kind | None:
        """Fit all the settings if that helps on held-out folds; or else the clearest few."""
        objective, weight = self._first_stage(log, start)
        if objective.generalises(weight, few=False):
            return self._refined(objective.best(weight), log, start)
        if objective.generalises(weight, few=True):
            return objective.best(weight, few=True)
        return None

    def on_sample(self, log: MatchLog, start: State, sample: Plan) -> Kind | None:
        """Fit to a sample, and judge on the last matches, replayed in full."""
        _note_sample(self.defaults.key, sample, len(log))
        kind = self._stages[0].engine
        if sample.first:
            earlier, log = log.between(0, sample.first), log.between(sample.first, len(log))
            start = _warmed(kind(self.defaults), start, earlier, log)
        chosen = chosen_teams(log, sample.share)
        thin, held_out = thinned(log, chosen), len(log) * (FOLDS - 1) // FOLDS
        fitted = thin.between(0, held_out)
        objective, weight = self._first_stage(fitted, start)
        tuned = self._refined(objective.best(weight), fitted, start)
        scored = np.where(np.arange(len(log)) >= held_out, _weights(thin, self.defaults), 0)

        def loss(system: Kind) -> float:
            engine = kind(system)
            strength, doubt, noise, noise_model = engine.forecast(start, log)
            forecast = Forecast(strength[chosen], doubt[chosen], noise[chosen], noise_model)
            return total(losses_and_leads(engine.model, forecast, thin)[0], scored)

        return tuned if loss(tuned) < loss(self.defaults) else None

    @property
    def _stages(self) -> tuple[Stage, ...]:
        engine = engine_of(self.defaults)
        return engine.stages or (Stage(type(engine)),)

    def _first_stage(self, log: MatchLog, start: State) -> tuple[Objective[Kind], Floats]:
        stage = self._stages[0]
        trial = Trial(stage.engine, self.defaults, self.names, log, start)
        return Objective(trial, self.defaults, self.executor), self._emphasised(stage, log)

    def _refined(self, tuned: Kind, log: MatchLog, start: State) -> Kind:
        """`tuned` after each later stage whose slower engine predicts clearly better."""

        def loss(stage: Stage, weight: Floats) -> float:
            engine = stage.engine(tuned)
            return total(
                losses_and_leads(engine.model, engine.forecast(start, log), log)[0], weight
            )

        first, *later = self._stages
        for stage in later:
            weight = self._emphasised(stage, log)
            names = [name for name in self.names if name in (stage.names or self.names)]
            if names and loss(first, weight) - loss(stage, weight) > _WORTH_A_STAGE * weight.sum():
                trial = Trial(stage.engine, tuned, names, log, start)
                tuned = Objective(trial, self.defaults, self.executor).best(weight)
        return tuned

    def _emphasised(self, stage: Stage, log: MatchLog) -> Floats:
        place_in_log = (np.arange(len(log)) + 0.5) / max(len(log), 1)
        return _weights(log, self.defaults) * stage.emphasis(place_in_log)


def _warmed(engine: Engine, start: State, earlier: MatchLog, later: MatchLog) -> State:
    """A state after `earlier`, from which other settings can be tried on `later` at little cost."""
    end = engine.advance(start, earlier)
    if isinstance(engine, RevisingEngine):  # every trial would solve the past again
        rating, deviation = end.pool["rating"], np.sqrt(end.pool["variance"])
        listed = end.players.with_columns(rating=rating, deviation=deviation)
        end = engine.start(listed.drop_nulls("player"))
    plays_on = end.players["player"].is_in(later.players["player"].implode()).fill_null(False)
    return replace(end, players=end.players.filter(plays_on), pool=end.pool[plays_on])


def _weights(log: MatchLog, system: SystemSpec) -> Floats:
    """A lobby of N teams holds about as much as N − 1 games; one in which all tie, nothing."""
    weight = np.where(log.tied(), 0.0, np.diff(log.team_start) - 1.0)
    if "weight" in system.uses and "weight" in log.matches:
        weight *= log.matches["weight"].to_numpy()
    return weight


def _note_sample(key: str, sample: Plan, matches: int) -> None:
    parts = []
    if sample.first:
        parts.append(f"the last {matches - sample.first:,} of {count(matches, 'match')}")
    if sample.share < 1:
        parts.append(f"{sample.share:.1%} of the teams")
    note(f"{key}: settings are chosen on {', with '.join(parts) or 'thinned lobbies'}.")


def _note_bounds(system: SystemSpec, names: Sequence[str]) -> None:
    """Name the settings at an end of their range, unless they can be no more or less."""
    details, values = declared(system), values_of(system)
    at_an_end = []
    for name in names:
        setting, value = details[name], values[name]
        if value in (setting.tune or ()) and value not in (setting.least, setting.most):
            at_an_end.append(f"{name}={value:g}")
    if at_an_end:
        note(
            f"{system.key}: calibration stopped at the end of its range with "
            f"{', '.join(at_an_end)}. A value beyond it may predict better, and is kept if you "
            "give it."
        )
