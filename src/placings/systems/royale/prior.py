"""What is believed before a match: how ratings age, and what a team is.

A rating is lasting skill plus passing form. A player's `rating` and `variance` are those of the
sum, and `covariance` is that of the sum with the form. A seat's are what the player counts for in
this match, with any offsets. The seats are `lobby.stats`.
"""

import math

import numpy as np

from placings.engine.lobby import Lobby
from placings.kernels import Floats, Record, fused, inline
from placings.kernels.exponential import expm1

CENTRE = 1500.0  # the customary middle of Elo's scale
SCALE = 400 / math.log(10)  # on Elo's scale, a lead of this many points gives odds of e to 1
YEAR = 365.25  # days

_LEAST_EXPONENT = -700.0  # `expm1` holds down to this

PLAYER_FIELDS = (
    "form",
    "form_variance",
    "covariance",
    "promise",  # the share of `growth` that practice has yet to bring
)
SEAT_FIELDS = (
    "rating",
    "variance",
    "new",  # 1 for a person who has no rating yet
    "known",  # 1 for a person who has one; a bot is neither new nor known
    "humans",  # the share of the opponents who are not bots
    "presence",  # the part that the player had in the match, over the mean part in their team
    "gradient",
    "curvature",
)
TEAM_FIELDS = (
    "variance",  # of `strength`
    "per_member",  # 1 / the team's size
    "largest_part",  # that any member had in the match, where 1 is all of it
)


@inline
def informed(
    mean: float, variance: float, precision: float, weighted: float
) -> tuple[float, float]:
    """A normal belief after a message with this precision, and this precision times its mean."""
    kept = 1 / (1 + variance * precision)
    return (mean + variance * weighted) * kept, variance * kept


@inline
def take_seats(lobby: Lobby, fading: Floats) -> bool:
    """Start each seat afresh, note its idle days in `fading`, and say whether anybody is new."""
    any_new = False
    for number in range(len(lobby.players)):
        player, seat = lobby.players[number], lobby.stats[number]
        new = math.isnan(player.rating)
        seat.new = new
        seat.known = not new
        seat.humans = 1.0
        seat.presence = 1.0
        seat.gradient = seat.curvature = 0.0
        fading[number] = idle_days(lobby, player)
        any_new |= new
    return any_new


@inline
def idle_days(lobby: Lobby, player: Record) -> float:
    """The days since a player's last match. In a log without times, that is always one."""
    return float(lobby.now.day - player.day) if lobby.now.timed else 1.0


@fused
def fade(daily_fading: float, fading: Floats) -> None:
    """Turn idle days into the share of form that fades in them."""
    for number in range(len(fading)):
        exponent = fading[number] * daily_fading
        fading[number] = -expm1(exponent if exponent > _LEAST_EXPONENT else _LEAST_EXPONENT)


@fused
def age(settings: Record, player: Record, days: float, faded: float) -> tuple[float, float]:
    """Let skill wander, and let the share `faded` of form go while new form keeps up its spread.

    Returns the share of the form that faded, and the variance that the skill gained.
    """
    wandered = settings.churn_variance
    if days > 0:
        kept = 1 - faded
        renewed = settings.form_variance * faded * (2 - faded)  # which is form² (1 − kept²)
        wandered += settings.daily_variance * days

        # The rating loses faded × form, the form keeps the rest, and both gain the new form.
        form, covariance, form_variance = player.form, player.covariance, player.form_variance
        player.rating -= faded * form
        player.form = kept * form
        player.variance += faded * (faded * form_variance - 2 * covariance) + renewed
        player.covariance = kept * (covariance - faded * form_variance) + renewed
        player.form_variance = kept**2 * form_variance + renewed
    else:
        faded = 0.0
    player.variance += wandered
    return faded, wandered


@inline
def practise(settings: Record, player: Record, humans: float) -> float:
    """Add what the last match taught, by the share of people among the opponents, and return it.

    Over n matches against people, this adds up to growth × n/(n + growth_matches).
    """
    share = humans * player.promise / (settings.growth_matches + player.matches)
    gained = share * settings.growth
    player.rating += gained
    player.promise -= share
    return float(gained)


@fused
def form_teams(settings: Record, lobby: Lobby) -> None:
    """Make each team the mean of its seats, with its advantage and the cost of being short."""
    largest = np.int64(0)  # and not unsigned, as numba would then compare floats
    for team in lobby.teams:
        largest = max(largest, np.int64(team.stop - team.start))
    for team in lobby.teams:
        rating = variance = 0.0
        for number in range(team.start, team.stop):
            seat = lobby.stats[number]
            rating += seat.rating
            variance += seat.variance
        size = np.int64(team.stop - team.start)
        team.per_member = 1 / size
        team.strength = rating * team.per_member
        team.strength += settings.home * team.home + settings.stone * team.stones
        if size < largest:
            halvings = math.log2(largest * team.per_member)
            team.strength -= settings.short * halvings
        team.variance = variance * team.per_member**2
        team.doubt = team.variance
        team.noise = SCALE**2 / 2  # so that two teams together have Elo's scale
