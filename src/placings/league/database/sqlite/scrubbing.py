"""Leave no trace of what was deleted, in a league file or beside it."""

import sqlite3
import time

from placings.files import PathLike
from placings.league.database import store
from placings.league.database.errors import StorageError
from placings.league.database.sqlite import connection
from placings.league.database.sqlite.errors import explaining, log_size, side_file

_LOG_HEADERS = 32 + 24  # bytes before the first page of a write-ahead log, by SQLite's file format
_BETWEEN_TRIES = 0.05  # seconds, a judgement: a service has the file to itself meanwhile


def scrub(path: PathLike) -> None:
    """Write the file anew from what it holds now, and empty its write-ahead log.

    A service's posts wait while the file is written.
    """
    with connection.opened(path) as database, explaining(path):
        connection.patiently(database, "VACUUM", path)
        connection.end_write_ahead_log(database)
        deadline = time.monotonic() + store.PATIENCE
        while log_size(path) and not _start_log_again(database, path):
            if time.monotonic() > deadline:
                raise StorageError(
                    f"{path}: another program is still reading it, so what was deleted is still "
                    f"in it or in {side_file(path, '-wal')}. Try again when that has finished."
                )
            time.sleep(_BETWEEN_TRIES)


def _start_log_again(database: sqlite3.Connection, path: PathLike) -> bool:
    """Cut the log down to one new page. False if a reader or another writer came in between.

    The first commit after a whole checkpoint starts the log again, and cuts its file to the limit.
    """
    with connection.within(database, path, write=True):
        if not connection.checkpoint(database, path):
            return False
    database.execute("PRAGMA journal_size_limit = 0")
    (page_size,) = database.execute("PRAGMA page_size").fetchone()
    with connection.within(database, path, write=True):
        connection.write_nothing_new(database)
    return bool(log_size(path) <= _LOG_HEADERS + page_size)
