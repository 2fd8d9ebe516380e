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
from placings.systems.hindsight.messages import (
    MESSAGE_WIDTH,
    OFFSET_MESSAGE_WIDTH,
    RATING,
    VARIANCE,
    sweep_back,
    sweep_offsets_back,
)
from placings.systems.royale.studio import GAUSSIAN_WIDTH


class Solver:
    """The sites of one log, and the state that they lead to from `start`."""

    def __init__(self, model: Model, start: State, log: MatchLog) -> None:
        self.first_rows = log.row_start[log.team_start]  # of each match, and then the last's end
        self.matches = 0  # how many have been seen
        self._rater = Rater(model, start)
        self._batch = self._rater.seat_log(log)
        self._at_start = self._rater.checkpoint()

        rows = len(log.player)
        offset_columns = len(model.offset_columns)
        self.sites = np.zeros((rows, GAUSSIAN_WIDTH * (1 + offset_columns)))
        self._messages = np.zeros((rows, MESSAGE_WIDTH))
        own = self._rater.own_arrays(self._batch)
        studio = own.studio
        if offset_columns:
            later = np.zeros((rows, offset_columns, GAUSSIAN_WIDTH))
            studio = studio._replace(later=later, sites=self.sites)
        self._own = own._replace(studio=studio, messages=self._messages, sites=self.sites)

    def go_on(self, stop: int, trace: Trace) -> None:
        """Sweep forwards through the matches that have not been seen, up to `stop`."""
        self._rater.apply(self._batch, trace, range(self.matches, stop), self._own)
        self.matches = stop

    def sweep(self, trace: Trace) -> None:
        """Go back through the matches that have been seen, and then forwards again."""
        self._sweep_back()
        seen = self.matches
        self._rater.go_back(self._at_start)
        self.matches = 0
        self.go_on(seen, trace)

    def _sweep_back(self) -> None:
        rater = self._rater
        columns = self._batch.columns
        first_rows = self.first_rows[: self.matches + 1]
        sites = self.sites[: first_rows[-1]]
        later = np.zeros((len(rater.pool), MESSAGE_WIDTH))
        sweep_back(rater.model.values["form"], columns.seat, sites, self._messages, later)
        if rater.model.offset_columns:
            timed = bool(rater.now["timed"][0])
            later = np.zeros((len(rater.offsets.records), OFFSET_MESSAGE_WIDTH))
            sweep_offsets_back(self._own.studio, first_rows, columns.day, timed, later)

    def solve(self, sweeps: int, tolerance: float = 0) -> float:
        """Sweep until two in a row move no rating by `tolerance`, or `sweeps` times.

        Returns the largest move in the last two, which is NaN if the ratings have broken down.
        """
        seen_sites = self.sites[: self.first_rows[self.matches]]
        mixer = Anderson(seen_sites.ravel(), sweeps)
        rating = self._rater.pool["rating"]  # a view, which each sweep changes
        no_trace = Trace.blank()
        moved = moved_before = np.inf
        with progress("Rating with hindsight", None) as advance:
            for done in range(sweeps):
                if done > 0:
                    # A mixer that is stuck stands still too, so a plain sweep has the last word.
                    mixer.step(plain=moved < tolerance)
                before = rating.copy()
                self.sweep(no_trace)
                moved_before = moved
                # `fmax` passes over the players who have no rating yet.
                moved = float(np.fmax.reduce(np.abs(rating - before)))
                if np.isnan(moved):
                    return moved
                if max(moved, moved_before) < tolerance:
                    break
                advance(1)
        return max(moved, moved_before)

    def state(self) -> State:
        """The state, with the sites and each row's rating and variance."""
        smoothed: Floats = self._messages[:, RATING : VARIANCE + 1].copy()
        return replace(self._rater.state(), extra={"sites": self.sites, "smoothed": smoothed})
