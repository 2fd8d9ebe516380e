"""Glicko-2, from Glickman's note "Example of the Glicko-2 system" (2013).

With μ = q × rating and φ = q × deviation, and every value taken at the start of the period:

    E_j = 1/(1 + exp(−g_j (μ − μ_j)))
    1/v = Σ g_j² E_j (1 − E_j)          Δ = v Σ g_j (s_j − E_j)
    σ′ = exp(x/2), where f(x) = eˣ (Δ² − φ² − v − eˣ) / (2 (φ² + v + eˣ)²) − (x − ln σ²)/τ² = 0
    1/φ′² = 1/(φ² + σ′²) + 1/v          μ′ = μ + φ′² Δ/v

A player's record holds their values at the start of their latest rating period and that period's
sums. `rating`, `variance` and `volatility` are what they would be if the period closed now.

A period is one step, which overshoots if it holds very many games. So unless `period` is given, our
choice is a week that ends early for a very busy player, whenever it has moved their rating far.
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
from placings.systems.glicko import ELO_NOISE, Q, g

EPSILON = 1e-6  # Glickman's tolerance on ln σ²
# The cap on volatility is a judgement. It is a newcomer's whole deviation, about 350 points, in one
# period. Past it, upsets feed on themselves.
WILDEST = 2.0
_WEEK = 7.0  # days; it suits a club that meets weekly
# Judgements. So many games leave whole a week with two blitz tournaments, and a move of so many
# points changes a chance by 7% at most, so that the period's expected scores still hold.
_BUSY_WEEK, _LONGEST_MOVE = 30, 50
_SHORTEST_PERIOD = 0.001  # days; it keeps the count of periods in reach of a float
_MOST_STEPS = 1000  # far more than the root needs; the bound only rules out an endless loop
_LEAST_INFORMATION = 1e-50  # keeps v and its square finite when every result was certain
_HAIR = 1e-9  # more than the rounding in a count of days or periods, and too little to matter


@inline
def _f(settings: Record, player: Record, x: float) -> float:
    """Glickman's f, with Δ and v multiplied out so that a sure result (v = ∞) stays finite."""
    spread = 1 + player.information * (Q**2 * player.opening_variance + math.exp(x))
    evidence = math.exp(x) * (player.surprise**2 - player.information * spread) / (2 * spread**2)
    prior = (x - 2 * math.log(player.opening_volatility)) / settings.tau**2
    return float(evidence - prior)


@inline
def new_volatility(settings: Record, player: Record) -> float:
    """Step 5: the root of f, by the Illinois algorithm.

    The root lies between `a` and `b`, and `c` is where the line through f(a) and f(b) meets 0.
    """
    a = 2 * math.log(player.opening_volatility)
    f_a = _f(settings, player, a)
    if f_a > 0:
        # f can have three roots. From Glickman's own bracket, his steps find the first.
        v = 1 / max(player.information, _LEAST_INFORMATION)
        delta = player.surprise * v
        b = math.log(delta**2 - Q**2 * player.opening_variance - v)
    else:
        b = a - settings.tau**2 / 2  # f's first term is above −½, so f is positive here
    f_b = _f(settings, player, b)
    for _ in range(_MOST_STEPS):
        if abs(b - a) <= EPSILON or f_b == 0:
            break
        c = a + (a - b) * f_a / (f_b - f_a)
        f_c = _f(settings, player, c)
        if f_c * f_b <= 0:
            a, f_a = b, f_b
        else:
            f_a /= 2
        b, f_b = c, f_c
    return min(math.exp(b / 2), WILDEST)


@inline
def _open_period(settings: Record, player: Record, closes: float) -> None:
    """Begin the period that ends on the day `closes`. Each one missed adds σ² to φ²."""
    if player.matches:
        missed = max(round((closes - player.closes) / settings.days) - 1, 0)
        grown = player.variance + missed * (player.volatility / Q) ** 2
        capped = min(grown, settings.deviation**2)
        player.variance = max(capped, player.variance)
    elif not player.volatility:
        player.volatility = settings.volatility
    player.opening_rating = player.rating
    player.opening_variance = player.variance
    player.opening_volatility = player.volatility
    player.closes = closes
    player.information = player.surprise = 0.0


