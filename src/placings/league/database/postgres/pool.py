"""Keep connections for a process that comes back often, and give up those of a frozen server."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg
from psycopg.pq import TransactionStatus

from placings.addresses import DatabaseUrl
from placings.league.database.postgres.connection import is_silent
from placings.league.database.postgres.dialect import PostgresDatabase

# These are judgements, in seconds.
SUSPECT = 5.0  # in one transaction, after which the server is asked whether it is alive
_BETWEEN_LOOKS = 1.0


class Pool:
    """A new connection takes as long as several posts. They are kept only while `wanted`."""

    def __init__(self, url: DatabaseUrl) -> None:
        self._url, self._lock = url, threading.Lock()
        self._idle: list[PostgresDatabase] = []
        self._in_use: dict[PostgresDatabase, float] = {}  # and since when
        self._wanted = 0

    @contextmanager
    def wanted(self) -> Iterator[None]:
        done = threading.Event()
        threading.Thread(target=self._watch, args=[done], name="placings pool", daemon=True).start()
        with self._lock:
            self._wanted += 1
        try:
            yield
        finally:
            done.set()
            with self._lock:
                self._wanted -= 1
                if not self._wanted:
                    self._close_idle()

    def take(self) -> PostgresDatabase | None:
        """One that was kept, and may have died meanwhile."""
        with self._lock:
            return self._idle.pop() if self._idle else None

    @contextmanager
    def using(self, database: PostgresDatabase) -> Iterator[None]:
        """Afterwards it is kept; or closed, which ends whatever transaction it is in."""
        with self._lock:
            self._in_use[database] = time.monotonic()
        try:
            yield
        finally:
            is_ready = database.connection.pgconn.transaction_status == TransactionStatus.IDLE
            with self._lock:
                del self._in_use[database]
                if is_ready and self._wanted:
                    self._idle.append(database)
                else:
                    database.close()

    def _watch(self, done: threading.Event) -> None:
        """The system of a paused server still answers TCP, so libpq would wait for ever."""
        while not done.wait(_BETWEEN_LOOKS):
            with self._lock:
                oldest = min(self._in_use.values(), default=time.monotonic())
            if time.monotonic() - oldest > SUSPECT and is_silent(self._url):
                with self._lock:
                    self._close_idle()
                    for database in self._in_use:
                        _cut(database)

    def _close_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()


def _cut(database: PostgresDatabase) -> None:
    """Wake the thread that waits on it, which then finds it broken."""
    with suppress(OSError, psycopg.Error):
        line = socket.socket(fileno=database.connection.fileno())
        try:
            line.shutdown(socket.SHUT_RDWR)
        finally:
            line.detach()  # libpq closes it
