"""The factor graph of Herbrich, Minka and Graepel (2007), iterated until it settles.

Teams form a chain in finishing order, with one factor on the difference of each two neighbours.
Each team keeps its performance as seen from ahead (its prior and the factors before it) and as seen
from behind, and sweeps along the chain refine those in turn.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from placings.engine import Model
from placings.engine.lobby import TEAM, Lobby, team_sums, tie_end
from placings.engine.replay import Batch
from placings.engine.settings import setting, sharpness_setting
from placings.forecast.pairs import NoiseModel
from placings.kernels import Floats, Record, Records, inline, record
from placings.ratings.system import System
from placings.systems.trueskill.truncation import after_draw, after_win

TOLERANCE = 1e-4  # a sweep that moves no mean by this many β ends the iteration
SWEEPS = 200
_SHORT_CHAIN = 40  # teams


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    for team in lobby.teams:
        team.strength, team.doubt = team_sums(lobby, team)
        team.noise = (team.stop - team.start) * settings.beta**2


@inline
def _key(team: Record) -> tuple[float, float, float]:
    return team.strength, team.doubt, team.noise


@inline
def _sort_ties(teams: Records, spare: Records) -> None:
    """Tied teams stand in the chain by rating, never by row."""
    for i in range(1, len(teams)):
        j = i
        while j and teams[j - 1].place == teams[j].place and _key(teams[j - 1]) < _key(teams[j]):
            spare[0] = teams[j]
            teams[j] = teams[j - 1]
            teams[j - 1] = spare[0]
            j -= 1


@inline
def _refine(ahead: Record, behind: Record) -> None:
    """Make their factor a normal message on the difference: precision w/scale, and mean pull/w."""
    variance, lead = (
        ahead.left_variance + behind.right_variance,
        ahead.left_mean - behind.right_mean,
    )
    c = math.sqrt(variance)
    per_c = c * (1 / variance)  # so that the root and the division run side by side
    if ahead.place == behind.place:
        v, w = after_draw(lead * per_c, ahead.margin * per_c)
    else:
        v, w = after_win((lead - ahead.margin) * per_c)
    ahead.w, ahead.scale, ahead.pull = w, variance * (1 - w), lead * w + v * c


@inline
def _pass_down(ahead: Record, behind: Record) -> float:
    """Tell `behind` of their factor, and return how far that moved it."""
    old, w = behind.left_mean, ahead.w
    behind.left_mean, behind.left_variance = _informed(
        behind, w * ahead.left_mean - ahead.pull, w, ahead.scale + w * ahead.left_variance
    )
    return float(abs(behind.left_mean - old))


@inline
def _pass_up(ahead: Record, behind: Record) -> float:
    old, w = ahead.right_mean, ahead.w
    ahead.right_mean, ahead.right_variance = _informed(
        ahead, w * behind.right_mean + ahead.pull, w, ahead.scale + w * behind.right_variance
    )
    return float(abs(ahead.right_mean - old))


@inline
def _sweep(teams: Records) -> float:
    """Down the chain and up it at once, so that the processor overlaps the two."""
    factors, moved = len(teams) - 1, 0.0
    # Refining all factors first takes more sweeps, but no factor then waits for another.
    in_turn = len(teams) <= _SHORT_CHAIN
    for step in range(0 if in_turn else factors):
        _refine(teams[np.uint32(step)], teams[np.uint32(step + 1)])
    for step in range(factors):
        a, b = teams[np.uint32(step)], teams[np.uint32(step + 1)]
        y, z = teams[np.uint32(factors - 1 - step)], teams[np.uint32(factors - step)]
        if in_turn:
            _refine(a, b)
            moved = max(moved, _pass_up(a, b))
        moved = max(moved, _pass_down(a, b))
        if in_turn:
            _refine(y, z)
            moved = max(moved, _pass_down(y, z))
        moved = max(moved, _pass_up(y, z))
    return moved


@inline
def _informed(team: Record, pull: float, w: float, scale: float) -> tuple[float, float]:
    """A team's prior times a message with precision w/scale and mean pull/w."""
    share = 1 / (scale + team.variance * w)
    return (team.strength * scale + team.variance * pull) * share, team.variance * scale * share


@inline
def _level_equals(teams: Records) -> None:
    """Equal teams that tie stand at different links, so give each their mean update."""
    first = 0
    while first < len(teams):
        last, stop = tie_end(teams, first), first + 1
        while stop < last and _key(teams[stop]) == _key(teams[first]):
            stop += 1
        if stop > first + 1:
            gradient = curvature = 0.0
            for i in range(first, stop):
                gradient += teams[i].gradient / (stop - first)
                curvature += teams[i].curvature / (stop - first)
            for i in range(first, stop):
                teams[i].gradient, teams[i].curvature = gradient, curvature
        first = stop


@inline
def update(settings: Record, lobby: Lobby) -> None:
    teams, factors = lobby.teams, len(lobby.teams) - 1
    for team in teams:
        team.variance = team.doubt + team.noise + (team.stop - team.start) * settings.tau**2
        team.left_mean = team.right_mean = team.strength
        team.left_variance = team.right_variance = team.variance
    _sort_ties(teams, lobby.own)
    for i in range(factors):
        teams[i].margin = settings.quantile * math.sqrt(teams[i].noise + teams[i + 1].noise)
    for _ in range(SWEEPS if factors > 1 else 1):
        if _sweep(teams) < TOLERANCE * settings.beta:
            break
    for team in teams:
        left, right, prior = 1 / team.left_variance, 1 / team.right_variance, 1 / team.variance
        variance = 1 / (left + right - prior)
        pull = (team.left_mean - team.strength) * left + (team.right_mean - team.strength) * right
        team.gradient, team.curvature = pull * variance * prior, (1 - variance * prior) * prior
    _level_equals(teams)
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

    mu: float = setting(25, "a newcomer's rating")
    sigma: float = setting(25 / 3, "a newcomer's deviation", above=0)
    beta: float = setting(25 / 6, "the spread of a performance", above=0, tune=(0.5, 200))
    tau: float = setting(25 / 300, "deviation gained in each match", least=0, tune=(0.005, 10))
    draw: float = setting(0.1, "the chance that two equal teams draw", least=0, most=0.999)
    sharpness: float = sharpness_setting()

    key = "trueskill"
    team_fields = (
        *("margin", "variance", "gradient", "curvature", "w", "scale", "pull"),
        *("left_mean", "left_variance", "right_mean", "right_variance"),
    )
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.mu, self.sigma

    def constants(self) -> dict[str, float]:
        return {"quantile": NormalDist().inv_cdf((1 + self.draw) / 2)}
