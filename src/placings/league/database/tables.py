"""Tables of numbered entries, each with a checksum."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from placings.league.database.errors import UnsoundError
from placings.league.database.schema import SCHEMA
from placings.league.database.store import Database

_CHECKSUM_BYTES = 4

Entry = dict[str, Any]  # a version of a match, as in the table `results`
TIME = "%Y-%m-%dT%H:%M:%S%.fZ"  # how Polars writes and reads a time in an entry
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)
compact_json = _ENCODER.encode


def entries(database: Database, table: str, numbers: Sequence[int] | None = None) -> list[bytes]:
    """The JSON of the entries with these rising `numbers`, or of all.

    The store alone would not see a changed byte.
    """
    query = f"SELECT content, checksum FROM {table}"
    if numbers is None:
        found = database.run(f"{query} ORDER BY number")
    else:
        found = database.run(f"{query} WHERE number IN (?) ORDER BY number", list(numbers))
    numbers = range(1, len(found) + 1) if numbers is None else numbers
    if len(found) != len(numbers):
        raise UnsoundError("entries are missing")
    for number, (content, checksum) in zip(numbers, found, strict=True):
        if not isinstance(content, bytes) or zlib.crc32(content, number) != checksum:
            raise UnsoundError(f"entry {number} of its {table} is not as it was written")
    return [content for content, _ in found]


def parsed_between(database: Database, table: str, after: int, last: int) -> list[Any]:
    """The entries that follow the number `after`, up to `last`. For none, nothing is asked."""
    numbers = range(after + 1, last + 1)
    return [json.loads(content) for content in entries(database, table, numbers)] if numbers else []


def entries_in_steps(
    database: Database, table: str, step: int, numbers: Sequence[int] | None = None
) -> Iterator[tuple[list[int], list[bytes]]]:
    """As `entries`, with their numbers, and only `step` of them in memory at a time."""
    if numbers is None:
        numbers = range(1, length(database, table) + 1)
    for start in range(0, len(numbers), step):
        some = list(numbers[start : start + step])
        yield some, entries(database, table, some)


def length(database: Database, table: str) -> int:
    """The number of the last entry of `table`."""
    return int(database.run(f"SELECT coalesce(max(number), 0) FROM {table}")[0][0])


def append(database: Database, table: str, contents: Iterable[str], first: int = 0) -> None:
    """Add entries to the end of `table`, whose next number is `first` if that is known."""
    numbered = enumerate(contents, first or length(database, table) + 1)
    rows = ((number, text, zlib.crc32(text.encode(), number)) for number, text in numbered)
    insert(database, table, rows)


def insert(
    database: Database, table: str, rows: Iterable[tuple[Any, ...]], replace: bool = False
) -> None:
    """With `replace`, a row takes the place of one with the same key.

    A statement carries many rows, since each costs a trip to a server or another thread's turn.
    """
    columns, key = SCHEMA[table]
    one_row, ending = f"({','.join('?' * len(columns))})", ""
    if replace:
        others = ", ".join(f"{name} = excluded.{name}" for name in columns if name not in key)
        ending = f" ON CONFLICT ({', '.join(key)}) DO UPDATE SET {others}"
    rows = iter(rows)
    while some := list(islice(rows, database.values_a_statement // len(columns))):
        values = ",".join([one_row] * len(some))
        database.run(f"INSERT INTO {table} VALUES {values}{ending}", *chain(*some))


def with_checksum(content: bytes) -> bytes:
    """Bytes that are no entry, as they are stored."""
    return content + zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


def checked(stored: bytes, what: str) -> bytes:
    """What `with_checksum` was given."""
    if not isinstance(stored, bytes) or with_checksum(stored[:-_CHECKSUM_BYTES]) != stored:
        raise UnsoundError(f"{what} is not as it was written")
    return stored[:-_CHECKSUM_BYTES]
