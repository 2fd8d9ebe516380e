"""The title chances from game to game, as lines for a template to draw.

It is plain SVG, so that the page is small and needs no script, even in a chat's preview.
"""

import math
from typing import NamedTuple

import numpy as np

from placings.kernels import Floats
from placings.tournament.outlook.history import History
from placings.web.fans.words import abbreviated
from placings.web.pages import COLOURS

_WIDTH, _HEIGHT = 420, 260
_LEFT, _RIGHT, _TOP, _BOTTOM = 38, 410, 22, 222  # of the plot
_SPARK = (96, 20)  # the size of one team's small line
_FAVOURITES, _FALLEN = 5, 2  # lines in colour: today's, and the others that stood highest
_LETTER = 7.2  # about the width of one


class Line(NamedTuple):
    team: int
    points: str
    colour: str  # empty for the field
    spark: str
    highest: str


class Mark(NamedTuple):
    at: float
    label: str


class RaceChart(NamedTuple):
    lines: list[Line]  # the favourites first
    shares: list[Mark]
    games: list[Mark]
    stages: list[Mark]  # where each began
    size: tuple[int, int] = (_WIDTH, _HEIGHT)
    plot: tuple[int, int, int, int] = (_LEFT, _RIGHT, _TOP, _BOTTOM)
    spark_size: tuple[int, int] = _SPARK


def race_chart(history: History, stage_starts: dict[int, str]) -> RaceChart:
    """`stage_starts` has the title of a stage, by the number of games before it."""
    games, titles = np.array(history.games), history.titles
    percent_step, game_step = _step(100 * titles.max()), _step(games[-1] - games[0])
    top = math.ceil(100 * titles.max() / percent_step) * percent_step
    across = (games - games[0]) / (games[-1] - games[0])

    def x(game: float) -> float:
        return round(float(np.interp(game, games[[0, -1]], [_LEFT, _RIGHT])), 1)

    highest = titles.max(axis=0)
    by_chance = np.lexsort([-highest, -titles[-1]]).tolist()
    coloured = by_chance[:_FAVOURITES]
    fallen = sorted(by_chance[_FAVOURITES:], key=lambda team: -highest[team])[:_FALLEN]
    coloured += [team for team in fallen if highest[team] > titles[-1, coloured[-1]]]
    colours = dict(zip(coloured, COLOURS, strict=False))
    lines = []
    for team in by_chance:
        up = 100 * titles[:, team] / top
        points = _points(_LEFT + across * (_RIGHT - _LEFT), _BOTTOM - up * (_BOTTOM - _TOP))
        spark = _points(across * _SPARK[0], _SPARK[1] - 1 - up * (_SPARK[1] - 2))
        best = f"{highest[team]:.0%}" if highest[team] >= 0.01 else "<1%"
        lines.append(Line(team, points, colours.get(team, ""), spark, best))
    starts = [game for game in stage_starts if game >= games[0]]
    rooms = np.diff([*map(x, starts), _WIDTH])
    return RaceChart(
        lines,
        [
            Mark(round(_BOTTOM - share / top * (_BOTTOM - _TOP), 1), f"{share}%")
            for share in range(0, top + 1, percent_step)
        ],
        [
            Mark(x(game), str(game))
            for game in range(0, games[-1] + 1, game_step)
            if game >= games[0]
        ],
        [
            Mark(x(game), _fitted(stage_starts[game], room))
            for game, room in zip(starts, rooms, strict=True)
        ],
    )


def _step(span: float) -> int:
    """The roundest whole step that gives an axis six marks or fewer."""
    steps = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
    return int(next(step for step in steps if span <= 6 * step))


def _points(xs: Floats, ys: Floats) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))


def _fitted(title: str, room: float) -> str:
    shorter_and_shorter = title, abbreviated(title), f"{title[:3]}. {title.partition(' ')[2]}"
    return next((each for each in shorter_and_shorter if len(each) * _LETTER < room), "")
