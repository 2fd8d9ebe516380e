"""Put a checked copy in the place of a league file."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from placings.addresses import Address, DatabaseUrl
from placings.errors import PlacingsError, count
from placings.files import PathLike
from placings.league.copies import places
from placings.league.copies.carrying import write_file
from placings.league.copies.history import History, start_of
from placings.league.copies.reports import report_restore
from placings.league.database import VERSION, DamageError, Database
from placings.league.database.sqlite.connection import (
    connect,
    end_write_ahead_log,
    transaction,
    write_nothing_new,
)
from placings.league.database.sqlite.errors import explaining, side_file
from placings.league.database.sqlite.header import (
    APPLICATION_ID,
    Header,
    check_header,
    read_header,
    turn,
)

_ORDER = "The backup comes first: `placings league restore COPY LEAGUE`."
Opened = TypeVar("Opened", bound=Database)


def restore(copy: Path | DatabaseUrl, league: Path) -> None:
    """The copy is written into the league's own file, in one transaction, with all others shut
    out. So a crash leaves the old league or the new, and a program that waits gets the new one.
    A file that SQLite cannot open has no such users, and is replaced by a rename.
    """
    with turn, places.writing(league):
        places.check_names(league, copy)
        check_copy(copy)
        is_backup = places.is_unused_backup(copy)
        with _as_file(copy, league) as file, checked(copy, transaction(file)) as (source, new):
            existed, old = Path(league).exists(), None
            try:
                if existed:
                    old = _restore_in_place(source, new, copy, league, is_backup)
                else:
                    _restore_by_rename(source, league, like=file)
            except DamageError:
                _restore_by_rename(source, league, like=league)
    report_restore(copy, league, new, old, existed)


@contextmanager
def _as_file(copy: Path | DatabaseUrl, league: Path) -> Iterator[Path]:
    if isinstance(copy, Path):
        yield copy
    else:
        with tempfile.TemporaryDirectory(dir=league.resolve().parent, prefix=".") as folder:
            (file := Path(folder, league.name)).touch(0o600)
            write_file(copy, file, called=league)
            yield file


def check_copy(copy: Path | DatabaseUrl) -> None:
    """Refuse a file that is no backup, with a word on the order of the two names."""
    if isinstance(copy, DatabaseUrl):
        return
    if not Path(copy).exists():
        raise PlacingsError(f"{copy}: there is no such file. Check the name. {_ORDER}")
    if not read_header(copy).is_sqlite:
        raise PlacingsError(
            f"{copy}: this is not a backup of a league, or its start is damaged. Nothing was "
            f"changed. Name a file that `placings league backup` wrote. {_ORDER}"
        )


@contextmanager
def checked(
    copy: Address, reading: AbstractContextManager[Opened]
) -> Iterator[tuple[Opened, History]]:
    """The copy, which stays as it was checked for as long as it is open."""
    with ExitStack() as stack:
        try:
            with ExitStack() as opening:  # whose end turns a failure into the store's own error
                source = opening.enter_context(reading)
                history = History.read(source)
                stack.push(opening.pop_all())
        except DamageError as error:
            raise PlacingsError(
                f"{copy}: this backup is damaged ({error.reason}). Nothing was changed. "
                f"Restore another one. {_ORDER}"
            ) from error
        yield source, history


def _restore_in_place(
    source: sqlite3.Connection, new: History, copy: Address, league: PathLike, from_backup: bool
) -> History | None:
    """Returns what the league held, if that could be read."""
    # The header is read first, since reading it later would drop the lock.
    sound_header, onto_backup = _check_kind(league), places.is_unused_backup(league)
    with closing(places.connect_alone(league)) as database, explaining(league):
        old = _read_same_league(database, new, copy, league) if sound_header else None
        may_be_swapped = not from_backup and old and (onto_backup or old.is_earlier_than(new))
        if old and not old.is_empty and may_be_swapped:
            sizes = f"{count(old.matches, 'match')} against {new.matches:,}"
            raise _refusal(league, f"seems to be the backup, and {copy} the league ({sizes})")
        _copy(source, database)
        side_file(league, "-shm").unlink(missing_ok=True)  # SQLite uses none when it is alone
    return old


def _restore_by_rename(source: sqlite3.Connection, league: PathLike, like: PathLike) -> None:
    with places.draft_of(league) as draft:
        with closing(connect(draft)) as database, explaining(league):
            _copy(source, database)
        places.put_in_place(draft, league, [like])


def _copy(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    was_empty = target.execute("PRAGMA page_count").fetchone() == (0,)
    source.backup(target)
    end_write_ahead_log(target)
    if was_empty:  # or it would look like a backup: see `is_unused_backup`
        write_nothing_new(target)


def _check_kind(league: PathLike) -> bool:
    """Refuse what is no league of this placings. False if its header shows it to be damaged."""
    header = read_header(league)
    if len(header.content) < Header.LENGTH or not header.is_sqlite:
        # Only its name can tell a league whose start is destroyed from somebody's other file.
        if header.content and not header.is_sqlite and Path(league).suffix != ".league":
            raise _refusal(league, "does not look like a league file")
        return False
    if header.application != APPLICATION_ID:
        raise _refusal(league, "is an SQLite database, but not a league file")
    if header.version > VERSION:
        raise _refusal(league, f"has format version {header.version}, from a newer placings")
    with suppress(DamageError):
        check_header(league)
        return True
    return False


def _read_same_league(
    database: Database, new: History, copy: Address, league: PathLike
) -> History | None:
    """What the league holds, unless it is damaged. Refuses another league than the copy's."""
    try:
        with explaining(league):
            old = History.read(database)
    except DamageError:
        with suppress(DamageError), explaining(league):
            if start_of(database) != new.started:
                raise _refusal(league, f"is another league than {copy}") from None
        return None
    if not old.is_same_league(new) and not old.is_empty:  # a lost league may have been begun anew
        raise _refusal(league, f"is another league than {copy}")
    return old


def _refusal(league: PathLike, reason: str) -> PlacingsError:
    return PlacingsError(
        f"{league} {reason}. Nothing was changed. {_ORDER} If you do mean to replace {league}, "
        "move it away first."
    )
