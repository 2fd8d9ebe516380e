"""Check a league file whole, and tell whether another file is the same league at another time."""

import json
import sqlite3
import zlib
from array import array
from dataclasses import dataclass

from placings.league.database import TABLES, entries
from placings.league.database.tables import entries_in_steps
from placings.league.ledger import Ledger

_FIRST_WITH_LISTS = 3  # the format version that brought that table
_AT_A_TIME = 1_000  # entries; a judgement, so that a league need not fit into memory


@dataclass(frozen=True)
class History:
    """What was written to a league, in order, with a checksum standing for each entry."""

    exact: dict[str, "array[int]"]  # by table
    outline: dict[str, "array[int]"]  # of what `forget` leaves as it is: when, and what kind
    started: str  # when the league was made
    matches: int  # that count
    erasures: set[tuple[str, str | None]]  # the time and the pseudonym of each

    @classmethod
    def read(cls, database: sqlite3.Connection) -> "History":
        """Raises an error of SQLite unless every page and every entry is sound."""
        if database.execute("PRAGMA integrity_check(1)").fetchone() != (b"ok",):
            raise sqlite3.DatabaseError("its pages do not fit together")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        tables = [table for table in TABLES if table != "lists" or version >= _FIRST_WITH_LISTS]
        exact = {table: _checksums(database, table) for table in tables}
        head = Ledger.head(database)
        (matches,) = database.execute(
            "SELECT count(DISTINCT json_extract(content, '$.serial')) FROM results"
        ).fetchone()
        forgets = [change for change in head.changes if change["action"] == "forget"]
        return cls(
            exact,
            {table: _outline(database, table) for table in ("changes", "results")},
            start_of(database),
            matches - len(head.void),
            {(change["time"], change.get("key")) for change in forgets},
        )

    @property
    def is_empty(self) -> bool:
        """Whether the league has neither results nor lists."""
        return not self.exact["results"] and not self.exact.get("lists")

    def is_same_league(self, other: "History") -> bool:
        """Whether both began alike, whatever became of them later."""
        mine, theirs = self._comparable(other)
        return all(
            mine[table][:1] == theirs[table][:1]
            for table in ("changes", "results")
            if mine[table] and theirs[table]
        )

    def is_part_of(self, other: "History") -> bool:
        """Whether `other` has all of this, and so is this league now or later."""
        mine, theirs = self._comparable(other)
        return all(
            theirs.get(table, array("L"))[: len(checksums)] == checksums
            for table, checksums in mine.items()
        )

    def _comparable(self, other: "History") -> list[dict[str, "array[int]"]]:
        rewritten = self.erasures or other.erasures
        return [each.outline if rewritten else each.exact for each in (self, other)]


def start_of(database: sqlite3.Connection) -> str:
    """When the league was made. Most damage leaves that readable."""
    (first,) = entries(database, "changes", [1])
    return str(json.loads(first)["time"])


def _checksums(database: sqlite3.Connection, table: str) -> "array[int]":
    checksums = array("L")
    for _, contents in entries_in_steps(database, table, _AT_A_TIME):
        checksums.extend(map(zlib.crc32, contents))
    return checksums


def _outline(database: sqlite3.Connection, table: str) -> "array[int]":
    found = database.execute(
        f"SELECT json_extract(content, '$.time', '$.action', '$.serial') FROM {table} "
        "ORDER BY number"
    )
    return array("L", (zlib.crc32(text) for (text,) in found))
