"""A league's matches as a table that reads back in the same order."""

import numpy as np
import polars as pl

from placings.errors import note
from placings.log import MatchLog
from placings.readers.matches.order import playing_order
from placings.readers.schema.further import other_name


def tidy_table(log: MatchLog) -> pl.DataFrame:
    """A reader sorts equal times by round and id, but a league keeps the order of adding."""
    table, matches = log.table(), log.matches
    if "komi" in table and "komi" not in log.teams:  # a further column, which is to stay one
        table = table.rename({"komi": other_name("komi", table.columns)})
    if _in_order(matches):
        return table
    number = pl.Series("match_number", np.arange(1, len(log) + 1))
    if not _in_order(matches.with_columns(number.cast(pl.String))):
        note("`round` is left out, as the league has matches of one time out of round order.")
        table = table.drop("round")
    return table.with_columns(number[log.match_of_row()])


def _in_order(matches: pl.DataFrame) -> bool:
    return bool((np.diff(playing_order(matches)) > 0).all())
