"""The two kernels. Alone they are the filter, in which a match moves its players once.

For the smoother, `lobby.own` also holds messages from later matches. Each match is then weighed at
the ratings that all the other matches give.
"""

import math

from placings.engine.lobby import Lobby
from placings.kernels import Record, inline, inline_apart
from placings.systems.royale import draws, evidence, prior
from placings.systems.royale.newcomers import (
    follow_pool,
    learn_entry_mean,
    place_newcomers,
    tell_entry_mean,
)
from placings.systems.royale.newton import step_teams
from placings.systems.royale.offsets import add_offsets, learn_offsets, seat_bots
from placings.systems.royale.participation import discount, weigh_members
from placings.systems.royale.smoother.messages import hear_later, leave_site, message_row


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    """Age the known players, place the new ones, and form the teams."""
    messages = lobby.own.messages
    fading = lobby.own.numbers[: len(lobby.players)]
    any_new = prior.take_seats(lobby, fading)
    prior.fade(settings.daily_fading, fading)
    seat_bots(settings, lobby, lobby.own.studio)
    known = ratings = arrivals = 0.0
    for number in range(len(lobby.players)):
        player, seat = lobby.players[number], lobby.stats[number]
        faded = wandered = gained = 0.0
        if not math.isnan(player.day) and player.variance > 0:  # an anchor never ages
            days = prior.idle_days(lobby, player)
            faded, wandered = prior.age(settings, player, days, fading[number])
            if player.promise:
                gained = prior.practise(settings, player, seat.humans)
        seat.rating = player.rating
        seat.variance = player.variance
        if len(messages) > 0 and not seat.new:
            message = messages[message_row(lobby, number)]
            hear_later(player, seat, message, faded, wandered, gained)
        if seat.known:
            known += 1
            ratings += seat.rating
            arrivals += player.arrival
    level = follow_pool(lobby, known, ratings, arrivals)
    if any_new:
        place_newcomers(settings, lobby, level)
    add_offsets(lobby, lobby.own.studio)
    prior.form_teams(settings, lobby)
    draws.sharpen_chances(settings, lobby)


@inline_apart
def update(settings: Record, lobby: Lobby) -> None:
    """Take one step for all the teams, and pass it on to all that they are made of."""
    weigh_members(lobby, lobby.own.studio)
    step_teams(settings, lobby)
    evidence.share_out(lobby)
    discount(settings, lobby, lobby.own.studio)
    learn_offsets(lobby, lobby.own.studio)

    messages, sites = lobby.own.messages, lobby.own.sites
    precision = pull = 0.0  # of all that the seats say about the newcomers' mean
    for number in range(len(lobby.players)):
        player, seat = lobby.players[number], lobby.stats[number]
        if len(messages) > 0:
            row = message_row(lobby, number)
            leave_site(player, seat, messages[row], sites[row])
        own_precision, own_pull = tell_entry_mean(lobby.now, player, seat)
        precision += own_precision
        pull += own_pull
        evidence.learn(player, seat.gradient, seat.curvature)
    learn_entry_mean(lobby.now, precision, pull)
