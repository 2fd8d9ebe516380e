"""The index of a league's matches, by which a few are read without the rest."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

import polars as pl

from placings.engine.rater.timeline import Position as Position
from placings.league.database import VERSION, create_tables, insert
from placings.league.ledger import ENTRY, Ledger

# In a league without times, every position has the time 0. These are SQLite's widest integers.
START: Position = (-(2**63), 0)
END: Position = (2**63 - 1, 0)
_FIRST_INDEXED = 2  # the first format version that has an index
_TABLES = """
DROP TABLE IF EXISTS matches;
DROP TABLE IF EXISTS states;
CREATE TABLE matches (
    time INTEGER NOT NULL, serial INTEGER NOT NULL, entry INTEGER NOT NULL, size INTEGER NOT NULL,
    id TEXT NOT NULL, counts INTEGER NOT NULL, PRIMARY KEY (serial, entry)
) WITHOUT ROWID;
CREATE INDEX matches_by_time ON matches (time);
CREATE INDEX matches_by_id ON matches (id);
CREATE TABLE states (
    time INTEGER NOT NULL, serial INTEGER NOT NULL, rows INTEGER NOT NULL, stamp TEXT NOT NULL,
    content BLOB NOT NULL
)
"""


class Indexed(NamedTuple):
    """One version of a match."""

    time: int
    serial: int
    entry: int
    size: int  # its rows

    @property
    def position(self) -> Position:
        return self.time, self.serial


def migrate(database: sqlite3.Connection) -> None:
    """Bring a file up to this format version, inside the caller's transaction."""
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version < _FIRST_INDEXED:
        rebuild(database)
    elif version < VERSION:
        _mark_as_current(database)


def rebuild(database: sqlite3.Connection) -> None:
    """Make the index anew from the results, with no saved states."""
    ledger = Ledger.read(database)
    for statement in _TABLES.split(";"):
        database.execute(statement)
    update(database, ledger, ledger.results["serial"].to_list())
    _mark_as_current(database)


def _mark_as_current(database: sqlite3.Connection) -> None:
    create_tables(database)
    database.execute(f"PRAGMA user_version = {VERSION}")


def update(database: sqlite3.Connection, ledger: Ledger, serials: list[int]) -> Position:
    """Index these matches as `ledger` has them. Returns the earliest position that changed."""
    sizes = ledger.rows.group_by(ENTRY).len()
    changed = ledger.results.filter(pl.col("serial").is_in(serials)).join(sizes, ENTRY)
    last = pl.col(ENTRY) == pl.col(ENTRY).max().over("serial")
    lines = changed.sort(ENTRY).select(
        pl.col("time").dt.epoch("us").fill_null(0),
        "serial",
        ENTRY,
        "len",
        "match",
        counts=last & ~pl.col("serial").is_in(list(ledger.void)),
    )
    return enter(database, lines.rows())


def enter(
    database: sqlite3.Connection, lines: list[tuple[int, int, int, int, str, bool]]
) -> Position:
    """Write rows of the table `matches`, and forget the saved states that they outdate."""
    insert(database, "matches", lines, "REPLACE")
    earliest = min((line[:2] for line in lines), default=END)
    database.execute("DELETE FROM states WHERE (time, serial) >= (?, ?)", earliest)
    return earliest


def with_id(database: sqlite3.Connection, match: str) -> list[int]:
    """The entries of all versions that have this id."""
    found = database.execute("SELECT entry FROM matches WHERE id = ?", (match,))
    return sorted(entry for (entry,) in found)


def near(database: sqlite3.Connection, ids: Iterable[str], times: Iterable[int] = ()) -> list[int]:
    """The entries of all versions of the matches that ever had one of these ids or times."""
    found = database.execute(
        "SELECT entry FROM matches WHERE serial IN ("
        "SELECT serial FROM matches WHERE id IN (SELECT value FROM json_each(?)) UNION "
        "SELECT serial FROM matches WHERE time IN (SELECT value FROM json_each(?)))",
        (json.dumps(list(ids)), json.dumps(list(times))),
    )
    return [entry for (entry,) in found]


