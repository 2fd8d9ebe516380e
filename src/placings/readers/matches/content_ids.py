"""Give a game an id from its content, where the file gives it none.

Leagues store these ids, so they must never change. That is why the hashes are not those of Polars,
which may differ between its versions.
"""

import hashlib
from binascii import hexlify
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.kernels import Ints
from placings.log.encoded import Encoded
from placings.log.runs import steps
from placings.random_numbers import scramble
from placings.readers.table import ID_TIME, Table, kind_of

Hashes = NDArray[np.uint64]

# An id is `g` and the first hex digits of a hash. With 48 bits, the chance that any two of a
# million different games share them is about 1 in 560. In one file, the later then gets `-2`.
_DIGITS = 12
_HASH_DIGITS = 16
_BITS_OF_A_DIGIT = 4


def content_ids(table: Table, seats: int = 2, in_order: bool = True) -> Encoded:
    """Return an id for each row, such as `g3fa9c1d2e4b7`, with `-2` for a repeat in its file."""
    hashes = _game_hashes(table, seats, in_order)
    ids = _as_ids(hashes)
    hashes >>= np.uint64(_BITS_OF_A_DIGIT * (_HASH_DIGITS - _DIGITS))  # only what the ids show
    repeats, occurrence = _repeats(hashes, table)
    if len(repeats):
        suffixes = "-" + pl.int_range(occurrence.max() + 1, eager=True).cast(pl.String)
        ids.scatter(repeats, ids[repeats] + suffixes[occurrence])
    one_file = len(table.diagnostics.files) == 1
    return Encoded(ids, np.arange(len(table), dtype=np.int32), one_file, all_used=True)


def _game_hashes(table: Table, seats: int, in_order: bool) -> Hashes:
    """Hash when and where each game was played, and then each seat's players and result in turn."""
    time = ID_TIME if ID_TIME in table else "time"
    occasion = _RowHasher(table, table.present(time, "event", "round", "moves"))
    sides = [_side_hasher(table, seat, ("player", "rank", "score")) for seat in range(1, seats + 1)]
    hashes = np.empty(len(table), np.uint64)
    for rows in steps(len(table)):
        bits = occasion.hashes(rows)
        if not in_order:  # each player has a column, and a new one may be put anywhere
            hashes[rows] = _mix(sum((_mix(side.hashes(rows)) for side in sides), bits))
            continue
        for side in sides[:2]:
            bits = _mix(bits + side.hashes(rows))
        # An empty seat after the second changes nothing, so that a sheet may gain columns.
        for side in sides[2:]:
            of_side = side.hashes(rows)
            bits = np.where(of_side == 0, bits, _mix(bits + of_side))
        hashes[rows] = bits
    return hashes


