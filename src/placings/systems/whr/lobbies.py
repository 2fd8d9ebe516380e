"""The Plackett-Luce likelihood of matches with teams, with Efron's rule for ties.

Winners are picked one after another, with odds e^strength. c tied teams are c picks in a row: at
pick l each counts as picked with weight 1/c, and as still in with weight 1 − l/c. The last pick of
a match is left out. Running sums over the picks make every derivative cost O(teams).
"""

import math
from typing import NamedTuple

import numpy as np

from placings.kernels import Floats, Ints, inline, kernel
from placings.systems.lobby import Records, tie_end
from placings.systems.whr.games import Games
from placings.systems.whr.timeline import ADVANTAGE, Indices

# What `differentiate` works out for a team.
WORKINGS = (
    *("log_odds", "odds"),  # against a base that is raised wherever the odds would overflow
    "carry",  # the factor from the base of the teams behind to this one; nearly always 1
    "inverse",  # 1 / the odds of all still in, at the pick that has the team's position
    "expected",  # the picks that it was expected to get
    *("slope", "curve"),  # of the log-likelihood, in its strength
)
_HEADROOM = 100.0  # log-odds up to this keep their squares finite
_WORK = np.dtype([(name, "f8") for name in ("place", "strength", "pull", *WORKINGS)], align=True)
# The team's rows are start:stop, `tied` teams share its place, and `share` is 1 / its size.
_TEAM = np.dtype(
    [(name, "u4") for name in ("start", "stop", "tied")]
    + [("home", "f4")]
    + [(name, "f8") for name in ("share", "odds", "carry", "inverse", "expected")],
    align=True,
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
        sizes = np.diff(games.team_start)[match]
        team_start = np.append(0, np.cumsum(sizes))
        teams, work = np.empty(team_start[-1], _TEAM), np.empty(sizes.max(), _WORK)
        lobbies = cls(match, games.weight[match], team_start, teams, node, work)
        _rank(games, lobbies)
        return lobbies

    def weigh(self, games: int, rating: Floats, slope: Floats, curve: Floats) -> float:
        """The log-likelihood of the first `games`; adds its gradient and diagonal curvature."""
        return _weigh(self, games, rating, slope, curve)

    def multiply(self, games: int, vector: Floats, out: Floats) -> None:
        """Add the negative Hessian, as last weighed, times `vector` to `out`."""
        _multiply(self, games, vector, out)


@inline
def _set_odds(teams: Records, unit: float) -> None:
    """From last place up: `odds`, the odds of those behind (parked in `inverse`), and `carry`."""
    base, behind, stop = teams[len(teams) - 1].strength, 0.0, len(teams)
    while stop:
        first, best = stop - 1, teams[stop - 1].strength
        while first and teams[first - 1].place == teams[first].place:
            first -= 1
            best = max(best, teams[first].strength)
        carry = 1.0
        if (best - base) * unit > _HEADROOM:
            base, carry = best, math.exp((base - best) * unit)
        rest = behind = behind * carry
        for team in teams[first:stop]:
            team.log_odds = (team.strength - base) * unit
            team.odds, team.inverse, team.carry = math.exp(team.log_odds), rest, carry
            behind += team.odds
        stop = first


@inline
def differentiate(teams: Records, unit: float) -> float:
    """The log-likelihood of a finishing order, with `strength × unit` as log-odds.

    Fills in each team's `WORKINGS`.
    """
    _set_odds(teams, unit)
    value = earlier = earlier_squared = 0.0
    first = 0
    while first < len(teams):
        stop = tie_end(teams, first)
        behind, carry, each, tied = (
            teams[first].inverse,
            teams[first].carry,
            1 / (stop - first),
            0.0,
        )
        for team in teams[first:stop]:
            tied += team.odds
            team.inverse = 0.0
        own, own_squared = earlier, earlier_squared
        picks = min(stop, len(teams) - 1) - first
        for pick in range(picks):
            still_in = 1 - pick * each
            teams[first + pick].inverse = inverse = 1 / (behind + still_in * tied)
            value += math.log(inverse)
            earlier, earlier_squared = earlier + inverse, earlier_squared + inverse**2
            own, own_squared = own + still_in * inverse, own_squared + (still_in * inverse) ** 2
        for team in teams[first:stop]:
            value += picks * each * team.log_odds
            team.expected = team.odds * own
            team.slope = picks * each - team.expected
            team.curve = max(team.expected - team.odds**2 * own_squared, 0.0)
        first, earlier, earlier_squared = stop, earlier * carry, earlier_squared * carry**2
    return value


@kernel
def _rank(games: Games, lobbies: Lobbies) -> None:
    for index, match in enumerate(lobbies.match):
        teams = lobbies.teams[lobbies.team_start[index] : lobbies.team_start[index + 1]]
        base, first, stop = games.team_start[match], 0, 0
        for position, team in enumerate(teams):
            source = base + games.finish[base + position]
            if position == stop:
                # A place is the mean of those that a tie covers, which gives away the tie's end.
                first, stop = stop, int(2 * games.place[source]) - 1 - stop
            team.start, team.stop = games.row_start[source], games.row_start[source + 1]
            team.share, team.home = 1 / (team.stop - team.start), games.home[source]
            team.tied = stop - first


@inline
def _strength(team: Records, node: Indices, values: Floats) -> float:
    total = 0.0
    for row in range(team.start, team.stop):
        total += values[node[row]]
    return float(total * team.share + team.home * values[ADVANTAGE])


@inline
def _spread(team: Records, node: Indices, amount: float, out: Floats) -> None:
    for row in range(team.start, team.stop):
        out[node[row]] += amount


@kernel
def _weigh(lobbies: Lobbies, games: int, rating: Floats, slope: Floats, curve: Floats) -> float:
    value = 0.0
    for game in range(games):
        teams = lobbies.teams[lobbies.team_start[game] : lobbies.team_start[game + 1]]
        work, weight = lobbies.work[: len(teams)], lobbies.weight[game]
        stop = 0
        for position, team in enumerate(teams):
            if position == stop:
                stop += team.tied
            work[position].place = stop
            work[position].strength = _strength(team, lobbies.node, rating)
        value += weight * differentiate(work, 1.0)
        for position, team in enumerate(teams):
            done = work[position]
            team.odds, team.inverse, team.expected = done.odds, done.inverse, done.expected
            team.carry = done.carry
            _spread(team, lobbies.node, weight * done.slope * team.share, slope)
            _spread(team, lobbies.node, weight * done.curve * team.share**2, curve)
            if team.home:
                slope[ADVANTAGE] += weight * done.slope * team.home
                curve[ADVANTAGE] += weight * done.curve * team.home**2
    return value


@inline
def _mean_moves(teams: Records, work: Records) -> None:
    """For each pick: the mean move of those still in, weighted by their odds, × its `inverse`."""
    behind, stop = 0.0, len(teams)
    while stop:
        first, tied = stop - teams[stop - 1].tied, 0.0
        behind *= teams[first].carry
        for position in range(first, stop):
            tied += teams[position].odds * work[position].strength
        for position in range(first, stop):
            still_in = 1.0 if position == first else (stop - position) / (stop - first)
            work[position].pull = (behind + still_in * tied) * teams[position].inverse ** 2
        behind, stop = behind + tied, first


@kernel
def _multiply(lobbies: Lobbies, games: int, vector: Floats, out: Floats) -> None:
    advantage = 0.0
    for game in range(games):
        teams = lobbies.teams[lobbies.team_start[game] : lobbies.team_start[game + 1]]
        work, weight = lobbies.work, lobbies.weight[game]
        for position, team in enumerate(teams):
            work[position].strength = _strength(team, lobbies.node, vector)
        _mean_moves(teams, work)
        earlier, first = 0.0, 0
        while first < len(teams):
            stop, own = first + teams[first].tied, earlier
            for position in range(first, stop):
                still_in = 1.0 if position == first else (stop - position) / (stop - first)
                own += still_in * work[position].pull
                earlier += work[position].pull
            for position in range(first, stop):
                team = teams[position]
                pull = weight * (team.expected * work[position].strength - team.odds * own)
                _spread(team, lobbies.node, pull * team.share, out)
                advantage += pull * team.home
            first, earlier = stop, earlier * teams[first].carry
    out[ADVANTAGE] += advantage
