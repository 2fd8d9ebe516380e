"""The filter: each match moves its players once, and is never looked at again."""

import math

from placings.engine.lobby import Lobby, tie_end
from placings.forecast.pairs import LOGISTIC_DOUBT
from placings.kernels import Floats, Record, inline, inline_apart, vectorised
from placings.kernels.exponential import exp
from placings.systems.royale import evidence, prior
from placings.systems.royale.offsets import add_offsets, learn_offsets, seat_bots
from placings.systems.royale.participation import discount, weigh_members
from placings.systems.royale.prior import CENTRE, SCALE
from placings.systems.royale.statistics import see_statistics

# A log's first players stand at `CENTRE`, on average, after this many matches. It is a convention,
# which shifts all ratings alike, and makes 1500 the level of a regular and not of a beginner.
_REGULAR_MATCHES = 100

# These bounds on the log of the sharpness are judgements. One freak match cannot change it by more
# than about a tenth, and it stays between 0.05 and 2.7, from where it can soon come back.
_LARGEST_STEP = 0.1
_BLUNTEST = -3.0
_SHARPEST = 1.0

# The rows of `lobby.own.scratch`, which lay the teams' values side by side for `_upsets`.
SCRATCH_ROWS = 2
_LEADS, _ODDS = range(SCRATCH_ROWS)


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    """Age the known players, place the new ones, and form the teams."""
    any_new = prior.take_seats(lobby)
    seat_bots(lobby, lobby.own.studio)
    for number in range(len(lobby.players)):
        player, seat = lobby.players[number], lobby.stats[number]
        if player.matches:
            prior.age(settings, player, prior.idle_days(lobby, player))
            # Over n matches against people, this adds up to growth × n/(n + growth_matches).
            gained = seat.humans * player.promise / (settings.growth_matches + player.matches)
            player.rating += gained
            player.promise -= gained
        seat.rating = player.rating
        seat.variance = player.variance
    if any_new:
        regulars_practice = (
            settings.growth * _REGULAR_MATCHES / (_REGULAR_MATCHES + settings.growth_matches)
        )
        base = CENTRE - regulars_practice
        level = prior.mean_of_known(lobby, 0, len(lobby.players), otherwise=base)
        start = base + settings.lobby * (level - base)
        prior.place_newcomers(settings, lobby, level, start, settings.deviation**2)
    add_offsets(lobby, lobby.own.studio)
    prior.form_teams(settings, lobby, blur=math.exp(-2 * lobby.now.log_sharpness))


@inline_apart
def update(settings: Record, lobby: Lobby) -> None:
    """Weigh the evidence, take one Newton step for each team, and pass it on to the players."""
    weigh_members(lobby, lobby.own.studio)
    level, variance = evidence.mean_team(lobby)
    # This is Glicko's g for two teams of the lobby's mean variance.
    g = 1 / math.sqrt(1 + 2 * LOGISTIC_DOUBT * variance / SCALE**2)
    _adapt(settings, lobby, level, g)
    evidence.see_order(settings, lobby, level, g)
    see_statistics(lobby, level)

    # With the gradient G, the curvature H and the variance V, a step is G and H over 1 + VH.
    per_point = lobby.now.weight / SCALE
    per_square = lobby.now.weight / SCALE**2
    for team in lobby.teams:
        damping = 1 / (1 + team.variance * team.curvature * per_square)
        team.gradient *= damping * per_point
        team.curvature *= damping * per_square

    evidence.share_out(lobby)
    discount(settings, lobby, g, lobby.own.studio)
    learn_offsets(lobby, lobby.own.studio)
    for number in range(len(lobby.players)):
        seat = lobby.stats[number]
        evidence.learn(lobby.players[number], seat.gradient, seat.curvature)


@inline
def _adapt(settings: Record, lobby: Lobby, level: float, g: float) -> None:
    """Make later chances sharper if this match's were too timid, and blunter if too bold."""
    teams = lobby.teams
    now = lobby.now
    leads = lobby.own.scratch[_LEADS, : len(teams)]
    odds = lobby.own.scratch[_ODDS, : len(teams)]
    per_point = math.exp(now.log_sharpness) * g / SCALE
    for index in range(len(teams)):
        leads[index] = evidence.log_odds(teams[index].strength, level, per_point)
    for index in range(len(teams)):  # in a loop of their own, several are worked out at a time
        odds[index] = exp(leads[index])

    gradient = 0.0  # of the log likelihood of all untied pairs, in the log of the sharpness
    first_behind = 0
    for index in range(len(teams)):
        if index == first_behind:
            first_behind = tie_end(teams, index)
        gradient += _upsets(leads, odds, index, first_behind)

    # Each pair has two teams, so 2 × gradient / teams is the mean over teams of their own pairs'.
    step = settings.adapt * min(now.weight, 1.0) * 2 * gradient / len(teams)
    step = min(max(step, -_LARGEST_STEP), _LARGEST_STEP)
    now.log_sharpness = min(max(now.log_sharpness + step, _BLUNTEST), _SHARPEST)


@vectorised
def _upsets(leads: Floats, odds: Floats, ahead: int, first_behind: int) -> float:
    """Sum, over the teams behind one, its lead over each times their chance of having beaten it."""
    own_lead = leads[ahead]
    own_odds = odds[ahead]
    # An index that counts from 0 cannot be negative, which lets the loop take several at a time.
    leads = leads[first_behind:]
    odds = odds[first_behind:]
    total = 0.0
    for behind in range(len(leads)):
        total += (own_lead - leads[behind]) * odds[behind] / (own_odds + odds[behind])
    return total
