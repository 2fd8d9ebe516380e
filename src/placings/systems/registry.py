"""The systems by name, and the `name:key=value,key=value` way of writing one."""

from dataclasses import MISSING, fields
from importlib import import_module

from placings.errors import PlacingsError, did_you_mean
from placings.log import MatchLog
from placings.systems.system import System

# A system's name, and its class. Only the ones that are asked for get imported.
SYSTEMS = {
    "royale": "placings.systems.royale.Royale",
    "whr": "placings.systems.whr.WHR",
    "elo": "placings.systems.elo.Elo",
    "glicko": "placings.systems.glicko.Glicko",
    "glicko2": "placings.systems.glicko2.Glicko2",
    "trueskill": "placings.systems.trueskill.TrueSkill",
    "plackett-luce": "placings.systems.plackett_luce.PlackettLuce",
    "rif-elo": "placings.systems.rif_elo.RifElo",
    "previous-rank": "placings.systems.previous_rank.PreviousRank",
    "column": "placings.systems.column.Column",
}
DEFAULT = "royale"


def system_class(name: str) -> type[System]:
    """The class of a registered system, or of a user's own that has been imported."""
    if name in SYSTEMS:
        module, _, attribute = SYSTEMS[name].rpartition(".")
        found: type[System] = getattr(import_module(module), attribute)
        return found
    candidates = System.__subclasses__()
    for candidate in candidates:
        candidates += candidate.__subclasses__()
    for candidate in reversed(candidates):
        if vars(candidate).get("key") == name:
            return candidate
    raise PlacingsError(
        f"There is no system {name!r}.{did_you_mean(name, SYSTEMS)} "
        f"The systems are {', '.join(SYSTEMS)}."
    )


def parse_system(written: str | System) -> System:
    """The system that text such as `whr:w2=19.3` stands for. The inverse of `str`."""
    if isinstance(written, System):
        return written
    if not isinstance(written, str):
        raise PlacingsError(f"{written!r} is not a system. Give one like placings.Elo() or 'elo'.")
    name, _, listed = (part.strip() for part in written.partition(":"))
    kind = system_class(name.lower())
    known = {field.name: field for field in fields(kind)}
    values: dict[str, str | float] = {}
    for item in filter(str.strip, listed.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key.replace("-", "_")
        if key not in known:
            raise PlacingsError(
                f"{name} has no setting {key!r}.{did_you_mean(key, known)} "
                + (f"Its settings are {', '.join(known)}." if known else "It has none.")
            )
        if not equals or key in values:
            raise PlacingsError(f"{written}: give {key} once, as {key}=VALUE.")
        values[key] = _number(value) if key in kind._settings() else value
    for key, field in known.items():
        if field.default is MISSING and key not in values:
            raise PlacingsError(f"{name} needs the setting {key}. Write {name}:{key}=VALUE.")
    return kind(**values)


def _number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text  # the setting's own check words the error


def system_for(log: MatchLog, asked: str | System | None = None) -> System:
    """The system that was asked for, else a league file's own, else the default."""
    return parse_system(asked or log.system or DEFAULT)
