"""The naive baseline: section III-D of Dehpanah et al. (2021)."""

import math
from dataclasses import dataclass

from placings.engine.lobby import Lobby, team_sums
from placings.kernels import Record, inline
from placings.ratings.system import System


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    """A team is the sum of its members, and a newcomer counts as having had the place N/2."""
    for player in lobby.players:
        if math.isnan(player.rating):
            player.rating = -len(lobby.teams) / 2
    for team in lobby.teams:
        team.strength, _ = team_sums(lobby, team)


@inline
def update(settings: Record, lobby: Lobby) -> None:
    for team in lobby.teams:
        for player in lobby.players[team.start : team.stop]:
            player.rating = -team.place


@dataclass(frozen=True, kw_only=True)
class PreviousRank(System):
    """Everyone repeats their last place. The rating is minus that place, so higher is better."""

    key = "previous-rank"
    expect, update = expect, update
