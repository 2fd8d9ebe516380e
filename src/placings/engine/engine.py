"""Run one rating system over whole logs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from placings.engine.model import Model, model_of
from placings.engine.rater import Rater
from placings.engine.replay import Batch, Trace
from placings.engine.spec import SystemSpec
from placings.engine.starting.state import starting_state
from placings.engine.state import State
from placings.engine.validation import check_forecast
from placings.forecast.pairs import Forecast, NoiseModel
from placings.kernels import Floats, Ints
from placings.log import MatchLog


class Stage(NamedTuple):
    """One step of calibration."""

    engine: "type[Engine]"  # whose forecasts are scored
    chooses: Callable[[str], bool] = lambda name: True  # whether it may change a setting
    emphasis: Callable[[Floats], Floats] = np.ones_like  # by place in the log, from 0 to 1


class Seated(NamedTuple):
    """A log that is laid out for a rater, who is still at `start`."""

    start: State
    log: MatchLog
    rater: Rater
    batch: Batch

    def under(self, model: Model) -> "Seated":
        """With a rater of its own, for other values of the numeric settings."""
        rater = self.rater.twin(model)
        rater.restart()
        return self._replace(rater=rater)


class Engine:
    """Hands whole logs to a `Rater`. The states that it is given are never changed."""

    stages: ClassVar[tuple[Stage, ...]] = ()  # of calibration, if not one with this engine

    def __init__(self, system: SystemSpec) -> None:
        self.system: Any = system
        self.model = model_of(system)

    def start(self, initial: pl.DataFrame | None = None) -> State:
        """The state before any match. `initial` has `player`, `rating` and maybe `deviation`."""
        return starting_state(self.model, initial)

    def advance(self, state: State, log: MatchLog) -> State:
        """The state after `log` as well, and after all of its soft resets."""
        rater = Rater.for_log(self.model, state, log)
        rater.rate(log)
        return rater.finish()

    def trace(self, state: State, log: MatchLog, trace: Trace) -> Trace:
        """Fill `trace` with what was known just before and just after each match of `log`."""
        return self.trace_seated(self.seat(state, log), trace) if len(log) else trace

    def seat(self, state: State, log: MatchLog) -> Seated:
        """The first half of `trace`, which is the same for any values of the numeric settings."""
        rater = Rater.for_log(self.model, state, log)
        return Seated(state, log, rater, rater.seat_log(log))

    def trace_seated(self, seated: Seated, trace: Trace) -> Trace:
        """The second half of `trace`, which uses up the rater."""
        seated.rater.apply(seated.batch, trace)
        return trace

    def with_draws_counted(self, start: State, log: MatchLog, end: State) -> State:
        """`end`, which `log` led to without a tally of draws, with the tally of a plain walk."""
        rater = Rater.for_log(self.model, start, log)
        rater.rate(log)
        return end.with_tally_of(rater.now)

    def forecast(self, state: State, log: MatchLog) -> Forecast:
        """What was expected of every team of `log`, each from earlier matches only."""
        return forecast_in(self.trace(state, log, Trace.blank(teams=log.teams.height)), self.model)


class History(NamedTuple):
    """Ratings over time, each player's in order."""

    player: pl.Series
    day: Floats
    rating: Floats
    variance: Floats
    matches: Ints  # how many each entry adds


class RevisingEngine(Engine, ABC):
    """For a system in which a match also changes earlier ratings, so that it solves whole logs.

    Each of these methods is told how the state `end` came about: from `start`, by those logs.
    """

    retraced: ClassVar[str]  # what the ratings of `retrace` are, as a sentence about the system

    @abstractmethod
    def extend(self, start: State, logs: Sequence[MatchLog], end: State, log: MatchLog) -> State:
        """The state after `log` as well."""

    @abstractmethod
    def retrace(self, start: State, log: MatchLog, end: State, trace: Trace) -> Trace:
        """Fill `trace` with steps that lead from each of a player's matches to their next."""

    @abstractmethod
    def history(self, start: State, log: MatchLog, end: State) -> History:
        """The earlier ratings, as they are seen from `end`."""


def engine_of(system: SystemSpec) -> Engine:
    """The engine that runs `system`."""
    engine: Engine = (system._engine or Engine)(system)
    return engine


def forecast_in(trace: Trace, model: Model) -> Forecast:
    """What a trace says was expected of each team."""
    strength, doubt, noise = trace.teams
    forecast = Forecast(strength, doubt, noise, model.noise_model or NoiseModel())
    check_forecast(model.system.key, forecast, chances=model.noise_model is not None)
    return forecast
