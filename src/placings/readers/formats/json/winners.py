"""Rank the plays that apps for board games record: by their winners, and then by scores.

A table's scores all run one way. Here each game has its own, and only some plays have ranks.
"""

import math

import polars as pl

from placings.readers.formats.json.keys import PLAY, WINNERS, cells_of, column_of, kind
from placings.readers.schema.headers import key
from placings.readers.sources import Source
from placings.readers.values.names import LISTED

LOW_WINS = {"highestwins": "false", "lowestwins": "true"}  # as a game's own record says so
_NOT_ENTERED = ["", "0", "0.0"]  # what an app writes for no rank or no team
_SIDE = " side"  # a number that teammates share in one play
_NUMBER = r"[-+]?[0-9]+(?:\.[0-9]+)?"
_WON, _POINTS = pl.col("won"), pl.col("points")  # of a side


def needs_ranks(frame: pl.DataFrame, source: Source) -> bool:
    """Return whether plays have winners, a game's rules or ranks that are all 0."""
    if {"rank", "score"} & source.options.columns.keys():  # the user has chosen
        return False
    if winner := _winner(frame):  # words such as `draw` are left to the reader of tables
        is_flag = pl.col(winner).fill_null("false").is_in(["true", "false"])
        return bool(frame.select((is_flag | _has_won(frame).any().over(PLAY)).all()).item())
    rank = column_of("rank", frame.columns)
    only_zeros = rank is not None and frame[rank].is_in(_NOT_ENTERED).all()
    return only_zeros or any(kind(name) in LOW_WINS for name in frame.columns)


def ranked(frame: pl.DataFrame, source: Source) -> pl.DataFrame:
    """Return the rows with their ranks, which are null in a play that has no result."""
    team, score, rank = (cells_of(role, frame) for role in ("team", "score", "rank"))
    frame = frame.with_columns(_if_entered(team), _if_entered(rank), _summed(score))
    frame = frame.with_row_index(_SIDE)
    first_of_team = pl.col(_SIDE).min().over(PLAY, team)
    frame = frame.with_columns(pl.when(team.is_null()).then(_SIDE).otherwise(first_of_team))
    sides = _sides(frame)
    if sides["low_wins"].any():
        source.diagnostics.note(
            f"{source.name}: where the lowest score wins, scores give only the order."
        )
    sides = sides.with_columns(pl.col("low_wins") | source.options.low_wins)
    sides = sides.with_columns(place=_place().over(PLAY).cast(pl.String))
    of_rows = frame.select(_SIDE).join(sides, _SIDE, maintain_order="left")
    frame = frame.with_columns(
        pl.when(rank.count().over(PLAY) > 0).then(rank).otherwise(of_rows["place"]),
        pl.when(~of_rows["low_wins"]).then(score),  # systems take a higher score for better
        _has_won(frame).cast(pl.String).alias(_winner(frame) or "won"),  # to check given ranks by
    )
    empty = [cells.name for cells in frame.select(team, score) if not cells.count()]
    return frame.drop(_SIDE, *empty)


def _sides(frame: pl.DataFrame) -> pl.DataFrame:
    """Return for each side whether it `won`, its `points` if all have some, and `low_wins`."""
    score = cells_of("score", frame).str.extract(f"^({_NUMBER})$").cast(pl.Float64)
    rule = next((name for name in frame.columns if kind(name) in LOW_WINS), None)
    sides = frame.group_by(PLAY, _SIDE).agg(
        won=_has_won(frame).any(),
        # Teammates either share one score, or each have a part of it.
        points=pl.when(score.min() != score.max()).then(score.sum()).otherwise(score.max()),
        low_wins=pl.first(rule) == LOW_WINS[kind(rule)] if rule else None,
    )
    sides = sides.with_columns(pl.when(~_POINTS.has_nulls()).then(_POINTS).over(PLAY))
    # Where the game does not say which way its scores run, the winner may show it.
    is_shown = _WON.eq_missing(_POINTS.min() == _POINTS).all() & ~_WON.all()
    return sides.with_columns(pl.col("low_wins").fill_null(is_shown.over(PLAY)))


def _place() -> pl.Expr:
    """Put a play's winners first and the rest in the order of their points, if it has either."""
    behind = pl.when("low_wins").then(_POINTS).otherwise(-_POINTS).fill_null(0)
    standing = pl.when(_WON).then(-math.inf).otherwise(behind)
    return pl.when(_WON.any() | _POINTS.is_not_null()).then(standing.rank("min"))


def _winner(frame: pl.DataFrame) -> str:
    return next((name for name in frame.columns if key(name) in WINNERS), "")


def _has_won(frame: pl.DataFrame) -> pl.Expr:
    """Return whether a row is marked as the winner's, or has a player or team that is named so."""
    cell = pl.col(_winner(frame)) if _winner(frame) else pl.repeat("false", pl.len())
    named = cell.replace(["0", "1", "2"], None).str.split(LISTED)  # a number may count the sides
    is_named = [named.list.contains(cells_of(role, frame)) for role in ("player", "team")]
    return pl.any_horizontal(cell == "true", *is_named).fill_null(False)


def _if_entered(cells: pl.Expr) -> pl.Expr:
    """Return a play's cells, or nulls if they are all 0."""
    return pl.when(~cells.is_in(_NOT_ENTERED).all().over(PLAY)).then(cells)


def _summed(score: pl.Expr) -> pl.Expr:
    """Return `28` for a score that was entered as `3+20+5`."""
    total = score.str.extract_all(_NUMBER).cast(pl.List(pl.Float64)).list.sum()
    is_a_sum = score.str.contains(rf"^{_NUMBER}( ?[-+]\d+(\.\d+)?)+$")
    return pl.when(~is_a_sum).then(score.replace("", None)).otherwise(total.cast(pl.String))
