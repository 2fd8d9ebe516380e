"""A league's settings: chosen again whenever its matches have doubled, or by `league tune`.

Choosing takes seconds, so it is done on a copy of the ledger while others may write to the file.
"""

import math
import sqlite3
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from placings.engine import model_of
from placings.engine.calibration import calibrate
from placings.engine.calibration.doublings import next_choice
from placings.engine.calibration.sampling import BUDGET
from placings.engine.level import with_list_centred
from placings.engine.settings import learned_by_itself, with_values
from placings.engine.starting import start_of
from placings.engine.state import State
from placings.engine.stored import restore
from placings.errors import PlacingsError, count, note, without_notes
from placings.files import PathLike
from placings.league import index
from placings.league.checks import check_fit
from placings.league.database import transaction
from placings.league.editing import editing
from placings.league.index import END, START, Position
from placings.league.ledger import Change, Ledger, record_changes
from placings.league.movers import FirstRatings, movers
from placings.league.settings import fixed, reopened, system_of
from placings.league.starting import check_scale
from placings.league.states import States, final_state
from placings.ratings.system import System
from placings.systems.registry import parse_system

_SHOWN = 10  # players who moved, as many as `league add` prints
_NOTICEABLE = 0.05  # points; a smaller change is printed as 0.0


class Choice(NamedTuple):
    """New settings, which have yet to be stored."""

    change: Change  # under which they would hold for every match
    replaces: Change  # the one that had settled the system when they were chosen

    def is_for(self, ledger: Ledger) -> bool:
        """False if another program has changed the settings meanwhile."""
        return ledger.settled == self.replaces

    def holding_after(self, position: Position) -> Change:
        """The change under which they hold only for the matches after `position`."""
        return self.change if position == START else self.change | {"after": position}


def due_at(ledger: Ledger) -> float:
    """How many matches the league has when it next chooses its settings; or infinity."""
    if ledger.engine is None or not learned_by_itself(ledger.engine.system):
        return math.inf
    return next_choice(ledger.settled.get("matches", 0))


class Evidence(NamedTuple):
    """What settings are chosen on."""

    ledger: Ledger  # with the matches that follow `start`
    start: State


def evidence_in(database: sqlite3.Connection, before: Position = END) -> Evidence:
    """All of a league's matches; or if it is large, those after a saved state `before` a position.

    Calibration would score only the last matches of a large league anyway. The state spares
    reading the rest, so the memory that a choice takes does not grow with the league.
    """
    ledger = Ledger.read(database, [])
    assert ledger.engine
    scored = [match.position for match in index.latest(database, BUDGET)[:1]]
    mark = States(database, ledger, ledger.engine).last(before=min([before, *scored]))
    matches = index.following(database, mark.position, END, math.inf)
    ledger = ledger.holding(database, [match.entry for match in matches])
    return Evidence(ledger, replace(mark.state, shown=None))


def choose_again(evidence: Evidence, executor: Executor | None = None) -> Choice:
    """Choose the settings that nobody gave. The level stays, since it has been seen."""
    ledger, start = evidence
    assert ledger.engine
    level = ledger.engine.model.level_setting
    names = [name for name in learned_by_itself(ledger.engine.system) if name != level]
    untuned, log = with_values(ledger.engine.system, dict.fromkeys(names)), ledger.log()
    with without_notes():
        tuned = calibrate(untuned, names, log, start, executor)
    given, matches = ledger.settled["system"]["given"], start.matches + len(log)
    return Choice(settling("retune", tuned, given, matches), ledger.settled)


def choose_first(ledger: Ledger) -> Choice:
    """Choose them on the matches of a first import, and centre the list, just as `fit` does."""
    assert ledger.engine
    names = learned_by_itself(ledger.engine.system)
    untuned, log = with_values(ledger.engine.system, dict.fromkeys(names)), ledger.log()
    with without_notes():
        tuned = calibrate(untuned, names, log, start_of(untuned, log.initial))
    if ledger.engine.model.level_setting in names and not log.initial:
        tuned = with_list_centred(tuned, log)
    given = ledger.settled["system"]["given"]
    return Choice(settling("retune", tuned, given, len(log)), ledger.settled)


def settling(action: str, system: System, given: list[str], matches: int) -> Change:
    """The change that stores `system`, of whose settings the keeper gave only those `given`."""
    return {"action": action, "system": fixed(system) | {"given": given}, "matches": matches}


def announcement(change: Change) -> str:
    """What the keeper is told of a choice that the league has made by itself."""
    name, matches = change["system"]["name"], count(change["matches"], "match")
    words = f"{name} has fitted its settings to the league's {matches}."
    return f"{words} Earlier results stay rated as they were." if "after" in change else words


def tune_anew(path: PathLike, system: str | System | None, threads: int | None) -> System:
    """`League.tune`."""
    from placings.evaluation.tuning import tune

    with transaction(path) as database:
        ledger = Ledger.read(database)
    if ledger.counted.is_empty():
        raise PlacingsError(f"{path}: this league has no matches. Add some first.")
    asked = reopened(system_of(ledger, path)) if system is None else parse_system(system)
    log, given = ledger.log(), fixed(asked)["given"]
    try:
        check_scale(asked, log.initial)
    except PlacingsError as error:
        raise PlacingsError(f"{path} is unchanged. {error}") from None
    change = settling("tune", tune(log, asked, threads=threads), given, len(log))
    with editing(path) as database:
        check_fit(asked, Ledger.read(database).log())
        record_changes(database, [change])

    tuned: System = restore(change["system"])
    if ledger.engine and ledger.engine.system.key == tuned.key:  # and so has the same scale
        with without_notes():
            moved = _moved_most(ledger, ledger.after([change]))
        note(moved)
    if ledger.tiers and not model_of(tuned).online:
        note(f"{tuned.key} has no shown ratings, so the league's tiers are not in use.")
    elif ledger.tiers:
        note("Ratings may have shifted. See that the tiers' thresholds still suit them.")
    return tuned


def _moved_most(before: Ledger, after: Ledger) -> str:
    """In words, what rating the past anew has done to the list."""
    moved = movers(final_state(before), final_state(after), FirstRatings(), after.display())
    moved = moved.filter(pl.col("change").abs() >= _NOTICEABLE)
    if moved.is_empty():
        return "The past was rated anew, and nobody has moved."
    rows = moved.select(pl.coalesce("^name$", "player"), "change", "rating")[:_SHOWN].rows()
    listed = ", ".join(f"{name} {change:+.1f} to {rating:.1f}" for name, change, rating in rows)
    return f"The past was rated anew, which moved {count(moved.height, 'player')}. Most: {listed}."
