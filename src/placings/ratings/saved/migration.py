"""Bring what an earlier version of the ratings file holds up to the present one."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from placings.engine import Engine
from placings.engine.settings import if_not_stored
from placings.engine.spec import class_with_key
from placings.engine.state import State
from placings.forecast.draws import TALLY
from placings.log.names import tidy_column
from placings.log.statistics import STATISTICS
from placings.ratings.saved.members import StoredState
from placings.ratings.snapshot import Snapshot, tiers_for


def migrated_index(index: dict[str, Any]) -> dict[str, Any]:
    """With the keys that later versions added."""
    if index["version"] < 2 and "log" in index:
        told = {"system": None, "timezone": "UTC", "offline_only": False}
        index = index | {"log": told | {"resets": [], "tiers": None} | index["log"]}
    if index["version"] < 3:
        index = index | {"timezone": index.get("log", {}).get("timezone", "UTC"), "tiers": None}
        index |= {"rules": {}, "carried": False}
    if index["version"] < 3 and "log" in index:
        index["log"] = index["log"] | {"advantage": "home", "schedule": None, "initial": []}
    if schedule := index.get("log", {}).get("schedule"):
        key, settings, *rest = schedule
        if kind := class_with_key(key):
            index["log"]["schedule"] = [key, {**if_not_stored(kind), **settings}, *rest]
    return index


def migrated_state(stored: StoredState, version: int, engine: Engine) -> StoredState:
    """With the arrays that later versions added or moved."""
    parts = {part: dict(arrays) for part, arrays in stored.parts.items()}
    memory = stored.memory
    if version < 2:  # royale's memory of each statistic was among the fields of `now`
        memory = engine.start().memory
        for row, statistic in zip(memory, STATISTICS, strict=False):
            row[:2] = [parts["now"].pop(f"{statistic}_{name}")[0] for name in ("spread", "matches")]
    if version < 3 and "match_ids" in parts["extra"]:  # live ratings kept no results beside them
        parts["extra"]["match_results"] = np.zeros_like(parts["extra"]["match_ids"])
    if version < 3:  # draws were not counted, and no rating could be held fixed
        parts["now"] |= dict.fromkeys((*TALLY, "anchored"), np.zeros(1))
    if "home" in parts["extra"]:  # whr's games, which had no handicaps
        parts["extra"].setdefault("head_start", np.zeros_like(parts["extra"]["home"]))
    if engine.system.key == "rif-elo" and "first_event" in parts["now"]:  # which alone founded it
        parts["now"] |= {"founding_event": parts["now"].pop("first_event"), "founders": np.zeros(1)}
    if engine.system.key in ("royale", "hindsight"):
        parts["now"].setdefault("seeded", np.zeros(1))
    if engine.system.key == "glicko2":  # whose periods ended only by the calendar
        parts["pool"].setdefault("games", np.zeros(stored.players.height))
    return stored._replace(parts=parts, memory=memory)


def migrated_snapshot(snapshot: Snapshot, version: int) -> Snapshot:
    """With shown ratings and draws from its log, and ids as the rule for names spells them."""
    if version >= 3:
        return snapshot
    start, state = snapshot.start, snapshot.state
    if snapshot.logs:
        state = snapshot.engine.with_draws_counted(start, snapshot.log, state)
    tiers = tiers_for(snapshot.model, snapshot.log) if snapshot.logs else None
    if tiers:
        start = start.with_shown_ratings()
        replayed = snapshot.engine.advance(start, snapshot.log)
        assert replayed.shown is not None
        # They follow the saved ratings, which a model that has changed since does not replay to.
        state = replace(
            state, shown=replayed.shown + (state.pool["rating"] - replayed.pool["rating"])
        )
    if new_ids := _tidier_ids(state):
        start, state = start.renamed(new_ids), state.renamed(new_ids)
    return replace(snapshot, start=start, state=state, tiers=tiers)


def _tidier_ids(state: State) -> dict[str, str]:
    """`live.add` took ids with double spaces and the like. One whose tidy form is taken stays."""
    old = state.players["player"].drop_nulls()
    ids = pl.DataFrame({"old": old, "new": tidy_column(old)})
    return dict(ids.filter(pl.col("old") != pl.col("new"), pl.col("new").is_unique()).rows())
