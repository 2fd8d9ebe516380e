"""Add a sheet to a league, reading only the matches near it and those since a saved state."""

import dataclasses
import sqlite3
from collections.abc import Sequence
from typing import Any

import polars as pl

from placings.engine import Engine, engine_of, model_of
from placings.engine.columns import required
from placings.engine.offsets import with_bots_anonymous
from placings.engine.state import State
from placings.errors import note, some
from placings.files import PathLike
from placings.league import index
from placings.league.checks import check_fit, check_matches, doubts
from placings.league.database import append
from placings.league.ledger import Change, Ledger, read_head, read_league, record_changes
from placings.league.movers import NOBODY, FirstRatings, movers
from placings.league.settings import advice, system_of
from placings.league.sheets.intake import sort_out
from placings.league.sheets.sheet import Sheet, player_entries, result_entries, sheet_of
from placings.league.states import States
from placings.league.zones import change_zone
from placings.log import MatchLog
from placings.log.moments import Moment
from placings.readers.diagnostics import Diagnostics
from placings.readers.options import Options
from placings.readers.reading import read_with
from placings.readers.schema.headers import key

# Rows of the last matches, beside which a sheet's values are judged. A judgement: enough to show
# what is usual, and read in a small part of the time that the program takes to start.
RECENT = 20_000
_LISTED = 12  # unused columns that a note spells out, which fill about a line


def read_sheet(path: PathLike, source: Any, options: Options) -> MatchLog:
    """Read in the league's time zone, with its system's columns, and name those left unused."""
    ledger, diagnostics = read_head(path), Diagnostics()
    keep = (*model_of(system_of(ledger, path)).extra_columns, *options.keep)
    zone = options.timezone or ledger.chosen.get("timezone")
    options = dataclasses.replace(options, keep=keep, timezone=zone)
    log = read_with(source, options, diagnostics, read_league)
    filters = set(map(key, options.where))
    if unused := [name for name in dict.fromkeys(diagnostics.unused) if key(name) not in filters]:
        note(
            f"Not used: the {'column' if len(unused) == 1 else 'columns'} {some(unused, _LISTED)}. "
            "--column ROLE=HEADER gives one a role, and --keep HEADER stores it as it is."
        )
    return log


def add_sheet(
    database: sqlite3.Connection,
    path: PathLike,
    log: MatchLog,
    replace: bool,
    date: Moment | None,
    event: str | None,
) -> tuple[pl.DataFrame, list[str]]:
    """Returns who moved most, and the notes. After an error, the caller must roll back."""
    notes = _settle_zone(database, log)
    head = Ledger.head(database)
    system = system_of(head, path)
    engine = engine_of(system)
    if not head.length:  # a later sheet may lack a column, but the first shows what it is called
        for name in engine.model.extra_columns:
            required(log, name)

    sheet = sheet_of(log, head, date, event)
    before = Ledger.read(
        database, _entries_near(database, sheet, head) if engine.model.online else None
    )
    intake = sort_out(before, sheet, replace)
    notes += intake.notes(before)
    sheet, changes = intake.entries(before, sheet)
    after = before.after(changes, **sheet._asdict())
    if sheet.results.is_empty():
        if not after.display().equals(before.display()):
            _store(database, sheet, changes, after)
            notes.append("Names and countries were brought up to date.")
        return NOBODY, notes

    check_matches(after)
    check_fit(system, log)
    in_view = after.log()
    engine.model.check(in_view)
    in_view = with_bots_anonymous(in_view, engine.model.offset_columns)

    # It is rated before the commit, so that a league never holds what it cannot rate.
    firsts = FirstRatings()
    if engine.model.online:
        states = States(database, before, engine)
        mark = states.replay(states.last())
        then = states.finished(mark)
        earliest = _store(database, sheet, changes, after)
        states, earlier_states = States(database, after, engine), states
        if not (earliest > mark.position and states.rates_like(earlier_states)):
            mark = states.last()
        now = states.finished(states.replay(mark, watch=firsts.watch))
    else:
        then = _solved(engine, before)
        _store(database, sheet, changes, after)
        now = engine.advance(engine.start(), in_view)
        firsts.of_whole(engine, in_view)
    engine.model.review(now, in_view)

    names = after.display().select("player", "name")
    moved = movers(then, now, firsts, names if names["name"].count() else names.drop("name"))
    notes += advice(after, now.matches, system, path)
    return moved, notes + doubts(before, then.players["player"], sheet)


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


def _store(
    database: sqlite3.Connection, sheet: Sheet, changes: Sequence[Change], after: Ledger
) -> index.Position:
    """Returns the earliest position that changed."""
    append(database, "results", result_entries(sheet))
    append(database, "players", player_entries(sheet))
    record_changes(database, changes)
    return index.update(database, after, sheet.results["serial"].to_list())


def _solved(engine: Engine, ledger: Ledger) -> State:
    """After every match of `ledger`, for a system that has no saved states."""
    if ledger.counted.is_empty():
        return engine.start()
    log = with_bots_anonymous(ledger.log(), engine.model.offset_columns)
    return engine.advance(engine.start(), log)
