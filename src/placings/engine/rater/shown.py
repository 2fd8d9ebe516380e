"""Shown ratings: for display, and never down after a first place or up after a last."""

import math

import numpy as np

from placings.engine.replay import Batch, Trace
from placings.kernels import Floats, Ints, Records, inline, kernel, read_only

# These three are choices of how a ladder should feel, which docs/reference/leagues.md promises.
_CATCH_UP = 0.2  # the share of its gap to the rating that a shown rating closes in a match
_DEVIATIONS_BELOW = 2.0  # where it starts, so that nearly everybody climbs at first
_PARTS_BELOW = 10.0  # with no deviation, it starts one part in so many below the rating


def follow(shown: Floats, batch: Batch, start: int, stop: int, trace: Trace) -> None:
    """Move `shown`, which has a value for each seat, through some matches of a rated batch."""
    columns = batch.columns
    _follow(
        shown,
        read_only(columns.team_start[start : stop + 1], np.int64),
        read_only(columns.row_start, np.int64),
        read_only(columns.seat, np.int32),
        read_only(batch.logged_place, np.float64),
        trace.before,
        trace.after,
    )


@inline
def _first_shown(rating: float, variance: float) -> float:
    if math.isnan(variance):
        return rating - abs(rating) / _PARTS_BELOW
    return rating - _DEVIATIONS_BELOW * math.sqrt(variance)


@kernel(allocates=False)
def _follow(
    shown: Floats,
    team_start: Ints,
    row_start: Ints,
    seat: Ints,
    place: Floats,
    before: Records,
    after: Records,
) -> None:
    for match in range(len(team_start) - 1):
        teams = range(team_start[match], team_start[match + 1])
        best, worst = math.inf, 0.0
        for team in teams:
            best, worst = min(best, place[team]), max(worst, place[team])
        for team in teams:
            won = best < worst and place[team] == best
            lost = best < worst and place[team] == worst
            for row in range(row_start[team], row_start[team + 1]):
                if seat[row] < 0:
                    continue
                old, rating = shown[seat[row]], after[row].rating
                step = 0.0 if math.isnan(before[row].rating) else rating - before[row].rating
                if math.isnan(old):
                    old = _first_shown(rating - step, before[row].variance)
                new = old + step + _CATCH_UP * (rating - old - step)
                against_the_result = (won and new < old) or (lost and new > old)
                shown[seat[row]] = old if against_the_result else new
