"""Tables with one row a team, whose players stand in several columns or in one list."""

import numpy as np
import polars as pl

from placings.errors import quoted
from placings.kernels import Ints
from placings.log.encoded import Encoded
from placings.log.runs import run_starts
from placings.log.statistics import TOTALS, per_member
from placings.readers.diagnostics import Cure
from placings.readers.schema.schema import Schema
from placings.readers.table import Table
from placings.readers.values.names import LISTED, between_names
from placings.readers.values.text import trimmed

_EMPTY_SEAT = ["-", "–"]
_TEAM_ROW = "row"  # while a team is being split, the role of the number of its row


def split_teams(table: Table, schema: Schema, between: str | None = None) -> None:
    """Turn each team into a row for each of its players. `between` separates a list's names."""
    team_totals = [role for role in table.present(*TOTALS) if f"{role}#1" not in table]
    if "name" in table and "name#1" not in table:
        # The name is the team's, and would pass for that of each of its players.
        table.columns.setdefault("team", table.columns.pop("name"))
    team_at = table.at
    numbers = np.arange(len(table), dtype=np.int32)
    table[_TEAM_ROW] = Encoded(pl.int_range(len(table), eager=True), numbers)
    if "players" in table:
        between = between or between_names([table["players"]], listed=True) or LISTED
        split_names(table, "players", between, schema)
    else:
        table.unfold()
    sizes = _drop_empty_seats(table, team_at)
    team_of_row = table.columns.pop(_TEAM_ROW).codes
    for role in team_totals:
        members = pl.Series(sizes[team_of_row])
        table[role] = Encoded.of(per_member(role, table[role].series(), members))
        header = quoted(schema.header(role))
        table.diagnostics.note(
            f"{schema.name}: a team's {header} is shared equally among its players."
        )
    _name_unnamed_teams(table, team_of_row)


def _drop_empty_seats(table: Table, team_at: Ints) -> Ints:
    """Remove the rows of seats with nobody in them, and return each team's number of players."""
    team_of_row = table[_TEAM_ROW].codes
    player = table["player"]
    empty = player.where(player.values.is_in(_EMPTY_SEAT).fill_null(True))
    named = np.bincount(team_of_row[~empty], minlength=len(team_at))
    # A team with no names still took its place, so its first seat stays.
    first_seat = np.diff(team_of_row, prepend=-1) > 0
    anonymous = first_seat & (named[team_of_row] == 0)
    if anonymous.any():
        table["player"] = player.as_values(player.values.replace(_EMPTY_SEAT, None))
        where = table.diagnostics.first(team_at[named == 0])
        table.diagnostics.note(f"A team with no names counts as one anonymous player {where}.")
    table.drop(empty & ~anonymous)
    return np.maximum(named, 1)


def _name_unnamed_teams(table: Table, team_of_row: Ints) -> None:
    """Call each team that has no name after the first of its players in the alphabet."""
    if "team" in table and not table["team"].values.has_nulls():
        return
    players = pl.DataFrame({"team": team_of_row, "player": table["player"].series()})
    names = players.select(pl.col("player").min().over("team")).to_series()
    if "team" in table:
        names = table["team"].series().fill_null(names)
    table["team"] = Encoded.of(names)


def split_names(table: Table, role: str, between: str, schema: Schema) -> Ints:
    """Give each name in the cells of `role` its own row. Returns its place in the cell, from 0."""
    is_roster = "players" in schema.roles  # as the header or the user says
    if between != LISTED:
        if not is_roster:
            table.diagnostics.offer(Cure("if a cell is one name", {"players": ()}))
        first_seat = next(each for each in schema.roles if each.startswith("player"))
        header = quoted(schema.header(first_seat))
        cure = "" if is_roster else " If a cell is one name, give --column players=."
        table.diagnostics.note(
            f"{schema.name}: the names in {header} were split at {between.strip(' ')!r}.{cure}"
        )
    # Doubles are typed with and without spaces, but a roster may have the sign within a name.
    if between in (" / ", " & ", " + ") and not is_roster:
        between = between.strip()
    cells = table.columns.pop(role).series().fill_null("")
    if between == "," and cells.str.contains(r"^(\[.*\])?$").all():  # as pandas writes a list
        cells = cells.str.replace_all(r"""^\[['"]?|['"]?\]$""", "").str.replace_all(
            r"""['"]?, ?['"]?""", ","
        )
    names = cells.str.split(between)
    sizes = names.list.len().to_numpy().astype(np.int64)
    table.take(np.repeat(np.arange(len(table)), sizes))
    player = Encoded.of(names.explode(empty_as_null=True))
    table["player"] = player.as_values(trimmed(player.values))
    first_of_cell = np.repeat(run_starts(sizes)[:-1], sizes)
    return (np.arange(len(table)) - first_of_cell).astype(np.int32)
