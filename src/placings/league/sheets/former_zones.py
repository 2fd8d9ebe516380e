"""Know a sheet again whose local times the league once read in another time zone.

Its matches then have other instants, and some have another day, so no rule of identity pairs them.
"""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

import polars as pl

from placings.league.decisions import Decisions
from placings.log.identity import has_own_id, same_outcome
from placings.log.match import Match
from placings.readers.values.zones import same_clock


def as_once_read(times: pl.Series, league: Decisions) -> Sequence[pl.Series]:
    """For each former zone of the league, the instants that these local times stood for in it."""
    return [same_clock(times, league.timezone, zone) for zone in league.former_zones]


def was_read_in_former_zone(old: Match, new: Match, league: Decisions) -> bool:
    """Whether `old` is `new`, with its time on the clock of one of the league's former zones."""
    if not (old.time and new.time and same_outcome(old, new)):
        return False
    if has_own_id(new) and old.id != new.id:
        return False
    clock = new.time.astimezone(ZoneInfo(league.timezone)).replace(tzinfo=None)
    read_as = (old.time.astimezone(ZoneInfo(zone)) for zone in league.former_zones)
    return old.time != new.time and any(time.replace(tzinfo=None) == clock for time in read_as)
