"""Whether parties fill some teams exactly. Only their sizes matter here.

A team's largest party is its lead. Teams are alike if their leads are.
"""

from typing import NamedTuple

import numpy as np

from placings.kernels import Ints, inline, kernel


class Shape(NamedTuple):
    """A lobby of so many full teams, each with a lead of a size within these bounds."""

    teams: int
    least_lead: int
    most_lead: int


class Packing(NamedTuple):
    """The question, the answer, and room for the work. Each is indexed by the size of a party."""

    have: Ints  # how many parties there are, with the seed
    plan: Ints  # teams × sizes: how many go into each team, without the seed
    left: Ints  # how many are in no team yet
    held: Ints  # how many are kept back to lead later teams
    tried: Ints  # for each number of empty seats, the largest party that led nowhere


def packing_for(teams: int, squad: int) -> Packing:
    have, left, held, tried = np.zeros((4, squad + 1), np.int64)
    return Packing(have, np.zeros((teams, squad + 1), np.int64), left, held, tried)


@inline
def count_sizes(packing: Packing, size: Ints, tickets: Ints) -> None:
    """Make these tickets the parties that there are."""
    for each in range(len(packing.have)):
        packing.have[each] = 0
    for ticket in tickets:
        packing.have[size[ticket]] += 1


@kernel(allocates=False)
def packs(packing: Packing, own: int, shape: Shape) -> bool:
    """Whether the parties fill the teams, the first around the seed, which has `own` players."""
    left, squad = packing.left, len(packing.left) - 1
    players = parties = leads = 0
    for size in range(1, squad + 1):
        left[size] = packing.have[size] if size <= shape.most_lead else 0
        players += size * left[size]
        parties += left[size]
        leads += left[size] if size >= shape.least_lead else 0
    if players < shape.teams * squad or leads < shape.teams:
        return False
    left[own] -= 1
    for number in range(shape.teams):
        team, seated = packing.plan[number], own if number == 0 else 0
        if leads == parties:
            filled = _complete(left, squad - seated, team, packing.tried)
        else:
            filled = _complete_with_lead(packing, team, seated, shape, shape.teams - number - 1)
        if not filled:
            return False
        for size in range(1, squad + 1):
            left[size] -= team[size]
    return True


@inline
def _complete_with_lead(
    packing: Packing, team: Ints, seated: int, shape: Shape, later_teams: int
) -> bool:
    """Fill a team around the largest lead that allows it, and spare a lead for each later team."""
    left, room = packing.left, len(team) - 1 - seated
    if seated >= shape.least_lead:
        return _complete_sparing(packing, room, team, later_teams)
    for lead in range(min(shape.most_lead, room), shape.least_lead - 1, -1):
        if not left[lead]:
            continue
        left[lead] -= 1
        filled = _complete_sparing(packing, room - lead, team, later_teams)
        left[lead] += 1
        if filled:
            team[lead] += 1
            return True
        if not seated:  # what cannot lead an empty team now cannot lead a later one
            left[lead] = 0
    return False


@inline
def _complete_sparing(packing: Packing, room: int, team: Ints, spared: int) -> bool:
    """`_complete`, without the `spared` largest parties."""
    left, held = packing.left, packing.held
    for size in range(len(left) - 1, 0, -1):
        held[size] = min(left[size], spared)
        left[size] -= held[size]
        spared -= held[size]
    filled = _complete(left, room, team, packing.tried)
    for size in range(1, len(left)):
        left[size] += held[size]
    return filled


@inline
def _complete(left: Ints, room: int, team: Ints, tried: Ints) -> bool:
    """Count in `team` the parties of each size that fill `room` seats, the largest that can."""
    for seats in range(len(team)):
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
