"""Every row's result and change, as `ratings/changes/` gives them, and whose row it is."""

from typing import NamedTuple

import numpy as np
import polars as pl

from placings.engine.offsets import bot_rows
from placings.kernels import Ints
from placings.ratings.changes.between import moves_between
from placings.ratings.changes.results import row_results, team_results
from placings.ratings.snapshot import Snapshot

# A live site adds its new rows to a second piece of the table, so that the first is not copied for
# every result. A judgement: the pieces are joined once the second is this part of the first.
_NEW_SHARE = 0.1


class Results(NamedTuple):
    """What happened in a log. None of it changes when an online system rates later matches."""

    rows: pl.DataFrame  # `row_results`, and `played`: the player's matches, this one included
    between: pl.DataFrame  # `moves_between`


def results_of(snapshot: Snapshot) -> Results:
    rows = row_results(snapshot, team_results(snapshot.log), snapshot.trace())
    number = player_numbers(snapshot)
    later = pl.DataFrame({"number": number}).select(
        pl.int_range(pl.len(), dtype=pl.Int32).reverse().over("number")
    )
    # The anonymous and bots have no count, and so none is kept for them.
    in_all = np.append(snapshot.matches[: snapshot.state.players["player"].count()], [0, 0])
    played = in_all[number] - later.to_series().to_numpy()
    rows = rows.with_columns(played=played.astype(np.int32))
    return Results(rows, moves_between(snapshot, rows))


def results_after(earlier: Results, whole: Snapshot, latest: Snapshot) -> Results:
    """Those of `whole`, whose last matches are those of `latest`. `earlier` has all the others."""
    kept = len(whole.log) - len(latest.log)
    teams = int(whole.log.team_start[kept])
    old = earlier.rows[: int(whole.log.row_start[teams])]
    if not len(latest.log):
        return earlier._replace(rows=old)
    new = results_of(latest).rows.with_columns(
        pl.col("match") + kept, pl.col("team") + teams, pl.col("row") + old.height
    )
    if not old["score"].count():  # the log's scores are not those of whole sides
        new = new.with_columns(score=None)
    settled = old["row"].chunk_lengths()[0]
    new = pl.concat([old[settled:], new.cast(old.schema)], rechunk=True)
    joined = pl.concat([old[:settled], new], rechunk=new.height > _NEW_SHARE * settled)
    return earlier._replace(rows=joined)


def player_numbers(snapshot: Snapshot) -> Ints:
    """For each row of the log, its player's row in the ratings.

    The next two numbers are the anonymous and bots.
    """
    log, named = snapshot.log, snapshot.state.players["player"].drop_nulls()
    ids = log.players["player"]
    if ids.equals(named):  # as in most logs
        number = log.player.copy()
    else:
        numbers = np.where(ids.is_null(), len(named), named.search_sorted(ids.fill_null("")))
        number = numbers.astype(np.int32)[log.player]
    number[bot_rows(log, snapshot.model.offset_columns)] = len(named) + 1
    return number


def record() -> dict[str, pl.Expr]:
    """What a group of one player's results adds up to."""
    return {
        "played": pl.len(),
        "wins": pl.col("won").sum(),
        "draws": pl.col("drew").sum(),
        "mean_place": pl.col("mean_place").mean(),
    }
