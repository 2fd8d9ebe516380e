"""What the matches of a timeline did to their players, row by row in the order of play."""

from collections.abc import Sequence

import numpy as np

from placings.engine.replay import Batch, Trace
from placings.kernels import Records

_ROW = np.dtype(
    [("seat", "i4"), ("serial", "i8"), ("change", "f8"), ("rating", "f8"), ("variance", "f8")]
)


class RatedRows:
    """One array, so that a player's rows are found in one pass, however the matches came."""

    def __init__(self) -> None:
        self._rows, self._length = np.empty(0, _ROW), 0

    def all(self) -> Records:
        """Not a copy, and good only until the next change."""
        return self._rows[: self._length]

    def add(self, batch: Batch, serials: Sequence[int], trace: Trace) -> None:
        """Put the rows of a batch, whose matches have these serials, at the end."""
        columns, start = batch.columns, self._length
        self._length += len(columns.seat)
        if self._length > len(self._rows):
            self._rows = np.concatenate(
                [self._rows[:start], np.empty(2 * self._length - start, _ROW)]
            )
        new, first_rows = self._rows[start : self._length], columns.row_start[columns.team_start]
        new["seat"], new["change"] = columns.seat, trace.changes()
        new["serial"] = np.repeat(serials, first_rows[1:] - first_rows[:-1])
        new["rating"], new["variance"] = trace.after["rating"], trace.after["variance"]

    def drop_last(self, rows: int) -> None:
        self._length -= rows

    def keep_last(self, rows: int) -> None:
        self._rows[:rows] = self._rows[self._length - rows : self._length]
        self._length = rows
