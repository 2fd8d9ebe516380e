"""Keep the score: one set of kernels for simulated tournaments and for real ones."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from placings.kernels import Floats, Ints, inline, kernel
from placings.systems.lobby import Record, Records
from placings.tournament.stage import MAX_GAMES, MAX_TEAMS, TIE_BREAKS, Stage

UNIT = 1e6  # points are kept in whole millionths, so that 0.1 + 0.2 ties with 0.3
WINS, KILLS, MEAN_KILLS, PLACE_POINTS, BEST_GAME, BEST_PLACE, MEAN_PLACE, LAST_PLACE = range(8)

_RULES: list[Any] = [
    ("points", "f8", MAX_TEAMS + 2),  # by place; the last entry stands for all further ones
    *[(name, "f8") for name in ("kill_points", "kill_cap", "mark", "lead", "carry")],
    *[(name, "i8") for name in ("games", "after", "groups", "advance")],
    ("tie_breaks", "i8", len(TIE_BREAKS)),  # positions in TIE_BREAKS, then −1
]
_TEAM = [
    *[(name, "f8") for name in ("points", "place_points", "kills", "best_game")],
    *[(name, "i4") for name in ("games", "wins", "places", "best_place", "last_place")],
    ("champion", "i4"),  # 1 once it has converted a match point
    ("stage", "i4"),  # the furthest that it has reached
    ("position", "i4"),  # in its group, once that has been ranked
]
_GROUP = [("start", "i8"), ("stop", "i8"), ("played", "i8"), ("over", "i8"), ("mark", "f8")]


class Sheet(NamedTuple):
    """A tournament at one moment."""

    stages: Records
    teams: Records
    groups: Records  # of the present stage; a group is the teams order[start:stop]
    order: Ints  # the teams still in, group by group, and then the others, best first
    spare: Ints  # room to work in
    spare_points: Floats


def new_sheet(stages: Sequence[Stage], teams: int) -> Sheet:
    """Before the first game, with the teams dealt into groups in the order of their numbers."""
    rules = np.zeros(len(stages), np.dtype(_RULES, align=True))
    for row, stage in zip(rules, stages, strict=True):
        row["points"][1 : len(stage.points) + 1] = [_units(each) for each in stage.points]
        row["kill_points"], row["kill_cap"] = _units(stage.kill_points), _units(stage.kill_cap)
        row["mark"], row["lead"] = _units(stage.match_point), _units(stage.match_point_lead)
        row["games"], row["after"] = stage.games or MAX_GAMES, stage.match_point_after or 0
        row["groups"], row["advance"], row["carry"] = stage.groups, stage.advance or 0, stage.carry
        row["tie_breaks"] = -1
        row["tie_breaks"][: len(stage.tie_breaks)] = list(map(TIE_BREAKS.index, stage.tie_breaks))
    sheet = Sheet(
        rules,
        np.zeros(teams, _TEAM),
        np.zeros(max(stage.groups for stage in stages), _GROUP),
        np.arange(teams, dtype=np.uint32),
        np.zeros(teams, np.uint32),
        np.zeros(teams),
    )
    seat(sheet, 0, teams)
    return sheet


def _units(points: float | None) -> float:
    return math.inf if points is None else round(points * UNIT)


@kernel(allocates=False)
def score_game(
    rules: Record, group: Record, teams: Records, members: Ints, places: Ints, kills: Floats
) -> None:
    """Add one game of `group`. `places` and `kills` stand beside `members`."""
    for index in range(len(members)):
        team, place = teams[members[index]], places[index]
        if (place == 1) & (team.points >= group.mark):
            team.champion = group.over = 1
        for_place = rules.points[min(np.uint32(place), np.uint32(MAX_TEAMS + 1))]
        earned = for_place + min(np.rint(kills[index] * rules.kill_points), rules.kill_cap)
        team.points += earned
        team.place_points += for_place
        team.kills += kills[index]
        team.best_game = max(team.best_game, earned)
        team.games += 1
        team.wins += place == 1
        team.places += place
        team.best_place = min(team.best_place, place)
        team.last_place = place
    group.played += 1
    group.over |= group.played >= rules.games
    if group.played == rules.after:
        most = -math.inf
        for member in members:
            most = max(most, teams[member].points)
        group.mark = most + rules.lead


@inline
def _measure(team: Record, tie_break: int) -> Any:
    """More is better."""
    if not team.games:
        return -math.inf
    if tie_break == WINS:
        return float(team.wins)
    if tie_break == KILLS:
        return team.kills
    if tie_break == MEAN_KILLS:
        return team.kills / team.games
    if tie_break == PLACE_POINTS:
        return team.place_points
    if tie_break == BEST_GAME:
        return team.best_game
    if tie_break == BEST_PLACE:
        return -float(team.best_place)
    if tie_break == MEAN_PLACE:
        return -team.places / team.games
    return -float(team.last_place)


@kernel(allocates=False)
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


@inline
def number_above(values: Floats, own: float) -> int:
    """Counting needs no branch, so it ranks a lobby of any size in use faster than a sort."""
    number = 0
    for index in range(len(values)):
        number += values[index] > own
    return number


@kernel(allocates=False)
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


@kernel(allocates=False)
def sort(sheet: Sheet, start: int, stop: int) -> None:
    """Put `order[start:stop]` best first. Teams that nothing separates keep their order."""
    order, teams, points = sheet.order, sheet.teams, sheet.spare_points[: stop - start]
    # Ordering by points first leaves little for the full comparison to move.
    for index in range(stop - start):
        sheet.spare[index] = order[start + index]
        # Less than a unit apart, as equal values are slow to order.
        points[index] = teams[order[start + index]].points - index * (1 / MAX_TEAMS)
    highest_first(points, order[start:stop])
    for index in range(start, stop):
        order[index] = sheet.spare[order[index]]
    for last in range(start + 1, stop):
        team, hole = order[last], last
        while hole > start and ahead(sheet.stages, teams[team], teams[order[hole - 1]]):
            order[hole] = order[hole - 1]
            hole -= 1
        order[hole] = team


@kernel(allocates=False)
def rank_stage(sheet: Sheet, stage: int) -> None:
    """Rank the teams still in: all the groups' winners, then their runners-up, and so on."""
    groups = sheet.groups[: sheet.stages[stage].groups]
    for group in groups:
        sort(sheet, group.start, group.stop)
    if len(groups) > 1:
        for group in groups:
            for index in range(group.start, group.stop):
                sheet.teams[sheet.order[index]].position = index - group.start + 1
        sort(sheet, 0, groups[-1].stop)


@kernel(allocates=False)
def enter(team: Record, stage: int, carry: float) -> None:
    """Bring a team into `stage`. Its tie-breaks come along if any of its points do."""
    team.stage, team.position, team.champion = stage, 0, 0
    team.points = np.rint(team.points * carry)
    if not carry:
        team.games = team.wins = team.places = team.place_points = team.kills = 0
        team.best_game, team.best_place = -math.inf, np.iinfo(np.int32).max


@kernel(allocates=False)
def seat(sheet: Sheet, stage: int, teams: int) -> None:
    """Start `stage` with the first `teams` of the order, dealt to its groups as 1 2 3 3 2 1."""
    rules, seated = sheet.stages[stage], 0
    for index in range(teams):
        sheet.spare[index] = sheet.order[index]
        enter(sheet.teams[sheet.order[index]], stage, rules.carry)
    for number in range(rules.groups):
        group = sheet.groups[number]
        group.start, group.played, group.over, group.mark = seated, 0, 0, rules.mark
        for turn in range(-(-teams // rules.groups)):
            index = turn * rules.groups + (rules.groups - 1 - number if turn % 2 else number)
            if index < teams:
                sheet.order[seated] = sheet.spare[index]
                seated += 1
        group.stop = seated
