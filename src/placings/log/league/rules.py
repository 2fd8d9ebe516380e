"""What a league's keeper has decided, which its log brings along."""

import math
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

import polars as pl

from placings import checks
from placings.errors import PlacingsError
from placings.log.moments import to_day


@dataclass(frozen=True)
class Reset:
    """A season starts at `time`, and every rating goes the share `pull` of the way to the mean."""

    name: str
    time: datetime
    pull: float

    def __post_init__(self) -> None:
        checks.number("pull", self.pull, 0, 1)

    @property
    def day(self) -> float:
        return to_day(self.time)


@dataclass(frozen=True)
class Tiers:
    """Names from the lowest tier up, and the shown rating at which each but the lowest begins."""

    names: tuple[str, ...]
    thresholds: tuple[float, ...]
    placement: int = 5  # matches before a player has a tier

    def __post_init__(self) -> None:
        checks.whole("placement", self.placement, 0)
        names, cure = self.names, "as in Bronze Silver=1400 Gold=1600"
        if len(names) < 2 or len({name.strip() for name in names} - {""}) < len(names):
            raise PlacingsError(f"Give two or more tiers, each with a name of its own, {cure}.")
        if len(self.thresholds) != len(names) - 1:
            raise PlacingsError(f"Give a threshold for every tier but the lowest, {cure}.")
        if not all(low < high for low, high in pairwise((-math.inf, *self.thresholds, math.inf))):
            raise PlacingsError(f"The tiers' thresholds must be numbers that rise, {cure}.")


@dataclass(frozen=True, eq=False)
class StartingRatings:
    """One list of them, as `readers/initial.py` gives it."""

    table: pl.DataFrame
    later: bool = False  # whether matches had been rated by then, on which it must have no effect
    day: float | None = None  # from which those who never play count as idle
    team_size: int = 1  # for which mu and sigma are converted
