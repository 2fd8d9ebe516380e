"""Every player's result in every match, with what it did to their rating."""

import numpy as np
import polars as pl

from placings.engine.engine import forecast_in
from placings.engine.offsets import labels_of
from placings.engine.replay import Trace
from placings.forecast.draws import places_in
from placings.kernels import Floats, Ints
from placings.log import MatchLog
from placings.ratings.answers.history import after_each_match
from placings.ratings.ratings import Ratings, snapshot_of
from placings.ratings.snapshot import Snapshot, times

_LARGEST_FORECAST = 500  # teams; an expected place takes a look at every other team


def team_results(log: MatchLog) -> pl.DataFrame:
    """For each team: `match place tied mean_place teams won drew last score`.

    Ties share a place. Where all teams tie, nobody has won or come last.
    """
    rank = pl.col("mean_place")
    place, end = rank.rank("min").over("match"), rank.rank("max").over("match")
    teams = pl.DataFrame({"match": log.match_of_team(), "mean_place": log.place}).with_columns(
        place=place, tied=place != end, teams=pl.len().over("match")
    )
    drew = (pl.col("place") == 1) & (rank == (pl.col("teams") + 1) / 2)
    return teams.with_columns(
        won=(pl.col("place") == 1) & ~drew,
        drew=drew,
        last=(end == pl.col("teams")) & ~drew,
        score=_team_scores(log),
    )


def _team_scores(log: MatchLog) -> pl.Series | pl.Expr:
    """A score is plainly a side's own only if all its members have the same."""
    if "score" in log.rows:
        scores = log.rows["score"].fill_nan(None)
        if (first := scores[log.row_start[:-1]])[log.team_of_row()].equals(scores):
            return first
    return pl.lit(None, pl.Float64)


def player_results(ratings: Ratings, teams: pl.DataFrame) -> pl.DataFrame:
    """For each row of the log, its team's result and these columns.

    - `number`: the player's row in the ratings. The next two are the anonymous and bots.
    - `row team time expected`, the last being the place that the ratings expected.
    - `previous running change`: where the last match or soft reset left the player, where this one
      did, and the difference, so that changes add up. `effect` is the result's part of it.
    - `rating deviation`: `running`, or today's view of it if later matches revise a rating.
    """
    log, snapshot = ratings.log, snapshot_of(ratings)
    trace, team = snapshot.trace(), log.team_of_row()
    running = pl.Series(trace.after["rating"], nan_to_null=True)
    results = teams[team].with_columns(
        number=_numbers(snapshot),
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
        team=team,
        time=times(log.day, log.timed)[log.match_of_row()],
        expected=pl.Series(_expected(snapshot, trace)[team], nan_to_null=True),
        previous=pl.Series(trace.before["origin"], nan_to_null=True),
        running=running,
        change=pl.Series(trace.changes(), nan_to_null=True),
        effect=running - pl.Series(trace.before["rating"], nan_to_null=True),
        rating=running,
        deviation=pl.Series(np.sqrt(trace.after["variance"]), nan_to_null=True),
    )
    return results if snapshot.model.online else results.with_columns(_revised(snapshot, results))


def numbered(snapshot: Snapshot, table: pl.DataFrame) -> pl.DataFrame:
    """The rows of `table` whose `player` has a page, with their `number`."""
    named = snapshot.state.players.select("player").drop_nulls().with_row_index("number")
    return table.join(named, on="player", maintain_order="left")


def _numbers(snapshot: Snapshot) -> Ints:
    log, named = snapshot.log, snapshot.state.players["player"].drop_nulls()
    ids = log.players["player"]
    number = np.where(ids.is_null(), len(named), named.search_sorted(ids.fill_null("")))[log.player]
    for column in snapshot.model.offset_columns:
        if column.kind == "bots":
            number[~labels_of(log, column).empty()] = len(named) + 1
    return number.astype(np.uint32)


def _expected(snapshot: Snapshot, trace: Trace) -> Floats:
    log, model = snapshot.log, snapshot.model
    expected, match = np.full(log.teams.height, np.nan), log.match_of_team()
    if model.noise_model and log.largest[0] > 2:
        teams = np.flatnonzero(np.diff(log.team_start)[match] <= _LARGEST_FORECAST)
        weighted = "weight" in model.system.uses
        expected[teams] = places_in(log, forecast_in(trace, model), weighted, teams)
    return expected


def _revised(snapshot: Snapshot, results: pl.DataFrame) -> pl.DataFrame:
    """`rating deviation` from the history, one entry of which may stand for several matches."""
    history = pl.DataFrame(after_each_match(snapshot)._asdict())
    history = history.with_columns(deviation=pl.col("variance").sqrt()).drop("day", "variance")
    history = numbered(snapshot, history.filter(pl.col("matches") > 0)).with_columns(
        pl.col("matches").cum_sum().over("number").cast(pl.Int64)
    )
    return (
        results.select("number", matches=pl.int_range(1, pl.len() + 1).over("number"))
        .join_asof(history, on="matches", by="number", strategy="forward", check_sortedness=False)
        .select("rating", "deviation")
    )


def record() -> dict[str, pl.Expr]:
    """What a group of one player's results adds up to."""
    return {
        "played": pl.len(),
        "wins": pl.col("won").sum(),
        "draws": pl.col("drew").sum(),
        "mean_place": pl.col("mean_place").mean(),
    }


def surprising() -> pl.Expr:
    """Whether a win lowered the rating, or a last place raised it."""
    change = pl.col("change")
    return ((pl.col("won") & (change < 0)) | (pl.col("last") & (change > 0))).fill_null(False)
