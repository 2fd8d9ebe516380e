"""The tables of `placings rate` that need the snapshot or the model behind the public classes."""

from collections.abc import Sequence

import polars as pl

from placings.errors import note
from placings.ratings.answers.leaderboard import idle_for, leaderboard
from placings.ratings.answers.peaks import PROVISIONAL
from placings.ratings.names import known_player
from placings.ratings.ratings import Ratings, snapshot_of

_ACTIVE_DAYS = 365


def player_list(
    ratings: Ratings,
    context: str | None,
    min_matches: int,
    active_days: int | None,
    names: Sequence[str] | None,
) -> pl.DataFrame:
    """`Ratings.table` with the system's own columns, such as `volatility`; only `names`, if any."""
    snapshot = snapshot_of(ratings).within(context)
    table = leaderboard(snapshot, None, min_matches, active_days, snapshot.model.listed)
    if not names:
        return table
    ids = [known_player(snapshot, name) for name in names]
    return table.filter(pl.col("player").is_in(ids))


def with_status(table: pl.DataFrame, ratings: Ratings) -> pl.DataFrame:
    """Mark those who have stopped playing, and those with few matches among regulars."""
    snapshot = snapshot_of(ratings)
    state = snapshot.state
    ids = state.players["player"]
    idle = ids.filter(idle_for(snapshot, _ACTIVE_DAYS)) if state.timed else ids.clear()
    has_regulars = bool((state.pool["matches"] >= PROVISIONAL).any())
    status = (
        pl.when(pl.col("player").is_in(idle.implode()))
        .then(pl.lit("inactive"))
        .when((pl.col("matches") < PROVISIONAL) & has_regulars)
        .then(pl.lit("provisional"))
    )
    marked = table.with_columns(status=status)
    if "inactive" in marked["status"]:
        note(f"Inactive: no match in {_ACTIVE_DAYS} days. --active-days {_ACTIVE_DAYS} hides them.")
    return marked if marked["status"].count() else table
