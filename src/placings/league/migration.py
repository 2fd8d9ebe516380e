"""Read what earlier releases stored in a league, whose entries are never written again.

Version 2 lacks the tables `lists`, `answers` and `history`, and the actions `retune`, `initial`,
`publish`, `forget` and `invite`. Version 1 also lacks `matches` and `states`, and the actions
`set`, `season` and `tiers`.

Reading leaves a file at its version. Its first change adds the tables in the same transaction, so
even after a crash it is wholly of one version: see `index.migrate`.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from placings.log.build import KEPT
from placings.log.cells import label
from placings.log.handicaps import KOMI, TERMS
from placings.log.identity import SECTIONS
from placings.log.match import Match
from placings.ratings.saved import earlier_model
from placings.readers.formats.pgn import NO_NAME
from placings.readers.schema.further import other_name
from placings.readers.values.text import as_text

# Version 1 had no such roles, and stored these among a sheet's further columns of numbers.
# Version 2 could store a season or division there too, beside the role.
ONCE_COLUMNS = (*SECTIONS, "penalty")
# The settings of royale and hindsight whose tuned values mean something else since 0.3.0.
_REDEFINED = ("deviation", "lobby", "mates", "growth", "growth_matches", "places")


def began_as_version_1(changes: Sequence[Mapping[str, Any]]) -> bool:
    return "set" not in changes[0]


def with_roles_filled(table: pl.DataFrame) -> pl.DataFrame:
    """Where some rows of a log have one of `ONCE_COLUMNS` as a role, give the others theirs."""
    for role in ONCE_COLUMNS:
        column = KEPT + role
        if column not in table or role not in table or not table[role].count():
            continue
        if role == "penalty":
            points = table[column].cast(pl.Float64, strict=False).abs()
            table = table.with_columns(table[role].fill_null(points))
        else:
            table = table.with_columns(table[role].fill_null(as_text(table[column]))).drop(column)
    return table


def with_further_terms_apart(table: pl.DataFrame, of_system: Sequence[str]) -> pl.DataFrame:
    """Keep a further column `handicap` or `komi` from being taken for the role of that name.

    It is a golfer's, or was stored before there were such roles. Beside the roles, it is called as
    the readers would call it, unless the league's system names it.
    """
    has_roles = KOMI in table and table[KOMI].count() > 0
    for name in TERMS:
        if name in table:
            hidden = has_roles and name not in of_system
            table = table.rename({name: other_name(name, table.columns) if hidden else KEPT + name})
    return table


def with_sections_filled(match: Match) -> Match:
    """`match` with a season or division that it has only as a column."""
    sections = {
        name: label(match.columns[name][0])
        for name in SECTIONS
        if name in match.columns and getattr(match, name) is None
    }
    return match._replace(**sections) if sections else match  # type: ignore[arg-type]


class ReadAgain:
    """Tells what today's readers make of a game that version 1 read, so that it is known again."""

    def __init__(self, sheet: Sequence[Match]) -> None:
        self._events = {(match.id, match.time): match.event for match in sheet}

    def __call__(self, match: Match) -> Match:
        # A PGN file's NN was a player, and a RIF file's tournaments went by their numbers.
        match = match.renamed({name: "" for name in match.players if re.match(NO_NAME, name)})
        name = self._events.get((match.id, match.time))
        if match.time and (match.event or "").isdigit() and name and not name.isdigit():
            return match._replace(event=name)
        return match


def with_todays_model(changes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """With an `upgrade` as a change of the system, and a `pending` one where none is recorded.

    It is stored under a key of its own, so that a release that is still running passes it over.
    """
    changes = [
        each | {"system": each["upgraded"]} if "upgraded" in each else each for each in changes
    ]
    settled = next(change for change in reversed(changes) if "system" in change)
    system = settled["system"]
    if not earlier_model.is_earlier(system):
        return changes
    tuned = settled["action"] == "tune"
    forgotten = {*(_REDEFINED if tuned else system["settings"])} - {*system["given"]}
    upgraded = earlier_model.todays_system(system, forgotten)
    detail = "The model was corrected, so the list was worked out anew from all the results."
    if dropped := [name for name in system["given"] if name not in upgraded["given"]]:
        detail += f" Gone from its settings: {', '.join(dropped)}."
    upgrade = {"action": "upgrade", "key": system["name"], "detail": detail, "upgraded": upgraded}
    return [*changes, {"action": "upgrade", "system": upgraded, "pending": upgrade}]
