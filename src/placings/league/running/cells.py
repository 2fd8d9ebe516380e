"""The values of a posted match, checked and spelled as the readers would."""

import math
import re
from collections.abc import Iterable
from typing import Any
from unicodedata import is_normalized

import polars as pl

from placings.engine.columns import YES_OR_NO, label
from placings.errors import PlacingsError
from placings.log.limits import LARGEST
from placings.ratings.rosters import UNUSABLE
from placings.readers import limits
from placings.readers.diagnostics import quoted
from placings.readers.values.text import trimmed

_UNTIDY = re.compile(r"\0[ \0]| [ \0]|[^\S ]|[\ufeff\u200b\u200e\u200f]")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_NUMBERS = {int, float, type(None)}


def are_numbers(values: Iterable[Any]) -> bool:
    return _NUMBERS.issuperset(map(type, values))


def texts(name: str, values: list[Any]) -> list[str | None]:
    """Trimmed and composed, with None for a blank."""
    try:
        given, plain = values, "".join(values)
    except TypeError:
        for value in values:
            if not isinstance(value, str | int | float | None):
                raise PlacingsError(f"{name} is {quoted(value)}. Give text or a number.") from None
        values = [label(value) for value in values]
        plain = "".join(given := [value for value in values if value is not None])
    if len(plain) > limits.FIELD and max(map(len, given)) > limits.FIELD:
        raise PlacingsError(f"{name} is past the limit of {limits.FIELD:,} characters. Shorten it.")
    if plain.isascii() and plain.isprintable() and " " not in plain and all(given):
        return values
    if UNUSABLE.search(plain):
        raise PlacingsError(f"{name} holds a character that is not text. Leave that out.")
    joined = "\0" + "\0".join(given) + "\0"
    if given and (_UNTIDY.search(joined) or not is_normalized("NFC", joined)):
        return trimmed(pl.Series(values, dtype=pl.String)).to_list()
    return values


def number(name: str, value: Any) -> float | None:
    """A number, also from its text or from yes and no."""
    if isinstance(value, str):
        text = YES_OR_NO.get(value.strip().lower(), value.strip())
        if not text or _NUMBER.fullmatch(text):
            return float(text) if text else None
    elif value is None or isinstance(value, int | float):
        return value if value is None or type(value) is int else float(value)
    raise PlacingsError(f"{name} is {quoted(value)}. Give a number, or leave it out.")


def numbers(name: str, values: list[Any], least: float = -LARGEST, most: float = LARGEST) -> Any:
    """Numbers within bounds, with None where there is none."""
    if not are_numbers(values):
        values = [number(name, value) for value in values]
    given = list(filter(None, values))
    low, high = min(given, default=0), max(given, default=0)
    if not least <= low <= high <= most or math.isnan(sum(given)):
        wrong = next(value for value in given if not least <= value <= most)
        raise PlacingsError(f"{name} is {quoted(wrong)}. Give a number from {least:g} to {most:g}.")
    return values if max(-low, high) <= LARGEST else [value and float(value) for value in values]
