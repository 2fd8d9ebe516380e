"""The results of `ratings/changes/`, by the number that each player has on the site."""

import numpy as np
import polars as pl

from placings.engine.offsets import bot_rows
from placings.kernels import Ints
from placings.ratings.changes.reasons import surprising as surprising
from placings.ratings.changes.results import row_results
from placings.ratings.changes.results import team_results as team_results
from placings.ratings.ratings import Ratings, snapshot_of
from placings.ratings.snapshot import Snapshot


def player_results(ratings: Ratings, teams: pl.DataFrame) -> pl.DataFrame:
    """`row_results` with `number`, the player's row in the ratings.

    The next two numbers are the anonymous and bots.
    """
    snapshot = snapshot_of(ratings)
    return row_results(snapshot, teams, snapshot.trace()).with_columns(number=_numbers(snapshot))


def numbered(snapshot: Snapshot, table: pl.DataFrame) -> pl.DataFrame:
    """The rows of `table` whose `player` has a page, with their `number`."""
    named = snapshot.state.players.select("player").drop_nulls().with_row_index("number")
    return table.join(named, on="player", maintain_order="left")


def _numbers(snapshot: Snapshot) -> Ints:
    log, named = snapshot.log, snapshot.state.players["player"].drop_nulls()
    ids = log.players["player"]
    number = np.where(ids.is_null(), len(named), named.search_sorted(ids.fill_null("")))[log.player]
    number[bot_rows(log, snapshot.model.offset_columns)] = len(named) + 1
    return number.astype(np.uint32)


def record() -> dict[str, pl.Expr]:
    """What a group of one player's results adds up to."""
    return {
        "played": pl.len(),
        "wins": pl.col("won").sum(),
        "draws": pl.col("drew").sum(),
        "mean_place": pl.col("mean_place").mean(),
    }
