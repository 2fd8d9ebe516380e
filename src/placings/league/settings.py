"""A league's system: fixed when it is stored, and opened again for tuning."""

from typing import Any

from placings.errors import PlacingsError, count
from placings.files import PathLike
from placings.readers.league import Ledger, as_text
from placings.systems.registry import parse_system
from placings.systems.stored import describe, restore
from placings.systems.system import System

_WORTH_TUNING = 20  # matches


def fixed(system: System) -> dict[str, Any]:
    """`system` as a league stores it."""
    stored = describe(system)
    try:
        if parse_system(as_text(stored)) == restore(stored):
            return stored
    except PlacingsError:
        pass
    raise PlacingsError(
        f"A league cannot keep {system!r}, as it does not read back from {as_text(stored)!r}. "
        "Its settings must be declared with `setting`, or be text with no comma."
    )


def reopened(system: System) -> System:
    """A stored system, with the settings that tuning may choose left out again."""
    free = system._free()
    return type(system)(**{k: v for k, v in describe(system)["settings"].items() if k not in free})


def advice(ledger: Ledger, system: System, path: PathLike) -> list[str]:
    """A note for a system that learns its settings, if it has much more to learn them from."""
    matches, seen = ledger.counted.height, ledger.settled.get("matches", 0)
    if matches < max(_WORTH_TUNING, 2 * seen) or not reopened(system)._learned():
        return []
    state = f"was tuned on {count(seen, 'match')}" if seen else "is using its default settings"
    return [
        f"{system.key} {state}. `placings league tune {path}` would calibrate it on the "
        f"{count(matches, 'match')} that the league has now."
    ]
