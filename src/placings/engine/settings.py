"""Settings: how one is declared, with its limits and its range for tuning, and a set of them."""

import inspect
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from placings.errors import PlacingsError
from placings.log.limits import LARGEST

_SWITCH_WORDS = dict.fromkeys(("1", "1.0", "true", "yes"), 1.0)
_SWITCH_WORDS |= dict.fromkeys(("0", "0.0", "false", "no"), 0.0)


class Tunable(float):
    """A value that the user did not give, such as a default, and that tuning may so change.

    The mark is the value's type, so that it lasts through `dataclasses.replace`.
    """


@dataclass(frozen=True)
class Setting:
    """What is known about one numeric setting."""

    about: str
    default: float  # the value that stands in when the setting is None
    above: float | None
    least: float | None
    most: float | None
    tune: tuple[float, float] | None  # the range that tuning searches
    learned: bool = False  # whether `fit` chooses it unless it is given
    switch: bool = False  # whether it is 1 for on or 0 for off, and so takes True and False too
    per: str | None = None  # a setting that names columns, for each of which this has a number

    def checked(self, value: object, name: str) -> float:
        """`value` as a float, or an error that names the setting and its limits."""
        if self.switch:
            if (on := _SWITCH_WORDS.get(str(value).lower())) is None:
                raise PlacingsError(f"{name} is {value!r}. Give 1 for on, or 0 for off.")
            return value if isinstance(value, Tunable) else on
        number = float(value) if isinstance(value, Real) else math.nan
        if isinstance(value, bool) or not abs(number) <= LARGEST:
            raise PlacingsError(f"{name} is {value!r}. Give a number, such as {self.default:g}.")
        # The margin keeps the reciprocal of a setting that must be above 0 within `LARGEST` too.
        if self.above is not None and number <= self.above + 1 / LARGEST:
            raise PlacingsError(f"{name} is {number:g}. It must be above {self.above:g}.")
        if self.least is not None and number < self.least:
            raise PlacingsError(f"{name} is {number:g}. It must be at least {self.least:g}.")
        if self.most is not None and number > self.most:
            raise PlacingsError(f"{name} is {number:g}. It must be at most {self.most:g}.")
        return value if isinstance(value, Tunable) else number

    def to_unit(self, value: float) -> float:
        """`value` on tuning's scale, which runs from −1 to 1 across the range.

        The scale is logarithmic if the whole range is positive.
        """
        assert self.tune
        low, high = self.tune
        value = min(max(value, low), high)
        if low > 0:
            low, high, value = math.log(low), math.log(high), math.log(value)
        return 2 * (value - low) / (high - low) - 1

    def from_unit(self, unit: float) -> float:
        """The value at `unit` on tuning's scale: the inverse of `to_unit`."""
        assert self.tune
        low, high = self.tune
        share = (min(max(unit, -1), 1) + 1) / 2
        if low > 0:
            return float(low * (high / low) ** share)
        return float(low + (high - low) * share)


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
    details = Setting(about, float(default), above, least, most, tune, learned)
    return field(default=None if learned else Tunable(default), metadata={"setting": details})


def switch_setting(about: str) -> Any:
    """A setting that is off unless it is given as 1 or True."""
    details = Setting(about, 0.0, above=None, least=0, most=1, tune=None, switch=True)
    return field(default=Tunable(0), metadata={"setting": details})


def sharpness_setting() -> Any:
    """The setting that every system with chances has."""
    about = "factor on differences in strength; it changes the chances, never the ratings"
    # The range is a judgement: wide, because a tuned system's ratings can be on any scale.
    return setting(1, about, above=0, tune=(0.01, 100))


def stone_setting() -> Any:
    """The setting that every system which uses `stones` has."""
    # It is never tuned: in a club that handicaps well, results cannot tell it from the spread of
    # the players.
    return setting(100, "worth of a stone of handicap in Go, which is one rank", least=0)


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


def number_in(text: str) -> float | str:
    """The number that `text` spells, or else the text, which the setting's check then refuses."""
    try:
        return float(text)
    except ValueError:
        return text


