"""Every player's result in every match, with what was expected and what it did to their rating."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.engine.engine import forecast_in
from placings.engine.replay import Trace
from placings.forecast.chances import expected_places
from placings.forecast.draws import draws_in, has_draws, place_with_draws
from placings.kernels import Ints
from placings.log import MatchLog
from placings.ratings.answers.history import after_each_match
from placings.ratings.snapshot import Snapshot, times

_LARGEST_FORECAST = 500  # teams; an expected place takes a look at every other team
# In points. A solver stops a little short of the exact answer, so that going through the matches
# again ends a little off the list. A judgement: less than this shows in no rounded rating.
_SOLVERS_SLACK = 0.5


def team_results(log: MatchLog) -> pl.DataFrame:
    """For each team: `match place tied mean_place teams won drew last score`.

    Ties share a place. Where all teams tie, nobody has won or come last.
    """
    match = log.match_of_team()
    # The teams that share a mean place stand around it, so its whole part is a seat of their own.
    seat = log.team_start[match] + log.place.astype(np.int64) - 1
    sharing = np.bincount(seat)[seat]
    place = (log.place - (sharing - 1) / 2).astype(np.uint32)
    teams = np.diff(log.team_start).astype(np.uint32)[match]
    drew = sharing == teams
    columns = {"match": match, "mean_place": log.place, "place": place, "tied": sharing > 1}
    columns |= {"teams": teams, "won": (place == 1) & ~drew, "drew": drew}
    columns["last"] = (place + sharing - 1 == teams) & ~drew
    return pl.DataFrame(columns).with_columns(score=_team_scores(log))


def _team_scores(log: MatchLog) -> pl.Series | pl.Expr:
    """A score is plainly a side's own only if all its members have the same."""
    if "score" in log.rows:
        scores = log.rows["score"].fill_nan(None)
        if (first := scores[log.row_start[:-1]])[log.team_of_row()].equals(scores):
            return first
    return pl.lit(None, pl.Float64)


def row_results(
    snapshot: Snapshot, teams: pl.DataFrame, trace: Trace, wanted: Ints | None = None
) -> pl.DataFrame:
    """For each row of the log, its team's result and these columns.

    - `row team time`.
    - `expected`, the place that the ratings expected, and for two sides the chances `win draw`.
      They are worked out for the teams in `wanted`, or else in all but the largest lobbies.
    - `previous running change`: where the last match or soft reset left the player, where this one
      did, and the difference, so that changes add up. `effect` is the result's part of it.
    - `rating deviation`: `running`, or today's view of it if later matches revise a rating.
    """
    log = snapshot.log
    team = log.team_of_row()
    running = pl.Series(_running(snapshot, trace), nan_to_null=True)
    previous = pl.Series(trace.before["origin"], nan_to_null=True)
    results = teams.with_columns(_expectations(snapshot, trace, wanted))[team].with_columns(
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
        team=team,
        time=times(log.day, log.timed)[log.match_of_row()],
        previous=previous,
        running=running,
        change=running - previous,
        effect=running - pl.Series(trace.before["rating"], nan_to_null=True),
        rating=running,
        deviation=pl.Series(np.sqrt(trace.after["variance"]), nan_to_null=True),
    )
    return results if snapshot.model.online else results.with_columns(_revised(snapshot))


def last_rows(snapshot: Snapshot) -> pl.DataFrame:
    """`player row listed variance`: each named player's last row, and their rating in the list."""
    log, state = snapshot.log, snapshot.state
    last = np.zeros(log.players.height, np.int64)
    np.maximum.at(last, log.player, np.arange(len(log.player)))
    listed = state.players.select(
        "player", listed=state.pool["rating"], variance=state.pool["variance"]
    )
    return log.players.select("player", row=last).join(listed, "player", maintain_order="left")


def _running(snapshot: Snapshot, trace: Trace) -> NDArray[np.float64]:
    """The rating after each row. If the steps lead to the list, they end exactly there."""
    running = np.array(trace.after["rating"])
    if not snapshot.model.online:
        rows, listed = (column.to_numpy() for column in last_rows(snapshot)["row", "listed"])
        if (np.abs(running[rows] - listed) < _SOLVERS_SLACK).all():
            running[rows] = listed
    return running


def _expectations(snapshot: Snapshot, trace: Trace, wanted: Ints | None) -> pl.DataFrame:
    """`expected win draw` for each team; null for a system that gives no chances."""
    log, model = snapshot.log, snapshot.model
    lobby = np.diff(log.team_start)[log.match_of_team()]
    expected, draw = np.full(len(lobby), np.nan), np.full(len(lobby), np.nan)
    if model.noise_model:
        forecast, weighted = forecast_in(trace, model), "weight" in model.system.uses
        if wanted is None:
            wanted = np.flatnonzero(lobby <= _LARGEST_FORECAST)
        match = log.match_of_team()[wanted]
        expected[wanted] = expected_places(
            forecast, wanted, log.team_start[match], log.team_start[match + 1]
        )
        if has_draws(log) or snapshot.start.draw_propensity:
            draw = draws_in(log, forecast, weighted, snapshot.start.now)
            expected = place_with_draws(expected, np.nan_to_num(draw))
            draw[draw == 0] = np.nan  # as in `predict`, there is no chance of one before the first
    # One of two sides expects the place 1 × win + 1.5 × draw + 2 × loss.
    win = np.where(lobby == 2, 2 - expected - np.nan_to_num(draw) / 2, np.nan)
    return pl.DataFrame({"expected": expected, "win": win, "draw": draw}, nan_to_null=True)


def _revised(snapshot: Snapshot) -> pl.DataFrame:
    """`rating deviation` from the history, one entry of which may stand for several matches."""
    log = snapshot.log
    history = (
        pl.DataFrame(after_each_match(snapshot)._asdict())
        .filter(pl.col("matches") > 0)
        .join(log.players.select("player").with_row_index(), "player", maintain_order="left")
        .select(
            "index",
            "rating",
            pl.col("matches").cum_sum().over("index").cast(pl.Int64),
            deviation=pl.col("variance").sqrt(),
        )
    )
    return (
        pl.DataFrame({"index": log.player}, {"index": pl.UInt32})
        .with_columns(matches=pl.int_range(1, pl.len() + 1).over("index"))
        .join_asof(history, on="matches", by="index", strategy="forward", check_sortedness=False)
        .select("rating", "deviation")
    )
