"""Glicko for battle royales: section III-B of Dehpanah et al. (2021)."""

import math
from dataclasses import dataclass

import numpy as np

from placings.engine import Model
from placings.engine.lobby import Lobby
from placings.engine.settings import setting, sharpness_setting
from placings.forecast.pairs import LOGISTIC_DOUBT, logistic
from placings.kernels import Floats, Record, Records, inline
from placings.ratings.system import System
from placings.systems.elo import observed_share, share_out

Q = math.log(10) / 400


@inline
def g(variance: float) -> float:
    """How much an uncertain rating shrinks a difference."""
    return 1 / math.sqrt(1 + LOGISTIC_DOUBT * Q**2 * variance)


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    for team in lobby.teams:
        team.strength = deviation = 0.0
        for player in lobby.players[team.start : team.stop]:
            if player.matches and player.variance < settings.deviation**2:
                grown = player.variance + settings.growth**2 * (lobby.now.day - player.day)
                player.variance = min(grown, settings.deviation**2)
            team.strength += player.rating
            deviation += math.sqrt(player.variance)
        team.doubt, team.noise = deviation**2, 1 / (2 * Q**2)


@inline
def update(settings: Record, lobby: Lobby) -> None:
    teams, size = lobby.teams, len(lobby.teams)
    all_g = 0.0
    for team in teams:
        team.wins = 0.0
        all_g += g(team.doubt)
    for i in range(size):
        for j in range(i):
            a, b = teams[i], teams[j]
            chance = logistic(Q * g(a.doubt + b.doubt) * (a.strength - b.strength))
            a.wins += chance
            b.wins += 1 - chance
    for team in teams:
        expected_share = team.wins / (size * (size - 1) / 2)
        opponents_g = (all_g - g(team.doubt)) / (size - 1)
        information = (Q * opponents_g) ** 2 * expected_share * (1 - expected_share)  # 1/d²
        shrink = 1 / (1 + team.doubt * information)
        surprise = observed_share(team.place, size) - expected_share
        share_out(lobby, team, Q * team.doubt * shrink * opponents_g * surprise)
        # Splitting the change in deviation by each member's part scales them all alike.
        for player in lobby.players[team.start : team.stop]:
            player.variance *= shrink


class _Model(Model):
    def aged(self, pool: Records, days: Floats) -> Floats:
        grown = np.minimum(
            pool["variance"] + self.system.growth**2 * days, self.system.deviation**2
        )
        return np.asarray(np.maximum(grown, pool["variance"]))


@dataclass(frozen=True, kw_only=True)
class Glicko(System, model=_Model):
    """Glicko, with a team as the sums of its ratings and deviations and a lobby as its pairs."""

    start: float = setting(1500, "a newcomer's rating")
    deviation: float = setting(350, "a newcomer's deviation", above=0, tune=(20, 5000))
    growth: float = setting(0, "deviation gained in one idle day", least=0, tune=(0, 40))
    sharpness: float = sharpness_setting()

    key = "glicko"
    team_fields = ("wins",)
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.start, self.deviation