def _about(declaration: Field[Any]) -> str:
    """What `help()` says of a setting."""
    details = declaration.metadata.get("setting")
    if details is None:
        return str(declaration.metadata.get("about", ""))
    if declaration.default is None:
        return f"{details.about}; learned, from {details.default:g}"
    return f"{details.about}; by default {details.default:g}"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The side of a system that is its settings: checked when made, and written as text."""

    key: ClassVar[str]  # its name on the command line

    # For the migration of stored systems. Settings that one may name and that the system does not
    # have, with what to do instead; and those that one may lack, with the value that it rated by.
    _gone: ClassVar[Mapping[str, str]] = {}
    _if_not_stored: ClassVar[Mapping[str, float]] = {}

    def __new__(cls, *_: Any, **given: Any) -> Self:
        refuse_gone(cls, given)
        return super().__new__(cls)

    def __init_subclass__(cls) -> None:
        """List the settings where `help()` shows them."""
        # This runs before `@dataclass` does, so the new class's own fields are still attributes.
        inherited = {each.name: each for each in fields(cls)}
        own = {name: getattr(cls, name, None) for name in inspect.get_annotations(cls)}
        lines = [
            f"        {name}: {about}."
            for name, each in (inherited | own).items()
            if isinstance(each, Field) and (about := _about(each))
        ]
        if lines and cls.__doc__:
            cls.__doc__ = "\n".join([cls.__doc__.rstrip(), "", "    Args:", *lines])

    def __post_init__(self) -> None:
        """Check each setting, and put it in its one form, so that equal settings are equal."""
        for each in fields(self):
            value = getattr(self, each.name)
            if value is None and each.default is None:
                continue  # it is switched off, or left to be learned
            name = f"{self.key}: {each.name}"
            details = each.metadata.get("setting")
            if "several" in each.metadata:  # a `column_setting`
                value = _joined_columns(value, name, each.metadata["several"])
            elif details and details.per:
                columns = len(named_columns(self, details.per))
                value = _number_per_column(value, name, details, columns)
            elif details:
                value = details.checked(value, name)
            object.__setattr__(self, each.name, value)

    def __str__(self) -> str:
        """The system as the command line takes it, with the settings that are not the defaults."""
        changed = [
            f"{each.name}={as_text(getattr(self, each.name))}"
            for each in fields(self)
            if getattr(self, each.name) != each.default
        ]
        return f"{self.key}:{','.join(changed)}" if changed else self.key


Kind = TypeVar("Kind", bound=Settings)


def gone_from(kind: type[Settings]) -> Mapping[str, str]:
    """The settings that only a stored system can have, each with what to do instead."""
    return kind._gone


def if_not_stored(kind: type[Settings]) -> Mapping[str, float]:
    """The values that a stored system rated by, of the settings that it may lack."""
    return kind._if_not_stored


def refuse_gone(kind: type[Settings], names: Iterable[str]) -> None:
    """Refuse such a setting, and name its successor."""
    for name in names:
        if advice := gone_from(kind).get(name):
            raise PlacingsError(f"{kind.key} no longer has the setting {name!r}. {advice}")


def _is_column_name(name: object) -> bool:
    """Whether it is text that is not blank, and has neither of the command line's separators."""
    return isinstance(name, str) and bool(name.strip()) and "+" not in name and "," not in name


def _joined_columns(value: Any, name: str, several: bool) -> str | None:
    """The value of a `column_setting`, given as text or as a list, with its names joined by `+`."""
    if isinstance(value, str):
        listed = value.split("+")
    elif isinstance(value, Iterable):
        listed = list(value)
    else:
        listed = [value]
    if not all(map(_is_column_name, listed)):
        raise PlacingsError(
            f"{name} is {value!r}. Name columns of the log, with no + or comma inside a name."
        )
    names = [each.strip() for each in listed]
    if len(names) > 1 and not several:
        raise PlacingsError(f"{name} is {value!r}. Name one column.")
    if len(set(names)) < len(names):
        raise PlacingsError(f"{name} is {value!r}. Name each column once.")
    return "+".join(names) or None


def _number_per_column(value: Any, name: str, details: Setting, columns: int) -> tuple[float, ...]:
    """The value of a `per_column` setting as a tuple. A lone number stands for every column."""
    if isinstance(value, str):
        # Only a plus after a digit or a point joins two numbers, and not the one in 1e+05.
        value = [number_in(part) for part in re.split(r"(?<=[\d.])\+", value)]
    listed = list(value) if isinstance(value, Iterable) else [value]
    if len(listed) not in (1, columns) or not columns:
        raise PlacingsError(
            f"{name} has {len(listed)} and `{details.per}` names {columns}. "
            f"Give one number for each column in `{details.per}`, or leave it out to be learned."
        )
    numbers = tuple(details.checked(each, name) for each in listed)
    return numbers * columns if len(numbers) == 1 else numbers


class _Entry(NamedTuple):
    """One number among a system's settings."""

    details: Setting
    value: float | None  # None until it is learned


def _entries(system: Settings) -> dict[str, _Entry]:
    """Each number among the settings. One for a column goes by `setting[column]`."""
    entries = {}
    for each in fields(system):
        details = each.metadata.get("setting")
        if details is None:
            continue
        value = getattr(system, each.name)
        if details.per:
            for index, column in enumerate(named_columns(system, details.per)):
                number = None if value is None else value[index]
                entries[f"{each.name}[{column}]"] = _Entry(details, number)
        else:
            entries[each.name] = _Entry(details, value)
    return entries


def declared(system: Settings) -> dict[str, Setting]:
    """The numeric settings."""
    return {name: entry.details for name, entry in _entries(system).items()}


def values_of(system: Settings) -> dict[str, float]:
    """Every numeric setting, with the default for one that has not been learned."""
    return {
        name: entry.details.default if entry.value is None else float(entry.value)
        for name, entry in _entries(system).items()
    }


def with_values(system: Kind, values: Mapping[str, float | None]) -> Kind:
    """A copy with these numeric settings.

    A setting's numbers for its columns change together, and must come in the columns' order.
    """
    changes: dict[str, Any] = {}
    for name, value in values.items():
        field_name, _, column = name.partition("[")
        if column and value is not None:
            changes[field_name] = (*changes.get(field_name, ()), value)
        else:
            changes[field_name] = value
    return replace(system, **changes)


def unlearned(system: Settings) -> list[str]:
    """The settings that are left for calibration."""
    return [name for name, entry in _entries(system).items() if entry.value is None]


def given(system: Settings) -> list[str]:
    """The numeric settings that the user chose."""
    return [
        name
        for name, entry in _entries(system).items()
        if entry.value is not None and not isinstance(entry.value, Tunable)
    ]


def tunable(system: Settings) -> list[str]:
    """The settings that tuning may choose: those with a range or learned, unless given."""
    chosen = given(system)
    free = (name for name, each in declared(system).items() if each.tune or each.learned)
    return [name for name in free if name not in chosen]


def learned_by_itself(system: Settings) -> list[str]:
    """The settings that `fit` would calibrate if they had no values yet: none that was given."""
    details = declared(system)
    return [name for name in tunable(system) if details[name].learned]
