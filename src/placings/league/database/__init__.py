"""A league's store: tables of numbered entries, in an SQLite file or in PostgreSQL.

`store.py` is what the rest of the league may ask of it, and `sqlite/` and `postgres/` answer that.
"""

from placings.league.database.errors import DamageError, StorageError, UnsoundError
from placings.league.database.opening import store_at, transaction
from placings.league.database.schema import TABLES, VERSION
from placings.league.database.stamp import Stamp
from placings.league.database.store import Database
from placings.league.database.tables import append, entries, insert, length

__all__ = [
    "TABLES",
    "VERSION",
    "DamageError",
    "Database",
    "Stamp",
    "StorageError",
    "UnsoundError",
    "append",
    "entries",
    "insert",
    "length",
    "store_at",
    "transaction",
]
