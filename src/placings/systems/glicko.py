"""Glicko for battle royales: section III-B of Dehpanah et al. (2021).

A team's μ and σ are the sums of its members'. The shares Pr and R′ are those of `elo.py`, with
1/(1 + e^(−q g(σ_i² + σ_j²) (μ_i − μ_j))) for a pair's term. Then

    1/d² = q² ḡ² Pr (1 − Pr)        σ′² = 1 / (1/σ² + 1/d²)        μ′ = μ + q σ′² ḡ (R′ − Pr)

The paper has one opponent's g in the place of ḡ. Our choice is the mean over the opposing teams.
"""

import math
from dataclasses import dataclass

import numpy as np

from placings.engine import Model
from placings.engine.lobby import Lobby
from placings.engine.settings import setting, sharpness_setting
from placings.forecast.pairs import LOGISTIC_DOUBT, logistic
from placings.kernels import Floats, Record, Records, inline
from placings.ratings.system import System
from placings.systems.elo import share_of_pairs, share_out

Q = math.log(10) / 400  # log-odds for each point, as 400 points are odds of 10 to 1
ELO_NOISE = 1 / (2 * Q**2)  # the `noise` of each of two teams that together have the scale 1/Q


@inline
def g(variance: float) -> float:
    """How much an uncertain rating shrinks a difference: 1/√(1 + 3q²σ²/π²)."""
    return 1 / math.sqrt(1 + LOGISTIC_DOUBT * Q**2 * variance)


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    """Grow each variance with the idle days, up to a newcomer's, and sum the teams."""
    newcomers_variance = settings.deviation**2
    for team in lobby.teams:
        team.strength = deviation = 0.0
        for player in lobby.players[team.start : team.stop]:
            if player.matches and player.variance < newcomers_variance:
                grown = player.variance + settings.growth**2 * (lobby.now.day - player.day)
                player.variance = min(grown, newcomers_variance)
            team.strength += player.rating
            deviation += math.sqrt(player.variance)
        team.doubt = deviation**2
        team.noise = ELO_NOISE


@inline
def _expect_wins(teams: Records) -> None:
    """Set each team's `wins` to the number of others that it is expected to finish ahead of."""
    for team in teams:
        team.wins = 0.0
    for index in range(len(teams)):
        for earlier in range(index):
            team, other = teams[index], teams[earlier]
            chance = logistic(Q * g(team.doubt + other.doubt) * (team.strength - other.strength))
            team.wins += chance
            other.wins += 1 - chance


@inline
def update(settings: Record, lobby: Lobby) -> None:
    teams = lobby.teams
    _expect_wins(teams)
    total_g = 0.0
    for team in teams:
        total_g += g(team.doubt)
    for team in teams:
        expected_share = share_of_pairs(team.wins, len(teams))
        observed_share = share_of_pairs(len(teams) - team.place, len(teams))
        opponents_g = (total_g - g(team.doubt)) / (len(teams) - 1)  # ḡ
        information = (Q * opponents_g) ** 2 * expected_share * (1 - expected_share)  # 1/d²
        kept = 1 / (1 + team.doubt * information)  # σ′²/σ²
        change = Q * team.doubt * kept * opponents_g * (observed_share - expected_share)
        share_out(lobby, team, change)
        # Splitting the change in deviation by each member's part scales them all alike.
        for player in lobby.players[team.start : team.stop]:
            player.variance *= kept


class _Model(Model):
    entry_setting = "start"

    def aged(self, pool: Records, days: Floats) -> Floats:
        grown = pool["variance"] + self.system.growth**2 * days
        capped = np.minimum(grown, self.system.deviation**2)
        return np.asarray(np.maximum(capped, pool["variance"]))


@dataclass(frozen=True, kw_only=True)
class Glicko(System, model=_Model):
    """Glicko, with a team as the sums of its ratings and deviations and a lobby as its pairs."""

    # `start` is the paper's, and `deviation` is Glicko's customary one. The ranges are judgements,
    # wide enough for both two-player games and large lobbies.
    start: float = setting(1500, "a newcomer's rating")
    deviation: float = setting(350, "a newcomer's deviation", above=0, tune=(20, 5000))
    growth: float = setting(0, "deviation gained in one idle day", least=0, tune=(0, 40))
    sharpness: float = sharpness_setting()

    key = "glicko"
    team_fields = ("wins",)
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.start, self.deviation
