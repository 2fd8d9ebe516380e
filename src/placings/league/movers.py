"""Who moved most between two states of a league."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from placings.engine import Engine
from placings.engine.replay import Trace
from placings.engine.state import State
from placings.league.index import Indexed
from placings.log import MatchLog
from placings.log.names import is_listed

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


class FirstRatings:
    """What each player took into their first match among those that are rated."""

    def __init__(self) -> None:
        self._parts = [pl.DataFrame(schema={"player": pl.String, "first": pl.Float64})]

    def watch(self, matches: Sequence[Indexed], log: MatchLog, trace: Trace) -> None:
        """Note those of one stretch of a replay."""
        first = np.empty(log.players.height)
        first[log.player[::-1]] = trace.before["origin"][::-1]  # of several, the last one stays
        self._parts.append(log.players.select("player", first=pl.Series(first, nan_to_null=True)))

    def of_whole(self, engine: Engine, log: MatchLog) -> None:
        """Note those of a whole league, under a system that has no replay."""
        start = engine.system.newcomer()[0]
        if math.isnan(start):  # it places newcomers by their company
            self.watch(
                [], log, engine.trace(engine.start(), log, Trace.blank(before=len(log.player)))
            )
        else:
            self._parts.append(log.players.select("player", first=float(start)))

    def table(self) -> pl.DataFrame:
        """`player first`."""
        return pl.concat(self._parts).unique("player", keep="first")


def movers(then: State, now: State, firsts: FirstRatings, display: pl.DataFrame) -> pl.DataFrame:
    """Those whose rating or count of matches changed, the largest change first.

    A newcomer has no `before`. As in `Trace.changes`, their change is from the rating that they
    took into their first match, and they have none if they had none.
    """
    names = display["player", "name"] if display["name"].count() else display.select("player")
    before = _listed(then).select("player", before="rating", played="matches")
    table, rating = _listed(now), pl.col("rating")
    if table["player"].equals(before["player"]):  # as after most sheets, which spares a long join
        table = table.hstack(before.drop("player"))
    else:
        table = table.join(before, on="player", how="left", maintain_order="left")
    moved = rating.ne_missing(pl.col("before")) | pl.col("matches").ne_missing(pl.col("played"))
    return (
        table.filter(moved)
        .filter(is_listed(pl.col("player")))
        .join(firsts.table(), on="player", how="left", maintain_order="left")
        .with_columns(change=rating - pl.coalesce("before", "first"))
        .sort(pl.col("change").abs(), rating, descending=True, nulls_last=True, maintain_order=True)
        .select(NOBODY.columns)
        .join(names, on="player", how="left", maintain_order="left")
    )


def with_carried_matches(moved: pl.DataFrame, carried: pl.DataFrame) -> pl.DataFrame:
    """With `matches` as the list counts them. `carried` is as in a snapshot."""
    earlier = pl.col("player").replace_strict(carried["player"], carried["matches"], default=0)
    return moved.with_columns(pl.col("matches") + earlier.fill_null(0))


def _listed(state: State) -> pl.DataFrame:
    return state.players.select(
        "player",
        rating=pl.Series(state.pool["rating"], nan_to_null=True),
        deviation=pl.Series(np.sqrt(state.pool["variance"]), nan_to_null=True),
        matches=pl.Series(state.pool["matches"]),
    )
