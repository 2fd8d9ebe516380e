"""Columns as numbers that point into their distinct values.

Names, dates and ranks repeat, so each is stored, cleaned and parsed once, however long the log.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.kernels import Ints, kernel, read_only

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Coded:
    """Row `i` holds `values[codes[i]]`. Null is a value like any other."""

    values: pl.Series
    codes: Ints
    unique: bool = False  # whether it is known that no value is there twice

    @staticmethod
    def of(column: pl.Series) -> "Coded":
        """`column` with its values numbered in the order in which they first appear."""
        encoder = Encoder()
        encoder.add(column)
        return encoder.finish()

    @staticmethod
    def repeat(value: Any, dtype: Any, rows: int) -> "Coded":
        return Coded(pl.Series([value], dtype=dtype), np.zeros(rows, np.int32))

    @staticmethod
    def stack(parts: Sequence["Coded"]) -> "Coded":
        """One part after the other."""
        if all(part.values is parts[0].values for part in parts):
            return Coded(parts[0].values, np.concatenate([part.codes for part in parts]))
        starts = np.cumsum([0] + [len(part.values) for part in parts]).tolist()
        codes = [part.codes + start for part, start in zip(parts, starts, strict=False)]
        return Coded(pl.concat([part.values for part in parts]).rechunk(), np.concatenate(codes))

    def __getitem__(self, rows: Ints | Mask | slice) -> "Coded":
        return Coded(self.values, self.codes[rows], self.unique)

    def at(self, row: int) -> Any:
        return self.values[int(self.codes[row])]

    def as_values(self, values: pl.Series) -> "Coded":
        """The same rows, with each value replaced by its counterpart in `values`."""
        return self if values is self.values else Coded(values, self.codes)

    def where(self, chosen: pl.Series) -> Mask:
        """For each row, whether its value is among those that `chosen` marks."""
        marks = chosen.fill_null(False).to_numpy()
        if marks.sum() == 1:
            return np.asarray(self.codes == np.int32(marks.argmax()))
        return marks[self.codes] if marks.any() else np.zeros(len(self.codes), bool)

    def empty(self) -> Mask:
        return self.where(self.values.is_null())

    def series(self) -> pl.Series:
        return self.values.gather(pl.Series(self.codes.view(np.uint32)))

    def distinct(self) -> "Coded":
        """With no value twice, so that equal codes mean equal values."""
        if self.unique:
            return self
        merged = Coded.of(self.values)
        same = len(merged.values) == len(self.values)
        return Coded(merged.values, self.codes if same else merged.codes[self.codes], unique=True)

    def used(self) -> "Coded":
        """Without the values that no row holds."""
        present = np.zeros(len(self.values), bool)
        present[self.codes] = True
        if present.all():
            return self
        renumbered = np.cumsum(present, dtype=np.int32) - 1
        return Coded(self.values.filter(pl.Series(present)), renumbered[self.codes])

    def codes_or(self, missing: int) -> Ints:
        """The codes, with `missing` for null."""
        if not self.values.has_nulls():
            return self.codes
        return np.where(self.empty(), np.int32(missing), self.codes)


@kernel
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
    """Builds a `Coded` from batches, several times faster than a cast to Categorical.

    Values are told apart by 64-bit hashes: among two million, the odds of a clash are 1 in 10⁷.
    """

    _STEP = 1 << 14  # rows between checks that the table has room

    def __init__(self) -> None:
        self._slots = np.zeros((1, 2), np.int64)
        self._hashes: list[Ints] = []
        self._values: list[pl.Series] = []
        self._codes = bytearray()  # which grows in place
        self._known = 0

    def add(self, batch: pl.Series) -> None:
        hashes = read_only(batch.hash().to_numpy().view(np.int64), np.int64)
        codes, first = np.empty(len(batch), np.int32), [np.empty(0, np.int64)]
        for start in range(0, len(batch), self._STEP):
            step = hashes[start : start + self._STEP]
            self._make_room(self._known + len(step))
            fresh = np.empty(len(step), np.int64)
            found = _look_up(step, self._slots, self._known, codes[start:], fresh)
            self._known += found
            self._hashes.append(step[fresh[:found]])
            first.append(fresh[:found] + start)
        if len(rows := np.concatenate(first)) or not self._values:
            values = batch.gather(rows)
            # Gathered text points into its batch, and would keep all of it in memory.
            self._values.append(values + "" if values.dtype == pl.String else values)
        self._codes += codes.data

    def finish(self) -> Coded:
        codes = np.frombuffer(self._codes, np.int32)
        return Coded(pl.concat(self._values).rechunk(), codes, unique=True)

    def _make_room(self, values: int) -> None:
        if 3 * values > 2 * len(self._slots):
            self._slots = np.zeros((1 << (2 * values).bit_length(), 2), np.int64)
            if self._known:
                hashes = read_only(np.concatenate(self._hashes), np.int64)
                spare = np.empty(self._known, np.int32), np.empty(self._known, np.int64)
                _look_up(hashes, self._slots, 0, *spare)
