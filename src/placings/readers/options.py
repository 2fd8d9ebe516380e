"""What a user can say about how to read a log."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from placings.errors import PlacingsError, did_you_mean
from placings.log.moments import time_zone
from placings.readers.schema.headers import NAMES, is_usual, key

GAME_ROLES = ("winner", "loser", "player1", "player2", "score1", "score2", "finisher", "entrant")
ROLES = (*NAMES, *GAME_ROLES)
DATES = ("day-first", "month-first", "unix", "excel")
DECIMALS = ("point", "comma")
OUTCOMES = ("win", "draw", "loss")  # what `--result` may say of a word
# Each of these ends one check.
ALLOWANCES = ("far-dates", "repeats", "copies", "negative-scores", "contradictions", "unused")


@dataclass(frozen=True)
class Options:
    """The arguments of `read`, checked."""

    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    results: Mapping[str, str] = field(default_factory=dict)  # one of OUTCOMES for each word
    low_wins: bool = False
    allow: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    dates: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    event_per_file: bool = False
    skip_bad: bool = False
    keep_numbers: bool = True
    header: bool = True
    timezone: str | None = None
    # The columns that a league has, each with `number` or `text`. They stay whatever they hold.
    stored: Mapping[str, str] = field(default_factory=dict)
    first_batch: bool = False  # whether to read only the start of each table

    def __post_init__(self) -> None:
        for role in self.columns:
            if role not in ROLES:
                raise PlacingsError(
                    f"--column: {role!r} is not a role.{did_you_mean(role, ROLES)} "
                    f"Write role=Header, where the role is one of: {', '.join(ROLES)}."
                )
        for outcome in self.results.values():
            _check_choice("result", outcome, OUTCOMES)
        for allowance in self.allow:
            _check_choice("allow", allowance, ALLOWANCES)
        _check_choice("dates", self.dates, DATES)
        _check_choice("decimal", self.decimal, DECIMALS)
        if self.timezone is not None:
            object.__setattr__(self, "timezone", time_zone(self.timezone))
        if self.encoding is not None:
            _check_encoding(self.encoding)

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Make options of the keyword arguments of `read`."""
        known = [each.name for each in fields(cls)]
        for name in given:
            if name not in known:
                raise PlacingsError(
                    f"{name}= is not an option of reading.{did_you_mean(name, known)}"
                )
        given["where"] = _by_name(given.get("where"), "where")
        given["columns"] = _by_name(given.get("columns"), "columns")
        results = _by_name(given.get("results"), "results")
        given["results"] = {word: ",".join(outcome) for word, outcome in results.items()}
        given["keep"] = _several(given.get("keep"))
        given["allow"] = _several(given.get("allow"))
        return cls(**given)

    def names(self, role: str) -> tuple[str, ...]:
        """Return the columns that the user has given a role."""
        return tuple(filter(None, self.columns.get(role, ())))

    def turns_off(self, role: str) -> bool:
        return role in self.columns and not self.names(role)

    def knows(self, header: str) -> bool:
        """Return whether a cell could be the name of a column that matters."""
        given = (name for names in self.columns.values() for name in names)
        return is_usual(header) or any(key(name) == key(header) for name in given)


def _check_choice(option: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise PlacingsError(f"--{option} cannot be {value!r}. Choose {' or '.join(choices)}.")


def _check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)  # this refuses codecs that are not for text, such as hex
        codecs.getincrementaldecoder(encoding)
    except (LookupError, ValueError):
        raise PlacingsError(
            f"--encoding: {encoding!r} is not known. Give a name such as cp1251."
        ) from None


def _several(given: Any) -> tuple[str, ...]:
    """Return one value or many as a tuple of texts."""
    if given is None:
        return ()
    if isinstance(given, Sequence | set | frozenset) and not isinstance(given, str):
        return tuple(str(value) for value in given)
    return (str(given),)


def _by_name(given: Mapping[str, Any] | None, argument: str) -> dict[str, tuple[str, ...]]:
    if not isinstance(given, Mapping | None):
        raise PlacingsError(
            f"{argument}= takes a dict, such as {{'name': 'value'}}: got {given!r}."
        )
    return {str(name): _several(values) for name, values in (given or {}).items()}
