"""Elo for battle royales: section III-A of Dehpanah et al. (2021).

A team's rating μ is the sum of its members'. With N teams and C = N(N − 1)/2 pairs, team i at
place R has

    expected share  Pr = Σ_j 1/(1 + e^((μ_j − μ_i)/d)) / C
    observed share  R′ = (N − R) / C
    change          k (R′ − Pr), of which a member gets μ_member / μ_i
"""

import math
from dataclasses import dataclass

from placings.engine import Model
from placings.engine.lobby import Lobby, team_sums
from placings.engine.settings import as_text, given, setting, sharpness_setting, values_of
from placings.engine.state import State
from placings.errors import note
from placings.forecast.pairs import logistic
from placings.kernels import Record, inline
from placings.log import MatchLog
from placings.ratings.system import System

_LEAST_ODDS = 1e-300  # a little above 2e-308, below which a float loses digits
# In chess, a lead of 400 points is odds of 10 to 1. `d` is then 400 / ln 10, and 20 is the K-factor
# that FIDE gives most players.
_CHESS_LEAD, _CHESS_CHANCE = 400, "91%"
_CHESS_SETTINGS = {"k": 20, "d": 173.72}


@inline
def share_of_pairs(wins: float, teams: int) -> float:
    """A number of wins, as a share of the C pairs of a lobby."""
    return wins / (teams * (teams - 1) / 2)


@inline
def share_out(lobby: Lobby, team: Record, change: float) -> None:
    """Split a team's change by each member's part of its rating.

    That part means nothing once a rating is zero or less, and the split is then even.
    """
    members = lobby.players[team.start : team.stop]
    all_positive = True
    for player in members:
        all_positive &= player.rating > 0
    for player in members:
        part = player.rating / team.strength if all_positive else 1 / len(members)
        player.rating += change * part


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    for team in lobby.teams:
        team.strength, _ = team_sums(lobby, team)
        team.doubt = 0.0
        team.noise = settings.d**2 / 2  # so that two teams together have the scale d


@inline
def update(settings: Record, lobby: Lobby) -> None:
    teams = lobby.teams
    if len(teams) == 2 and len(lobby.players) == 2:
        underdog_odds = math.exp(-abs(teams[0].strength - teams[1].strength) / settings.d)
        if underdog_odds > _LEAST_ODDS:
            _update_game(settings, lobby, underdog_odds)
            return
    _update_lobby(settings, lobby)


@inline
def _update_game(settings: Record, lobby: Lobby, underdog_odds: float) -> None:
    """`_update_lobby` for two players, to the same last digit. A fit of games takes 28% less."""
    one, two = lobby.teams[0], lobby.teams[1]
    # The favourite has odds of 1. `max` spares the processor a guess at who that is.
    one.odds = max(underdog_odds, 1.0 * (one.strength >= two.strength))
    two.odds = max(underdog_odds, 1.0 * (two.strength >= one.strength))
    one_expects = one.odds / (one.odds + two.odds)
    two_expects = two.odds / (one.odds + two.odds) - 0.5 + 0.5  # rounded as a lobby's sum is
    lobby.players[one.start].rating += settings.k * (2 - one.place - one_expects)
    lobby.players[two.start].rating += settings.k * (2 - two.place - two_expects)


@inline
def _update_lobby(settings: Record, lobby: Lobby) -> None:
    teams = lobby.teams
    best = -math.inf
    for team in teams:
        best = max(best, team.strength)
    # Odds take one exponential a team instead of one a pair, but serve only if none underflows.
    odds_serve = True
    for team in teams:
        team.odds = math.exp((team.strength - best) / settings.d)
        odds_serve &= team.odds > _LEAST_ODDS

    for team in teams:
        # The team meets itself too, so that equal teams get the very same sum. That is half a win.
        wins = -0.5
        for other in teams:
            if odds_serve:
                wins += team.odds / (team.odds + other.odds)
            else:
                wins += logistic((team.strength - other.strength) / settings.d)
        expected_share = share_of_pairs(wins, len(teams))
        observed_share = share_of_pairs(len(teams) - team.place, len(teams))
        share_out(lobby, team, settings.k * (observed_share - expected_share))


class _Model(Model):
    entry_setting = "start"

    def review(self, state: State, log: MatchLog) -> None:
        super().review(state, log)
        is_update = state.matches > len(log) and not log.system  # whose `fit` has said it
        if log.largest[1] == 2 and not is_update:
            _note_scale(self.system, of_league=(log.system or "").startswith("elo:"))


def _note_scale(system: "Elo", of_league: bool) -> None:
    """Tell those who rate games of two, and have not chosen a scale, how to get that of chess."""
    chosen = {name: getattr(system, name) for name in sorted(given(system))}
    chance = f"{1 / (1 + math.exp(-_CHESS_LEAD * system.sharpness / system.d)):.0%}"
    if "d" in chosen or "sharpness" in chosen or chance == _CHESS_CHANCE:
        return
    usual = ",".join(f"{name}={value:g}" for name, value in (_CHESS_SETTINGS | chosen).items())
    cure = f"give --system elo:{usual}. To keep this one, give d={system.d:g}."
    if of_league:  # in which `tune` would choose a sharpness that is not given
        cure = (
            f"run `placings league tune FILE --system elo:{usual},sharpness=1`, which rates the "
            f"past anew. To keep this one, run it with --system {_spelled_out(system)}."
        )
    note(
        f"Under elo, a lead of {_CHESS_LEAD} points wins {chance} of the time, where chess players "
        f"expect {_CHESS_CHANCE}. For the usual scale, {cure}"
    )


def _spelled_out(system: "Elo") -> str:
    """With every setting given, and to every digit, so that no rating moves."""
    settings = (f"{name}={as_text(value)}" for name, value in values_of(system).items())
    return "elo:" + ",".join(settings)


@dataclass(frozen=True, kw_only=True)
class Elo(System, model=_Model):
    """Elo, for teams and lobbies too. For the usual scale of chess, give elo:k=20,d=173.72.

    A team is the sum of its members, who share its change, so the larger team is given nearly
    every chance. A lobby counts as all its pairs.
    """

    # The defaults are the paper's. The range of `k` is a judgement. It reaches so high because a
    # team's share is at most 2/N, so that in a large lobby little of `k` is at stake.
    k: float = setting(10, "points at stake in a match: the K-factor", least=0, tune=(1, 50_000))
    d: float = setting(400, "the lead for odds of e to 1; 173.72 makes 400 points 10 to 1", above=0)
    start: float = setting(1500, "a newcomer's rating")
    sharpness: float = sharpness_setting()

    key = "elo"
    team_fields = ("odds",)
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return self.start, math.nan
