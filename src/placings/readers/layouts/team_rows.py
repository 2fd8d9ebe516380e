"""Tables with one row a team, whose players stand in several columns or in one list."""

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.log.encoded import Encoded
from placings.log.runs import run_starts
from placings.log.statistics import TOTALS, per_member
from placings.readers.diagnostics import quoted
from placings.readers.schema.headers import key
from placings.readers.schema.matcher import Matcher
from placings.readers.schema.roles import find_standings
from placings.readers.schema.schema import Schema
from placings.readers.table import Table
from placings.readers.values.names import LISTED, between_names
from placings.readers.values.text import trimmed


def recognise(matcher: Matcher) -> bool:
    roles, alike = matcher.roles, next(iter(matcher.steps("player")), [])
    if "player" not in roles and len(alike) > 1 and len(set(map(key, alike))) == 1:
        roles["player"] = tuple(alike)
    if len(roles.get("player", ())) > 1:
        roles |= {f"player#{n}": (header,) for n, header in enumerate(roles.pop("player"), 1)}
    elif roles.get("player") or not roles.get("players"):
        if matcher.one_player_a_row():
            return False
        if seats := matcher.seats():
            matcher.take_seats(seats, ["player", "name", *TOTALS, "country", *matcher.kept])
        elif matcher.candidates("players") and not matcher.candidates("player"):
            matcher.take("players")
        else:
            return False
    find_standings(matcher)
    return True


def expand(table: Table, schema: Schema) -> None:
    split_teams(table, schema)


def split_teams(table: Table, schema: Schema, between: str | None = None) -> None:
    """Turn each team into a row for each of its players."""
    totals = [role for role in TOTALS if role in table and f"{role}#1" not in table]
    if "name#1" not in table:
        # The team's name would pass for its players'.
        named = table.columns.pop("name", None)
        if named and "team" not in table:
            table["team"] = named
    table["row"] = Encoded(
        pl.int_range(len(table), eager=True), np.arange(len(table), dtype=np.int32)
    )
    teams, at = len(table), table.at
    if "players" in table:
        between = between or between_names([table["players"]], listed=True) or LISTED
        split_names(table, "players", between, schema)
    else:
        table.unfold()
    row = table["row"].codes
    unseated = table["player"].where(table["player"].values.is_in(["-", "–"]).fill_null(True))
    size = np.bincount(row[~unseated], minlength=teams)
    # A team with no names still took its place, as one anonymous player.
    alone = (size[row] == 0) & (np.diff(row, prepend=-1) > 0)
    if alone.any():
        table["player"] = table["player"].as_values(
            table["player"].values.replace(["-", "–"], None)
        )
        where = table.diagnostics.first(at[size == 0])
        table.diagnostics.note(f"A team with no names counts as one anonymous player {where}.")
    table.drop(unseated & ~alone)
    row = table.columns.pop("row").codes
    for role in totals:
        members = pl.Series(np.maximum(size, 1)[row])
        table[role] = Encoded.of(per_member(role, table[role].series(), members))
        header = quoted(schema.header(role))
        table.diagnostics.note(
            f"{schema.name}: a team's {header} is shared equally among its players."
        )
    if "team" not in table or table["team"].values.has_nulls():
        players = pl.DataFrame({"row": row, "player": table["player"].series()})
        first = players.select(pl.col("player").min().over("row")).to_series()
        table["team"] = Encoded.of(
            table["team"].series().fill_null(first) if "team" in table else first
        )


def split_names(table: Table, role: str, between: str, schema: Schema) -> Ints:
    """Give each name in the cells of `role` its own row. Returns its place in the cell, from 0."""
    if between != LISTED:
        header = quoted(schema.header(next(r for r in schema.roles if r.startswith("player"))))
        cure = " If a cell is one name, give --column players=." * ("players" not in schema.roles)
        table.diagnostics.note(
            f"{schema.name}: the names in {header} were split at {between.strip(' ')!r}.{cure}"
        )
    lists = table.columns.pop(role)
    # Doubles are typed with and without spaces, but a roster may have the sign within a name.
    sign = (
        between.strip()
        if between in (" / ", " & ", " + ") and "players" not in schema.roles
        else between
    )
    names = lists.series().fill_null("").str.split(sign)
    sizes = names.list.len().to_numpy().astype(np.int64)
    table.take(np.repeat(np.arange(len(table)), sizes))
    player = Encoded.of(names.explode(empty_as_null=True))
    table["player"] = player.as_values(trimmed(player.values))
    return (np.arange(len(table)) - np.repeat(run_starts(sizes)[:-1], sizes)).astype(np.int32)
