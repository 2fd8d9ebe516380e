"""The Renju International Federation's Elo, as section 2 of Hao Tianyi's article describes it.

A game adds k (S − E) to an established rating, where E = 1/(1 + 10^((R_B − R_A)/400)). A player who
becomes established starts at their established opponents' mean rating + 400 (W − L)/n.

Games of one event are all rated from the `opening` ratings. `rating` is what it would be if the
event ended now. Either is NaN while the player is provisional. A player's event ends when they next
play in another, so one who alternates between two events is rated at each switch.

The rules presume a list of established players. Where none is given, our choice is that all who
play are founders, established at `start`, until they have had `founding` games each on average.
By then they meet often enough to establish others, however large the pool is.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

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
from placings.systems.glicko import ELO_NOISE, Q

# By the federation's rule, it takes this much against established players to become one.
GAMES = 10
POINTS = 3
_PERFECT_LEAD = 400  # by the same rule, one who won them all starts this far above their opponents
# Fewer founders count as this many, since a few may all leave, and nobody could be established
# after that. It is a judgement, and makes the founding last for at least 100 games by default.
_FEWEST_FOUNDERS = 20
_EXACT_FLOATS = 2**52  # a float field holds any whole number below this exactly


@inline
def _is_founding(settings: Record, now: Record) -> bool:
    """Whether the founders have yet to play their games. Each game counts for two of them."""
    games_due = settings.founding * max(now.founders, _FEWEST_FOUNDERS) / 2
    return bool(not now.matches or now.matches < games_due)


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    """Open a new event for those who were in another. A provisional player's game is even."""
    now = lobby.now
    event = now.event % _EXACT_FLOATS
    if _is_founding(settings, now):
        now.founding_event = event
    admits_founders = not now.seeded and event == now.founding_event
    both_established = True
    for player in lobby.players:
        if admits_founders and not player.matches and math.isnan(player.rating):
            player.rating = settings.start
            now.founders += 1
        if not player.matches or player.event != event:
            player.opening = player.rating
            player.event = event
        both_established &= not math.isnan(player.opening)
    for team in lobby.teams:
        team.strength = lobby.players[team.start].opening if both_established else settings.start
        team.doubt = 0.0
        team.noise = ELO_NOISE


@inline
def _count_provisional_game(player: Record, opponents_rating: float, score: float) -> None:
    """Count a game against an established player, and give a first rating once it is earned."""
    player.games += 1
    player.points += score
    player.opposition += opponents_rating
    if player.games >= GAMES and player.points >= POINTS:
        wins_less_losses = 2 * player.points - player.games
        player.rating = (player.opposition + _PERFECT_LEAD * wins_less_losses) / player.games


@inline
def update(settings: Record, lobby: Lobby) -> None:
    for position, team in enumerate(lobby.teams):
        player = lobby.players[team.start]
        opponent = lobby.players[lobby.teams[1 - position].start]
        if math.isnan(opponent.opening):
            continue  # a game against a provisional player counts for nothing
        score = 2 - team.place  # the places 1, 1½ and 2 score 1, ½ and 0
        if math.isnan(player.opening):
            _count_provisional_game(player, opponent.opening, score)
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
        # Some are always provisional. Our judgement is that a majority is worth a note.
        if provisional > len(state.pool) / 2:
            note(
                f"rif-elo has no rating for {provisional:,} of {len(state.pool):,} players, who "
                f"lack {GAMES} games and {POINTS} points against established ones. "
                "To rate everybody, give them starting ratings (--initial), or use whr."
            )


@dataclass(frozen=True, kw_only=True)
class RifElo(System, model=_Model):
    """Classical Elo for two solo players, by event, with no rating for provisional players."""

    # `k` is the federation's, and its range is a judgement. `start` is our choice: it is the level
    # of the renju list, which adds 1900 to its whole-history ratings. `founding` asks as many games
    # of the founders as the federation asks of a newcomer.
    k: float = setting(32, "points at stake in a game", least=0, tune=(2, 200))
    start: float = setting(1900, "the founders' rating, where no starting ratings are given")
    founding: float = setting(
        GAMES,
        "all who play are founders until they average this many games; 0 for the first event only",
        least=0,
    )
    sharpness: float = sharpness_setting()

    key = "rif-elo"
    _if_not_stored: ClassVar[Mapping[str, float]] = {"founding": 0}
    duels_only = True
    uses = ("event",)
    player_fields = (
        "opening",  # the rating at the start of `event`
        "event",  # the player's latest
        "games",  # as a provisional player against established ones
        "points",  # from those games
        "opposition",  # the sum of the opponents' ratings in those games
    )
    pool_fields = (
        "founders",  # how many there are
        "founding_event",  # the latest whose newcomers are founders, which they are to its end
        "seeded",  # 1 if starting ratings were given, so that there are no founders
    )
    expect, update = expect, update
