"""What a keeper sets: the system, the time zone, the title and the rules."""

from collections.abc import Mapping
from typing import Any, cast

from placings import checks
from placings.addresses import Address
from placings.engine.settings import tunable
from placings.engine.stored import describe, restore
from placings.errors import PlacingsError
from placings.league.decisions import RULES
from placings.league.ledger import Ledger, as_text
from placings.log.limits import LARGEST
from placings.log.moments import time_zone
from placings.ratings.system import System
from placings.systems.registry import parse_system


def choices(
    timezone: str | None, title: str | None, rules: Mapping[str, Any] | None
) -> dict[str, Any]:
    """Those that are given, as a league stores them. None forgets one."""
    if not isinstance(rules, Mapping | None):
        raise PlacingsError(f"rules is {rules!r}. Give a dict, like {{'min_matches': 5}}.")
    given: dict[str, Any] = {}
    if timezone is not None:
        given["timezone"] = time_zone(timezone)
    if title is not None:
        given["title"] = plain(title)
    for name, value in (rules or {}).items():
        checks.choice("a rule", name, RULES)
        if name == "points" or value is None:
            given[name] = plain(value)
        elif name == "max_deviation":
            given[name] = checks.number(name, value, 0, LARGEST)
        else:
            given[name] = checks.whole(name, value, 0)
    return given


def plain(text: object) -> str | None:
    """Text that can be stored, whatever bytes a terminal sent; None if it is blank."""
    if text is None:
        return None
    return str(text).strip().encode(errors="replace").decode() or None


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


def system_of(ledger: Ledger, path: Address) -> System:
    """The league's system, or an error that names its file."""
    try:
        return cast(System, restore(ledger.settled["system"]))
    except PlacingsError as error:
        raise PlacingsError(f"{path}: {error}") from None


def reopened(system: System) -> System:
    """A stored system, with the settings that tuning may choose left out again."""
    free = [name.partition("[")[0] for name in tunable(system)]  # `stats_weights[deaths]` too
    settings = describe(system)["settings"]
    return type(system)(**{name: value for name, value in settings.items() if name not in free})
