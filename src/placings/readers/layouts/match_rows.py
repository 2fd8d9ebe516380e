"""Tables with one row a match: names in finishing order, or each beside a score or a place."""

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.log.encoded import Encoded
from placings.readers.layouts.team_rows import split_names, split_teams
from placings.readers.matches.content_ids import content_ids
from placings.readers.schema.schema import Schema
from placings.readers.table import WHOLE_GAME, Table
from placings.readers.values.names import LISTED, between_names
from placings.readers.values.ranks import ABSENT

_EMPTY_SEAT = ["-", "–", "—", "N/A", "n/a"]
_MANY_ZEROS = 0.25  # as a share of cells. A judgement: those who do play seldom score nothing


def expand(table: Table, schema: Schema) -> None:
    seats = len(table.beginning("player#"))
    if "player#3" in schema.constants:  # of only two players, neither can be absent
        _read_zeros_as_absent(table, schema)
    for number in range(1, seats + 1):
        column = table[f"player#{number}"]
        table[f"player#{number}"] = column.as_values(column.values.replace(_EMPTY_SEAT, None))
        _empty_seat_of_absent(table, schema, number)
    is_headed_by_names = "player#1" in schema.constants
    if "match" not in table:
        table["match"] = content_ids(table, seats, in_order=not is_headed_by_names)
    table.fill(WHOLE_GAME, 1)
    unfolded = table.unfold()
    seat = np.arange(len(table), dtype=np.int32) % unfolded
    between = None if is_headed_by_names else between_names([table["player"]], listed=seats == 1)
    if seats == 1:  # the one cell lists all the finishers
        seat = split_names(table, "player", between or LISTED, schema)
    _rank_seats(table, seat)
    if seats > 1 and between and not schema.options.turns_off("players"):  # each cell is a team
        table["players"] = table.columns.pop("player")
        split_teams(table, schema, between)


def _read_zeros_as_absent(table: Table, schema: Schema) -> None:
    """Take 0 for a blank, where each player has a column with many of them and no blank."""
    roles = table.beginning("score#") + table.beginning("rank#")
    zeros = np.mean([table[role].where(table[role].values == 0) for role in roles])
    if zeros > _MANY_ZEROS and not any(table[role].empty().any() for role in roles):
        table.diagnostics.note(f"{schema.name}: a 0 was taken to mean that a player was absent.")
        for role in roles:
            table[role] = table[role].as_values(table[role].values.replace(0, None))


def _empty_seat_of_absent(table: Table, schema: Schema, seat: int) -> None:
    """Take out one who did not start, or who has a column of their own and nothing in it."""
    for role in table.present(f"rank#{seat}", f"score#{seat}")[:1]:
        absent = table[role].where(table[role].values == ABSENT)
        if f"player#{seat}" in schema.constants:
            absent |= table[role].empty()
        for each in (role, f"player#{seat}") if absent.any() else ():
            table[each] = Encoded.of(table[each].series().set(pl.Series(absent), None))


def _rank_seats(table: Table, seat: Ints) -> None:
    """Remove the empty seats. With no rank, score or result, the seats are the finishing order."""
    if "rank" in table:
        table.drop(table["player"].empty() & table["rank"].empty())
    elif "score" in table:
        table.drop(table["player"].empty() & table["score"].empty())
        table.reject(table["score"].empty(), "player", lambda name: f"{name} has no score. Add it.")
    elif "result" in table:
        table.drop(table["player"].empty())
    else:
        places = np.arange(seat.max(initial=0) + 1) + 1.0
        table["rank"] = Encoded(pl.Series(places), seat)
        table.drop(table["player"].empty())
