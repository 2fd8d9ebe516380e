"""The scores of simulated games of two sides, for tie-breaks by score."""

from typing import NamedTuple

import numpy as np

from placings.kernels import Floats, Ints, Record, Records, inline
from placings.log import MatchLog
from placings.random_numbers import below
from placings.tournament.scoreboard import UNIT

_LATEST = 1000  # matches; enough to hold the rare scores


class Scorelines(NamedTuple):
    """The scores of real games, as rows of two, with the winner's first. They are in `UNIT`s."""

    decided: Floats = np.zeros((0, 2))
    drawn: Floats = np.zeros((0, 2))


def team_scores(log: MatchLog) -> Floats:
    """As in reading a log: if teammates' scores differ anywhere, a team's is their sum."""
    if "score" not in log.rows:
        return np.full(log.teams.height, np.nan)
    scores, starts = log.rows["score"].cast(float).to_numpy(), log.row_start[:-1]
    most, least = np.fmax.reduceat(scores, starts), np.fmin.reduceat(scores, starts)
    if not (most > least).any():
        return np.asarray(most)
    return np.where(np.isnan(most), most, np.add.reduceat(np.nan_to_num(scores), starts))


def scorelines_of(log: MatchLog) -> Scorelines:
    """Those of the log's latest games of two sides."""
    first = log.team_start[:-1][np.diff(log.team_start) == 2][-_LATEST:]
    if not len(first):
        return Scorelines()
    sides = np.column_stack([first, first + 1])
    places = log.place[sides]
    scores = np.take_along_axis(team_scores(log)[sides], places.argsort(axis=1), axis=1)
    known, drawn = ~np.isnan(scores).any(axis=1), places[:, 0] == places[:, 1]
    scores = np.rint(scores * UNIT)
    return Scorelines(scores[known & ~drawn], scores[known & drawn])


@inline
def add_scoreline(
    scorelines: Scorelines, generator: Record, teams: Records, sides: Ints, places: Ints
) -> None:
    """Give a simulated game the score of a real one with the same result, picked at random."""
    lines = scorelines.drawn if places[0] == places[1] else scorelines.decided
    if len(lines):
        line = lines[below(generator, len(lines))]
        for side in range(2):
            lost = int(places[side] > places[1 - side])
            teams[sides[side]].score_for += line[lost]
            teams[sides[side]].score_against += line[1 - lost]
