"""What is expected of a match, and how a backtest follows results between two full passes."""

import math

from placings.engine.lobby import Lobby
from placings.kernels import Record, inline
from placings.systems.glicko import ELO_NOISE, Q
from placings.systems.whr.lobbies import differentiate

# After a great upset one Newton step would overshoot. This limit on it, in points, is a judgement:
# one match changes a player's odds tenfold at most, until the next full pass weighs it properly.
_LONGEST_STEP = 400.0


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    """Widen each rating by the idle days. A team is its members' mean, plus any side advantage."""
    for team in lobby.teams:
        rating = variance = 0.0
        for player in lobby.players[team.start : team.stop]:
            if player.matches:
                idle = math.floor(lobby.now.day) - math.floor(player.day)
                player.variance += settings.w2 * max(idle, 0)
            rating += player.rating
            variance += player.variance
        size = team.stop - team.start
        team.strength = (
            rating / size + team.home * lobby.now.advantage + team.stones * settings.stone
        )
        team.doubt = variance / size**2
        team.noise = ELO_NOISE


@inline
def update(settings: Record, lobby: Lobby) -> None:
    """One Newton step on the match's players, with each one's past as a normal prior."""
    teams = lobby.teams
    weight = lobby.now.weight
    differentiate(teams, Q)
    for team in teams:
        # Two teams' steps are solved together; in a lobby each has little effect on another's.
        doubt = teams[0].doubt + teams[1].doubt if len(teams) == 2 else team.doubt
        curvature = weight * team.curvature * Q**2
        share = 1 / (team.stop - team.start)
        pull = weight * team.gradient * Q * share / (1 + curvature * doubt)
        for player in lobby.players[team.start : team.stop]:
            player.rating += min(max(player.variance * pull, -_LONGEST_STEP), _LONGEST_STEP)
            player.variance /= 1 + player.variance * curvature * share**2
