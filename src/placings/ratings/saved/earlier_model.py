"""Bring royale and hindsight, as releases up to 0.2.0 stored them, over to today's model."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from placings.engine import Engine
from placings.engine.level import centred
from placings.engine.settings import declared, gone_from, with_values
from placings.engine.spec import class_with_key
from placings.engine.state import State
from placings.engine.stored import describe
from placings.ratings.saved.members import StoredState
from placings.ratings.snapshot import Snapshot

Stored = dict[str, Any]  # a system, as `describe` writes it
_MARK = "handicap"  # a setting that every such system had, and that none has now
_SHARES = ("lobby", "mates")  # which could lie outside 0 to 1


def is_earlier(system: Mapping[str, Any]) -> bool:
    kind = class_with_key(system["name"])
    return kind is not None and _MARK in gone_from(kind) and _MARK in system["settings"]


def todays_system(system: Stored, forgotten: Collection[str]) -> Stored:
    """With today's defaults for the settings that are new, and for those that are `forgotten`."""
    kind = class_with_key(system["name"])
    assert kind
    settings = {
        name: value for name, value in system["settings"].items() if name not in gone_from(kind)
    }
    for name in _SHARES:
        settings[name] = min(max(settings[name], 0.0), 1.0)
    kept = kind(**settings)
    defaults = {name: each.default for name, each in declared(kept).items() if name in forgotten}
    given = [name for name in system["given"] if name not in gone_from(kind)]
    return describe(with_values(kept, defaults)) | {"given": given}


def todays_index(index: dict[str, Any], now: Mapping[str, Any]) -> dict[str, Any]:
    """A ratings file's index. What was calibrated stays, since the saved ratings are on its scale.

    `now` is the saved state's, in which royale kept the sharpness of its chances.
    """
    system = todays_system(index["system"], forgotten=index["uncalibrated"])
    system["settings"]["sharpness"] = float(np.exp(now.get("log_sharpness", [0.0])[0]))
    blanks = [name for name in index["uncalibrated"] if name not in (_MARK, "places")]
    return index | {"system": system, "uncalibrated": blanks}


def with_todays_fields(stored: StoredState, engine: Engine) -> StoredState:
    """Without the fields of the former rules for newcomers, and with zeros for today's."""
    blank, parts = engine.start(), dict(stored.parts)
    for part, like, length in ("pool", blank.pool, stored.players.height), ("now", blank.now, 1):
        parts[part] = {name: parts[part].get(name, np.zeros(length)) for name in like.dtype.names}
    # `promise` was in points. With no growth, it stems from a default that no log had shown.
    growth = engine.model.values["growth"]
    parts["pool"]["promise"] = parts["pool"]["promise"] * (1 / growth if growth else 0)
    return stored._replace(parts=parts)


def going_on(snapshot: Snapshot) -> Snapshot:
    """With the saved ratings, which newcomers and a replay of the log now fit in with."""
    engine, start, state = snapshot.engine, snapshot.start, snapshot.state
    named = state.without_anonymous().pool
    if snapshot.logs and len(named) and not len(start.pool) and not engine.system.bots:
        replayed = engine.advance(start, snapshot.log)
        engine, _ = centred(engine, replayed, float(named["rating"].mean()))
    state = _with_newcomers_mean(state, engine)
    start = _with_newcomers_mean(start, engine) if snapshot.logs else state
    return replace(snapshot, engine=engine, start=start, state=state)


def _with_newcomers_mean(state: State, engine: Engine) -> State:
    """Newcomers start where those who played lately would stand without their practice."""
    named, values = state.without_anonymous().pool, engine.model.values
    if not len(named):
        return state
    day = np.nan_to_num(named["day"])
    lately = named[day >= np.median(day)]
    practice = np.where(lately["matches"] > 0, values["growth"] * (1 - lately["promise"]), 0)
    pool, now = state.pool.copy(), state.now.copy()
    pool["arrival"] = -len(lately) / 2
    now["entry_mean"] = np.mean(lately["rating"] - practice) - values["start"]
    now["entry_variance"] = values["deviation"] ** 2
    return replace(state, pool=pool, now=now)
