"""Tell who won a game of two sides, from its result or its scores.

An outcome is the first side's share of the point: `WIN`, `DRAW` or `LOSS`. It is NaN if unknown.
"""

import numpy as np
import polars as pl

from placings.errors import quoted
from placings.kernels import Floats
from placings.log.encoded import Encoded, Mask
from placings.readers.schema.doubles import colour_pairs
from placings.readers.schema.headers import SIDES, about_side, key
from placings.readers.schema.schema import Schema
from placings.readers.table import Table
from placings.readers.values.text import blanks_like, folded, missing

WIN, DRAW, LOSS = 1.0, 0.5, 0.0

_WINS = ("1", "1.0", "1,0", "win", "won", "w")
_LOSSES = ("0", "0.0", "0,0", "2", "loss", "lose", "lost", "l")  # 2 as in the pools' 1, X and 2
_DRAWS = ("0.5", ".5", "0,5", "1/2", "d", "x", "=", "draw", "drawn", "tie", "tied", "remis", "jigo")
_SHARES = dict.fromkeys(_WINS, WIN) | dict.fromkeys(_LOSSES, LOSS) | dict.fromkeys(_DRAWS, DRAW)
_SCORE = r"(\d{1,9}(?:[.,]\d+)?|1/2)"
_EXTRA_TIME = r"(?: ?\(?(?:a\.?e\.?t\.?|ot)\)?)?"
_TWO_SCORES = rf"^{_SCORE} ?[-–—:] ?{_SCORE}{_EXTRA_TIME}$"
_SETS = r"^(\d{1,3}[-–:]\d{1,3}[ ,;/]+)+\d{1,3}[-–:]\d{1,3}$"
_SAMPLE = 1000  # distinct results. A judgement: a column of letters or points has far fewer


def rank_sides(table: Table, share: Floats) -> None:
    """Give the two sides of each game their ranks, from its outcome."""
    places = pl.Series([1.0, 2.0])
    table["rank#1"] = Encoded(places, (share < DRAW).astype(np.int32))
    table["rank#2"] = Encoded(places, (share > DRAW).astype(np.int32))


def is_on(table: Table, role: str) -> Mask:
    """Return the rows where a switch such as `draw` says yes."""
    return table[role].where(table[role].values == 1)


def side_names(schema: Schema) -> list[str]:
    """Return the words by which a result may name the two sides, or `?` for a side with none."""
    if schema.sides:
        return list(schema.sides)
    headers = [schema.header("player#1"), schema.header("player#2")]
    known = [side for pair in (*SIDES, *colour_pairs(headers)) for side in pair]
    names = []
    for header in headers:
        fitting = [side for side in known if about_side(header, side) in ("", "id", "name", "s")]
        names.append(fitting[0] if fitting else "?")
    return names


def share_of_first(table: Table, schema: Schema) -> Floats:
    """Return each game's outcome, and mark the rows that give none or two as bad."""
    if schema.winner_first and not table.present("score#1", "result", "draw"):
        return np.full(len(table), WIN)
    share = np.full(len(table), np.nan)
    if "score#1" in table:
        share = _share_of_lead(table["score#1"].series() - table["score#2"].series())
    if "result" in table:
        told = _share_in_result(table, schema)
        if schema.winner_first:
            told[told != DRAW] = np.nan  # beside a winner's column, only a draw is news
        else:
            _check_results(table, told, share)
        share = np.where(np.isnan(told), share, told)
    if schema.winner_first:
        share = np.where(share == DRAW, DRAW, WIN)
    if "draw" in table:
        share[is_on(table, "draw")] = DRAW
    first_seat = table.beginning("player#")[0]
    table.reject(np.isnan(share), first_seat, lambda _: "has only one score. Add the other.")
    return share


def _share_of_lead(lead: pl.Series) -> Floats:
    """Return a win for a positive lead, a draw for none, and a loss for a negative one."""
    return np.asarray(DRAW + np.sign(lead.to_numpy()) / 2)


def _check_results(table: Table, by_result: Floats, by_scores: Floats) -> None:
    written = ~table["result"].where(missing(table["result"].values))
    table.reject(
        written & np.isnan(by_result),
        "result",
        lambda cell: (
            f"the result {cell} is not known. Write 1-0, 0-1, 1/2-1/2, draw, or the winner's name."
        ),
    )
    # Level scores may be settled by a shoot-out, but a lead cannot be a loss.
    differ = np.abs(by_result - by_scores) > 0  # which is false where either is unknown
    table.reject(
        differ & (by_scores != DRAW),
        "result",
        lambda cell: f"the result {cell} does not fit the scores. Correct one of them.",
    )


