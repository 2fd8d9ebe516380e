"""The Plackett-Luce update of Weng and Lin (2011), algorithm 4, with Efron's rule for ties.

A team's μ and σ² are the sums of its members', and its odds are e^(μ/c), where c² = Σ (σ² + β²)
over the lobby. With the likelihood's gradient G and curvature H in ln odds, a member of variance v
gains v G/c, and keeps the share 1 − v γ H/c² of v, where γ = σ/c.
"""

import math
from dataclasses import dataclass

from placings.engine.lobby import Lobby, team_sums
from placings.engine.plackett_luce import LIKELIHOOD_FIELDS, add_derivatives
from placings.engine.settings import setting, sharpness_setting
from placings.kernels import Record, inline
from placings.kernels.exponential import exp
from placings.ratings.system import System

KAPPA = 0.0001  # Weng and Lin's κ: a match leaves at least this share of a variance
# The likelihood squares the odds, and a float ends near e⁻⁷⁰⁸. e³⁰⁰ to 1 is as good as certain.
_LEAST_LOG_ODDS = -300.0


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    c_squared = 0.0
    for team in lobby.teams:
        team.strength, variance = team_sums(lobby, team)
        team.variance = variance + (team.stop - team.start) * settings.tau**2
        c_squared += team.variance + settings.beta**2
    for team in lobby.teams:
        team.doubt = 0.0  # c holds it already
        team.noise = c_squared / 2  # so that two teams together have the scale c


@inline
def update(settings: Record, lobby: Lobby) -> None:
    teams = lobby.teams
    c_squared = 2 * teams[0].noise
    per_c = 1 / math.sqrt(c_squared)
    best = -math.inf
    for team in teams:
        best = max(best, team.strength)
    for team in teams:
        team.odds = exp(max((team.strength - best) * per_c, _LEAST_LOG_ODDS))
        team.gradient = team.curvature = 0.0
    add_derivatives(teams, gradient_weight=per_c, curvature_weight=per_c**3, rescaled=False)
    for team in teams:
        curvature = team.curvature * math.sqrt(team.variance)  # γ H/c², from H/c³
        for seat in range(team.start, team.stop):
            player = lobby.players[seat]
            variance = player.variance + settings.tau**2
            player.rating += variance * team.gradient
            player.variance = variance * max(1 - variance * curvature, KAPPA)


@dataclass(frozen=True, kw_only=True)
class PlackettLuce(System):
    """Weng and Lin's Bayesian approximation, with the winners picked one after another."""

    # The defaults are TrueSkill's. The ranges are judgements, and reach more than a factor of ten
    # to either side of them.
    mu: float = setting(25, "a newcomer's rating")
    sigma: float = setting(25 / 3, "a newcomer's deviation", above=0)
    beta: float = setting(25 / 6, "the spread of a performance", above=0, tune=(0.2, 100))
    tau: float = setting(25 / 300, "deviation gained in each match", least=0, tune=(0.005, 10))
    sharpness: float = sharpness_setting()

    key = "plackett-luce"
    team_fields = ("variance", *LIKELIHOOD_FIELDS)
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.mu, self.sigma
