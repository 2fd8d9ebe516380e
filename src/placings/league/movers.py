"""Who moved most between two logs."""

import math

import numpy as np
import polars as pl

from placings.log import MatchLog
from placings.systems.ratings import Ratings
from placings.systems.replay import Trace
from placings.systems.system import System

NOBODY = pl.DataFrame(
    schema={
        "player": pl.String,
        "before": pl.Float64,
        "rating": pl.Float64,
        "change": pl.Float64,
        "deviation": pl.Float64,
        "matches": pl.Int64,
    }
)


def movers(system: System, before: MatchLog | None, after: MatchLog) -> pl.DataFrame:
    """Those whose rating or count of matches changed, the largest change first.

    A newcomer has no `before`. Their change is from the rating that they took into their first
    match, or from the league's mean if they had none.
    """
    now = system.fit(after).table()
    start = state = system._start()
    if before is not None:
        state = system._advance(start, before)  # `fit` would give its notes a second time
    then = Ratings(system, state, start, ()).table()
    then = then.select("player", before="rating", played="matches")
    origin = pl.coalesce("before", _first_rating(system, after), pl.col("rating").mean())
    return (
        now.join(then, on="player", how="left", maintain_order="left")
        .with_columns(change=pl.col("rating") - origin)
        .filter((pl.col("change") != 0) | pl.col("matches").ne_missing(pl.col("played")))
        .sort(pl.col("change").abs(), descending=True, nulls_last=True, maintain_order=True)
        .select(*NOBODY.columns, *(name for name in ("name",) if name in now))
    )


def _first_rating(system: System, log: MatchLog) -> pl.Expr:
    """Where each `player` started. Some systems place a newcomer by the company they keep."""
    if not math.isnan(usual := system.newcomer()[0]):
        return pl.lit(usual)
    before = system._trace(system._start(), log, Trace.blank(before=len(log.player))).before
    players, first = np.unique(log.player, return_index=True)
    ratings = pl.Series(before[first, 0], nan_to_null=True)
    return pl.col("player").replace_strict(log.players["player"][players], ratings, default=None)
