"""Connect to a league's database, and keep connections for a process that comes back often."""

import os
import re
import threading
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from placings.addresses import DatabaseUrl
from placings.errors import PlacingsError
from placings.league.database import store
from placings.league.database.postgres.dialect import PostgresDatabase
from placings.league.database.postgres.errors import cannot_connect, explaining

_USUAL_SCHEMA = "placings"
_LOCKS = int.from_bytes(b"PLCG")  # the first half of the key of each of our advisory locks
# What libpq reads as we do: no @ but the one that ends the user and password, and no / before it.
_PLAIN_URL = re.compile(r"postgres(ql)?://([^@/:?]*(:[^@/]*)?@)?[^@]*")
# Unless the URL says otherwise, a server that has vanished is given up within about ten seconds,
# and not after the system's many minutes. These are judgements.
_DEFAULTS = {
    "fallback_application_name": "placings",
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 11_000,
}
_CONNECT_SECONDS = 5
_SETTINGS = {
    # The same the other way round, so that the lock of a service whose host has died is freed.
    "tcp_keepalives_idle": 5,
    "tcp_keepalives_interval": 2,
    "tcp_keepalives_count": 3,
    "tcp_user_timeout": 11_000,
    # Each of our queries has its index. A plan that was made while the tables were small, or before
    # they were analysed, would go on reading them whole.
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "jit": "off",
}


def connect(url: DatabaseUrl) -> PostgresDatabase:
    parameters = _parameters(url)
    try:
        connection = psycopg.connect(autocommit=True, **parameters)
    except psycopg.Error as error:
        raise cannot_connect(url, error) from None  # which holds the password
    try:
        with explaining(url):
            return _prepared(connection, "search_path" in parameters.get("options", ""))
    except BaseException:
        connection.close()
        raise


def lock_key(schema: str) -> str:
    """Every connection to a league shares this advisory lock, so that a restore can tell of it."""
    return f"{_LOCKS}, {zlib.crc32(schema.encode()) >> 1}"


def _parameters(url: DatabaseUrl) -> dict[str, Any]:
    """libpq's own complaints about a URL are not passed on, since they quote parts of it."""
    try:
        given = conninfo_to_dict(url.whole) if _PLAIN_URL.fullmatch(url.whole) else None
    except (psycopg.Error, UnicodeError):
        given = None
    if given is None:
        raise PlacingsError(
            f"{url}: this is not a URL that libpq reads. Write it like "
            "postgresql://USER@HOST:5432/DATABASE?sslmode=require, and give the password in "
            "PGPASSWORD. Within a name or a password, write @ as %40, / as %2F and % as %25."
        )
    timeout = os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS)
    return {**_DEFAULTS, "connect_timeout": timeout, **given, "client_encoding": "UTF8"}


def _prepared(connection: psycopg.Connection[Any], url_names_schema: bool) -> PostgresDatabase:
    """PGOPTIONS and the user's own search path are for other programs, and move no league."""
    ((search_path, synchronous_commit),) = connection.execute(
        "SELECT current_setting('search_path'), current_setting('synchronous_commit')"
    )
    schema = _USUAL_SCHEMA
    if url_names_schema:
        first = search_path.partition(",")[0]
        ((schema,),) = connection.execute("SELECT (parse_ident(%s))[1]", [first])

    settings = _SETTINGS | {
        "search_path": sql.Identifier(schema).as_string(connection),
        "lock_timeout": round(store.PATIENCE * 1000),
    }
    if synchronous_commit == "off":  # under which a commit is answered too early
        settings["synchronous_commit"] = "on"
    database = PostgresDatabase(connection, schema)
    statements = [f"SET {name} = {value}" for name, value in settings.items()]
    statements.append(f"SELECT pg_advisory_lock_shared({lock_key(schema)})")
    database.run_several("; ".join(statements))
    return database


class IdleConnections:
    """A new connection takes as long as ten posts. Only while some are `wanted`, any are kept."""

    def __init__(self) -> None:
        self._idle: dict[DatabaseUrl, list[PostgresDatabase]] = {}
        self._wanted: Counter[DatabaseUrl] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def wanted(self, url: DatabaseUrl) -> Iterator[None]:
        with self._lock:
            self._wanted[url] += 1
        try:
            yield
        finally:
            with self._lock:
                self._wanted[url] -= 1
                left = [] if self._wanted[url] else self._idle.pop(url, [])
            for database in left:
                database.close()

    def take(self, url: DatabaseUrl) -> PostgresDatabase | None:
        """One that may have died meanwhile."""
        with self._lock:
            return self._idle[url].pop() if self._idle.get(url) else None

    def give_back(self, url: DatabaseUrl, database: PostgresDatabase) -> None:
        """To close one ends whatever transaction it is in."""
        is_ready = database.connection.pgconn.transaction_status == TransactionStatus.IDLE
        with self._lock:
            if is_ready and self._wanted[url]:
                self._idle.setdefault(url, []).append(database)
                return
        database.close()
