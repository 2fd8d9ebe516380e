"""Who is ranked."""

import math
from dataclasses import dataclass
from numbers import Real

import polars as pl

from placings.errors import PlacingsError


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A player who is provisional or inactive is listed with a mark, and has no rank."""

    min_matches: int
    inactive_days: int
    max_deviation: float | None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is None and name == "max_deviation":
                continue
            if (
                isinstance(value, bool)
                or not isinstance(value, Real)
                or not 0 <= float(value) < math.inf
            ):
                raise PlacingsError(f"{name} is {value!r}. Give a number that is 0 or more.")

    def provisional(self) -> pl.Expr:
        """Whether a row of `rating`, `deviation` and `matches` says too little to be ranked."""
        unsure = pl.col("rating").is_null() | (pl.col("matches") < self.min_matches)
        if self.max_deviation is None:
            return unsure
        return unsure | (pl.col("deviation") > self.max_deviation).fill_null(False)

    def inactive(self, day: float) -> pl.Expr:
        """Whether `last_played` lies too many whole days before `day`."""
        idle = math.floor(day) - pl.col("last_played").dt.epoch("d")
        return (idle > self.inactive_days).fill_null(False)