def _share_in_result(table: Table, schema: Schema) -> Floats:
    """Read the column of results, whose cells are words, scores, sets or the winners' names."""
    result = table["result"].used()
    cells = folded(result.values).str.replace_all("⁄", "/").fill_null("")  # ½ has become 1⁄2
    sides = side_names(schema)

    # `B+3.5` is looked up as `b+`, and `Team A wins` as `teama`.
    words = cells.str.replace_all(r"^([bw]\+).*| (?:wins?|won)$|[ _]", "$1")
    by_word = words.replace_strict(_vocabulary(schema, sides, cells), default=None)
    one, two = _two_scores(cells)
    by_scores = _share_of_lead((one - two).fill_null(_lead_in_sets(cells)))
    share = by_word.fill_null(pl.Series(by_scores)).to_numpy()[result.codes]
    if sides == ["black", "white"] and one.count():
        table.diagnostics.note(
            f"{schema.name}: 1-0 was read as a win for {quoted(schema.header('player#1'))}, "
            "which comes first. If not, give --column player1=white --column player2=black."
        )

    # Players may be called 1 or D, so a name comes before a word only in a column of winners.
    if key(schema.header("result")).startswith("w"):
        may_be_names = np.ones(len(table), bool)
    else:
        may_be_names = np.isnan(share) & ~result.where(cells.str.contains(r"^\d+$"))
    if may_be_names.any():
        _apply_winners_names(table, result, may_be_names, share)
    return share


def _vocabulary(schema: Schema, sides: list[str], cells: pl.Series) -> dict[str, float]:
    """Return the outcome that each word stands for in this table."""
    known = dict(_SHARES)
    seen = set(cells.head(_SAMPLE))
    for side, other, share in ((sides[0], sides[1], WIN), (sides[1], sides[0], LOSS)):
        initial = side[0]
        for word in (side, f"{initial}+", f"team{side}", f"{side}team", f"t{side}"):
            known[word] = share
        # W is a win, unless the column has the other side's initial and no L. Then it is White.
        if initial != "w" or (other[0] in seen and "l" not in seen):
            known[initial] = share
    if seen & {"0", "0.5", "0,5"}:  # the column holds points, so 2 may be those for a win
        del known["2"]
    known[key(schema.header("player#1"))] = WIN
    known[key(schema.header("player#2"))] = LOSS
    return known


def _two_scores(cells: pl.Series) -> list[pl.Series]:
    """Return each side's score in cells such as `2-1`, `1/2-1/2` or `3:2 aet`."""
    scores = cells.str.extract_groups(_TWO_SCORES).struct.unnest()
    return [
        side.replace("1/2", "0.5").str.replace(",", ".").cast(pl.Float64, strict=False)
        for side in scores
    ]


def _lead_in_sets(cells: pl.Series) -> pl.Series:
    """Return how many more sets the first side won in `21-15, 18-21, 21-19` or `7-6(4) 6-2`."""
    cells = cells.str.replace_all(r"\(\d+([-:]\d+)?\)", "")  # the points of a tie-break
    sets = cells.zip_with(cells.str.contains(_SETS), blanks_like(cells))
    points = pl.element().cast(pl.Int64, strict=False)
    of_first = points.gather_every(2)
    of_second = points.shift(-1).gather_every(2)
    lead = (of_first - of_second).sign().sum()
    return sets.str.extract_all(r"\d+").list.eval(lead).list.first().cast(pl.Float64)


def _apply_winners_names(table: Table, result: Encoded, rows: Mask, share: Floats) -> None:
    """Set `share` in those of `rows` whose result is the name of one of the players."""
    names = result.values
    if "player#1" not in table:  # in doubles, the first of the winners' names is enough
        names = names.str.replace(r"\s*([/&+,]| and ).*", "")
    winner = result.as_values(names).series()
    for role in table.beginning("player#") + table.beginning("name#"):
        won = (table[role].series() == winner).fill_null(False).to_numpy()
        share[rows & won] = WIN if role.endswith("1") else LOSS
