"""A league file that a service keeps open, and that notices when it is replaced."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from placings.files import PathLike
from placings.league.database.errors import StorageError
from placings.league.database.sqlite.connection import (
    LONGEST_LOG,
    address,
    connect,
    end_write_ahead_log,
    patiently,
    shorten_log,
    within,
    write_nothing_new,
)
from placings.league.database.sqlite.errors import NEEDS_A_LOCAL_DISK, explaining, side_file
from placings.league.database.sqlite.header import check_header, header_of, kept_open, turn
from placings.league.database.store import Database, Rows


class HeldFile:
    """A league file that stays open, with a write-ahead log: one flush a commit, and no reader
    in a writer's way.
    """

    def __init__(self, path: PathLike) -> None:
        self.path, self._real, self._log = path, Path(path).resolve(), side_file(path, "-wal")
        with turn, ExitStack() as opening, explaining(path):
            check_header(path)
            self._reader = opening.enter_context(kept_open(path))
            self._database = opening.enter_context(closing(connect(path)))
            if patiently(self._database, "PRAGMA journal_mode = WAL", path) != [(b"wal",)]:
                raise StorageError(
                    f"{path}: SQLite cannot keep a write-ahead log on its drive, and a service "
                    f"needs one. Nothing was changed. {NEEDS_A_LOCAL_DISK}."
                )
            # Others can tell from a log that is not empty that the file is, or was, in use.
            with within(self._database, path, write=True):
                write_nothing_new(self._database)
            self._inodes = self._real.stat().st_ino, self._log.stat().st_ino
            self._age = header_of(self._reader).age
            self._open = opening.pop_all()
        self._stamp: tuple[int, ...] = ()  # the file's size and times, when its header was read
        self._log_size = 0
        self._in_place = True  # at the last look

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[Database]:
        with within(self._database, self.path, write):
            self._check_in_place()
            yield self._database
        if write and self._log_size > LONGEST_LOG:
            shorten_log(self._database, self._real)

    def run(self, statement: str, *values: Any) -> Rows:
        if not self._in_place:
            self._check_in_place()
        with explaining(self.path):
            return patiently(self._database, statement, self.path, *values)

    def close(self) -> None:
        """Leave one plain file. If another program has it open, the last to close it does."""
        with self._open:
            if self._reader.closed:
                return
            if self._is_overwritten() or self._has_another_log():
                self._close_without_checkpoint()
            else:
                end_write_ahead_log(self._database)

    def _check_in_place(self) -> None:
        """Refuse to go on if a commit would not reach the league. This runs for every commit, so
        the header is read only when the file has been written to.
        """
        self._in_place = False
        try:
            file, log = self._real.stat(), self._log.stat()
            moved = (file.st_ino, log.st_ino) != self._inodes
        except OSError:
            moved = True
        if moved:
            raise StorageError(
                f"{self.path}: it, or its -wal file, was moved or replaced while in use. Nothing "
                "was changed. Put it back, or start again. To go back to a backup, stop the "
                f"service and use `placings league restore COPY {self.path}`."
            )
        stamp = file.st_size, file.st_mtime_ns, file.st_ctime_ns
        if stamp != self._stamp and self._is_overwritten():
            raise StorageError(
                f"{self.path}: it was replaced while in use, by a file that was copied over it. "
                "Nothing more can be stored. Stop the service, and use "
                f"`placings league restore COPY {self.path}`."
            )
        self._stamp, self._log_size, self._in_place = stamp, log.st_size, True

    def _is_overwritten(self) -> bool:
        """Tell a copy from the checkpoint of another program, which also writes to the file.

        A backup is not in write-ahead mode. A plain copy of the served file is, but is outdated.
        """
        header = header_of(self._reader)
        if not header.uses_log or header.age < self._age:
            return True
        self._age = header.age
        return False

    def _has_another_log(self) -> bool:
        """Whether the log's name has passed to another service's, which must not be removed."""
        with suppress(OSError):
            return self._log.stat().st_ino != self._inodes[1]
        return False

    def _close_without_checkpoint(self) -> None:
        """The last connection to close copies the log into the file, unless it may only read."""
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(address(self._real, "ro"), uri=True, timeout=0)) as last,
        ):
            with suppress(sqlite3.Error):  # it has its lock even if it finds damage
                last.executescript("BEGIN; PRAGMA schema_version")
            self._database.close()
