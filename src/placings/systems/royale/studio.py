"""What the kernels need for the settings that name columns, other than `stats`."""

from typing import NamedTuple

from placings.kernels import Floats, Ints, Records

ABSENT = -1  # in place of a column's number, where its setting is not given

# The last axis of `Studio.beliefs`. The holders are those in the seat's team who have the offset.
BELIEF_WIDTH = 3
BELIEF_MEAN, BELIEF_VARIANCE, BELIEF_HOLDERS = range(BELIEF_WIDTH)

# A Gaussian message about one number is a precision, and that precision times the mean. In this
# form, messages are combined by adding them.
GAUSSIAN_WIDTH = 2
PRECISION, WEIGHTED_MEAN = range(GAUSSIAN_WIDTH)


class Studio(NamedTuple):
    """Kernels get None instead if no such setting is given, and are then compiled without them.

    numba drops the code after `if studio is None: return` only where `studio` is an argument. So
    kernels take it as one, although `lobby.own` holds it too.
    """

    links: Ints  # rows × offset columns: each row's entry among `offsets`, or −1 for none
    offsets: Records
    spread: Floats  # this and the next two are those of each `OffsetColumn`
    days: Floats
    habit: Floats
    beliefs: Floats  # seats × offset columns × `BELIEF_WIDTH`: the offsets as a match found them
    bots_column: int  # among the offset columns
    bots_weight: float
    played_column: int  # among the columns of `Lobby.results`
    played_power: float
    quit_column: int  # among the columns of `Lobby.results`
    quit_cost: float
    # This is empty except while hindsight goes over the past: see `smoother/messages.py`.
    later: Floats  # rows × offset columns × `GAUSSIAN_WIDTH`: what later matches say of an offset
