"""What a lead means between two sides that can draw.

As a rule it is the odds of win against loss, and matches are learned by Davidson's model with the ν
of `forecast/draws.py`. But a federation's lead is an expected score, so its list would then be
stretched by about 1 + ν/2. A pool that began from starting ratings therefore keeps their meaning:
it learns a draw as half a win, and its chances are sharpened by that factor instead.
"""

from placings.engine.lobby import Lobby
from placings.forecast.draws import propensity_from
from placings.kernels import Record, inline

_propensity_from = inline(propensity_from)


@inline
def _propensity_so_far(settings: Record, now: Record) -> float:
    """It depends on the order of the matches, so `steady` goes without."""
    if settings.steady or not now.tally_of_draws:
        return 0.0
    return float(_propensity_from(now.tally_of_draws, now.tally_of_decisions))


@inline
def draw_propensity(settings: Record, lobby: Lobby) -> float:
    """The ν by which a match of two sides is learned. At 0, a draw counts as half a win."""
    return 0.0 if lobby.now.seeded else _propensity_so_far(settings, lobby.now)


@inline
def sharpen_chances(settings: Record, lobby: Lobby) -> None:
    """Turn an expected score into odds. Near 0, Davidson's model has the slope 1/(1 + ν/2)."""
    if lobby.now.seeded and len(lobby.teams) == 2:
        stretch = 1 + _propensity_so_far(settings, lobby.now) / 2
        for team in lobby.teams:
            team.noise /= stretch**2
