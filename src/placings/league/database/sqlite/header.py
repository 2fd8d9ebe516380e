"""Read the first bytes of a league file, without SQLite and without harm to its locks."""

import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import FileIO
from pathlib import Path

from placings.errors import PlacingsError
from placings.files import SQLITE, PathLike
from placings.league.database.errors import DamageError
from placings.league.database.schema import VERSION
from placings.league.database.sqlite.errors import damaged, has_log, side_file

APPLICATION_ID = int.from_bytes(b"PLCG")

# Closing a file drops all of a process's locks on it, SQLite's too. So threads take turns to use
# a league, and a file that is held has one reader of its header, which stays open.
turn = threading.RLock()
_FileId = tuple[int, int]
_readers: dict[_FileId, FileIO] = {}
_holders: Counter[_FileId] = Counter()
_seeking = threading.Lock()


@dataclass(frozen=True)
class Header:
    """The start of a file. The places of the fields are from SQLite's file format."""

    content: bytes
    LENGTH = 100

    @property
    def is_sqlite(self) -> bool:
        return self.content.startswith(SQLITE)

    @property
    def uses_log(self) -> bool:
        """Whether the file is in write-ahead mode."""
        return self.content[18:19] == b"\2"

    @property
    def writes(self) -> int:
        """How many transactions have changed the file, outside write-ahead mode."""
        return self._number(24)

    @property
    def age(self) -> tuple[int, int]:
        """The version of the schema, and the number of pages. As a pair these never fall, since
        only VACUUM takes pages away, and it raises that version.
        """
        return self._number(40), self._number(28)

    @property
    def version(self) -> int:
        return self._number(60)

    @property
    def application(self) -> int:
        return self._number(68)

    def _number(self, start: int) -> int:
        return int.from_bytes(self.content[start : start + 4])


def read_header(path: PathLike) -> Header:
    """The header of the file that has this name now."""
    with turn:
        try:
            if held := _readers.get(_file_id(Path(path).stat())):
                return header_of(held)
            with FileIO(path) as file:
                return header_of(file)
        except FileNotFoundError:
            raise PlacingsError(
                f"{path}: there is no such league file. Check the name, "
                f"or start one with `placings league init {path}`."
            ) from None
        except OSError as error:
            raise PlacingsError(
                f"{path}: cannot be read ({error.strerror}). Name a league file that you may read."
            ) from error


def header_of(file: FileIO) -> Header:
    with _seeking:
        if file.seekable():
            file.seek(0)
        return Header(file.read(Header.LENGTH))


@contextmanager
def kept_open(path: PathLike) -> Iterator[FileIO]:
    """A reader for `header_of`, which must outlast the caller's connection to the file."""
    with turn:
        key = _file_id(Path(path).stat())
        if key not in _readers:
            _readers[key] = FileIO(path)
        _holders[key] += 1
    try:
        yield _readers[key]
    finally:
        with turn:
            _holders[key] -= 1
            if not _holders[key]:
                del _holders[key]
                _readers.pop(key).close()


def check_header(path: PathLike) -> None:
    """Refuse a file that is not ours before SQLite, which may write to it, gets to see it."""
    header = read_header(path)
    if not header.is_sqlite:
        raise PlacingsError(
            f"{path}: this is not a league file. Name one that `placings league init` made; "
            "in league commands it comes first."
        )
    if len(header.content) < Header.LENGTH:
        raise damaged(path, "it is cut short")
    if header.application != APPLICATION_ID:
        raise PlacingsError(
            f"{path}: this is an SQLite database, but not a league file. Name one that "
            "`placings league init` made, or export this one's results as CSV."
        )
    if header.version > VERSION:
        raise PlacingsError(
            f"{path}: this league file has format version {header.version}, and this placings "
            f"reads up to version {VERSION}. Upgrade placings to use it."
        )
    # The second look at the header is for a service that has started since the first.
    if not header.uses_log and has_log(path) and not read_header(path).uses_log:
        raise _with_foreign_log(path)


def _with_foreign_log(path: PathLike) -> DamageError:
    """SQLite would write the log's pages into the file, though they belong to another."""
    reason = f"{side_file(path, '-wal')} belongs to a file that had this name before"
    error = DamageError(
        f"{path}: {reason}, and would leave this one damaged. Nothing was changed. To go back to "
        f"a backup, stop the service if it runs, and use `placings league restore COPY {path}`."
    )
    error.reason = reason
    return error


def _file_id(status: os.stat_result) -> _FileId:
    return status.st_dev, status.st_ino
