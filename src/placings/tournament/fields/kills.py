"""How a team's kills go with its place, its strength and its players' own records.

Were every beaten team's players killed by a survivor picked at random, the team in place p of n
would expect an `exposure` of 1/p + … + 1/(n − 1) kills for each player of a team. The model bends
that line, and shares a lobby's kills in proportion to exp(strength_effect × strength + propensity).
A team's propensity is the mean of its players', each followed by a Gaussian filter. Kills are
negative binomial, as they come a squad at a time, on top of those that a winner is sure of. The
settings maximise the likelihood of each game's kills, given its places and the earlier games.
"""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.kernels import Floats, Ints, inline, kernel, read_only
from placings.log import MatchLog

_FITTED_TEAMS = 30_000  # the settings come from the latest results; more would add only time
_MINIMUM_QUANTILE = 0.02  # the share of winners who may fall short of `winner_minimum`


class KillSettings(NamedTuple):
    """The defaults are the centre of a weak prior, which matters only in a small log."""

    floor: float = 0.05  # kills a player, for the team that goes out first
    scale: float = 1.0  # and what exposure ** power adds to that
    power: float = 1.0
    winner: float = 1.0  # a factor on the winner's
    dispersion: float = 1.0  # the variance of a team's kills is (1 + dispersion) × their mean
    strength_effect: float = 0.3
    spread: float = 0.15  # the variance of a newcomer's propensity
    drift: float = 0.01  # what a new event adds to the variance of a propensity
    winner_minimum: float = 0.0  # the kills of the last fight, which a winner has on top


class _KillHistory(NamedTuple):
    team_start: Ints
    row_start: Ints
    player: Ints
    event: Ints  # for each match
    strength: Floats  # for each team, before the match, in units of a game's luck
    place: Floats
    exposure: Floats  # the logarithm
    kills: Floats  # beyond a winner's minimum; NaN where unknown


class KillModel(NamedTuple):
    settings: KillSettings
    propensity: Floats  # for each player of the log
    variance: Floats


def exposure(place: Floats | int, teams: Ints | int) -> Floats:
    """The logarithm of 1/place + … + 1/(teams − 1). Tied places need not be whole."""
    from scipy.special import digamma

    return np.asarray(np.log(np.maximum(digamma(teams) - digamma(place), 1e-12)))


@inline
def baseline_kills(settings: KillSettings, place: float, log_exposure: float) -> float:
    """For each player of an average team."""
    baseline = settings.floor + settings.scale * math.exp(settings.power * log_exposure)
    return baseline * settings.winner if place == 1 else baseline


@inline
def _log_chance(kills: float, mean: float, dispersion: float) -> float:
    """The negative binomial, without the term that depends on `kills` alone."""
    size = mean / dispersion
    log_chance = kills * math.log(dispersion) - (size + kills) * math.log(1 + dispersion)
    return log_chance + (math.lgamma(size + kills) - math.lgamma(size) if kills else 0.0)


@inline
def _expect(
    settings: KillSettings, games: _KillHistory, match: int, players: Floats, teams: Floats
) -> None:
    """Fill in each team's mean kills, and the variance of their logarithm."""
    propensity, variance, last_event = players[0], players[1], players[2]
    first, stop = games.team_start[match], games.team_start[match + 1]
    baseline = shared = 0.0
    for team in range(first, stop):
        size = games.row_start[team + 1] - games.row_start[team]
        own = doubt = 0.0
        for row in range(games.row_start[team], games.row_start[team + 1]):
            player = games.player[row]
            if last_event[player] != games.event[match]:
                variance[player] += settings.drift
                last_event[player] = games.event[match]
            own += propensity[player]
            doubt += variance[player]
        rate = math.exp(
            min(max(settings.strength_effect * games.strength[team] + own / size, -20), 20)
        )
        for_place = baseline_kills(settings, games.place[team], games.exposure[team])
        teams[team - first, 0], teams[team - first, 1] = for_place * rate, doubt / size**2
        baseline += for_place
        shared += for_place * rate
    squad = (games.row_start[stop] - games.row_start[first]) / (stop - first)
    for index in range(stop - first):
        teams[index, 0] *= squad * baseline / shared


