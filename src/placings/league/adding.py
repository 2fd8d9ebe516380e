"""Add a sheet to a league, reading only the matches near it and those since a saved state."""

import dataclasses
import sqlite3
from typing import Any, NamedTuple

import polars as pl

from placings.engine import engine_of, model_of
from placings.engine.columns import required
from placings.engine.offsets import with_bots_anonymous
from placings.engine.starting import carried_over
from placings.errors import note, some
from placings.files import PathLike
from placings.league import index
from placings.league.checks import check_fit, check_matches, doubts
from placings.league.database import append, transaction
from placings.league.editing import editing
from placings.league.forgetting.arrivals import sheet_without_forgotten
from placings.league.index import END, START, Position
from placings.league.ledger import ENTRY, Change, Ledger, read_head, read_league, record_changes
from placings.league.movers import NOBODY, FirstRatings, movers, with_carried_matches
from placings.league.settings import system_of
from placings.league.sheets.intake import sort_out
from placings.league.sheets.sheet import Sheet, player_entries, result_entries, sheet_of
from placings.league.starting import start_in
from placings.league.states import Mark, States, final_state
from placings.league.tuning import (
    Choice,
    Evidence,
    announcement,
    choose_again,
    choose_first,
    due_at,
    evidence_in,
)
from placings.league.zones import change_zone
from placings.log import MatchLog
from placings.log.moments import Moment, microseconds
from placings.ratings.names import note_near_misses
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
    options = dataclasses.replace(options, keep=keep, timezone=zone, stored=ledger.columns)
    log = read_with(source, options, diagnostics, read_league)
    filters = set(map(key, options.where))
    if unused := [name for name in dict.fromkeys(diagnostics.unused) if key(name) not in filters]:
        note(
            f"Not used: the {'column' if len(unused) == 1 else 'columns'} {some(unused, _LISTED)}. "
            "--column ROLE=HEADER gives one a role, and --keep HEADER stores it as it is."
        )
    return log


class _Addition(NamedTuple):
    """A sheet that has been checked, and is yet to be stored."""

    before: Ledger  # with the results near the sheet's, and the most recent ones
    after: Ledger
    sheet: Sheet  # only the matches that are to be stored
    changes: list[Change]
    notes: list[str]


class _DoubledError(Exception):
    """Leaves the transaction, so that others can write while new settings are chosen."""

    def __init__(self, addition: _Addition) -> None:
        self.addition = addition


def add_sheet(
    path: PathLike, log: MatchLog, replace: bool, date: Moment | None, event: str | None
) -> tuple[pl.DataFrame, list[str]]:
    """Returns who moved most, and the notes."""

    def add(choice: Choice | None) -> tuple[pl.DataFrame, list[str]]:
        with editing(path) as database:
            addition = _checked(database, path, log, replace, date, event)
            if addition.sheet.results.height:
                return _store_and_rate(database, path, addition, choice)
            if not addition.after.display().equals(addition.before.display()):
                _store(database, addition)
                addition.notes.append("Names and countries were brought up to date.")
            return NOBODY, addition.notes

    try:
        return add(None)
    except _DoubledError as doubled:
        addition = doubled.addition
    return add(choose_again(_evidence_with(path, addition)))


def _evidence_with(path: PathLike, addition: _Addition) -> Evidence:
    """The league's matches, with those of a sheet that has not been stored."""
    times = addition.sheet.results["time"].drop_nulls().dt.epoch("us").sort()
    with transaction(path) as database:
        ledger, start = evidence_in(database, before=(times[0], 0) if len(times) else END)
    # What others have added meanwhile has taken the numbers of the sheet's entries.
    own = pl.col(ENTRY) <= addition.before.length
    ledger = dataclasses.replace(
        ledger, results=ledger.results.filter(own), rows=ledger.rows.filter(own)
    )
    return Evidence(ledger.after(addition.changes, **addition.sheet._asdict()), start)


