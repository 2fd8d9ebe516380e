"""Sweep forwards and backwards through a log until the ratings stand still."""

from dataclasses import replace
from functools import partial

import numpy as np

from placings.engine.engine import Seated
from placings.engine.replay import Trace
from placings.engine.state import State
from placings.jobs import Threads
from placings.kernels import Floats
from placings.progress import progress
from placings.systems.royale.newton import SETTLED_PER_TEAM
from placings.systems.royale.smoother.anderson import Anderson, Singles, Track
from placings.systems.royale.smoother.halves import Halves
from placings.systems.royale.smoother.messages import RATING, VARIANCE
from placings.systems.royale.smoother.sweeps import Sweeps, shift

# From this many rows on, sites and messages are kept in single precision, which saves 28 bytes a
# row. Their rounding moves a rating by under 0.01 points, and such a log is solved to within 3.
SINGLE_PRECISION_ROWS = 3_000_000
# A great upset is weighed only so exactly, and sweeps can go round in circles within that. This
# many in a row that stay within it end the search. It is a judgement: enough to settle all else.
_CIRCLING_SWEEPS = 8
# Ratings that move by this many points have broken down. The search must end before they overflow,
# since the kernels take a player whose rating is NaN for a newcomer, and have no room for more.
_BROKEN_DOWN = 1e12
_UNTRACED = Trace.blank()


class Solver:
    """The sites of one log, and the state that they lead to from its start.

    Given `threads`, of any number, it sweeps the log in halves: see `halves.py`. It must then
    `go_on` to the end of the log before it can `solve`.
    """

    def __init__(self, seated: Seated, threads: Threads | None = None) -> None:
        rows = len(seated.log.player)
        precision = np.float32 if rows >= SINGLE_PRECISION_ROWS else np.float64
        self._rater, self._sweeps = seated.rater, Sweeps(seated, precision)
        self._threads = threads or Threads(1)
        self._sweeps.claim_memory(self._threads)
        self.first_rows = self._sweeps.first_rows
        self.matches = 0  # how many have been seen
        self._most_teams = seated.batch.largest[0]
        middle = int(np.searchsorted(self.first_rows, rows / 2))
        # No matches, if the log is swept as a whole.
        self._second_half = range(middle, len(seated.log)) if threads else range(0)
        self._halves: Halves | None = None  # once a rater has come to the middle

    def resume(self, earlier: State) -> None:
        """Take over the solution of the first matches. The next `sweep` tells the raters of it."""
        sites, expected = earlier.extra["sites"], earlier.extra["arrivals"]
        self._sweeps.sites[: len(sites)] = sites
        self._sweeps.arrivals["expected"][: len(expected)] = expected

    def go_on(self, stop: int, trace: Trace) -> None:
        """Sweep forwards through the matches that have not been seen, up to `stop`."""
        self._forward(range(self.matches, stop), trace)
        self.matches = stop

    def sweep(self, trace: Trace, changes: Singles | None = None) -> None:
        """Go back through the matches that have been seen, and then forwards again."""
        level = self._sweeps.back(self._rater, self.matches, self._threads)
        self._rater.restart()
        self._forward(range(self.matches), trace, level.rise, changes)
        level.tell(self._rater)

    def _forward(
        self, matches: range, trace: Trace, rise: float = 0.0, changes: Singles | None = None
    ) -> None:
        """With one rater, which leaves a twin behind if it passes the middle."""
        rater, middle = self._rater, self._second_half.start
        if self._second_half and middle in matches:
            self._sweeps.forward(rater, range(matches.start, middle), trace, rise, changes)
            self._halves = Halves(range(middle), self._second_half, rater.twin(rater.model), rise)
            matches = range(middle, matches.stop)
        self._sweeps.forward(rater, matches, trace, rise, changes)

    def _sweep_halves(self, halves: Halves, changes: Singles) -> None:
        """As `sweep`, with both halves of the log at once."""
        level = self._sweeps.back(self._rater, self.matches, self._threads)
        forward = partial(self._sweeps.forward, trace=_UNTRACED, rise=level.rise, changes=changes)
        self._rater = halves.sweep(self._rater, forward, level.rise, self._threads)
        level.tell(self._rater)

    def solve(self, sweeps: int, tolerance: float = 0) -> float:
        """Sweep until two in a row move no rating by `tolerance`; at most `sweeps` times.

        Returns the largest move in the last two, which is NaN if the ratings have broken down.
        """
        seen_sites, halves = self._sweeps.sites[: self.first_rows[self.matches]], self._halves
        sites = Track(seen_sites.ravel())
        changes = sites.residual.reshape(seen_sites.shape)
        mixer = Anderson(sites, halves.tracks if halves else [], sweeps, self._threads)
        rating: Floats = self._rater.pool["rating"].copy()
        moved = moved_before = np.inf
        inexact, circling = SETTLED_PER_TEAM * self._most_teams, 0
        with progress("Rating with hindsight", None) as advance:
            for done in range(sweeps):
                if done > 0:
                    # A mixer that is stuck stands still too, so a plain sweep has the last word.
                    mixer.step(plain=moved < tolerance)
                if halves:
                    self._sweep_halves(halves, changes)
                else:
                    self.sweep(_UNTRACED, changes)
                moved_before, moved = moved, _largest_move(rating, self._rater.pool["rating"])
                if np.isnan(moved) or moved > _BROKEN_DOWN:
                    return np.nan
                circling = circling + 1 if moved < inexact else 0
                if max(moved, moved_before) < tolerance or circling == _CIRCLING_SWEEPS:
                    break
                advance(1)
        return max(moved, moved_before)

    def state(self) -> State:
        """The final state, with what `resume` needs, and each row's rating and variance."""
        extra = {
            "sites": self._sweeps.sites,
            "arrivals": self._sweeps.arrived(self._rater)["expected"].copy(),
            "smoothed": self._sweeps.messages[:, RATING : VARIANCE + 1].astype(np.float64),
        }
        return replace(self._rater.finish(), extra=extra)


def _largest_move(rating: Floats, latest: Floats) -> float:
    """From `rating` to the `latest`. It brings `rating` up to date, and needs no third array."""
    rating -= latest
    # `fmax` passes over the players who have no rating yet.
    moved = float(np.fmax.reduce(np.abs(rating, out=rating)))
    rating[:] = latest
    return moved


def shift_solution(state: State, points: float) -> None:
    """Move what `Solver.state` added to `state` up by `points`."""
    if state.extra:  # or else there were no matches
        shift(state.extra["sites"], points)
        state.extra["arrivals"][:] += points
        state.extra["smoothed"][:, 0] += points
