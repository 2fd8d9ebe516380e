"""Sort and compare the rows within each match."""

from typing import NamedTuple

import numpy as np

from placings.kernels import Ints, kernel, read_only
from placings.log.encoded import Encoded
from placings.log.runs import all_are_pairs, in_steps, items_of_runs, on_all_cores, run_starts

_KEY_BITS = 31


class Alike(NamedTuple):
    """The rows of each match that have the same value. Null is like no other."""

    first: Ints  # for each row, the first row of its match with its value
    kinds: Ints  # for each match, how many different values it has


class Grouped(NamedTuple):
    """Match m has the rows `rows[start[m]:start[m + 1]]`."""

    rows: Ints
    start: Ints

    def sort(self, keys: Ints) -> None:
        """Sort each match's rows in place by `keys[row]`, from 0. Equal ones keep their order."""

        def swap_pairs(start: Ints) -> None:
            pairs = self.rows[start[0] : start[-1]]
            held = keys.take(pairs)
            step = (pairs[1::2] - pairs[::2]) * (held[::2] > held[1::2])
            pairs[::2] += step
            pairs[1::2] -= step

        def sort_matches(start: Ints) -> None:
            # NumPy sorts numbers over twice as fast as indices, so one number holds a row's match,
            # key and position. A step of matches, each within the limit on players, fits 64 bits.
            rows = self.rows[start[0] : start[-1]]
            position_bits = len(rows).bit_length()
            packed = np.repeat(np.arange(len(start) - 1) << _KEY_BITS, np.diff(start))
            packed |= keys.take(rows)
            packed <<= position_bits
            packed |= np.arange(len(rows))
            packed.view(np.uint64).sort()
            packed &= (1 << position_bits) - 1
            rows[:] = rows.take(packed)

        in_steps(swap_pairs if all_are_pairs(self.start) else sort_matches, self.start)

    def alike(self, column: Encoded) -> Alike:
        """Compare the rows of each match in a column that holds no value twice."""
        codes, null = read_only(column.codes, np.int32), column.null_code()
        first = np.arange(len(codes), dtype=np.int32)
        kinds = np.diff(self.start)

        def of_matches(start: Ints) -> Ints:
            return kinds[np.searchsorted(self.start, start[0]) :]

        def compare_pairs(start: Ints) -> None:
            pairs = self.rows[start[0] : start[-1]]
            held = codes.take(pairs)
            same = np.flatnonzero((held[::2] == held[1::2]) & (held[::2] != null))
            first[pairs[2 * same + 1]] = pairs[2 * same]
            of_matches(start)[same] = 1

        def compare_matches(start: Ints) -> None:
            seen = np.full(len(column.values), -1, np.int32)
            _find_alike(self.rows, start, codes, null, seen, first, of_matches(start))

        if all_are_pairs(self.start):
            in_steps(compare_pairs, self.start)
        else:
            on_all_cores(compare_matches, self.start)
        return Alike(first, kinds)


@kernel(allocates=False)
def _find_alike(
    rows: Ints, start: Ints, codes: Ints, null: int, seen: Ints, first: Ints, kinds: Ints
) -> None:
    """`seen` has for each value where it first stood in the last match that had it."""
    for match in range(len(start) - 1):
        opening, found = start[match], 0
        for seat in range(opening, start[match + 1]):
            code = codes[rows[seat]]
            is_new = (seen[code] < opening) | (code == null)
            seen[code] = seat if is_new else seen[code]
            first[rows[seat]] = rows[seen[code]]
            found += is_new
        kinds[match] = found


def group_rows(match: Ints, matches: int) -> Grouped:
    """The rows of each match, in their order. Rows of match -1 are left out."""
    opens = np.ones(len(match) + 1, bool)
    np.not_equal(match[1:], match[:-1], out=opens[1:-1])
    start = np.flatnonzero(opens)
    has_a_run_each = len(start) - 1 == matches > 0
    if has_a_run_each and match[0] == 0 and (match[1:] >= match[:-1]).all():
        return Grouped(np.arange(len(match), dtype=np.int32), start)
    of_run, lengths = match[start[:-1]], np.diff(start)
    order = np.argsort(of_run, kind="stable")[np.count_nonzero(of_run < 0) :]
    sizes = np.bincount(of_run + 1, lengths, matches + 1)[1:]
    return Grouped(items_of_runs(lengths, order), run_starts(sizes.astype(np.int64)))