def _checked(
    database: sqlite3.Connection,
    path: PathLike,
    log: MatchLog,
    replace: bool,
    date: Moment | None,
    event: str | None,
) -> _Addition:
    """Sort the sheet's matches out, and refuse what the league cannot hold."""
    notes = _settle_zone(database, log)
    head = Ledger.head(database)
    system = system_of(head, path)
    model = model_of(system)
    if not head.length:  # a later sheet may lack a column, but the first shows what it is called
        for name in model.extra_columns:
            required(log, name)

    sheet = sheet_without_forgotten(database, head, sheet_of(log, head, date, event))
    is_enough = model.online and head.length
    before = Ledger.read(database, _entries_near(database, sheet, head) if is_enough else None)
    intake = sort_out(before, sheet, replace)
    notes += intake.notes(before)
    sheet, changes = intake.entries(before, sheet)
    if log.advantage != "home":
        changes[0]["advantage"] = log.advantage
    after = before.after(changes, **sheet._asdict())
    if sheet.results.height:
        check_matches(after)
        check_fit(system, log)
    return _Addition(before, after, sheet, changes, notes)


def _store_and_rate(
    database: sqlite3.Connection, path: PathLike, addition: _Addition, choice: Choice | None
) -> tuple[pl.DataFrame, list[str]]:
    """It is rated before the commit, so that a league never holds what it cannot rate."""
    before, after, sheet, _, notes = addition
    engine = engine_of(system_of(before, path))
    in_view = after.log()
    engine.model.check(in_view)
    in_view = with_bots_anonymous(in_view, engine.model.offset_columns)
    for given in in_view.initial if not before.length else ():
        note_near_misses(given.table["player"], in_view.players["player"])

    if engine.model.online:
        states = States(database, before, engine)
        mark = states.replay(states.last())
        then = states.finished(mark)
    else:
        then = final_state(before)
    matches = then.matches + after.counted.height - before.counted.height
    is_due = matches >= due_at(before)
    if is_due and choice is None:
        if before.length:
            raise _DoubledError(addition)
        choice = choose_first(after)  # nobody waits for an empty league

    earliest = _store(database, addition)
    if is_due and choice is not None and choice.is_for(before):
        end = _end_of_rated(addition, mark, earliest) if engine.model.online else START
        change = choice.holding_after(end)
        record_changes(database, [change])
        after, notes = after.after([change]), [*notes, announcement(change)]
        engine = engine_of(system_of(after, path))
    if not before.length:  # the first match shows how large the teams are, for mu and sigma
        then = start_in(database, after)

    firsts = FirstRatings()
    if engine.model.online:
        states, earlier_states = States(database, after, engine), states
        goes_on = START < mark.position < earliest
        if not (goes_on and states.rates_like(earlier_states, mark.position)):
            mark = states.last()
        now = states.finished(states.replay(mark, watch=firsts.watch))
    else:
        now = final_state(after)
        firsts.of_whole(engine, in_view)
    engine.model.review(now, in_view)

    moved = movers(then, now, firsts, after.display())
    if (carried := carried_over(after.for_start(database).initial, now.day)) is not None:
        moved = with_carried_matches(moved, carried)
    return moved, notes + doubts(before, then.players["player"], sheet)


def _end_of_rated(addition: _Addition, mark: Mark, earliest: Position) -> Position:
    """Where new settings begin: after all that has been rated, so that no seen rating moves.

    But a sheet that brings more of the past than the league had moves them all anyway.
    """
    if mark.position == START:
        return START
    times = addition.sheet.results["time"].dt.epoch("us")
    if (times < mark.position[0]).sum() > mark.state.matches:
        return earliest[0], earliest[1] - 1
    resets = [(microseconds(reset.time), 0) for reset in addition.before.resets]
    return max([mark.position, *resets])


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


def _store(database: sqlite3.Connection, addition: _Addition) -> Position:
    """Returns the earliest position that changed."""
    sheet = addition.sheet
    append(database, "results", result_entries(sheet))
    append(database, "players", player_entries(sheet))
    record_changes(database, addition.changes)
    return index.update(database, addition.after, sheet.results["serial"].to_list())
