"""The further columns of a log that a system names: as numbers, with errors that find the row."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from placings.errors import PlacingsError, did_you_mean
from placings.kernels import Floats, read_only
from placings.log import MatchLog
from placings.log.cells import YES_OR_NO
from placings.log.match_log import column_of

# Each statistic's value in each row of a log, or None for one that the log does not have.
Statistics = Sequence[Floats | None]


def required(log: MatchLog, name: str) -> pl.Series:
    """The column `name`, with a value for each row."""
    if (column := column_of(log, name)) is None:
        raise PlacingsError(
            f"The log has no column {name!r}.{did_you_mean(name, log.rows.columns)} If the file "
            f"has one, read it with placings.read(..., keep=[{name!r}])."
        )
    return column


def whose(log: MatchLog, row: int) -> str:
    """A row of a log, in words that find it in a file that has no ids of its own."""
    first_rows = log.row_start[log.team_start]
    number = int(np.searchsorted(first_rows, row, "right")) - 1
    match = log.between(number, number + 1)
    seat = int(row - first_rows[number])
    names = match.players["player"].gather(match.player).fill_null("an anonymous player")
    clues = [f"on {match.dates()[0]}"] if log.timed else []
    if match.teams.height == 2:
        team = match.team_of_row()
        clues.append(f"against {names.filter(team != team[seat])[0]}")
    words = f"{names[seat]} in match {match.matches['match'][0]!r}"
    return f"{words} ({', '.join(clues)})" if clues else words


def numbers(log: MatchLog, name: str) -> Floats:
    """A column of numbers, or of yes and no. NaN stands for an empty cell."""
    written = values = required(log, name)
    if not (written.dtype.is_numeric() or written.dtype == pl.Boolean):
        values = written.cast(pl.String).str.to_lowercase().replace(YES_OR_NO)
    values = values.cast(pl.Float64, strict=False)
    if values.null_count() > written.null_count() or values.is_infinite().any():
        row = int((written.is_not_null() & (values.is_null() | values.is_infinite())).arg_true()[0])
        raise PlacingsError(
            f"{name} is {written[row]!r} for {whose(log, row)}. Give a number, or leave it empty."
        )
    return read_only(values.to_numpy(), np.float64)


def statistics_of(log: MatchLog, names: Sequence[str]) -> Statistics:
    """The columns `names`, up to the last that the log has."""
    columns = [None if column_of(log, name) is None else numbers(log, name) for name in names]
    while columns and columns[-1] is None:
        columns.pop()
    return columns


def results_of(statistics: Statistics, rows: slice) -> Floats:
    """The matrix of some `rows` by `statistics`, NaN where unknown.

    That of a whole log would take as much memory again as its columns do.
    """
    results = np.empty((rows.stop - rows.start, len(statistics)))
    for number, column in enumerate(statistics):
        results[:, number] = math.nan if column is None else column[rows]
    return read_only(results, np.float64)
