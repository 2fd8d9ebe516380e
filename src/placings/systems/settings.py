"""Settings: how one is declared, with its limits and its range for tuning, and a set of them."""

import math
from dataclasses import dataclass, field, fields
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar, Self

from placings.errors import PlacingsError

LARGEST = 1e12  # squares and products of settings and weights must stay finite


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
        if isinstance(value, bool) or not abs(number) <= LARGEST:
            raise PlacingsError(f"{name} is {value!r}. Give a number, such as {self.usual:g}.")
        for limit, words, holds in (
            (self.above, "above", self.above is None or number > self.above + 1 / LARGEST),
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


def check_whole(name: str, value: object, least: int) -> None:
    """Refuse an argument that is not a whole number from `least` on."""
    if not isinstance(value, Integral) or int(value) < least:
        raise PlacingsError(f"{name} is {value!r}. Give a whole number from {least}.")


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


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The side of a system that is its settings: checked when made, and written as text."""

    key: ClassVar[str]  # its name on the command line

    def __new__(cls, *_: Any, **given: Any) -> Self:
        system = super().__new__(cls)
        named = frozenset(name for name, value in given.items() if value is not None)
        object.__setattr__(system, "_given", named)
        return system

    def __post_init__(self) -> None:
        for each in fields(self):
            value, details = getattr(self, each.name), each.metadata.get("setting")
            if details and not (value is None and each.default is None):
                value = details.checked(value, f"{self.key}: {each.name}")
                object.__setattr__(self, each.name, value)

    def __str__(self) -> str:
        """The system as the command line takes it, with the settings that are not the defaults."""
        values = [(f.name, getattr(self, f.name), f.default) for f in fields(self)]
        changed = [
            f"{name}={repr(value).removesuffix('.0') if isinstance(value, float) else value}"
            for name, value, default in values
            if value != default
        ]
        return f"{self.key}:{','.join(changed)}" if changed else self.key

    @classmethod
    def _settings(cls) -> dict[str, Setting]:
        return {f.name: f.metadata["setting"] for f in fields(cls) if "setting" in f.metadata}

    @cached_property
    def _values(self) -> dict[str, float]:
        """Every numeric setting, with the usual value for one that has not been learned."""
        values = {name: getattr(self, name) for name in self._settings()}
        return {k: s.usual if values[k] is None else values[k] for k, s in self._settings().items()}

    def _learned(self) -> list[str]:
        """The settings that are left for calibration."""
        return [name for name in self._settings() if getattr(self, name) is None]

    def _free(self) -> list[str]:
        """The settings that tuning may choose: those with a range that the user did not give."""
        given = vars(self)["_given"]
        return [name for name, s in self._settings().items() if s.tune and name not in given]
