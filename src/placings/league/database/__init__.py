"""The SQLite side of a league file: locks, transactions, and tables of numbered entries."""

from placings.league.database.connection import creating, transaction
from placings.league.database.errors import DamageError, StorageError
from placings.league.database.header import APPLICATION_ID, VERSION
from placings.league.database.held import HeldFile
from placings.league.database.scrubbing import scrub
from placings.league.database.tables import TABLES, append, create_tables, entries, insert, length

__all__ = [
    "APPLICATION_ID",
    "TABLES",
    "VERSION",
    "DamageError",
    "HeldFile",
    "StorageError",
    "append",
    "create_tables",
    "creating",
    "entries",
    "insert",
    "length",
    "scrub",
    "transaction",
]
