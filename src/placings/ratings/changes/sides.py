"""Whom a team met, on which side it played, and with what handicap."""

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.handicaps import FAIR_KOMI, HANDICAP_KOMI
from placings.ratings.changes.figures import plain

_OTHER_SIDE = {"home": "away", "white": "black", "black": "white"}
_LEAST_STONES = 2  # a handicap of one stone is only the first move
# Points of komi beyond the usual. A judgement: rule sets differ by up to two, which is no handicap.
_NOTABLE_KOMI = 3


def other_team(log: MatchLog, match: Ints, team: Ints) -> Ints:
    """The opponent of each `team`, if its `match` has two sides."""
    return np.asarray(2 * log.team_start[match] + 1 - team)


def sides(log: MatchLog) -> pl.DataFrame:
    """For each team, whichever the log has of these columns.

    - `side`: `home`, `away` or `neutral`, or else `white` or `black`.
    - `handicap komi`: the terms of its game of Go, which are Black's.
    - `terms`: those in words, such as `gave 3 stones`. Null for an even game.
    """
    match, table = log.match_of_team(), pl.DataFrame()
    if "home" in log.teams and (home := log.teams["home"].to_numpy() != 0).any():
        hosted = np.logical_or.reduceat(home, log.team_start[:-1])[match]
        words = pl.Series("side", ["neutral", _OTHER_SIDE[log.advantage], log.advantage])
        table = words[hosted.astype(int) + home].to_frame()
    if "komi" not in log.teams:
        return table
    given = log.teams.select("handicap", "komi").fill_nan(None)
    black = pl.lit(given["komi"].is_not_null())
    colour = pl.when(black).then(pl.lit("black")).otherwise(pl.lit("white"))
    without_terms = table.get_column("side", default=None)
    table = given.select(pl.all().max().over(pl.lit(match))).select(
        side=pl.when(pl.col("komi").is_not_null()).then(colour).otherwise(without_terms),
        handicap="handicap",
        komi="komi",
        terms=_terms(black),
    )
    return table if table["terms"].count() else table.drop("terms")


def _terms(black: pl.Expr) -> pl.Expr:
    stones, komi = pl.col("handicap"), pl.col("komi")
    verb = pl.when(black).then(pl.lit("got")).otherwise(pl.lit("gave"))
    usual_komi = pl.when(stones >= _LEAST_STONES).then(HANDICAP_KOMI).otherwise(FAIR_KOMI)
    return pl.concat_str(
        pl.when(stones >= _LEAST_STONES).then(pl.format("{} {} stones", verb, plain(stones))),
        pl.when((komi - usual_komi).abs() >= _NOTABLE_KOMI).then("komi " + plain(komi)),
        separator=", ",
        ignore_nulls=True,
    ).replace("", None)
