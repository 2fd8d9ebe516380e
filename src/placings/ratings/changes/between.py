"""What moves a rating outside the player's own matches."""

import polars as pl

from placings.ratings.changes.figures import step
from placings.ratings.changes.results import last_rows
from placings.ratings.snapshot import Snapshot, times

_REVISED = (
    "Later results change what earlier ones were worth: a win counts for more if the loser turns "
    "out to be strong."
)


def moves_between(snapshot: Snapshot, results: pl.DataFrame) -> pl.DataFrame:
    """`player match time is_reset what why previous running deviation`, in the order of time.

    Each is a soft reset, or else the revision that leads from a player's last match to the list.
    `match` is the number of the log's match that it comes before. `results` are `row_results`.
    """
    resets, timed = snapshot.reset_moves, snapshot.log.timed
    deviation = pl.col("variance").fill_nan(None).sqrt()
    pulled = "A new season pulls every rating towards the mean"
    moves = resets.select(
        "player",
        match=pl.col("matches").cast(pl.Int32),
        time=times(resets["day"].to_numpy(), timed),
        is_reset=pl.lit(True),
        what="Soft reset: " + pl.col("season"),
        why=pl.when(deviation.is_null())
        .then(pl.lit(f"{pulled}."))
        .otherwise(pl.lit(f"{pulled}, and makes it less sure.")),
        previous="before",
        running="rating",
        deviation=deviation,
    )
    if snapshot.model.online:
        return moves
    last = last_rows(snapshot)
    revisions = last.with_columns(
        match=pl.lit(len(snapshot.log), pl.Int32),
        time=pl.lit(times(snapshot.log.day[-1:], timed)).first(),
        is_reset=pl.lit(False),
        what=pl.lit("Revised since"),
        why=pl.lit(_REVISED),
        previous=results["running"][last["row"]],
        running="listed",
        deviation=deviation,
    )
    return revisions.filter(pl.col("previous") != pl.col("running")).select(moves.columns)


def worth_a_row(moves: pl.DataFrame, decimals: int) -> pl.DataFrame:
    """`moves_between`, without the revisions that are too small to show in a rounded rating."""
    return moves.filter(pl.col("is_reset") | (step("previous", "running", decimals) != 0))
