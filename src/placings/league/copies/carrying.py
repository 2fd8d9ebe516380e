"""Carry a league row by row from one store into another, which may be of the other kind."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from placings.addresses import Address
from placings.league import index
from placings.league.copies.history import AT_A_TIME, tables_in
from placings.league.database import Database, append, insert, length, transaction
from placings.league.database.schema import SCHEMA
from placings.league.database.sqlite.connection import begin_league, connect, within
from placings.league.database.tables import entries_in_steps
from placings.league.states import keep_up

# What a value that was read must become, to be written again.
_AS_KIND: dict[str, Callable[[Any], Any]] = {
    "whole": int,
    "flag": bool,
    "text": bytes.decode,
    "bytes": bytes,
}


def carry(source: Database, target: Database) -> None:
    """`target` has empty tables. The history is left behind, to be made again on demand."""
    for table in tables_in(source):
        for numbers, contents in entries_in_steps(source, table, AT_A_TIME):
            append(target, table, map(bytes.decode, contents), first=numbers[0])
    present = source.tables()
    for table in present & {"matches", "answers"}:
        for done in range(0, length(source, "results"), AT_A_TIME):
            _carry_rows(source, target, table, done + 1, done + AT_A_TIME)
    if present >= {"matches", "states"}:
        for (serial,) in source.run("SELECT DISTINCT serial FROM states"):  # each may be large
            _carry_rows(source, target, "states", serial, serial)
    else:
        index.rebuild(target)
    keep_up(target)


def write_file(league: Address, file: Path, called: Path) -> None:
    """Make an empty `file` the league as it is now. A message has it as `called`."""
    with (
        closing(connect(file)) as target,
        within(target, called, write=True),
        transaction(league) as source,  # the innermost, so that damage is laid at its door
    ):
        begin_league(target)
        carry(source, target)


def _carry_rows(source: Database, target: Database, table: str, first: int, last: int) -> None:
    """Those with a serial from `first` to `last`."""
    columns = SCHEMA[table].columns
    query = f"SELECT {', '.join(columns)} FROM {table} WHERE serial BETWEEN ? AND ?"
    rows = (
        tuple(_AS_KIND[kind](value) for kind, value in zip(columns.values(), row, strict=True))
        for row in source.run(query, first, last)
    )
    insert(target, table, rows)
