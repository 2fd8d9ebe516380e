"""Contexts, groups and bots: offsets that are added to a seat's rating, and fade with time."""

import math

from placings.engine.lobby import Lobby
from placings.engine.offsets import HABIT_MATCHES
from placings.kernels import Floats, Record, inline
from placings.systems.royale.prior import SCALE, informed
from placings.systems.royale.studio import (
    ABSENT,
    BELIEF_HOLDERS,
    BELIEF_MEAN,
    BELIEF_VARIANCE,
    GAUSSIAN_WIDTH,
    PRECISION,
    WEIGHTED_MEAN,
    Studio,
)

# A step becomes a message when it is divided by the share of the variance that it leaves. This
# floor on that share is a judgement, which keeps the message finite: at most 20 times the step.
_LEAST_LEFT = 0.05


@inline
def seat_bots(settings: Record, lobby: Lobby, studio: Studio | None) -> None:
    """Make each bot nothing but its level's offset, and set each person's `humans`."""
    if studio is None or studio.bots_column == ABSENT:
        return
    links = studio.links[lobby.first :, studio.bots_column]  # a person has none
    bots = 0
    for number in range(len(lobby.players)):
        if links[number] >= 0:
            _make_bot(lobby.players[number], lobby.stats[number], settings.start)
            bots += 1
    for team in lobby.teams:
        opponents = len(lobby.players) - (team.stop - team.start)
        opposing_bots = bots
        for number in range(team.start, team.stop):
            if links[number] >= 0:
                opposing_bots -= 1
        for number in range(team.start, team.stop):
            if links[number] < 0:
                lobby.stats[number].humans = 1 - opposing_bots / opponents


@inline
def _make_bot(player: Record, seat: Record, rating: float) -> None:
    """Fix a player at `rating`, with no past to age from and nothing to learn."""
    player.rating = rating
    player.variance = 0.0
    player.matches = 0
    player.day = math.nan
    player.form = player.form_variance = player.covariance = 0.0
    player.promise = player.untested = 0.0
    seat.new = seat.known = 0.0


@inline
def kept_share(days: float, timed: bool, fading_days: float) -> float:
    """How much of an offset is left after `days`. Without times, each use counts as one day."""
    if not days > 0:
        return 1.0
    if not timed:
        days = min(days, 1.0)
    return math.exp(-days / fading_days)


@inline
def _age(offset: Record, now: Record, spread: float, fading_days: float) -> None:
    """Fade an offset towards 0 ± `spread`, where an unseen one starts, and clear its counts."""
    unseen = math.isnan(offset.day)
    kept = 0.0 if unseen else kept_share(now.day - offset.day, now.timed, fading_days)
    offset.offset *= kept
    offset.variance = kept**2 * offset.variance + (1 - kept**2) * spread**2
    offset.day = now.day
    offset.seats = offset.teams = 0.0


@inline
def add_offsets(lobby: Lobby, studio: Studio | None) -> None:
    """Age the offsets of a match, and add them to its seats."""
    if studio is None:
        return
    offsets = studio.offsets
    for column in range(len(studio.spread)):
        links = studio.links[lobby.first :, column]
        for number in range(len(lobby.players)):
            if links[number] >= 0:
                _age(offsets[links[number]], lobby.now, studio.spread[column], studio.days[column])
        for team in lobby.teams:
            # An offset's `seats` counts its holders in this team, and is cleared for the next.
            for number in range(team.start, team.stop):
                if links[number] >= 0:
                    offsets[links[number]].seats += 1
            for number in range(team.start, team.stop):
                if links[number] >= 0:
                    _add_offset(lobby, studio, number, column, offsets[links[number]])
            for number in range(team.start, team.stop):
                if links[number] >= 0:
                    offsets[links[number]].seats = 0.0


@inline
def _add_offset(lobby: Lobby, studio: Studio, number: int, column: int, offset: Record) -> None:
    """Add one offset to the seat `number`, and note in `studio.beliefs` what it was taken to be."""
    mean, variance = offset.offset, offset.variance
    if len(studio.later):
        later = studio.later[lobby.first + number, column]
        mean, variance = informed(mean, variance, later[PRECISION], later[WEIGHTED_MEAN])
    holders = offset.seats
    offset.teams += 1 / holders  # so that a team's holders count it once between them
    studio.beliefs[number, column, BELIEF_MEAN] = mean
    studio.beliefs[number, column, BELIEF_VARIANCE] = variance
    studio.beliefs[number, column, BELIEF_HOLDERS] = holders

    if studio.habit[column]:
        all_matches = lobby.players[number].matches
        share_here = (offset.matches + HABIT_MATCHES) / (all_matches + HABIT_MATCHES)
        mean += studio.habit[column] * math.log(share_here)
    seat = lobby.stats[number]
    seat.rating += mean
    seat.variance += variance * holders  # teammates who share an offset err together


@inline
def site_column(column: int) -> int:
    """Where an offset column's site starts in a row of `sites`. The player's own comes first."""
    return GAUSSIAN_WIDTH * (1 + column)


@inline
def learn_offsets(lobby: Lobby, studio: Studio | None) -> None:
    """Turn each seat's step into a Gaussian message to its offsets, which may get several."""
    if studio is None:
        return
    teams = len(lobby.teams)
    for number in range(len(lobby.players)):
        seat = lobby.stats[number]
        row = lobby.first + number
        for column in range(len(studio.spread)):
            if studio.links[row, column] < 0:
                continue
            offset = studio.offsets[studio.links[row, column]]
            # A match says nothing of an offset that every team has.
            opponents_without = max(teams - offset.teams, 0.0) / (teams - 1)
            precision, weighted = _message(seat, studio.beliefs[number, column], opponents_without)
            if len(studio.later):
                sites = lobby.own.sites[row - lobby.own.first_row]
                sites[site_column(column) + PRECISION] = precision * SCALE**2
                sites[site_column(column) + WEIGHTED_MEAN] = weighted * SCALE
            offset.offset, offset.variance = informed(
                offset.offset, offset.variance, precision, weighted
            )
            offset.matches += 1


@inline
def _message(seat: Record, belief: Floats, share: float) -> tuple[float, float]:
    """The precision and weighted mean of the message that a `share` of a seat's step amounts to."""
    holders = belief[BELIEF_HOLDERS]
    left = 1 - belief[BELIEF_VARIANCE] * seat.curvature * holders**2
    factor = share / max(left, _LEAST_LEFT)
    precision = factor * seat.curvature * holders
    return precision, factor * seat.gradient + precision * belief[BELIEF_MEAN]
