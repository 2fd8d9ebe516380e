"""A league file as a `Store`."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from placings.league.database.sqlite import connection, scrubbing
from placings.league.database.sqlite.held import HeldFile
from placings.league.database.store import Database


class FileStore:
    def __init__(self, path: Path) -> None:
        self._path = path

    def transaction(self, write: bool = False) -> AbstractContextManager[Database]:
        return connection.transaction(self._path, write)

    def creating(self) -> AbstractContextManager[Database]:
        return connection.creating(self._path)

    def hold(self) -> HeldFile:
        return HeldFile(self._path)

    def visited_often(self) -> AbstractContextManager[object]:
        return nullcontext()  # a file opens quickly, and must not be kept from a restore

    def check_may_scrub(self) -> None:
        """Whoever may write the file may write it anew."""

    def scrub(self) -> None:
        scrubbing.scrub(self._path)
