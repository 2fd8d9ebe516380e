"""Where a log's ratings start: from nothing, from a user's list, or from those of a league."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from placings.engine.engine import engine_of
from placings.engine.model import model_of
from placings.engine.periods import before_tuning
from placings.engine.settings import given, with_values
from placings.engine.spec import Kind, SystemSpec
from placings.engine.starting.scales import entry_among, on_scale, other_scale
from placings.engine.starting.state import with_more_players
from placings.engine.state import State
from placings.errors import note
from placings.log import MatchLog
from placings.log.league.rules import StartingRatings


def given_for(table: pl.DataFrame, log: MatchLog | None) -> StartingRatings:
    """A list that was given to start `log` from."""
    if log is None or not len(log):
        return StartingRatings(table)
    team_size = int(np.diff(log.row_start[: log.team_start[1] + 1]).max())
    return StartingRatings(table, day=float(log.day[0]) if log.timed else None, team_size=team_size)


def brought_for(system: SystemSpec, log: MatchLog) -> tuple[StartingRatings, ...]:
    """The starting ratings of a league's log, unless `system` is on trial and has another scale."""
    if not scale_mismatch(system, log.initial):
        return log.initial
    note(
        f"{system.key} goes without the league's starting ratings, which have another scale. "
        "To start from some, give them on its scale with --initial."
    )
    return ()


def scale_mismatch(system: SystemSpec, lists: Sequence[StartingRatings]) -> str | None:
    """If one of `lists` cannot be put on the system's scale: why, and the cure."""
    model = model_of(system)
    found = (other_scale(model, on_scale(model, each)["rating"]) for each in lists)
    return next(filter(None, found), None)


def at_level_of(system: Kind, ratings: StartingRatings) -> Kind:
    """`system` with its newcomers among `ratings`, if by default they would start far from them."""
    model = model_of(system)
    if (name := model.entry_setting) is None or name in given(system):
        return system
    if (entry := entry_among(model, on_scale(model, ratings)["rating"])) is None:
        return system
    note(
        f"Newcomers start at {entry:g}, the mean of the starting ratings, and not at "
        f"{model.values[name]:g}. To choose where, give --system {system.key}:{name}=RATING."
    )
    return with_values(system, {name: entry})


def start_of(system: SystemSpec, lists: Sequence[StartingRatings]) -> State:
    """The state before any match. Of a player's starting ratings, the last stands."""
    engine = engine_of(system)
    states = [engine.start(on_scale(engine.model, each)) for each in lists]
    state = engine.start() if not lists or lists[0].later else states.pop(0)
    for other in states:
        state = with_more_players(state, other)
    return state


def start_for(system: SystemSpec, log: MatchLog) -> State:
    """The state before `log`. No setting that was chosen on its matches has a part in it."""
    if not log.initial:
        return engine_of(system).start()
    system = before_tuning(system, log)
    return start_of(system, brought_for(system, log))


def carried_over(lists: Sequence[StartingRatings], last_day: float) -> pl.DataFrame | None:
    """`player matches day`, in the order of the ids: what came with the starting ratings.

    No day lies after `last_day`, that of the last match, though a later one has been voided.
    """
    parts = []
    for each in lists:
        matches = each.table.get_column("matches", default=0)
        last_played = each.table.get_column("last_played", default=None)
        listed_on = None if each.day is None else float(np.fmin(each.day, last_day))
        day = pl.min_horizontal(pl.lit(last_played, pl.Float64), pl.lit(listed_on, pl.Float64))
        parts.append(each.table.select("player", matches=pl.lit(matches, pl.Int64), day=day))
    return pl.concat(parts).unique("player", keep="last").sort("player") if parts else None
