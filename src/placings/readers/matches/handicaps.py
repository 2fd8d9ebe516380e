"""Put each game's handicap and komi on Black's rows, wherever in the game they were written."""

import numpy as np
import polars as pl

from placings.errors import count
from placings.kernels import Floats, Ints
from placings.log.encoded import Encoded, Mask
from placings.log.handicaps import FAIR_KOMI, HANDICAP_KOMI, TERMS, claim_to_black, completed
from placings.log.sorting import group_rows
from placings.readers.diagnostics import Cure
from placings.readers.matches.grouping import Matches
from placings.readers.table import Table

_IGNORE_TERMS = Cure("to ignore handicaps and komi", {"handicap": (), "komi": ()})


def settle_terms(table: Table, matches: Matches, teams: Ints) -> None:
    """Leave `table` with both of the terms or neither. `teams` is each match's number of them."""
    if not table.present(*TERMS):
        return
    written = [_taken_out(table, role) for role in TERMS]
    handicap, komi = (
        _of_match(table, matches, role, values) for role, values in zip(TERMS, written, strict=True)
    )
    has_terms = ~(np.isnan(handicap) & np.isnan(komi))
    if not has_terms.any():
        return
    _check_two_sides(table, matches, has_terms & (teams > 2))
    _note_usual_komi(table, matches, has_terms & np.isnan(komi))
    is_black = _rows_of_black(table, matches, written, has_terms)
    for role, values in zip(TERMS, completed(handicap, komi), strict=True):
        of_rows = np.where(is_black, values[matches.of_row], np.nan)
        table[role] = Encoded.of(pl.Series(of_rows, nan_to_null=True))


def _taken_out(table: Table, role: str) -> Floats:
    """Remove a column, and return its numbers with NaN for a blank."""
    if role not in table:
        return np.full(len(table), np.nan)
    return table.columns.pop(role).series().cast(pl.Float64).to_numpy()


def _of_match(table: Table, matches: Matches, role: str, written: Floats) -> Floats:
    """Return each match's value, and mark rows that disagree. A side with none may have a 0."""
    values = np.full(len(matches), np.nan)
    values[matches.of_row[written == 0]] = 0
    rows = np.flatnonzero(np.nan_to_num(written))
    numbers, first = np.unique(matches.of_row[rows], return_index=True)
    values[numbers] = written[rows[first]]
    others = rows[written[rows] != values[matches.of_row[rows]]]

    def describe(index: int) -> str:
        row = others[index]
        return (
            f"the {role} of {matches.name(row)} is both {values[matches.of_row[row]]:g} and "
            f"{written[row]:g}. Write it once, on Black's row."
        )

    if len(others):
        table.diagnostics.bad(table.at[others], describe)
        table.diagnostics.offer(_IGNORE_TERMS)
    return values


def _check_two_sides(table: Table, matches: Matches, crowded: Mask) -> None:
    if crowded.any():
        complaint = "has a handicap or komi, and more than two sides. Give partners one `team`."
        table.diagnostics.bad(matches.facts["at"].to_numpy()[crowded], lambda _: complaint)
        table.diagnostics.offer(_IGNORE_TERMS)


def _note_usual_komi(table: Table, matches: Matches, lacking: Mask) -> None:
    at = matches.facts["at"].to_numpy()[lacking]
    at = at[~table.diagnostics.is_bad(at)]
    if len(at):
        table.diagnostics.note(
            f"No komi is given for {count(len(at), 'game')} {table.diagnostics.first(at)}. It was "
            f"taken as {FAIR_KOMI} in an even game, and as {HANDICAP_KOMI} with a handicap."
        )


def _rows_of_black(table: Table, matches: Matches, written: list[Floats], has_terms: Mask) -> Mask:
    """Return the rows of the side that had Black, in the matches that have terms."""
    side = np.arange(len(table))  # for each row, the first of its team
    if "team" in table:
        side = group_rows(matches.of_row, len(matches)).alike(table["team"]).first
    home = table["home"].series().to_numpy() if "home" in table else np.zeros(len(table))
    claim = claim_to_black(home, *written)
    highest = np.zeros(len(matches), claim.dtype)
    np.maximum.at(highest, matches.of_row, claim)
    claimants = np.flatnonzero((claim == highest[matches.of_row]) & has_terms[matches.of_row])
    numbers, first = np.unique(matches.of_row[claimants], return_index=True)
    black = np.full(len(matches), -1)
    black[numbers] = side[claimants[first]]
    is_black: Mask = side == black[matches.of_row]
    rivals = claimants[~is_black[claimants]]
    if len(rivals):
        table.diagnostics.note(
            "Where both sides have the handicap and komi, the one that is listed first was taken "
            f"for Black {table.diagnostics.first(table.at[rivals])}. If that is wrong, add a "
            "column `colour` with B or W."
        )
    return is_black
