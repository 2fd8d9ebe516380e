"""What a hand-kept sheet holds besides results: other rows, and cells left blank to mean "same"."""

import numpy as np
import polars as pl

from placings.errors import count
from placings.log.coded import Coded, Mask
from placings.readers.findings import quoted
from placings.readers.layout import Layout
from placings.readers.table import Table

_MERGED = ("match", "time", "event", "round", "match_number")
_TOTAL = "(?i)^((grand |sub)?totals?|sum|summe):?$"


def drop_other_rows(table: Table, layout: Layout) -> None:
    """Blank rows, repeats of the header, totals, remarks, and lines that were never filled in."""
    columns = list(table.columns.values())
    if all(column.values.has_nulls() for column in columns):
        table.drop(np.logical_and.reduce([column.empty() for column in columns]))
    texts = [role for role in table.columns if table[role].values.dtype == pl.String]
    single = [role for role in texts if len(layout.roles[role]) == 1]
    single.sort(key=lambda role: len(table[role].values))
    if len(single) > 1:
        again = np.ones(len(table), bool)
        for role in single:
            again &= table[role].where(table[role].values == layout.header(role))
            if not again.any():
                break
        table.leave_out(again, "repeat", "of the header")
    players = [table[role] for role in table.columns if role.startswith("player")]
    if not all(column.values.has_nulls() for column in players):
        return
    nobody = np.logical_and.reduce([column.empty() for column in players])
    stray = np.zeros(len(table), bool)
    for role in {"match", "time"}.intersection(table.columns) if len(table) else ():
        stray[[0, -1]] |= table[role][np.array([0, -1])].empty()
        if role in texts:
            stray |= table[role].where(table[role].values.str.contains(_TOTAL))
    if outcome := next((r for r in ("rank", "result", "score#1", "score") if r in table), None):
        stray |= table[outcome].empty()
    table.leave_out(nobody & stray, "row", "with no player and no result")


def fill_merged_cells(table: Table, layout: Layout, name: str) -> None:
    """A sheet may name a match or a team only on its first row, as merged cells do."""
    merged = {role: _written(table[role]) for role in _MERGED if role in table}
    by_match = merged.get("match") is not None
    if "team" in table and "rank" in table:
        team = _written(table["team"], 0 if by_match else 1 / 3)
        if team is not None and np.array_equal(team, ~table["rank"].empty()):
            merged |= {"team": team, "rank": team}
    for role, written in merged.items():
        if written is not None and (by_match or role in ("time", "team", "rank")):
            above = np.maximum.accumulate(np.where(written, np.arange(len(table)), 0))
            table[role] = table[role][above]
            table.findings.note(
                f"{name}, column {quoted(layout.header(role))}: took "
                f"{count(int((~written).sum()), 'empty cell')} to repeat the cell above."
            )


def _written(column: Coded, least_blank: float = 1 / 3) -> Mask | None:
    """The cells that are not blank, if the column looks as if it had merged cells."""
    if not column.values.has_nulls():
        return None
    blank = column.empty()
    if not blank.any() or blank[0] or blank.mean() < least_blank:
        return None
    repeats = (column.codes[1:] == column.codes[:-1]) & ~blank[1:]
    return None if repeats.any() else ~blank
