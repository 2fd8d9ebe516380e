"""Where newcomers start, and how their results move the start of those who come after them.

A newcomer's skill is the *newcomers' mean*, plus what their company suggests, plus a normal error
of `deviation`. That mean is an unknown like any rating: it wanders, and results move it. Its clock
is the turnover of the pool, so that one setting suits a club and a game of millions.
"""

import math

from placings.engine.lobby import Lobby
from placings.kernels import Record, fused, inline
from placings.systems.royale.smoother.arrivals import heard_of
from placings.systems.royale.smoother.messages import hear_later, message_row

NEWCOMER_FIELDS = (
    "arrival",  # how many newcomers came before this one
    "entry_mean",  # the newcomers' mean that they started from
    "untested",  # the share of an error in that mean that is still in their rating
)
POOL_FIELDS = (
    "seeded",  # 1 if the pool began from starting ratings
    "arrivals",
    "entry_mean",  # the newcomers' mean, less the setting `start` and less `progressed`
    "entry_variance",
    "progressed",  # what the setting `progress` has added to that mean
    "lobbies",  # how many have had a known player; the next two are means over the recent ones
    "lobby_level",  # the known players' rating
    "seniority",  # how many newcomers have come since a known player did, counting that player
)
# A judgement: enough to even out single lobbies, and few enough to keep up with a young pool.
_RECENT_LOBBIES = 100
_FORGOTTEN = 1e-9  # a smaller share changes nothing, and would in time be a slow, subnormal float


@inline
def follow_pool(lobby: Lobby, known: float, rating: float, arrival: float) -> float:
    """Take a lobby into the recent ones, given its `known` players and their two sums.

    Returns their mean rating, or NaN.
    """
    if not known:
        return math.nan
    now, level = lobby.now, rating / known
    now.lobbies += 1
    rate = 1 / min(now.lobbies, _RECENT_LOBBIES)
    now.lobby_level += rate * (level - now.lobby_level)
    now.seniority += rate * (now.arrivals - arrival / known - now.seniority)
    return level


@inline
def place_newcomers(settings: Record, lobby: Lobby, level: float) -> None:
    """Give each newcomer a rating. `level` is that of the lobby's known players, or NaN."""
    now = lobby.now
    newcomers = wandered = lobby_lead = 0.0
    for seat in lobby.stats:
        newcomers += seat.new
    arrival = now.arrivals + (newcomers - 1) / 2  # they share it, so that their order is no matter
    if not math.isnan(level):  # a lobby with only newcomers cannot show that their mean has moved
        # Those who play are on average half way through their stay, so the pool is replaced by
        # about twice as many newcomers as have come since they did.
        turnover = newcomers / (2 * now.seniority + 1)
        wandered = turnover * settings.intake**2
        now.entry_variance += wandered
        now.progressed += turnover * settings.progress
        lobby_lead = level - now.lobby_level
    in_this_lobby = settings.start + now.progressed + settings.lobby * lobby_lead
    for team in lobby.teams:
        expected = math.nan  # until the team turns out to have a newcomer
        for number in range(team.start, team.stop):
            if lobby.stats[number].new:
                if math.isnan(expected):
                    expected = in_this_lobby + settings.mates * _mates_lead(lobby, team, level)
                _place(settings, lobby, number, expected, wandered)
                lobby.players[number].arrival = arrival
                wandered = 0.0  # the lobby's other newcomers arrive at the same moment


@inline
def _mates_lead(lobby: Lobby, team: Record, level: float) -> float:
    """How far a team's known players are ahead of the lobby's; 0 if it has none."""
    total = known = 0.0
    for number in range(team.start, team.stop):
        seat = lobby.stats[number]
        if seat.known:
            total += seat.rating
            known += 1
    return total / known - level if known else 0.0


@inline
def _place(settings: Record, lobby: Lobby, number: int, expected: float, wandered: float) -> None:
    """Start the player in this seat at `expected` plus the newcomers' mean."""
    now, player, seat = lobby.now, lobby.players[number], lobby.stats[number]
    smoothing = len(lobby.own.messages) > 0
    mean, doubt = now.entry_mean, now.entry_variance
    if smoothing:
        arrival = lobby.own.arrivals[int(now.arrivals) - lobby.own.first_arrival]
        mean, doubt = heard_of(arrival, lobby.first + number, expected, wandered, mean, doubt)
    player.covariance = player.form_variance = settings.form_variance
    seat.rating = player.rating = expected + mean
    seat.variance = player.variance = doubt + settings.deviation**2 + settings.form_variance
    player.promise = 1.0
    player.entry_mean = mean
    player.untested = 1.0
    now.arrivals += 1
    if smoothing:
        # A newcomer is the mean, aged: with all their form new, and their own error for a wander.
        message = lobby.own.messages[message_row(lobby, number)]
        hear_later(player, seat, message, 1.0, settings.deviation**2, 0.0)


@fused
def tell_entry_mean(now: Record, player: Record, seat: Record) -> tuple[float, float]:
    """What a seat's step says of the newcomers' mean, as far as the rating still rests on it.

    This is the second stage of Friedland's (1969) filter for a shared unknown. It comes before the
    player takes the step, and returns a precision and a pull.
    """
    if not player.untested:
        return 0.0, 0.0
    precision = player.untested**2 * seat.curvature
    # The step was taken at the mean of the player's arrival, and the mean has moved since.
    pull = player.untested * seat.gradient + precision * (player.entry_mean - now.entry_mean)
    player.untested *= 1 - player.variance * seat.curvature
    if player.untested < _FORGOTTEN:
        player.untested = 0.0
    return precision, pull


@inline
def learn_entry_mean(now: Record, precision: float, pull: float) -> None:
    """Take in all that a match has told. That moves no rating: it serves only later newcomers."""
    now.entry_variance /= 1 + now.entry_variance * precision
    now.entry_mean += now.entry_variance * pull
