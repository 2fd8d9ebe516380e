"""The Plackett-Luce update of Weng and Lin (2011), algorithm 4, with Efron's rule for ties."""

import math
from dataclasses import dataclass

from placings.kernels import inline
from placings.systems.lobby import Lobby, Record, team_sums, tie_end
from placings.systems.settings import setting
from placings.systems.system import System, sharpness_setting

KAPPA = 0.0001  # a match leaves at least this share of a variance


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    c_squared = 0.0
    for team in lobby.teams:
        team.strength, variance = team_sums(lobby, team)
        team.variance = variance + (team.stop - team.start) * settings.tau**2
        c_squared += team.variance + settings.beta**2
    for team in lobby.teams:
        team.doubt, team.noise = 0.0, c_squared / 2


@inline
def update(settings: Record, lobby: Lobby) -> None:
    teams, size = lobby.teams, len(lobby.teams)
    per_c = 1 / math.sqrt(2 * teams[0].noise)
    best = -math.inf
    for team in teams:
        best = max(best, team.strength)
    still_in = 0.0
    for position in range(size - 1, -1, -1):
        team = teams[position]
        # The floor keeps the squares below finite; odds of e³⁰⁰ to 1 are as good as certain.
        team.odds = math.exp(max((team.strength - best) * per_c, -300.0))
        team.behind = still_in
        still_in += team.odds
    # Running sums of 1/S and 1/S² over the picks so far, S being the odds of those still in.
    earlier = earlier_squared = 0.0
    first = 0
    while first < size:
        stop = tie_end(teams, first)
        tied = 0.0
        for position in range(first, stop):
            tied += teams[position].odds
        own, own_squared = earlier, earlier_squared
        picks = min(stop, size - 1) - first  # the last pick is certain, and left out
        each = 1.0 if stop == first + 1 else 1 / (stop - first)
        for pick in range(picks):
            remaining = 1 - pick * each
            inverse = 1 / (teams[stop - 1].behind + remaining * tied)
            earlier += inverse
            earlier_squared += inverse**2
            own += remaining * inverse
            own_squared += (remaining * inverse) ** 2
        for position in range(first, stop):
            team = teams[position]
            expected = team.odds * own
            team.slope = (picks * each - expected) * per_c
            team.curve = (expected - team.odds**2 * own_squared) * per_c**3
        first = stop
    for team in teams:
        curve = team.curve * math.sqrt(team.variance)  # with γ = σ_team / c
        for seat in range(team.start, team.stop):
            player = lobby.players[seat]
            variance = player.variance + settings.tau**2
            player.rating += variance * team.slope
            player.variance = variance * max(1 - variance * curve, KAPPA)


@dataclass(frozen=True, kw_only=True)
class PlackettLuce(System):
    """Weng and Lin's Bayesian approximation, with the winners picked one after another."""

    mu: float = setting(25, "a newcomer's rating")
    sigma: float = setting(25 / 3, "a newcomer's deviation", above=0)
    beta: float = setting(25 / 6, "the spread of a performance", above=0, tune=(0.2, 100))
    tau: float = setting(25 / 300, "deviation gained in each match", least=0, tune=(0.005, 10))
    sharpness: float = sharpness_setting()

    key = "plackett-luce"
    team_fields = ("variance", "odds", "behind", "slope", "curve")
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.mu, self.sigma
