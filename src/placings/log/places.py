"""Turn ranks, which only give an order, into places."""

import numpy as np

from placings.kernels import Floats, Ints, inline, kernel


@inline
def sort_indices(order: Ints, keys: Floats) -> None:
    """Sort `order` in place by `keys[order]`, then by itself. Shell sort: lobbies are small."""
    gap = 1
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


@kernel
def fill_places(team_start: Ints, rank: Floats, finish: Ints, place: Floats) -> None:
    """`places`, written into `finish` and `place`."""
    for match in range(len(team_start) - 1):
        first, last = team_start[match], team_start[match + 1]
        order, ranks = finish[first:last], rank[first:last]
        for team in range(len(order)):
            order[team] = team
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
    fill_places(team_start, rank, finish, place)
    return finish, place
