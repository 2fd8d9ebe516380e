"""Refuse a reading whose winners are not those that another of its columns tells of."""

import numpy as np
import polars as pl

from placings.errors import quoted, some
from placings.kernels import Floats, Ints
from placings.readers.diagnostics import CurableError, Cure
from placings.readers.options import Options
from placings.readers.schema.headers import says
from placings.readers.schema.schema import Schema
from placings.readers.table import SECOND_RESULT, WON, Table
from placings.readers.values.outcomes import DRAW, LOSS, WIN

# A score runs with or against the rank if it does so this many times as often as not, and more than
# a few times beyond that. These are judgements, which keep a small log from a false alarm.
_CLEARLY_MORE = 2
_BY_CHANCE = 2
_COMPARED_ROWS = 100_000
_NO_RANK = Cure("if the rank is not the place in the match", {"rank": ()})
_NO_RESULT = Cure("if the column is no result", {"result": ()})


def check_game(table: Table, schema: Schema, by_result: Floats, by_scores: Floats) -> None:
    """Compare the outcomes of games by their result and by their scores. Unknown ones are NaN."""
    if "contradictions" in schema.options.allow:
        return
    if schema.winner_first:
        _check_chosen_winner(table, schema, by_result, by_scores)
        return
    # Level scores may be settled by a shoot-out, but a lead cannot be a loss.
    differ = (np.abs(by_result - by_scores) > 0) & (by_scores != DRAW)
    if not differ.any():
        return
    other = "the scores" if "score#1" in table else quoted(schema.header(SECOND_RESULT))
    table.reject(
        differ, "result", lambda cell: f"the result {cell} does not fit {other}. Correct one."
    )
    result = quoted(schema.header("result"))
    alone = (
        {"score1": (), "score2": ()} if "score#1" in table else {"result": schema.roles["result"]}
    )
    cures = [
        Cure("if the lower score wins", options={"low_wins": True}),
        Cure(f"to go by {result} alone", alone),
    ]
    if not says(schema.header("result"), "winner", "result"):
        cures.insert(1, Cure(f"if {result} does not say who won", {"result": ()}))
    table.diagnostics.offer(*cures)


def _check_chosen_winner(
    table: Table, schema: Schema, by_result: Floats, by_scores: Floats
) -> None:
    """Refuse `winner=` for a column that the result or the scores show to be just one side."""
    if not schema.winner_was_chosen:
        return
    winners = quoted(" + ".join(schema.options.names("winner")))
    # Scores that are always lower are those of a game that the lower score wins.
    lost_by_scores = (by_scores == LOSS) & (by_scores == WIN).any()
    says_otherwise = {"result": by_result == LOSS, "score#1": lost_by_scores}
    for role, rows in says_otherwise.items():
        if rows.any():
            header = quoted(schema.header(role))
            complaint = f"{winners} is given as the winner, but {header} says otherwise."
            table.diagnostics.bad(table.at[rows], lambda _, said=complaint: said)  # type: ignore[misc]
            table.diagnostics.offer(as_mere_sides(schema) + Cure(f"to go by {header}"), first=True)
            table.diagnostics.misread = True


def as_mere_sides(schema: Schema) -> Cure:
    """Return the options with which the winner's and the loser's columns are just two sides."""
    first, second = schema.both_sides()
    return Cure("", {"winner": None, "loser": None, "player1": first, "player2": second}, sure=True)


def check_winners(table: Table, match_of_row: Ints, options: Options) -> None:
    """Refuse ranks by which somebody is ahead of the one whom a column marks as the winner."""
    won = table.columns.pop(WON).series().to_numpy()
    if "contradictions" in options.allow:
        return
    rank = table["rank"].series().to_numpy()
    best_of_losers = np.full(match_of_row.max(initial=0) + 1, np.inf)
    np.fmin.at(best_of_losers, match_of_row[won == LOSS], rank[won == LOSS])
    behind = (won == WIN) & (rank > best_of_losers[match_of_row])
    if behind.any():
        complaint = "is marked as the winner, but a loser has a better rank. Correct one."
        table.reject(behind, "player", lambda name: f"{name} {complaint}")
        table.diagnostics.offer(_NO_RANK, _NO_RESULT)


def check_scores(table: Table, match_of_row: Ints, options: Options) -> None:
    """Drop a score that runs against the rank, and refuse a rank that has nothing to do with it."""
    if "score" not in table or table["score"].values.dtype != pl.Float64:
        return
    sample = slice(_COMPARED_ROWS)
    order = np.argsort(match_of_row[sample], kind="stable")
    rank = table["rank"][sample].series().to_numpy()[order]
    score = table["score"][sample].series().to_numpy()[order]
    # Of two neighbours in a match, the one with the higher rank should have the lower score.
    same_match = np.diff(match_of_row[order]) == 0
    product = (np.diff(rank) * np.diff(score))[same_match]
    contrary, as_expected = (product > 0).sum(), (product < 0).sum()
    if contrary > _CLEARLY_MORE * as_expected + _BY_CHANCE:
        _leave_out_low_scores(table, options)
        return
    is_unrelated = contrary > _BY_CHANCE and as_expected < _CLEARLY_MORE * contrary
    if not is_unrelated or "contradictions" in options.allow:
        return
    matches_won = len(np.unique(match_of_row[order][rank == 1])) / ((~same_match).sum() + 1)
    if matches_won < 1 / 2:
        raise CurableError(
            f"{some(table.diagnostics.files)}: most matches have no rank 1, and the ranks do not "
            "follow the scores.",
            [_NO_RANK, Cure("if the ranks are right", options={"allow": ("contradictions",)})],
        )


def _leave_out_low_scores(table: Table, options: Options) -> None:
    """Systems take a higher score for better, so such scores would count against the winners.

    They stay if the user or the system names them, or if a league has stored scores before.
    """
    if options.names("score") or "score" in options.keep:
        return
    found = "The score runs against the rank: those with a lower score finish ahead"
    if "score" in options.stored:
        table.diagnostics.note(
            f"{found}, but the league rates a higher one as better. To take its scores out, add "
            "its sheets with --column score= --replace."
        )
    else:
        del table.columns["score"]
        table.diagnostics.note(f"{found}. So only the rank is used.")