def with_contents(database: sqlite3.Connection, ids: Iterable[str]) -> list[tuple[int, str]]:
    """The serial of each match that ever had one of these made-up ids, with or without a `-2`."""
    found = database.execute(
        "SELECT DISTINCT serial, value FROM json_each(?) JOIN matches "
        "ON matches.id >= value AND matches.id < value || '.'",  # in ASCII, `.` follows `-`
        (json.dumps(list(ids)),),
    )
    return [(serial, content.decode()) for serial, content in found]


def named(database: sqlite3.Connection, name: str) -> list[int]:
    """As `near`, for the matches that may have `name` as their id or key."""
    parts = name.split("/")
    return near(database, ("/".join(parts[start:]) for start in range(len(parts))))


def first_times(database: sqlite3.Connection, serials: Iterable[int]) -> dict[int, int]:
    """For those of `serials` that are matches, the time with which each was first stored."""
    found = database.execute(
        "SELECT serial, time FROM matches "
        "WHERE serial IN (SELECT value FROM json_each(?)) AND entry = serial",
        (json.dumps(list(serials)),),
    )
    return dict(found)


def of_serials(database: sqlite3.Connection, serials: Iterable[int]) -> list[int]:
    """The entries of all versions of these matches."""
    found = database.execute(
        "SELECT entry FROM matches WHERE serial IN (SELECT value FROM json_each(?))",
        (json.dumps(list(serials)),),
    )
    return [entry for (entry,) in found]


def last_serials(database: sqlite3.Connection, most: int, before: int = END[0]) -> list[int]:
    """Those of the matches that were added last, void ones too, the latest first."""
    query = "SELECT DISTINCT serial FROM matches WHERE serial < ? ORDER BY serial DESC LIMIT ?"
    return [serial for (serial,) in database.execute(query, (before, most))]


def first_position(
    database: sqlite3.Connection, added_after: int, serials: Iterable[int]
) -> Position:
    """The earliest that any version has of the matches after a serial, or with `serials`."""
    found = database.execute(
        "SELECT time, serial FROM matches WHERE serial > ? UNION ALL "
        "SELECT time, serial FROM matches WHERE serial IN (SELECT value FROM json_each(?))",
        (added_after, json.dumps(list(serials))),
    )
    return min(found, default=END)


def rows_that_count(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT total(size) FROM matches WHERE counts").fetchone()[0])


def outline(database: sqlite3.Connection, step: int, until: int) -> list[int]:
    """A few of the times that count, in order, with both ends of each pause over `step`."""
    times: list[int] = []
    after, stop = START, (until, 0)
    while first := following(database, after, stop, rows=1):
        reach = min((first[0].time + step, END[1]), stop)
        (last,) = _walk(database, after, reach, 1, "DESC")
        times += first[0].time, last.time
        after = last.position
    return times


def following(
    database: sqlite3.Connection, start: Position, stop: Position, rows: float
) -> list[Indexed]:
    """The first matches that count after `start` and before `stop`, until they have `rows` rows."""
    return list(_walk(database, start, stop, rows, "ASC"))


def latest(database: sqlite3.Connection, rows: int, start: Position = START) -> list[Indexed]:
    """The last matches that count after `start`, as many as have `rows` rows, in order."""
    return list(_walk(database, start, END, rows, "DESC"))[::-1]


def _walk(
    database: sqlite3.Connection, start: Position, stop: Position, rows: float, way: str
) -> Iterator[Indexed]:
    query = (
        "SELECT time, serial, entry, size FROM matches "
        "WHERE counts AND (time, serial) > (?, ?) AND (time, serial) < (?, ?) "
        f"ORDER BY time {way}, serial {way}"
    )
    with closing(database.execute(query, (*start, *stop))) as found:
        for match in map(Indexed._make, found):
            yield match
            rows -= match.size
            if rows <= 0:
                return
