"""A rater's offsets, in a table that grows. An offset keeps its entry for good."""

import copy
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from placings.engine.offsets import KEYS, Key, OffsetColumn, Offsets, entries_of, keys_of, unseen
from placings.kernels import Ints
from placings.log import MatchLog


class OffsetTable:
    """A log's offsets are found by a join of tables, and one match's in a dict."""

    def __init__(self, offsets: Offsets, columns: Sequence[OffsetColumn]) -> None:
        self.records = offsets.records.copy()  # with room to spare; replaced when that runs out
        self._columns = columns
        self._keys = offsets.keys
        # These three are made when they are first needed, and may then run ahead of `_keys`.
        self._entries: dict[Key, int] | None = None
        self._listed: list[Key] = []
        self._played: set[tuple[str, str]] = set()

    def link_log(self, log: MatchLog) -> Ints:
        """For each row and offset column its entry, or −1."""
        links = np.empty((len(log.player), len(self._columns)), np.int32)
        for number, column in enumerate(self._columns):
            wanted, of_row = keys_of(log, column)
            known = self.keys()
            entry = entries_of(wanted, known)
            has_offset = wanted["player"].is_not_null() & wanted["value"].is_not_null()
            new = (entry < 0) & has_offset.to_numpy()
            entry[new] = known.height + np.arange(new.sum())
            self._keys = pl.concat([known, wanted.filter(new)])
            links[:, number] = entry[of_row]
        self._entries, self._listed = None, []
        self._make_room(self._keys.height)
        return links

    def link(self, names: Sequence[str], labels: Sequence[Sequence[str | None]], out: Ints) -> None:
        """Write one match's entries to `out`, from the players' `labels` in each column."""
        entries = self._indexed()
        for number, column in enumerate(self._columns):
            links = []
            for name, value in zip(names, labels[number], strict=True):
                key = column.key(name, value)
                if key and key not in entries:
                    entries[key] = len(entries)
                    self._listed.append(key)
                    self._played.add((column.name, key[2]))
                links.append(entries[key] if key else -1)
            out[:, number] = links
        if len(entries) > len(self.records):
            self._make_room(2 * len(entries))

    def twin(self) -> "OffsetTable":
        """With a copy of the records, and the same keys."""
        twin = copy.copy(self)
        twin.records = self.records.copy()
        return twin

    def restart(self, offsets: Offsets) -> None:
        """Go back to the `offsets` from which this table was made. Later entries stay, unseen."""
        known = len(offsets.records)
        self.records[:known], self.records[known:] = offsets.records, unseen(1)

    def keys(self) -> pl.DataFrame:
        """The key of each entry."""
        if newer := self._listed[self._keys.height :]:
            table = pl.DataFrame(newer, KEYS, orient="row")
            self._keys = pl.concat([self._keys, table], rechunk=True)
        return self._keys

    def played(self) -> set[tuple[str, str]]:
        """Each pair of a column and a value that a match has had."""
        self._indexed()
        return self._played

    def values_of(self, entries: Ints) -> pl.Series:
        """The value in the key of each of `entries`; null for −1."""
        if self._entries is None:
            return self._keys["value"].gather(pl.Series(entries).replace(-1, None))
        values = [self._listed[entry][2] if entry >= 0 else None for entry in entries.tolist()]
        return pl.Series(values, dtype=pl.String)

    def frozen(self) -> Offsets:
        """A copy of those that a rated match has touched."""
        keys = self.keys()
        records = self.records[: keys.height]
        touched = ~np.isnan(records["day"])
        return Offsets(keys.filter(touched), records[touched])

    def some(self, keys: Iterable[Key | None]) -> Offsets:
        """A copy of those of `keys` that are here."""
        entries = self._indexed()
        found = {key: entries[key] for key in keys if key and key in entries}
        return Offsets(pl.DataFrame([*found], KEYS, orient="row"), self.records[[*found.values()]])

    def _indexed(self) -> dict[Key, int]:
        if self._entries is None:
            self._listed = self._keys.rows()
            self._entries = {key: entry for entry, key in enumerate(self._listed)}
            self._played = {(column, value) for column, _, value in self._entries}
        return self._entries

    def _make_room(self, entries: int) -> None:
        if entries > len(self.records):
            spare = unseen(entries - len(self.records))
            self.records = np.concatenate([self.records, spare], dtype=spare.dtype)
