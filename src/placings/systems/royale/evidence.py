"""What a match tells royale: one Newton step on the finishing order, kills, damage and score.

Each kind of evidence adds a slope and a curve (the log likelihood's derivative, and minus its
second) to a team or to a player, for a rating measured in units of `SCALE`.
"""

import math

from placings.forecast.outlook import LOGISTIC_DOUBT
from placings.kernels import inline
from placings.systems.lobby import Lobby, Record, team_sums, tie_end
from placings.systems.picks import add_picks
from placings.systems.royale.prior import SCALE

_OUTLIER = 4.0  # a statistic counts as at most this many typical leads
_SPREAD_MEMORY = 500  # matches over which the typical lead in a statistic is measured
_SETTLED_MEMORY = 100
_LARGEST_STEP = 0.1  # no single match changes the sharpness by more than a tenth


@inline
def _set_odds(lobby: Lobby, level: float, per_point: float) -> None:
    for team in lobby.teams:
        team.lead = min(max((team.strength - level) * per_point, -100.0), 100.0)
        team.odds = math.exp(team.lead)


@inline
def _adapt(settings: Record, lobby: Lobby, level: float, g: float) -> None:
    """Make later chances sharper if this match's were too timid, and blunter if too bold."""
    teams, now = lobby.teams, lobby.now
    _set_odds(lobby, level, math.exp(now.log_sharpness) * g / SCALE)
    slope = 0.0  # of the log likelihood of all untied pairs, in the log of the sharpness
    first = 0
    while first < len(teams):
        stop = tie_end(teams, first)
        for ahead in teams[first:stop]:
            for behind in teams[stop:]:
                slope += (ahead.lead - behind.lead) * behind.odds / (ahead.odds + behind.odds)
        first = stop
    step = settings.adapt * min(now.weight, 1.0) * 2 * slope / len(teams)
    step = min(max(step, -_LARGEST_STEP), _LARGEST_STEP)
    now.log_sharpness = min(max(now.log_sharpness + step, -3.0), 1.0)


@inline
def _see_order(settings: Record, lobby: Lobby, level: float, g: float) -> None:
    """A blend of two Plackett-Luce models: winners picked first, and losers dropping out first."""
    teams = lobby.teams
    race = settings.race if len(teams) > 2 else 1.0  # for two teams both are the same
    _set_odds(lobby, level, g / SCALE)
    for team in teams:
        team.slope = team.curve = 0.0
    weight = settings.places * g
    add_picks(teams, weight * race, weight * g * race)
    if race < 1:
        for team in teams:
            team.odds = 1 / team.odds
        add_picks(teams[::-1], -weight * (1 - race), weight * g * (1 - race))


@inline
def _standardise(lobby: Lobby, spread: float, matches: float) -> tuple[float, float]:
    """Turn `seen` into typical leads over the lobby, and return what is now typical."""
    total = squares = known = 0.0
    for stats in lobby.stats:
        if not math.isnan(stats.seen):
            total, known = total + stats.seen, known + 1
    for stats in lobby.stats:
        stats.seen = stats.seen - total / known if known > 1 else math.nan
        if not math.isnan(stats.seen):
            squares += stats.seen**2 / known
    if known > 1:
        matches = min(matches + 1, _SPREAD_MEMORY)
        spread += (squares - spread) / matches
    unit = 1 / math.sqrt(spread) if spread > 0 else math.nan
    for stats in lobby.stats:
        lead = stats.seen * unit
        stats.seen = math.copysign(_OUTLIER, lead) if abs(lead) > _OUTLIER else lead
    return spread, matches


