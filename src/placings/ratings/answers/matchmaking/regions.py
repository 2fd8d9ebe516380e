"""Which regions each ticket accepts, and where a lobby plays.

A ticket accepts a region that it names at once, and others by its pings. One with no region within
`max_ping` waits until its limit has risen to its nearest. However long it waits, it never accepts a
region that it neither names nor has a ping to.
"""

from typing import NamedTuple

import numpy as np

from placings.errors import note
from placings.forecast.lobbies.pools import WAITING, Entries
from placings.kernels import Floats, Ints
from placings.log.encoded import Mask
from placings.ratings.answers.matchmaking.rules import Rules
from placings.readers.queue.regions import Regions


class Reach(NamedTuple):
    """Each table is tickets × regions. A queue without regions has one, which all accept."""

    ping: Floats  # the worst of the party's
    accepted: Mask  # by now
    at_once: Mask  # without any wait


def reach_of(
    regions: Regions | None, row: Ints, first_seat: Ints, urgency: Floats, rules: Rules
) -> Reach:
    """`row` has the queue's rows by ticket, and `first_seat` where each ticket's begin."""
    if rules.max_ping is not None and len(row) and not (regions and regions.has_pings):
        note("max_ping changes nothing, as the queue has no pings. Add columns such as ping_eu.")
    if regions is None:
        everywhere = np.ones((len(first_seat), 1), bool)
        return Reach(np.zeros(everywhere.shape), everywhere, everywhere)
    ping = np.maximum.reduceat(regions.ping[row], first_seat)
    # A player accepts the region that they named, whatever their ping to it.
    to_accept = np.maximum.reduceat(np.where(regions.named, 0, regions.ping)[row], first_seat)

    def accepted(urgency: Floats) -> Mask:
        limit = rules.accepted_ping(urgency, ping.min(axis=1))
        return np.asarray(np.isfinite(ping) & (to_accept <= limit[:, None]))

    return Reach(ping, accepted(urgency), accepted(np.zeros(len(urgency))))


def entries_of(reach: Reach) -> Entries:
    """Up to three pools for each region, so that nobody plays far away who need not.

    The first has the tickets whose nearest region it is. The second adds those that accept it at
    once, and the third those that have come to accept it.
    """
    ping = np.where(reach.accepted, reach.ping, np.inf)
    nearest = reach.accepted & (ping == ping.min(axis=1, keepdims=True))
    circles = [nearest, nearest | reach.at_once, reach.accepted]
    inner = np.zeros_like(nearest)
    by_ping = np.argsort(ping, axis=1, kind="stable")
    regions = ping.shape[1]
    tickets, pools = [], []
    for number, circle in enumerate(circles):
        adds_somebody = (circle != inner).any(axis=0)
        ticket, choice = np.nonzero(np.take_along_axis(circle & adds_somebody, by_ping, axis=1))
        tickets.append(ticket)
        pools.append(number * regions + by_ping[ticket, choice])
        inner = circle
    ticket, pool = np.concatenate(tickets), np.concatenate(pools)
    order = np.argsort(ticket, kind="stable")
    return Entries(ticket[order], pool[order])


def regions_of(lobby: Ints, reach: Reach) -> Ints:
    """For each ticket that plays, the region that its lobby accepts with the lowest worst ping."""
    placed = np.flatnonzero(lobby != WAITING)
    placed = placed[np.argsort(lobby[placed], kind="stable")]
    _, first, tickets = np.unique(lobby[placed], return_index=True, return_counts=True)
    worst = np.maximum.reduceat(np.where(reach.accepted, reach.ping, np.inf)[placed], first)
    region = np.full(len(lobby), WAITING)
    region[placed] = np.repeat(worst.argmin(axis=1), tickets)
    return region
