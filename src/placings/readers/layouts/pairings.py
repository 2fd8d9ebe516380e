"""What wall charts and cross tables share: games that each stand in the rows of both players."""

from typing import NamedTuple

import numpy as np
import polars as pl

from placings.log.awards.rows import OF_OCCASION
from placings.log.build import OF_MATCH
from placings.log.encoded import Encoded
from placings.readers.layouts.outcomes import rank_sides
from placings.readers.matches.awards import keep_awards
from placings.readers.matches.content_ids import content_ids
from placings.readers.table import BYE, ID_TIME, SHARE, Table


class Pairing(NamedTuple):
    first: int  # a row of the table, which by now has one for each cell
    second: int
    share: float  # the first's: 1, 0.5 or 0
    home: bool  # whether the first has the side advantage
    stones: int = 0  # the first's handicap in Go


class Award(NamedTuple):
    """A walkover or a bye. A share is None if the cell does not tell it."""

    first: int
    second: int | None  # None for a bye
    shares: tuple[float | None, float | None]


def report(table: Table, faults: dict[int, str]) -> None:
    """Mark as bad the rows of `table` that `faults` has a message for."""
    rows = list(faults)
    table.diagnostics.bad(table.at[np.array(rows, int)], lambda i: faults[rows[i]])


def keep_awarded(table: Table, awards: list[Award]) -> None:
    """Hand on the walkovers and byes of a table that has a row for each cell."""
    if not awards:
        return
    is_bye = np.array([award.second is None for award in awards])
    first = np.array([award.first for award in awards])
    second = np.array([award.first if award.second is None else award.second for award in awards])
    awarded = table.part(first, table.present(*OF_OCCASION))
    awarded[BYE] = Encoded.of(pl.Series(is_bye))
    for side, rows in enumerate((first, second)):
        shares = pl.Series([award.shares[side] for award in awards], dtype=pl.Float64)
        awarded[f"{SHARE}#{side + 1}"] = Encoded.of(shares)
        for role in table.present("player", "name", "team"):
            awarded[f"{role}#{side + 1}"] = table[role][rows]
    awarded.unfold_awards()
    awarded.drop(np.column_stack([np.zeros_like(is_bye), is_bye]).ravel())
    keep_awards(awarded)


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
