"""Take the games that were not played out of a table of games, and keep what they awarded."""

import numpy as np
import polars as pl

from placings.kernels import Floats
from placings.log.awards.rows import OF_OCCASION, OF_SIDE
from placings.log.encoded import Encoded, Mask
from placings.readers.layouts.outcomes import told_share
from placings.readers.schema.schema import Schema
from placings.readers.table import BYE, ENDING, SECOND_RESULT, SHARE, Table, kind_of
from placings.readers.values.outcomes import DRAW, LOSS, WIN

_WALKOVER = (
    r"(?i)^(w/o|w\.o\.?|wo|walk ?over|bye|[-+] ?[-/:] ?[-+]|[01]f? ?- ?[01] ?ff?|1f-0|0f-1)$"
)
_HALF_AGAINST_NONE = r"^((1/2|½|0?[.,]5) ?[-–:] ?0|0 ?[-–:] ?(1/2|½|0?[.,]5))$"  # an arbiter's
_FORFEIT = r"(?i)^(w/o|walk ?over|no.?show|(win.by.|double.)?forfeit)$"
_BY_BOTH = r"(?i)^double.forfeit$"
_NOT_YET = r"(?i)^(false|scheduled|upcoming|not.?(started|played)|postponed|cancell?ed)$"
_BYE = r"(?i)^\W*bye\W*$"
_MARKED = "marked as unplayed"

# In `+/-`, `0-1 ff` and `½-0`, each side has a mark of its own.
_MARK = r"(1/2|½|0?[.,]5|[-+01])"
_TWO_MARKS = rf"(?i)^{_MARK}f? ?[-–/:] ?{_MARK} ?f*$"
_SHARE_OF_MARK = {"+": WIN, "1": WIN, "-": LOSS, "0": LOSS}  # any other is a half
_SIDES = (1, 2)


def leave_out_unplayed(table: Table, schema: Schema) -> Table | None:
    """Return the walkovers and byes, with a row for each side that is somebody, or else None."""
    reasons = _reasons(table)
    is_awarded = np.zeros(len(table), bool)
    is_left_out = np.zeros(len(table), bool)
    for rows, thing, why in reasons:
        table.diagnostics.left_out(table.at[rows & ~is_left_out], thing, why)
        if why != _MARKED:
            is_awarded |= rows & ~is_left_out if thing == "bye" else rows
        is_left_out |= rows
    awarded = _awarded(table, schema, is_awarded) if is_awarded.any() else None
    table.columns.pop(ENDING, None)
    table.drop(is_left_out)
    return awarded


def _reasons(table: Table) -> list[tuple[Mask, str, str]]:
    """Return the rows to leave out, with what a note calls them and why. A row's first counts."""
    patterns = []
    if ENDING in table:
        patterns += [(ENDING, _FORFEIT, "walkover", ""), (ENDING, _NOT_YET, "game", _MARKED)]
    for role in _written_results(table):
        patterns += [
            (role, _WALKOVER, "walkover", ""),
            (role, "^unplayed$", "game", _MARKED),
            (role, _HALF_AGAINST_NONE, "game", "scored ½-0"),
        ]
    patterns += [(role, _BYE, "bye", "") for role in table.beginning("player#")]
    found = ((_matching(table, role, text), thing, why) for role, text, thing, why in patterns)
    return [(rows, thing, why) for rows, thing, why in found if rows.any()]


def _matching(table: Table, role: str, pattern: str) -> Mask:
    return table[role].where(table[role].values.str.contains(pattern))


def _written_results(table: Table) -> list[str]:
    roles = table.present("result", SECOND_RESULT, "score")
    return [role for role in roles if table[role].values.dtype == pl.String]


def _awarded(table: Table, schema: Schema, rows: Mask) -> Table:
    is_nobody = np.column_stack([_is_nobody(table, side)[rows] for side in _SIDES])
    is_bye = is_nobody[:, 0] | is_nobody[:, 1]
    shares = _shares(table, schema, rows, is_bye)
    of_sides = ("player", "players", *OF_SIDE)
    roles = [role for role in table.columns if "#" in role and kind_of(role) in of_sides]
    awarded = table.part(rows, [*table.present(*OF_OCCASION), *roles])
    awarded[BYE] = Encoded.of(pl.Series(is_bye))
    for side, share in zip(_SIDES, shares.T, strict=True):
        awarded[f"{SHARE}#{side}"] = Encoded.of(pl.Series(share, nan_to_null=True))
    awarded.unfold_awards()
    awarded.drop(is_nobody.ravel())
    return awarded


def _is_nobody(table: Table, side: int) -> Mask:
    """Return the rows in which a side is blank, or is called `bye`."""
    seats = [role for role in table.beginning("player") if role.endswith(f"#{side}")]
    vacant = [table[role].empty() | _matching(table, role, _BYE) for role in seats]
    return np.asarray(np.logical_and.reduce(vacant))


def _shares(table: Table, schema: Schema, rows: Mask, is_bye: Mask) -> Floats:
    """Return what the two sides of some rows got, with NaN where the table does not say."""
    by_result, by_scores = (each[rows] for each in told_share(table, schema))
    # Level scores only fill the cells, and a draw can be the result of a bye but of no forfeit.
    first = np.where((by_result == DRAW) & ~is_bye, np.nan, by_result)
    first = np.where(np.isnan(first) & (by_scores != DRAW), by_scores, first)
    if schema.winner_first:
        first = np.where(first == DRAW, DRAW, WIN)
    shares = np.column_stack([first, WIN - first])
    for role in _written_results(table):
        cells = table[role][rows].series()
        is_marked = cells.str.contains(f"{_WALKOVER}|{_HALF_AGAINST_NONE}").fill_null(False)
        marks = cells.str.extract_groups(_TWO_MARKS).struct.unnest()
        has_marks = (is_marked & marks.to_series().is_not_null()).to_numpy()
        by_marks = marks.select(pl.all().replace_strict(_SHARE_OF_MARK, default=DRAW)).to_numpy()
        shares[has_marks] = by_marks[has_marks]
    if ENDING in table:
        shares[_matching(table, ENDING, _BY_BOTH)[rows]] = LOSS
    return shares
