"""The tables of `placings rate` that need the snapshot or the model behind the public classes."""

from collections.abc import Sequence

import polars as pl

from placings.errors import count, note
from placings.ratings.answers.leaderboard import leaderboard
from placings.ratings.answers.ranking import INACTIVE, PROVISIONAL, rules_of
from placings.ratings.names import known_player
from placings.ratings.ratings import Ratings, snapshot_of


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


def note_unranked(
    table: pl.DataFrame, ratings: Ratings, context: str | None, min_matches: int
) -> None:
    """Say why some players of `table` have no rank, and how to give them one."""
    rules = rules_of(snapshot_of(ratings).within(context))
    if PROVISIONAL in table["status"]:
        reasons = []
        if needed := min_matches or rules.min_matches:
            where = f" in {context}" if context else ""
            reasons.append(f"fewer than {count(needed, 'match')}{where}")
        if rules.max_deviation is not None:
            reasons.append(f"a deviation that has come to more than {rules.max_deviation:g}")
        if table["rating"].has_nulls():
            reasons.append("no rating yet")
        note(f"Provisional: {', or '.join(reasons)}. --min-matches sets the matches for a rank.")
    if INACTIVE in table["status"]:
        days = f"{rules.inactive_days:.0f}"
        note(f"Inactive: no match in {days} days. --active-days {days} hides them.")
