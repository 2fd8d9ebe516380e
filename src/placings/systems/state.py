"""Everything that a system knows after some matches."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from numpy.typing import NDArray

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
