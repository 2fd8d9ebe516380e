"""Settings: how one is declared, with its limits and its range for tuning, and a set of them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from numbers import Real
from typing import Any, ClassVar, TypeVar

from placings.errors import PlacingsError
from placings.log.limits import LARGEST


class Tunable(float):
    """A value that nobody asked for, such as a default. It stays so through `replace`."""


@dataclass(frozen=True)
class Setting:
    """What is known about one numeric setting."""

    about: str
    default: float  # the value that stands in when the setting is None
    above: float | None
    least: float | None
    most: float | None
    tune: tuple[float, float] | None
    per: str | None = None  # a setting that names columns, for each of which this has a number

    def checked(self, value: object, name: str) -> float:
        """`value` as a float, or an error that names the setting and its limits."""
        number = float(value) if isinstance(value, Real) else math.nan
        if isinstance(value, bool) or not abs(number) <= LARGEST:
            raise PlacingsError(f"{name} is {value!r}. Give a number, such as {self.default:g}.")
        for limit, words, holds in (
            (self.above, "above", self.above is None or number > self.above + 1 / LARGEST),
            (self.least, "at least", self.least is None or number >= self.least),
            (self.most, "at most", self.most is None or number <= self.most),
        ):
            if not holds:
                raise PlacingsError(f"{name} is {number:g}. It must be {words} {limit:g}.")
        return value if isinstance(value, Tunable) else number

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
    """A dataclass field for a numeric setting.

    Args:
        default: Its value unless one is given.
        about: What it means, for `help()` and `placings systems`.
        above: Values must be greater than this.
        least: The lowest value allowed.
        most: The highest value allowed.
        tune: The range that tuning searches. Without one, it is never tuned.
        learned: Whether `fit` calibrates it unless it is given. It is None until then.
    """
    details = Setting(about, float(default), above, least, most, tune)
    return field(default=None if learned else Tunable(default), metadata={"setting": details})


def column_setting(about: str, several: bool = True) -> Any:
    """A field that names columns of the log. It is None, or holds the names joined by `+`."""
    return field(default=None, metadata={"about": about, "several": several})


def per_column(per: str, numeric: Any) -> Any:
    """A learned `setting` as a tuple, with a number for each column that the field `per` names."""
    return field(default=None, metadata={"setting": replace(numeric.metadata["setting"], per=per)})


def named_columns(system: object, name: str) -> list[str]:
    """The columns that a `column_setting` names."""
    text = getattr(system, name)
    return text.split("+") if text else []


def as_text(value: object) -> str:
    """A setting's value as the command line takes it."""
    if isinstance(value, tuple):
        return "+".join(map(as_text, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _about(each: Field[Any]) -> str:
    if (details := each.metadata.get("setting")) is None:
        return str(each.metadata.get("about", ""))
    default = "; learned, from" if each.default is None else "; by default"
    return f"{details.about}{default} {details.default:g}"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The side of a system that is its settings: checked when made, and written as text."""

    key: ClassVar[str]  # its name on the command line

    def __init_subclass__(cls) -> None:
        """List the settings where `help()` shows them."""
        declared = {name: getattr(cls, name, None) for name in vars(cls).get("__annotations__", ())}
        lines = [
            f"        {name}: {about}."
            for name, each in ({f.name: f for f in fields(cls)} | declared).items()
            if isinstance(each, Field) and (about := _about(each))
        ]
        if lines and cls.__doc__:
            cls.__doc__ = "\n".join([cls.__doc__.rstrip(), "", "    Args:", *lines])

    def __post_init__(self) -> None:
        for each in fields(self):
            value, name = getattr(self, each.name), f"{self.key}: {each.name}"
            if value is None and each.default is None:
                continue
            if "several" in each.metadata:
                value = _joined_columns(value, name, each.metadata["several"])
            elif (details := each.metadata.get("setting")) and details.per:
                value = _numbers(value, name, details, len(named_columns(self, details.per)))
            elif details:
                value = details.checked(value, name)
            object.__setattr__(self, each.name, value)

    def __str__(self) -> str:
        """The system as the command line takes it, with the settings that are not the defaults."""
        values = [(f.name, getattr(self, f.name), f.default) for f in fields(self)]
        changed = [f"{name}={as_text(value)}" for name, value, usual in values if value != usual]
        return f"{self.key}:{','.join(changed)}" if changed else self.key


Kind = TypeVar("Kind", bound=Settings)


def _joined_columns(value: Any, name: str, several: bool) -> str | None:
    listed = value.split("+") if isinstance(value, str) else value
    listed = list(listed) if isinstance(listed, Iterable) else [None]
    if not all(
        isinstance(each, str) and re.fullmatch(r"\s*[^+,\s][^+,]*", each) for each in listed
    ):
        raise PlacingsError(
            f"{name} is {value!r}. Name columns of the log, with no + or comma inside a name."
        )
    names = [each.strip() for each in listed]
    if len(set(names)) < len(names) or (len(names) > 1 and not several):
        cure = "Name each column once" if several else "Name one column"
        raise PlacingsError(f"{name} is {value!r}. {cure}.")
    return "+".join(names) or None


def _numbers(value: Any, name: str, details: Setting, columns: int) -> tuple[float, ...]:
    if isinstance(value, str):
        value = [number_in(part) for part in re.split(r"(?<=[\d.])\+", value)]
    listed = list(value) if isinstance(value, Iterable) else [value]
    if len(listed) not in (1, columns) or not columns:
        raise PlacingsError(
            f"{name} has {len(listed)} and `{details.per}` names {columns}. "
            f"Give one number for each column in `{details.per}`, or leave it out to be learned."
        )
    return tuple(details.checked(each, name) for each in listed) * (columns // len(listed))


def number_in(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text  # the setting's own check words the error


def sharpness_setting() -> Any:
    """The setting that every system with chances has."""
    about = "factor on differences in strength; it changes the chances, never the ratings"
    return setting(1, about, above=0, tune=(0.01, 100))


def _entries(system: Settings) -> dict[str, tuple[Setting, float | None]]:
    """Each number among the settings. One for a column goes by `setting[column]`."""
    entries = {}
    for each in fields(system):
        if details := each.metadata.get("setting"):
            value = getattr(system, each.name)
            if not details.per:
                entries[each.name] = details, value
            for at, column in enumerate(named_columns(system, details.per) if details.per else ()):
                entries[f"{each.name}[{column}]"] = details, value and value[at]
    return entries


def declared(system: Settings) -> dict[str, Setting]:
    """The numeric settings."""
    return {name: details for name, (details, _) in _entries(system).items()}


def values_of(system: Settings) -> dict[str, float]:
    """Every numeric setting, with the default for one that has not been learned."""
    entries = _entries(system).items()
    return {
        k: details.default if value is None else float(value) for k, (details, value) in entries
    }


def with_values(system: Kind, values: Mapping[str, float | None]) -> Kind:
    """A copy with these numeric settings. A setting's numbers for its columns change together."""
    changes: dict[str, Any] = {}
    for name, value in values.items():
        whole, _, column = name.partition("[")
        changes[whole] = (*changes.get(whole, ()), value) if column and value is not None else value
    return replace(system, **changes)


def unlearned(system: Settings) -> list[str]:
    """The settings that are left for calibration."""
    return [name for name, (_, value) in _entries(system).items() if value is None]


def given(system: Settings) -> list[str]:
    """The numeric settings that the user chose."""
    entries = _entries(system).items()
    return [name for name, (_, value) in entries if not isinstance(value, Tunable | None)]


def tunable(system: Settings) -> list[str]:
    """The settings that tuning may choose: those with a range that the user did not give."""
    chosen = given(system)
    return [name for name, each in declared(system).items() if each.tune and name not in chosen]
