"""Declare a setting with its limits and its range for tuning, and check a value against them."""

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from placings.errors import PlacingsError

_LARGEST = 1e12  # squares and products of settings must stay finite


@dataclass(frozen=True)
class Setting:
    """What is known about one numeric setting."""

    about: str
    usual: float  # the value that stands in when the setting is None
    above: float | None
    least: float | None
    most: float | None
    tune: tuple[float, float] | None

    def checked(self, value: object, name: str) -> float:
        """`value` as a float, or an error that names the setting and its limits."""
        number = float(value) if isinstance(value, Real) else math.nan
        if isinstance(value, bool) or not abs(number) <= _LARGEST:
            raise PlacingsError(f"{name} is {value!r}. Give a number, such as {self.usual:g}.")
        for limit, words, holds in (
            (self.above, "above", self.above is None or number > self.above + 1 / _LARGEST),
            (self.least, "at least", self.least is None or number >= self.least),
            (self.most, "at most", self.most is None or number <= self.most),
        ):
            if not holds:
                raise PlacingsError(f"{name} is {number:g}. It must be {words} {limit:g}.")
        return number

    # Tuning moves on a scale from −1 to 1 across the range, a log scale if the range is positive.
    def to_unit(self, value: float) -> float:
        assert self.tune
        low, high = self.tune
        value = min(max(value, low), high)
        if low > 0:
            low, high, value = math.log(low), math.log(high), math.log(value)
        return 2 * (value - low) / (high - low) - 1

    def from_unit(self, unit: float) -> float:
        assert self.tune
        low, high = self.tune
        share = (min(max(unit, -1), 1) + 1) / 2
        return float(low * (high / low) ** share if low > 0 else low + (high - low) * share)


def setting(
    default: float,
    about: str,
    *,
    above: float | None = None,
    least: float | None = None,
    most: float | None = None,
    tune: tuple[float, float] | None = None,
    learned: bool = False,
) -> Any:
    """A dataclass field for a numeric setting. A `learned` one is None until calibrated."""
    details = Setting(about, float(default), above, least, most, tune)
    return field(default=None if learned else float(default), metadata={"setting": details})
