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

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Encoded:
    """Row `i` holds `values[codes[i]]`. Null is a value like any other."""

    values: pl.Series
    codes: Ints
    unique: bool = False  # whether it is known that no value is there twice

    @staticmethod
    def of(column: pl.Series) -> "Encoded":
        """`column` with its values numbered in the order in which they first appear."""
        encoder = Encoder()
        encoder.add(column)
        return encoder.finish()

    @staticmethod
    def repeat(value: Any, dtype: Any, rows: int) -> "Encoded":
        return Encoded(pl.Series([value], dtype=dtype), np.zeros(rows, np.int32))

    @staticmethod
    def stack(parts: Sequence["Encoded"]) -> "Encoded":
        """One part after the other."""
        if all(part.values is parts[0].values for part in parts):
            return Encoded(parts[0].values, np.concatenate([part.codes for part in parts]))
        starts = np.cumsum([0] + [len(part.values) for part in parts]).tolist()
        codes = [part.codes + start for part, start in zip(parts, starts, strict=False)]
        return Encoded(pl.concat([part.values for part in parts]).rechunk(), np.concatenate(codes))

    @staticmethod
    def interleave(parts: Sequence["Encoded"]) -> "Encoded":
        """The first row of each part, then the second of each, and so on."""
        whole = Encoded.stack(parts)
        codes = np.empty_like(whole.codes)
        for number, part in enumerate(np.split(whole.codes, len(parts))):
            codes[number :: len(parts)] = part
        return Encoded(whole.values, codes)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Encoded":
        if isinstance(rows, slice) or rows.dtype == bool:
            return replace(self, codes=self.codes[rows])
        return replace(self, codes=self.codes.take(rows))

    def at(self, row: int) -> Any:
        return self.values[int(self.codes[row])]

    def as_values(self, values: pl.Series) -> "Encoded":
        """The same rows, with each value replaced by its counterpart in `values`."""
        return self if values is self.values else Encoded(values, self.codes)

    def where(self, chosen: pl.Series) -> Mask:
        """For each row, whether its value is among those that `chosen` marks."""
        marks = chosen.fill_null(False).to_numpy()
        if marks.sum() == 1:
            return np.asarray(self.codes == np.int32(marks.argmax()))
        return marks.take(self.codes) if marks.any() else np.zeros(len(self.codes), bool)

    def empty(self) -> Mask:
        return self.where(self.values.is_null())

    def series(self) -> pl.Series:
        codes = self.codes
        if len(codes) == len(self.values) and (codes[1:] > codes[:-1]).all():
            return self.values.clone()
        if self.values.dtype == pl.Float64 and not self.values.has_nulls():  # twice as fast
            return pl.Series(self.values.name, self.values.to_numpy()[codes])
        return self.values.gather(pl.Series(codes.view(np.uint32)))

    def distinct(self) -> "Encoded":
        """With no value twice, so that equal codes mean equal values."""
        if self.unique:
            return self
        merged = Encoded.of(self.values)
        same = len(merged.values) == len(self.values)
        return Encoded(
            merged.values, self.codes if same else merged.codes.take(self.codes), unique=True
        )

    def used(self) -> "Encoded":
        """Without the values that no row holds."""
        present = np.zeros(len(self.values), bool)
        present[self.codes] = True
        if present.all():
            return self
        renumbered = np.cumsum(present, dtype=np.int32) - 1
        return Encoded(self.values.filter(pl.Series(present)), renumbered[self.codes])

    def codes_or(self, missing: int) -> Ints:
        """The codes, with `missing` for null."""
        if not self.values.has_nulls():
            return self.codes
        return np.where(self.empty(), np.int32(missing), self.codes)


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

    def __init__(self, measured: bool = False) -> None:
        self._measured = measured  # then floats and hashes, which seldom repeat, stay as they are
        self._slots = np.zeros((1, 2), np.int64)
        self._hashes: list[Ints] = []
        self._values: list[pl.Series] = []
        self._codes, self._rows = np.empty(0, np.int32), 0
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
        codes, first = self._more_codes(len(batch)), np.zeros(len(batch), bool)
        for start in range(0, len(batch), self._STEP):
            step = hashes[start : start + self._STEP]
            self._make_room(self._known + len(step))
            fresh = np.empty(len(step), np.int64)
            found = _look_up(step, self._slots, self._known, codes[start:], fresh)
            self._known += found
            self._hashes.append(step[fresh[:found]])
            first[fresh[:found] + start] = True
        if first.any() or not self._values:
            values = batch.filter(pl.Series(first))
            # Filtered text points into its batch, and would keep all of it in memory.
            self._values.append(values + "" if values.dtype == pl.String else values)

    def _more_codes(self, rows: int) -> Ints:
        """Room for the next codes. NumPy's large arrays are quicker to fill than a bytearray."""
        start, self._rows = self._rows, self._rows + rows
        if self._rows > len(self._codes):
            old, self._codes = self._codes, np.empty(max(self._rows, 4 * start), np.int32)
            self._codes[:start] = old[:start]
        return self._codes[start : self._rows]

    def _add_rising(self, batch: pl.Series) -> bool:
        """Numbered matches and their times often come sorted, so that each run is a new value."""
        if len(batch) == 1 and not self._known:  # as each of a folder of game records has
            self._values, self._known, self._rising = [batch], 1, False
            self._more_codes(1)[0] = 0
            return True
        ordinal = batch.dtype.is_integer() or batch.dtype in (pl.Date, pl.Datetime)
        if not ordinal or batch.has_nulls() or batch.is_empty():
            return False
        cells = (
            pl.concat([*(last[-1:] for last in self._values[-1:]), batch]).to_physical().to_numpy()
        )
        if (cells[1:] < cells[:-1]).any():
            return False
        fresh = np.append(True, cells[1:] != cells[:-1])[-len(batch) :]
        self._more_codes(len(batch))[:] = np.cumsum(fresh, dtype=np.int32) + (self._known - 1)
        if len(values := batch.filter(pl.Series(fresh))):
            self._values.append(values)
            self._known += len(values)
        return True

    def finish(self) -> Encoded:
        values = pl.concat(self._values).rechunk()
        if not self._rows:
            return Encoded(values, np.arange(len(values), dtype=np.int32))
        return Encoded(values, self._codes[: self._rows], unique=True)

    def _make_room(self, values: int) -> None:
        if 3 * values > 2 * len(self._slots):
            self._slots = np.zeros((1 << (2 * values).bit_length(), 2), np.int64)
            if self._known:
                if not self._hashes:  # the values came in order until now
                    self._hashes = [pl.concat(self._values).hash().to_numpy().view(np.int64)]
                hashes = read_only(np.concatenate(self._hashes), np.int64)
                spare = np.empty(self._known, np.int32), np.empty(self._known, np.int64)
                _look_up(hashes, self._slots, 0, *spare)
