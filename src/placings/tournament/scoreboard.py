"""A tournament at one moment, as the arrays that kernels work on."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from placings.kernels import Floats, Ints, Records, record
from placings.tournament.bracket import entries, head_starts
from placings.tournament.keys import MAX_GAMES, MAX_TEAMS, TIE_BREAKS
from placings.tournament.stage import Stage

UNIT = 1e6  # points are kept in whole millionths, so that 0.1 + 0.2 ties with 0.3
WAITING, SEATED, OVER = range(3)  # the states of a stage
NOBODY = np.iinfo(np.uint32).max  # a seed whose team is not known

_RULES: list[Any] = [
    ("points", "f8", MAX_TEAMS + 2),  # by place; the last entry stands for all further ones
    ("multiplier", "f8", MAX_GAMES),  # by game; likewise
    ("tie_breaks", "i8", len(TIE_BREAKS)),  # positions in TIE_BREAKS, then −1
    *[(name, "i8") for name in ("games", "min_games", "after", "best_games", "seeded", "rounds")],
    *[(name, "i8") for name in ("groups", "groups_per_lobby")],
    ("cut", "i8"),  # the worst position in a group that may go on
    # Its parts of the board's `entries` and `lobbies`.
    *[(name, "i8") for name in ("entry_start", "entry_stop", "lobby_start", "lobby_stop")],
]
# `least` and `most` bound the points of one game.
_STAGE = record(
    _RULES, ["draw", "kill_points", "kill_cap", "least", "most", "mark", "lead", "carry"]
)
# A place, from 0, whose holder enters the stage, or gets a head start if it is in the stage.
_ENTRY = record([("source", "i4"), ("place", "i4"), ("enters", "i8")], ["head_start"])
# `games` is the most that a team can have played by the stage's end.
_PROGRESS = record((name, "i8") for name in ("state", "teams", "games"))
# Where `seats` is not 0, each game is played by so many of the teams: those with the fewest games.
# `won` says that a match point has been converted.
_LOBBY = record(((name, "i8") for name in ("played", "over", "won", "seats")), ["mark"])
_STANDING = record(
    [
        *[(name, "i4") for name in ("games", "wins", "draws")],
        ("kept", "i4"),  # how many games are in its row of `best`
        ("champion", "i4"),  # 1 once it has converted a match point
        ("stage", "i4"),  # the furthest that it has reached
        ("position", "i4"),  # in its group, once that has been ranked
    ],
    [
        *("points", "place_points", "kills", "best_game", "penalty"),
        *("places", "best_place", "last_place"),  # a draw is place 1.5
        *("score_for", "score_against"),  # in games of two sides, in the unit of points
    ],
)


class Scoreboard(NamedTuple):
    """Stages count from 1. Stage 0 is the list of seeds, which is over from the start."""

    stages: Records
    entries: Records
    meeting: Ints  # [lobbies, groups_per_lobby]: the groups in each lobby
    progress: Records  # for each stage
    lobbies: Records
    order: Ints  # for each stage, its teams: group by group, and once it is over, best first
    bounds: Ints  # for each stage, where each group starts in the order, and where the last stops
    teams: Records
    best: Floats  # for each team, the points of the games that count, where only the best do
    spare: Ints  # room to work in
    spare_points: Floats


def new_scoreboard(stages: Sequence[Stage], teams: int) -> Scoreboard:
    """Before any team is seated, with the teams seeded in the order of their numbers."""
    rules = np.zeros(len(stages) + 1, _STAGE)
    rules["cut"], rules["tie_breaks"] = np.iinfo(np.int32).max, -1
    listed: list[tuple[int, int, bool, float]] = []
    meeting: list[tuple[int, ...]] = []
    for row, stage, places in zip(rules[1:], stages, entries(stages, teams), strict=True):
        _fill(row, stage)
        row["entry_start"], row["lobby_start"] = len(listed), len(meeting)
        listed += [(source, place - 1, True, 0) for source, place in places]
        for (source, place), points in head_starts(stages, stage, places).items():
            listed.append((source, place - 1, False, _units(points)))
        meeting += combinations(range(stage.groups), stage.groups_per_lobby)
        row["entry_stop"], row["lobby_stop"] = len(listed), len(meeting)
    seeds = max([teams, *(place + 1 for source, place, _, _ in listed if not source)])
    together, kept = rules["groups_per_lobby"].max(), rules["best_games"].max()
    board = Scoreboard(
        rules,
        np.array(listed, _ENTRY),
        np.array([np.resize(groups, together) for groups in meeting], np.int64),
        np.zeros(len(rules), _PROGRESS),
        np.zeros(len(meeting), _LOBBY),
        np.full((len(rules), seeds), NOBODY, np.uint32),
        np.zeros((len(rules), rules["groups"].max() + 1), np.int64),
        np.zeros(teams, _STANDING),
        np.zeros((teams, kept)),
        np.zeros(teams, np.uint32),
        np.zeros(teams),
    )
    board.order[0, :teams], board.progress[0] = range(teams), (OVER, seeds, 0)
    return board


def copied(board: Scoreboard) -> Scoreboard:
    """Also writable and aligned, which arrays that have crossed a network may not be."""
    return Scoreboard._make(map(np.array, board))


def in_one_block(board: Scoreboard) -> tuple[Scoreboard, Ints]:
    """A copy, and one array that holds all of it that play changes, to save and put back."""
    parts = {
        name: getattr(board, name) for name in ("progress", "lobbies", "order", "teams", "best")
    }
    starts = np.cumsum([0, *(-(-part.nbytes // 8) for part in parts.values())])
    block = np.zeros(starts[-1], np.int64)
    for (name, part), start in zip(list(parts.items()), starts, strict=False):
        parts[name] = np.ndarray(part.shape, part.dtype, block[start:])
        parts[name][:] = part
    return copied(board)._replace(**parts), block


def _fill(row: Any, stage: Stage) -> None:
    row["points"][1 : len(stage.points) + 1] = [_units(each) for each in stage.points]
    row["multiplier"] = stage.factors[-1]
    row["multiplier"][: len(stage.factors)] = stage.factors
    row["tie_breaks"][: len(stage.tie_breaks)] = list(map(TIE_BREAKS.index, stage.tie_breaks))
    row["kill_points"], row["kill_cap"] = _units(stage.kill_points), _units(stage.kill_cap)
    row["mark"], row["lead"] = _units(stage.match_point), _units(stage.match_point_lead)
    row["games"], row["after"] = stage.games or MAX_GAMES, stage.match_point_after or 0
    row["draw"], row["min_games"] = _units(stage.draw_points), stage.min_games or 0
    row["least"], row["most"] = map(_units, stage.points_range)
    row["best_games"], row["cut"] = stage.best_games or 0, stage.advance or row["cut"]
    for name in ("groups", "groups_per_lobby", "rounds", "seeded", "carry"):
        row[name] = getattr(stage, name)


def _units(points: float | None) -> float:
    return math.inf if points is None else float(np.rint(points * UNIT))