@inline
def _see_leads(lobby: Lobby, level: float, margin: float, own: float, totals: float) -> None:
    """A team's lead measures its strength, and a member's lead over the team their part in it."""
    totals_curve = totals * (1 - 1 / len(lobby.teams))
    for team in lobby.teams:
        each, mean, uneven = 1 / (team.stop - team.start), 0.0, False
        for seat in range(team.start, team.stop):
            mean += lobby.stats[seat].seen * each
            uneven |= lobby.stats[seat].seen != lobby.stats[team.start].seen
        if math.isnan(mean):
            continue
        team.slope += totals * (mean * margin - (team.strength - level)) / SCALE
        team.curve += totals_curve
        if uneven:  # equal shares, such as no kills at all, say nothing about who is better
            rating = team_sums(lobby, team)[0] * each
            for seat in range(team.start, team.stop):
                stats, lead = lobby.stats[seat], lobby.players[seat].rating - rating
                stats.slope += own * ((stats.seen - mean) * margin - lead) / SCALE
                stats.curve += own * (1 - each)


@inline
def _see_statistics(settings: Record, lobby: Lobby, level: float) -> None:
    now, margin = lobby.now, settings.margin
    kills = damage = score = False
    for stats in lobby.stats:
        stats.slope = stats.curve = 0.0
        kills |= not math.isnan(stats.kills)
        damage |= not math.isnan(stats.damage)
        score |= not math.isnan(stats.score)
    # Square roots even out the noise of counts, which grows with their size.
    if kills:
        for stats in lobby.stats:
            stats.seen = math.copysign(math.sqrt(abs(stats.kills)), stats.kills)
        now.kills_spread, now.kills_matches = _standardise(
            lobby, now.kills_spread, now.kills_matches
        )
        _see_leads(lobby, level, margin, settings.kills, settings.kills * settings.totals)
    if damage:
        for stats in lobby.stats:
            stats.seen = math.copysign(math.sqrt(abs(stats.damage)), stats.damage)
        now.damage_spread, now.damage_matches = _standardise(
            lobby, now.damage_spread, now.damage_matches
        )
        _see_leads(lobby, level, margin, settings.damage, settings.damage * settings.totals)
    if score:
        for stats in lobby.stats:
            stats.seen = stats.score
        now.score_spread, now.score_matches = _standardise(
            lobby, now.score_spread, now.score_matches
        )
        _see_leads(lobby, level, margin, settings.score, settings.score)


@inline
def _learn(player: Record, slope: float, curve: float) -> None:
    """The Kalman update of skill and form, from evidence about their sum."""
    variance, covariance = player.variance, player.covariance
    player.rating += variance * slope
    player.form += covariance * slope
    player.variance -= variance * variance * curve
    player.covariance -= variance * covariance * curve
    player.form_variance -= covariance * covariance * curve


@inline
def update(settings: Record, lobby: Lobby) -> None:
    now, level, variance, new = lobby.now, 0.0, 0.0, 0.0
    for team in lobby.teams:
        level, variance = level + team.strength, variance + team.variance
    level, variance = level / len(lobby.teams), variance / len(lobby.teams)
    g = 1 / math.sqrt(1 + 2 * LOGISTIC_DOUBT * variance / SCALE**2)  # as in Glicko
    _adapt(settings, lobby, level, g)
    _see_order(settings, lobby, level, g)
    _see_statistics(settings, lobby, level)
    per_point, per_square = now.weight / SCALE, now.weight / SCALE**2
    for team in lobby.teams:
        each = 1 / (team.stop - team.start)
        step = each / (1 + team.variance * team.curve * per_square)
        for seat in range(team.start, team.stop):
            player, stats = lobby.players[seat], lobby.stats[seat]
            _learn(player, step * team.slope * per_point, step * each * team.curve * per_square)
            if stats.curve > 0:
                own = 1 / (1 + player.variance * stats.curve * per_square)
                _learn(player, own * stats.slope * per_point, own * stats.curve * per_square)
            new += stats.new
    rate = max(2 / (now.matches + 2), 1 / _SETTLED_MEMORY)
    now.settled += rate * (1 - new / len(lobby.players) - now.settled)
