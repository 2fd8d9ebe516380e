"""Make the teams of each lobby even, and say how even they are."""

import numpy as np

from placings.forecast.annealing import Parties, Strengths, annealed
from placings.forecast.lobbies.pools import WAITING, Seats
from placings.forecast.lobbies.untangle import lead_sizes
from placings.forecast.wins import win_chances
from placings.kernels import Floats, Ints, read_only
from placings.log.runs import items_in, run_starts
from placings.ratings.answers.lineups import Lineups

_MOVES = 200  # for each ticket. A judgement, whose effect benchmarks/matchmaking.py shows


def evened(seats: Seats, start: Ints, lineups: Lineups, rating: Floats, seed: int) -> Ints:
    """Each ticket's team, after swaps within each lobby that make its teams more even.

    A ticket has the players from its `start` to the next, and `rating` is theirs.
    """
    size = np.diff(start)
    placed = np.flatnonzero(seats.lobby != WAITING)
    if not len(placed):
        return seats.team
    placed = placed[np.argsort(seats.lobby[placed], kind="stable")]
    _, lobby, tickets = np.unique(seats.lobby[placed], return_inverse=True, return_counts=True)
    total = np.add.reduceat(rating, start[:-1])[placed]
    size, team = size[placed], seats.team[placed]
    # No swap may make the teams' largest parties less alike than they are.
    leads = size >= lead_sizes(lobby, team, size)[0][lobby]
    team_sizes = np.unique(np.bincount(lobby * (team.max() + 1) + team, size)).astype(np.int64)
    strengths = _strengths(team_sizes[team_sizes > 0], lineups, rating)
    parties = Parties(size, np.zeros_like(size), total)
    even = seats.team.copy()
    even[placed] = annealed(parties, team, run_starts(tickets), strengths, _MOVES, seed, leads)
    return even


def _strengths(sizes: Ints, lineups: Lineups, rating: Floats) -> Strengths:
    """How strong a team of each of these `sizes` is, by the sum of its ratings.

    Systems differ in what an empty seat costs. So each line is drawn through two forecasts: for a
    team of copies of the weakest rated player and of the strongest, against one and the same team.
    """
    largest = int(sizes.max())
    slope, intercept = np.ones((largest + 1, 1)), np.zeros((largest + 1, 1))
    if len(sizes) == 1:
        return Strengths(slope, intercept)
    rated = np.flatnonzero(~np.isnan(lineups.pool["rating"]))
    if not len(rated) or np.ptp(rating[rated]) == 0:
        slope[sizes, 0] = 1 / sizes  # with nothing to draw a line through, means are made even
        return Strengths(slope, intercept)
    weakest, strongest = rated[rating[rated].argmin()], rated[rating[rated].argmax()]
    for size in sizes:
        seats = np.array([[own] * size + [weakest] * largest for own in (weakest, strongest)])
        strength = lineups.forecast(seats, np.array([[size, largest]] * 2)).strength
        low, high = strength[::2] - strength[1::2]
        slope[size] = (high - low) / (size * (rating[strongest] - rating[weakest]))
        intercept[size] = low - slope[size] * size * rating[weakest]
    return Strengths(slope, intercept)


def favourites(lobby: Ints, team: Ints, seat: Ints, lineups: Lineups) -> Floats:
    """Each lobby's highest win probability. The players come by lobby, from 0, and then by team."""
    if not len(lobby):
        return np.zeros(0)
    side = lobby * (team.max() + 1) + team
    _, first_player, team_size = np.unique(side, return_index=True, return_counts=True)
    players, teams = np.bincount(lobby), np.bincount(lobby[first_player])
    player_start, team_start = run_starts(players), run_starts(teams)
    favourite = np.zeros(len(players))
    # One forecast takes lobbies that have as many teams and players as each other.
    for each_teams, each_players in np.unique([teams, players], axis=1).T.tolist():
        alike = np.flatnonzero((teams == each_teams) & (players == each_players))
        forecast = lineups.forecast(
            seat[items_in(player_start, alike)].reshape(-1, each_players),
            team_size[items_in(team_start, alike)].reshape(-1, each_teams),
        )
        wins = win_chances(forecast, read_only(np.arange(len(alike) + 1) * each_teams, np.int64))
        favourite[alike] = wins.reshape(-1, each_teams).max(axis=1)
    return favourite
