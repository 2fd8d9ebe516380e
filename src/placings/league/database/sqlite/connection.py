"""Open a league file, wait for its locks, and change it whole or not at all."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any

from placings.errors import PlacingsError, note
from placings.files import PathLike
from placings.league.database import store
from placings.league.database.errors import StorageError
from placings.league.database.schema import SCHEMA
from placings.league.database.sqlite.dialect import FileDatabase
from placings.league.database.sqlite.errors import explaining, is_busy, log_size
from placings.league.database.sqlite.header import APPLICATION_ID, check_header, turn

# These are judgements, in seconds.
_NOTICEABLE = 2.0  # after which the user is told of a wait for another program
_BETWEEN_TRIES = 0.001  # as a busy service lets go only for a moment

# Bytes of write-ahead log after which it is copied into the file: SQLite's own 1,000 pages. A log
# that starts again is cut back to this, so the size of its file tells when it is due.
LONGEST_LOG = 1000 * 4096
_SETTINGS = (
    "synchronous = EXTRA",
    "fullfsync = ON",  # on macOS, a plain flush leaves a commit in the drive's cache
    "checkpoint_fullfsync = ON",
    "secure_delete = ON",  # what is deleted is overwritten
    "wal_autocheckpoint = 0",  # see `checkpoint`
    f"journal_size_limit = {LONGEST_LOG}",
)


@contextmanager
def transaction(path: PathLike, write: bool = False) -> Iterator[FileDatabase]:
    """Open a league file. What is written inside takes effect whole, or not at all."""
    with opened(path) as database:
        with within(database, path, write):
            yield database
        if write:
            end_write_ahead_log(database)
            shorten_log(database, path)


@contextmanager
def creating(path: PathLike) -> Iterator[FileDatabase]:
    """Make a league file with empty tables, where there is no file yet."""
    with turn:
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
            with closing(connect(path)) as database, within(database, path, write=True):
                begin_league(database)
                yield database
        except BaseException:
            Path(path).unlink()
            raise


def begin_league(database: FileDatabase) -> None:
    """Mark an empty file as a league's, and give it empty tables."""
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.make_tables(SCHEMA)


@contextmanager
def opened(path: PathLike) -> Iterator[FileDatabase]:
    """A connection to a league file, for statements that cannot be part of a transaction."""
    with turn:
        check_header(path)
        with closing(connect(path)) as database:
            yield database


def connect(path: PathLike, alone: bool = False) -> FileDatabase:
    """With `alone`, shut all others out until it is closed, and fail at once if there are any."""
    with explaining(path):
        # Readers too open it for writing where they may, to roll back what a killed writer left.
        database = sqlite3.connect(
            address(Path(path).resolve(), "rw"),
            uri=True,
            timeout=0,
            isolation_level=None,
            check_same_thread=False,
            factory=FileDatabase,
        )
        database.text_factory = bytes
        try:
            if alone:
                database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
            for setting in _SETTINGS:
                patiently(database, f"PRAGMA {setting}", path)
        except BaseException:
            database.close()
            raise
    return database


def address(real: PurePath, mode: str) -> str:
    """A file's URI. SQLite takes no host there, so a Windows share's goes into the path."""
    place = real.as_uri().removeprefix("file://")
    return f"file://{place if place.startswith('/') else '//' + place}?mode={mode}"


@contextmanager
def within(database: sqlite3.Connection, path: PathLike, write: bool) -> Iterator[None]:
    """One transaction on a connection that is open."""
    with explaining(path):
        try:
            patiently(database, "BEGIN IMMEDIATE" if write else "BEGIN", path)
            if not write:
                patiently(database, "PRAGMA schema_version", path)  # takes a reader's lock
            yield
            if database.in_transaction:
                patiently(database, "COMMIT", path)
        finally:
            database.rollback()


def patiently(
    database: sqlite3.Connection, statement: str, path: PathLike, *values: Any
) -> store.Rows:
    """Run a statement that needs a lock. SQLite's own waiting would be deaf to Ctrl-C."""
    started, said = time.monotonic(), False
    while True:
        try:
            return database.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            waited = time.monotonic() - started
            if not is_busy(error) or waited > store.PATIENCE:
                raise
            if waited > _NOTICEABLE and not said:
                note(f"Waiting for another program to finish with {path}.")
                said = True
            time.sleep(_BETWEEN_TRIES)


def checkpoint(writer: sqlite3.Connection, path: PathLike) -> bool:
    """Copy the write-ahead log into the file. False if a reader still needs some of it.

    Before SQLite 3.51.3, a checkpoint that begins just as another connection starts the log again
    marks pages as copied that are not, and their commits are lost: the "WAL-reset bug". Only a
    writer can start the log again. So `writer` must hold the write lock, and a second connection
    makes the checkpoint meanwhile. SQLite's automatic checkpoints do not hold that lock, and its
    stricter ones go on without it if it is taken, so we use neither. The one that it makes when the
    last connection closes has the whole file locked.
    """
    assert writer.in_transaction
    with closing(connect(path)) as second:
        busy, pages, copied = second.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    return bool(not busy and copied == pages)


def shorten_log(database: sqlite3.Connection, path: PathLike) -> None:
    """After a commit, make a checkpoint if one is due. If that fails, a later commit makes it."""
    if log_size(path) > LONGEST_LOG:
        with suppress(sqlite3.Error, StorageError):
            database.execute("BEGIN IMMEDIATE")
            try:
                checkpoint(database, path)
            finally:
                database.rollback()


def end_write_ahead_log(database: sqlite3.Connection) -> None:
    """Unless another program has the file open, end the mode that a read-only folder forbids."""
    with suppress(sqlite3.Error):
        database.execute("PRAGMA journal_mode = DELETE")


def write_nothing_new(database: sqlite3.Connection) -> None:
    """Make SQLite write the file's first page again, as it is."""
    (version,) = database.execute("PRAGMA user_version").fetchone()
    database.execute(f"PRAGMA user_version = {version}")
