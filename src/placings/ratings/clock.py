"""The time of live ratings, which late results and mistyped dates must not upset."""

import time as wall
from datetime import datetime

from placings.engine.rater import Rater
from placings.engine.state import too_old
from placings.errors import PlacingsError, note
from placings.log.moments import from_day, to_day

_SECONDS_A_DAY = 86_400
# Both are judgements, which the manual promises. Servers report within seconds of each other.
_LATE = 1 / 24  # days by which a result may lie before the last one
_SLIP = 3653  # days into the future, ten years, that only a typing slip explains


class Clock:
    """Live ratings keep no matches to rate again, so their time never runs backwards."""

    def __init__(self, rater: Rater) -> None:
        self._rater = rater
        self._day = float(rater.now["day"][0])
        self._timed = bool(rater.now["timed"][0]) if rater.now["matches"][0] else None

    def advance(self, time: datetime | None) -> float:
        """The day on which a match at `time` counts. If it is refused, nothing changes."""
        if self._timed is None:  # the first match decides
            self._day = 0.0 if time is None else self._checked(time)
            self._rater.now["timed"] = self._timed = time is not None
        elif time is not None:
            self._day = self._checked(time)
        elif not self._timed:  # without times, days count matches
            self._day += 1
        return self._day

    def _checked(self, time: datetime) -> float:
        if self._timed is False:
            raise PlacingsError("The earlier matches have no times, so leave `time` out.")
        day, tomorrow = to_day(time), wall.time() / _SECONDS_A_DAY + 1
        if day > tomorrow + _SLIP and day > self._day + _SLIP:
            raise PlacingsError(f"time is {time:%F}, over ten years from now. Correct the date.")
        if not day < self._day:
            return day
        if day >= self._day - _LATE:
            return self._day
        if not day <= tomorrow < self._day:
            raise too_old("This match", day, self._day)
        note(f"An earlier match was dated in the future. It counts as of {from_day(day):%F}.")
        self._rater.turn_back_clock(day)
        return day
