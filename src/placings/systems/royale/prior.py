"""What royale believes before a match: how ratings age, where newcomers start, what a team is.

A rating is lasting skill plus passing form. `rating` and `variance` are those of the sum, and
`covariance` is that of the sum with the form.
"""

import math

from placings.kernels import inline
from placings.systems.lobby import Lobby, Record, members, team_sums

CENTRE = 1500.0  # where a log's first players stand, on average, after `_REGULAR` matches
_REGULAR = 100
SCALE = 400 / math.log(10)  # a lead of this many points gives odds of e to 1
YEAR = 365.25


@inline
def _age(settings: Record, player: Record, days: float) -> None:
    """Skill wanders, form fades and is renewed, and practice pays off."""
    if days > 0:
        faded = -math.expm1(-days / settings.form_days)
        renewed = settings.form**2 * faded * (2 - faded)
        player.rating -= faded * player.form
        player.variance += faded * (faded * player.form_variance - 2 * player.covariance)
        player.variance += renewed + settings.drift**2 * days / YEAR
        player.covariance = (1 - faded) * (player.covariance - faded * player.form_variance)
        player.covariance += renewed
        player.form *= 1 - faded
        player.form_variance = (1 - faded) ** 2 * player.form_variance + renewed
    player.variance += settings.churn**2
    gained = player.promise / (settings.growth_matches + player.matches)
    player.rating += gained
    player.promise -= gained


@inline
def _mean_of_known(lobby: Lobby, start: int, stop: int, otherwise: float) -> float:
    """The mean rating of the players in these seats who are not new."""
    total, known = 0.0, 0
    for seat in range(start, stop):
        if not lobby.stats[seat].new:
            total, known = total + lobby.players[seat].rating, known + 1
    return total / known if known else otherwise


@inline
def _place_newcomers(settings: Record, lobby: Lobby) -> None:
    """A newcomer resembles their lobby and their teammates, and has practice still to come.

    When a log begins everybody is new to it, though not to the game. So the handicap counts only
    as far as the pool has `settled`: the recent share of players who were not new.
    """
    base = CENTRE - settings.growth * _REGULAR / (_REGULAR + settings.growth_matches)
    level = _mean_of_known(lobby, 0, len(lobby.players), base)
    start = base + settings.lobby * (level - base) - lobby.now.settled * settings.handicap
    for team in lobby.teams:
        mates = _mean_of_known(lobby, team.start, team.stop, level)
        for seat, player in enumerate(members(lobby, team), team.start):
            if lobby.stats[seat].new:
                player.rating = start + settings.mates * (mates - level)
                player.variance = settings.deviation**2 + settings.form**2
                player.covariance = player.form_variance = settings.form**2
                player.promise = settings.growth


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    newcomers = False
    for seat, player in enumerate(lobby.players):
        lobby.stats[seat].new = math.isnan(player.rating)
        newcomers |= math.isnan(player.rating)
        if player.matches:
            # Without times, each of a player's matches counts as one day after their last.
            _age(settings, player, lobby.now.day - player.day if lobby.now.timed else 1.0)
    if newcomers:
        _place_newcomers(settings, lobby)
    largest, blur = 0, math.exp(-2 * lobby.now.log_sharpness)
    for team in lobby.teams:
        largest = max(largest, team.stop - team.start)
    for team in lobby.teams:
        size = team.stop - team.start
        rating, variance = team_sums(lobby, team)
        team.strength = rating / size + settings.home * team.home
        if size < largest:
            team.strength -= settings.short * math.log2(largest / size)
        team.variance = variance / size**2
        team.doubt, team.noise = blur * team.variance, blur * SCALE**2 / 2
