"""The Renju International Federation's Elo, as section 2 of Hao Tianyi's article describes it.

Games of one event are all rated from the `opening` ratings. `rating` is what it would be if the
event ended now. Either is NaN while the player is provisional.
"""

import math
from dataclasses import dataclass

import numpy as np

from placings.engine import Model
from placings.engine.lobby import Lobby
from placings.engine.settings import setting, sharpness_setting
from placings.engine.state import State
from placings.engine.validation import runs_away
from placings.errors import note
from placings.forecast.pairs import logistic
from placings.kernels import Record, Records, inline
from placings.log import MatchLog
from placings.ratings.system import System
from placings.systems.glicko import Q

GAMES, POINTS = 10, 3  # against established players, to become one


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    now = lobby.now
    event = now.event % 2**52  # few enough digits for a float field to hold exactly
    if not now.matches:
        now.first_event = event
    established = True
    for player in lobby.players:
        if not player.matches and not now.seeded and event == now.first_event:
            player.rating = settings.start
        if not player.matches or player.event != event:
            player.opening, player.event = player.rating, event
        established &= not math.isnan(player.opening)
    for team in lobby.teams:
        team.strength = lobby.players[team.start].opening if established else settings.start
        team.doubt, team.noise = 0.0, 1 / (2 * Q**2)


@inline
def update(settings: Record, lobby: Lobby) -> None:
    for position, team in enumerate(lobby.teams):
        player = lobby.players[team.start]
        opponent = lobby.players[lobby.teams[1 - position].start]
        if math.isnan(opponent.opening):
            continue
        score = 2 - team.place
        if math.isnan(player.opening):
            player.games += 1
            player.points += score
            player.opposition += opponent.opening
            if player.games >= GAMES and player.points >= POINTS:
                wins_less_losses = 2 * player.points - player.games
                player.rating = (player.opposition + 400 * wins_less_losses) / player.games
        else:
            expected = logistic(Q * (player.opening - opponent.opening))
            player.rating += settings.k * (score - expected)


class _Model(Model):
    def pull(self, players: Records, kept: float) -> None:
        super().pull(players, kept)
        players["event"] = math.nan  # so the next game is rated from the pulled rating

    def prepared(self, start: State) -> State:
        start.now["seeded"] = len(start.pool) > 0
        return start

    def review(self, state: State, log: MatchLog) -> None:
        super().review(state, log)
        if runs_away(state.pool, "opening"):
            note(
                "rif-elo's ratings have run away, as they do when players have very many games in "
                "one rating period, which is an event or else a day. Split it, or lower `k`."
            )
        provisional = int(np.isnan(state.pool["rating"]).sum())
        if provisional > len(state.pool) / 2:
            note(
                f"rif-elo has no rating for {provisional:,} of {len(state.pool):,} players, who "
                f"lack {GAMES} games and {POINTS} points against established ones. "
                "Starting ratings (--initial) establish more."
            )


@dataclass(frozen=True, kw_only=True)
class RifElo(System, model=_Model):
    """Classical Elo for two solo players, by event, with no rating for provisional players."""

    k: float = setting(32, "points at stake in a game", least=0, tune=(2, 200))
    start: float = setting(1900, "the rating of those in the first event, if none are given")
    sharpness: float = sharpness_setting()

    key = "rif-elo"
    duels_only = True
    uses = ("event",)
    player_fields = ("opening", "event", "games", "points", "opposition")
    pool_fields = ("first_event", "seeded")
    expect, update = expect, update
