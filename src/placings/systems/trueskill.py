"""The factor graph of Herbrich, Minka and Graepel (2007), iterated until it settles.

Teams form a chain in finishing order, with one factor on the difference of each two neighbours.
Each team keeps its performance as seen from ahead (its prior and the factor before it) and as seen
from behind, and sweeps along the chain refine those in turn.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

from placings.forecast.outlook import Model
from placings.kernels import inline
from placings.systems.lobby import Lobby, Record, Records, team_sums, tie_end
from placings.systems.settings import setting
from placings.systems.system import System, sharpness_setting
from placings.systems.truncation import after_draw, after_win

TOLERANCE = 1e-4  # a sweep that moves no mean by this many β ends the iteration
SWEEPS = 200


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    for team in lobby.teams:
        team.strength, team.doubt = team_sums(lobby, team)
        team.noise = (team.stop - team.start) * settings.beta**2


@inline
def _key(team: Record) -> tuple[float, float, float]:
    return team.strength, team.doubt, team.noise


@inline
def _chain(teams: Records) -> None:
    """Set `teams[i].link` to the chain's i-th team: tied teams go by rating, never by row."""
    for i in range(len(teams)):
        j = i
        while j and teams[j - 1].place == teams[i].place:
            if _key(teams[int(teams[j - 1].link)]) >= _key(teams[i]):
                break
            teams[j].link = teams[j - 1].link
            j -= 1
        teams[j].link = i


@inline
def _pass_messages(ahead: Record, behind: Record, quantile: float) -> float:
    """Update both sides of one factor, and return how far that moved them."""
    variance = ahead.left_variance + behind.right_variance
    c = math.sqrt(variance)
    lead = ahead.left_mean - behind.right_mean
    margin = quantile * math.sqrt(ahead.noise + behind.noise)
    if ahead.place == behind.place:
        v, w = after_draw(lead / c, margin / c)
    else:
        v, w = after_win((lead - margin) / c)
    moved = ahead.right_mean, behind.left_mean
    ahead.right_mean, ahead.right_variance = _informed(
        ahead, ahead.left_mean * w + v * c, w, variance - ahead.left_variance * w
    )
    behind.left_mean, behind.left_variance = _informed(
        behind, behind.right_mean * w - v * c, w, variance - behind.right_variance * w
    )
    return float(max(abs(ahead.right_mean - moved[0]), abs(behind.left_mean - moved[1])))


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
        while stop < last and _key(teams[int(teams[stop].link)]) == _key(
            teams[int(teams[first].link)]
        ):
            stop += 1
        slope = curve = 0.0
        for i in range(first, stop):
            slope += teams[int(teams[i].link)].slope / (stop - first)
            curve += teams[int(teams[i].link)].curve / (stop - first)
        for i in range(first, stop):
            teams[int(teams[i].link)].slope, teams[int(teams[i].link)].curve = slope, curve
        first = stop


@inline
def update(settings: Record, lobby: Lobby) -> None:
    teams, factors = lobby.teams, len(lobby.teams) - 1
    for team in teams:
        team.variance = team.doubt + team.noise + (team.stop - team.start) * settings.tau**2
        team.left_mean = team.right_mean = team.strength
        team.left_variance = team.right_variance = team.variance
    _chain(teams)
    for _ in range(SWEEPS if factors > 1 else 1):
        moved = 0.0
        # A sweep down and a sweep up at once: the processor overlaps their independent steps.
        for step in range(2 * factors if factors > 1 else 1):
            i = step // 2 if step % 2 == 0 else factors - 1 - step // 2
            ahead, behind = teams[int(teams[i].link)], teams[int(teams[i + 1].link)]
            moved = max(moved, _pass_messages(ahead, behind, settings.quantile))
        if moved < TOLERANCE * settings.beta:
            break
    for team in teams:
        left, right, prior = 1 / team.left_variance, 1 / team.right_variance, 1 / team.variance
        variance = 1 / (left + right - prior)
        pull = (team.left_mean - team.strength) * left + (team.right_mean - team.strength) * right
        team.slope, team.curve = pull * variance * prior, (1 - variance * prior) * prior
    _level_equals(teams)
    for team in teams:
        for seat in range(team.start, team.stop):
            player = lobby.players[seat]
            variance = player.variance + settings.tau**2
            player.rating += variance * team.slope
            player.variance = variance * max(1 - variance * team.curve, 0.0)


@dataclass(frozen=True, kw_only=True)
class TrueSkill(System):
    """TrueSkill's full factor graph. The name is Microsoft's trademark; its use is restricted."""

    mu: float = setting(25, "a newcomer's rating")
    sigma: float = setting(25 / 3, "a newcomer's deviation", above=0)
    beta: float = setting(25 / 6, "the spread of a performance", above=0, tune=(0.5, 200))
    tau: float = setting(25 / 300, "deviation gained in each match", least=0, tune=(0.005, 10))
    draw: float = setting(0.1, "the chance that two equal teams draw", least=0, most=0.999)
    sharpness: float = sharpness_setting()

    key = "trueskill"
    team_fields = (
        *("link", "variance", "slope", "curve"),
        *("left_mean", "left_variance", "right_mean", "right_variance"),
    )
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.mu, self.sigma

    def _model(self) -> Model:
        return Model(normal=True, sharpness=self.sharpness, race=0.0)

    def constants(self) -> dict[str, float]:
        return {"quantile": NormalDist().inv_cdf((1 + self.draw) / 2)}
