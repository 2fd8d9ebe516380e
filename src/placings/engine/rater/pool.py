"""What a rater knows of each player, in arrays by seat."""

import copy
import math
from typing import Any

import numpy as np
import polars as pl

from placings.engine.model import Model
from placings.engine.offsets import entries_of
from placings.engine.replay import Batch
from placings.engine.state import State
from placings.kernels import Floats, Ints, Records


class Pool:
    """Each array has seats to spare, which hold newcomers. The last of them is never taken."""

    def __init__(self, model: Model, state: State) -> None:
        self._model = model
        self._at_the_start = len(state.pool)  # seats whose players had a rating already
        self.records: Records = state.pool
        self.shown: Floats | None = state.shown
        # For each column of groups: which offset column it is, and by seat an offset's entry or −1.
        self.groups: dict[str, tuple[int, Ints]] = {
            column.name: (number, _last_groups(state, column.name))
            for number, column in enumerate(model.offset_columns)
            if column.kind == "group"
        }
        self.make_room(len(state.pool))  # which copies all three

    def make_room(self, seats: int, and_to_spare: bool = False) -> None:
        """For players who come a few at a time, room `and_to_spare` makes copying rare."""
        if seats < len(self.records):
            return
        old = self.records
        size = seats + seats // 2 + 1 if and_to_spare else seats + 1
        self.records = self._model.newcomers(size)
        _as_bytes(self.records)[: len(old)] = _as_bytes(old)
        if self.shown is not None:
            self.shown = np.append(self.shown, np.full(size - len(old), math.nan))
        for name, (number, entries) in self.groups.items():
            self.groups[name] = number, np.append(entries, np.full(size - len(old), -1))

    def twin(self, model: Model) -> "Pool":
        """A copy, whose later newcomers are those of `model`."""
        twin = copy.copy(self)
        twin._model = model
        twin.records = _as_bytes(self.records).copy().view(self.records.dtype)
        twin.shown = None if self.shown is None else self.shown.copy()
        twin.groups = {name: (number, of.copy()) for name, (number, of) in self.groups.items()}
        return twin

    def restart(self, state: State) -> None:
        """Go back to `state`, from which this pool was made, with newcomers in all later seats."""
        known = len(state.pool)
        _as_bytes(self.records)[:known] = _as_bytes(state.pool)
        _as_bytes(self.records)[known:] = _as_bytes(self._model.newcomers(1))
        if self.shown is not None:
            self.shown[:known], self.shown[known:] = state.shown, math.nan
        for name, (_, entries) in self.groups.items():
            entries[:known], entries[known:] = _last_groups(state, name), -1

    def renew_newcomers(self, seats: Ints, model: Model) -> None:
        """Let those in `seats` who have yet to play, and any guest, start as `model` has it."""
        seats = seats[seats >= self._at_the_start]
        waiting = seats[self.records["matches"][seats] == 0]
        self.records[waiting] = self.records[-1] = model.newcomers(1)[0]

    def note_groups(self, batch: Batch, rows: slice) -> None:
        """A player's group is that of their last match, even if that was none."""
        for number, entries in self.groups.values():
            entries[batch.columns.seat[rows]] = batch.links[rows, number]

    def copy_of(self, seats: Ints) -> list[Any]:
        """All that is known of these seats, for `restore`."""
        return [array.take(seats) for array in self._arrays()]

    def restore(self, seats: Ints, kept: list[Any]) -> None:
        for array, saved in zip(self._arrays(), kept, strict=True):
            array.put(seats, saved)

    def _arrays(self) -> list[Any]:
        shown = [] if self.shown is None else [self.shown]
        return [_as_bytes(self.records), *shown, *(entries for _, entries in self.groups.values())]


def _last_groups(state: State, column: str) -> Ints:
    if column not in state.players:
        return np.full(len(state.pool), -1)
    keys = state.players.select(value=column, column=pl.lit(column), player=pl.lit(""))
    return entries_of(keys, state.offsets.keys)


def _as_bytes(records: Records) -> Any:
    """A view that NumPy copies whole, and not field by field, which takes several times as long."""
    return records.view((np.void, records.itemsize))