@inline
def _ends_early(settings: Record, player: Record) -> bool:
    moved = abs(player.rating - player.opening_rating)
    return bool(not settings.period and player.games >= _BUSY_WEEK and moved > _LONGEST_MOVE)


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    now = lobby.now
    if not now.matches:
        now.first_day = math.floor(now.day)
    period = math.floor((now.day - now.first_day) / settings.days)
    closes = now.first_day + (period + 1) * settings.days
    for team in lobby.teams:
        player = lobby.players[team.start]
        if not player.matches or player.closes != closes:
            player.games = 0.0
            _open_period(settings, player, closes)
        elif _ends_early(settings, player):
            _open_period(settings, player, closes)
        team.strength = player.rating
        team.doubt = player.variance
        team.noise = ELO_NOISE


@inline
def update(settings: Record, lobby: Lobby) -> None:
    """Add the game to the period's sums, and work out the values that the period would close on."""
    for position, team in enumerate(lobby.teams):
        player = lobby.players[team.start]
        opponent = lobby.players[lobby.teams[1 - position].start]
        score = 2 - team.place  # the places 1, 1½ and 2 score 1, ½ and 0
        trust = g(opponent.opening_variance)
        expected = logistic(Q * trust * (player.opening_rating - opponent.opening_rating))
        player.games += 1
        player.information += trust**2 * expected * (1 - expected)
        player.surprise += trust * (score - expected)

        player.volatility = new_volatility(settings, player)
        widened = player.opening_variance + (player.volatility / Q) ** 2
        player.variance = widened / (1 + widened * Q**2 * player.information)
        player.rating = player.opening_rating + Q * player.variance * player.surprise


class _Model(Model):
    entry_setting = "start"
    listed = ("volatility",)

    def pull(self, players: Records, kept: float) -> None:
        super().pull(players, kept)
        players["closes"] -= _HAIR  # so the next game opens a period, from the pulled rating

    def aged(self, pool: Records, days: Floats) -> Floats:
        since_closing = np.nan_to_num(pool["day"] + days - pool["closes"])
        missed = np.floor(np.maximum(since_closing, 0) / self.system.constants()["days"] + _HAIR)
        grown = pool["variance"] + missed * (pool["volatility"] / Q) ** 2
        capped = np.minimum(grown, self.system.deviation**2)
        return np.asarray(np.maximum(capped, pool["variance"]))

    def prepared(self, start: State) -> State:
        volatility = start.pool["volatility"]
        volatility[volatility == 0] = self.system.volatility
        odd = np.flatnonzero((volatility < 0) | (volatility > WILDEST))
        if len(odd):
            raise PlacingsError(
                f"{start.players['player'][int(odd[0])]!r} has the starting volatility "
                f"{volatility[odd[0]]:g}. Give one from 0 to {WILDEST:g}, such as 0.06."
            )
        return start

    def review(self, state: State, log: MatchLog) -> None:
        super().review(state, log)
        if not self.system.period:
            return
        if (state.pool["volatility"] >= WILDEST).any() or runs_away(state.pool, "opening_rating"):
            note(
                "glicko2's ratings have run away, as they do when players have very many games in "
                f"one rating period. Set a shorter `period` than {self.system.period:g} days, or "
                "period=0 for a week that ends early where it must."
            )


@dataclass(frozen=True, kw_only=True)
class Glicko2(System, model=_Model):
    """Glicko-2, for games of two solo players: ratings, deviations and volatilities by period."""

    # `start` and `deviation` are Glicko's, and `volatility` and `tau` those of Glickman's example.
    # The rest are judgements: the limits keep ln σ² and 1/τ² in reach of a float, and the ranges
    # lie widely around the defaults.
    start: float = setting(1500, "a newcomer's rating")
    deviation: float = setting(350, "a newcomer's deviation", above=0, tune=(30, 1000))
    volatility: float = setting(
        0.06, "a newcomer's volatility", least=1e-6, most=WILDEST, tune=(0.003, 0.3)
    )
    tau: float = setting(0.5, "how freely a volatility changes", least=0.001, most=5)
    period: float = setting(
        0, "days in a rating period; 0 for a week, cut short for the very busy", least=0
    )
    sharpness: float = sharpness_setting()

    key = "glicko2"
    duels_only = True
    player_fields = (
        "volatility",
        "opening_rating",
        "opening_variance",
        "opening_volatility",
        "closes",  # the day on which the player's latest period ends
        "games",  # in the days of that period, also before it ended early
        "information",  # 1/v, over that period's games so far
        "surprise",  # Δ/v, over the same games
    )
    pool_fields = ("first_day",)
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.start, self.deviation

    def constants(self) -> dict[str, float]:
        return {"days": max(self.period, _SHORTEST_PERIOD) if self.period else _WEEK}
