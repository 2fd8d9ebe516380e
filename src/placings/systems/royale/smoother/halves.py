"""Sweep forwards through both halves of a log at once, each on a thread.

One rater starts the log, while the one that reached the middle in the sweep before goes on from
there. So the second half hears of the first's new sites a sweep late, as the first always does of
the second's. The solution is the same.

More parts would use more cores, but parts that are swept at once each correct the same error. If
all matches were weighed at once, each of five constant teammates would correct all of the team's
error, and leave four times as much on the other side.
"""

from collections.abc import Callable

import numpy as np

from placings.engine.rater import Rater
from placings.jobs import Threads
from placings.kernels import Floats
from placings.systems.royale.prior import SCALE
from placings.systems.royale.smoother.anderson import Track

Forward = Callable[[Rater, range], None]


class Halves:
    """Keeps the rater that waits in the middle, whose means must leap along with the sites."""

    def __init__(self, first: range, second: range, waiting: Rater, rise: float) -> None:
        self._first, self._second = first, second
        self.tracks = [Track(means.copy(), unit=SCALE) for means in _means(waiting)]
        self._wait(waiting, rise)

    def sweep(self, spare: Rater, forward: Forward, rise: float, threads: Threads) -> Rater:
        """Send a `spare` rater to the middle, and return the one that has gone on to the end."""
        onward = self._waiting

        def first_half() -> None:
            spare.restart()
            forward(spare, self._first)

        def second_half() -> None:
            for means, track in zip(_means(onward), self.tracks, strict=True):
                means[:] = track.point
            forward(onward, self._second)

        threads.each(lambda half: half(), [first_half, second_half])
        # Of those who played only in the first half, the spare rater has the later news.
        onward.take_from(spare, np.flatnonzero(onward.pool["matches"] == spare.pool["matches"]))
        self._wait(spare, rise)
        return onward

    def _wait(self, rater: Rater, rise: float) -> None:
        """Let `rater` wait in the middle, with ratings higher by `rise`, as its sites are."""
        self._waiting = rater
        rater.pool["rating"] += rise
        rater.now["lobby_level"] += rise
        for means, track in zip(_means(rater), self.tracks, strict=True):
            track.move_to(means)


def _means(rater: Rater) -> list[Floats]:
    """Views of all the means that a rater holds. Variances settle soon without leaping."""
    return [rater.pool["rating"], rater.pool["form"], rater.offsets.records["offset"]]
