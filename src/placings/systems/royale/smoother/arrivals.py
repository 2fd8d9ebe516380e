"""What all the newcomers' results say about the newcomers' mean at each one's arrival.

That mean is a random walk with one observation for each newcomer, so this is a Kalman smoother.
"""

import math

from placings.kernels import Floats, Ints, Record, Records, inline, kernel, record
from placings.kernels.prefetch import prefetch
from placings.systems.royale.prior import CENTRE, informed
from placings.systems.royale.smoother.messages import RATING_PRECISION, RATING_PULL

ARRIVAL = record(
    [("row", "i8")],  # of the newcomer's first match
    (
        "expected",  # their rating less the newcomers' mean
        "wandered",  # the variance that the mean gained since the last newcomer
        "entry_mean",  # given all the other newcomers; NaN until a backward sweep has set it
        "entry_variance",
    ),
)

_AHEAD = 16  # arrivals by which fetching leads


@inline
def heard_of(
    arrival: Record, row: int, expected: float, wandered: float, mean: float, variance: float
) -> tuple[float, float]:
    """Note an arrival, and return its smoothed mean and variance; or else the filter's two."""
    arrival.row = row
    arrival.expected = expected
    arrival.wandered = wandered
    if math.isnan(arrival.entry_mean):
        return mean, variance
    return arrival.entry_mean, arrival.entry_variance


@inline
def _told(arrival: Record, player: Ints, later: Floats) -> tuple[float, float]:
    """The precision and the pull of what one newcomer's matches say about the mean."""
    message = later[player[arrival.row]]
    precision = message[RATING_PRECISION]
    return precision, message[RATING_PULL] - precision * (arrival.expected - CENTRE)


@kernel(allocates=False)
def smooth_arrivals(
    arrivals: Records, player: Ints, later: Floats, mean: float, variance: float
) -> tuple[float, float, float]:
    """Fill each arrival's mean and variance, given those two before the first arrival.

    `later` is as `sweep_back` leaves it. Returns the mean and variance after the last arrival, and
    how far the newcomers' results put the first mean above the one that was given.
    """
    precision = pull = 0.0
    for number in range(len(arrivals) - 1, -1, -1):
        arrival = arrivals[number]
        prefetch(later, player[arrivals[max(number - _AHEAD, 0)].row])
        # Until the loop below, these two hold what the later newcomers say.
        arrival.entry_mean, arrival.entry_variance = pull, precision
        own_precision, own_pull = _told(arrival, player, later)
        kept = 1 / (1 + arrival.wandered * (precision + own_precision))
        precision = (precision + own_precision) * kept
        pull = (pull + own_pull) * kept
    strayed = pull / precision - mean if precision > 0 else 0.0

    for number in range(len(arrivals)):
        arrival = arrivals[number]
        prefetch(later, player[arrivals[min(number + _AHEAD, len(arrivals) - 1)].row])
        variance += arrival.wandered
        pull, precision = arrival.entry_mean, arrival.entry_variance
        arrival.entry_mean, arrival.entry_variance = informed(mean, variance, precision, pull)
        precision, pull = _told(arrival, player, later)
        mean, variance = informed(mean, variance, precision, pull)
    return mean, variance, strayed
