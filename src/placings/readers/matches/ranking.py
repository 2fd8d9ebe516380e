"""Settle each row's rank: from scores where there is none, and last place for DNF."""

import numpy as np
import polars as pl

from placings.errors import count
from placings.log.encoded import Encoded
from placings.readers.matches.grouping import Matches
from placings.readers.table import LOW_SCORE, WON, Table
from placings.readers.values.outcomes import LOSS, WIN
from placings.readers.values.ranks import LAST

_SUM_DECIMALS = 9  # to which a team's sum is rounded, so that the order of adding breaks no tie


def settle_ranks(table: Table, matches: Matches) -> None:
    if "rank" not in table:
        table["rank"] = Encoded.repeat(None, pl.Float64, len(table))
    if WON in table and table["rank"].values.has_nulls():
        _rank_by_result(table, matches)
    if LOW_SCORE in table:
        low = table.columns.pop(LOW_SCORE).series()
        _rank_by_score(table, matches, (-low).replace(LAST, -LAST))  # DNF is last either way
    if "score" in table and table["rank"].values.has_nulls():
        score = table["score"]
        _rank_by_score(table, matches, score.series())
        table.diagnostics.ranked_by_score = True
        # The infinite score of a DNF has served its purpose, and is no statistic.
        table["score"] = score.as_values(score.values.replace([-LAST, LAST], None))
    ranks = table["rank"].values
    if (ranks < 1).any():
        _count_from_one(table, matches)
    if (ranks == LAST).any():
        _tie_for_last(table, matches)
    table["rank"] = table["rank"].distinct()


def _rank_by_result(table: Table, matches: Matches) -> None:
    """Put first those who are marked as winners. Scores order the rest, as the winners' show."""
    won = table[WON].series()
    scores = table.present("score", LOW_SCORE)
    rows = pl.DataFrame({"match": matches.of_row, "won": won})
    rows = rows.with_columns(score=table[scores[0]].series() if scores else 0.0)
    winners = (pl.col("won") == WIN).sum().over("match")
    halves = rows.select(((winners > 1) & (2 * winners == pl.len().over("match"))).mean()).item()
    if "team" not in table and halves > 0.5:
        table["team"] = Encoded.of(
            won.replace_strict({WIN: "winners", LOSS: "losers"}, default=None)
        )
        table.diagnostics.note("There is no team column, so the winners of a match are one team.")
    # Games of a board-game night differ, so each match's own winner shows which way its scores run.
    score = pl.col("score")
    best = score.filter(pl.col("won") == WIN).mean().over("match")
    low_wins = (best <= score.min().over("match")) | pl.lit(LOW_SCORE in table)
    score = pl.when(low_wins).then(-score).otherwise(score).fill_null(-LAST)
    is_told = (pl.col("won") > LOSS).any().over("match") & (winners < pl.len().over("match"))
    order = pl.when(is_told).then(pl.when(pl.col("won") > LOSS).then(LAST).otherwise(score))
    _rank_by_score(table, matches, rows.select(order).to_series())
    untold = table["rank"].empty() & (table[scores[0]].empty() if scores else True)
    table.reject(
        untold, "player", lambda _: "is of a match with no winner, or with no loser. Say who won."
    )


def _rank_by_score(table: Table, matches: Matches, scores: pl.Series) -> None:
    """Fill in the missing ranks by `scores`, of which the highest wins."""
    team = table["team"].codes_or(-1) if "team" in table else np.full(len(table), -1)
    own_team = -1 - np.arange(len(table))  # for a solo, a number that no other row has
    rows = pl.DataFrame(
        {"match": matches.of_row, "team": np.where(team < 0, own_team, team), "score": scores}
    )
    score = pl.col("score")
    of_team = ("match", "team")
    uneven = rows.select(score.min().over(of_team) != score.max().over(of_team)).to_series()
    differing = uneven.fill_null(False).to_numpy() & table["rank"].empty()
    if differing.any():
        where = table.diagnostics.first(table.at[differing])
        table.diagnostics.note(
            f"Teammates' scores differ {where}, so teams are ranked by their sums."
        )
        rows = rows.with_columns(score.sum().over(of_team).round(_SUM_DECIMALS))
    # Only a team's first row is ranked, so that a team takes up one place.
    once_a_team = pl.when(pl.struct(of_team).is_first_distinct()).then(score)
    rows = rows.with_columns(rank=once_a_team.rank("min", descending=True).over("match"))
    derived = rows.select(pl.col("rank").max().over(of_team).cast(pl.Float64)).to_series()
    table["rank"] = Encoded.of(table["rank"].series().fill_null(derived))


def _count_from_one(table: Table, matches: Matches) -> None:
    """Add 1 to the ranks of a file in which every match has a 0, and refuse other ranks below 1.

    A 0 in only some matches tends to mean "unknown".
    """
    rank = table["rank"]
    has_zero = np.zeros(len(matches), bool)
    has_zero[matches.of_row[rank.where(rank.values == 0)]] = True
    file = matches.facts["file"].to_numpy()
    without_zero_in_file = np.bincount(file, weights=~has_zero)
    counts_from_zero = without_zero_in_file[file] == 0
    shifted = counts_from_zero[matches.of_row] & ~rank.where(rank.values < 0)
    below_one = rank.where(rank.values < 1)
    table.reject(
        below_one & ~shifted,
        "rank",
        lambda cell: (
            f"the rank {cell} is below 1, which is the winner's. "
            "Correct it, or write DNF for a team that has no place."
        ),
    )
    if shifted.any():
        where = table.diagnostics.first(table.at[below_one & shifted])
        table.diagnostics.note(
            f"Every match has a rank 0 {where}, which was read as the best. If higher is better, "
            "give that column with --column score=HEADER --column rank=."
        )
        ranks = rank.series()
        table["rank"] = Encoded.of((ranks + 1).zip_with(pl.Series(shifted), ranks))


def _tie_for_last(table: Table, matches: Matches) -> None:
    """Give all who did not finish a match the place after its last finisher."""
    rank = table["rank"].series().to_numpy().copy()
    unfinished = rank == LAST
    worst = np.zeros(len(matches))
    np.fmax.at(worst, matches.of_row[~unfinished], rank[~unfinished])
    rank[unfinished] = np.floor(worst[matches.of_row[unfinished]]) + 1
    table["rank"] = Encoded.of(pl.Series(rank, nan_to_null=True))
    if unfinished.any():
        rows = count(int(unfinished.sum()), "row")
        where = table.diagnostics.first(table.at[unfinished])
        table.diagnostics.note(f"DNF and DSQ count as tied for last place, in {rows} {where}.")
