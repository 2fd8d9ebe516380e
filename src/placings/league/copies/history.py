"""Check a league whole, and tell whether another is the same league at another time."""

import json
import zlib
from array import array
from dataclasses import dataclass

import polars as pl

from placings.league.database import TABLES, Database, entries
from placings.league.database.tables import entries_in_steps
from placings.league.ledger import Ledger

_FIRST_WITH_LISTS = 3  # the format version that brought that table
AT_A_TIME = 1_000  # entries; a judgement, so that a league need not fit into memory
_OUTLINE = pl.Struct({"time": pl.String, "action": pl.String, "serial": pl.Int64})


@dataclass(frozen=True)
class History:
    """What was written to a league, in order, with a checksum standing for each entry."""

    exact: dict[str, "array[int]"]  # by table
    outline: dict[str, "array[int]"]  # of what `forget` leaves as it is: when, and what kind
    started: str  # when the league was made
    matches: int  # that count
    erasures: set[tuple[str, str | None]]  # the time and the pseudonym of each
    invitation: str | None  # from which the members' link is made

    @classmethod
    def read(cls, database: Database) -> "History":
        """Raises an error of the store unless every page and every entry is sound."""
        database.check_pages(thoroughly=True)
        exact: dict[str, array[int]] = {table: array("L") for table in tables_in(database)}
        outline: dict[str, array[int]] = {"changes": array("L"), "results": array("L")}
        serials: set[int] = set()
        for table, checksums in exact.items():
            for _, contents in entries_in_steps(database, table, AT_A_TIME):
                checksums.extend(map(zlib.crc32, contents))
                if table in outline:
                    texts = pl.Series(contents, dtype=pl.Binary).cast(pl.String)
                    facts = texts.str.json_decode(_OUTLINE)
                    outline[table].extend(
                        map(zlib.crc32, facts.struct.json_encode().cast(pl.Binary))
                    )
                    serials.update(facts.struct.field("serial") if table == "results" else ())
        head = Ledger.head(database)
        forgets = [change for change in head.changes if change["action"] == "forget"]
        return cls(
            exact,
            outline,
            start_of(database),
            len(serials) - len(head.void),
            {(change["time"], change.get("key")) for change in forgets},
            head.invitation,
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

    def is_earlier_than(self, other: "History") -> bool:
        """Whether `other` has all of this, and more."""
        return self.is_part_of(other) and not other.is_part_of(self)

    def _comparable(self, other: "History") -> list[dict[str, "array[int]"]]:
        rewritten = self.erasures or other.erasures
        return [each.outline if rewritten else each.exact for each in (self, other)]


def start_of(database: Database) -> str:
    """When the league was made. Most damage leaves that readable."""
    (first,) = entries(database, "changes", [1])
    return str(json.loads(first)["time"])


def tables_in(database: Database) -> list[str]:
    """The tables of entries that a league of its format version has."""
    has_lists = database.version() >= _FIRST_WITH_LISTS
    return [table for table in TABLES if table != "lists" or has_lists]
