"""Everything that a system knows after some matches."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.engine.offsets import Offsets
from placings.errors import PlacingsError
from placings.forecast.draws import TALLY, propensity_of
from placings.kernels import Floats, Records
from placings.log import MatchLog
from placings.log.moments import from_day


@dataclass(frozen=True, eq=False)
class State:
    """Plain tables and arrays, which are never changed once a state is handed out."""

    players: pl.DataFrame  # as in a MatchLog, and with each one's last group, if there are groups
    pool: Records  # one record for each of `players`
    now: Records  # one record: the last match, and the system's pool-wide memory
    extra: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # whatever else it keeps
    memory: Floats = field(default_factory=lambda: np.zeros((0, 2)))  # a row for each statistic
    offsets: Offsets = field(default_factory=Offsets.blank)
    shown: Floats | None = None  # beside `pool`, where there are tiers; NaN before a first match

    @property
    def matches(self) -> int:
        """How many matches have been rated."""
        return int(self.now["matches"][0])

    @property
    def timed(self) -> bool:
        return bool(self.now["timed"][0])

    @property
    def day(self) -> float:
        """The day of the last match or soft reset; without times, a match's number; or NaN."""
        return float(self.now["day"][0])

    @property
    def anchors(self) -> NDArray[np.bool_]:
        """Which players' ratings are held fixed."""
        return anchors_in(self.pool, self.now)

    @property
    def draw_propensity(self) -> float:
        """ν of `forecast/draws.py`, for the next match. It is 0 if no two sides have drawn."""
        return float(propensity_of(self.now)[0])

    def with_tally_of(self, now: Records) -> "State":
        """With the tally of draws that another `now` holds."""
        own = self.now.copy()
        for name in TALLY:
            own[name] = now[name]
        return replace(self, now=own)

    def with_shown_ratings(self) -> "State":
        """This starting state, marked so that shown ratings are kept from here on."""
        return replace(self, shown=np.full(len(self.pool), math.nan))

    def without_anonymous(self) -> "State":
        """Less the players who have no name, and so never play again."""
        named = self.players["player"].count()
        shown = None if self.shown is None else self.shown[:named]
        return replace(self, players=self.players[:named], pool=self.pool[:named], shown=shown)

    def renamed(self, ids: Mapping[str, str]) -> "State":
        """With some players under other ids, which nobody has."""
        new_id = pl.col("player").replace(ids)
        players = self.players.with_columns(new_id)
        order = players["player"].arg_sort(nulls_last=True).to_numpy()
        return replace(
            self,
            players=players[order],
            pool=self.pool[order],
            offsets=self.offsets._replace(keys=self.offsets.keys.with_columns(new_id)),
            shown=None if self.shown is None else self.shown[order],
        )


def anchors_in(pool: Records, now: Records) -> NDArray[np.bool_]:
    """Which of these records are those of anchors: starting ratings with a deviation of 0."""
    return np.asarray((pool["variance"] == 0) & bool(now["anchored"][0]))


def days_of(log: MatchLog, now: Records, in_order: bool) -> Floats:
    """The days of `log`'s matches, checked to follow on from a state's `now`."""
    matches, timed, last_day = (now[name][0] for name in ("matches", "timed", "day"))
    if not matches or not len(log):
        return log.day
    if log.timed != bool(timed):
        have = "have times and the earlier ones do not" if log.timed else "have no times"
        raise PlacingsError(f"The new matches {have}. Give a time for every match or for none.")
    if not log.timed:
        return np.asarray(log.day + matches)
    if in_order and log.day[0] < last_day:
        raise too_old(f"Match {log.matches['match'][0]!r}", log.day[0], last_day)
    return log.day


def too_old(what: str, day: float, last: float) -> PlacingsError:
    return PlacingsError(
        f"{what} was played at {from_day(day):%Y-%m-%d %H:%M:%S}, before the last one rated "
        f"({from_day(last):%Y-%m-%d %H:%M:%S}). Fit the whole log again, or keep results in a "
        "league file (`placings league`), which puts a late one in its place."
    )
