"""The arrays of one log's messages, and the sweeps backwards and forwards that fill them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from placings.engine.engine import Seated
from placings.engine.rater import Rater
from placings.engine.replay import Trace
from placings.jobs import Threads
from placings.kernels import Floats, Records
from placings.systems.royale.model import Arrays
from placings.systems.royale.prior import SCALE
from placings.systems.royale.smoother.anderson import Singles
from placings.systems.royale.smoother.arrivals import ARRIVAL, smooth_arrivals
from placings.systems.royale.smoother.messages import (
    MESSAGE_WIDTH,
    OFFSET_MESSAGE_WIDTH,
    sweep_back,
    sweep_offsets_back,
)
from placings.systems.royale.studio import GAUSSIAN_WIDTH, PRECISION, WEIGHTED_MEAN

_BLOCK_ROWS = 32_768  # of a forward sweep at a time, so that they stay in the processor's cache
_LISTED_ROWS = 4096  # the same for a backward sweep


class Level(NamedTuple):
    """What a backward sweep finds about the pool as a whole."""

    entry_mean: float  # the newcomers' mean after the last of them
    entry_variance: float
    # Each player is held by their opponents, so the prior alone would take thousands of sweeps to
    # pull them all back together. The next forward sweep raises them all by this much.
    rise: float

    def tell(self, rater: Rater) -> None:
        """Give the newcomers' mean to a rater that has ended a forward sweep."""
        rater.now["entry_mean"], rater.now["entry_variance"] = self.entry_mean, self.entry_variance


class Sweeps:
    """Forward sweeps over different matches, by different raters, may be made at the same time."""

    def __init__(self, seated: Seated, precision: type[np.floating]) -> None:
        start, log, rater, self._batch = seated
        self.first_rows = log.row_start[log.team_start]  # of each match, and then the last's end
        rows, offset_columns = len(log.player), len(rater.model.offset_columns)
        self.sites: Floats = np.zeros((rows, GAUSSIAN_WIDTH * (1 + offset_columns)), precision)
        self.messages: Floats = np.zeros((rows, MESSAGE_WIDTH), precision)
        self._of_players = np.empty((len(rater.pool), MESSAGE_WIDTH))
        self._of_offsets = np.zeros((rows, offset_columns, GAUSSIAN_WIDTH))
        self._before = start.now[0]
        # Unless starting ratings or bots hold it, nothing but the prior says where the level is.
        self._level_is_free = not (len(start.pool) or rater.model.system.bots)
        self.arrivals = np.zeros(len(rater.pool) - len(start.pool), ARRIVAL)
        self.arrivals["entry_mean"] = np.nan

    def claim_memory(self, threads: Threads) -> None:
        """The system hands memory over when it is first written, which threads can share.

        Without it, the 14 million rows of the `commands` benchmark take 5% longer.
        """

        def clear(rows: range) -> None:
            self.sites[rows.start : rows.stop] = self.messages[rows.start : rows.stop] = 0

        threads.each(clear, threads.shares(len(self.sites)))

    def arrived(self, rater: Rater) -> Records:
        """The arrivals that `rater` has seen."""
        return self.arrivals[: int(rater.now["arrivals"][0] - self._before["arrivals"])]

    def back(self, rater: Rater, matches: int, threads: Threads) -> Level:
        """Fill the messages of the first `matches`, which `rater` has seen."""
        columns, form = self._batch.columns, rater.model.values["form"]
        studio = self._own(rater).studio
        if studio and rater.model.offset_columns:
            timed, first_rows = bool(rater.now["timed"][0]), self.first_rows[: matches + 1]
            of_offset = np.zeros((len(rater.offsets.records), OFFSET_MESSAGE_WIDTH))
            sweep_offsets_back(studio, self.sites, first_rows, columns.day, timed, of_offset)
        sites = self.sites[: self.first_rows[matches]]
        later = self._of_players

        def of_players(seats: range) -> None:
            later[seats.start : seats.stop] = 0
            among, room = (seats.start, seats.stop), np.empty(_LISTED_ROWS, np.int64)
            sweep_back(form, columns.seat, among, sites, self.messages, later, room)

        threads.each(of_players, threads.shares(len(later)))
        mean, variance = self._before["entry_mean"], self._before["entry_variance"]
        arrived = self.arrived(rater)
        mean, variance, strayed = smooth_arrivals(arrived, columns.seat, later, mean, variance)
        return Level(mean, variance, rise=-strayed if self._level_is_free else 0.0)

    def forward(
        self,
        rater: Rater,
        matches: range,
        trace: Trace,
        rise: float = 0.0,
        changes: Singles | None = None,
    ) -> None:
        """Take `rater` through some `matches`, which get new sites.

        Those then speak of ratings that are higher by `rise`. `changes` gets how each has changed.
        """
        own = self._own(rater)
        for block in self._blocks(matches):
            rows = self._batch.rows_of(block.start, block.stop)
            # The walk is compiled for double precision alone.
            sites = self.sites[rows].astype(np.float64)
            messages = np.asarray(self.messages[rows], np.float64)  # a copy only if it must be
            own = own._replace(first_row=int(rows.start), messages=messages, sites=sites)
            rater.apply(self._batch, trace, block, own)
            shift(sites, rise)
            if changes is not None:
                np.subtract(sites, self.sites[rows], out=changes[rows], casting="same_kind")
            self.sites[rows], self.messages[rows] = sites, messages

    def _blocks(self, matches: range) -> Iterator[range]:
        first = matches.start
        while first < matches.stop:
            enough = np.searchsorted(self.first_rows, self.first_rows[first] + _BLOCK_ROWS)
            stop = min(int(enough), matches.stop)
            yield range(first, stop)
            first = stop

    def _own(self, rater: Rater) -> Arrays:
        """What the kernels get, but for the messages and sites."""
        own: Arrays = rater.own_arrays(self._batch)
        studio = own.studio
        if studio and rater.model.offset_columns:
            studio = studio._replace(later=self._of_offsets)
        first_arrival = int(self._before["arrivals"])
        return own._replace(studio=studio, arrivals=self.arrivals, first_arrival=first_arrival)


def shift(sites: Floats, points: float) -> None:
    """Make every player's site speak of a rating that is higher by `points`."""
    sites[:, WEIGHTED_MEAN] += sites[:, PRECISION] * (points / SCALE)
