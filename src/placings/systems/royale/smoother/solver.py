"""Sweep forwards and backwards through a log until the ratings stand still."""

from dataclasses import replace

import numpy as np

from placings.engine import Model
from placings.engine.rater import Rater
from placings.engine.replay import Trace
from placings.engine.state import State
from placings.kernels import Floats, Records
from placings.log import MatchLog
from placings.progress import progress
from placings.systems.royale.newton import SETTLED_PER_TEAM
from placings.systems.royale.prior import SCALE
from placings.systems.royale.smoother.anderson import Anderson
from placings.systems.royale.smoother.arrivals import ARRIVAL, smooth_arrivals
from placings.systems.royale.smoother.messages import (
    MESSAGE_WIDTH,
    OFFSET_MESSAGE_WIDTH,
    RATING,
    VARIANCE,
    sweep_back,
    sweep_offsets_back,
)
from placings.systems.royale.studio import GAUSSIAN_WIDTH, PRECISION, WEIGHTED_MEAN

# A great upset is weighed only so exactly, and sweeps can go round in circles within that. This
# many in a row that stay within it end the search. It is a judgement: enough to settle all else.
_CIRCLING_SWEEPS = 8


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
        self._sites = np.zeros((rows, GAUSSIAN_WIDTH * (1 + offset_columns)))
        self._messages = np.zeros((rows, MESSAGE_WIDTH))
        self._before = start.now[0]
        self._arrivals = np.zeros(len(self._rater.pool) - len(start.pool), ARRIVAL)
        self._arrivals["entry_mean"] = np.nan
        # Unless starting ratings or bots hold it, nothing but the prior says where the level is.
        self._level_is_free = not (len(start.pool) or model.system.bots)
        own = self._rater.own_arrays(self._batch)
        studio = own.studio
        if offset_columns:
            later = np.zeros((rows, offset_columns, GAUSSIAN_WIDTH))
            studio = studio._replace(later=later, sites=self._sites)
        self._own = own._replace(
            studio=studio,
            messages=self._messages,
            sites=self._sites,
            arrivals=self._arrivals,
            first_arrival=int(self._before["arrivals"]),
        )

    def resume(self, earlier: State) -> None:
        """Take over the solution of the first matches from a `state` of theirs."""
        sites, expected = earlier.extra["sites"], earlier.extra["arrivals"]
        self._sites[: len(sites)] = sites
        self._arrivals["expected"][: len(expected)] = expected

    def go_on(self, stop: int, trace: Trace) -> None:
        """Sweep forwards through the matches that have not been seen, up to `stop`."""
        self._rater.apply(self._batch, trace, range(self.matches, stop), self._own)
        self.matches = stop

    def sweep(self, trace: Trace) -> None:
        """Go back through the matches that have been seen, and then forwards again."""
        rater, seen = self._rater, self.matches
        sites = self._sites[: self.first_rows[seen]]
        entry_mean, entry_variance, strayed = self._sweep_back(sites)
        rater.go_back(self._at_start)
        self.matches = 0
        self.go_on(seen, trace)
        rater.now["entry_mean"], rater.now["entry_variance"] = entry_mean, entry_variance
        if self._level_is_free:
            # Each player is held by their opponents, so the prior alone would take thousands of
            # sweeps to pull them all back together.
            _shift(sites, -strayed)

    def _sweep_back(self, sites: Floats) -> tuple[float, float, float]:
        """Fill the messages from later matches. Returns what `smooth_arrivals` does."""
        rater, columns = self._rater, self._batch.columns
        if rater.model.offset_columns:
            timed = bool(rater.now["timed"][0])
            first_rows = self.first_rows[: self.matches + 1]
            later = np.zeros((len(rater.offsets.records), OFFSET_MESSAGE_WIDTH))
            sweep_offsets_back(self._own.studio, first_rows, columns.day, timed, later)
        later = np.zeros((len(rater.pool), MESSAGE_WIDTH))
        sweep_back(rater.model.values["form"], columns.seat, sites, self._messages, later)
        mean, variance = self._before["entry_mean"], self._before["entry_variance"]
        return smooth_arrivals(self._arrived, columns.seat, later, mean, variance)

    @property
    def _arrived(self) -> Records:
        return self._arrivals[: int(self._rater.now["arrivals"][0]) - self._own.first_arrival]

    def solve(self, sweeps: int, tolerance: float = 0) -> float:
        """Sweep until two in a row move no rating by `tolerance`; at most `sweeps` times.

        Returns the largest move in the last two, which is NaN if the ratings have broken down.
        """
        seen_sites = self._sites[: self.first_rows[self.matches]]
        mixer = Anderson(seen_sites.ravel(), sweeps)
        rating = self._rater.pool["rating"]  # a view, which each sweep changes
        no_trace = Trace.blank()
        moved = moved_before = np.inf
        inexact, circling = SETTLED_PER_TEAM * self._batch.largest[0], 0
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
                circling = circling + 1 if moved < inexact else 0
                if max(moved, moved_before) < tolerance or circling == _CIRCLING_SWEEPS:
                    break
                advance(1)
        return max(moved, moved_before)

    def state(self) -> State:
        """The state, with what `resume` needs, and each row's rating and variance."""
        extra = {
            "sites": self._sites,
            "arrivals": self._arrived["expected"].copy(),
            "smoothed": self._messages[:, RATING : VARIANCE + 1].copy(),
        }
        return replace(self._rater.state(), extra=extra)


def _shift(sites: Floats, points: float) -> None:
    """Make every player's site speak of a rating that is higher by `points`."""
    sites[:, WEIGHTED_MEAN] += sites[:, PRECISION] * (points / SCALE)


def shifted_solution(state: State, points: float) -> State:
    """With what `Solver.state` added to it moved up by `points`."""
    if not state.extra:  # there were no matches
        return state
    sites = state.extra["sites"].copy()
    _shift(sites, points)
    smoothed = state.extra["smoothed"] + np.array([points, 0.0])
    extra = {"sites": sites, "arrivals": state.extra["arrivals"] + points, "smoothed": smoothed}
    return replace(state, extra=extra)
