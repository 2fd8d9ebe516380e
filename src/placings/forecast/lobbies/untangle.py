"""Deal lobbies that overlap anew, in order of rating, where that narrows them.

A late lobby is made of what the early ones left on both sides of them. Tickets only change seats
with others of their size, so every team keeps its shape.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from placings.forecast.lobbies.pools import WAITING, Seats, Tickets
from placings.kernels import Floats, Ints


def untangled(tickets: Tickets, seats: Seats, full: int) -> Seats:
    """`seats`, with the lobbies that have all `full` players dealt anew."""
    placed = np.flatnonzero(seats.lobby != WAITING)
    players = np.bincount(seats.lobby[placed], tickets.size[placed])
    placed = placed[players[seats.lobby[placed]] == full]
    if not len(placed):
        return seats
    rating, size = tickets.rating[placed], tickets.size[placed]
    lobby = np.unique(seats.lobby[placed], return_inverse=True)[1]
    least_lead, most_lead = lead_sizes(lobby, seats.team[placed], size)
    pool = _highest(seats.pool[placed], lobby)
    kind = np.unique([pool, least_lead, most_lead], axis=1, return_inverse=True)[1].ravel()
    low, high = _lowest(rating, lobby), _highest(rating, lobby)
    knot = _knots(kind, low, high)

    # In each knot, the lowest ticket of a size takes a seat for that size in the lowest lobby.
    new_seat = np.empty_like(lobby)
    by_rating = np.lexsort((tickets.turn[placed], rating, size, knot[lobby]))
    new_seat[by_rating] = np.lexsort((lobby, (low + high)[lobby], size, knot[lobby]))
    dealt = lobby[new_seat]

    spread = _highest(rating, dealt) - _lowest(rating, dealt)
    refused = spread > _highest(tickets.gap[placed], dealt)
    refused |= most_lead - least_lead > _highest(tickets.mismatch[placed], dealt)
    is_better = np.bincount(knot, np.where(refused, np.inf, spread - (high - low))) < 0
    moved = is_better[knot[lobby]]
    source = np.arange(len(seats.lobby))
    source[placed[moved]] = placed[new_seat[moved]]
    return Seats(seats.lobby[source], seats.team[source], seats.pool[source])


def lead_sizes(lobby: Ints, team: Ints, size: Ints) -> tuple[Ints, Ints]:
    """For each lobby, numbered from 0, the least and the most of its teams' largest parties."""
    side = np.unique(lobby * (team.max() + 1) + team, return_inverse=True)[1]
    lead = _highest(size, side)[side]
    return _lowest(lead, lobby), _highest(lead, lobby)


def _knots(kind: Ints, low: Floats, high: Floats) -> Ints:
    """For each lobby, a number that it shares with those of its kind that it overlaps."""
    knot = np.zeros(len(kind), np.int64)
    order = np.lexsort((low, kind))
    knots = 0
    for lobbies in np.split(order, np.flatnonzero(np.diff(kind[order])) + 1):
        reach = np.maximum.accumulate(high[lobbies])
        begins_knot = np.append(True, low[lobbies[1:]] >= reach[:-1])
        knot[lobbies] = knots + np.cumsum(begins_knot) - 1
        knots += int(begins_knot.sum())
    return knot


def _highest(values: NDArray[Any], group: Ints) -> NDArray[Any]:
    """The highest value of each group."""
    highest = np.full(group.max() + 1, values.min())
    np.maximum.at(highest, group, values)
    return highest


def _lowest(values: NDArray[Any], group: Ints) -> NDArray[Any]:
    return -_highest(-values, group)
