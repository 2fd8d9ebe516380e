"""The values that a program gives for one column of a match, checked and spelled as a file's."""

import math
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

import numpy as np

from placings.errors import PlacingsError, quoted
from placings.log.limits import LARGEST
from placings.log.names import are_tidy, tidy

YES_OR_NO = dict.fromkeys(("true", "yes", "y"), "1") | dict.fromkeys(("false", "no", "n"), "0")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_PLAIN_NUMBERS = {int, float, type(None)}


def label(value: object, what: str = "A label") -> str | None:
    """A mode, a club or an id as text, the same whether it came as text or as a number."""
    if value is None or value != value:  # only NaN differs from itself
        return None
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return tidy(str(value), what) or None


def texts(name: str, values: Sequence[Any]) -> list[str | None]:
    """The column `name` as text, with None for a blank."""
    if are_tidy(values):
        return list(values)
    for value in values:
        if isinstance(value, list | tuple | dict):
            raise PlacingsError(f"{name} is {quoted(value)}. Give text or a number.")
    return [label(value, name) for value in values]


def are_numbers(values: Iterable[Any]) -> bool:
    """Whether each is a Python number or None."""
    return _PLAIN_NUMBERS.issuperset(map(type, values))


def has_text(values: Sequence[Any]) -> bool:
    """Whether some value would not come back from a column of numbers as it was written.

    `"3"` would, while `"1.2.1"`, `"1.10"` and `"007"` would not.
    """
    for value in values:
        if isinstance(value, str) and (text := value.strip()):
            read = _number_or_text(text)
            if isinstance(read, str) or label(read) != text:
                return True
    return False


def comparable(values: Sequence[Any]) -> Sequence[Any]:
    """A further column, in a form that is the same whether it was kept as numbers or as text."""
    if are_numbers(values):
        return tuple(values)
    return tuple(_number_or_text(cell) if isinstance(cell, str) else cell for cell in values)


@lru_cache(4096)  # a column has few values, and each comes many times
def _number_or_text(text: str) -> float | str | None:
    """What a column of numbers makes of `text`, or else the text itself."""
    if sum(map(str.isdigit, text)) > sys.float_info.dig:  # such as a long id
        return text
    try:
        return number("", text)
    except PlacingsError:
        return text


def number(name: str, value: Any) -> float | None:
    """A number, also from its text or from yes and no. None for a blank."""
    if value is None:
        return None
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal | np.bool_):
        return float(value)
    if isinstance(value, str):
        text = YES_OR_NO.get(value.strip().lower(), value.strip())
        if not text:
            return None
        if _NUMBER.fullmatch(text):
            return float(text)
    raise PlacingsError(f"{name} is {quoted(value)}. Give a number, or leave it out.")


def numbers(
    name: str, values: Sequence[Any], least: float = -LARGEST, most: float = LARGEST
) -> list[Any]:
    """The column `name` as numbers within bounds, with None for a blank or NaN."""
    found = list(values) if are_numbers(values) else [number(name, value) for value in values]
    given = list(filter(None, found))  # zeros go too, which are within any bounds
    if not given:
        return found
    low, high = min(given), max(given)
    if not least <= low <= high <= most or math.isnan(sum(given)):
        for value in given:
            if value < least or value > most:
                raise PlacingsError(
                    f"{name} is {quoted(value)}. Give a number from {least:g} to {most:g}."
                )
        return numbers(name, [value if value == value else None for value in found], least, most)
    if max(-low, high) > LARGEST:  # a whole number this long may not fit in a file's 64 bits
        return [None if value is None else float(value) for value in found]
    return found
