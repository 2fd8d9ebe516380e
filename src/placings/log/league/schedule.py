"""Settings that change on the way through a log, as a league's do whenever it has doubled."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from placings.kernels import Ints


class Period(NamedTuple):
    """Settings that held until others were chosen.

    Its end is a time and not a match's number, so that it stays when matches are left out or added.
    """

    settings: Mapping[str, float]
    end: int  # microseconds since 1970; in a log without times, every match has the time 0
    last_matches: int  # how many of the matches at that very time still belong to it


@dataclass(frozen=True)
class Schedule:
    """It is for one system, with the settings that hold today. Any other goes without."""

    system: str  # its key
    settings: Mapping[str, float]
    chosen: tuple[str, ...]  # the settings that nobody gave, and that are chosen on the matches
    earlier: tuple[Period, ...] = ()  # in order

    def ends(self, times: Ints) -> list[int]:
        """For each earlier period, how many of the matches at these `times` come before its end."""
        ends = []
        for period in self.earlier:
            first, after = np.searchsorted(times, [period.end, period.end + 1])
            ends.append(int(min(first + period.last_matches, after)))
        return ends

    def without_first(self, times: Ints) -> "Schedule":
        """For the rest of the log, once its first matches, at these `times`, are cut off."""
        earlier = []
        for period in self.earlier:
            gone = int(np.count_nonzero(times == period.end))
            earlier.append(period._replace(last_matches=max(period.last_matches - gone, 0)))
        return replace(self, earlier=tuple(earlier))
