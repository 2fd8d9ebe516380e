"""Stored and incoming matches as objects, by which they are compared."""

from typing import NamedTuple

import polars as pl

from placings.errors import some
from placings.league import migration
from placings.league.ledger import ENTRY, Ledger
from placings.log.match import Match, matches_of_tables


class Version(NamedTuple):
    """One version of a match, with its players under the names that they have now."""

    entry: int
    serial: int  # 0 in a sheet
    key: str
    stored: Match  # as it is written down
    match: Match  # as it would be read today, by which it is known


Pair = tuple[Version, Version]  # the league's latest, and the sheet's


def versions_of(ledger: Ledger, results: pl.DataFrame, rows: pl.DataFrame) -> list[Version]:
    if results.is_empty():
        return []
    matches = matches_of_tables(results, rows.join(results, on=ENTRY, how="semi"), ENTRY)
    serials = results["serial"] if "serial" in results else [0] * results.height
    versions = []
    for entry, serial, key, match in zip(
        results[ENTRY], serials, results["key"], matches, strict=True
    ):
        match = match.renamed(ledger.former_names)
        versions.append(Version(entry, serial, key, match, migration.with_sections_filled(match)))
    return versions


def in_words(match: Match) -> str:
    """The sides in their finishing order: `'ana' and 'cy' against 'bo'`."""
    sides = [" and ".join(map(repr, members)) for _, members in match.result()]
    return some(sides, between=" against ")
