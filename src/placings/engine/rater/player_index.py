"""A hash table from players' ids to their seats, which looks up a whole lobby at once.

With millions of players, each look-up in a dict waits for memory several times in a row. This table
works in stages, so that the waits of a lobby's players overlap. With a dict, `live.add` takes twice
as long for 50 duos among two million players, in the `online` benchmark.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from placings.kernels import Ints, bound, inline, kernel

_FNV_OFFSET, _FNV_PRIME = 0xCBF29CE484222325, 0x100000001B3  # of the 64-bit FNV-1a hash
_GOLDEN = 0x9E3779B97F4A7C15  # 2⁶⁴ over the golden ratio, which spreads like ids apart


class _Table(NamedTuple):
    slots: Ints  # open addressing: a seat plus 1, or 0 where free; at most half are taken
    starts: Ints  # the id of seat i is text[starts[i]:starts[i + 1]], with a NUL at its end
    text: Any


@inline
def _home_slot(table: _Table, ids: bytes, at: int) -> tuple[Any, int]:
    """Where the search for the id that starts at `at` begins; and where the next id starts."""
    code = np.uint64(_FNV_OFFSET)
    while ids[at]:
        code = (code ^ np.uint64(ids[at])) * np.uint64(_FNV_PRIME)
        at += 1
    mixed = (code ^ (code >> np.uint64(32))) * np.uint64(_GOLDEN)
    return np.int64(mixed >> np.uint64(32)) & (len(table.slots) - 1), at + 1


@inline
def _probe(table: _Table, ids: bytes, at: int) -> tuple[int, int]:
    """The slot that holds the id at `at`, or the free one where it belongs; and the next id."""
    slot, after = _home_slot(table, ids, at)
    while table.slots[slot]:
        start, same = table.starts[table.slots[slot] - 1], 0
        while at + same < after and table.text[start + same] == ids[at + same]:
            same += 1
        if at + same == after:
            break
        slot = (slot + 1) & (len(table.slots) - 1)
    return slot, after


@kernel(allocates=False)
def _find(table: _Table, ids: bytes, out: Ints) -> int:
    # The first three passes only fetch into the processor's cache what the probes will need.
    at = 0
    for row in range(len(out)):
        out[row], at = _home_slot(table, ids, at)
    for row in range(len(out)):
        out[row] = table.slots[out[row]]
    for row in range(len(out)):
        out[row] = table.text[table.starts[max(out[row] - 1, 0)]]
    at = missing = 0
    for row in range(len(out)):
        slot, at = _probe(table, ids, at)
        out[row] = table.slots[slot] - 1
        missing += out[row] < 0
    return missing


@kernel(allocates=False)
def _append(table: _Table, ids: bytes, size: int) -> int:
    at = 0
    while at < len(ids):
        slot, after = _probe(table, ids, at)
        for byte in range(after - at):
            table.text[table.starts[size] + byte] = ids[at + byte]
        table.starts[size + 1] = table.starts[size] + after - at
        size += 1
        if ids[at]:  # an empty id takes a seat, but is never found
            table.slots[slot] = size
        at = after
    return size


class PlayerIndex:
    """Ids, with seats from 0 in the order of adding. By the rule for names, none has a NUL."""

    def __init__(self, names: Sequence[str]) -> None:
        self._size = 0
        self._table = _Table(np.zeros(2, np.int32), np.zeros(1, np.int64), np.zeros(1, np.uint8))
        self._find = bound(_find, self._table, b"", np.zeros(0, np.int32))
        self._append = bound(_append, self._table, b"", 0)
        if names:
            self.add(names)

    def find(self, names: Sequence[str], out: Ints) -> int:
        """Write each one's seat to `out`, which is as long, or −1. Returns how many have none."""
        missing: int = self._find(self._table, ("\0".join(names) + "\0").encode(), out)
        return missing

    def add(self, names: Sequence[str]) -> None:
        """Give the next seats to ids that have none."""
        ids, old = ("\0".join(names) + "\0").encode(), self._table
        size, used = self._size + len(names), int(old.starts[self._size])
        if size >= len(old.starts) or used + len(ids) > len(old.text):
            room = size + size // 2 + 1
            slots = np.zeros(2 ** (2 * room).bit_length(), np.int32)
            text = np.zeros(2 * (used + len(ids)), np.uint8)
            self._table = _Table(slots, np.zeros(room, np.int64), text)
            self._append(self._table, old.text[:used].tobytes(), 0)
        self._size = self._append(self._table, ids, self._size)
