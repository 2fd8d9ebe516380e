"""Time played, quitting, and bots for opponents: they shape an update, and never a prediction."""

import math

from placings.engine.lobby import Lobby
from placings.kernels import Record, inline
from placings.systems.royale.draws import draw_propensity
from placings.systems.royale.evidence import MOST_LOG_ODDS, expected_score
from placings.systems.royale.prior import SCALE
from placings.systems.royale.studio import ABSENT, Studio


@inline
def _has_quit(lobby: Lobby, studio: Studio, number: int) -> bool:
    """Whether the player in this seat left. An empty cell, which is NaN, means that they stayed."""
    if studio.quit_column == ABSENT or len(lobby.results) == 0:
        return False
    return bool(abs(lobby.results[number, studio.quit_column]) > 0)


@inline
def _quitters_share(lobby: Lobby, studio: Studio, team: Record) -> float:
    """The share of a team that left it. One that left whole has been ranked last, and counts 0."""
    quitters = 0
    for number in range(team.start, team.stop):
        if _has_quit(lobby, studio, number):
            quitters += 1
    return quitters * team.per_member if quitters < team.stop - team.start else 0.0


@inline
def weigh_members(lobby: Lobby, studio: Studio | None) -> None:
    """Make each team the mean of its members by their time, and weaker for those who quit."""
    if studio is None:
        return
    longest = 0.0  # which it stays if no time is known
    if studio.played_column != ABSENT:
        for number in range(len(lobby.results)):
            time = lobby.results[number, studio.played_column]
            if time > longest:
                longest = time
    for team in lobby.teams:
        team.strength -= studio.quit_cost * _quitters_share(lobby, studio, team)
        if longest:
            _weigh_by_time(lobby, studio, team, longest)
        else:
            team.largest_part = 1.0


@inline
def _weigh_by_time(lobby: Lobby, studio: Studio, team: Record, longest: float) -> None:
    """Set each member's `presence`, and form the team again with those as weights."""
    mean_part = team.largest_part = 0.0
    for number in range(team.start, team.stop):
        time = lobby.results[number, studio.played_column] / longest
        # An empty cell is the whole match. Nor does leaving early lessen a quitter's part.
        counts_whole = math.isnan(time) or _has_quit(lobby, studio, number)
        part = 1.0 if counts_whole else time**studio.played_power
        lobby.stats[number].presence = part
        mean_part += part * team.per_member
        team.largest_part = max(team.largest_part, part)
    team.variance = 0.0
    for number in range(team.start, team.stop):
        seat = lobby.stats[number]
        seat.presence = seat.presence / mean_part if mean_part else 1.0
        team.strength += (seat.presence - 1) * team.per_member * seat.rating
        team.variance += (seat.presence * team.per_member) ** 2 * seat.variance


@inline
def discount(settings: Record, lobby: Lobby, studio: Studio | None) -> None:
    """Give quitters a last place, and shorten the steps of brief stays and of games with bots."""
    if studio is None:
        return
    lost = 0.0  # the gradient that is taken from quitters
    stayers = 0
    for index, team in enumerate(lobby.teams):
        quitters_share = _quitters_share(lobby, studio, team)
        if_last = math.inf  # a member's gradient, had the team come last
        if quitters_share:
            full_strength = team.strength + studio.quit_cost * quitters_share
            if_last = team.per_member * _last_place(settings, lobby, index, full_strength)
        for number in range(team.start, team.stop):
            seat = lobby.stats[number]
            weight = team.largest_part * (seat.humans + studio.bots_weight * (1 - seat.humans))
            seat.gradient *= weight
            seat.curvature *= weight
            if not _has_quit(lobby, studio, number):
                stayers += 1
            elif if_last < seat.gradient:
                lost = lost + seat.gradient - if_last
                seat.gradient = if_last
    if lost:
        # What quitters lose goes to the others, or the whole pool would sink.
        for number in range(len(lobby.players)):
            if not _has_quit(lobby, studio, number):
                lobby.stats[number].gradient += lost / stayers


@inline
def _last_place(settings: Record, lobby: Lobby, own: int, strength: float) -> float:
    """The step that team `own` would have had from the order, at `strength`, had it come last.

    The likelihood is that of `evidence.see_order`, without ties, and with the team's own odds as 1.
    """
    teams = lobby.teams
    race = settings.race if len(teams) > 2 else 1.0
    gradient = curvature = 0.0
    rivals = 0.0  # the odds of the others who are still in at a pick of the race
    rivals_to_drop = 0.0  # the odds that one of the others drops out first
    for index in range(len(teams) - 1, -1, -1):
        if index != own:
            lead = (teams[index].strength - strength) / SCALE
            odds = math.exp(min(max(lead, -MOST_LOG_ODDS), MOST_LOG_ODDS))
            rivals += odds
            rivals_to_drop += 1 / odds
            # In the race, the team is passed over at every pick.
            gradient -= race / (1 + rivals)
            curvature += race * rivals / (1 + rivals) ** 2
    # In the elimination, it drops out at the first pick.
    gradient -= (1 - race) * rivals_to_drop / (1 + rivals_to_drop)
    curvature += (1 - race) * rivals_to_drop / (1 + rivals_to_drop) ** 2
    propensity = draw_propensity(settings, lobby)
    if len(teams) == 2 and propensity > 0:
        # Two sides that can draw have the likelihood of `evidence.see_duel` instead.
        expected, draw = expected_score((strength - teams[1 - own].strength) / SCALE, propensity)
        gradient, curvature = -expected, expected * (1 - expected) - draw / 4

    weight = settings.places * lobby.now.weight / SCALE
    stiffening = 1 + teams[own].variance * curvature * weight / SCALE  # the step's 1 + VH
    return float(weight * gradient / stiffening)
