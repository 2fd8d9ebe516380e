"""Add a sheet to a league: check it, choose new settings if they are due, store it and rate it."""

import dataclasses
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from placings.addresses import Address, shown
from placings.engine import Engine, model_of
from placings.engine.offsets import with_bots_anonymous
from placings.engine.starting.lists import carried_over
from placings.engine.state import State
from placings.errors import PlacingsError, note, some, without_notes
from placings.league.changes.tuning import (
    Choice,
    Evidence,
    choose_again,
    choose_first,
    due_at,
    evidence_in,
)
from placings.league.checks import doubts
from placings.league.database import Database
from placings.league.editing import editing
from placings.league.index import END, START, Position
from placings.league.ledger import Ledger, read_head, read_league, record_changes
from placings.league.movers import NOBODY, FirstRatings, movers, with_carried_matches
from placings.league.settings import system_of
from placings.league.sheets.addition import Addition, addition_of, store
from placings.league.sheets.offers import with_offers
from placings.league.sheets.wishes import Wishes
from placings.league.states import Mark, States, final_state, start_in
from placings.log import MatchLog
from placings.log.moments import microseconds
from placings.ratings.names import note_near_misses
from placings.readers.advice.refusal import Refusal
from placings.readers.diagnostics import CurableError, Cure, Diagnostics
from placings.readers.options import Options
from placings.readers.reading import read_with
from placings.readers.schema.headers import key
from placings.readers.sources import rewindable

_LISTED = 12  # unused columns that a note spells out, which fill about a line


class Outcome(NamedTuple):
    """What a sheet does to a league."""

    log: MatchLog  # as it was read
    addition: Addition
    moved: pl.DataFrame  # who moves most
    notes: list[str]


def add_source(path: Address, source: Any, wishes: Wishes) -> pl.DataFrame:
    """Add a log, or what `read` takes, and return who moved most. A refusal offers commands."""
    outcome = _take(path, source, wishes, keep=True)
    for line in outcome.notes:
        note(line)
    return outcome.moved


def preview(path: Address, source: Any, wishes: Wishes) -> Outcome:
    """Do all that `add_source` does, and roll it back."""
    return _take(path, source, wishes, keep=False)


def _take(path: Address, source: Any, wishes: Wishes, keep: bool) -> Outcome:
    if not isinstance(source, MatchLog):
        wishes = _for_league(path, wishes)
    with ExitStack() as stack:
        sheets = list(source) if isinstance(source, list | Iterator) else [source]
        sheets = [rewindable(each, stack) if _is_pipe(each) else each for each in sheets]

        def trial(cure: Cure) -> Addition:
            cured = cure.applied_to(wishes)
            assert isinstance(cured, Wishes)
            with without_notes():
                is_read = isinstance(source, MatchLog) and not cure.columns
                return _try(path, source if is_read else _read(sheets, cured), cured)

        try:
            log = source if isinstance(source, MatchLog) else _read(sheets, wishes)
            with _blaming(source):
                return _add_sheet(path, log, wishes, keep)
        except (CurableError, Refusal) as error:
            raise with_offers(error, wishes, trial) from None


def _is_pipe(source: Any) -> bool:
    """Whether a source can be read only once, so that trials need a copy."""
    return isinstance(source, str) and (source == "-" or Path(source).is_fifo())


@contextmanager
def _blaming(source: Any) -> Iterator[None]:
    """Begin a refusal with the names of the files, if the source is a list of them."""
    try:
        yield
    except PlacingsError as error:
        if isinstance(source, list) and all(isinstance(each, str) for each in source):
            error.args = (f"{', '.join(map(shown, source))}: {error}",)
        raise


def _for_league(path: Address, wishes: Wishes) -> Wishes:
    """A sheet is read in the league's time zone, and with its system's columns."""
    ledger = read_head(path)
    keep = (*model_of(system_of(ledger, path)).extra_columns, *wishes.keep)
    zone = wishes.timezone or ledger.chosen.get("timezone")
    return dataclasses.replace(wishes, keep=keep, timezone=zone, stored=ledger.columns)


def _read(sheets: list[Any], options: Options) -> MatchLog:
    """Also names the columns that are left unused."""
    diagnostics = Diagnostics()
    log = read_with(sheets, options, diagnostics, read_league)
    filters = set(map(key, options.where))
    if unused := [name for name in dict.fromkeys(diagnostics.unused) if key(name) not in filters]:
        note(
            f"Not used: the {'column' if len(unused) == 1 else 'columns'} {some(unused, _LISTED)}. "
            "--column ROLE=HEADER gives one a role, and --keep HEADER stores it as it is."
        )
    return log


