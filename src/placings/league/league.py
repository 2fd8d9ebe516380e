"""A league file, and all that its keeper can do to it."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

from placings.errors import PlacingsError, note
from placings.files import PathLike
from placings.league.checks import check_fit, check_matches
from placings.league.corrections import merging, record, voiding
from placings.league.export import tidy_table
from placings.league.intake import sort_out
from placings.league.movers import NOBODY, movers
from placings.league.settings import advice, fixed, reopened
from placings.league.sheet import player_entries, result_entries, sheet_of
from placings.log import MatchLog
from placings.log.moments import Moment
from placings.readers import read
from placings.readers.league import Change, Ledger
from placings.readers.league_file import append, creating, transaction
from placings.systems.ratings import Ratings
from placings.systems.registry import DEFAULT, parse_system
from placings.systems.stored import restore
from placings.systems.system import System


class League:
    """A file of results, with the system that rates them and a record of corrections.

    Each method opens the file afresh, and changes it whole or not at all. Nothing needs closing.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        with transaction(self.path):
            pass

    def __repr__(self) -> str:
        return f"League({str(self.path)!r})"

    @classmethod
    def init(cls, path: PathLike, system: str | System = DEFAULT) -> "League":
        """Start a league in a new file. Every setting of `system` is fixed until `tune`."""
        change = {"action": "init", "system": fixed(parse_system(system))}
        with creating(path) as database:
            _write(database, [change])
        return cls(path)

    @property
    def system(self) -> System:
        """The system that rates the league, with its settings."""
        return self._system(self._read())

    def ratings(self) -> Ratings:
        """The ratings from a replay of every match that counts."""
        ledger = self._read()
        return self._system(ledger).fit(self._log(ledger))

    def export(self) -> pl.DataFrame:
        """The matches that count as a tidy log, with merged players under their one name."""
        ledger = self._read()
        return tidy_table(ledger.log()) if ledger.counted.height else ledger.table()

    def corrections(self) -> pl.DataFrame:
        """`time action subject detail` for each replacement, void, merge and tuning."""
        return record(self._read().changes)

    def add(
        self,
        log: Any,
        *,
        replace: bool = False,
        date: Moment | None = None,
        event: str | None = None,
    ) -> pl.DataFrame:
        """Add the matches of a log, or of what `placings.read` takes, and say who moved most.

        A match that the league has with other content is refused, unless `replace` is set. `date`
        and `event` are for matches that have none. Returns `player before rating change deviation
        matches`, the largest change first.
        """
        if not isinstance(log, MatchLog):
            log = read(log, keep=self.system._extra_columns())
        with self._editing() as (database, ledger):
            system, sheet = self._system(ledger), sheet_of(log, ledger, date, event)
            intake = sort_out(ledger, sheet, replace)
            sheet, changes = intake.entries(ledger, sheet)
            after = ledger.after(changes, **sheet._asdict())
            moved, notes = NOBODY, intake.notes(ledger)
            if sheet.results.height:
                check_matches(after)
                check_fit(system, log)
                # Rated before it is stored, so that a league never holds what it cannot rate.
                moved = movers(system, ledger.log() if ledger.counted.height else None, after.log())
                notes += advice(after, system, self.path)
            elif not after.display().equals(ledger.display()):
                notes.append("Names and countries were brought up to date.")
            else:
                changes = []
            if changes:
                append(database, "results", result_entries(sheet))
                append(database, "players", player_entries(sheet))
                _write(database, changes)
        for line in notes:
            note(line)
        return moved

    def void(self, *matches: str, reason: str | None = None, undo: bool = False) -> None:
        """Stop counting `matches`, or with `undo` count them again.

        Name each by its id or, where that repeats, as `event/id` or `day/id`.
        """
        with self._editing() as (database, ledger):
            changes = voiding(ledger, matches, reason, undo)
            after = ledger.after(changes)
            if undo and changes:
                check_matches(after)
                check_fit(self._system(after), after.log())
            _write(database, changes)
        for change in changes:
            note(f"Match {change['key']!r} {'counts again' if undo else 'is void'}.")

    def merge(self, old: str, new: str, *, undo: bool = False) -> None:
        """Count the matches of `old`, past and future, as those of `new`; or take that back.

        If nobody has played as `new`, this renames `old`.
        """
        with self._editing() as (database, ledger):
            changes = merging(ledger, old, new, undo)
            after = ledger.after(changes)
            check_matches(after)
            _write(database, changes)
        if changes:
            now = after.name_of(changes[0]["old"])
            note(f"{old!r} is {'a player of their own again' if undo else f'now {now!r}'}.")

    def tune(self, system: str | System | None = None, *, threads: int | None = None) -> System:
        """Choose the settings that were not given, on all matches so far, and fix them.

        With `system`, the league changes to that one.
        """
        from placings.evaluation.tuning import tune

        ledger = self._read()
        asked = reopened(self._system(ledger)) if system is None else parse_system(system)
        given = fixed(asked)["given"]
        # Tuning can be long, so others may write meanwhile.
        tuned = tune(self._log(ledger), asked, threads=threads)
        stored = fixed(tuned) | {"given": given}
        change = {"action": "tune", "system": stored, "matches": ledger.counted.height}
        with self._editing() as (database, ledger):
            check_fit(tuned, self._log(ledger))
            _write(database, [change])
        return restore(stored)

    def _read(self) -> Ledger:
        with transaction(self.path) as database:
            return Ledger.read(database)

    @contextmanager
    def _editing(self) -> Iterator[tuple[sqlite3.Connection, Ledger]]:
        with transaction(self.path, write=True) as database:
            ledger = Ledger.read(database)
            try:
                yield database, ledger
            except PlacingsError as error:
                raise PlacingsError(f"{self.path} is unchanged. {error}") from None

    def _system(self, ledger: Ledger) -> System:
        try:
            return restore(ledger.settled["system"])
        except PlacingsError as error:
            raise PlacingsError(f"{self.path}: {error}") from None

    def _log(self, ledger: Ledger) -> MatchLog:
        if ledger.counted.is_empty():
            raise PlacingsError(f"{self.path}: this league has no matches. Add some first.")
        return ledger.log()


def _write(database: sqlite3.Connection, changes: Sequence[Change]) -> None:
    stamp = {"time": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"}
    append(database, "changes", (json.dumps(stamp | change) for change in changes))
