"""Which settings hold for which of a log's matches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from placings.engine.settings import values_of, with_values
from placings.engine.spec import Kind, SystemSpec
from placings.log import MatchLog
from placings.log.league.schedule import Schedule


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


def tuned_by_hand(system: SystemSpec, log: MatchLog) -> list[str]:
    """The other settings that have seen `log`: those that `league tune` gave to this system."""
    tuned = log.about.get("tuned", {})
    is_the_leagues = (log.system or "").partition(":")[0] == system.key
    if is_the_leagues and tuned.items() <= values_of(system).items():
        return list(tuned)
    return []


def untuned(system: Kind, log: MatchLog) -> Kind:
    """`system` as the keeper gave it, with nothing that its league has chosen on `log`."""
    defaults = {name: getattr(type(system), name) for name in tuned_by_hand(system, log)}
    return with_values(before_tuning(system, log), defaults)


def periods_in(system: Kind, log: MatchLog) -> Iterator[tuple[range, Kind]]:
    """The log's matches from first to last, in stretches, each with the system that rates it."""
    schedule = schedule_for(system, log)
    earlier, ends = (schedule.earlier, schedule.ends(log.microseconds)) if schedule else ((), [])
    for matches, number in cut_at(ends, range(len(log))):
        yield matches, system if number is None else with_values(system, earlier[number].settings)


def cut_at(ends: Sequence[int], matches: range) -> Iterator[tuple[range, int | None]]:
    """`matches` in stretches, each with the number of its period; None after the last of `ends`."""
    first = matches.start
    for number, end in enumerate(ends):
        if first < (stop := min(end, matches.stop)):
            yield range(first, stop), number
            first = stop
    if first < matches.stop:
        yield range(first, matches.stop), None
