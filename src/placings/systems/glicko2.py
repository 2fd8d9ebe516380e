"""Glicko-2, from Glickman's note "Example of the Glicko-2 system" (2013).

A player's record holds their values at the start of their latest rating period and that period's
sums. `rating`, `variance` and `volatility` are what they would be if the period closed now.
"""

import math
from dataclasses import dataclass

import numpy as np

from placings.forecast.outlook import logistic
from placings.kernels import Floats, inline
from placings.systems.glicko import Q, g
from placings.systems.lobby import Lobby, Record, Records
from placings.systems.settings import setting
from placings.systems.system import System, sharpness_setting

EPSILON = 1e-6  # Glickman's tolerance on ln σ²
WILDEST = 2.0  # the cap on volatility, 350 points a period: past it, upsets feed on themselves


@inline
def _f(settings: Record, player: Record, x: float) -> float:
    """Glickman's f, with Δ and v multiplied out so that a sure result (v = ∞) stays finite."""
    spread = 1 + player.information * (Q**2 * player.opening_variance + math.exp(x))
    pull = math.exp(x) * (player.surprise**2 - player.information * spread) / (2 * spread**2)
    return float(pull - (x - 2 * math.log(player.opening_volatility)) / settings.tau**2)


@inline
def new_volatility(settings: Record, player: Record) -> float:
    """Step 5: the root of f, by the Illinois algorithm."""
    a = 2 * math.log(player.opening_volatility)
    f_a = _f(settings, player, a)
    if f_a > 0:
        v = 1 / player.information
        excess = (player.surprise * v) ** 2 - Q**2 * player.opening_variance - v
        b = math.log(excess if 0 < excess < WILDEST**2 else WILDEST**2)
    else:
        b = a - settings.tau**2 / 2  # f's first term is above −½, so f is positive here
    f_b = _f(settings, player, b)
    if f_a * f_b > 0:
        return math.exp(b / 2)
    for _ in range(100):
        if abs(b - a) <= EPSILON or f_b == 0:
            break
        c = a + (a - b) * f_a / (f_b - f_a)
        f_c = _f(settings, player, c)
        a, f_a = (b, f_b) if f_c * f_b <= 0 else (a, f_a / 2)
        b, f_b = c, f_c
    return math.exp(b / 2)


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    now = lobby.now
    if not now.matches:
        now.first_day = math.floor(now.day)
    period = math.floor((now.day - now.first_day) / settings.period)
    closes = now.first_day + (period + 1) * settings.period
    for team in lobby.teams:
        player = lobby.players[team.start]
        if not player.matches or player.closes != closes:
            if player.matches:
                missed = max(round((closes - player.closes) / settings.period) - 1, 0)
                player.variance += missed * (player.volatility / Q) ** 2
            else:
                player.volatility = settings.volatility
            player.opening_rating, player.opening_variance = player.rating, player.variance
            player.opening_volatility, player.closes = player.volatility, closes
            player.information = player.surprise = 0.0
        team.strength, team.doubt, team.noise = player.rating, player.variance, 1 / (2 * Q**2)


@inline
def update(settings: Record, lobby: Lobby) -> None:
    for position, team in enumerate(lobby.teams):
        player = lobby.players[team.start]
        opponent = lobby.players[lobby.teams[1 - position].start]
        trust = g(opponent.opening_variance)
        expected = logistic(Q * trust * (player.opening_rating - opponent.opening_rating))
        player.information += trust**2 * expected * (1 - expected)  # 1/v
        player.surprise += trust * (2 - team.place - expected)  # Δ/v
        player.volatility = new_volatility(settings, player)
        widened = player.opening_variance + (player.volatility / Q) ** 2
        player.variance = widened / (1 + widened * Q**2 * player.information)
        player.rating = player.opening_rating + Q * player.variance * player.surprise


@dataclass(frozen=True, kw_only=True)
class Glicko2(System):
    """Glicko-2, for games of two solo players: ratings, deviations and volatilities by period."""

    start: float = setting(1500, "a newcomer's rating")
    deviation: float = setting(350, "a newcomer's deviation", above=0, tune=(30, 1000))
    volatility: float = setting(
        0.06, "a newcomer's volatility", least=1e-6, most=WILDEST, tune=(0.003, 0.3)
    )
    tau: float = setting(0.5, "how freely a volatility changes", least=0.001, most=5)
    period: float = setting(7, "days in a rating period", least=0.001)
    sharpness: float = sharpness_setting()

    key = "glicko2"
    duels_only = True
    player_fields = (
        *("volatility", "opening_rating", "opening_variance", "opening_volatility"),
        *("closes", "information", "surprise"),
    )
    pool_fields = ("first_day",)
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.start, self.deviation

    def _aged(self, pool: Records, days: Floats) -> Floats:
        since = np.nan_to_num(pool["day"] + days - pool["closes"])
        missed = np.floor(np.maximum(since, 0) / self.period + 1e-9)
        return np.asarray(pool["variance"] + missed * (pool["volatility"] / Q) ** 2)
