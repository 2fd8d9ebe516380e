"""The list of players, and that of groups."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings import checks
from placings.engine.offsets import HABIT_MATCHES
from placings.errors import PlacingsError
from placings.kernels import Floats
from placings.log.league_rules import Tiers
from placings.log.moments import from_days, local_days
from placings.ratings.snapshot import Snapshot

_FIRST_COLUMNS = ("player", "rating", "deviation", "matches", "last_played")
_MOST_DAYS = 1e6  # longer than any calendar that a log can have


def leaderboard(
    snapshot: Snapshot,
    top: int | None = None,
    min_matches: int = 0,
    active_days: float | None = None,
    fields: Sequence[str] = (),
) -> pl.DataFrame:
    """The list, best first. `fields` names further fields of the players' records to show."""
    checks.whole("top", top or 0, 0)
    state, pool = snapshot.state, snapshot.state.pool
    rating, variance = _as_listed(snapshot)
    last_played = from_days(pool["day"]) if state.timed else None
    table = state.players.with_columns(
        rating=pl.Series(rating, nan_to_null=True),
        deviation=pl.Series(np.sqrt(variance), nan_to_null=True),
        matches=pool["matches"],
        last_played=pl.lit(last_played, pl.Datetime("us", "UTC")),
        **{name: pool[name] for name in fields},
    )
    if snapshot.tiers:
        table = table.with_columns(shown=pl.Series(state.shown, nan_to_null=True))
        table = table.with_columns(tier=_tier(snapshot.tiers))

    wanted = pool["matches"] >= min_matches
    if active_days is not None:
        wanted &= ~idle_for(snapshot, checks.number("active_days", active_days, 0, _MOST_DAYS))
    table = table.filter(pl.col("player").is_not_null(), pl.Series(wanted))
    table = table.sort("rating", descending=True, nulls_last=True, maintain_order=True)
    rank = pl.col("rating").rank("min", descending=True).cast(pl.Int64).alias("rank")
    return table.select(rank, *_FIRST_COLUMNS, pl.exclude(_FIRST_COLUMNS))[:top]


def idle_for(snapshot: Snapshot, days: float) -> NDArray[np.bool_]:
    """For each player, whether their last match was more than `days` days ago, or never."""
    state = snapshot.state
    if state.matches and not state.timed:
        raise PlacingsError(
            "These matches have no times, so nobody can be told to be active. "
            "Add a time column, or leave out --active-days."
        )
    (today,) = local_days(np.array([snapshot.today]), snapshot.timezone)
    return np.asarray(~(today - local_days(state.pool["day"], snapshot.timezone) <= days))


def groups(snapshot: Snapshot) -> pl.DataFrame:
    """`group rating deviation`, and `column` if there are several columns of groups."""
    columns = [column.name for column in snapshot.model.offset_columns if column.kind == "group"]
    if not columns:
        raise PlacingsError(
            f"{snapshot.engine.system.key} was given no groups. Name their column, "
            "as in --system hindsight:group=club."
        )
    keys, records = snapshot.state.offsets
    table = keys.select(
        group="value",
        rating=pl.Series(records["offset"]),
        deviation=pl.Series(np.sqrt(records["variance"])),
        column="column",
    ).filter(pl.col("column").is_in(columns))
    table = table.sort("column", "rating", "group", descending=[False, True, False])
    return table if len(columns) > 1 else table.drop("column")


def _as_listed(snapshot: Snapshot) -> tuple[Floats, Floats]:
    """Each player's rating and variance, on the day and in the context that was asked about."""
    state, pool = snapshot.state, snapshot.state.pool
    rating, variance = pool["rating"], pool["variance"]
    if snapshot.as_of is not None:
        idle_days = np.nan_to_num(np.maximum(snapshot.as_of - pool["day"], 0))
        variance = np.where(state.anchors, 0.0, snapshot.model.aged(pool, idle_days))
    for column in snapshot.model.offset_columns:
        if column.name in snapshot.context:
            value = pl.lit(snapshot.context[column.name])
            keys = state.players.select("player", column=pl.lit(column.name), value=value)
            offsets = state.offsets.taken(keys).records
            share = (offsets["matches"] + HABIT_MATCHES) / (pool["matches"] + HABIT_MATCHES)
            rating = rating + offsets["offset"] + column.habit * np.log(share)
            never_played = np.isnan(offsets["day"])
            variance = variance + np.where(never_played, column.spread**2, offsets["variance"])
    return rating, variance


def _tier(tiers: Tiers) -> pl.Expr:
    """The tier that `shown` is in, once the placement matches are played."""
    reached = pl.sum_horizontal(pl.col("shown") >= threshold for threshold in tiers.thresholds)
    placed = pl.col("shown").is_not_null() & (pl.col("matches") >= tiers.placement)
    return pl.when(placed).then(reached.replace_strict(dict(enumerate(tiers.names))))
