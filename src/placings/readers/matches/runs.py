"""Tell matches apart by the order of the rows, in a table that gives them no ids."""

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.log.encoded import Encoded, Mask
from placings.readers.diagnostics import Cure
from placings.readers.matches.content_ids import content_ids, row_hashes
from placings.readers.table import ID_TIME, LOW_SCORE, WON, Table

BY_ORDER = Cure("if a new match begins where a player or a place comes again", {"match": ()})


def ids_by_order(table: Table) -> Encoded:
    """Return the id of each row's match, which is made from its content.

    A match ends with its file, time or event, and before a player or a first place comes again.
    """
    occasion = {role: table[role].distinct().codes for role in table.present("time", "event")}
    rows = pl.DataFrame({"file": table.files(), **occasion})
    block = rows.select(pl.struct(pl.all()).rle_id()).to_series().to_numpy()
    ends = np.minimum(
        np.searchsorted(block, block, "right"), _first_repeat(table["player"].series())
    )
    if "rank" in table:
        ends = np.minimum(ends, _end_of_places(table))
    opens = np.zeros(len(table), bool)
    row = 0
    while row < len(table):  # each match begins where the one before it ends
        opens[row] = True
        row = ends[row]
    return _ids(table, opens)


def _ids(table: Table, opens: Mask) -> Encoded:
    """Give the matches ids as if each were a game of one seat, which holds all its results."""
    starts = np.flatnonzero(opens)
    results = row_hashes(table, table.present("rank", "score", LOW_SCORE, WON))
    content = np.add.reduceat(row_hashes(table, ["player"]) * (results | np.uint64(1)), starts)
    columns = {role: table[role][starts] for role in table.present(ID_TIME, "time", "event")}
    columns["player#1"] = Encoded(pl.Series(content), np.arange(len(starts), dtype=np.int32))
    ids = content_ids(Table(columns, table.at[starts], table.diagnostics), seats=1)
    return ids[np.cumsum(opens) - 1]


def _end_of_places(table: Table) -> Ints:
    """Return for each row where a match that begins with it must end, going by the places."""
    rank = table["rank"].series()
    falls = (rank.diff() < 0).fill_null(False).to_numpy()
    is_sorted = not (falls & (rank > 1).fill_null(False).to_numpy()).any()
    if is_sorted:
        run = np.cumsum(falls)
        return np.searchsorted(run, run, "right")
    if "team" in table:  # whose players share a place
        return np.full(len(table), len(table))
    return _first_repeat(rank.zip_with(rank == 1, rank.clear(len(rank))))


def _first_repeat(values: pl.Series) -> Ints:
    """Return for each row the first later one whose value has stood in that row or since."""
    rows = values.rename("value").to_frame().with_row_index("row")
    again = pl.when(pl.col("value").is_not_null()).then(pl.col("row").shift(-1).over("value"))
    return rows.select(again.fill_null(len(values)).cum_min(reverse=True)).to_series().to_numpy()
