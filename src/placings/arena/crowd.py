"""Find who is near a point in a crowded game, at a cost that follows the neighbours alone.

It stands in for `grid`, whose searches take longer the more agents a game began with. The field is
cut into squares, each with a few slots for the numbers of the agents in it. Those who find their
square full go in an overflow, which every search reads.
"""

import ctypes

import numba
import numpy as np
from numba.core.unsafe.bytes import memcpy_region

from placings.arena.state import AROUND, OVERFLOW, REACH, RUN, SLOTS, SQUARE, SQUARES, WALL, Game
from placings.kernels import inline

# Unsigned numbers index with no check of sign.
_OVERFLOW, _RUN, _SLOTS, _SQUARES = (np.uint64(each) for each in (OVERFLOW, RUN, SLOTS, SQUARES))
_TO_MIDDLE = np.uint64(AROUND * SQUARES + AROUND)  # from the first of the squares that are searched
_SLOT_BYTES = 2
# numba's function exists only in compiled code. Its last argument is the size of an item, in bytes.
_copy_bytes = (
    (lambda to, at, source, start, size, _: ctypes.memmove(to + int(at), source + int(start), size))
    if numba.config.DISABLE_JIT
    else memcpy_region
)


@inline
def _first_square(x: float, y: float) -> np.uint64:
    """The first of the squares that may hold somebody within reach of a point."""
    column, row = np.int64((x + WALL) * (1 / SQUARE)), np.int64((y + WALL) * (1 / SQUARE))
    return np.uint64(row * SQUARES + column)


@inline
def clear(game: Game) -> None:
    for square in range(OVERFLOW + 1):
        game.filled[square] = 0


@inline
def enter(game: Game, agent: int) -> None:
    """Give an agent the next slot of the square where it stands."""
    square = _first_square(game.x[agent], game.y[agent]) + _TO_MIDDLE
    if game.filled[square] == SLOTS:
        square = _OVERFLOW
    slot = square * _SLOTS + game.filled[square]
    game.filled[square] += 1
    game.slot_of[agent], game.slots[slot] = slot, agent


@inline
def leave(game: Game, agent: int) -> None:
    """Take an agent out. The last of its square moves into the slot, so that no gap is left."""
    slot = game.slot_of[agent]
    square = min(slot // _SLOTS, _OVERFLOW)
    game.filled[square] -= 1
    game.slots[slot] = last = game.slots[square * _SLOTS + game.filled[square]]
    game.slot_of[last] = slot


@inline
def _gather(game: Game, x: float, y: float) -> np.uint64:
    """Put the agents of the squares around a point in `game.near`, and return how many."""
    first, near = _first_square(x, y), np.uint64(0)
    to, source = game.near.ctypes.data, game.slots.ctypes.data
    for down in range(2 * AROUND + 1):
        for across in range(2 * AROUND + 1):
            square = first + np.uint64(down * SQUARES + across)
            # All the slots are copied in one step, and the next square's overwrite the empty ones.
            # numba would make sixteen steps of a loop.
            at, start = np.int64(near) * _SLOT_BYTES, np.int64(square * _SLOTS) * _SLOT_BYTES
            _copy_bytes(to, at, source, start, SLOTS * _SLOT_BYTES, 1)
            near += game.filled[square]
    for slot in range(np.uint64(game.filled[OVERFLOW])):
        game.near[near + slot] = game.slots[_OVERFLOW * _SLOTS + slot]
    return np.uint64(near + game.filled[OVERFLOW])


@inline
def within_reach(game: Game, x: float, y: float) -> int:
    """Put the agents within reach of a point in `game.found`, in no order, and return how many."""
    near, found = _gather(game, x, y), np.uint64(0)
    # In one loop, each write would wait for a position: the largest game takes 10% longer.
    for each in range(near):
        other = game.near[each]
        game.gaps[each] = (game.x[other] - x) ** 2 + (game.y[other] - y) ** 2
    for each in range(near):
        # Write first and count after: a branch here could not be predicted.
        game.found[found] = game.near[each]
        found += np.uint64(game.gaps[each] <= REACH**2)
    return int(np.int64(found))


@inline
def in_order(game: Game, found: int, index: np.uint64) -> int:
    """The agent that would be at `index` if the `found` were sorted. It uses up `game.found`.

    A tally by runs of numbers shows which run it is in, and only the few in that run are compared.
    """
    for run in range(len(game.tally)):
        game.tally[run] = 0
    for each in range(np.uint64(found)):
        game.tally[game.found[each] // _RUN] += 1
    own_run, to_skip = np.uint64(0), np.int64(index)
    while to_skip >= game.tally[own_run]:
        to_skip -= game.tally[own_run]
        own_run += np.uint64(1)

    kept = np.uint64(0)
    for each in range(np.uint64(found)):
        game.found[kept] = agent = game.found[each]
        kept += np.uint64(agent // _RUN == own_run)
    for each in range(kept):
        lower = 0
        for other in range(kept):
            lower += game.found[other] < game.found[each]
        if lower == to_skip:
            break
    return int(game.found[each])
