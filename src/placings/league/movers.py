"""Who moved most between two logs."""

import math

import polars as pl

from placings.log import MatchLog
from placings.systems.ratings import Ratings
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

    A newcomer has no `before`. Their change is from the system's starting rating if it has one,
    and else from the mean rating of the league.
    """
    now = system.fit(after).table()
    start = state = system._start()
    if before is not None:
        state = system._advance(start, before)  # `fit` would give its notes a second time
    then = Ratings(system, state, start, ()).table()
    then = then.select("player", before="rating", played="matches")
    usual = system.newcomer()[0]
    origin = pl.col("before").fill_null(pl.col("rating").mean() if math.isnan(usual) else usual)
    return (
        now.join(then, on="player", how="left", maintain_order="left")
        .with_columns(change=pl.col("rating") - origin)
        .filter((pl.col("change") != 0) | pl.col("matches").ne_missing(pl.col("played")))
        .sort(pl.col("change").abs(), descending=True, nulls_last=True, maintain_order=True)
        .select(*NOBODY.columns, *(name for name in ("name",) if name in now))
    )
