"""Lobbies that start short: with fewer teams, or with empty seats in their teams."""

import numpy as np

from placings.forecast.lobbies.full_teams import full_teams
from placings.forecast.lobbies.packing import Packing
from placings.forecast.lobbies.pools import WAITING, Tickets
from placings.kernels import Floats, Ints, inline, kernel


@kernel
def fewer_teams(
    tickets: Tickets, near: Ints, gap_at_mismatch: Floats, packing: Packing, team: Ints
) -> int:
    """As `full_teams`, for as many teams as can be filled, if the seed accepts that few."""
    enough, too_many = tickets.fewest_teams[near[0]], len(packing.plan)
    if enough == too_many or not full_teams(tickets, near, enough, gap_at_mismatch, packing, team):
        return 0
    while enough + 1 < too_many:  # a failure leaves `team` as the last success wrote it
        teams = (enough + too_many) // 2
        if full_teams(tickets, near, teams, gap_at_mismatch, packing, team):
            enough = teams
        else:
            too_many = teams
    return int(enough * (len(packing.have) - 1))


@kernel
def short_teams(tickets: Tickets, near: Ints, most_teams: int, squad: int, team: Ints) -> int:
    """As `full_teams`, for all of `near` that fit, in few teams of sizes as even as can be."""
    seed = near[0]
    fewest = tickets.fewest_teams[seed]
    if len(near) < fewest:
        return 0
    size, distance, players = np.zeros(len(near), np.int64), np.zeros(len(near)), 0
    for index, ticket in enumerate(near):
        size[index] = tickets.size[ticket]
        distance[index] = abs(tickets.rating[ticket] - tickets.rating[seed])
        players += size[index]
    # The seed is sure of a seat. Then come large parties, and of one size the nearest in rating.
    nearest_first = np.argsort(distance, kind="mergesort")
    order, listed = np.zeros(len(near), np.int64), 1
    for wanted in range(squad, 0, -1):
        for index in nearest_first:
            if index != 0 and size[index] == wanted:
                order[listed] = index
                listed += 1
    load = np.zeros(most_teams, np.int64)
    most = min(most_teams, len(near))
    while fewest < most:
        teams = (fewest + most) // 2
        if _deal(size, order, squad, load[:teams], team) == players:
            most = teams
        else:
            fewest = teams + 1
    return _deal(size, order, squad, load[:most], team)


@inline
def _deal(size: Ints, order: Ints, squad: int, load: Ints, team: Ints) -> int:
    """Put each party in the emptiest team, if it fits there. Returns the players who did."""
    for each in range(len(load)):
        load[each] = 0
    emptiest = least = players = 0
    for party in order:
        while load[emptiest] != least:  # loads only grow, so the search goes on where it stopped
            emptiest += 1
            if emptiest == len(load):
                emptiest, least = 0, least + 1
        if least + size[party] > squad:
            team[party] = WAITING
        else:
            team[party] = emptiest
            load[emptiest] += size[party]
            players += size[party]
    return players
