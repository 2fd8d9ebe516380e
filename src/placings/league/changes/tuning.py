"""A league chooses its settings again whenever its matches have doubled.

Choosing takes seconds, so it is done on a copy of the ledger while others may write to the file.
"""

import math
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

from placings.engine.calibration import calibrate
from placings.engine.calibration.doublings import next_choice
from placings.engine.calibration.sampling import BUDGET
from placings.engine.level import with_list_centred
from placings.engine.settings import learned_by_itself, with_values
from placings.engine.starting.lists import start_of
from placings.engine.state import State
from placings.errors import count, without_notes
from placings.league import index
from placings.league.database import Database
from placings.league.decisions import Change
from placings.league.index import END, START, Position
from placings.league.ledger import Ledger
from placings.league.settings import fixed
from placings.league.states import States
from placings.ratings.system import System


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


def evidence_in(database: Database, before: Position = END) -> Evidence:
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
    """What a service logs of a choice that the league has made by itself."""
    name, matches = change["system"]["name"], count(change["matches"], "match")
    words = f"{name} has fitted its settings to the league's {matches}."
    return f"{words} Earlier results stay rated as they were." if "after" in change else words
