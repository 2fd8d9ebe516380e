"""Refuse a bad setting at once, in the same words everywhere."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from placings.errors import PlacingsError, did_you_mean


def whole(name: str, value: object, least: int, most: float = math.inf) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    upper = f" to {most:,}" if most < math.inf else " up"
    raise PlacingsError(f"{name} is {value!r}. Give a whole number from {least:,}{upper}.")


def number(name: str, value: object, least: float = 0, most: float = 1) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and least <= float(value) <= most:
        return float(value)
    raise PlacingsError(f"{name} is {value!r}. Give a number from {least:,.15g} to {most:,.15g}.")


def certainty(value: object) -> float:
    if isinstance(value, Real) and 0 < float(value) < 1:
        return float(value)
    raise PlacingsError(f"certainty is {value!r}. Give a number between 0 and 1, such as 0.9.")


def seed(value: object) -> int:
    return whole("seed", value, 0)


def listed(name: str, value: object, example: str) -> list[Any]:
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        raise PlacingsError(f"{name} is {value!r}. Give a list, like {example}.")
    return list(value)


def switch(name: str, value: object) -> bool:
    if value in (True, False):
        return bool(value)
    raise PlacingsError(f"{name} is {value!r}. Give true or false.")


def choice(name: str, value: object, known: Sequence[str]) -> str:
    if isinstance(value, str) and value in known:
        return str(value)
    raise PlacingsError(
        f"{name} is {value!r}. Give {', '.join(known[:-1])} or {known[-1]}."
        + did_you_mean(str(value), known)
    )
