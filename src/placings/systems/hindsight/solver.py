"""Sweep forwards and backwards through a log until the ratings stand still."""

from dataclasses import replace

import numpy as np

from placings.engine import Model
from placings.engine.rater import Rater
from placings.engine.replay import Trace
from placings.engine.state import State
from placings.kernels import Floats
from placings.log import MatchLog
from placings.progress import progress
from placings.systems.hindsight.anderson import Anderson
from placings.systems.hindsight.messages import RATING, WIDTH, sweep_back, sweep_offsets_back


class Solver:
    """The sites of one log, and the state that they lead to from `start`."""

    def __init__(self, model: Model, start: State, log: MatchLog) -> None:
        self.first_rows = log.row_start[log.team_start]
        self._rater = Rater(model, start)
        self._batch = self._rater.seat_log(log)
        self._at_start = self._rater.checkpoint()
        rows, linked = len(log.player), len(model.offset_columns)
        self.sites, self._messages = np.zeros((rows, 2 + 2 * linked)), np.zeros((rows, WIDTH))
        own = self._rater.own_arrays(self._batch)
        studio = own.studio
        if linked:
            studio = studio._replace(later=np.zeros((rows, linked, 2)), sites=self.sites)
        self._own = own._replace(studio=studio, messages=self._messages, sites=self.sites)
        self.matches = 0  # how many have been seen

    def go_on(self, stop: int, trace: Trace) -> None:
        """Sweep forwards through the matches that have not been seen, up to `stop`."""
        self._rater.apply(self._batch, trace, range(self.matches, stop), self._own)
        self.matches = stop

    def sweep(self, trace: Trace) -> None:
        """Go back through the matches that have been seen, and then forwards again."""
        rater, columns = self._rater, self._batch.columns
        first_rows = self.first_rows[: self.matches + 1]
        sites, later = self.sites[: first_rows[-1]], np.zeros((len(rater.pool), WIDTH))
        sweep_back(rater.model.values["form"], columns.seat, sites, self._messages, later)
        if rater.model.offset_columns:
            later, timed = np.zeros((len(rater.offsets.records), 3)), bool(rater.now["timed"][0])
            sweep_offsets_back(self._own.studio, first_rows, columns.day, timed, later)
        rater.go_back(self._at_start)
        seen, self.matches = self.matches, 0
        self.go_on(seen, trace)

    def solve(self, sweeps: int, tolerance: float = 0) -> float:
        """Sweep until two in a row move no rating by `tolerance`. Returns how far they did."""
        mixer = Anderson(self.sites[: self.first_rows[self.matches]].ravel(), sweeps)
        rating, blank, moved = self._rater.pool["rating"], Trace.blank(), [np.inf]
        with progress("Rating with hindsight", None) as advance:
            for number in range(sweeps):
                if number:
                    # A mixer that is stuck stands still too, so a plain sweep has the last word.
                    mixer.step(plain=moved[-1] < tolerance)
                before = rating.copy()
                self.sweep(blank)
                moved.append(float(np.fmax.reduce(np.abs(rating - before))))
                if not max(moved[-2:]) >= tolerance or np.isnan(moved[-1]):
                    break
                advance(1)
        return max(reversed(moved[-2:]))

    def state(self) -> State:
        """The state, with the sites and each row's rating and variance."""
        smoothed: Floats = self._messages[:, RATING:].copy()
        return replace(self._rater.state(), extra={"sites": self.sites, "smoothed": smoothed})
