"""Know a game of two by its content, where the file gives it no id."""

import hashlib

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.log.coded import Coded
from placings.readers.table import Table


def content_ids(table: Table) -> Coded:
    """Ids from what was played, with a count for repeats within a file. Never change these."""
    shared = [role for role in ("time", "event", "round", "moves") if role in table]
    sides = [
        _digest(table, [role for r in ("player", "rank", "score") if (role := r + seat) in table])
        for seat in ("#1", "#2")
    ]
    content = _mix(_mix(_digest(table, shared) + sides[0]) + sides[1]) >> np.uint64(16)
    file = np.searchsorted(table.findings.starts, table.at, "right")
    digits = np.frombuffer(content.astype(">u8").tobytes().hex().encode(), "S16")
    ids = "g" + pl.Series(digits).cast(pl.String).str.slice(4)
    order = np.lexsort((content, file))
    fresh = np.ones(len(order), bool)
    fresh[1:] = (np.diff(content[order]) != 0) | (np.diff(file[order]) != 0)
    if not fresh.all():
        position = np.arange(len(order))
        repeat = position - np.maximum.accumulate(position * fresh) + 1
        again = order[~fresh]
        ids.scatter(again, ids[again] + "-" + pl.Series(repeat[~fresh]).cast(pl.String))
    return Coded(ids, np.arange(len(table), dtype=np.int32))


def drop_mirror_images(table: Table, name: str) -> None:
    """A table of players and their opponents often has each game from both sides."""
    shared = _digest(table, [role for role in ("match", "time", "event", "round") if role in table])
    one, two = (_digest(table, [f"player#{seat}", f"rank#{seat}"]) for seat in (1, 2))
    if np.array_equal(np.sort(_mix(shared + one) + two), np.sort(_mix(shared + two) + one)):
        table.findings.note(f"{name}: each game is listed from both sides, and counts once.")
        table.drop(one > two)


def _digest(table: Table, roles: list[str]) -> NDArray[np.uint64]:
    """A hash of each row's cells that, unlike Polars's, is the same in every version."""
    total = np.zeros(len(table), np.uint64)
    for role in roles:
        values, kind = table[role].values, role.partition("#")[0]
        salt = _hash(kind)
        if values.dtype == pl.String:
            hashes = np.array([_hash(value or "") for value in values.to_list()], np.uint64)
        else:
            hashes = (values.to_physical().fill_null(0) + 0).to_numpy().view(np.uint64)
        known = values.is_not_null().to_numpy()
        total += (_mix(hashes ^ np.uint64(salt)) * known)[table[role].codes]
    return total


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "big")


def _mix(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The last step of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
