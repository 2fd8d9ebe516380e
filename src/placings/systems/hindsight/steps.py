"""The forward sweep. Each match is weighed at the ratings that all other matches give.

With no messages from later matches it is a filter, which is how live ratings go on.
"""

import math

from placings.engine.lobby import Lobby
from placings.forecast.pairs import LOGISTIC_DOUBT
from placings.kernels import Floats, Record, inline, inline_apart
from placings.systems.hindsight.messages import FADED, GAINED, RATING, VARIANCE, WANDERED, cavity
from placings.systems.hindsight.newton import step_teams
from placings.systems.royale import evidence, prior
from placings.systems.royale.offsets import add_offsets, learn_offsets, seat_bots
from placings.systems.royale.participation import discount, weigh_members
from placings.systems.royale.prior import CENTRE, SCALE
from placings.systems.royale.studio import PRECISION, WEIGHTED_MEAN

# A lobby's skill is the mean of its known players, with all their practice. The pool keeps three
# means of it.
LEVEL_FIELDS = (
    "recent",  # over about the last `_RECENT_MATCHES`
    "era",  # over about the last `_ERA_DAYS`
    "ever",
    "measured",  # the number of lobbies behind `ever`
    "era_weight",  # the number behind `era`, in which old ones have faded
    "measured_on",  # the day of the last
)
# Both spans are judgements: enough matches to even out single lobbies, and enough days to even out
# a year's round of strong and weak events.
_RECENT_MATCHES = 100
_ERA_DAYS = 1000
# Newcomers start this much lower for each point by which the era's level is above that of all time.
# It is a judgement, made so that Formula 1's peaks of different decades come out comparable. The
# price is that a pool that really improves is held down too.
_ANCHOR = 4.0


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    """Age the known players, place the new ones, let later matches speak, and form the teams."""
    messages = lobby.own.messages
    any_new = prior.take_seats(lobby)
    seat_bots(lobby, lobby.own.studio)
    total_skill = known = 0.0
    for number in range(len(lobby.players)):
        player, seat = lobby.players[number], lobby.stats[number]
        faded = wandered = gained = 0.0
        if not math.isnan(player.day):
            faded, wandered = prior.age(settings, player, prior.idle_days(lobby, player))
            gained = seat.humans * player.promise * settings.practice
            player.rating += gained
            player.promise -= gained
        seat.rating = player.rating
        seat.variance = player.variance
        if len(messages) > 0 and not seat.new:
            message = messages[lobby.first + number]
            cavity(player, message, seat)
            message[FADED] = faded
            message[WANDERED] = wandered
            message[GAINED] = gained
        if seat.known:
            total_skill = total_skill + seat.rating + player.promise
            known += 1

    skill = math.nan
    if known:
        skill = total_skill / known
        _follow_level(lobby.now, skill)
    if any_new:
        _place_newcomers(settings, lobby, skill)
    add_offsets(lobby, lobby.own.studio)
    prior.form_teams(settings, lobby, blur=1.0)


@inline
def _follow_level(now: Record, skill: float) -> None:
    """Take one lobby's skill into the means of `LEVEL_FIELDS`."""
    kept = math.exp(-max(now.day - now.measured_on, 0.0) / _ERA_DAYS) if now.timed else 1.0
    now.measured += 1
    now.era_weight = now.era_weight * kept + 1
    now.measured_on = now.day
    now.recent += (skill - now.recent) / min(now.measured, _RECENT_MATCHES)
    now.era += (skill - now.era) / now.era_weight
    now.ever += (skill - now.ever) / now.measured


@inline
def _place_newcomers(settings: Record, lobby: Lobby, skill: float) -> None:
    """Start the newcomers, given the lobby's `skill` or NaN, and let their later matches speak.

    A newcomer shares in their lobby's lead over the pool, but not in the pool's own level. So every
    era's newcomers start alike, and the level has nothing to climb by.
    """
    now = lobby.now
    risen = max(now.era - now.ever, 0.0)
    start = CENTRE - settings.growth - _ANCHOR * risen
    variance = settings.deviation**2
    if not math.isnan(skill):
        # The setting `lobby` is a correlation, so it explains the share `lobby`² of the variance.
        start += settings.lobby * (skill - now.recent)
        variance *= 1 - settings.lobby**2
    # Half the handicap is given back, so that it counts as handicap × (settled − ½).
    start += settings.handicap / 2
    level = prior.mean_of_known(lobby, 0, len(lobby.players), otherwise=0.0)
    prior.place_newcomers(settings, lobby, level, start, variance)

    if len(lobby.own.messages) > 0:
        for number in range(len(lobby.players)):
            player, seat = lobby.players[number], lobby.stats[number]
            if seat.new:
                message = lobby.own.messages[lobby.first + number]
                cavity(player, message, seat)
                message[FADED] = message[WANDERED] = message[GAINED] = 0.0


@inline_apart
def update(settings: Record, lobby: Lobby) -> None:
    """Take the teams' step, and pass it on to the players and to their sites."""
    weigh_members(lobby, lobby.own.studio)
    level, variance = evidence.mean_team(lobby)
    # This is Glicko's g for the doubt about opponents. The joint step allows for the doubt about
    # their mean already, which is 1/(n − 1) of it, so between two teams none is left.
    variance *= (len(lobby.teams) - 2) / (len(lobby.teams) - 1)
    g = 1 / math.sqrt(1 + LOGISTIC_DOUBT * variance / SCALE**2)
    step_teams(settings, lobby, level, g)
    evidence.share_out(lobby)
    discount(settings, lobby, g, lobby.own.studio)
    learn_offsets(lobby, lobby.own.studio)

    messages = lobby.own.messages
    for number in range(len(lobby.players)):
        player, seat = lobby.players[number], lobby.stats[number]
        gradient = seat.gradient
        curvature = seat.curvature
        if len(messages) > 0:
            row = lobby.first + number
            gradient, curvature = _leave_site(
                player, messages[row], lobby.own.sites[row], gradient, curvature
            )
        evidence.learn(player, gradient, curvature)


@inline
def _leave_site(
    player: Record, message: Floats, site: Floats, gradient: float, curvature: float
) -> tuple[float, float]:
    """Take a step from the cavity in `message`, and store the `site` that would cause that step.

    Returns the step that this site causes in `player`, who knows only of earlier matches.
    """
    rating = message[RATING]
    variance = message[VARIANCE]
    left = 1 - variance * curvature
    message[RATING] = rating + variance * gradient
    message[VARIANCE] = variance * left

    # The site is a parabola with this slope at the cavity's rating.
    slope = gradient / left
    precision = curvature / left
    site[PRECISION] = precision * SCALE**2
    site[WEIGHTED_MEAN] = (slope + precision * (rating - CENTRE)) * SCALE

    kept = 1 / (1 + player.variance * precision)
    return (slope + precision * (rating - player.rating)) * kept, precision * kept
