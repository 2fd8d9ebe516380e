"""Choose settings again whenever the matches have doubled, and so from earlier matches only.

All the searches of a log then cost about twice the last, and settings are never chosen on less
than half of the past.
"""

from dataclasses import replace

import numpy as np

from placings.engine.calibration.calibration import calibrate
from placings.engine.engine import engine_of
from placings.engine.periods import (
    periods_in,
    schedule_for,
    tuned_by_hand,
    untuned,
    without_schedule,
)
from placings.engine.replay import Trace
from placings.engine.settings import unlearned, values_of, with_values
from placings.engine.spec import Kind, SystemSpec
from placings.engine.state import State
from placings.errors import without_notes
from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.league.schedule import Period, Schedule
from placings.progress import progress

FIRST_CHOICE = 20  # matches; a judgement, as fewer leave the settings all but where they are


def next_choice(seen: int) -> int:
    """The number of matches at which settings that were chosen on `seen` are chosen again."""
    return max(FIRST_CHOICE, 2 * seen)


def scheduled(system: Kind, log: MatchLog, start: State) -> tuple[Kind, MatchLog]:
    """`system` with its last settings, and `log` with the earlier ones.

    No match is rated under settings that have seen it, so those of a league are chosen again.
    """
    by_hand = tuned_by_hand(system, log)
    system = untuned(system, log)
    if not (names := unlearned(system) + by_hand):
        return system, log
    tuned, seen = with_values(system, {name: values_of(system)[name] for name in names}), 0
    earlier: list[Period] = []
    with without_notes(), progress(f"Calibrating {system.key}", len(log)) as advance:
        while (due := next_choice(seen)) < len(log):
            earlier.append(_period(values_of(tuned), log.microseconds[:due]))
            tuned = calibrate(system, names, log.between(0, due), start)
            advance(due - seen)
            seen = due
    schedule = Schedule(system.key, values_of(tuned), tuple(names), tuple(earlier))
    return tuned, replace(log, schedule=schedule)


def trace_on_schedule(system: SystemSpec, start: State, log: MatchLog, trace: Trace) -> Trace:
    """Fill `trace` under what `scheduled` returned.

    A system that revises the past does so under each period's settings in turn.
    """
    engine = engine_of(system)
    if engine.model.online or not schedule_for(system, log):
        return engine.trace(start, log, trace)
    for matches, then in reversed(list(periods_in(system, log))):
        so_far = without_schedule(log.between(0, matches.stop))
        teams, rows = so_far.teams.height, len(so_far.player)
        part = Trace.blank(teams, rows, rows)
        engine_of(then).trace(start, so_far, part)
        trace.begin_with(part)
    return trace


def _period(settings: dict[str, float], times: Ints) -> Period:
    """The period that ends with the last of the matches at these `times`."""
    return Period(settings, int(times[-1]), int(np.count_nonzero(times == times[-1])))
