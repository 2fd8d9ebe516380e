"""The list of players, and that of groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from placings import checks
from placings.engine.offsets import HABIT_MATCHES
from placings.errors import PlacingsError
from placings.kernels import Floats
from placings.log.league.rules import Tiers
from placings.log.moments import from_days
from placings.log.names import is_listed
from placings.ratings.answers.ranking import counted_matches, offsets_in, ranked, rules_of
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
    """The list, in the order of `ranking`. `fields` names further fields of the records to show.

    `min_matches` and `active_days` leave players out. Each also takes the place of that rule for
    who is ranked, so whoever passes it is not denied a rank on that ground.
    """
    checks.whole("top", top or 0, 0)
    snapshot = _with_filters_as_rules(snapshot, min_matches, active_days)
    rules, table = rules_of(snapshot), _figures(snapshot, fields)
    deviation = table["deviation"].to_numpy()
    if rules.max_deviation is not None and snapshot.state.timed:
        # The rule goes by the day of the list, whether or not the deviations shown have grown.
        deviation = np.sqrt(_as_listed(replace(snapshot, as_of=snapshot.today))[1])
    rating = table["rating"].to_numpy()
    provisional = rules.provisional(rating, deviation, counted_matches(snapshot))
    inactive = rules.inactive(snapshot, snapshot.last_seen)

    wanted = table.select(is_listed(pl.col("player"))).to_series().to_numpy()
    wanted = wanted & (snapshot.matches >= min_matches)
    wanted &= ~(snapshot.last_seen > snapshot.today)  # their starting rating is yet to come
    if active_days is not None:
        wanted &= ~inactive & ~np.isnan(snapshot.last_seen)
    return ranked(table.filter(wanted), provisional[wanted], inactive[wanted])[:top]


def _with_filters_as_rules(
    snapshot: Snapshot, min_matches: int, active_days: float | None
) -> Snapshot:
    given: dict[str, float] = {}
    if min_matches > 0:
        given["min_matches"] = min_matches
    if active_days is not None:
        given["inactive_days"] = checks.number("active_days", active_days, 0, _MOST_DAYS)
        if snapshot.state.matches and not snapshot.state.timed:
            raise PlacingsError(
                "These matches have no times, so nobody can be told to be active. "
                "Add a time column, or leave out --active-days."
            )
    return replace(snapshot, rules={**snapshot.rules, **given}) if given else snapshot


def _figures(snapshot: Snapshot, fields: Sequence[str]) -> pl.DataFrame:
    """The columns of the list but for `rank` and `status`, with a row for each of the pool."""
    state, pool = snapshot.state, snapshot.state.pool
    rating, variance = _as_listed(snapshot)
    last_played = from_days(pool["day"]) if state.timed else None
    table = state.players.with_columns(
        rating=pl.Series(rating, nan_to_null=True),
        deviation=pl.Series(np.sqrt(variance), nan_to_null=True),
        matches=snapshot.matches,
        last_played=pl.lit(last_played, pl.Datetime("us", "UTC")),
        **{name: pool[name] for name in fields},
    )
    if snapshot.tiers:
        table = table.with_columns(shown=pl.Series(state.shown, nan_to_null=True))
        table = table.with_columns(tier=_tier(snapshot.tiers))
    return table.select(*_FIRST_COLUMNS, pl.exclude(_FIRST_COLUMNS))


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
            offsets = offsets_in(snapshot, column.name)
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
