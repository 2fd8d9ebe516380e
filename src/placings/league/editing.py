"""The transaction in which a keeper's command changes a league."""

from collections.abc import Iterator
from contextlib import contextmanager

from placings.addresses import Address
from placings.errors import PlacingsError
from placings.league import index
from placings.league.database import Database, length, transaction
from placings.league.states import keep_up
from placings.readers.diagnostics import CurableError


@contextmanager
def editing(path: Address) -> Iterator[Database]:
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
def left_unchanged(path: Address) -> Iterator[None]:
    """Begin a refusal with the news that nothing was written."""
    try:
        yield
    except CurableError as error:
        raise CurableError(f"{path} is unchanged. {error}", error.cures, error.otherwise) from None
    except PlacingsError as error:
        raise PlacingsError(f"{path} is unchanged. {error}") from None
