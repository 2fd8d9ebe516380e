"""Sort and compare the rows within each match."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from placings.jobs import run_jobs
from placings.kernels import Ints, kernel, read_only
from placings.log.encoded import Encoded
from placings.log.runs import items_of_runs, run_starts

BATCH = 1 << 15  # rows that are sorted at a time, within the processor's cache


class Grouped(NamedTuple):
    """Match m has the rows `rows[start[m]:start[m + 1]]`."""

    rows: Ints
    start: Ints

    def sort(self, keys: Ints) -> None:
        """Sort each match's rows in place by `keys[row]`, from 0. Equal ones keep their order."""
        if (np.diff(self.start) == 2).all():  # games of two need only a swap
            for pairs in np.split(self.rows, range(BATCH * 2, len(self.rows), BATCH * 2)):
                held = keys.take(pairs)
                step = (pairs[1::2] - pairs[::2]) * (held[::2] > held[1::2])
                pairs[::2] += step
                pairs[1::2] -= step
            return
        cuts = np.searchsorted(self.start, np.arange(0, len(self.rows), BATCH))
        cuts = np.unique(np.append(cuts, len(self.start) - 1))

        def sort_batch(start: Ints) -> None:
            rows = self.rows[start[0] : start[-1]]
            match = np.repeat(np.arange(len(start) - 1), np.diff(start))
            match_and_key = match << 32 | keys[rows]  # one key sorts faster than `lexsort`'s two
            rows[:] = rows[np.argsort(match_and_key, kind="stable")]

        run_jobs(sort_batch, (self.start[a : b + 1] for a, b in pairwise(cuts)), "Sorting")

    def first_alike(self, column: Encoded) -> Ints:
        """For each row, the first row of its match with the same value. Null is like no other."""
        first = np.arange(len(column.codes), dtype=np.int32)
        seen = np.full(len(column.values), -1, np.int32)
        _find_alike(self.rows, self.start, read_only(column.codes_or(-1), np.int32), seen, first)
        return first


@kernel(allocates=False)
def _find_alike(rows: Ints, start: Ints, codes: Ints, seen: Ints, first: Ints) -> None:
    for match in range(len(start) - 1):
        for seat in range(start[match], start[match + 1]):
            code = codes[rows[seat]]
            if code >= 0:
                if seen[code] < start[match]:
                    seen[code] = seat
                first[rows[seat]] = rows[seen[code]]


def group_rows(match: Ints, matches: int) -> Grouped:
    """The rows of each match, in their order. Rows of match -1 are left out."""
    runs = np.flatnonzero(np.append(len(match) > 0, match[1:] != match[:-1]))
    if len(runs) == matches and np.array_equal(match[runs], np.arange(matches, dtype=match.dtype)):
        return Grouped(np.arange(len(match), dtype=np.int32), np.append(runs, len(match)))
    of_run, lengths = match[runs], np.diff(runs, append=len(match))
    order = np.argsort(of_run, kind="stable")[np.count_nonzero(of_run < 0) :]
    sizes = np.bincount(of_run + 1, lengths, matches + 1)[1:]
    return Grouped(items_of_runs(lengths, order), run_starts(sizes.astype(np.int64)))
