"""Turn lists of values into the designs of a sweep."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from itertools import product
from typing import TYPE_CHECKING, Any

import polars as pl

from placings.arena import checks
from placings.arena.modes import MODES, ROYALE
from placings.arena.simulation import Design
from placings.errors import PlacingsError, did_you_mean

if TYPE_CHECKING:
    from placings.arena.settings import Arena

MAX_DESIGNS = 10_000


def _values(name: str, values: Any, known: list[str]) -> list[Any]:
    if name not in known:
        raise PlacingsError(
            f"'{name}' cannot be swept. Give one of {', '.join(known)}.{did_you_mean(name, known)}"
        )
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if not listed:
        raise PlacingsError(f"The sweep of {name} is {values!r}. Give a list of values.")
    return listed


def _label(design: Design, name: str) -> object:
    value = design.mode if name == "mode" else getattr(design.arena, name)
    return ",".join(f"{skill:g}" for skill in value) if isinstance(value, tuple) else value


def combinations(
    arena: "Arena", options: Mapping[str, Iterable[Any]]
) -> tuple[pl.DataFrame, list[Design]]:
    """Every combination, as a table of the values that differ and as designs to play."""
    if not isinstance(options, Mapping) or not options:
        raise PlacingsError('A sweep needs values to try, such as {"players": [10, 100]}.')
    known = [*(setting.name for setting in fields(arena)), "mode"]
    lists = {name: _values(name, values, known) for name, values in options.items()}
    if (size := math.prod(map(len, lists.values()))) > MAX_DESIGNS:
        raise PlacingsError(f"This sweep has {size:,} designs. Keep it to {MAX_DESIGNS:,}.")
    designs = []
    for values in product(*lists.values()):
        changes = dict(zip(lists, values, strict=True))
        mode = checks.choice("mode", changes.pop("mode", ROYALE), list(MODES))
        if not isinstance(changes.get("skills", ""), str):
            changes.setdefault("players", None)
        designs.append(Design(replace(arena, **changes), mode))
    labels = {name: [_label(design, name) for design in designs] for name in lists}
    return pl.DataFrame(labels), designs