@kernel(allocates=False)
def _filter(
    settings: KillSettings, games: _KillHistory, start: int, players: Floats, teams: Floats
) -> float:
    """Follow propensities from match `start` on, and return the log-likelihood of the kills."""
    propensity, variance = players[0], players[1]
    total = 0.0
    for match in range(start, len(games.event)):
        _expect(settings, games, match, players, teams)
        for index, team in enumerate(range(games.team_start[match], games.team_start[match + 1])):
            kills, mean, doubt = games.kills[team], teams[index, 0], teams[index, 1]
            if math.isnan(kills):
                continue
            dispersion = settings.dispersion + mean * doubt
            total += _log_chance(kills, mean, dispersion)
            size = games.row_start[team + 1] - games.row_start[team]
            for row in range(games.row_start[team], games.row_start[team + 1]):
                player = games.player[row]
                gain = variance[player] / size / (1 + dispersion)
                propensity[player] += gain * (kills - mean)
                variance[player] *= 1 - gain * mean / size
    return total


def team_kills(log: MatchLog) -> Floats:
    """Each team's kills; NaN where none of its players has a count."""
    if "kills" not in log.rows:
        return np.full(log.teams.height, math.nan)
    kills = log.rows["kills"].cast(pl.Float64).to_numpy()
    known = np.logical_or.reduceat(np.isfinite(kills), log.row_start[:-1])
    sums = np.add.reduceat(np.where(np.isfinite(kills), kills, 0), log.row_start[:-1])
    # Kills that a file gives for a whole team were shared among its players, 7/3 each.
    return np.where(known, sums.round(9), math.nan)


def fit_kills(
    log: MatchLog, strength: Floats, held: KillSettings | None = None
) -> KillModel | None:
    """None if the log has no kills. `strength` is each team's before its match.

    With `held` settings, only the players' propensities are worked out.
    """
    kills = np.maximum(team_kills(log), 0)
    if not (kills > 0).any():
        return None
    fitted = np.flatnonzero(np.isfinite(kills))[-_FITTED_TEAMS:]
    winners = kills[fitted][log.place[fitted] == 1]
    winner_minimum = (
        float(np.floor(np.quantile(winners, _MINIMUM_QUANTILE)))
        if len(winners) >= 1 / _MINIMUM_QUANTILE
        else 0.0
    )
    winner_minimum = held.winner_minimum if held else winner_minimum
    games = _kill_history(log, strength, np.maximum(kills - winner_minimum * (log.place == 1), 0))
    start = int(np.searchsorted(log.team_start, fitted[0], side="right")) - 1
    level = np.nanmean(kills) * log.teams.height / len(log.player)
    centre = np.log(KillSettings(floor=0.05 * level, scale=level)[:-1])
    teams = np.empty((log.largest[0], 2))

    def follow(logs: Floats, start: int) -> tuple[float, KillModel]:
        settings = held or KillSettings._make([*np.exp(logs).tolist(), winner_minimum])
        players = np.repeat([[0], [settings.spread], [-1]], log.players.height, axis=1)
        likelihood = _filter(settings, games, start, players, teams)
        return likelihood, KillModel(settings, players[0], players[1] + settings.drift)

    def cost(logs: Floats) -> float:
        prior = float(np.sum((logs - centre) ** 2)) / 2
        return (prior - follow(logs, start)[0]) / len(fitted)

    if held:
        return follow(centre, 0)[1]
    from scipy.optimize import minimize

    bounds = np.column_stack([centre - 6, centre + 4])
    found = minimize(cost, centre, method="SLSQP", bounds=bounds, options={"ftol": 1e-7})
    return follow(found.x, 0)[1]


def _kill_history(log: MatchLog, strength: Floats, kills: Floats) -> _KillHistory:
    sizes, match = np.diff(log.team_start), log.match_of_team()
    centred = strength - (np.add.reduceat(strength, log.team_start[:-1]) / sizes)[match]
    # A match with no event belongs to its day.
    event = np.floor(log.day - log.day[0]).astype(np.int64)
    if "event" in log.matches:
        named = log.matches["event"].rank("dense").cast(pl.Int64) + int(event[-1])
        event = named.fill_null(pl.Series(event)).to_numpy()
    by_team = centred, log.place, exposure(log.place, sizes[match]), kills
    columns = read_only(event, np.int64), *(read_only(each, np.float64) for each in by_team)
    return _KillHistory(log.team_start, log.row_start, log.player, *columns)
