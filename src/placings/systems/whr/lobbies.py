"""The Plackett-Luce likelihood of matches with teams, with Efron's rule for ties.

Its gradient and diagonal curvature come from `engine/plackett_luce.py`, whose terms are used here.
This file adds its value and its Hessian products, and the rescaling that keeps any odds finite.
"""

import math
from typing import NamedTuple

import numpy as np

from placings.engine.plackett_luce import LIKELIHOOD_FIELDS, add_derivatives
from placings.kernels import Floats, Ints, Records, inline, kernel, record
from placings.systems.whr.games import Games
from placings.systems.whr.timeline import ADVANTAGE, Indices

WORKINGS = ("log_odds", *LIKELIHOOD_FIELDS)  # what `differentiate` works out for a team
# Odds are taken against a base, which is raised for a team that would be further above it than
# this in log-odds. Their squares, up to e²⁰⁰, so stay well within a float's range of e⁷⁰⁹.
_HEADROOM = 100.0

# A team while its match is being worked on.
_WORK = record(
    [],
    (
        "place",
        "strength",
        "move",  # the team's strength in the vector that the Hessian multiplies
        "picks_move",  # for the pick at this position: the mean move of those still in, over S
        *WORKINGS,
    ),
)
# A team as it is kept. The last four are from the last weighing, for the Hessian products.
_TEAM = record(
    [
        ("start", "u4"),  # its rows are start:stop
        ("stop", "u4"),
        ("tied", "u4"),  # how many teams share its place
        ("home", "f4"),
    ],
    (
        "share",  # 1 / its size
        "head_start",
        "odds",
        "carry",
        "inverse",
        "expected",  # the picks that it was expected to get
    ),
)


class Lobbies(NamedTuple):
    """Matches, each with its teams in finishing order."""

    match: Ints  # its number among all the matches
    weight: Floats
    team_start: Ints
    teams: Records
    node: Indices  # for each row
    work: Records  # room for the teams of one match

    @classmethod
    def of(cls, games: Games, node: Indices, match: Ints) -> "Lobbies":
        """The matches with the numbers `match`, given each row's `node`."""
        sizes = np.diff(games.team_start)[match]
        team_start = np.append(0, np.cumsum(sizes))
        lobbies = cls(
            match=match,
            weight=games.weight[match],
            team_start=team_start,
            teams=np.empty(team_start[-1], _TEAM),
            node=node,
            work=np.empty(sizes.max(), _WORK),
        )
        _rank(games, lobbies)
        return lobbies

    def weigh(self, count: int, rating: Floats, gradient: Floats, curvature: Floats) -> float:
        """The log likelihood of the first `count`. Adds its gradient and diagonal curvature."""
        return _weigh(self, count, rating, gradient, curvature)

    def multiply(self, count: int, vector: Floats, out: Floats) -> None:
        """Add the negative Hessian, as last weighed, times `vector` to `out`."""
        _multiply(self, count, vector, out)


@inline
def _set_odds(teams: Records, unit: float) -> None:
    """Set the teams' `odds`, `behind` and `carry`, one tie at a time from last place up."""
    base = teams[len(teams) - 1].strength
    odds_so_far = 0.0
    stop = len(teams)
    while stop > 0:
        first = stop - 1
        best = teams[first].strength
        while first > 0 and teams[first - 1].place == teams[first].place:
            first -= 1
            best = max(best, teams[first].strength)

        carry = 1.0
        if (best - base) * unit > _HEADROOM:
            carry = math.exp((base - best) * unit)
            base = best
        odds_so_far *= carry

        behind = odds_so_far
        for team in teams[first:stop]:
            team.log_odds = (team.strength - base) * unit
            team.odds = math.exp(team.log_odds)
            team.behind = behind
            team.carry = carry
            team.gradient = team.curvature = 0.0
            odds_so_far += team.odds
        stop = first


@inline
def differentiate(teams: Records, unit: float) -> None:
    """Fill in each team's `WORKINGS`, with `strength × unit` as log-odds."""
    _set_odds(teams, unit)
    add_derivatives(teams, gradient_weight=1.0, curvature_weight=1.0, rescaled=True)
    for team in teams:
        team.curvature = max(team.curvature, 0.0)  # a sure result can round to just under 0


@kernel(allocates=False)
def _rank(games: Games, lobbies: Lobbies) -> None:
    """Fill `lobbies.teams` with each match's teams in finishing order."""
    for index, match in enumerate(lobbies.match):
        teams = lobbies.teams[lobbies.team_start[index] : lobbies.team_start[index + 1]]
        first_team = games.team_start[match]
        first = stop = 0  # the tie at hand has the positions first:stop
        for position, team in enumerate(teams):
            source = first_team + games.finish[first_team + position]
            if position == stop:
                # A tie's place is the mean of first + 1 and stop, which gives away its end.
                first = position
                stop = int(2 * games.place[source]) - 1 - first
            team.start, team.stop = games.row_start[source], games.row_start[source + 1]
            team.tied = stop - first
            team.home = games.home[source]
            team.head_start = games.head_start[source]
            team.share = 1 / (team.stop - team.start)


