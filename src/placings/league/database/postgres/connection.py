"""Connect to a league's database, with the settings that our promises need."""

import os
import re
import zlib
from typing import Any

import psycopg
from psycopg import pq, sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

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


def is_silent(url: DatabaseUrl) -> bool:
    """Whether the server gives a new connection no answer at all, not even a refusal."""
    parameters = make_conninfo(**_parameters(url)).encode()
    return bool(pq.PGconn.ping(parameters) == pq.Ping.NO_RESPONSE)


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
            "PGPASSWORD. Within a name or a password, write @ as %40, / as %2F, & as %26 and "
            "% as %25."
        )
    timeout = os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS)
    return {**_DEFAULTS, "connect_timeout": timeout, **given, "client_encoding": "UTF8"}


def _prepared(connection: psycopg.Connection[Any], url_names_schema: bool) -> PostgresDatabase:
    """PGOPTIONS and the user's own search path are for other programs, and move no league."""
    ((search_path, synchronous_commit),) = connection.execute(
        "SELECT current_setting('search_path'), current_setting('synchronous_commit')"
    )
    first = search_path.partition(",")[0].strip() if url_names_schema else ""
    schema = (first[1:-1] if first.startswith('"') else first.lower()) or _USUAL_SCHEMA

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
