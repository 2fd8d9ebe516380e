"""Single results as a league has them, with who entered each at its site."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from placings.league import index
from placings.league.database import Database, entries
from placings.league.database.tables import Entry
from placings.league.decisions import Decisions
from placings.league.entries import ENTERED, match_of
from placings.log.identity import key_of
from placings.log.match import Match


class StoredResult(NamedTuple):
    serial: int
    key: str
    match: Match  # its last version, with the players as they are called now
    is_void: bool
    is_corrected: bool
    entered_at: datetime | None  # None if it came in a sheet or from a program
    entered_by: str | None  # a member's id; None for the keeper


def stored_results(
    database: Database, league: Decisions, serials: Sequence[int]
) -> list[StoredResult]:
    """Those of `serials` that are matches, in that order."""
    versions = versions_of(database, serials)
    return [_stored(league, versions[serial]) for serial in serials if serial in versions]


def versions_of(database: Database, serials: Sequence[int]) -> dict[int, list[Entry]]:
    """By serial, the entries of a match, the earliest first."""
    versions: dict[int, list[Entry]] = {}
    for content in entries(database, "results", sorted(index.of_serials(database, serials))):
        entry = json.loads(content)
        versions.setdefault(entry["serial"], []).append(entry)
    return versions


def _stored(league: Decisions, versions: list[Entry]) -> StoredResult:
    entered, serial = versions[0].get(ENTERED, {}), versions[0]["serial"]
    match = match_of(versions[-1], league.former_names)
    return StoredResult(
        serial=serial,
        key=key_of(match, league.timezone),
        match=match,
        is_void=serial in league.void,
        is_corrected=serial in league.replaced,
        entered_at=datetime.fromisoformat(entered["at"]) if entered else None,
        entered_by=entered.get("by") and league.name_of(entered["by"]),
    )
