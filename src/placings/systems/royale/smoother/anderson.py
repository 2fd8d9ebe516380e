"""Anderson's acceleration of a fixed-point iteration (Walker and Ni, 2011).

A round's *residual* is how far it moves the point. The method finds the mix of the last rounds
whose residual would be least, and leaps to where that mix leads.

Plain sweeps take hundreds of rounds to level pools that seldom meet. SciPy's `anderson` keeps all
its history in double precision and copies it, which the largest logs have no room for.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placings.jobs import Threads
from placings.kernels import Floats, kernel, vectorised

Singles = NDArray[np.float32]

# The depth of the history is a judgement: a deeper one guesses better, and costs time and memory.
# It is as deep as fits in `_HISTORY_BYTES`, between these two numbers of rounds.
_HISTORY_BYTES = 300_000_000
_LEAST_DEPTH = 2
_MOST_DEPTH = 20
# The best mix is found from about this many coordinates at most. That is a judgement too: they are
# thousands for each weight, and spare a large log half of its history.
_SAMPLE = 1_000_000
_TILE = 1024  # coordinates that are worked on, or sampled, together

# These safeguards are judgements too. Sweeps are only roughly linear, so a guess can go astray.
_LONGEST_LEAP = 1.0  # in any coordinate; for a site's weighted mean, it is a whole game's worth
_PROGRESS = 0.8  # a round makes progress if its squared residual is under this share of the least
_PATIENCE = 10  # the mixer starts again after more rounds than this with no progress
_SETBACK = 25  # or at once, if the squared residual grows to this many times the least
_LEAST_DAMPING = 0.1  # each new start halves the share of a residual that is taken, down to this

# Rounds that are nearly alike make the equations singular, so their diagonal is raised by about
# the precision of a single float. The floor serves a round that changed nothing at all.
_RIDGE = 1e-7
_LEAST_RIDGE = 1e-300
_NO_SLOT = -1


class Track:
    """Coordinates that leap. Whoever moves the `point` in a round fills in the `residual`."""

    def __init__(self, point: Floats, unit: float = 1.0) -> None:
        self.point = point
        self.residual = np.zeros(len(point), np.float32)
        self.longest_leap = _LONGEST_LEAP * unit

    def move_to(self, point: Floats) -> None:
        np.subtract(point, self.point, out=self.residual, casting="same_kind")
        self.point[:] = point


class _Leap(NamedTuple):
    """A move has two parts: the leap from where one damped round led, and the next damped round."""

    weights: Floats  # of the known moves
    damping: float
    taken: float  # the share of the latest residual that is really taken: all of it, if plain
    last_slot: int  # the move that the latest round has ended, or `_NO_SLOT`
    slot: int  # the move that this leap begins


class Anderson:
    """Call `step` after each round, at most `rounds` times.

    The mix is the best for the track `lead`, and the tracks that `follow` leap by the same mix.
    Sums are taken tile by tile, so that they are the same on any number of threads.
    """

    def __init__(self, lead: Track, follow: Sequence[Track], rounds: int, threads: Threads) -> None:
        self._tracks, self._threads = [lead, *follow], threads
        affordable = _HISTORY_BYTES // sum(track.residual.nbytes for track in self._tracks)
        self._depth = depth = min(max(affordable, _LEAST_DEPTH), _MOST_DEPTH, rounds)
        self._stride = _TILE * -(-len(lead.point) // _SAMPLE)  # from one sampled tile to the next
        self._tiles = -(-len(lead.point) // self._stride)
        self._residual = np.empty((self._tiles, _TILE), np.float32)  # the latest round's sample

        # The history is a ring of the differences from each round to the next: of the sampled
        # residual, and of where the damped rounds led each track.
        self._changes = np.empty((self._tiles, depth, _TILE), np.float32)
        self._moves = [np.empty((depth, len(track.point)), np.float32) for track in self._tracks]
        self._products = np.zeros((depth, depth))  # the dot product of each two `_changes`

        self._rounds = 0  # since the last new start
        self._least_size = np.inf  # the least squared residual in those rounds
        self._stalled = 0  # rounds in a row with no progress
        self._damping = 1.0  # the share of a residual that is taken

    def step(self, plain: bool = False) -> None:
        """Move the point from where a round left it to a better guess; if `plain`, leave it."""
        size, overlaps = self._record_round()
        if size < _PROGRESS * self._least_size:
            self._stalled = 0
        else:
            self._stalled += 1
        if size > _SETBACK * self._least_size or self._stalled > _PATIENCE:
            self._start_again()

        weights = np.zeros(0) if plain or self._rounds == 0 else self._best_mix(overlaps)
        self._leap(weights, taken=1.0 if plain else self._damping)
        self._rounds += 1
        self._least_size = min(self._least_size, size)

    def _record_round(self) -> tuple[float, Floats]:
        """Put the latest round in the history.

        Returns its squared residual, and that residual's dot product with each known change.
        """
        known = min(self._rounds, self._depth)
        slot = (self._rounds - 1) % self._depth
        sizes = np.empty(self._tiles)
        overlaps, products = np.empty((2, self._tiles, known))

        def remember(tiles: range) -> None:
            own = slice(tiles.start, tiles.stop)
            new = self._tracks[0].residual[tiles.start * self._stride :]
            old, changes = self._residual[own], self._changes[own]
            _remember(
                new, self._stride, old, changes, slot, sizes[own], overlaps[own], products[own]
            )

        self._threads.each(remember, self._threads.shares(self._tiles))
        self._products[slot, :known] = self._products[:known, slot] = products.sum(axis=0)
        return float(sizes.sum()), overlaps.sum(axis=0)

    def _leap(self, weights: Floats, taken: float) -> None:
        """Take the share `taken` of each residual, and leap by the mix with these `weights`."""
        last_slot = (self._rounds - 1) % self._depth if self._rounds else _NO_SLOT
        leap = _Leap(weights, self._damping, taken, last_slot, self._rounds % self._depth)

        def of_thread(number: int) -> None:
            room = np.empty(_TILE)
            for track, moves in zip(self._tracks, self._moves, strict=True):
                own = self._threads.shares(len(track.point))[number]
                point, residual = track.point[: own.stop], track.residual
                _extrapolate(point, residual, moves, own.start, leap, track.longest_leap, room)

        self._threads.each(of_thread, range(self._threads.number))

    def _start_again(self) -> None:
        """Forget the history, and go on more gently."""
        self._rounds = self._stalled = 0
        self._least_size = np.inf
        self._damping = max(self._damping / 2, _LEAST_DAMPING)

    def _best_mix(self, overlaps: Floats) -> Floats:
        """The weights with which the known changes come nearest to the residual: least squares."""
        products = self._products[: len(overlaps), : len(overlaps)]
        ridge = np.diag(_RIDGE * products.diagonal() + _LEAST_RIDGE)
        return np.asarray(np.linalg.solve(products + ridge, overlaps), np.float64)


@vectorised
def _dot(one: Singles, other: Singles) -> float:
    total = 0.0
    for index in range(len(one)):
        total += np.float64(one[index]) * other[index]
    return total


@kernel(allocates=False)
def _remember(
    residual: Singles,
    stride: int,
    sample: Singles,
    changes: Singles,
    slot: int,
    sizes: Floats,
    overlaps: Floats,
    products: Floats,
) -> None:
    """Put a tile of every `stride` of the new residual in `sample`, and its change in `slot`.

    Each tile gets its squared length in `sizes`, and each known change's dot product with it in
    `overlaps`, and with its change in `products`. A first round knows no change.
    """
    known = overlaps.shape[1]
    for tile in range(len(sample)):
        new = residual[tile * stride : tile * stride + _TILE]
        change = changes[tile, slot]
        for index in range(len(new)):
            change[index] = new[index] - sample[tile, index] if known else 0.0
            sample[tile, index] = new[index]
        sizes[tile] = _dot(new, new)
        for past in range(known):
            overlaps[tile, past] = _dot(new, changes[tile, past])
            products[tile, past] = _dot(change[: len(new)], changes[tile, past])


@kernel(allocates=False)
def _extrapolate(
    point: Floats,
    residual: Singles,
    moves: Singles,
    start: int,
    leap: _Leap,
    longest: float,
    room: Floats,
) -> None:
    """Move the coordinates of `point` from `start` on to the next guess, and note the moves."""
    for first in range(start, len(point), _TILE):
        stop = min(first + _TILE, len(point))
        new, here = residual[first:stop], point[first:stop]
        if leap.last_slot != _NO_SLOT:
            move = moves[leap.last_slot, first:stop]
            for index in range(len(new)):
                move[index] += leap.damping * new[index]
        for index in range(len(new)):
            room[index] = 0.0
        for past in range(len(leap.weights)):
            weight, move = leap.weights[past], moves[past, first:stop]
            for index in range(len(new)):
                room[index] -= weight * move[index]
        move = moves[leap.slot, first:stop]
        for index in range(len(new)):
            distance = min(max(room[index], -longest), longest)
            here[index] += distance - (1 - leap.taken) * new[index]
            move[index] = distance + (leap.taken - leap.damping) * new[index]
