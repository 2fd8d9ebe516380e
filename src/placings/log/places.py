"""Turn ranks, which only give an order, into places."""

import numpy as np

from placings.kernels import Floats, Ints, inline, kernel
from placings.log.runs import all_are_pairs, in_steps, on_all_cores

_FEW = 128
# For a game whose first team wins, draws and loses.
_PAIR_FINISH = np.array([[0, 1], [0, 1], [1, 0]], np.int32)
_PAIR_PLACES = np.array([[1, 2], [1.5, 1.5], [2, 1]])


@inline
def sort_indices(order: Ints, keys: Floats) -> None:
    """Fill `order` with the indices from 0, sorted by `keys` and then by themselves.

    numba's `argsort` is slow to compile: with it, a first `rate` in the `commands` benchmark takes
    18% longer.
    """
    if len(order) <= _FEW:
        # Quadratic, but with no branches to guess, so the quickest way for a lobby.
        for item in range(len(order)):
            key, before = keys[item], 0
            for other in range(len(order)):
                before += (keys[other] < key) | ((keys[other] == key) & (other < item))
            order[before] = item
        return
    for item in range(len(order)):
        order[item] = item
    gap = 1  # Shell's sort
    while gap < len(order) // 4:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, len(order)):
            item, j = order[i], i
            while j >= gap and (keys[order[j - gap]], order[j - gap]) > (keys[item], item):
                order[j] = order[j - gap]
                j -= gap
            order[j] = item
        gap //= 3


@kernel(allocates=False)
def fill_places(team_start: Ints, rank: Floats, finish: Ints, place: Floats) -> None:
    """`places`, written into `finish` and `place`."""
    for match in range(len(team_start) - 1):
        first, last = team_start[match], team_start[match + 1]
        order, ranks = finish[first:last], rank[first:last]
        sort_indices(order, ranks)
        start = 0
        while start < len(order):
            stop = start + 1
            while stop < len(order) and ranks[order[stop]] == ranks[order[start]]:
                stop += 1
            for position in range(start, stop):
                place[first + order[position]] = (start + stop + 1) / 2
            start = stop


def places(team_start: Ints, rank: Floats) -> tuple[Ints, Floats]:
    """Each match's teams in finishing order, and each team's place; ties share the mean place."""
    finish, place = np.empty(len(rank), np.int32), np.empty(len(rank))

    def place_pairs(start: Ints) -> None:
        """Over twice as fast as the kernel, which guesses at each winner and must be compiled."""
        teams = slice(start[0], start[-1])
        first, second = rank[teams][::2], rank[teams][1::2]
        outcome = np.add(first >= second, first > second, dtype=np.intp)
        _PAIR_FINISH.take(outcome, 0, finish[teams].reshape(-1, 2), "clip")
        _PAIR_PLACES.take(outcome, 0, place[teams].reshape(-1, 2), "clip")

    if all_are_pairs(team_start):
        in_steps(place_pairs, team_start)
    else:
        on_all_cores(lambda start: fill_places(start, rank, finish, place), team_start)
    return finish, place