def _as_ids(hashes: Hashes) -> pl.Series:
    """Write each hash as `g` and its first hex digits, with no Python loop over the rows."""
    letters = np.empty((len(hashes), 1 + _DIGITS), np.uint8)
    for rows in steps(len(hashes)):
        letters[rows, 0] = ord("g")
        quarters = hashes[rows].astype("<u8", copy=False).view("<u2").reshape(-1, 4)
        fours = letters[rows, 1:].view(np.uint32)  # four digits each, from the highest bits down
        for four in range(_DIGITS // 4):
            fours[:, four] = _four_digits().take(quarters[:, 3 - four])
    return pl.Series(letters).cast(pl.List(pl.UInt8)).cast(pl.Binary).cast(pl.String)


@cache
def _four_digits() -> NDArray[np.uint32]:
    """Return for each number of 16 bits its hex digits. Looking them up halves the ids' cost."""
    return np.frombuffer(hexlify(np.arange(1 << 16, dtype=">u2").data), np.uint32)


def _repeats(content: Hashes, table: Table) -> tuple[Ints, Ints]:
    """Return the rows whose content has stood in their file before, and how often so far."""
    rows, found = _possible_repeats(content)
    is_repeat = found[1:] == found[:-1]
    if len(table.diagnostics.files) > 1:
        is_repeat &= (
            np.diff(np.searchsorted(table.diagnostics.starts, table.at[rows], "right")) == 0
        )
    position = np.flatnonzero(is_repeat) + 1
    is_second = np.diff(position, prepend=-1) > 1
    position_of_second = np.maximum.accumulate(position * is_second)
    occurrence = np.zeros(len(content), np.int32)
    occurrence[rows[position]] = position - position_of_second + 2
    repeats = np.flatnonzero(occurrence > 0)  # in order, in which their ids are quicker to change
    return repeats, occurrence[repeats]


def _possible_repeats(content: Hashes) -> tuple[Ints, Hashes]:
    """Return rows that include all whose content is not unique, and that content.

    The rows are grouped by it, and then in order. With Polars's `over`, a million games take 3.7
    times as long in `reading --frames`.
    """
    # NumPy sorts numbers faster than indices, so each key has the row in its low bits, and above
    # them as much of the content as fits.
    row_bits = np.uint64(len(content).bit_length())
    keys = np.arange(len(content), dtype=np.uint64)
    like_next = np.zeros(len(content), bool)
    for step in steps(len(content)):
        keys[step] |= content[step] << row_bits
    keys.sort()
    for step in steps(len(content)):
        like_next[:-1][step] = (keys[1:][step] ^ keys[:-1][step]) >> row_bits == 0
    keys = keys.compress(like_next | np.roll(like_next, 1))
    row_mask = (np.uint64(1) << row_bits) - np.uint64(1)
    rows = (keys & row_mask).view(np.int64)
    found = content.take(rows)
    # Contents that differ only in the bits that did not fit are still mixed up.
    if np.count_nonzero(found[1:] == found[:-1]) < np.count_nonzero(like_next):
        order = np.argsort(found, kind="stable")
        return rows[order], found[order]
    return rows, found


def row_hashes(table: Table, roles: list[str]) -> Hashes:
    return _RowHasher(table, roles).hashes(slice(None))


def side_hashes(table: Table, seat: int, kinds: tuple[str, ...]) -> Hashes:
    """Hash what each row has of these kinds of role for one side, alike for either side."""
    return _side_hasher(table, seat, kinds).hashes(slice(None))


class _RowHasher:
    """Hashes the cells that rows have in some columns. A row of blanks has the hash 0."""

    def __init__(self, table: Table, roles: list[str]) -> None:
        self._at = table.at
        self._columns = [(_value_hashes(table[role], role), table[role].codes) for role in roles]

    def hashes(self, rows: slice) -> Hashes:
        """Return the sum of the cells' hashes, in which the order of partners plays no part."""
        total = np.zeros(len(self._at[rows]), np.uint64)
        for hashes, codes in self._columns:
            total += hashes.take(codes[rows])
        return total


def _side_hasher(table: Table, seat: int, kinds: tuple[str, ...]) -> _RowHasher:
    roles = [role for role in table.columns if role.endswith(f"#{seat}") and kind_of(role) in kinds]
    return _RowHasher(table, roles)


def _value_hashes(column: Encoded, role: str) -> Hashes:
    """Hash each value of a column together with the kind of its role. Null has the hash 0."""
    values = column.values
    if values.dtype == pl.String:
        bits = np.array([text_hash(value or "") for value in values.to_list()], np.uint64)
    else:
        bits = values.to_physical().fill_null(0).to_numpy()
    kind = np.uint64(text_hash(kind_of(role)))
    hashes = np.empty(len(values), np.uint64)
    for step in steps(len(values)):
        hashes[step] = _mix((bits[step] + 0).view(np.uint64) ^ kind)  # -0.0 + 0 is 0.0
    if values.has_nulls():
        hashes[values.is_null().to_numpy()] = 0
    return hashes


def text_hash(text: str) -> int:
    """Return 64 bits that are the same on every machine and in every release."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "big")


def _mix(bits: Hashes) -> Hashes:
    """Apply SplitMix64's output function to a whole array, with nothing to compile."""
    plain: Any = getattr(scramble, "py_func", scramble)
    bits = np.asarray(plain(bits), np.uint64)
    return bits ^ (bits >> np.uint64(31))  # the function's last step, which `scramble` leaves out
