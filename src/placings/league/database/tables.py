"""Tables of numbered entries, each with a checksum."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

TABLES = ("changes", "results", "players", "lists")  # only `forget` does more than add to them
_ROWS_A_STATEMENT = 32  # with six columns, well within the 999 values that any SQLite takes

Entry = dict[str, Any]  # a version of a match, as in the table `results`
TIME = "%Y-%m-%dT%H:%M:%S%.fZ"  # how Polars writes and reads a time in an entry
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)
compact_json = _ENCODER.encode


def create_tables(database: sqlite3.Connection) -> None:
    """Make those of `TABLES` that the file does not have."""
    for table in TABLES:
        database.execute(
            f"CREATE TABLE IF NOT EXISTS {table} (number INTEGER PRIMARY KEY, "
            "content TEXT NOT NULL, checksum INTEGER NOT NULL)"
        )


def entries(
    database: sqlite3.Connection, table: str, numbers: Sequence[int] | None = None
) -> list[bytes]:
    """The JSON of the entries with these rising `numbers`, or of all.

    SQLite alone would not see a changed byte.
    """
    which = "" if numbers is None else "WHERE number IN (SELECT value FROM json_each(?))"
    found = database.execute(
        f"SELECT content, checksum FROM {table} {which} ORDER BY number",
        () if numbers is None else (json.dumps(numbers),),
    ).fetchall()
    numbers = range(1, len(found) + 1) if numbers is None else numbers
    if len(found) != len(numbers):
        raise sqlite3.DatabaseError("entries are missing")
    for number, (content, checksum) in zip(numbers, found, strict=True):
        if not isinstance(content, bytes) or zlib.crc32(content, number) != checksum:
            raise sqlite3.DatabaseError(f"entry {number} of its {table} is not as it was written")
    return [content for content, _ in found]


def entries_in_steps(
    database: sqlite3.Connection, table: str, step: int, numbers: Sequence[int] | None = None
) -> Iterator[tuple[list[int], list[bytes]]]:
    """As `entries`, with their numbers, and only `step` of them in memory at a time."""
    if numbers is None:
        numbers = range(1, length(database, table) + 1)
    for start in range(0, len(numbers), step):
        some = list(numbers[start : start + step])
        yield some, entries(database, table, some)


def length(database: sqlite3.Connection, table: str) -> int:
    """The number of the last entry of `table`."""
    return int(database.execute(f"SELECT coalesce(max(number), 0) FROM {table}").fetchone()[0])


def append(
    database: sqlite3.Connection, table: str, contents: Iterable[str], first: int = 0
) -> None:
    """Add entries to the end of `table`, whose next number is `first` if that is known."""
    numbered = enumerate(contents, first or length(database, table) + 1)
    rows = ((number, text, zlib.crc32(text.encode(), number)) for number, text in numbered)
    insert(database, table, rows)


def insert(
    database: sqlite3.Connection, table: str, rows: Iterable[tuple[Any, ...]], verb: str = "INSERT"
) -> None:
    """Several rows a statement, since each statement lets another thread have its turn."""
    rows = iter(rows)
    while some := list(islice(rows, _ROWS_A_STATEMENT)):
        one_row = ",".join("?" * len(some[0]))
        values = ",".join([f"({one_row})"] * len(some))
        database.execute(f"{verb} INTO {table} VALUES {values}", [*chain(*some)])
