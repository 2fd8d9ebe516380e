"""Cut a queue of parties into full lobbies of like ratings.

The longest wait goes first, and takes the narrowest range of ratings around it whose parties pack
into full teams, if that range is within the gap that it accepts.
"""

import itertools
from typing import NamedTuple

import numpy as np

from placings.kernels import Floats, Ints, inline, kernel

_CHUNK = 20_000_000  # seeds times seats, between two chances to hear Ctrl-C


class Queue(NamedTuple):
    """Tickets by size, and then by rating."""

    size: Ints
    rating: Floats
    gap: Floats  # the widest lobby that it accepts
    turn: Ints  # 0 for the longest wait
    peers: Ints  # tickets × sizes: where its rating would stand among the tickets of a size
    size_start: Ints
    # Row 0 leads down and row 1 up to the next that still waits, all numbered from 1.
    skip: Ints
    lobby: Ints  # -1 while it waits
    team: Ints


def lobbies_of(
    size: Ints, rating: Floats, gap: Floats, turn: Ints, teams: int, squad: int
) -> tuple[Ints, Ints]:
    """Each ticket's lobby, or -1, and its team. `gap` must not grow with `turn`."""
    order, tickets = np.lexsort((turn, rating, size)), len(size)
    size, rating, gap, turn = size[order], rating[order], gap[order], turn[order]
    start = np.searchsorted(size, np.arange(size.max(initial=0) + 2))
    peers = [a + np.searchsorted(rating[a:b], rating) for a, b in itertools.pairwise(start)]
    skip, (lobby, team) = np.tile(np.arange(tickets + 2), (2, 1)), np.full((2, tickets), -1)
    queue = Queue(size, rating, gap, turn, np.stack(peers, axis=1), start, skip, lobby, team)
    seeds, step = np.argsort(turn), _CHUNK // (teams * squad) + 1
    near, counts = np.zeros(tickets, np.int64), np.zeros((4, squad + 1), np.int64)
    plan = np.zeros((teams, squad + 1), np.int64)
    for first in range(0, tickets, step):
        _fill(queue, seeds[first : first + step], near, counts, plan)
    if len(placed := np.flatnonzero(lobby >= 0)):
        _untangle(queue, placed)
    back = np.argsort(order)
    return lobby[back], team[back]


@inline
def _next(queue: Queue, ticket: int, up: int) -> int:
    """The first ticket that still waits, from `ticket` on; -1 or one past the last if none."""
    skip, at = queue.skip[up], ticket + 1
    while skip[at] != at:
        skip[at] = skip[skip[at]]
        at = skip[at]
    return int(at - 1)


