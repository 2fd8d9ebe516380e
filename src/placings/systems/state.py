"""Everything that a system knows after some matches."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from numpy.typing import NDArray

from placings.errors import PlacingsError
from placings.kernels import Floats
from placings.log import MatchLog
from placings.log.moments import from_day
from placings.systems.lobby import Records


@dataclass(frozen=True, eq=False)
class State:
    """Plain tables and arrays, which are never changed once a state is handed out."""

    players: pl.DataFrame  # as in a MatchLog: sorted by player, the anonymous last
    pool: Records  # one record for each of `players`
    now: Records  # one record: the last match, and the system's pool-wide memory
    extra: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # whatever else it keeps

    @property
    def matches(self) -> int:
        """How many matches have been rated."""
        return int(self.now["matches"][0])

    @property
    def timed(self) -> bool:
        return bool(self.now["timed"][0])

    @property
    def day(self) -> float:
        """The day of the last match, or its number if there are no times; NaN before any."""
        return float(self.now["day"][0])

    def days_of(self, log: MatchLog, in_order: bool) -> Floats:
        """The days of `log`'s matches, checked to follow on from this state."""
        if not self.matches or not len(log):
            return log.day
        if log.timed != self.timed:
            have = "have times and the earlier ones do not" if log.timed else "have no times"
            raise PlacingsError(f"The new matches {have}. Give a time for every match or for none.")
        if not log.timed:
            return log.day + self.matches
        if in_order and log.day[0] < self.day:
            raise too_old(f"Match {log.matches['match'][0]!r}", log.day[0], self.day)
        return log.day


def too_old(what: str, day: float, last: float) -> PlacingsError:
    return PlacingsError(
        f"{what} was played at {from_day(day):%Y-%m-%d %H:%M:%S}, before the last one rated "
        f"({from_day(last):%Y-%m-%d %H:%M:%S}). Fit the whole log again, or keep results in a "
        "league file (`placings league`), which puts a late one in its place."
    )
