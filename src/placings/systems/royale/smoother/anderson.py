"""Anderson's acceleration of a fixed-point iteration (Walker and Ni, 2011).

A round's *residual* is how far it moves the point. The method finds the mix of the last rounds
whose residual would be least, and leaps to where that mix leads.

Plain sweeps take hundreds of rounds to level pools that seldom meet. SciPy's `anderson` keeps its
history in double precision and copies it, which the largest logs have no room for.
"""

import numpy as np
from numpy.typing import NDArray

from placings.kernels import Floats, kernel

Singles = NDArray[np.float32]

# The depth of the history is a judgement: a deeper one guesses better, and costs time and memory.
# It is as deep as fits in `_HISTORY_BYTES`, between these two numbers of rounds.
_HISTORY_BYTES = 700_000_000
_LEAST_DEPTH = 3
_MOST_DEPTH = 20
_BYTES_PER_ENTRY = 8  # a round keeps two single-precision numbers for each coordinate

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


class Anderson:
    """Call `step` after each round that has changed `point` in place, at most `rounds` times."""

    def __init__(self, point: Floats, rounds: int) -> None:
        affordable = _HISTORY_BYTES // (_BYTES_PER_ENTRY * len(point))
        self._depth = depth = min(max(affordable, _LEAST_DEPTH), _MOST_DEPTH, rounds)
        self._point = point
        self._start = point.copy()  # where the latest round started from
        self._residual = np.empty(len(point), np.float32)  # of the latest round

        # The history is a ring of the differences from each round to the next.
        self._changes = np.empty((depth, len(point)), np.float32)  # of the residual
        self._moves = np.empty((depth, len(point)), np.float32)  # of the start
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
        _extrapolate(
            point=self._point,
            start=self._start,
            residual=self._residual,
            changes=self._changes,
            moves=self._moves,
            slot=self._rounds % self._depth,
            weights=weights,
            damping=1.0 if plain else self._damping,
        )
        self._rounds += 1
        self._least_size = min(self._least_size, size)

    def _record_round(self) -> tuple[float, Floats]:
        """Put the latest round in the history.

        Returns its squared residual, and that residual's dot product with each known change.
        """
        known = min(self._rounds, self._depth)
        slot = (self._rounds - 1) % self._depth
        overlaps, products = np.zeros(known), np.zeros(known)
        size = _remember(
            self._point, self._start, self._residual, self._changes, slot, overlaps, products
        )
        self._products[slot, :known] = self._products[:known, slot] = products
        return size, overlaps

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


@kernel(allocates=False)
def _remember(
    point: Floats,
    start: Floats,
    residual: Singles,
    changes: Singles,
    slot: int,
    overlaps: Floats,
    products: Floats,
) -> float:
    """Store the new residual, and its change in the row `slot`. Returns its squared length.

    The same pass sums each known change's dot product with the residual into `overlaps`, and with
    the new change into `products`. Both are empty in a first round, which has no change.
    """
    known = len(overlaps)
    size = 0.0
    for index in range(len(point)):
        new = point[index] - start[index]
        size += new * new
        if known:
            change = new - residual[index]
            changes[slot, index] = change
            for past in range(known):
                overlaps[past] += new * changes[past, index]
                products[past] += change * changes[past, index]
        residual[index] = new
    return size


@kernel(allocates=False)
def _extrapolate(
    point: Floats,
    start: Floats,
    residual: Singles,
    changes: Singles,
    moves: Singles,
    slot: int,
    weights: Floats,
    damping: float,
) -> None:
    """Move `start` and `point` to the next guess, and store that move in the row `slot`."""
    for index in range(len(point)):
        leap = 0.0
        for past in range(len(weights)):
            leap -= weights[past] * (moves[past, index] + damping * changes[past, index])
        move = damping * residual[index] + min(max(leap, -_LONGEST_LEAP), _LONGEST_LEAP)
        moves[slot, index] = move
        point[index] = start[index] = start[index] + move
