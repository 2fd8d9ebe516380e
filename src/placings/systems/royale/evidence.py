"""What the finishing order tells, and how a match's evidence becomes a step for each player.

Each kind of evidence adds the log likelihood's gradient and curvature (minus its second derivative)
to a team or to a seat, for a rating measured in units of `SCALE`.

The same two fields then hold a *step*, in points: it moves a rating of variance v by v × gradient,
and takes v² × curvature off v.
"""

import math

from placings.engine.lobby import Lobby
from placings.engine.plackett_luce import add_derivatives
from placings.kernels import Floats, Record, fused, inline
from placings.kernels.exponential import exp
from placings.systems.royale.draws import draw_propensity
from placings.systems.royale.prior import SCALE

# Odds of e¹⁰⁰ to 1 are as good as certain, and a float holds their squares and those of their sums.
MOST_LOG_ODDS = 100.0
_NEAR_ENOUGH = 1e-6  # in log-odds; what is left over moves a rating less than the smoother notices
_MOST_STEPS = 50  # only a guard: three are the rule


@inline
def expected_score(lead: float, propensity: float) -> tuple[float, float]:
    """What a side with a `lead` in log-odds expects, if a draw scores ½; and the chance of one.

    By Davidson's model of `forecast/draws.py`, win : draw : loss = e^(lead/2) : ν : e^(−lead/2).
    """
    lead = min(max(lead, -MOST_LOG_ODDS), MOST_LOG_ODDS)
    if not propensity:
        return 1 / (1 + exp(-lead)), 0.0
    win = exp(lead / 2)
    total = win + propensity + 1 / win
    return (win + propensity / 2) / total, propensity / total


@fused
def see_duel(settings: Record, lobby: Lobby) -> None:
    """Add the evidence from the result of two teams, in their finishing order.

    The log likelihood's gradient is the score less the expected one. Its curvature is the score's
    variance, which is expected × (1 − expected) − draw/4.

    The teams' lead is one number, so its most probable value x can be found outright, however
    unsure the ratings are: x = lead + doubt × (result − expected(x)). The evidence is the parabola
    that fits the log likelihood there. Newton's method cannot overshoot if it starts where the
    expected score is steepest, on the side of 0 that x is on.
    """
    first, second = lobby.teams[0], lobby.teams[1]
    lead = (first.strength - second.strength) / SCALE
    doubt = lobby.now.weight * settings.places * (first.variance + second.variance) / SCALE**2
    result = 0.5 if first.place == second.place else 1.0
    propensity = draw_propensity(settings, lobby)

    x, expected, draw = 0.0, 0.5, 0.0
    if propensity:
        x = math.copysign(_steepest_lead(propensity), lead + doubt * (result - 0.5))
        expected, draw = expected_score(x, propensity)
    for _ in range(_MOST_STEPS):
        slope = 1 + doubt * expected * (1 - expected) - doubt * draw / 4
        step = (lead + doubt * (result - expected) - x) / slope
        if abs(step) < _NEAR_ENOUGH:
            break
        x += step
        expected, draw = expected_score(x, propensity)
    curvature = settings.places * expected * (1 - expected) - settings.places * draw / 4
    gradient = settings.places * (result - expected) + curvature * (x - lead)  # at the lead
    first.gradient += gradient
    second.gradient -= gradient
    first.curvature += curvature
    second.curvature += curvature


@inline
def _steepest_lead(propensity: float) -> float:
    """The lead x at which the expected score rises fastest: 0, unless even sides mostly draw.

    With c = cosh(x/2), the slope is (2 + νc) / (2 (2c + ν)²), which is greatest at c = ν/2 − 4/ν.
    """
    cosh = propensity / 2 - 4 / propensity
    return 2 * math.acosh(cosh) if cosh > 1 else 0.0


@inline
def see_order(settings: Record, lobby: Lobby, level: float) -> None:
    """Set each team's evidence from a lobby's order, at its strength plus its `shift`.

    The likelihood blends two Plackett-Luce models: a race, in which winners are picked first, and
    an elimination, in which losers drop out first. `level` is the teams' mean strength.
    """
    teams = lobby.teams
    odds = lobby.own.numbers[: len(teams)]
    for number in range(len(teams)):
        odds[number] = teams[number].strength + teams[number].shift - level
    _to_odds(odds)
    for number in range(len(teams)):
        team = teams[number]
        team.odds = odds[number]
        team.gradient = team.curvature = 0.0
    race = settings.race

    # `[::1]` has the type of `[::-1]`, so that numba compiles `add_derivatives` once for both.
    race_weight = settings.places * race
    add_derivatives(teams[::1], race_weight, race_weight, rescaled=False)

    if race < 1:
        # An elimination is a race to the bottom: from last place up, with the odds turned over.
        for team in teams:
            team.odds = 1 / team.odds
        elimination_weight = settings.places * (1 - race)
        add_derivatives(teams[::-1], -elimination_weight, elimination_weight, rescaled=False)


@fused
def _to_odds(leads: Floats) -> None:
    """Turn leads in points into odds."""
    for number in range(len(leads)):
        log_odds = leads[number] * (1 / SCALE)
        leads[number] = exp(min(max(log_odds, -MOST_LOG_ODDS), MOST_LOG_ODDS))


@fused
def share_out(lobby: Lobby) -> None:
    """Give each seat its step: its share of the team's, and then one from its own evidence."""
    per_point = lobby.now.weight / SCALE
    per_square = lobby.now.weight / SCALE**2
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


@fused
def learn(player: Record, gradient: float, curvature: float) -> None:
    """The Kalman update of skill and form, from a step for their sum."""
    variance = player.variance
    covariance = player.covariance
    player.rating += variance * gradient
    player.form += covariance * gradient
    player.variance -= variance * variance * curvature
    player.covariance -= variance * covariance * curvature
    player.form_variance -= covariance * covariance * curvature