class _DoubledError(Exception):
    """Leaves the transaction, so that others can write while new settings are chosen."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence


class _Rated(NamedTuple):
    """The league before a sheet."""

    state: State  # as the list shows it
    mark: Mark | None  # from which an online system can go on


def _try(path: Address, log: MatchLog, wishes: Wishes) -> Addition:
    """Make every check of an addition, and roll back whatever that wrote."""
    with editing(path) as database:
        addition = addition_of(database, path, log, wishes)
        if addition.sheet.results.height and addition.before.engine:
            _log_in_view(addition, addition.before.engine)
        database.rollback()
    return addition


def _add_sheet(path: Address, log: MatchLog, wishes: Wishes, keep: bool) -> Outcome:
    def add(choice: Choice | None) -> Outcome:
        with editing(path) as database:
            addition = addition_of(database, path, log, wishes)
            moved, notes = NOBODY, addition.notes
            if addition.sheet.results.height:
                moved, notes = _store_and_rate(database, addition, choice)
            elif not addition.after.display().equals(addition.before.display()):
                store(database, addition)
                notes.append("Names and countries were brought up to date.")
            if not keep:
                database.rollback()
            return Outcome(log, addition, moved, notes)

    try:
        return add(None)
    except _DoubledError as doubled:
        evidence = doubled.evidence
    return add(choose_again(evidence))


def _store_and_rate(
    database: Database, addition: Addition, choice: Choice | None
) -> tuple[pl.DataFrame, list[str]]:
    """It is rated before the commit, so that a league never holds what it cannot rate."""
    before, after, sheet, _, notes = addition
    assert before.engine
    in_view = _log_in_view(addition, before.engine)
    then = _rated(database, before, before.engine)
    choice = _due_choice(database, addition, then, choice)

    earliest = store(database, addition)
    if choice is not None:
        change = choice.holding_after(_end_of_rated(addition, then.mark, earliest))
        record_changes(database, [change])
        after = after.after([change])
    if not before.length:  # the first match shows how large the teams are, for mu and sigma
        then = _Rated(start_in(database, after), None)

    assert after.engine
    engine, firsts = after.engine, FirstRatings()
    if engine.model.online:
        states, mark = States(database, after, engine), then.mark
        if not (mark and mark.position < earliest and states.rates_like(before, mark.position)):
            mark = states.last()
        now = states.finished(states.replay(mark, watch=firsts.watch))
    else:
        now = final_state(after)
        firsts.of_whole(engine, in_view)
    engine.model.review(now, in_view)

    moved = movers(then.state, now, firsts, after.display())
    if (carried := carried_over(after.for_start(database).initial, now.day)) is not None:
        moved = with_carried_matches(moved, carried)
    return moved, notes + doubts(before, then.state.players["player"], sheet)


def _log_in_view(addition: Addition, engine: Engine) -> MatchLog:
    """The sheet's matches among those that were read beside them, if the system can rate them."""
    log = addition.after.log()
    engine.model.check(log)
    if not addition.before.length:
        for given in log.initial:
            note_near_misses(given.table["player"], log.players["player"])
    return with_bots_anonymous(log, engine.model.offset_columns)


def _rated(database: Database, ledger: Ledger, engine: Engine) -> _Rated:
    if not engine.model.online:
        return _Rated(final_state(ledger), None)
    states = States(database, ledger, engine)
    mark = states.replay(states.last())
    return _Rated(states.finished(mark), mark if mark.position != START else None)


def _due_choice(
    database: Database, addition: Addition, then: _Rated, made: Choice | None
) -> Choice | None:
    """The new settings that come with the sheet, if it doubles the league."""
    before, after = addition.before, addition.after
    if then.state.matches + after.counted.height - before.counted.height < due_at(before):
        return None
    if made is not None:
        return made if made.is_for(before) else None
    if before.length:
        raise _DoubledError(_evidence_with(database, addition))
    return choose_first(after)  # nobody waits for an empty league


def _evidence_with(database: Database, addition: Addition) -> Evidence:
    """The league's matches, with those of a sheet that has not been stored."""
    times = addition.sheet.results["time"].drop_nulls().dt.epoch("us").sort()
    ledger, start = evidence_in(database, before=(times[0], 0) if len(times) else END)
    return Evidence(ledger.after(addition.changes, **addition.sheet._asdict()), start)


def _end_of_rated(addition: Addition, mark: Mark | None, earliest: Position) -> Position:
    """Where new settings begin: after all that has been rated, so that no seen rating moves.

    But a sheet that brings more of the past than the league had moves them all anyway.
    """
    if mark is None:
        return START
    times = addition.sheet.results["time"].dt.epoch("us")
    if (times < mark.position[0]).sum() > mark.state.matches:
        return earliest[0], earliest[1] - 1
    resets = [(microseconds(reset.time), 0) for reset in addition.before.resets]
    return max([mark.position, *resets])
