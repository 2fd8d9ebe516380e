"""Bring teams into a stage, and into its lobbies."""

import math

import numpy as np

from placings.kernels import Ints, Record, inline
from placings.tournament.scoreboard import NOBODY, OVER, SEATED, Scoreboard


@inline
def _holder(board: Scoreboard, entry: Record) -> int:
    """The team in an entry's place, or −1 if there is none, or none yet."""
    source = board.progress[entry.source]
    if source.state != OVER or entry.place >= source.teams:
        return -1
    team = board.order[entry.source, entry.place]
    return -1 if team == NOBODY else np.int64(team)  # type: ignore[return-value]


@inline
def qualifiers(board: Scoreboard, stage: int) -> int:
    """List in `board.spare` the teams that have earned a place in `stage`, and say how many."""
    rules, found = board.stages[stage], 0
    for entry in board.entries[rules.entry_start : rules.entry_stop]:
        number = _holder(board, entry)
        if entry.enters and number >= 0:
            team = board.teams[number]
            # In a real event a team may have gone elsewhere, and a group may be short.
            if team.stage == entry.source and team.position <= board.stages[entry.source].cut:
                board.spare[found] = number
                found += 1
    return found


@inline
def enter(board: Scoreboard, stage: int, teams: Ints) -> None:
    """Bring `teams` into `stage`. Their tie-breaks come along if any of their points do."""
    rules = board.stages[stage]
    for number in teams:
        team = board.teams[number]
        if not (rules.carry and team.stage):
            team.games = team.wins = team.places = team.place_points = team.kills = team.penalty = 0
            team.draws = team.score_for = team.score_against = 0
            team.points, team.best_game, team.best_place = 0, -math.inf, math.inf
        team.points = np.rint(team.points * rules.carry)
        team.stage, team.position, team.champion, team.kept = stage, 0, 0, 0
    for entry in board.entries[rules.entry_start : rules.entry_stop]:
        if entry.head_start:
            for number in teams:
                if number == _holder(board, entry):
                    board.teams[number].points += entry.head_start


@inline
def seat(board: Scoreboard, stage: int) -> None:
    """Start `stage` with its qualifiers, dealt to its groups as 1 2 3 3 2 1."""
    rules, progress, seated = board.stages[stage], board.progress[stage], 0
    teams = qualifiers(board, stage)
    enter(board, stage, board.spare[:teams])
    for group in range(rules.groups):
        for turn in range(-(-teams // rules.groups)):
            index = turn * rules.groups + (rules.groups - 1 - group if turn % 2 else group)
            if index < teams:
                board.order[stage, seated] = board.spare[index]
                seated += 1
        board.bounds[stage, group + 1] = seated
    for lobby in board.lobbies[rules.lobby_start : rules.lobby_stop]:
        lobby.played, lobby.over, lobby.mark = 0, 0, rules.mark
    progress.state, progress.teams, progress.games = SEATED, teams, 0
    for entry in board.entries[rules.entry_start : rules.entry_stop]:
        if entry.enters:
            progress.games = max(progress.games, board.progress[entry.source].games)


@inline
def fill_lobby(board: Scoreboard, stage: int, lobby: int, members: Ints) -> int:
    """List in `members` the teams of the lobby's groups, and say how many."""
    size, bounds = 0, board.bounds[stage]
    for group in board.meeting[lobby, : board.stages[stage].groups_per_lobby]:
        for index in range(bounds[group], bounds[group + 1]):
            members[size] = board.order[stage, index]
            size += 1
    return size


@inline
def fewest_games_first(board: Scoreboard, members: Ints) -> None:
    for last in range(1, len(members)):
        team, hole = members[last], last
        while hole and board.teams[team].games < board.teams[members[hole - 1]].games:
            members[hole] = members[hole - 1]
            hole -= 1
        members[hole] = team
