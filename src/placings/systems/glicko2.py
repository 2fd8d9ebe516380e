"""Glicko-2, from Glickman's note "Example of the Glicko-2 system" (2013).

A player's record holds their values at the start of their latest rating period and that period's
sums. `rating`, `variance` and `volatility` are what they would be if the period closed now.
"""

import math
from dataclasses import dataclass

import numpy as np

from placings.engine import Model
from placings.engine.lobby import Lobby
from placings.engine.settings import setting, sharpness_setting
from placings.engine.state import State
from placings.engine.validation import runs_away
from placings.errors import PlacingsError, note
from placings.forecast.pairs import logistic
from placings.kernels import Floats, Record, Records, inline
from placings.log import MatchLog
from placings.ratings.system import System
from placings.systems.glicko import Q, g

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
        # f can have three roots. From Glickman's own bracket, his steps find the first.
        v = 1 / max(player.information, 1e-50)
        b = math.log((player.surprise * v) ** 2 - Q**2 * player.opening_variance - v)
    else:
        b = a - settings.tau**2 / 2  # f's first term is above −½, so f is positive here
    f_b = _f(settings, player, b)
    for _ in range(1000):
        if abs(b - a) <= EPSILON or f_b == 0:
            break
        c = a + (a - b) * f_a / (f_b - f_a)
        f_c = _f(settings, player, c)
        a, f_a = (b, f_b) if f_c * f_b <= 0 else (a, f_a / 2)
        b, f_b = c, f_c
    return min(math.exp(b / 2), WILDEST)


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
                grown = player.variance + missed * (player.volatility / Q) ** 2
                player.variance = max(min(grown, settings.deviation**2), player.variance)
            elif not player.volatility:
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


class _Model(Model):
    listed = ("volatility",)

    def pull(self, players: Records, kept: float) -> None:
        super().pull(players, kept)
        players["closes"] -= 1e-9  # so the next game opens a period, from the pulled rating

    def aged(self, pool: Records, days: Floats) -> Floats:
        since = np.nan_to_num(pool["day"] + days - pool["closes"])
        missed = np.floor(np.maximum(since, 0) / self.system.period + 1e-9)
        grown = pool["variance"] + missed * (pool["volatility"] / Q) ** 2
        return np.asarray(np.maximum(np.minimum(grown, self.system.deviation**2), pool["variance"]))

    def prepared(self, start: State) -> State:
        volatility = start.pool["volatility"]
        volatility[volatility == 0] = self.system.volatility
        if len(odd := np.flatnonzero((volatility < 0) | (volatility > WILDEST))):
            raise PlacingsError(
                f"{start.players['player'][int(odd[0])]!r} has the starting volatility "
                f"{volatility[odd[0]]:g}. Give one from 0 to {WILDEST:g}, such as 0.06."
            )
        return start

    def review(self, state: State, log: MatchLog) -> None:
        super().review(state, log)
        if (state.pool["volatility"] >= WILDEST).any() or runs_away(state.pool, "opening_rating"):
            note(
                "glicko2's ratings have run away, as they do when players have very many games in "
                f"one rating period. Set a shorter `period` than {self.system.period:g} days."
            )


@dataclass(frozen=True, kw_only=True)
class Glicko2(System, model=_Model):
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
