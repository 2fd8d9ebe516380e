"""The store that an address names."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from placings.addresses import Address, DatabaseUrl, address_of
from placings.errors import import_extra
from placings.league.database.sqlite.store import FileStore
from placings.league.database.store import Database, Store

if TYPE_CHECKING:
    from placings.league.database.postgres.store import PostgresStore


def store_at(path: Address) -> Store:
    address = address_of(path)
    return postgres_at(address) if isinstance(address, DatabaseUrl) else FileStore(address)


def postgres_at(url: DatabaseUrl) -> "PostgresStore":
    import_extra("psycopg", "postgres")
    from placings.league.database.postgres.store import PostgresStore

    return PostgresStore(url)


def transaction(path: Address, write: bool = False) -> AbstractContextManager[Database]:
    """Open a league. What is written inside takes effect whole, or not at all."""
    return store_at(path).transaction(write)
