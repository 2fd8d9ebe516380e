"""Score games and rank teams: one set of kernels for simulated tournaments and for real ones."""

import math
from typing import Any

import numpy as np

from placings.forecast.draws import SHARED_PLACE
from placings.kernels import Floats, Ints, Record, Records, inline, kernel, vectorised
from placings.tournament.keys import MAX_GAMES, MAX_TEAMS, SCORE_TIE_BREAKS
from placings.tournament.scoreboard import OVER, Scoreboard

_BY_SCORE = len(SCORE_TIE_BREAKS)  # the first of `TIE_BREAKS`


@inline
def _gain(team: Record, best: Floats, earned: float) -> float:
    """What a game adds where only the `best` count: what it has over the worst of them."""
    if team.kept < len(best):
        best[team.kept] = earned
        team.kept += 1
        return earned
    worst = 0
    for game in range(len(best)):
        if best[game] < best[worst]:
            worst = game
    gain: float = max(earned - best[worst], 0.0)
    best[worst] += gain
    return gain


@inline
def score_game(
    rules: Record,
    lobby: Record,
    teams: Records,
    best: Floats,
    members: Ints,
    places: Ints,
    kills: Floats,
    logged: Floats,
    drawn: bool,
) -> None:
    """Add one game of `lobby`, which two sides may have `drawn`. Arrays stand beside `members`.

    `logged` has no rows in a simulation. In a real game, each holds the team's own score (NaN if
    the rules are to give it) and its penalty.
    """
    factor = rules.multiplier[min(lobby.played, MAX_GAMES - 1)]
    for index in range(len(members)):
        team, place = teams[members[index]], places[index]
        won = (place == 1) & (not drawn)
        if won & (team.points >= lobby.mark):
            team.champion = lobby.won = 1
        for_place = rules.points[min(np.uint32(place), np.uint32(MAX_TEAMS + 1))]
        for_place = rules.draw if drawn else for_place
        earned = for_place + min(np.rint(kills[index] * rules.kill_points), rules.kill_cap)
        if len(logged):
            earned = earned if math.isnan(logged[index, 0]) else logged[index, 0]
            team.points -= logged[index, 1]
            team.penalty += logged[index, 1]
        if factor != 1:
            earned = np.rint(earned * factor)
        team.best_game = max(team.best_game, earned)
        if rules.best_games:
            earned = _gain(team, best[members[index], : rules.best_games], earned)
        team.points += earned
        team.place_points += for_place
        team.kills += kills[index]
        team.games += 1
        team.wins += won
        team.draws += drawn
        team.last_place = SHARED_PLACE if drawn else place
        team.places += team.last_place
        team.best_place = min(team.best_place, team.last_place)
    lobby.played += 1
    lobby.over |= lobby.played >= rules.games
    if lobby.won:
        lobby.over |= lobby.played >= rules.min_games
        lobby.mark = math.inf  # in games that are played on, nobody else becomes champion
    if lobby.played == rules.after:
        most = -math.inf
        for member in members:
            most = max(most, teams[member].points)
        lobby.mark = most + rules.lead


@inline
def _measure(team: Record, tie_break: int) -> Any:
    """A team's value for one of the `TIE_BREAKS`. More is better."""
    if tie_break < _BY_SCORE:
        return (team.score_for - team.score_against, team.score_for)[tie_break]
    if not team.games:
        return -math.inf
    counts = float(team.wins), team.kills, team.kills / team.games, team.place_points
    places = -team.best_place, -team.places / team.games, -team.last_place
    return (*counts, team.best_game, *places)[tie_break - _BY_SCORE]


@inline
def ahead(stages: Records, one: Record, other: Record) -> Any:
    """Whether `one` ranks strictly above `other`."""
    if one.stage != other.stage:
        return one.stage > other.stage
    if one.position != other.position:
        return one.position < other.position
    if one.champion != other.champion:
        return one.champion > other.champion
    if one.points != other.points:
        return one.points > other.points
    for tie_break in stages[one.stage].tie_breaks:
        if tie_break >= 0 and _measure(one, tie_break) != _measure(other, tie_break):
            return _measure(one, tie_break) > _measure(other, tie_break)
    return False


@vectorised
def number_above(values: Floats, own: float) -> int:
    """Counting needs no branch. With `np.argsort` in its place, tournaments take twice as long."""
    number = 0
    for index in range(len(values)):
        number += values[index] > own
    return number


@inline
def highest_first(values: Floats, order: Ints) -> None:
    """Fill `order` with the positions of `values`. Equal ones keep their order."""
    empty = len(values)
    for slot in range(len(values)):
        order[slot] = empty
    for index in range(len(values)):
        slot = number_above(values, values[index])
        while order[slot] != empty:
            slot += 1
        order[slot] = index


@inline
def sort(board: Scoreboard, order: Ints) -> None:
    """Put the teams of `order` best first. Teams that nothing separates keep their order."""
    teams, points = board.teams, board.spare_points[: len(order)]
    # Ordering by points first leaves little for the full comparison to move.
    for index in range(len(order)):
        board.spare[index] = order[index]
        # Less than a unit apart, as equal values are slow to order.
        points[index] = teams[order[index]].points - index / len(order)
    highest_first(points, order)
    for index in range(len(order)):
        order[index] = board.spare[order[index]]
    for last in range(1, len(order)):
        team, hole = order[last], last
        while hole and ahead(board.stages, teams[team], teams[order[hole - 1]]):
            order[hole] = order[hole - 1]
            hole -= 1
        order[hole] = team


@inline
def rank_stage(board: Scoreboard, stage: int) -> None:
    """End `stage`. Groups that play apart rank as all their winners, then the runners-up, ..."""
    rules, order, bounds = board.stages[stage], board.order[stage], board.bounds[stage]
    if rules.groups > 1 and rules.groups_per_lobby == 1:
        for group in range(rules.groups):
            sort(board, order[bounds[group] : bounds[group + 1]])
            for index in range(bounds[group], bounds[group + 1]):
                board.teams[order[index]].position = index - bounds[group] + 1
    sort(board, order[: board.progress[stage].teams])
    board.progress[stage].state = OVER


@kernel(allocates=False)
def shared_ranks(board: Scoreboard, order: Ints, ranks: Ints) -> None:
    """Fill `ranks` beside `order`, as 1 2 2 4."""
    for index in range(len(order)):
        one, other = board.teams[order[index - 1]], board.teams[order[index]]
        apart = not index or ahead(board.stages, one, other) or ahead(board.stages, other, one)
        ranks[index] = index + 1 if apart else ranks[index - 1]


@kernel(allocates=False)
def sort_keys(rules: Record, teams: Records, keys: Floats) -> None:
    """Fill a column of `keys` for each team, such that `np.lexsort` puts the best first."""
    for number in range(len(teams)):
        keys[-1, number] = -teams[number].points
        for row in range(len(keys) - 1):
            keys[-2 - row, number] = -_measure(teams[number], rules.tie_breaks[row])