@inline
def _gather(queue: Queue, seed: int, seats: int, near: Ints, have: Ints) -> int:
    """List the seed, and of each size on each side the nearest that could be in its lobby."""
    near[0], found = seed, 1
    for size in range(len(have)):
        have[size] = size == queue.size[seed]
    for size in range(1, queue.peers.shape[1]):
        for up in range(2):
            ticket = queue.peers[seed, size] + up - 1
            for _ in range(seats // size):
                ticket = _next(queue, ticket, up)
                if not queue.size_start[size] <= ticket < queue.size_start[size + 1]:
                    break
                if abs(queue.rating[ticket] - queue.rating[seed]) > queue.gap[seed]:
                    break
                if ticket != seed:
                    near[found], found, have[size] = ticket, found + 1, have[size] + 1
                ticket += 2 * up - 1
    return found


@inline
def _complete(left: Ints, room: int, team: Ints, tried: Ints) -> bool:
    """Count in `team` the parties of each size that fill `room` seats, the largest that can."""
    for seats in range(room + 1):
        team[seats], tried[seats] = 0, 0
    size = room
    while room:
        if size and tried[room] < size:
            if team[size] < left[size]:
                team[size], room = team[size] + 1, room - size
                size = min(size, room)
            else:
                size -= 1
            continue
        size = 1  # a dead end: take back the smallest party, and go on with smaller ones
        while size < len(team) and not team[size]:
            size += 1
        if size == len(team):
            return False
        tried[room] = max(tried[room], size - 1)
        team[size], room, size = team[size] - 1, room + size, size - 1
    return True


@inline
def _packs(counts: Ints, own: int, plan: Ints) -> bool:
    """Whether parties as in `counts[0]` fill the teams of `plan`, the first around one of `own`."""
    have, left, tried, squad, players = counts[0], counts[1], counts[2], plan.shape[1] - 1, 0
    for size in range(squad + 1):
        left[size], players, plan[0, size] = have[size], players + size * have[size], 0
    if players < len(plan) * squad:
        return False
    left[own] -= 1
    for team in range(len(plan)):
        if not _complete(left, squad if team else squad - own, plan[team], tried):
            return False
        for size in range(squad + 1):
            left[size] -= plan[team, size]
    return True


@inline
def _narrowest(queue: Queue, seed: int, near: Ints, counts: Ints, plan: Ints) -> tuple[int, int]:
    """The narrowest run of `near`, with the seed in it, that packs; an empty one if too wide."""
    have, own = counts[0], 0
    while near[own] != seed:
        own += 1
    for size in range(len(have)):
        have[size] = 0
    best, width, stop, packs = (0, 0), np.inf, 0, False
    for first in range(own + 1):
        while stop < len(near) and not packs:
            have[queue.size[near[stop]]] += 1
            stop += 1
            packs = stop > own and _packs(counts, queue.size[seed], plan)
        if not packs:
            break
        spread = queue.rating[near[stop - 1]] - queue.rating[near[first]]
        if spread < width and spread <= queue.gap[seed]:
            best, width = (first, stop), spread
        have[queue.size[near[first]]] -= 1
        packs = first < own and _packs(counts, queue.size[seed], plan)
    return best


@inline
def _seat(queue: Queue, ticket: int, seed: int, team: int) -> None:
    queue.lobby[ticket], queue.team[ticket] = queue.turn[seed], team
    queue.skip[0, ticket + 1], queue.skip[1, ticket + 1] = ticket, ticket + 2


@kernel
def _fill(queue: Queue, seeds: Ints, near: Ints, counts: Ints, plan: Ints) -> None:
    """Give each of `seeds` that still waits its lobby, if it has one."""
    have, filling, seats = counts[0], counts[3], len(plan) * (plan.shape[1] - 1)
    for seed in seeds:
        if queue.lobby[seed] >= 0:
            continue
        found = near[: _gather(queue, seed, seats, near, have)]
        if not _packs(counts, queue.size[seed], plan):
            continue
        found = found[np.argsort(queue.rating[found], kind="mergesort")]
        first, stop = _narrowest(queue, seed, found, counts, plan)
        if first == stop:
            continue
        for size in range(len(have)):
            have[size], filling[size] = 0, 0
        for ticket in found[first:stop]:
            have[queue.size[ticket]] += 1
        _packs(counts, queue.size[seed], plan)
        _seat(queue, seed, seed, 0)
        chosen = found[first:stop]
        # Where there is a choice, the longer wait has it.
        for ticket in chosen[np.argsort(queue.turn[chosen], kind="mergesort")]:
            size = queue.size[ticket]
            while filling[size] < len(plan) and not plan[filling[size], size]:
                filling[size] += 1
            if ticket != seed and filling[size] < len(plan):
                plan[filling[size], size] -= 1
                _seat(queue, ticket, seed, filling[size])


def _untangle(queue: Queue, placed: Ints) -> None:
    """Deal lobbies that overlap anew, in order of rating, where that narrows them.

    A late lobby is made of what the early ones left on both sides of them.
    """
    rating, size = queue.rating[placed], queue.size[placed]
    names, lobby = np.unique(queue.lobby[placed], return_inverse=True)

    def extreme(pick: np.ufunc, values: Floats, lobby: Ints) -> Floats:
        out = np.full(len(names), np.inf if pick is np.minimum else -np.inf)
        pick.at(out, lobby, values)
        return out

    low, high = extreme(np.minimum, rating, lobby), extreme(np.maximum, rating, lobby)
    order, knot = np.argsort(low, kind="stable"), np.zeros(len(names), int)
    knot[order[1:]] = np.cumsum(low[order[1:]] >= np.maximum.accumulate(high[order])[:-1])
    seats = np.empty_like(lobby)
    seats[np.lexsort((size, knot[lobby]))] = np.lexsort(
        (lobby, (low + high)[lobby], size, knot[lobby])
    )
    dealt = lobby[seats]
    spread = extreme(np.maximum, rating, dealt) - extreme(np.minimum, rating, dealt)
    too_wide = spread > extreme(np.maximum, queue.gap[placed], dealt)
    better = np.bincount(knot, np.where(too_wide, np.inf, spread - (high - low))) < 0
    moved = better[knot[lobby]]
    for column in queue.lobby, queue.team:
        column[placed[moved]] = column[placed[seats[moved]]]
