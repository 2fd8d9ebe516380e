"""Which settings hold for which of a log's matches."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from placings.engine.settings import values_of, with_values
from placings.engine.spec import SystemSpec
from placings.log import MatchLog
from placings.log.league.schedule import Schedule

Kind = TypeVar("Kind", bound=SystemSpec)


def schedule_for(system: SystemSpec, log: MatchLog) -> Schedule | None:
    """The log's schedule, if it is this system's."""
    schedule = log.schedule
    if schedule and schedule.system == system.key and schedule.settings == values_of(system):
        return schedule
    return None


def without_schedule(log: MatchLog) -> MatchLog:
    """`log` for settings that are on trial, and that may by chance be those of its schedule."""
    return replace(log, schedule=None) if log.schedule and log.schedule.earlier else log


def before_tuning(system: Kind, log: MatchLog) -> Kind:
    """`system` with the settings left open again that its league has chosen on `log`."""
    schedule = schedule_for(system, log)
    return with_values(system, dict.fromkeys(schedule.chosen)) if schedule else system


def periods_in(system: Kind, log: MatchLog) -> Iterator[tuple[range, Kind]]:
    """The log's matches from first to last, in stretches, each with the system that rates it."""
    first = 0
    if schedule := schedule_for(system, log):
        for period, end in zip(schedule.earlier, schedule.ends(log.microseconds), strict=True):
            if first < end:
                yield range(first, end), with_values(system, period.settings)
                first = end
    if first < len(log):
        yield range(first, len(log)), system
