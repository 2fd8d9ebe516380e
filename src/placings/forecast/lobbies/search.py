"""Give each ticket its turn, the longest wait first, to seed a lobby that it accepts."""

import numpy as np

from placings.forecast.lobbies.full_teams import full_teams
from placings.forecast.lobbies.packing import Packing, packing_for
from placings.forecast.lobbies.pools import (
    WAITING,
    Entries,
    Pools,
    Seats,
    Tickets,
    gather,
    pools_of,
    take_out,
)
from placings.forecast.lobbies.short import fewer_teams, short_teams
from placings.forecast.lobbies.untangle import untangled
from placings.kernels import Floats, Ints, kernel

_CHUNK = 5_000_000  # seeds times seats, between two chances to hear Ctrl-C


def lobbies_of(
    tickets: Tickets, entries: Entries, gap_at_mismatch: Floats, teams: int, squad: int
) -> Seats:
    """Where each ticket plays. `full_teams` says what `gap_at_mismatch` is."""
    pools, packing = pools_of(tickets, entries, squad), packing_for(teams, squad)
    seats = Seats(*np.full((3, len(tickets.size)), WAITING))
    near, team = np.zeros((2, len(tickets.size)), np.int64)
    seeds, step = np.argsort(tickets.turn), _CHUNK // (teams * squad) + 1
    for first in range(0, len(seeds), step):
        some = seeds[first : first + step]
        _seed_lobbies(tickets, pools, some, gap_at_mismatch, packing, near, team, seats)
    return untangled(tickets, seats, teams * squad)


@kernel
def _seed_lobbies(
    tickets: Tickets,
    pools: Pools,
    seeds: Ints,
    gap_at_mismatch: Floats,
    packing: Packing,
    room: Ints,
    team: Ints,
    seats: Seats,
) -> None:
    """Give each of `seeds` that still waits its lobby, if it has one."""
    teams, squad = len(packing.plan), len(packing.have) - 1
    for seed in seeds:
        if seats.lobby[seed] != WAITING:
            continue
        own = pools.own[pools.own_start[seed] : pools.own_start[seed + 1]]
        # The fullest lobby wins, and of two that are as full, that in the pool which it likes best.
        best_pool, most_players = WAITING, 0
        for entry in own:
            pool = pools.pool[entry]
            near = room[: gather(pools, pool, tickets, seed, teams * squad, room)]
            players = _fullest(tickets, near, gap_at_mismatch, packing, team)
            if players > most_players:
                best_pool, most_players = pool, players
            if players == teams * squad:
                break
        if not most_players:
            continue
        if best_pool != pool:  # later pools have written over its lobby
            near = room[: gather(pools, best_pool, tickets, seed, teams * squad, room)]
            _fullest(tickets, near, gap_at_mismatch, packing, team)
        for index, ticket in enumerate(near):
            if team[index] != WAITING:
                seats.lobby[ticket] = tickets.turn[seed]
                seats.team[ticket] = team[index]
                seats.pool[ticket] = best_pool
                take_out(pools, ticket)


@kernel
def _fullest(
    tickets: Tickets, near: Ints, gap_at_mismatch: Floats, packing: Packing, team: Ints
) -> int:
    """As `full_teams`, for the fullest lobby that the seed accepts."""
    teams, squad = len(packing.plan), len(packing.have) - 1
    players = full_teams(tickets, near, teams, gap_at_mismatch, packing, team)
    if players:
        return players
    if tickets.short_teams[near[0]]:
        return short_teams(tickets, near, teams, squad, team)
    return fewer_teams(tickets, near, gap_at_mismatch, packing, team)
