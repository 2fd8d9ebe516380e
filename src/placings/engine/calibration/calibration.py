"""Choose a system's settings by the log loss of its predictions.

Every prediction in a replay is made before its match is seen, so only the settings can fit the
matches too closely. A prior holds them near their defaults, and lets go as the evidence grows.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic

import numpy as np

from placings.engine.calibration.ranges import beyond_ranges
from placings.engine.calibration.sampling import Plan, chosen_teams, plan, thinned
from placings.engine.calibration.trials import Objective, Trial, losses_and_leads, total
from placings.engine.engine import Engine, RevisingEngine, Stage, engine_of
from placings.engine.periods import without_schedule
from placings.engine.settings import declared, values_of, with_values
from placings.engine.spec import Kind, SystemSpec
from placings.engine.state import State
from placings.errors import note
from placings.forecast.pairs import Forecast
from placings.jobs import workers
from placings.kernels import Floats
from placings.log import MatchLog
from placings.progress import progress

# Rows; a judgement, as a shorter replay is over before a thread has taken it up.
_WORTH_THREADS = 2_000
_HELD_OUT = 0.2  # the share of a sampled log on which settings are checked, as is usual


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
    log = without_schedule(log)
    defaults = with_values(system, {name: values_of(system)[name] for name in names})
    searched = [name for name in names if declared(system)[name].tune]
    with ExitStack() as stack, progress(f"Calibrating {system.key}", None):
        if executor is None and len(log.player) > _WORTH_THREADS:
            executor = stack.enter_context(workers())
        search, sample = _Search(defaults, searched, executor), plan(log)
        if searched and (sample.first or not chosen_teams(log, sample.share).all()):
            return search.on_sample(log, start, sample)
        return search.fitted(log, start)


@dataclass(frozen=True)
class _Search(Generic[Kind]):
    defaults: Kind
    names: Sequence[str]
    executor: Executor | None

    def fitted(self, log: MatchLog, start: State) -> Kind:
        """The settings after each stage in turn."""
        tuned, place_in_log = self.defaults, (np.arange(len(log)) + 0.5) / max(len(log), 1)
        for stage in self._stages:
            if names := list(filter(stage.chooses, self.names)):
                trial = Trial(stage.engine, tuned, names, stage.engine(tuned).seat(start, log))
                weight = _weights(log, tuned) * stage.emphasis(place_in_log)
                tuned = Objective(trial, weight, self.defaults, self.executor).best()
        loss = partial(_loss, self._stages[0].engine, log, start)
        return beyond_ranges(tuned, self.names, loss)

    def on_sample(self, log: MatchLog, start: State, sample: Plan) -> Kind:
        """Fit to a sample. It can mislead, so judge on the last matches, replayed in full."""
        kind = self._stages[0].engine
        if sample.first:
            earlier, log = log.between(0, sample.first), log.between(sample.first, len(log))
            start = _warmed(kind(self.defaults), start, earlier, log)
        chosen = chosen_teams(log, sample.share)
        thin, held_out = thinned(log, chosen), int(len(log) * (1 - _HELD_OUT))
        tuned = self.fitted(thin.between(0, held_out), start)
        scored = np.where(np.arange(len(log)) >= held_out, _weights(thin, self.defaults), 0)

        def loss(system: Kind) -> float:
            engine = kind(system)
            strength, doubt, noise, noise_model = engine.forecast(start, log)
            forecast = Forecast(strength[chosen], doubt[chosen], noise[chosen], noise_model)
            return total(losses_and_leads(engine.model, forecast, thin)[0], scored)

        if loss(tuned) < loss(self.defaults):
            return tuned
        note(f"{self.defaults.key} keeps its default settings, as no others predicted better.")
        return self.defaults

    @property
    def _stages(self) -> tuple[Stage, ...]:
        engine = engine_of(self.defaults)
        return engine.stages or (Stage(type(engine)),)


def _warmed(engine: Engine, start: State, earlier: MatchLog, later: MatchLog) -> State:
    """A state after `earlier`, from which other settings can be tried on `later` at little cost."""
    end = engine.advance(start, earlier)
    if isinstance(engine, RevisingEngine):  # every trial would solve the past again
        rating, deviation = end.pool["rating"], np.sqrt(end.pool["variance"])
        listed = end.players.with_columns(rating=rating, deviation=deviation)
        end = engine.start(listed.drop_nulls("player"))
    plays_on = end.players["player"].is_in(later.players["player"].implode()).fill_null(False)
    return replace(end, players=end.players.filter(plays_on), pool=end.pool[plays_on])


def _loss(kind: type[Engine], log: MatchLog, start: State, system: SystemSpec) -> float:
    engine = kind(system)
    losses, _ = losses_and_leads(engine.model, engine.forecast(start, log), log)
    return total(losses, _weights(log, system))


def _weights(log: MatchLog, system: SystemSpec) -> Floats:
    """A lobby of N teams holds about as much as N − 1 games; one in which all tie, nothing."""
    weight = np.where(log.tied(), 0.0, np.diff(log.team_start) - 1.0)
    if "weight" in system.uses and "weight" in log.matches:
        weight *= log.matches["weight"].to_numpy()
    return weight
