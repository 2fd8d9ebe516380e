"""The tickets that still wait, kept so that those near a rating are quick to find.

A pool is a set of tickets that may meet, such as those that accept one region. A ticket can be in
several pools, and has an entry in each.
"""

from typing import NamedTuple

import numpy as np

from placings.kernels import Floats, Ints, inline

WAITING = -1  # in place of a lobby, a team or a pool
_DOWN, _UP = 0, 1


class Tickets(NamedTuple):
    """The queue, and what each ticket accepts by now. A longer wait never accepts less."""

    size: Ints
    rating: Floats
    turn: Ints  # 0 for the longest wait
    gap: Floats  # between the highest and the lowest rating in its lobby
    mismatch: Ints  # in size, between the largest parties of any two teams
    fewest_teams: Ints
    short_teams: Ints  # 1 if it accepts teams with empty seats


class Entries(NamedTuple):
    """Which ticket is in which pool: by ticket, and with the pool that it likes best first."""

    ticket: Ints
    pool: Ints


class Seats(NamedTuple):
    """Where each ticket plays."""

    lobby: Ints
    team: Ints
    pool: Ints  # the one from which its lobby was made


class Pools(NamedTuple):
    """All entries: by pool, then by the size of the ticket, and then by its rating."""

    ticket: Ints
    pool: Ints
    rating: Floats
    start: Ints  # pools × sizes: the first entry. A further column ends the last size
    # Row _DOWN and row _UP lead to the next entry that still waits. They number entries from 1.
    skip: Ints
    own: Ints  # the entries of one ticket after the other, each in its order of liking
    own_start: Ints


def pools_of(tickets: Tickets, entries: Entries, squad: int) -> Pools:
    in_order = np.lexsort((tickets.turn, tickets.rating, tickets.size)).argsort()
    order = np.argsort(entries.pool * len(in_order) + in_order[entries.ticket])
    ticket, pool = entries.ticket[order], entries.pool[order]
    groups = np.arange((pool.max(initial=0) + 1) * (squad + 2))
    start = np.searchsorted(pool * (squad + 2) + tickets.size[ticket], groups)
    return Pools(
        ticket=ticket,
        pool=pool,
        rating=tickets.rating[ticket],
        start=start.reshape(-1, squad + 2),
        skip=np.tile(np.arange(len(order) + 2), (2, 1)),
        own=order.argsort(),
        own_start=np.searchsorted(entries.ticket, np.arange(len(in_order) + 1)),
    )


@inline
def _next_waiting(skip: Ints, entry: int) -> int:
    """The first entry that still waits, from `entry` on; -1 or one past the last if none."""
    at = entry + 1
    while skip[at] != at:
        skip[at] = skip[skip[at]]
        at = skip[at]
    return int(at - 1)


@inline
def _first_from(rating: Floats, first: int, stop: int, least: float) -> int:
    """The first of the entries from `first` to `stop` whose rating is at least `least`."""
    while first < stop:
        middle = (first + stop) // 2
        if rating[middle] < least:
            first = middle + 1
        else:
            stop = middle
    return first


@inline
def gather(pools: Pools, pool: int, tickets: Tickets, seed: int, seats: int, near: Ints) -> int:
    """List in `near` the seed, and then all who could be in its lobby. Returns how many they are.

    Of each size, these are the nearest above and below the seed that would fill all the `seats`.
    """
    rating, gap = tickets.rating[seed], tickets.gap[seed]
    near[0], found = seed, 1
    for size in range(1, pools.start.shape[1] - 1):
        first, stop = pools.start[pool, size], pools.start[pool, size + 1]
        above = _first_from(pools.rating, first, stop, rating)
        for way, entry, step in ((_DOWN, above - 1, -1), (_UP, above, 1)):
            skip = pools.skip[way]
            for _ in range(seats // size):
                entry = _next_waiting(skip, entry)
                if not first <= entry < stop or abs(pools.rating[entry] - rating) > gap:
                    break
                if pools.ticket[entry] != seed:
                    near[found] = pools.ticket[entry]
                    found += 1
                entry += step
    return found


@inline
def take_out(pools: Pools, ticket: int) -> None:
    """Take a ticket out of all its pools."""
    for entry in pools.own[pools.own_start[ticket] : pools.own_start[ticket + 1]]:
        pools.skip[_DOWN, entry + 1] = entry
        pools.skip[_UP, entry + 1] = entry + 2
