"""A player's move in a match, as a record of fixed size."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placings.kernels import Records
from placings.league.database import Stamp
from placings.league.index import Position

FIGURES = ("change", "rating", "variance")  # the last two as they were after the match
MOVE = np.dtype([("key", "<u8"), ("serial", "<i8"), *((name, "<f8") for name in FIGURES)])


class Recent(NamedTuple):
    """A copy of what a running league has in memory of some players."""

    stamp: Stamp  # of the league, as memory has it
    start: Position  # the moves up to here are not in memory
    moves: Records  # after that, in the order of play
    played: int  # their matches in all


def keys_of(players: Iterable[str]) -> NDArray[np.uint64]:
    """Among ten million players, two share a key in one league of 370,000."""
    digests = (blake2b(player.encode(), digest_size=8).digest() for player in players)
    return np.frombuffer(b"".join(digests), "<u8")
