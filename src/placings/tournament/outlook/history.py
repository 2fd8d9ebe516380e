"""How the title chances have moved. Each point knows no later game, not even by its settings."""

from collections.abc import Iterator
from contextvars import copy_context
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.errors import without_notes
from placings.jobs import workers
from placings.kernels import Floats
from placings.log import MatchLog
from placings.progress import progress as progress_bar
from placings.ratings.ratings import Ratings, snapshot_of
from placings.tournament.fields.kills import KillSettings
from placings.tournament.outlook.chances import (
    TITLE,
    Chances,
    Playing,
    Rest,
    plan_for,
    title_shares,
)
from placings.tournament.outlook.entrants import entrants_of
from placings.tournament.outlook.standing import Standing
from placings.tournament.runs import Entrants, Plan
from placings.tournament.tables.contest import Contest

# These keep a page within seconds, by `benchmarks/tournament.py`.
_MOST_POINTS = 72
_RUNS = 1000  # for each point but the last two
_MOST_RATINGS = 40  # with more points, some take the ratings of the one before
_ROWS_TO_RATE = 1_500_000  # in all, so that a long log is rated fewer times
_GROWTH = 3  # of the log, at which settings are chosen again
_SMALL = 20_000  # rows, up to which they are also chosen again for the last point but one


class History(NamedTuple):
    games: list[int]  # how many had been played at each point; the last is now
    titles: Floats  # by point and team


def title_history(standing: Standing, now: Chances | None, playing: Playing) -> History | None:
    """None if there is nothing to follow: no chances now and no champion, or no game yet."""
    if standing.contest is None or not standing.games or not (now or standing.is_over):
        return None
    # One point is played out on other threads while the teams of the next are rated.
    with without_notes(), workers(threads=1) as thread:
        played = {
            games: thread.submit(
                copy_context().run, playing._replace(runs=runs).play, entrants, plan
            )
            for games, runs, entrants, plan in _plans(standing, standing.contest, playing)
        }
        titles = [title_shares(each.result()) for each in played.values()]
    won = np.isin(np.arange(len(standing.contest.teams.names)), standing.champions)
    titles.append(now.shares[TITLE] if now else won / won.sum())
    return History([*played, standing.games], np.array(titles)) if played else None


def _plans(
    standing: Standing, contest: Contest, playing: Playing
) -> Iterator[tuple[int, int, Entrants, Plan]]:
    """For each earlier point that had chances: its games, its runs, and what they start from."""
    log, points = standing.log, _points(standing)
    rows = int(log.row_start[log.team_start[standing.matches_known(standing.games)]])
    rated_at = _spread(points, max(2, min(_MOST_RATINGS, _ROWS_TO_RATE // max(rows, 1))))
    rater, entrants = _Rater(playing), None
    with progress_bar("Following the title race", len(points)) as advance:
        for games, progress in zip(points, contest.step_by_step(points), strict=True):
            advance(1)
            past = log.between(0, standing.matches_known(games))
            if progress.over or not progress.knows_its_teams():
                continue
            is_last = games == points[-1]
            if entrants is None or games in rated_at:
                rater.go_to(past, afresh=is_last and rows <= _SMALL)
                entrants = entrants_of(contest, progress, rater.ratings, rater.kills)
                rater.kills = entrants.kills if rater.ratings else None
            if plan := plan_for(Rest.of(progress), progress, past):
                yield games, playing.runs if is_last else min(playing.runs, _RUNS), entrants, plan


def _points(standing: Standing) -> list[int]:
    """Before each game. In a long season, before each day's games; and evenly fewer if need be."""
    assert standing.contest is not None
    points = np.arange(standing.games)
    if len(points) > _MOST_POINTS and standing.is_round_robin and standing.log.timed:
        days = pl.Series([game.day for game in standing.contest.games[: standing.games]])
        points = np.flatnonzero(days.is_first_distinct())
    return _spread(points.tolist(), _MOST_POINTS)


def _spread(points: list[int], most: int) -> list[int]:
    """At most so many, evenly, with the first and the last."""
    return [points[round(at)] for at in np.linspace(0, len(points) - 1, min(len(points), most))]


class _Rater:
    """Ratings that move forward through a log."""

    def __init__(self, playing: Playing) -> None:
        self._playing = playing
        self._settled = 0  # how many matches the settings were chosen on
        self.ratings: Ratings | None = None
        self.kills: KillSettings | None = None

    def go_to(self, past: MatchLog, afresh: bool) -> None:
        if self.ratings is None or afresh or len(past) >= _GROWTH * self._settled:
            self.ratings, self.kills, self._settled = self._playing.rate(past), None, len(past)
        elif len(past) > len(self.ratings.log):  # after a walkover there is nothing new to rate
            later = snapshot_of(self.ratings).advanced(
                past.between(len(self.ratings.log), len(past))
            )
            self.ratings = Ratings(replace(later, logs=(past,)))  # which spares joining the two
