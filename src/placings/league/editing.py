"""The transaction in which a keeper's command changes a league."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from placings.errors import PlacingsError
from placings.files import PathLike
from placings.league import index
from placings.league.database import length, transaction
from placings.league.states import keep_up
from placings.readers.diagnostics import CurableError


@contextmanager
def editing(path: PathLike) -> Iterator[sqlite3.Connection]:
    """Leaves the file in this format version, with its saved states up to date.

    If no change is recorded, nothing is written.
    """
    with transaction(path, write=True) as database:
        index.migrate(database)
        changes = length(database, "changes")
        with left_unchanged(path):
            yield database
        if length(database, "changes") == changes:
            database.rollback()
        else:
            keep_up(database)


@contextmanager
def left_unchanged(path: PathLike) -> Iterator[None]:
    """Begin a refusal with the news that nothing was written."""
    try:
        yield
    except CurableError as error:
        raise CurableError(f"{path} is unchanged. {error}", error.cures, error.otherwise) from None
    except PlacingsError as error:
        raise PlacingsError(f"{path} is unchanged. {error}") from None
