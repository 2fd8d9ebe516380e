"""A sheet that has been set against its league, reading only the matches near it."""

import sqlite3
from typing import NamedTuple

from placings.engine import model_of
from placings.engine.columns import required
from placings.files import PathLike
from placings.league import index
from placings.league.changes.zones import change_zone
from placings.league.checks import check_fit, check_matches
from placings.league.database import append
from placings.league.decisions import Change
from placings.league.forgetting.arrivals import sheet_without_forgotten
from placings.league.index import Position
from placings.league.ledger import Ledger, record_changes
from placings.league.settings import system_of
from placings.league.sheets.intake import sort_out
from placings.league.sheets.sheet import Sheet, player_entries, result_entries, sheet_of
from placings.log import MatchLog
from placings.log.moments import Moment

# Rows of the last matches, beside which a sheet's values are judged. A judgement: enough to show
# what is usual, and read in a small part of the time that the program takes to start.
RECENT = 5_000


class Addition(NamedTuple):
    """A sheet that has been checked, and is yet to be stored."""

    before: Ledger  # with the results near the sheet's, and the most recent ones
    after: Ledger
    sheet: Sheet  # only the matches that are to be stored
    changes: list[Change]
    notes: list[str]


def addition_of(
    database: sqlite3.Connection,
    path: PathLike,
    log: MatchLog,
    replace: bool,
    date: Moment | None,
    event: str | None,
) -> Addition:
    """Sort the sheet's matches out, and refuse what the league cannot hold."""
    notes = _settle_zone(database, log)
    head = Ledger.head(database)
    system = system_of(head, path)
    model = model_of(system)
    if not head.length:  # a later sheet may lack a column, but the first shows what it is called
        for name in model.extra_columns:
            required(log, name)

    sheet = sheet_without_forgotten(database, head, sheet_of(log, head, date, event))
    has_states = model.online and head.length > 0
    before = Ledger.read(database, _entries_near(database, sheet, head) if has_states else None)
    intake = sort_out(before, sheet, replace)
    notes += intake.notes(before)
    sheet, changes = intake.entries(before, sheet)
    if log.advantage != "home":
        changes[0]["advantage"] = log.advantage
    after = before.after(changes, **sheet._asdict())
    if sheet.results.height:
        check_matches(after)
        check_fit(system, log)
    return Addition(before, after, sheet, changes, notes)


def store(database: sqlite3.Connection, addition: Addition) -> Position:
    """Returns the earliest position that changed."""
    sheet = addition.sheet
    append(database, "results", result_entries(sheet))
    append(database, "players", player_entries(sheet))
    record_changes(database, addition.changes)
    return index.update(database, addition.after, sheet.results["serial"].to_list())


def _settle_zone(database: sqlite3.Connection, log: MatchLog) -> list[str]:
    """A league with no time zone takes the first that a sheet brings. Returns the notes."""
    league = Ledger.head(database)
    if log.timezone != league.timezone and "timezone" not in league.chosen:
        return change_zone(database, log.timezone, log.matches.get_column("time", default=None))
    if log.timed and log.timezone == "UTC" and league.timezone != "UTC":
        return [
            f"The matches were read in UTC, and the league is in {league.timezone}. If their times "
            "name no zone, read them in that one, and add them with --replace."
        ]
    return []


def _entries_near(database: sqlite3.Connection, sheet: Sheet, league: Ledger) -> list[int]:
    """Those that may be the same as a match of the sheet, and the most recent ones."""
    times = sheet.results["time"].drop_nulls().unique()
    bare_dates = times.dt.convert_time_zone(league.timezone).dt.date().unique()
    instants = [*times.dt.epoch("us"), *(league.midnight(day) for day in bare_dates)]
    near = index.near(database, sheet.results["match"], instants)
    return near + [match.entry for match in index.latest(database, RECENT)]
