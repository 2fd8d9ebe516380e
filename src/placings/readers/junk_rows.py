"""Clean up a hand-kept sheet: rows that are no results, and cells left blank to mean "same"."""

import re

import numpy as np
import polars as pl

from placings.errors import count, quoted
from placings.log.encoded import Encoded, Mask
from placings.log.statistics import STATISTICS
from placings.readers.schema.schema import GAME, Schema
from placings.readers.table import ORIGIN, Table

TOTAL = "(?i)^((grand |sub)?totals?|sum|summe|average|avg|mean):?$"
_OUTCOMES = ("rank", "result", "score#1", "score", f"result{GAME}1")  # the most telling first

_MERGED = ("match", "time", "season", "division", "event", "round", "match_number")
# In the other roles, a blank repeats the cell above only if the match's cells are merged too.
_MERGED_ALONE = ("time", "team", "rank", "season", "division")
# The share of blanks from which a column may have merged cells. A judgement: merged pairs leave
# half of it blank, and a few blanks are more likely to have been forgotten.
_LEAST_BLANK = 1 / 3


def drop_other_rows(table: Table, schema: Schema) -> None:
    """Remove the rows that hold no result.

    Each step looks at the distinct values first, so that a clean table's rows are not gone through.
    """
    _drop_blank_rows(table)
    texts = [role for role, column in table.columns.items() if column.values.dtype == pl.String]
    texts.sort(key=lambda role: len(table[role].values))  # the quickest to search comes first
    _drop_repeated_headers(table, schema, texts)
    _drop_ruled_lines(table, texts)
    _drop_last_row_of_totals(table)
    _drop_rows_with_no_player(table, texts)
    if schema.options.low_wins and "player" in texts:  # as apps for disc golf write it
        table.leave_out(table["player"].where(table["player"].values == "Par"), "row", "of par")


def _drop_blank_rows(table: Table) -> None:
    columns = [column for role, column in table.columns.items() if role != ORIGIN]
    if all(column.values.has_nulls() for column in columns):
        table.drop(np.logical_and.reduce([column.empty() for column in columns]))


def _drop_repeated_headers(table: Table, schema: Schema, texts: list[str]) -> None:
    unjoined = [role for role in texts if len(schema.roles[role]) == 1]
    is_header = {role: table[role].values == schema.header(role) for role in unjoined}
    if len(unjoined) > 1 and all(found.any() for found in is_header.values()):
        repeats = np.logical_and.reduce([table[role].where(is_header[role]) for role in unjoined])
        table.leave_out(repeats, "repeat", "of the header")


def _drop_ruled_lines(table: Table, texts: list[str]) -> None:
    """Remove rows such as the `---|---` under the header of a Markdown table."""

    def matching(role: str, pattern: str) -> pl.Series:
        return table[role].values.str.contains(pattern)

    if len(texts) > 1 and all(matching(role, "^[-=_:]{3,}$").any() for role in texts):
        ruled = [table[role].where(matching(role, "^[-=_:]+$")) for role in texts]
        table.drop(np.logical_and.reduce(ruled))


def _drop_last_row_of_totals(table: Table) -> None:
    """Remove a last row that has `Total` in one of several seats, and nobody in the others."""
    seats = table.beginning("player")
    if len(seats) < 2 or not len(table):
        return
    names = [table[role].at(-1) for role in seats if table[role].at(-1)]
    if len(names) == 1 and re.match(TOTAL, names[0]):
        last = np.arange(len(table)) == len(table) - 1
        table.leave_out(last, "row", "of totals")


def _drop_rows_with_no_player(table: Table, texts: list[str]) -> None:
    """Remove remarks, totals and rows that were never filled in, but keep anonymous players."""
    players = [table[role] for role in table.beginning("player")]
    if not len(table) or not all(column.values.has_nulls() for column in players):
        return
    nobody = np.logical_and.reduce([np.ones(len(table), bool), *(c.empty() for c in players)])
    no_result = np.zeros(len(table), bool)
    ends = np.array([0, -1])  # units stand in the first row, and totals in the last
    for role in table.present("match", "time"):
        column = table[role]
        no_result[ends] |= column[ends].empty()
        if role in texts:
            no_result |= column.where(column.values.str.contains(TOTAL))
    outcomes = table.present(*_OUTCOMES)
    if outcomes and players:
        no_result |= table[outcomes[0]].empty()
    table.leave_out(nobody & no_result, "row", "with no player and no result")


def fill_merged_cells(table: Table, schema: Schema) -> None:
    """Fill in a match or a team that a sheet names only on its first row, as merged cells do."""
    for role, written in _merged_columns(table, schema).items():
        last_written = np.maximum.accumulate(np.where(written, np.arange(len(table)), 0))
        table[role] = table[role][last_written]
        table.diagnostics.note(
            f"{schema.name}, column {quoted(schema.header(role))}: took "
            f"{count(int((~written).sum()), 'empty cell')} to repeat the cell above."
        )


def _merged_columns(table: Table, schema: Schema) -> dict[str, Mask]:
    """Return for each column with merged cells which of its cells are written."""
    roles = _MERGED if schema.shape in ("player", "team") else ("time",)
    merged = {}
    for role in table.present(*roles):
        written = _written_if_merged(table[role], _LEAST_BLANK)
        if written is not None:
            merged[role] = written
    matches_merged = "match" in merged
    if "team" in table and "rank" in table:
        # A blank team may be a solo's, so it is merged only if the rank is blank in the same rows.
        written = _written_if_merged(table["team"], 0 if matches_merged else _LEAST_BLANK)
        if written is not None and np.array_equal(written, ~table["rank"].empty()):
            merged["team"] = merged["rank"] = written
    if matches_merged:
        return merged
    return {role: written for role, written in merged.items() if role in _MERGED_ALONE}


def _written_if_merged(column: Encoded, least_blank: float) -> Mask | None:
    """Return the cells that are not blank, if the column looks as if it had merged cells."""
    if not column.values.has_nulls():
        return None
    blank = column.empty()
    if not blank.any() or blank[0] or blank.mean() < least_blank:
        return None
    # Whoever writes a value out on two rows running does not merge cells.
    written_again = (column.codes[1:] == column.codes[:-1]) & ~blank[1:]
    return None if written_again.any() else ~blank


def share_merged_statistics(table: Table, schema: Schema) -> None:
    """Take a number on the first row of each team, and on no other, for the whole team's."""
    roles = [role for role in table.present(*STATISTICS) if table[role].values.has_nulls()]
    if schema.shape != "player" or "team" not in table or not roles:
        return
    opens_team = table["team"].empty()  # a player with no team plays alone
    for role in table.present("team", "match"):
        opens_team |= np.diff(table[role].distinct().codes, prepend=-1) != 0
    starts = np.flatnonzero(opens_team)
    team_of_row = np.cumsum(opens_team) - 1
    first_row = starts[team_of_row]
    for role in roles:
        written = ~table[role].empty()
        only_on_first_rows = not written[~opens_team].any()
        blank_teammates = written[first_row[~opens_team]].sum()
        if not only_on_first_rows or blank_teammates < 2:  # one blank may be a slip
            continue
        figure = table[role][first_row].series()
        if role == "score":
            how = "counts for all"
        else:
            how = "is shared equally among"
            figure = figure / pl.Series(np.diff(starts, append=len(table))[team_of_row])
        table[role] = Encoded.of(figure)
        table.diagnostics.note(
            f"{schema.name}, column {quoted(schema.header(role))}: stands once for each team, "
            f"and {how} its players."
        )
