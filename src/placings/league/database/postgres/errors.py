"""Say what an error of PostgreSQL means for whoever runs the league, and what to do about it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg import errors

from placings.addresses import DatabaseUrl
from placings.league.database.errors import DamageError, StorageError, UnsoundError

# A failure to connect has no code, so it is told by its words. In another language it gets the last
# cure, beside the server's own words.
_OF_CONNECTING = (
    (
        "password|authentication failed",
        "the server refuses the user or the password",
        "Check the user, and give the password in PGPASSWORD, in ~/.pgpass or in the URL",
    ),
    (
        'database ".*" does not exist',
        "there is no such database",
        "Check its name, or make it with `createdb`",
    ),
    (
        "permission denied|pg_hba.conf|not permitted to log in|role .* does not exist",
        "the server does not let this user in",
        "Check the user, their right to CONNECT, and the server's pg_hba.conf",
    ),
    (
        "too many|connection slots",
        "the server takes no more connections",
        "Close some, or raise its max_connections",
    ),
    (
        "invalid .*value|invalid port",
        "the URL has a value that libpq does not take",
        "Correct it",
    ),
    (
        "",
        "the database cannot be reached",
        "Check the host, the port and sslmode, and that the server is running",
    ),
)


@contextmanager
def explaining(url: DatabaseUrl) -> Iterator[None]:
    """Turn PostgreSQL's errors into a `StorageError` about `url`."""
    try:
        yield
    except (
        UnsoundError,
        errors.UndefinedTable,
        errors.UndefinedColumn,
        errors.DataCorrupted,
        errors.IndexCorrupted,
    ) as error:
        raise _damaged(url, _words(error)) from error
    except psycopg.Error as error:
        raise _explained(url, error) from error


def cannot_connect(url: DatabaseUrl, error: psycopg.Error) -> StorageError:
    words = _words(error).rpartition(" failed: ")[2].removeprefix("FATAL: ")
    _, fault, cure = next(each for each in _OF_CONNECTING if re.search(each[0], words))
    return StorageError(f"{url}: {fault} ({words}). Nothing was changed. {cure}.")


def commit_in_doubt(url: DatabaseUrl, error: psycopg.Error) -> StorageError:
    return StorageError(
        f"{url}: the connection was lost during the commit ({_words(error)}), so the change is "
        "stored whole or not at all. Try again once the server is back: no match counts twice."
    )


def _damaged(url: DatabaseUrl, reason: str) -> DamageError:
    error = DamageError(
        f"{url}: this league is damaged ({reason}). Nothing was changed. If `placings league "
        f"rebuild` cannot mend it, go back to a backup with `placings league restore COPY {url}`."
    )
    error.reason = reason
    return error


def _explained(url: DatabaseUrl, error: psycopg.Error) -> StorageError:
    words = _words(error)
    match error:
        case errors.InsufficientPrivilege():
            fault = f"this user lacks a right ({words})"
            cure = (
                "Connect as the league's owner, or grant USAGE on its schema, and SELECT, INSERT, "
                "UPDATE and DELETE on the tables there. To start one takes CREATE on the database"
            )
        case errors.ReadOnlySqlTransaction():
            fault, cure = f"the server only lets it be read ({words})", "Name the primary server"
        case errors.LockNotAvailable() | errors.DeadlockDetected():
            fault, cure = "another program has it locked", "Try again when that has finished"
        case errors.DiskFull():
            fault, cure = f"the server's disk is full ({words})", "Make room and try again"
        case errors.QueryCanceled():
            fault = f"the server cut the work short ({words})"
            cure = "Try again, or raise this user's statement_timeout"
        case errors.ProgramLimitExceeded() | errors.OutOfMemory():
            fault = f"that is too much for the server ({words})"
            cure = "Store less at a time, or give the server more memory"
        case psycopg.OperationalError() | errors.IdleInTransactionSessionTimeout():
            fault = f"the connection to the database was lost ({words})"
            cure = "Try again once the server is back"
        case _:
            fault = f"PostgreSQL could not do what was asked ({words})"
            cure = (
                "That is no sign of damage. If it happens again, report it as a fault of placings"
            )
    explained = StorageError(f"{url}: {fault}. Nothing was changed. {cure}.")
    explained.full = isinstance(error, errors.DiskFull)
    return explained


def _words(error: Exception) -> str:
    """The first line. The others quote our SQL, or advise as we do."""
    return " ".join(str(error).strip().partition("\n")[0].split()).rstrip(".")
