"""The SQLite side of a league file: tables of numbered entries that are only ever added to."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from placings.errors import PlacingsError, note
from placings.files import SQLITE, PathLike

APPLICATION_ID = int.from_bytes(b"PLCG")
VERSION = 1
TABLES = ("changes", "results", "players")
PATIENCE = 30.0  # seconds to wait for another program to let go of the file

# Closing a file drops all of a process's locks on it, SQLite's too, so threads take turns.
_turn = threading.RLock()


@contextmanager
def transaction(path: PathLike, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Open a sound league file. What is written inside takes effect whole, or not at all."""
    with _turn:
        _check_header(path)
        with _connection(path, write) as database:
            if database.execute("PRAGMA quick_check(1)").fetchone() != (b"ok",):
                raise sqlite3.DatabaseError("its pages do not fit together")
            yield database


@contextmanager
def creating(path: PathLike) -> Iterator[sqlite3.Connection]:
    """Make a league file with empty tables, where there is no file yet."""
    with _turn:
        try:
            Path(path).open("xb").close()
        except FileExistsError:
            raise PlacingsError(
                f"{path} is there already, and init never overwrites. Give another name, "
                "or add to this league with `placings league add`."
            ) from None
        except OSError as error:
            raise PlacingsError(
                f"{path}: cannot be made ({error.strerror}). "
                "Name a file in a folder that exists and can be written to."
            ) from error
        try:
            with _connection(path, write=True) as database:
                database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                database.execute(f"PRAGMA user_version = {VERSION}")
                for table in TABLES:
                    database.execute(
                        f"CREATE TABLE {table} (number INTEGER PRIMARY KEY, "
                        "content TEXT NOT NULL, checksum INTEGER NOT NULL)"
                    )
                yield database
        except BaseException:
            Path(path).unlink()
            raise


def entries(database: sqlite3.Connection, table: str) -> list[bytes]:
    """The JSON of each entry of `table`, in order. SQLite alone would not see a changed byte."""
    found = database.execute(f"SELECT content, checksum FROM {table} ORDER BY number").fetchall()
    for number, (content, checksum) in enumerate(found, 1):
        if not isinstance(content, bytes) or zlib.crc32(content, number) != checksum:
            raise sqlite3.DatabaseError(f"entry {number} of its {table} is not as it was written")
    return [content for content, _ in found]


def append(database: sqlite3.Connection, table: str, contents: Iterable[str]) -> None:
    """Add entries to the end of `table`."""
    (first,) = database.execute(f"SELECT coalesce(max(number), 0) + 1 FROM {table}").fetchone()
    database.executemany(
        f"INSERT INTO {table} VALUES (?, ?, ?)",
        ((n, text, zlib.crc32(text.encode(), n)) for n, text in enumerate(contents, first)),
    )


def _check_header(path: PathLike) -> None:
    """Refuse a file that is not ours before SQLite, which may write to it, gets to see it."""
    try:
        with Path(path).open("rb") as file:
            header = file.read(100)
    except FileNotFoundError:
        raise PlacingsError(
            f"{path}: there is no such league file. Check the name, "
            f"or start one with `placings league init {path}`."
        ) from None
    except OSError as error:
        raise PlacingsError(
            f"{path}: cannot be read ({error.strerror}). Name a league file that you may read."
        ) from error
    if not header.startswith(SQLITE):
        raise PlacingsError(
            f"{path}: this is not a league file. Name one that `placings league init` made; "
            "in league commands it comes first."
        )
    if len(header) < 100:
        raise _explained(path, sqlite3.DatabaseError("it is cut short"))
    if int.from_bytes(header[68:72]) != APPLICATION_ID:
        raise PlacingsError(
            f"{path}: this is an SQLite database, but not a league file. Name one that "
            "`placings league init` made, or export this one's results as CSV."
        )
    if (version := int.from_bytes(header[60:64])) > VERSION:
        raise PlacingsError(
            f"{path}: this league file has format version {version}, and this placings reads "
            f"up to version {VERSION}. Upgrade placings to use it."
        )


@contextmanager
def _connection(path: PathLike, write: bool) -> Iterator[sqlite3.Connection]:
    # Readers too open it for writing where they may, to roll back what a killed writer left.
    address = f"{Path(path).resolve().as_uri()}?mode=rw"
    try:
        database = sqlite3.connect(address, uri=True, timeout=0, isolation_level=None)
        with closing(database):
            database.text_factory = bytes
            _patiently(database, "PRAGMA synchronous = EXTRA", path)
            _patiently(database, "BEGIN IMMEDIATE" if write else "BEGIN", path)
            _patiently(database, "PRAGMA schema_version", path)  # takes a reader's lock
            yield database
            _patiently(database, "COMMIT", path)
    except (sqlite3.Error, UnicodeDecodeError) as error:  # a complaint may quote damaged bytes
        raise _explained(path, error) from error


def _patiently(database: sqlite3.Connection, statement: str, path: PathLike) -> None:
    """Run a statement that needs a lock. SQLite's own waiting would be deaf to Ctrl-C."""
    started, said = time.monotonic(), False
    while True:
        try:
            database.execute(statement).fetchall()
            return
        except sqlite3.OperationalError as error:
            waited = time.monotonic() - started
            if _code(error) != sqlite3.SQLITE_BUSY or waited > PATIENCE:
                raise
            if waited > 2 and not said:
                note(f"Waiting for another program to finish with {path}.")
                said = True
            time.sleep(0.02)


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF


def _explained(path: PathLike, error: Exception) -> PlacingsError:
    match _code(error):
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            fault, cure = "another program has it locked", "Try again when that has finished"
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            fault, cure = f"the disk is full or failing ({error})", "Make room and try again"
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            fault = f"it cannot be written ({error})"
            cure = "Make both the file and its folder writable"
        case _:
            fault, cure = f"this league file is damaged ({error})", "Go back to a backup of it"
    return PlacingsError(f"{path}: {fault}. Nothing was changed. {cure}.")
