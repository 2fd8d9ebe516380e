"""A league's matches as a table that reads back as the same matches, in the same order."""

import numpy as np
import polars as pl

from placings.errors import note, some
from placings.log import MatchLog
from placings.log.statistics import STATISTICS
from placings.readers.matches.order import playing_order
from placings.readers.schema.further import misleading, other_name


def tidy_table(log: MatchLog) -> pl.DataFrame:
    """A reader sorts equal times by round and id, but a league keeps the order of adding."""
    table, matches = _with_safe_names(log), log.matches
    if _in_order(matches):
        return table
    number = pl.Series("match_number", np.arange(1, len(log) + 1))
    if not _in_order(matches.with_columns(number.cast(pl.String))):
        note("The column `round` is left out, since reading by it would reorder the matches.")
        table = table.drop("round")
    return table.with_columns(number[log.match_of_row()])


def _with_safe_names(log: MatchLog) -> pl.DataFrame:
    """The log's table, in which a further column such as `place` is called `other_place`."""
    table = log.table()
    roles = {*log.matches.columns, *log.teams.columns, *log.players.columns, *STATISTICS}
    further = [name for name in log.rows.columns if name not in roles]
    renamed = []
    for name in misleading(further, is_go="komi" in log.teams, timed=log.timed):
        safe = other_name(name, table.columns)
        table = table.rename({name: safe})
        renamed.append(f"{name} as {safe}")
    if renamed:
        note(f"Wrote the column {some(renamed)}, so that the file reads back as it is.")
    return table


def _in_order(matches: pl.DataFrame) -> bool:
    return bool((np.diff(playing_order(matches)) > 0).all())
