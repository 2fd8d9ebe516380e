"""A league in PostgreSQL as a `Store`. The server orders the writers, by one table's lock."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from typing import Any
from weakref import WeakValueDictionary

import psycopg
from psycopg import errors, sql
from psycopg.pq import TransactionStatus

from placings.addresses import DatabaseUrl
from placings.errors import PlacingsError
from placings.league.database.errors import StorageError, UnsoundError
from placings.league.database.postgres import scrubbing
from placings.league.database.postgres.connection import connect, lock_key
from placings.league.database.postgres.dialect import MARK, PostgresDatabase
from placings.league.database.postgres.errors import commit_in_doubt, explaining
from placings.league.database.postgres.pool import Pool
from placings.league.database.schema import SCHEMA, VERSION
from placings.league.database.store import Rows

_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Each statement after the lock sees all that was committed before it. Readers do not wait.
_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED; LOCK TABLE {mark} IN EXCLUSIVE MODE"
# These are judgements.
_FROZEN = "60s"  # of silence, after which the server takes the lock away from a service
_LEAVING = "2s"  # for the connections of a program that has just ended to go

# By URL, those that a store of this process is using.
_pools: "WeakValueDictionary[DatabaseUrl, Pool]" = WeakValueDictionary()


class PostgresStore:
    def __init__(self, url: DatabaseUrl) -> None:
        self._url, self._pool = url, _pools.setdefault(url, Pool(url))

    def transaction(self, write: bool = False) -> AbstractContextManager[PostgresDatabase]:
        return self.within(_WRITE if write else _READ)

    @contextmanager
    def within(self, beginning: str) -> Iterator[PostgresDatabase]:
        """One transaction, which these statements begin."""

        def begin(database: PostgresDatabase) -> Rows:
            statements = f"{beginning}; SELECT version FROM {{mark}}"
            try:
                return database.run_several(statements.format(mark=database.mark))
            except (errors.UndefinedTable, errors.InvalidSchemaName):
                raise StorageError(
                    f"{self._url}: there is no league in this database. Check the name, "
                    f"or start one with `placings league init {self._url}`."
                ) from None

        with self.connected(begin) as (database, versions):
            self._check_version(versions)
            yield database
            self._commit(database)

    @contextmanager
    def connected(
        self, first: Callable[[PostgresDatabase], Rows]
    ) -> Iterator[tuple[PostgresDatabase, Rows]]:
        """A connection on which `first` has worked, and its rows.

        Those that were kept are dead after a restart of the server, and `first` shows that.
        """
        while True:
            kept = self._pool.take()
            database = kept or connect(self._url)
            with explaining(self._url), self._pool.using(database):
                try:
                    rows = first(database)
                except psycopg.Error:
                    if kept and kept.connection.broken:
                        continue
                    raise
                yield database, rows
                return

    @contextmanager
    def creating(self) -> Iterator[PostgresDatabase]:
        there_already = PlacingsError(
            f"{self._url} has a league already, and init never overwrites. Name another database, "
            "or add to this league with `placings league add`."
        )
        with closing(connect(self._url)) as database, explaining(self._url):
            database.run("BEGIN")
            if MARK in database.tables():
                raise there_already
            try:
                self._begin_league(database)
            except (errors.UniqueViolation, errors.DuplicateSchema, errors.DuplicateTable):
                raise there_already from None  # another program has made it this very moment
            yield database
            self._commit(database)

    @contextmanager
    def alone(self) -> Iterator[tuple[PostgresDatabase, bool]]:
        """A transaction with all others shut out, and whether there was a league. If not, it has
        the empty tables of one.
        """
        with closing(connect(self._url)) as database, explaining(self._url):
            try:
                database.run_several(
                    f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{_LEAVING}'; "
                    f"SELECT pg_advisory_xact_lock({lock_key(database.schema)})"
                )
            except errors.LockNotAvailable:
                raise StorageError(
                    f"{self._url} is in use, by a service or a command. Nothing was changed. Stop "
                    "the services, or let the command finish, and try again."
                ) from None
            if existed := MARK in database.tables():
                if versions := database.run_several(f"SELECT version FROM {database.mark}"):
                    self._check_version(versions)
                else:  # damage, which a restore is to mend
                    database.run(f"INSERT INTO {MARK} VALUES (?)", VERSION)
                database.make_tables(SCHEMA)
            else:
                self._begin_league(database)
            yield database, existed
            self._commit(database)

    def hold(self) -> "HeldDatabase":
        return HeldDatabase(self)

    def visited_often(self) -> AbstractContextManager[object]:
        return self._pool.wanted()

    def check_may_scrub(self) -> None:
        with self.transaction() as database:
            scrubbing.check_rights(database, self._url)

    def scrub(self) -> None:
        with closing(connect(self._url)) as database, explaining(self._url):
            scrubbing.scrub(database, self._url)

    def _begin_league(self, database: PostgresDatabase) -> None:
        if database.connection.info.parameter_status("server_encoding") != "UTF8":
            raise PlacingsError(
                f"{self._url}: this database cannot hold every name, as it is not in UTF-8. "
                "Make one with `createdb --encoding UTF8 --template template0`."
            )
        if taken := sorted(database.tables() & {*SCHEMA}):
            raise PlacingsError(
                f"{self._url}: its schema {database.schema} has a table {taken[0]} that is no "
                "league's. Nothing was changed. Name another schema, with "
                "?options=-csearch_path%3DNAME at the end of the URL."
            )
        if not database.run("SELECT 1 FROM pg_namespace WHERE nspname = ?", database.schema):
            name = sql.Identifier(database.schema).as_string(database.connection)
            database.run_several(f"CREATE SCHEMA {name}")
        database.run_several(
            f"CREATE TABLE {database.mark} (version INTEGER NOT NULL); "
            f"INSERT INTO {database.mark} VALUES ({VERSION})"
        )
        database.make_tables(SCHEMA)

    def _check_version(self, versions: Rows) -> None:
        if len(versions) != 1:
            raise UnsoundError(f"its table {MARK} is not as it was written")
        if (version := versions[0][0]) > VERSION:
            raise StorageError(
                f"{self._url}: this league has format version {version}, and this placings "
                f"reads up to version {VERSION}. Upgrade placings to use it."
            )

    def _commit(self, database: PostgresDatabase) -> None:
        # The server would answer the COMMIT of a failed transaction by rolling it back.
        assert database.connection.pgconn.transaction_status != TransactionStatus.INERROR
        try:
            database.connection.commit()
        except psycopg.Error as error:
            if database.connection.broken:
                raise commit_in_doubt(self._url, error) from error
            raise


class HeldDatabase:
    """It connects again by itself whenever it must."""

    def __init__(self, league: PostgresStore) -> None:
        self._store, self._open = league, ExitStack()
        self._open.enter_context(league.visited_often())

    def transaction(self, write: bool = False) -> AbstractContextManager[PostgresDatabase]:
        unless_frozen = f"SET LOCAL idle_in_transaction_session_timeout = '{_FROZEN}'"
        return self._store.within(f"{_WRITE}; {unless_frozen}" if write else _READ)

    def run(self, statement: str, *values: Any) -> Rows:
        with self._store.connected(lambda database: database.run(statement, *values)) as (_, rows):
            return rows

    def close(self) -> None:
        self._open.close()
