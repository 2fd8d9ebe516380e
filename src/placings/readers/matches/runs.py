"""Tell matches apart by the order of the rows, in a table that gives them no ids."""

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.log.encoded import Encoded
from placings.readers.diagnostics import Cure
from placings.readers.table import Table

BY_ORDER = Cure("if a new match begins where a player or a place comes again", {"match": ()})


def numbered_by_order(table: Table) -> Encoded:
    """Return each row's match, counted from 1 on each day.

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
    day = table["time"].series().dt.date() if "time" in table else 0
    rows = pl.DataFrame({"opens": opens, "file": rows["file"]}).with_columns(day=day)
    number = pl.col("opens").cum_sum().over("file", "day")
    return Encoded.of(rows.select(number.cast(pl.String)).to_series())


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
