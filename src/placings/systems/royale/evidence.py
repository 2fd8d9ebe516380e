"""What the finishing order tells, and how a match's evidence becomes a step for each player.

Each kind of evidence adds the log likelihood's gradient and curvature (minus its second derivative)
to a team or to a seat, for a rating measured in units of `SCALE`.

The same two fields then hold a *step*, in points: it moves a rating of variance v by v × gradient,
and takes v² × curvature off v.
"""

from placings.engine.lobby import Lobby
from placings.engine.plackett_luce import add_derivatives
from placings.kernels import Record, inline
from placings.kernels.exponential import exp
from placings.systems.royale.prior import SCALE

# Odds of e¹⁰⁰ to 1 are as good as certain, and a float holds their squares and those of their sums.
_MOST_LOG_ODDS = 100.0
# `settled` follows about this many matches. It is a judgement: enough to even out single lobbies,
# and few enough to notice soon that a log's opening is over.
_SETTLED_MATCHES = 100


@inline
def mean_team(lobby: Lobby) -> tuple[float, float]:
    """The lobby's level, which is its teams' mean strength, and their mean variance."""
    level = variance = 0.0
    for team in lobby.teams:
        level += team.strength
        variance += team.variance
    return level / len(lobby.teams), variance / len(lobby.teams)


@inline
def log_odds(strength: float, level: float, per_point: float) -> float:
    """A team's log-odds against a team at the lobby's `level`."""
    return min(max((strength - level) * per_point, -_MOST_LOG_ODDS), _MOST_LOG_ODDS)


@inline
def see_order(settings: Record, lobby: Lobby, level: float, g: float) -> None:
    """Set each team's evidence from the order, with its lead over `level` shrunk by Glicko's `g`.

    The likelihood blends two Plackett-Luce models: a race, in which winners are picked first, and
    an elimination, in which losers drop out first.
    """
    teams = lobby.teams
    for team in teams:
        team.odds = exp(log_odds(team.strength, level, g / SCALE))
        team.gradient = team.curvature = 0.0
    race = settings.race if len(teams) > 2 else 1.0  # for two teams both models are the same
    # The log-odds are g × strength, so the gradient takes one factor of g and the curvature two.
    weight = settings.places * g

    # `[::1]` has the type of `[::-1]`, so that numba compiles `add_derivatives` once for both.
    race_weight = weight * race
    add_derivatives(teams[::1], race_weight, g * race_weight, rescaled=False)

    if race < 1:
        # An elimination is a race to the bottom: from last place up, with the odds turned over.
        for team in teams:
            team.odds = 1 / team.odds
        elimination_weight = weight * (1 - race)
        add_derivatives(teams[::-1], -elimination_weight, g * elimination_weight, rescaled=False)


@inline
def share_out(lobby: Lobby) -> None:
    """Give each seat its step: its share of the team's, and then one from its own evidence.

    The same pass over the seats counts the newcomers, and so brings `now.settled` up to date.
    """
    now = lobby.now
    per_point = now.weight / SCALE
    per_square = now.weight / SCALE**2
    newcomers = 0.0
    for team in lobby.teams:
        for number in range(team.start, team.stop):
            seat = lobby.stats[number]
            share = seat.presence * team.per_member
            gradient = share * team.gradient
            curvature = share * share * team.curvature
            if seat.curvature > 0:
                # These are the shares of the seat's variance that the steps leave.
                after_team = 1 - seat.variance * curvature
                after_both = after_team / (
                    1 + after_team * seat.variance * seat.curvature * per_square
                )
                gradient += after_both * seat.gradient * per_point
                curvature += after_both * after_team * seat.curvature * per_square
            seat.gradient = gradient
            seat.curvature = curvature
            newcomers += seat.new

    # At the first rate the nth match has the weight n in the mean, so a log's opening soon fades.
    rate = max(2 / (now.matches + 2), 1 / _SETTLED_MATCHES)
    not_new = 1 - newcomers / len(lobby.players)
    now.settled += rate * (not_new - now.settled)


@inline
def learn(player: Record, gradient: float, curvature: float) -> None:
    """The Kalman update of skill and form, from a step for their sum."""
    variance = player.variance
    covariance = player.covariance
    player.rating += variance * gradient
    player.form += covariance * gradient
    player.variance -= variance * variance * curvature
    player.covariance -= variance * covariance * curvature
    player.form_variance -= covariance * covariance * curvature
