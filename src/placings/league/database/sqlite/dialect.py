"""SQLite's connection as a `Database`."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

from placings.league.database.errors import UnsoundError
from placings.league.database.schema import SCHEMA, VERSION
from placings.league.database.store import Rows

_TYPES = {"whole": "INTEGER", "flag": "INTEGER", "text": "TEXT", "bytes": "BLOB"}
_INDEXES = {
    # The first has the table's key too, and so the serial.
    "matches": ["matches_by_time ON matches (time)", "matches_by_id ON matches (id)"],
    "history": ["history_by_bucket ON history (bucket, time, serial)"],
}


class FileDatabase(sqlite3.Connection):
    values_a_statement = 192  # well within the 999 that any SQLite takes

    def run(self, statement: str, *values: Any) -> Rows:
        statement = statement.replace("IN (?)", "IN (SELECT value FROM LIST(?))")
        if "LIST(?)" in statement:
            statement = statement.replace("LIST(?)", "json_each(?)")
            values = tuple(json.dumps(each) if type(each) is list else each for each in values)
        return self.execute(statement, values).fetchall()

    def version(self) -> int:
        return int(self.run("PRAGMA user_version")[0][0])

    def tables(self) -> set[str]:
        found = self.run("SELECT name FROM sqlite_master WHERE type = 'table'")
        return {name.decode() for (name,) in found}

    def make_tables(self, names: Iterable[str], anew: bool = False) -> None:
        for name in names:
            if anew:  # dropped, since damage may have spoilt even its definition
                self.execute(f"DROP TABLE IF EXISTS {name}")
            columns = SCHEMA[name].definition(_TYPES)
            layout = "WITHOUT ROWID" if name == "matches" else ""  # its rows are small
            self.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns}) {layout}")
            for definition in _INDEXES.get(name, ()):
                self.execute(f"CREATE INDEX IF NOT EXISTS {definition}")
        if self.version() != VERSION:
            self.execute(f"PRAGMA user_version = {VERSION}")

    def check_pages(self, thoroughly: bool = False) -> None:
        check = "integrity_check" if thoroughly else "quick_check"
        if self.run(f"PRAGMA {check}(1)") != [(b"ok",)]:
            raise UnsoundError("its pages do not fit together")
