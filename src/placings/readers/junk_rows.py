"""What a hand-kept sheet holds besides results: other rows, and cells left blank to mean "same"."""

import re

import numpy as np
import polars as pl

from placings.errors import count
from placings.log.encoded import Encoded, Mask
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import quoted
from placings.readers.schema.schema import GAME, Schema
from placings.readers.table import ORIGIN, Table

_MERGED = ("match", "time", "season", "division", "event", "round", "match_number")
TOTAL = "(?i)^((grand |sub)?totals?|sum|summe|average|avg|mean):?$"


def drop_other_rows(table: Table, schema: Schema) -> None:
    """Blank rows, repeats of the header, totals, remarks, and lines that were never filled in."""
    columns = [column for role, column in table.columns.items() if role != ORIGIN]
    if all(column.values.has_nulls() for column in columns):
        table.drop(np.logical_and.reduce([column.empty() for column in columns]))
    texts = [role for role in table.columns if table[role].values.dtype == pl.String]
    texts.sort(key=lambda role: len(table[role].values))
    single = [role for role in texts if len(schema.roles[role]) == 1]
    titles = [(table[role], table[role].values == schema.header(role)) for role in single]
    if len(titles) > 1 and all(found.any() for _, found in titles):
        again = np.logical_and.reduce([column.where(found) for column, found in titles])
        table.leave_out(again, "repeat", "of the header")
    players = [table[role] for role in table.columns if role.startswith("player")]
    ruled = (table[role].values.str.contains("^[-=_:]{3,}$") for role in texts)
    if len(texts) > 1 and all(found.any() for found in ruled):
        lines = [table[r].where(table[r].values.str.contains("^[-=_:]+$")) for r in texts]
        table.drop(np.logical_and.reduce(lines))
        players = [table[role] for role in table.columns if role.startswith("player")]
    if len(players) > 1 and len(table):  # a last row with Total where a player should be
        last = [column.at(-1) for column in players if column.at(-1)]
        if len(last) == 1 and re.match(TOTAL, last[0]):
            table.leave_out(np.arange(len(table)) == len(table) - 1, "row", "of totals")
            players = [table[role] for role in table.columns if role.startswith("player")]
    if not all(column.values.has_nulls() for column in players):
        return
    nobody = np.logical_and.reduce([column.empty() for column in players])
    stray = np.zeros(len(table), bool)
    for role in {"match", "time"}.intersection(table.columns) if len(table) else ():
        stray[[0, -1]] |= table[role][np.array([0, -1])].empty()
        if role in texts:
            stray |= table[role].where(table[role].values.str.contains(TOTAL))
    outcomes = ("rank", "result", "score#1", "score", f"result{GAME}1")
    if outcome := next((role for role in outcomes if role in table), None):
        stray |= table[outcome].empty()
    table.leave_out(nobody & stray, "row", "with no player and no result")


def fill_merged_cells(table: Table, schema: Schema) -> None:
    """A sheet may name a match or a team only on its first row, as merged cells do."""
    roles = _MERGED if schema.shape in ("player", "team") else ("time",)
    merged = {role: _written(table[role]) for role in roles if role in table}
    by_match = merged.get("match") is not None
    if "team" in table and "rank" in table:
        team = _written(table["team"], 0 if by_match else 1 / 3)
        if team is not None and np.array_equal(team, ~table["rank"].empty()):
            merged |= {"team": team, "rank": team}
    for role, written in merged.items():
        if written is not None and (
            by_match or role in ("time", "team", "rank", "season", "division")
        ):
            above = np.maximum.accumulate(np.where(written, np.arange(len(table)), 0))
            table[role] = table[role][above]
            table.diagnostics.note(
                f"{schema.name}, column {quoted(schema.header(role))}: took "
                f"{count(int((~written).sum()), 'empty cell')} to repeat the cell above."
            )


def _written(column: Encoded, least_blank: float = 1 / 3) -> Mask | None:
    """The cells that are not blank, if the column looks as if it had merged cells."""
    if not column.values.has_nulls():
        return None
    blank = column.empty()
    if not blank.any() or blank[0] or blank.mean() < least_blank:
        return None
    repeats = (column.codes[1:] == column.codes[:-1]) & ~blank[1:]
    return None if repeats.any() else ~blank


def share_merged_statistics(table: Table, schema: Schema) -> None:
    """A number on the first row of each team, and on no other, is the whole team's."""
    roles = [role for role in STATISTICS if role in table and table[role].values.has_nulls()]
    if schema.shape != "player" or "team" not in table or not roles:
        return
    opens = table["team"].empty()
    for role in {"team", "match"}.intersection(table.columns):
        opens |= np.diff(table[role].distinct().codes, prepend=-1) != 0
    starts, team = np.flatnonzero(opens), np.cumsum(opens) - 1
    for role in roles:
        written = ~table[role].empty()
        if written.any() and not written[~opens].any() and written[starts[team[~opens]]].sum() > 1:
            sizes = 1 if role == "score" else pl.Series(np.diff(starts, append=len(table))[team])
            table[role] = Encoded.of(table[role][starts[team]].series() / sizes)
            how = "counts for all" if role == "score" else "is shared equally among"
            table.diagnostics.note(
                f"{schema.name}, column {quoted(schema.header(role))}: stands once for each team, "
                f"and {how} its players."
            )
