"""Dictionary-encoded columns: numbers that point into a column's distinct values.

Names, dates and ranks repeat, so each is stored, cleaned and parsed once, however long the log.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.kernels import Ints, kernel, read_only
from placings.log.runs import take

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Encoded:
    """Row `i` holds `values[codes[i]]`. Null is a value like any other."""

    values: pl.Series
    codes: Ints
    unique: bool = False  # whether it is known that no value is there twice
    all_used: bool = False  # whether it is known that each value is held by some row

    @staticmethod
    def of(column: pl.Series) -> "Encoded":
        """`column` with its values numbered in the order in which they first appear."""
        encoder = Encoder(len(column))
        encoder.add(column)
        return encoder.finish()

    @staticmethod
    def repeat(value: Any, dtype: Any, rows: int) -> "Encoded":
        return Encoded(pl.Series([value], dtype=dtype), np.zeros(rows, np.int32))

    @staticmethod
    def stack(parts: Sequence["Encoded"]) -> "Encoded":
        """One part after the other."""
        codes = np.empty(sum(len(part.codes) for part in parts), np.int32)
        ends = np.cumsum([len(part.codes) for part in parts])
        return _joined(parts, codes, np.split(codes, ends[:-1]))

    @staticmethod
    def interleave(parts: Sequence["Encoded"]) -> "Encoded":
        """The first row of each part, then the second of each, and so on."""
        codes = np.empty(len(parts) * len(parts[0].codes), np.int32)
        return _joined(parts, codes, [codes[seat :: len(parts)] for seat in range(len(parts))])

    def __getitem__(self, rows: Ints | Mask | slice) -> "Encoded":
        if isinstance(rows, slice) or rows.dtype == bool:
            return Encoded(self.values, self.codes[rows], self.unique)
        return Encoded(self.values, take(self.codes, rows), self.unique)

    def at(self, row: int) -> Any:
        return self.values[int(self.codes[row])]

    def as_values(self, values: pl.Series) -> "Encoded":
        """The same rows, with each value replaced by its counterpart in `values`."""
        return self if values is self.values else replace(self, values=values, unique=False)

    def where(self, chosen: pl.Series) -> Mask:
        """For each row, whether its value is among those that `chosen` marks."""
        if not chosen.any():
            return np.zeros(len(self.codes), bool)
        marks = chosen.fill_null(False).to_numpy()
        if np.count_nonzero(marks) == 1:
            return np.asarray(self.codes == np.int32(marks.argmax()))
        return take(marks, self.codes)

    def empty(self) -> Mask:
        if not self.values.has_nulls():
            return np.zeros(len(self.codes), bool)
        return self.where(self.values.is_null())

    def null_code(self) -> int:
        """The code of null in a column that holds no value twice, or -1 if it has none."""
        return int(self.values.is_null().arg_true()[0]) if self.values.has_nulls() else -1

    def series(self) -> pl.Series:
        codes = self.codes
        if len(codes) == len(self.values) and (codes[1:] > codes[:-1]).all():
            return self.values.clone()
        if self.values.dtype == pl.Float64 and not self.values.has_nulls():  # twice as fast
            return pl.Series(self.values.name, take(self.values.to_numpy(), codes))
        return self.values[pl.Series(codes.view(np.uint32))]  # `gather` would copy the codes

    def distinct(self) -> "Encoded":
        """With no value twice, so that equal codes mean equal values."""
        if self.unique:
            return self
        merged = Encoded.of(self.values)
        same = len(merged.values) == len(self.values)
        codes = self.codes if same else take(merged.codes, self.codes)
        return Encoded(merged.values, codes, unique=True, all_used=self.all_used)

    def used(self) -> "Encoded":
        """Without the values that no row holds."""
        if self.all_used:
            return self
        present = np.zeros(len(self.values), bool)
        present[self.codes] = True
        if present.all():
            return replace(self, all_used=True)
        codes = take(np.cumsum(present, dtype=np.int32) - 1, self.codes)
        return Encoded(self.values.filter(pl.Series(present)), codes, self.unique, all_used=True)

    def counts(self) -> Ints:
        """For each value, the number of its rows."""
        counts = np.zeros(len(self.values), np.int64)
        np.add.at(counts, self.codes, 1)  # `bincount` would first widen all the codes
        return counts

    def codes_or(self, missing: int) -> Ints:
        """The codes, with `missing` for null."""
        if not self.values.has_nulls():
            return self.codes
        return np.where(self.empty(), np.int32(missing), self.codes)


def _joined(parts: Sequence[Encoded], codes: Ints, targets: Sequence[Ints]) -> Encoded:
    """Make one column of `parts`. The rows of each go to its target, which is a view of `codes`."""
    shared = all(part.values is parts[0].values for part in parts)
    start = 0
    for part, target in zip(parts, targets, strict=True):
        np.add(part.codes, start, out=target)
        start += 0 if shared else len(part.values)
    values = parts[0].values if shared else pl.concat([part.values for part in parts]).rechunk()
    return Encoded(values, codes, all_used=all(part.all_used for part in parts))


class Numbers:
    """Whole numbers that come in batches. Room for `expected` ones takes no memory until used."""

    def __init__(self, expected: int) -> None:
        self._room, self._count = np.empty(expected, np.int32), 0

    def __len__(self) -> int:
        return self._count

    def more(self, count: int) -> Ints:
        """Room for the next ones, to be filled in."""
        start, self._count = self._count, self._count + count
        if self._count > len(self._room):
            old, self._room = self._room, np.empty(max(self._count, 4 * start), np.int32)
            self._room[:start] = old[:start]
        return self._room[start : self._count]

    def all(self) -> Ints:
        return self._room[: self._count]


@kernel(allocates=False)
def _look_up(hashes: Ints, slots: Ints, known: int, codes: Ints, fresh: Ints) -> int:
    """Linear probing in `slots`, rows of (hash, code + 1). Returns how many values were new."""
    mask, found = len(slots) - 1, 0
    # A first pass with no branches lets the processor wait for many slots at once.
    for row in range(len(hashes)):
        slot = (hashes[row] >> 20) & mask
        codes[row] = slots[slot, 1] * (slots[slot, 0] == hashes[row]) - 1
    for row in range(len(hashes)):
        if codes[row] >= 0:
            continue
        slot = (hashes[row] >> 20) & mask
        while slots[slot, 1] and slots[slot, 0] != hashes[row]:
            slot = (slot + 1) & mask
        if not slots[slot, 1]:
            fresh[found] = row
            found += 1
            slots[slot, 0], slots[slot, 1] = hashes[row], known + found
        codes[row] = slots[slot, 1] - 1
    return found


class Encoder:
    """Encodes batches, with a hash table of its own.

    With Polars's Categorical, reading the 14 million rows of the `commands` benchmark takes 14
    seconds in place of 8, which is over 15% of the whole `rate`.

    Values are told apart by 64-bit hashes: among two million, the odds of a clash are 1 in 10⁷.
    """

    _STEP = 1 << 14  # rows between checks that the table has room

    def __init__(self, expected_rows: int = 0, measured: bool = False) -> None:
        self._measured = measured  # then floats and hashes, which seldom repeat, stay as they are
        self._slots = np.zeros((1, 2), np.int64)
        self._hashes: list[Ints] = []
        self._values: list[pl.Series] = []
        self._codes = Numbers(expected_rows)
        self._known = 0
        self._rising = True  # whether all values so far came in order, and need no table

    def add(self, batch: pl.Series) -> None:
        if self._measured and (batch.dtype.is_float() or batch.dtype == pl.UInt64):
            self._values.append(batch)
            return
        if self._rising and self._add_rising(batch):
            return
        self._rising = False
        hashes = read_only(batch.hash().to_numpy().view(np.int64), np.int64)
        codes, fresh = self._codes.more(len(batch)), np.empty(len(batch), np.int64)
        found = 0  # `fresh` has so many rows, which are those with a new value
        for start in range(0, len(batch), self._STEP):
            step = hashes[start : start + self._STEP]
            self._make_room(self._known + len(step))
            new = _look_up(step, self._slots, self._known, codes[start:], fresh[found:])
            self._hashes.append(step[fresh[found : found + new]])
            fresh[found : found + new] += start
            found, self._known = found + new, self._known + new
        if found or not self._values:
            values = batch[fresh[:found]]
            # Gathered text points into its batch, and would keep all of it in memory.
            self._values.append(values + "" if values.dtype == pl.String else values)

    def _add_rising(self, batch: pl.Series) -> bool:
        """Numbered matches and their times often come sorted, so that each run is a new value."""
        if len(batch) == 1 and not self._known:  # as each of a folder of game records has
            self._values, self._known, self._rising = [batch], 1, False
            self._codes.more(1)[0] = 0
            return True
        ordinal = batch.dtype.is_integer() or batch.dtype in (pl.Date, pl.Datetime)
        if not ordinal or batch.has_nulls() or batch.is_empty():
            return False
        cells = batch.to_physical().to_numpy()
        last = self._values[-1].to_physical()[-1] if self._values else None
        if (last is not None and cells[0] < last) or (cells[1:] < cells[:-1]).any():
            return False
        fresh = np.append(last is None or cells[0] != last, cells[1:] != cells[:-1])
        codes = self._codes.more(len(batch))
        codes[:] = fresh
        codes[0] += self._known - 1
        np.cumsum(codes, out=codes)
        if fresh.any():
            self._values.append(batch if fresh.all() else batch[np.flatnonzero(fresh)])
            self._known += len(self._values[-1])
        return True

    def finish(self) -> Encoded:
        values = pl.concat(self._values).rechunk()
        if not self._codes:
            return Encoded(values, np.arange(len(values), dtype=np.int32), all_used=True)
        return Encoded(values, self._codes.all(), unique=True, all_used=True)

    def _make_room(self, values: int) -> None:
        if 3 * values > 2 * len(self._slots):
            self._slots = np.zeros((1 << (2 * values).bit_length(), 2), np.int64)
            if self._known:
                if not self._hashes:  # the values came in order until now
                    self._hashes = [pl.concat(self._values).hash().to_numpy().view(np.int64)]
                hashes = read_only(np.concatenate(self._hashes), np.int64)
                spare = np.empty(self._known, np.int32), np.empty(self._known, np.int64)
                _look_up(hashes, self._slots, 0, *spare)
