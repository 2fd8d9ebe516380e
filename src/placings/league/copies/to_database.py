"""Put a checked copy of a league into PostgreSQL, in one transaction with all others shut out."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from placings.addresses import DatabaseUrl
from placings.errors import PlacingsError, count
from placings.league.copies.carrying import carry
from placings.league.copies.history import History, start_of
from placings.league.copies.places import is_unused_backup
from placings.league.copies.reports import report_backup, report_restore
from placings.league.copies.restoring import check_copy, checked
from placings.league.database import Database, UnsoundError, transaction
from placings.league.database.opening import postgres_at
from placings.league.database.schema import SCHEMA

_ELSEWHERE = "Nothing was changed. Check the order of the two, or name an empty database."


def backup(league: Path | DatabaseUrl, copy: DatabaseUrl) -> None:
    def check(old: History) -> None:
        if not old.is_empty and not old.is_part_of(new):
            raise PlacingsError(
                f"{copy} has results or changes that {league} lacks "
                f"({count(old.matches, 'match')} against {new.matches:,}). {_ELSEWHERE} "
                f"To go back to a backup, use `placings league restore {league} {copy}`."
            )

    with transaction(league) as source:
        new = History.read(source)
        old, _ = _replace(copy, source, new, league, check, if_damaged=False)
    report_backup(league, copy, new, old)


def restore(copy: Path | DatabaseUrl, league: DatabaseUrl) -> None:
    def check(old: History) -> None:
        if old.is_earlier_than(new) and not (old.is_empty or is_backup):
            raise PlacingsError(
                f"{league} seems to be the backup, and {copy} the league "
                f"({count(old.matches, 'match')} against {new.matches:,}). {_ELSEWHERE} "
                f"To bring it up to date, use `placings league backup {copy} {league}`."
            )

    check_copy(copy)
    is_backup = is_unused_backup(copy)
    with checked(copy, transaction(copy)) as (source, new):
        old, existed = _replace(league, source, new, copy, check, if_damaged=True)
    report_restore(copy, league, new, old, existed)


def _replace(
    url: DatabaseUrl,
    source: Database,
    new: History,
    called: Path | DatabaseUrl,
    check: Callable[[History], None],
    if_damaged: bool,
) -> tuple[History | None, bool]:
    """Returns what the database held if that was sound, and whether it had a league at all."""
    if str(url) == str(called):
        raise PlacingsError(f"{url} is named twice. Nothing was changed. Name two different ones.")
    another = PlacingsError(f"{url} is another league than {called}. {_ELSEWHERE}")
    with postgres_at(url).alone() as (target, existed):
        old = None
        try:
            old = History.read(target) if existed else None
        except UnsoundError:
            if not if_damaged:
                raise
            with suppress(UnsoundError):
                if start_of(target) != new.started:
                    raise another from None
        if old and not old.is_same_league(new) and not old.is_empty:
            raise another
        if old:
            check(old)
        target.make_tables(SCHEMA, anew=True)
        carry(source, target)
    return old, existed
