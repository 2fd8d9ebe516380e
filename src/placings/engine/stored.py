"""A system as league files and ratings files hold it: by name, with the value of every setting."""

import json
from dataclasses import fields
from functools import lru_cache
from typing import Any

from placings.engine.settings import Tunable, as_text, given, if_not_stored, values_of, with_values
from placings.engine.spec import SystemSpec, class_with_key
from placings.errors import PlacingsError


def describe(system: SystemSpec) -> dict[str, Any]:
    """`system` as plain JSON values, from which `restore` makes one that rates the same."""
    _check_key(system)
    filled = with_values(system, values_of(system))
    settings = {}
    for field in fields(system):
        value = getattr(filled, field.name)
        is_setting = bool(field.metadata)  # and not a plain field of a user's own class
        if is_setting and value is None:
            continue  # it is switched off
        if is_setting and isinstance(value, tuple):
            value = as_text(value)
        if not isinstance(value, str | int | float | None):
            raise PlacingsError(
                f"{system.key}: {field.name} is {value!r}, which a file cannot hold. "
                "Make the setting a number or text."
            )
        settings[field.name] = value
    return {"name": system.key, "settings": settings, "given": sorted(given(system))}


def _check_key(system: SystemSpec) -> None:
    """Refuse a system whose key would be restored as another class."""
    kind = type(system)
    found = class_with_key(system.key) or kind
    # Classes are compared by name, because running a definition again makes a new class.
    if (found.__module__, found.__qualname__) != (kind.__module__, kind.__qualname__):
        raise PlacingsError(
            f"{kind.__name__} has the key {system.key!r}, which stands for {found.__name__}, "
            "so it would come back as that. Give the class a `key` of its own."
        )


def restore(stored: dict[str, Any]) -> Any:
    """The system that `describe` wrote down, with no setting left to a default.

    An error's text goes on from a caller's words about the file, and so starts with "it".
    """
    kind = class_with_key(stored["name"])
    if kind is None:
        raise PlacingsError(
            f"it uses the system {stored['name']!r}, which is not known here. If that is your "
            "own, import it first; if not, upgrade placings."
        )
    if unknown := sorted(stored["settings"].keys() - {field.name for field in fields(kind)}):
        raise PlacingsError(
            f"it sets {', '.join(unknown)}, which this version of {kind.key} does not have. "
            "Use the version that wrote it, or a later one."
        )
    system = kind(**{**if_not_stored(kind), **stored["settings"]})
    values = {
        name: value if name in stored["given"] else Tunable(value)
        for name, value in values_of(system).items()
    }
    return with_values(system, values)


def stored_values(stored: dict[str, Any]) -> dict[str, float]:
    """`values_of` the system that `describe` wrote down."""
    return dict(_values_of_json(json.dumps(stored)))


@lru_cache(256)  # each command asks several times for the values of each period of a league
def _values_of_json(text: str) -> dict[str, float]:
    return values_of(restore(json.loads(text)))
