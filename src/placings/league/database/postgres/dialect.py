"""A connection to PostgreSQL as a `Database`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from typing import Any

import psycopg
from psycopg import sql
from psycopg.types.string import ByteaBinaryLoader

from placings.league.database.schema import SCHEMA, VERSION
from placings.league.database.store import Rows

# The table that marks a schema as a league's. Its one row has the format version, and its lock
# orders the writers.
MARK = "placings_format"

_TYPES = {"whole": "BIGINT", "flag": "BOOLEAN", "text": 'TEXT COLLATE "C"', "bytes": "BYTEA"}
# A row of up to a page stays in its table as it is. To pack each would slow every post.
_LAYOUT = "WITH (toast_tuple_target = 8160)"
_INDEXES = {
    "matches": [
        "matches_by_time ON matches (time, serial)",
        # A B-tree takes no key of over 2,704 bytes, and an id may be longer.
        "matches_by_id ON matches USING spgist (id)",
    ],
    "history": ["history_by_bucket ON history (bucket, time, serial)"],
}


class PostgresDatabase:
    values_a_statement = 1_200  # enough for the most posts that share a commit

    def __init__(self, connection: psycopg.Connection[Any], schema: str) -> None:
        self.connection, self.schema = connection, schema
        self.mark = sql.Identifier(schema, MARK).as_string(connection)  # as SQL names it
        for text in "text", "name":
            connection.adapters.register_loader(text, ByteaBinaryLoader)
        self._cursor = psycopg.RawCursor(connection)

    def run(self, statement: str, *values: Any) -> Rows:
        self._cursor.execute(_in_dialect(statement), values, binary=True)
        return self._cursor.fetchall() if self._cursor.rownumber is not None else []

    def run_several(self, statements: str) -> Rows:
        """In one trip to the server. Returns the rows of the last."""
        self._cursor.execute(statements.encode(), prepare=False)
        while self._cursor.nextset():
            pass
        return self._cursor.fetchall() if self._cursor.rownumber is not None else []

    def rollback(self) -> None:
        self.connection.rollback()

    def close(self) -> None:
        self.connection.close()

    def version(self) -> int:
        return int(self.run(f"SELECT version FROM {MARK}")[0][0])

    def tables(self) -> set[str]:
        """All that the league's schema has, whether or not this user may read them."""
        found = self.run(
            "SELECT relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
            "WHERE nspname = ?",
            self.schema,
        )
        return {name.decode() for (name,) in found}

    def make_tables(self, names: Iterable[str], anew: bool = False) -> None:
        present = self.tables()
        for name in names:
            if name not in present:
                self.run(f"CREATE TABLE {name} ({SCHEMA[name].definition(_TYPES)}) {_LAYOUT}")
                if SCHEMA[name].columns.get("content") == "bytes":  # numbers, which do not pack
                    self.run(f"ALTER TABLE {name} ALTER content SET STORAGE EXTERNAL")
                for definition in _INDEXES.get(name, ()):
                    self.run(f"CREATE INDEX {definition}")
            elif anew:  # unlike DROP or TRUNCATE, this leaves a reader's view whole
                self.run(f"DELETE FROM {name}")
        if self.version() != VERSION:
            self.run(f"UPDATE {MARK} SET version = ?", VERSION)

    def check_pages(self, thoroughly: bool = False) -> None:
        """The server looks after its own pages, and says so when it reads a damaged one."""


@lru_cache(256)
def _in_dialect(statement: str) -> bytes:
    statement = statement.replace("IN (?)", "= ANY (?)")
    statement = statement.replace("LIST(?)", "unnest(?::text[]) AS listed (value)")
    numbers = count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", statement).encode()
