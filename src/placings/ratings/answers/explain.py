"""One player's matches: whom they met, what was expected, what happened, and what it changed."""

import numpy as np
import polars as pl

from placings.engine.engine import RevisingEngine
from placings.errors import note
from placings.log.match_log import column_of
from placings.log.statistics import STATISTICS
from placings.ratings.changes.story import Story, story_of
from placings.ratings.snapshot import Snapshot

# The table's own columns, which no statistic of the same name may replace.
_OWN = ("teams", "expected_rank", "place", "before", "change", "rating", "deviation", "teammates")
# These follow them, as far as the log has them. They give way to a system's column of their name.
_FURTHER = (
    *("opponents", "with", "against", "result", "opponent_score"),
    *("side", "handicap", "komi", "win", "draw", "adjustment", "why"),
)


def explain(snapshot: Snapshot, player: str) -> pl.DataFrame:
    """A row for each of the player's matches. docs/reference/ratings.md describes the columns."""
    story, log = story_of(snapshot, player), snapshot.log
    if isinstance(snapshot.engine, RevisingEngine):
        note(f"{snapshot.engine.system.key} {snapshot.engine.retraced}")
    resets = snapshot.reset_moves.filter(player=story.player)
    for season, old, new in resets["season", "before", "rating"].rows():
        note(f"The soft reset for {season} took {story.player} from {old:.1f} to {new:.1f}.")

    matches = story.matches.with_columns(adjustment=_adjustments(story))
    table = (
        log.matches[matches["match"]]
        .select(pl.col("^(match|time)$"))
        .with_columns(
            teams=matches["teams"].cast(pl.Int64),
            expected_rank=matches["expected_rank"],
            place=matches["mean_place"],
        )
        .with_columns(logged_columns(snapshot, story))
        .with_columns(
            before=matches["previous"],
            change=matches["change"],
            rating=matches["running"],
            deviation=matches["running_deviation"],
            teammates=matches["teammates"],
        )
    )
    further = (
        matches[name].alias(f"explained_{name}" if name in table else name)
        for name in _FURTHER
        if name in matches
    )
    return table.with_columns(further).fill_nan(None)


def logged_columns(snapshot: Snapshot, story: Story) -> list[pl.Series]:
    """For the player's matches, the log's statistics and any other column that the system reads."""
    names = dict.fromkeys((*STATISTICS, *snapshot.model.extra_columns))
    columns = (column_of(snapshot.log, name) for name in names if name not in _OWN)
    return [column[story.matches["row"]] for column in columns if column is not None]


def _adjustments(story: Story) -> pl.Series:
    """For each match, how far the rating moved after it and before the player's next, if any."""
    between = story.between
    # A move that comes before the first match is in that match's `before` already.
    played = np.searchsorted(story.matches["match"].to_numpy(), between["match"].to_numpy())
    moved = (between["running"] - between["previous"]).to_numpy()
    return pl.Series(np.bincount(played, moved, story.matches.height + 1)[1:], dtype=pl.Float64)
