"""TrueSkill's settings, and its update from the players to the teams and back.

Each match first adds τ² to a player's variance. A player then performs at their skill plus normal
noise of variance β², and a team at the sum of its members' performances. The result says of each
two neighbours in the order that one led by more than the draw margin, or that neither did.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from placings.engine import Model
from placings.engine.lobby import TEAM, Lobby, team_sums
from placings.engine.replay import Batch
from placings.engine.settings import setting, sharpness_setting
from placings.forecast.pairs import NoiseModel
from placings.kernels import Floats, Record, Records, inline, record
from placings.ratings.system import System
from placings.systems.trueskill.chain import CHAIN_FIELDS, settle
from placings.systems.trueskill.ties import level_equals, sort_ties

# The iteration ends at a sweep that moves no mean by this many β. It is a judgement: at the default
# β it is 0.0004 points, which is far within any deviation.
TOLERANCE = 1e-4


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    for team in lobby.teams:
        team.strength, team.doubt = team_sums(lobby, team)
        team.noise = (team.stop - team.start) * settings.beta**2


@inline
def update(settings: Record, lobby: Lobby) -> None:
    teams = lobby.teams
    sort_ties(teams, spare=lobby.own)
    for team in teams:
        team.variance = team.doubt + team.noise + (team.stop - team.start) * settings.tau**2
    for upper in range(len(teams) - 1):
        pairs_noise = teams[upper].noise + teams[upper + 1].noise
        teams[upper].margin = settings.quantile * math.sqrt(pairs_noise)

    settle(teams, TOLERANCE * settings.beta)
    level_equals(teams)

    for team in teams:
        for seat in range(team.start, team.stop):
            player = lobby.players[seat]
            variance = player.variance + settings.tau**2
            player.rating += variance * team.gradient
            player.variance = variance * max(1 - variance * team.curvature, 0.0)


class _Model(Model):
    def own_arrays(self, batch: Batch, memory: Floats, offsets: Records, seats: int) -> Records:
        return np.zeros(1, record(TEAM, self.system.team_fields))  # room to swap two teams in

    @cached_property
    def noise_model(self) -> NoiseModel:
        return NoiseModel(normal=True, sharpness=self.values["sharpness"], race=0.0)


@dataclass(frozen=True, kw_only=True)
class TrueSkill(System, model=_Model):
    """TrueSkill's full factor graph. The name is Microsoft's trademark; its use is restricted."""

    # The defaults are TrueSkill's customary ones. The ranges are judgements, and lie widely around
    # them. `draw` stops short of 1, where the margin would be endless.
    mu: float = setting(25, "a newcomer's rating")
    sigma: float = setting(25 / 3, "a newcomer's deviation", above=0)
    beta: float = setting(25 / 6, "the spread of a performance", above=0, tune=(0.5, 200))
    tau: float = setting(25 / 300, "deviation gained in each match", least=0, tune=(0.005, 10))
    draw: float = setting(0.1, "the chance that two equal teams draw", least=0, most=0.999)
    sharpness: float = sharpness_setting()

    key = "trueskill"
    team_fields = CHAIN_FIELDS
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.mu, self.sigma

    def constants(self) -> dict[str, float]:
        """A standard normal falls within ±`quantile` with the chance `draw`."""
        return {"quantile": NormalDist().inv_cdf((1 + self.draw) / 2)}
