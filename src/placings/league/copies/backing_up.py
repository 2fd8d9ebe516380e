"""Write a checked copy of a league, in the place of nothing but an earlier copy of it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from placings.addresses import DatabaseUrl, shown
from placings.errors import PlacingsError, count
from placings.files import PathLike
from placings.league.copies import places
from placings.league.copies.carrying import write_file
from placings.league.copies.history import History
from placings.league.copies.reports import report_backup
from placings.league.database import DamageError
from placings.league.database.sqlite.connection import address, connect, opened, patiently, within
from placings.league.database.sqlite.errors import explaining, is_disk_full, side_file
from placings.league.database.sqlite.header import APPLICATION_ID, check_header, read_header, turn

_ORDER = "The league comes first: `placings league backup LEAGUE COPY`."


def backup(league: Path | DatabaseUrl, copy: Path) -> None:
    """The copy is written under another name, checked, and only then renamed."""
    with turn, places.writing(copy):
        places.check_names(league, copy)
        if isinstance(league, Path):
            check_header(league)
        with places.draft_of(copy) as draft:
            _write_draft(league, draft, copy)
            # The draft stays locked meanwhile, or another backup would take it for abandoned.
            with closing(connect(draft)) as database, within(database, shown(league), write=False):
                new = History.read(database)
                old = _replaceable(league, copy, new)
            like: list[PathLike] = [league] if isinstance(league, Path) else []
            places.put_in_place(draft, copy, like=[*like, copy] if old else like or [draft])
    report_backup(league, copy, new, old)


def _write_draft(league: Path | DatabaseUrl, draft: Path, copy: Path) -> None:
    """VACUUM INTO reads the league as of one moment, with its log, and leaves out free pages."""
    if isinstance(league, DatabaseUrl):
        write_file(league, draft, called=copy)
        return
    with opened(league) as database, explaining(league):
        try:
            patiently(database, "VACUUM INTO ?", league, address(draft, "rw"))
        except sqlite3.Error as error:
            if is_disk_full(error):
                raise places.cannot_write(copy, f"the disk is full or failing: {error}") from error
            raise


def _replaceable(league: Path | DatabaseUrl, copy: PathLike, new: History) -> History | None:
    """What `copy` holds now, if anything. Refuses unless the new backup has all of that."""

    def refusal(reason: str, cure: str = f"Name another file. {_ORDER}") -> PlacingsError:
        return PlacingsError(f"{copy} {reason}, so it is not overwritten. {cure}")

    if not Path(copy).exists() or not Path(copy).stat().st_size:
        for left in side_file(copy, "-wal"), side_file(copy, "-journal"):
            if left.exists():
                raise PlacingsError(
                    f"{left} is left from a league called {copy}, so no backup is written there. "
                    "Name another file, or bring that league back with `placings league restore`."
                )
        return None
    header = read_header(copy)
    if not header.is_sqlite or header.application != APPLICATION_ID:
        raise refusal("is not a league file")

    if_swapped = f"To go back to a backup, use `placings league restore {league} {copy}`."
    try:
        check_header(copy)
        with closing(places.connect_alone(copy)) as database, within(database, copy, write=False):
            old = History.read(database)
    except places.InUseError:
        raise refusal("is a league that is in use") from None
    except DamageError as error:
        raise refusal(
            f"is damaged ({error.reason}) and may hold what {league} lacks",
            f"If it is an old backup, delete it or name another file. {if_swapped}",
        ) from error
    if not old.is_same_league(new):
        raise refusal(f"is another league than {league}")
    if not old.is_part_of(new):
        raise refusal(
            f"has results or changes that {league} lacks "
            f"({count(old.matches, 'match')} against {new.matches:,})",
            f"{_ORDER} If the order is right, name another file. {if_swapped}",
        )
    if places.is_unused_backup(league) and not places.is_unused_backup(copy):
        raise refusal(f"seems to be the league and {league} its backup", f"{_ORDER} {if_swapped}")
    return old