@inline
def _strength(team: Records, node: Indices, values: Floats) -> float:
    """The mean of the members' `values`, plus the team's side advantage."""
    total = 0.0
    for row in range(team.start, team.stop):
        total += values[node[row]]
    return float(total * team.share + team.home * values[ADVANTAGE])


@inline
def _add_to_members(team: Records, node: Indices, amount: float, out: Floats) -> None:
    for row in range(team.start, team.stop):
        out[node[row]] += amount


@kernel(allocates=False)
def _weigh(
    lobbies: Lobbies, count: int, rating: Floats, gradient: Floats, curvature: Floats
) -> float:
    """A match's log likelihood is the sum over its picks of the picked log-odds, less ln S."""
    value = 0.0
    for game in range(count):
        teams = lobbies.teams[lobbies.team_start[game] : lobbies.team_start[game + 1]]
        work = lobbies.work[: len(teams)]
        weight = lobbies.weight[game]
        end_of_tie = 0
        for position, team in enumerate(teams):
            if position == end_of_tie:
                end_of_tie += team.tied
            work[position].place = end_of_tie  # any number serves that only tied teams share
            work[position].strength = _strength(team, lobbies.node, rating) + team.head_start
        differentiate(work, 1.0)

        for position, team in enumerate(teams):
            worked = work[position]
            # The match's last pick is left out, and the teams of the last tie share that loss.
            in_last_tie = worked.place == len(teams)
            picked = 1 - 1 / team.tied if in_last_tie else 1.0
            team.inverse = worked.inverse if position + 1 < len(teams) else 0.0
            team.odds = worked.odds
            team.carry = worked.carry
            team.expected = picked - worked.gradient
            log_inverse = math.log(team.inverse) if team.inverse else 0.0
            value += weight * (picked * worked.log_odds + log_inverse)

            team_gradient = weight * worked.gradient
            team_curvature = weight * worked.curvature
            _add_to_members(team, lobbies.node, team_gradient * team.share, gradient)
            _add_to_members(team, lobbies.node, team_curvature * team.share**2, curvature)
            if team.home:
                gradient[ADVANTAGE] += team_gradient * team.home
                curvature[ADVANTAGE] += team_curvature * team.home**2
    return value


@inline
def _set_picks_moves(teams: Records, work: Records) -> None:
    """Set each pick's `picks_move`, which is Σ odds × move over those still in, divided by S²."""
    behind = 0.0  # that sum over the teams behind the tie at hand
    stop = len(teams)
    while stop > 0:
        first = stop - teams[stop - 1].tied
        behind *= teams[first].carry
        tied = 0.0  # and over the tie itself
        for position in range(first, stop):
            tied += teams[position].odds * work[position].move
        for position in range(first, stop):
            still_in = 1.0 if position == first else (stop - position) / (stop - first)
            work[position].picks_move = (behind + still_in * tied) * teams[position].inverse ** 2
        behind += tied
        stop = first


@kernel(allocates=False)
def _multiply(lobbies: Lobbies, count: int, vector: Floats, out: Floats) -> None:
    """At each pick, a team is pulled by its chance times its move less the mean move.

    Over its picks, that is `expected` × its move, less its odds × the sum of their `picks_move`.
    """
    work = lobbies.work
    pull_on_advantage = 0.0
    for game in range(count):
        teams = lobbies.teams[lobbies.team_start[game] : lobbies.team_start[game + 1]]
        weight = lobbies.weight[game]
        for position, team in enumerate(teams):
            work[position].move = _strength(team, lobbies.node, vector)
        _set_picks_moves(teams, work)

        so_far = 0.0  # the sum of `picks_move` over the picks so far
        first = 0
        while first < len(teams):
            stop = first + teams[first].tied
            own_picks = so_far  # tied teams are only partly in at the picks of their tie
            for position in range(first, stop):
                still_in = 1.0 if position == first else (stop - position) / (stop - first)
                own_picks += still_in * work[position].picks_move
                so_far += work[position].picks_move
            for position in range(first, stop):
                team = teams[position]
                pull = weight * (team.expected * work[position].move - team.odds * own_picks)
                _add_to_members(team, lobbies.node, pull * team.share, out)
                pull_on_advantage += pull * team.home
            so_far *= teams[first].carry
            first = stop
    out[ADVANTAGE] += pull_on_advantage
