"""What wall charts and cross tables share: games that each stand in the rows of both players."""

from typing import NamedTuple

import numpy as np
import polars as pl

from placings.log.build import OF_MATCH
from placings.log.encoded import Encoded
from placings.readers.layouts.outcomes import rank_sides
from placings.readers.matches.content_ids import content_ids
from placings.readers.table import ID_TIME, Table


class Pairing(NamedTuple):
    first: int  # a row of the table, which by now has one for each cell
    second: int
    share: float  # the first's: 1, 0.5 or 0
    home: bool  # whether the first has the side advantage
    stones: int = 0  # the first's handicap in Go


def report(table: Table, faults: dict[int, str]) -> None:
    """Mark as bad the rows of `table` that `faults` has a message for."""
    rows = list(faults)
    table.diagnostics.bad(table.at[np.array(rows, int)], lambda i: faults[rows[i]])


def as_games(table: Table, pairings: list[Pairing]) -> None:
    """Leave only the rows that are paired, as the two sides of games."""
    del table.columns["result"]
    files = table.files()
    pairings = sorted(pairings, key=lambda pairing: files[pairing.first])
    first = np.array([pairing.first for pairing in pairings], int)
    second = np.array([pairing.second for pairing in pairings], int)
    share = np.array([pairing.share for pairing in pairings], float)
    home = np.array([pairing.home for pairing in pairings], np.int32)

    of_a_side = [role for role in table.columns if role not in (*OF_MATCH, ID_TIME)]
    columns = {role: table.columns.pop(role) for role in of_a_side}
    table.take(first)
    for role, column in columns.items():
        table[f"{role}#1"] = column[first]
        table[f"{role}#2"] = column[second]
    rank_sides(table, share)
    if home.any():
        table["home#1"] = Encoded(pl.Series([0.0, 1.0]), home)
    table["match"] = content_ids(table)
    table.unfold()
