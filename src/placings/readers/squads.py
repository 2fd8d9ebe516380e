"""Tables with one row a team, whose players stand in several columns or in one list."""

import numpy as np
import polars as pl

from placings.log.coded import Coded
from placings.readers import cells
from placings.readers.findings import quoted
from placings.readers.layout import Layout
from placings.readers.table import Table

# Between the names in one cell; the first is how a frame's list arrives.
_BETWEEN = ("\x1f", "\n", ";", "|", " & ", " + ", " / ", ",", "&", "+", "/", " and ")


def split_teams(table: Table, layout: Layout, name: str) -> None:
    """Turn each team into a row for each of its players."""
    totals = [role for role in ("kills", "damage") if role in table and f"{role}#1" not in table]
    if "name#1" not in table:
        # The team's name would pass for its players'.
        named = table.columns.pop("name", None)
        if named and "team" not in table:
            table["team"] = named
    table["row"] = Coded(
        pl.int_range(len(table), eager=True), np.arange(len(table), dtype=np.int32)
    )
    teams, at = len(table), table.at
    if "players" in table:
        _split_lists(table, layout, name)
    else:
        table.unfold(layout.seats())
    row = table["row"].codes
    unseated = table["player"].where(table["player"].values.is_in(["-", "–"]).fill_null(True))
    size = np.bincount(row[~unseated], minlength=teams)
    # A team with no names still took its place, as one anonymous player.
    alone = (size[row] == 0) & (np.diff(row, prepend=-1) > 0)
    if alone.any():
        table["player"] = table["player"].as_values(
            table["player"].values.replace(["-", "–"], None)
        )
        where = table.findings.first(at[size == 0])
        table.findings.note(f"A team with no names counts as one anonymous player {where}.")
    table.drop(unseated & ~alone)
    row = table.columns.pop("row").codes
    for role in totals:
        table[role] = Coded.of(table[role].series() / pl.Series(np.maximum(size, 1)[row]))
        header = quoted(layout.header(role))
        table.findings.note(f"{name}: a team's {header} is shared equally among its players.")
    if "team" not in table or table["team"].values.has_nulls():
        players = pl.DataFrame({"row": row, "player": table["player"].series()})
        first = players.select(pl.col("player").min().over("row")).to_series()
        table["team"] = Coded.of(
            table["team"].series().fill_null(first) if "team" in table else first
        )


def _split_lists(table: Table, layout: Layout, name: str) -> None:
    lists = table.columns.pop("players")
    between = next(
        (b for b in _BETWEEN if lists.values.str.contains(b, literal=True).any()), "\x1f"
    )
    if between != "\x1f":
        header = quoted(layout.header("players"))
        table.findings.note(f"{name}: the names in {header} were split at {between.strip(' ')!r}.")
    names = lists.series().fill_null("").str.split(between)
    rows = np.repeat(np.arange(len(table)), names.list.len().to_numpy())
    table.columns = {role: column[rows] for role, column in table.columns.items()}
    table.at = table.at[rows]
    player = Coded.of(names.explode(empty_as_null=True))
    table["player"] = player.as_values(cells.text(player.values))
