"""Count once a game that has a row for each of its sides, or for each pair of its players."""

from collections import Counter

import numpy as np
import polars as pl

from placings.errors import quoted
from placings.readers.checks.contradictions import as_mere_sides
from placings.readers.diagnostics import CurableError
from placings.readers.matches.content_ids import Hashes, row_hashes, side_hashes
from placings.readers.schema.headers import says
from placings.readers.schema.schema import Schema
from placings.readers.table import Table

_OCCASION = ("time", "season", "division", "event", "round")
# Take for each game how many more rows it has one way round than the other. Where rows are games
# of their own, the squares of these sum to about the number of rows. Where each game has a row
# from both sides, they sum to 0. The limits are judgements, which allow for rows that are missing.
_MOST_IMBALANCE = 0.1
_MOST_IMBALANCE_BESIDE_AN_OPPONENT = 0.2
# Fewer different games than these may well balance by chance, as in return matches. Both are
# judgements: the better player wins both of two games about 6 times in 10, and 0.6¹⁰ is 0.006.
_FEWEST_GAMES = 10
_FEWEST_GAMES_WITH_SCORES = 3
_FIRST_ROWS = 2000  # in which runs of equal scores are looked for. A judgement: they show a habit
_IN_RUNS = 0.9  # the share of rows. A judgement: it leaves room for a few singles among doubles


def drop_mirror_images(table: Table, schema: Schema) -> bool:
    """Return whether the table has nearly all games from both sides, and keep one row of each."""
    has_own_sides = schema.undated_left_out or {"white", "home"} & set(schema.sides)
    if "repeats" in schema.options.allow or has_own_sides:
        return False
    if (schema.winner_first and schema.other_outcomes is None) or not _sides_are_balanced(table):
        return False
    ids_repeat = "match" in table and len(table["match"].used().values) < len(table)
    occasion = row_hashes(table, table.present(*_OCCASION, *["match"] * ids_repeat))
    if schema.winner_first:
        _refuse_wins_of_both_sides(table, schema, occasion)
        return False
    one, two = (side_hashes(table, side, ("player", "rank")) for side in (1, 2))
    scores = side_hashes(table, 1, ("score",)), side_hashes(table, 2, ("score",))
    games = _games(occasion + scores[0] + scores[1], one, two)
    is_told_apart = ids_repeat or len(np.unique(scores[0])) > _FEWEST_GAMES_WITH_SCORES
    fewest = _FEWEST_GAMES_WITH_SCORES if is_told_apart else _FEWEST_GAMES
    if says(schema.players()[-1], "opponent"):  # then an exact mirror will do at any size
        is_exact = _is_balanced(games, 1, most=0)
        is_mirrored = is_exact or _is_balanced(games, fewest, _MOST_IMBALANCE_BESIDE_AN_OPPONENT)
    else:
        is_mirrored = _is_balanced(games, fewest)
    if is_mirrored:
        table.diagnostics.note(
            f"{schema.name}: each game is listed from both sides, and counts once. "
            "If every row is a game of its own, give --allow repeats."
        )
        swapped = pl.col("swapped")
        has_mirror = swapped & (swapped.cum_sum() <= (~swapped).sum()).over("game")
        table.drop(games.select(has_mirror).to_series().to_numpy())
    return is_mirrored


def _sides_are_balanced(table: Table) -> bool:
    """Return whether players are about as often on either side, which is far quicker to tell."""
    if "player#1" not in table:
        return True
    first, second = (table[f"player#{side}"].distinct() for side in (1, 2))
    leads = Counter(dict(zip(first.values, first.counts().tolist(), strict=True)))
    leads.subtract(dict(zip(second.values, second.counts().tolist(), strict=True)))
    imbalance = sum(lead**2 for lead in leads.values()) / (2 * len(table) or 1)
    return imbalance < 1 / 2  # which is 1 by chance, and 0 for mirror images


def _games(occasion: Hashes, one: Hashes, two: Hashes) -> pl.DataFrame:
    """Return each row's `game`, which is the same from both sides, and whether it is `swapped`."""
    parts = {"occasion": occasion, "low": np.minimum(one, two), "high": np.maximum(one, two)}
    return pl.DataFrame({"game": pl.DataFrame(parts).hash_rows(), "swapped": one > two})


