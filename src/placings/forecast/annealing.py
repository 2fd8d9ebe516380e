"""Make teams even by simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983).

A move exchanges parties, with as many players on each side, between two teams. Its cost is the
change in the variance of the teams' strengths, which takes the same few steps in any lobby.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from placings.kernels import Floats, Ints, Record, Records, inline, kernel, record
from placings.log.encoded import Mask
from placings.random_numbers import GENERATOR, below, reseed, stream_key, uniform

_PARTY = record([("size", "i8"), ("new", "i8"), ("leads", "i8"), ("team", "i8")], ["value"])
_TEAM = record(
    [(name, "i8") for name in ("size", "new", "leads", "parties")], ["value", "strength"]
)
_COOLING = 40  # steps of temperature


class Parties(NamedTuple):
    """Players who stay together."""

    size: Ints
    new: Ints  # how many of them are newcomers
    value: Floats  # the sum of what the others count for


class Strengths(NamedTuple):
    """A team's strength as a line in the sum of its values. NaN rules such a team out.

    Each table has a row for each size of team, and a column for each number of newcomers.
    """

    slope: Floats
    intercept: Floats


def annealed(
    parties: Parties,
    split: Ints,
    lobby_start: Ints,
    strengths: Strengths,
    moves: int,
    seed: int,
    leads: Mask | None = None,
) -> Ints:
    """`split`, with the teams of each lobby made even in `moves` moves for each party.

    `leads` marks parties of which every team has one, and must keep one.
    """
    records = np.zeros(len(split), _PARTY)
    records["size"], records["new"], records["value"], records["team"] = *parties, split
    records["leads"] = True if leads is None else leads
    best, teams = split.astype(np.int64), np.zeros(split.max(initial=0) + 1, _TEAM)
    members = np.zeros((len(teams), len(strengths.slope)), np.int64)
    source, key = np.zeros(1, GENERATOR), stream_key(seed)
    for lobby, (first, last) in enumerate(itertools.pairwise(lobby_start)):
        lot = slice(first, last)
        sides = teams[: split[lot].max() + 1]
        _anneal(records[lot], sides, members, strengths, moves, source, key, lobby, best[lot])
    return best


@inline
def team_strength(strengths: Strengths, size: int, new: int, value: float) -> float:
    return float(strengths.slope[size, new] * value + strengths.intercept[size, new])


@inline
def _pick(source: Record, limit: int) -> int:
    return int(np.int64(below(source, limit)))


@inline
def _draw(members: Ints, team: int, left: int, source: Record) -> int:
    """One of a team's first `left` parties, which becomes the last of them."""
    slot = _pick(source, left)
    party = members[team, slot]
    members[team, slot], members[team, left - 1] = members[team, left - 1], party
    return int(party)


@inline
def _exchange(
    parties: Records, teams: Records, members: Ints, a: int, b: int, stay_a: int, stay_b: int
) -> None:
    """Swap the parties of teams `a` and `b` that come after those that stay."""
    leave_a, leave_b = teams[a].parties - stay_a, teams[b].parties - stay_b
    for step in range(max(leave_a, leave_b)):
        one, other = members[a, stay_a + step], members[b, stay_b + step]
        members[a, stay_a + step], members[b, stay_b + step] = other, one
        if step < leave_a:
            parties[one].team = b
        if step < leave_b:
            parties[other].team = a
    teams[a].parties, teams[b].parties = stay_a + leave_b, stay_b + leave_a


@kernel(allocates=False)
def _anneal(
    parties: Records,
    teams: Records,
    members: Ints,
    strengths: Strengths,
    moves: int,
    sources: Records,
    key: np.uint64,
    lobby: int,
    best: Ints,
) -> None:
    source, share = sources[0], 1 / len(teams)
    reseed(source, key, lobby)
    for team in teams:
        team.size, team.new, team.leads, team.parties, team.value = 0, 0, 0, 0, 0.0
    mean = squares = 0.0
    for number, party in enumerate(parties):
        team = teams[party.team]
        members[party.team, team.parties] = number
        team.parties, team.size = team.parties + 1, team.size + party.size
        team.new, team.value = team.new + party.new, team.value + party.value
        team.leads += party.leads
        mean += party.value / party.size / len(parties)
    for party in parties:
        squares += (party.value / party.size - mean) ** 2 / len(parties)
    # From where most moves are taken, to where one is taken only if it does next to no harm.
    temperature = squares * strengths.slope[teams[0].size, teams[0].new] ** 2 / 10
    mean = excess = 0.0  # `excess` is the sum of squares about the mean, less the lowest so far
    for team in teams:
        team.strength = team_strength(strengths, team.size, team.new, team.value)
        mean += team.strength * share
    unsaved = False
    for _ in range(_COOLING):
        temperature *= 0.75
        for _ in range(moves * len(parties) // _COOLING + 1):
            a, b = _pick(source, len(teams)), _pick(source, len(teams) - 1)
            b += b >= a
            one, other = teams[a], teams[b]
            stay_a, stay_b, players, new, value = one.parties, other.parties, 0, 0, 0.0
            leads = 0
            while stay_a if players <= 0 else stay_b:
                if players <= 0:
                    party, sign = parties[_draw(members, a, stay_a, source)], 1
                    stay_a -= 1
                else:
                    party, sign = parties[_draw(members, b, stay_b, source)], -1
                    stay_b -= 1
                players, new = players + sign * party.size, new + sign * party.new
                value += sign * party.value
                leads += sign * party.leads
                if not players and (min(stay_a, stay_b) < 2 or below(source, 3)):
                    break
            if players or one.leads - leads < 1 or other.leads + leads < 1:
                continue
            up_a = (
                team_strength(strengths, one.size, one.new - new, one.value - value) - one.strength
            )
            up_b = team_strength(strengths, other.size, other.new + new, other.value + value)
            up_b -= other.strength
            cost = up_a * (2 * (one.strength - mean) + up_a) - (up_a + up_b) ** 2 * share
            cost += up_b * (2 * (other.strength - mean) + up_b)
            if not cost <= 0:
                if not (cost < 9 * temperature and uniform(source) < math.exp(-cost / temperature)):
                    continue
                if unsaved:
                    for number, party in enumerate(parties):
                        best[number] = party.team
                    unsaved = False
            _exchange(parties, teams, members, a, b, stay_a, stay_b)
            one.new, one.value, one.strength = one.new - new, one.value - value, one.strength + up_a
            other.new, other.value = other.new + new, other.value + value
            other.strength += up_b
            one.leads, other.leads = one.leads - leads, other.leads + leads
            mean, excess = mean + (up_a + up_b) * share, excess + cost
            if excess <= 0:
                excess, unsaved = 0.0, True
    if unsaved:
        for number, party in enumerate(parties):
            best[number] = party.team
