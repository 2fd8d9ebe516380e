"""Ratings over time."""

import numpy as np
import polars as pl

from placings.engine.engine import History, RevisingEngine
from placings.engine.replay import Trace
from placings.engine.state import days_of
from placings.log.names import is_listed
from placings.ratings.snapshot import Snapshot, times


def after_each_match(snapshot: Snapshot) -> History:
    """Each player's rating after each of their matches, as it is seen today."""
    engine, start, log = snapshot.engine, snapshot.start, snapshot.log
    if isinstance(engine, RevisingEngine):
        return engine.history(start, log, snapshot.state)
    after = engine.trace(start, log, Trace.blank(after=len(log.player))).after
    day = days_of(log, start.now, in_order=True)[log.match_of_row()]
    player = log.players["player"][log.player]
    return History(player, day, after["rating"], after["variance"], np.ones(len(day), int))


def history(snapshot: Snapshot) -> pl.DataFrame:
    """`player time rating deviation`, after each match and each soft reset."""
    steps = pl.DataFrame(after_each_match(snapshot)._asdict()).drop("matches")
    if snapshot.reset_moves.height:
        # A reset comes before a match of the same time.
        steps = pl.concat([snapshot.reset_moves.select(steps.columns), steps])
        steps = steps.sort("day", maintain_order=True)
    table = steps.select(
        "player",
        time=times(steps["day"].to_numpy(), snapshot.state.timed),
        rating=pl.col("rating").fill_nan(None),
        deviation=pl.col("variance").sqrt().fill_nan(None),
    )
    return table.filter(is_listed(pl.col("player"))).sort("player", maintain_order=True)