def _is_balanced(games: pl.DataFrame, fewest: int, most: float = _MOST_IMBALANCE) -> bool:
    lead = games.group_by("game").agg(lead=(2 * pl.col("swapped").cast(pl.Int64) - 1).sum())["lead"]
    return len(lead) >= fewest and bool((lead**2).sum() <= most * games.height)


def _refuse_wins_of_both_sides(table: Table, schema: Schema, occasion: Hashes) -> None:
    """Refuse winners and losers who are only a game's two sides, with the result in a column."""
    one, two = (side_hashes(table, side, ("player",)) for side in (1, 2))
    if not (schema.other_outcomes and _is_balanced(_games(occasion, one, two), _FEWEST_GAMES)):
        return
    if outcomes := schema.other_outcomes():
        raise CurableError(
            f"{schema.name}: has each game twice, with either player under "
            f"{quoted(schema.players()[0])}. If all these are games, give --allow repeats.",
            [as_mere_sides(schema) + outcome for outcome in outcomes],
        )


def join_pairs(table: Table, schema: Schema) -> bool:
    """Return whether the rows with one id are all the pairs of one game, and make its sides teams.

    Without ids, such rows are refused.
    """
    if "repeats" in schema.options.allow or "player#1" not in table:
        return False
    if "match" in table and _are_pairs(table, table.present("match", *_OCCASION)):
        table.diagnostics.note(f"{schema.name}: the rows with one id are one game, and count once.")
        table.fill("team#1", "1")
        table.fill("team#2", "2")
        return True
    if "score#1" in table and _stand_in_runs(table):
        raise CurableError(
            f"{schema.name}: has each score on several rows running, as if a game had a row for "
            "each pair of its players. Give the rows of a game one id, in a column `match`. If "
            "every row is a game of its own, give --allow repeats."
        )
    return False


def _are_pairs(table: Table, identity: list[str]) -> bool:
    if len(table["match"].values) > len(table) / 2:  # most ids would have only one row
        return False
    outcome = table.present("rank#1", "rank#2", "score#1", "score#2")
    roles = [*identity, "player#1", "player#2", *outcome]
    rows = pl.DataFrame({role: table[role].distinct().codes for role in roles})
    first, second = pl.col("player#1").n_unique(), pl.col("player#2").n_unique()
    all_pairs = (pl.struct("player#1", "player#2").n_unique() == first * second) & (first == second)
    # Teams may stand for their players. Without scores, such rows could be the games of a series.
    all_pairs &= (pl.len() == first * second) | ((first == 1) & ("score#1" in table))
    games = rows.group_by(identity).agg(fit=all_pairs & (pl.struct(outcome).n_unique() == 1))
    return games.height <= len(table) / 2 and games["fit"].all()


def _stand_in_runs(table: Table) -> bool:
    """Return whether nearly every row has a neighbour with its time, its scores and a player."""
    rows = slice(_FIRST_ROWS)

    def like_next(role: str) -> np.ndarray:
        return np.asarray(np.diff(table[role].codes[rows]) == 0)

    same = np.logical_and.reduce(
        [like_next(r) for r in table.present("score#1", "score#2", "time")]
    )
    same &= like_next("player#1") | like_next("player#2")
    in_a_run = np.append(same, False) | np.append(False, same)
    if len(same) < _FEWEST_GAMES // 2 or in_a_run.mean() < _IN_RUNS:
        return False
    # Scores that only say who won are often the same by chance.
    scores = pl.concat([table[role][rows].series() for role in ("score#1", "score#2")])
    return scores.n_unique() > 1 and bool((scores > 1).any()) and not same.all()


def drop_second_rows(table: Table) -> None:
    """Keep each player's first row of a game whose pairs have been joined."""
    roles = table.present("match", *_OCCASION, "player")
    rows = pl.DataFrame({role: table[role].distinct().codes for role in roles})
    table.drop(~rows.select(pl.struct(roles).is_first_distinct()).to_series().to_numpy())
