"""The systems by name, and the `name:key=value,key=value` way of writing one.

`placings.load` is taken from here, so that every system is imported before a file names one.
"""

from dataclasses import MISSING, fields

from placings.engine.settings import given, if_not_stored, number_in, refuse_gone, with_values
from placings.engine.spec import class_with_key
from placings.errors import PlacingsError, did_you_mean
from placings.log import MatchLog
from placings.log.match_log import WITHOUT_ORDER
from placings.ratings.ratings import load as load
from placings.ratings.system import System
from placings.systems.column import Column
from placings.systems.elo import Elo
from placings.systems.glicko import Glicko
from placings.systems.glicko2 import Glicko2
from placings.systems.plackett_luce import PlackettLuce
from placings.systems.previous_rank import PreviousRank
from placings.systems.rif_elo import RifElo
from placings.systems.royale import Hindsight, Royale
from placings.systems.trueskill import TrueSkill
from placings.systems.whr import WHR

SYSTEMS: dict[str, type[System]] = {
    kind.key: kind
    for kind in (
        Hindsight,
        Royale,
        WHR,
        Elo,
        Glicko,
        Glicko2,
        TrueSkill,
        PlackettLuce,
        RifElo,
        PreviousRank,
        Column,
    )
}
DEFAULT = "hindsight"
ONLINE_DEFAULT = "royale"  # where a rating must stand from one match to the next


def system_class(name: str) -> type[System]:
    """The class of a registered system, or of a user's own that has been imported."""
    if found := class_with_key(name):
        return found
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
    return kind(**_settings_in(listed, kind, name, written))


def _settings_in(
    listed: str, kind: type[System], name: str, written: str
) -> dict[str, str | float]:
    """The settings in `key=value,key=value`. Errors quote the system's `name` and all `written`."""
    known = {field.name: field for field in fields(kind)}
    values: dict[str, str | float] = {}
    for item in listed.split(","):
        if not item.strip():
            continue
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key.replace("-", "_")
        refuse_gone(kind, [key])
        if key not in known:
            choices = f"Its settings are {', '.join(known)}." if known else "It has none."
            raise PlacingsError(
                f"{name} has no setting {key!r}.{did_you_mean(key, known)} {choices}"
            )
        if not equals or key in values:
            raise PlacingsError(f"{written}: give {key} once, as {key}=VALUE.")
        is_numeric = "setting" in known[key].metadata
        values[key] = number_in(value) if is_numeric else value
    for key, field in known.items():
        if field.default is MISSING and key not in values:
            raise PlacingsError(f"{name} needs the setting {key}. Write {name}:{key}=VALUE.")
    return values


def system_for(log: MatchLog, asked: str | System | None = None, default: str = DEFAULT) -> System:
    """The system that was asked for, else a league file's own, else the default."""
    if log.unordered and default == DEFAULT:
        default = WITHOUT_ORDER
    if asked or not log.system:
        return parse_system(asked or default)
    own = parse_system(log.system)  # in which every setting that the league stored is given
    unstored = if_not_stored(type(own)).items()
    return with_values(own, {name: value for name, value in unstored if name not in given(own)})
