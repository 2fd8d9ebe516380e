"""The best lobby of full teams around one ticket, the seed."""

import numpy as np

from placings.forecast.lobbies.packing import Packing, Shape, count_sizes, packs
from placings.forecast.lobbies.pools import WAITING, Tickets
from placings.kernels import Floats, Ints, inline, kernel


@kernel
def full_teams(
    tickets: Tickets, near: Ints, teams: int, gap_at_mismatch: Floats, packing: Packing, team: Ints
) -> int:
    """Write in `team` the team of each of `near`, and return how many players have one.

    `near` is from `gather`. Of the lobbies that the seed accepts, the best is the one that it
    would have accepted soonest. So `gap_at_mismatch` has, for each mismatch of parties, the gap
    in rating that takes as long to accept.
    """
    seed, squad = near[0], len(packing.have) - 1
    own = tickets.size[seed]
    by_rating = ranked = near[:0]  # sorted only when needed, since most seeds that fail do so early
    best, best_first, best_stop, best_width = Shape(0, 0, 0), 0, 0, np.inf
    count_sizes(packing, tickets.size, near)
    for mismatch in range(tickets.mismatch[seed] + 1):
        if best_width <= gap_at_mismatch[mismatch]:
            break
        for most in range(max(own, mismatch + 1), squad + 1):
            shape = Shape(teams, most - mismatch, most)
            if not (packing.have[most] and packing.have[most - mismatch]):
                continue
            if not packs(packing, own, shape):
                continue
            if not len(ranked):
                by_rating = np.argsort(tickets.rating[near], kind="mergesort")
                ranked = near[by_rating]
            first, stop, width = _narrowest(tickets, seed, ranked, shape, packing)
            count_sizes(packing, tickets.size, near)
            if width < best_width and width <= tickets.gap[seed]:
                best, best_first, best_stop, best_width = shape, first, stop, width
    if not best.teams:
        return 0
    count_sizes(packing, tickets.size, ranked[best_first:best_stop])
    packs(packing, own, best)
    # Where there is a choice, the longer wait has it.
    chosen = by_rating[best_first:best_stop]
    chosen = chosen[np.argsort(tickets.turn[near[chosen]], kind="mergesort")]
    _follow_plan(tickets.size, near, chosen, packing.plan[:teams], team)
    return teams * squad


@inline
def _narrowest(
    tickets: Tickets, seed: int, ranked: Ints, shape: Shape, packing: Packing
) -> tuple[int, int, float]:
    """The narrowest run of `ranked` that holds the seed and packs: its start, stop and width."""
    have, size, own = packing.have, tickets.size, tickets.size[seed]
    seed_at = 0
    while ranked[seed_at] != seed:
        seed_at += 1
    count_sizes(packing, size, ranked[:seed_at])
    best_first, best_stop, best_width = 0, 0, np.inf
    stop, enough = seed_at, False
    for first in range(seed_at + 1):
        while stop < len(ranked) and not enough:
            have[size[ranked[stop]]] += 1
            stop += 1
            enough = packs(packing, own, shape)
        if not enough:
            break
        width = tickets.rating[ranked[stop - 1]] - tickets.rating[ranked[first]]
        if width < best_width:
            best_first, best_stop, best_width = first, stop, width
        have[size[ranked[first]]] -= 1
        enough = first < seed_at and packs(packing, own, shape)
    return best_first, best_stop, best_width


@inline
def _follow_plan(size: Ints, near: Ints, chosen: Ints, plan: Ints, team: Ints) -> None:
    """Give the places of the plan to `chosen`, which are indices into `near`, in their order."""
    for index in range(len(near)):
        team[index] = WAITING
    team[0] = 0  # the seed's
    for wanted in range(1, plan.shape[1]):
        filling = 0
        for index in chosen:
            while filling < len(plan) and not plan[filling, wanted]:
                filling += 1
            if filling == len(plan):
                break
            if index != 0 and size[near[index]] == wanted:
                plan[filling, wanted] -= 1
                team[index] = filling
