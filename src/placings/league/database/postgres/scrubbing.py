"""Leave no trace of what was deleted, in a league's tables or in the server's samples of them."""

import time
from collections.abc import Callable
from functools import partial

from psycopg import errors

from placings.addresses import DatabaseUrl
from placings.errors import PlacingsError
from placings.league.database import store
from placings.league.database.errors import StorageError
from placings.league.database.postgres.dialect import PostgresDatabase
from placings.league.database.schema import SCHEMA

# These are judgements. All others queue behind one who waits for a table, so that wait is short.
_IN_THE_QUEUE = "250ms"
_BETWEEN_TRIES = 0.5  # seconds
_EARLIER_READERS = (
    "SELECT pid FROM pg_stat_activity WHERE datname = current_database() "
    "AND pid <> pg_backend_pid() AND usesysid IS NOT NULL "
    "AND greatest(age(backend_xmin), age(backend_xid)) >= age(?::text::xid)"
)


def check_rights(database: PostgresDatabase, url: DatabaseUrl) -> None:
    """For anybody but an owner, VACUUM would do nothing, and only warn."""
    ((is_owner,),) = database.run(
        "SELECT bool_and(pg_has_role(relowner, 'USAGE') OR pg_has_role(datdba, 'USAGE')) "
        "FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace, pg_database "
        "WHERE datname = current_database() AND nspname = ? AND relname IN (?)",
        database.schema,
        list(SCHEMA),
    )
    if not is_owner:
        raise PlacingsError(
            f"{url}: only the owner of the league's tables, or of the database, may erase a person "
            "from them. Nothing was changed. Connect as that user."
        )


def scrub(database: PostgresDatabase, url: DatabaseUrl) -> None:
    """Write each table anew. Others wait while one is written."""
    # VACUUM keeps the rows that a transaction under way could still see.
    # pg_current_xact_id came with PostgreSQL 13, which is the earliest that a league can use.
    ((now,),) = database.run("SELECT pg_current_xact_id()::xid::text")
    _patiently(url, lambda: not database.run(_EARLIER_READERS, now.decode()))
    database.run_several(f"SET lock_timeout = '{_IN_THE_QUEUE}'")
    for table in SCHEMA:
        _patiently(url, partial(_write_anew, database, table))


def _write_anew(database: PostgresDatabase, table: str) -> bool:
    try:
        database.run_several(f"VACUUM (FULL, ANALYZE) {table}")
    except errors.LockNotAvailable:
        return False
    return True


def _patiently(url: DatabaseUrl, has_worked: Callable[[], bool]) -> None:
    deadline = time.monotonic() + store.PATIENCE
    while not has_worked():
        if time.monotonic() > deadline:
            raise StorageError(
                f"{url}: another program has a transaction open in the database, so what was "
                "deleted is still in it. Try again when that has finished."
            )
        time.sleep(_BETWEEN_TRIES)
