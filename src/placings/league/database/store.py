"""All that a league asks of SQLite or PostgreSQL."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, Protocol

Rows = list[tuple[Any, ...]]

PATIENCE = 30.0  # seconds to wait for another program to let go of the league; a judgement


class Queries(Protocol):
    def run(self, statement: str, *values: Any) -> Rows:
        """Run SQL that both stores know, and return its rows. Text comes back as bytes.

        Each `?` stands for one of `values`. In `IN (?)` that is a list, and `LIST(?)` makes a
        list of texts into a table with the column `value`.
        """


class Database(Queries, Protocol):
    """One transaction. It sees the league as of one moment, and writers take turns."""

    values_a_statement: int  # how many one statement should carry at most

    def rollback(self) -> None:
        """Take back all that it has written. It cannot be used after that."""

    def version(self) -> int:
        """The league's format version."""

    def tables(self) -> set[str]:
        """The names of those that are there. An earlier format has fewer."""

    def make_tables(self, names: Iterable[str], anew: bool = False) -> None:
        """Make those that are missing, or `anew` all, and mark the league as of today's format."""

    def check_pages(self, thoroughly: bool = False) -> None:
        """Raise an `UnsoundError` if what holds the tables is damaged."""


class Held(Queries, Protocol):
    """A store that a service keeps open. `run` asks one question outside any transaction."""

    def transaction(self, write: bool = False) -> AbstractContextManager[Database]: ...

    def close(self) -> None: ...


class Store(Protocol):
    """Whatever fails in it is a `PlacingsError` that names the league, the cause and the cure."""

    def transaction(self, write: bool = False) -> AbstractContextManager[Database]:
        """What is written inside takes effect whole and durably, or not at all."""

    def creating(self) -> AbstractContextManager[Database]:
        """The first transaction of a league, with empty tables. It never overwrites one."""

    def hold(self) -> Held:
        """Keep the league open for many small commits."""

    def visited_often(self) -> AbstractContextManager[object]:
        """Meanwhile this process may keep connections from one transaction to the next."""

    def check_may_scrub(self) -> None:
        """Refuse, before anything is deleted, a user for whom `scrub` could never work."""

    def scrub(self) -> None:
        """Leave no trace of what was deleted. Call it outside any transaction.

        Raises:
            StorageError: Deleted bytes may be left. It is safe to try again.
        """
