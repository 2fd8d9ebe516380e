"""Every player's result in every match, with what it did to their rating."""

import numpy as np
import polars as pl

from placings.log import MatchLog
from placings.systems.ratings import Ratings, times
from placings.systems.replay import Trace


def team_results(log: MatchLog) -> pl.DataFrame:
    """For each team: `match place tied mean_place teams won drew score`. Ties share a place."""
    rank = pl.col("mean_place")
    place, last = rank.rank("min").over("match"), rank.rank("max").over("match")
    teams = pl.DataFrame({"match": log.match_of_team(), "mean_place": log.place}).with_columns(
        place=place, tied=place != last, teams=pl.len().over("match")
    )
    drew = (pl.col("place") == 1) & (rank == (pl.col("teams") + 1) / 2)
    # A score is shown only where it is plainly the side's own: when sides are single players.
    scored = "score" in log.rows and len(log.player) == log.teams.height
    return teams.with_columns(
        won=(pl.col("place") == 1) & ~drew,
        drew=drew,
        score=log.rows["score"].fill_nan(None) if scored else pl.lit(None, pl.Float64),
    )


def player_results(ratings: Ratings, teams: pl.DataFrame, history: pl.DataFrame) -> pl.DataFrame:
    """For each row of the log, its team's result and `number team time rating deviation change`.

    `number` is the player's row in the ratings. All anonymous players share the one after the last.
    """
    log, rows = ratings.log, len(ratings.log.player)
    named = ratings._state.players["player"].drop_nulls()
    ids = log.players["player"]
    number = np.where(ids.is_null(), len(named), named.search_sorted(ids.fill_null("")))
    trace = ratings.system._trace(ratings._start, log, Trace.blank(before=rows, after=rows))
    team = log.team_of_row()
    results = teams[team].with_columns(
        number=number.astype(np.int32)[log.player],
        team=team,
        time=times(log.day, log.timed)[log.match_of_row()],
        rating=pl.Series(trace.after[:, 0], nan_to_null=True),
        deviation=pl.Series(np.sqrt(trace.after[:, 1]), nan_to_null=True),
        change=pl.Series(trace.after[:, 0] - trace.before[:, 0], nan_to_null=True),
    )
    if ratings.system._online:
        return results
    # Later matches revise such a rating. Show today's view of it, as the chart does.
    return (
        results.drop("rating", "deviation")
        .with_columns(player=ids[log.player])
        .join_asof(history, on="time", by="player", check_sortedness=False)
        .drop("player")
    )


def record() -> dict[str, pl.Expr]:
    """What a group of one player's results adds up to."""
    return {
        "played": pl.len(),
        "wins": pl.col("won").sum(),
        "draws": pl.col("drew").sum(),
        "mean_place": pl.col("mean_place").mean(),
    }
