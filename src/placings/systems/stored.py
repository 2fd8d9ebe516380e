"""A system as league files and ratings files hold it: by name, with the value of every setting."""

from dataclasses import fields
from typing import Any

from placings.errors import PlacingsError
from placings.systems.registry import system_class
from placings.systems.system import System


def describe(system: System) -> dict[str, Any]:
    """`system` as plain JSON values, from which `restore` makes one that rates the same."""
    kind = type(system)
    found = system_class(system.key)
    if (found.__module__, found.__qualname__) != (kind.__module__, kind.__qualname__):
        raise PlacingsError(
            f"{kind.__name__} has the key {system.key!r}, which stands for {found.__name__}, "
            "so it would come back as that. Give the class a `key` of its own."
        )
    settings = {field.name: getattr(system, field.name) for field in fields(system)}
    settings |= system._values
    for name, value in settings.items():
        if not isinstance(value, str | int | float | None):
            raise PlacingsError(
                f"{system.key}: {name} is {value!r}, which a file cannot hold. "
                "Make the setting a number or text."
            )
    given = sorted(vars(system)["_given"])
    return {"name": system.key, "settings": settings, "given": given}


def restore(stored: dict[str, Any]) -> System:
    """The system that `describe` wrote down, with no setting left to a default."""
    try:
        kind = system_class(stored["name"])
    except PlacingsError:
        raise PlacingsError(
            f"it uses the system {stored['name']!r}, which is not known here. If that is your "
            "own, import it first; if not, upgrade placings."
        ) from None
    if unknown := sorted(stored["settings"].keys() - {field.name for field in fields(kind)}):
        raise PlacingsError(
            f"it sets {', '.join(unknown)}, which this version of {kind.key} does not have. "
            "Use the version that wrote it, or a later one."
        )
    system = kind(**stored["settings"])
    vars(system)["_given"] = frozenset(stored["given"])
    return system
