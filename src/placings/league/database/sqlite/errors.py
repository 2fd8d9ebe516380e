"""Say what an error of SQLite means for a league's keeper, and what to do about it."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from placings.files import PathLike
from placings.league.database.errors import DamageError, StorageError, UnsoundError

SIDE_FILES = ("-wal", "-shm", "-journal")  # what SQLite adds to a file's name for its own files
NEEDS_A_LOCAL_DISK = "Keep the league on a local disk, and not on a network share"

_PRIMARY_CODE = 0xFF  # the part of an extended result code that says what kind of error it is
_NO_LOCKS = (
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_IOERR_LOCK,
    sqlite3.SQLITE_IOERR_RDLOCK,
    sqlite3.SQLITE_IOERR_UNLOCK,
    sqlite3.SQLITE_IOERR_CHECKRESERVEDLOCK,
    sqlite3.SQLITE_IOERR_SHMOPEN,
    sqlite3.SQLITE_IOERR_SHMLOCK,
    sqlite3.SQLITE_IOERR_SHMMAP,
)
_NOT_READ = (sqlite3.SQLITE_IOERR_READ, sqlite3.SQLITE_IOERR_SHORT_READ, sqlite3.SQLITE_IOERR_FSTAT)
# Damage to the definitions of the tables has no result code of its own. `json_each` is no table
# of the league's, and is missing only from an SQLite that was built without it.
_BROKEN_TABLES = re.compile(
    "no such (table|column): (?!json_each)|table .* has .* columns but|unsupported file format"
)


def side_file(path: PathLike, ending: str) -> Path:
    """SQLite keeps its own files beside the real file, and not beside a link to it."""
    return Path(f"{Path(path).resolve()}{ending}")


def has_log(path: PathLike) -> bool:
    """Whether a write-ahead log with something in it lies beside the file."""
    return log_size(path) > 0


def log_size(path: PathLike) -> int:
    """The bytes in the file's write-ahead log."""
    try:
        return side_file(path, "-wal").stat().st_size
    except FileNotFoundError:
        return 0


def is_busy(error: BaseException | None) -> bool:
    """Whether SQLite could not get a lock because another connection has it."""
    return _code(error) & _PRIMARY_CODE == sqlite3.SQLITE_BUSY


def is_disk_full(error: BaseException) -> bool:
    """Whether a write failed. A quota or a limit on a file's size shows only as an I/O error."""
    code = _code(error)
    failed = code & _PRIMARY_CODE in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    return failed and code not in (*_NO_LOCKS, *_NOT_READ)


@contextmanager
def explaining(path: PathLike) -> Iterator[None]:
    """Turn SQLite's errors into a `StorageError` about `path`."""
    try:
        yield
    except (UnsoundError, UnicodeDecodeError) as error:  # a complaint may quote damaged bytes
        raise damaged(path, str(error)) from error
    except sqlite3.Error as error:
        raise _explained(path, error) from error


def damaged(path: PathLike, reason: str) -> DamageError:
    """The error for a league file that is not as it was written."""
    message = (
        f"{path}: this league file is damaged ({reason}). Nothing was changed. If `placings league "
        f"rebuild` cannot mend it, go back to a backup with `placings league restore COPY {path}`."
    )
    if has_log(path):
        message += f" Do not copy a backup over it: {side_file(path, '-wal')} would damage that."
    error = DamageError(message)
    error.reason = reason
    return error


def _explained(path: PathLike, error: Exception) -> StorageError:
    if _is_damage(error):
        return damaged(path, str(error))
    code = _code(error)
    kind = code & _PRIMARY_CODE
    if kind in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        fault, cure = "another program has it locked", "Try again when that has finished"
    elif code in _NO_LOCKS:
        fault = f"its drive does not give the locks or shared memory that SQLite needs ({error})"
        cure = NEEDS_A_LOCAL_DISK
    elif code in _NOT_READ:
        fault = f"its drive cannot be read ({error})"
        cure = "See that the drive is connected and sound, and try again"
    elif is_disk_full(error):
        fault, cure = f"the disk is full or failing ({error})", "Make room and try again"
    elif code == sqlite3.SQLITE_READONLY_DBMOVED:
        fault, cure = "it was moved or replaced while in use", "Try again"
    elif kind in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
        fault = f"it cannot be written ({error})"
        cure = "Make both the file and its folder writable"
    elif kind == sqlite3.SQLITE_CANTOPEN:
        fault = f"it, or a file that SQLite keeps beside it, cannot be opened or made ({error})"
        cure = "Make both the file and its folder writable, and keep them on a local disk"
    elif kind == sqlite3.SQLITE_TOOBIG:
        fault, cure = f"an entry is too large for SQLite ({error})", "Store less in one entry"
    else:
        fault = f"SQLite {sqlite3.sqlite_version} could not do what was asked ({error})"
        cure = "That is no sign of damage. If it happens again, report it as a fault of placings"
    explained = StorageError(f"{path}: {fault}. Nothing was changed. {cure}.")
    explained.full = is_disk_full(error)
    return explained


def _is_damage(error: Exception) -> bool:
    match _code(error) & _PRIMARY_CODE:
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return True
        case sqlite3.SQLITE_ERROR:
            return bool(_BROKEN_TABLES.match(str(error)))
    return False


def _code(error: BaseException | None) -> int:
    """SQLite's extended result code, which is OK for an error that Python raised."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_OK)
