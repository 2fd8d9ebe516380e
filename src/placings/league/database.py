"""The SQLite side of a league file: locks, transactions, and tables of numbered entries."""

import json
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from placings.errors import PlacingsError, note
from placings.files import SQLITE, PathLike

APPLICATION_ID = int.from_bytes(b"PLCG")
VERSION = 3
TABLES = ("changes", "results", "players", "lists")  # only `forget` does more than add to them

# These are judgements, in seconds.
PATIENCE = 30.0  # to wait for another program to let go of the file
_NOTICEABLE = 2.0  # after which the user is told of the wait
_BETWEEN_TRIES = 0.001  # as a busy service lets go only for a moment
_LONGEST_LOG = 64 << 20  # bytes that a write-ahead log is cut back to, after a large commit
_ROWS_A_STATEMENT = 32  # with six columns, well within the 999 values that any SQLite takes

# From SQLite's file format: the length of the header, and where two of its fields stand.
_HEADER, _USER_VERSION, _APPLICATION_ID = 100, slice(60, 64), slice(68, 72)
_PRIMARY_CODE = 0xFF  # the part of an extended result code that says what kind of error it is

# Closing a file drops all of a process's locks on it, SQLite's too. So threads take turns, and
# only SQLite opens a file that is held.
_turn = threading.RLock()
_held: list[Path] = []


class StorageError(PlacingsError):
    """The file is locked, damaged or cannot be written. `full` if the disk may have no room."""

    full = False


@contextmanager
def transaction(path: PathLike, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Open a league file. What is written inside takes effect whole, or not at all."""
    with _turn:
        _check_header(path)
        with closing(_connect(path)) as database:
            with _within(database, path, write):
                yield database
            if write:
                _end_write_ahead_log(database)


class HeldFile:
    """A league file that stays open, with a write-ahead log: one flush a commit, and no reader
    in a writer's way.
    """

    def __init__(self, path: PathLike) -> None:
        self.path, self._real = path, Path(path).resolve()
        self._log = Path(f"{self._real}-wal")
        with _turn:
            _check_header(path)
            self._database = _connect(path)
            _held.append(self._real)
        try:
            with _explaining(path):
                _patiently(self._database, "PRAGMA journal_mode = WAL", path)
                _patiently(self._database, f"PRAGMA journal_size_limit = {_LONGEST_LOG}", path)
                _patiently(self._database, "PRAGMA user_version", path)  # a read makes the log
        except BaseException:
            self.close()
            raise
        self._files = self._identity()

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        with _within(self._database, self.path, write):
            if self._identity() != self._files:
                raise StorageError(
                    f"{self.path}: it, or its -wal file, was moved or replaced while in use. "
                    "Nothing was changed. Put it back, or start again."
                )
            yield self._database

    def revision(self) -> int:
        """A number that changes when another program has written."""
        with _explaining(self.path):
            return int(_patiently(self._database, "PRAGMA data_version", self.path)[0][0])

    def close(self) -> None:
        """Leave one plain file. If another program has it open, the last to close it does."""
        _end_write_ahead_log(self._database)
        self._database.close()
        with suppress(ValueError):
            _held.remove(self._real)

    def _identity(self) -> tuple[int, int] | None:
        with suppress(OSError):
            return self._real.stat().st_ino, self._log.stat().st_ino
        return None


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
            with closing(_connect(path)) as database, _within(database, path, write=True):
                database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                create_tables(database)
                yield database
        except BaseException:
            Path(path).unlink()
            raise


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


def _check_header(path: PathLike) -> None:
    """Refuse a file that is not ours before SQLite, which may write to it, gets to see it."""
    if Path(path).resolve() in _held:
        return
    try:
        with Path(path).open("rb") as file:
            header = file.read(_HEADER)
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
    if len(header) < _HEADER:
        raise _explained(path, sqlite3.DatabaseError("it is cut short"))
    if int.from_bytes(header[_APPLICATION_ID]) != APPLICATION_ID:
        raise PlacingsError(
            f"{path}: this is an SQLite database, but not a league file. Name one that "
            "`placings league init` made, or export this one's results as CSV."
        )
    if (version := int.from_bytes(header[_USER_VERSION])) > VERSION:
        raise PlacingsError(
            f"{path}: this league file has format version {version}, and this placings reads "
            f"up to version {VERSION}. Upgrade placings to use it."
        )


def _connect(path: PathLike) -> sqlite3.Connection:
    # Readers too open it for writing where they may, to roll back what a killed writer left.
    address = f"{Path(path).resolve().as_uri()}?mode=rw"
    with _explaining(path):
        database = sqlite3.connect(
            address, uri=True, timeout=0, isolation_level=None, check_same_thread=False
        )
        database.text_factory = bytes
        try:
            _patiently(database, "PRAGMA synchronous = EXTRA", path)
        except BaseException:
            database.close()
            raise
    return database


def _end_write_ahead_log(database: sqlite3.Connection) -> None:
    """Unless another program has the file open, end the mode that a read-only folder forbids."""
    with suppress(sqlite3.Error):
        database.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def _within(database: sqlite3.Connection, path: PathLike, write: bool) -> Iterator[None]:
    with _explaining(path):
        try:
            _patiently(database, "BEGIN IMMEDIATE" if write else "BEGIN", path)
            if not write:
                _patiently(database, "PRAGMA schema_version", path)  # takes a reader's lock
            yield
            if database.in_transaction:
                _patiently(database, "COMMIT", path)
        finally:
            database.rollback()


@contextmanager
def _explaining(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:  # a complaint may quote damaged bytes
        raise _explained(path, error) from error


def _patiently(database: sqlite3.Connection, statement: str, path: PathLike) -> list[Any]:
    """Run a statement that needs a lock. SQLite's own waiting would be deaf to Ctrl-C."""
    started, said = time.monotonic(), False
    while True:
        try:
            return database.execute(statement).fetchall()
        except sqlite3.OperationalError as error:
            waited = time.monotonic() - started
            if _code(error) != sqlite3.SQLITE_BUSY or waited > PATIENCE:
                raise
            if waited > _NOTICEABLE and not said:
                note(f"Waiting for another program to finish with {path}.")
                said = True
            time.sleep(_BETWEEN_TRIES)


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & _PRIMARY_CODE


def _explained(path: PathLike, error: Exception) -> StorageError:
    match _code(error):
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            fault, cure = "another program has it locked", "Try again when that has finished"
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            fault, cure = f"the disk is full or failing ({error})", "Make room and try again"
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            fault = f"it cannot be written ({error})"
            cure = "Make both the file and its folder writable"
        case _:
            fault = f"this league file is damaged ({error})"
            cure = "If `placings league rebuild` cannot mend it, go back to a backup"
    explained = StorageError(f"{path}: {fault}. Nothing was changed. {cure}.")
    explained.full = _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    return explained
