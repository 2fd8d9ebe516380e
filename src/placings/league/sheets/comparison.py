"""Set a sheet's matches beside those of the league that they may be."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

import polars as pl

from placings.league import migration
from placings.league.ledger import ENTRY, Ledger
from placings.league.sheets.sheet import Sheet
from placings.log.differences import Differences, differences
from placings.log.identity import (
    Pairs,
    has_own_id,
    in_other_sections,
    local_date,
    mostly_shared,
    pair_up,
    same_outcome,
)
from placings.log.match import Match, matches_of_tables


class Version(NamedTuple):
    """One version of a match, with its players under the names that they have now."""

    entry: int
    serial: int  # 0 in a sheet
    key: str
    stored: Match  # as it is written down
    match: Match  # as it would be read today, by which it is known


Pair = tuple[Version, Version]  # the league's latest, and the sheet's


class Comparison:
    """Each method pairs some more. A match is in one pair at most."""

    def __init__(self, ledger: Ledger, sheet: Sheet) -> None:
        self._ledger = ledger
        league_side = _near(ledger.results, sheet.results, ledger.timezone, whole="serial")
        sheet_side = _near(sheet.results, league_side, ledger.timezone, whole=ENTRY)
        incoming = _versions(ledger, sheet_side, sheet.rows)
        stored = _versions(ledger, league_side, ledger.rows)
        if migration.began_as_version_1(ledger.changes):
            again = migration.ReadAgain([version.match for version in incoming])
            incoming = [version._replace(match=again(version.match)) for version in incoming]
            stored = [version._replace(match=again(version.match)) for version in stored]
        self.history: dict[int, list[Version]] = defaultdict(list)  # by serial, oldest first
        for version in stored:
            self.history[version.serial].append(version)
        self._unpaired, self._taken = incoming, set[int]()

    def same_matches(self) -> list[Pair]:
        """By the rule of identity. A game with no id is known by its earlier versions too."""
        stored = [
            (serial, version.match)
            for serial, versions in self.history.items()
            for version in reversed(versions)
            if version is versions[-1] or not has_own_id(version.match)
        ]
        incoming = [version.match for version in self._unpaired]
        return self._take(pair_up(stored, incoming, self._ledger.timezone))

    def same_meetings(self) -> list[Pair]:
        """Games with no ids between the same players on the same occasion, with any result."""
        return self._pair_counted(_meeting)

    def look_alikes(self) -> list[Pair]:
        """Other matches, which yet may be the league's own under a wrong result, event or date."""

        def alike(old: Match, new: Match) -> bool:
            if old.time and old.time == new.time and sorted(old.players) == sorted(new.players):
                return True
            if has_own_id(new) and same_outcome(old, new):
                return True
            same_occasion = (old.event, old.time) == (new.event, new.time)
            return same_occasion and not in_other_sections(old, new) and mostly_shared(old, new)

        return self.same_meetings() + self._pair_counted(lambda match: match.id, alike)

    def differences(self, old: Version, new: Version) -> Differences:
        """What only today's readers tell of an old match counts among the additions."""
        found = differences(old.match, new.match, self._ledger.timezone)
        if old.stored is old.match or found.contradictions:
            return found
        as_written = differences(old.stored, new.stored, self._ledger.timezone)
        return found._replace(additions=as_written.contradictions + as_written.additions)

    def _pair_counted(
        self,
        trait: Callable[[Match], Hashable],
        fits: Callable[[Match, Match], bool] = lambda old, new: True,
    ) -> list[Pair]:
        stored = [
            (serial, versions[-1].match)
            for serial, versions in self.history.items()
            if serial not in self._taken and serial not in self._ledger.void
        ]
        pairs = Pairs(stored, [version.match for version in self._unpaired])
        pairs.add(trait, fits)
        return self._take(pairs.numbers)

    def _take(self, serials: dict[int, int]) -> list[Pair]:
        """`serials` has the partner of some of the unpaired, by their index."""
        pairs = [(self.history[serials[at]][-1], self._unpaired[at]) for at in sorted(serials)]
        self._taken.update(serials.values())
        self._unpaired = [new for at, new in enumerate(self._unpaired) if at not in serials]
        return pairs


def _meeting(match: Match) -> Hashable:
    occasion = match.time, match.event, match.round
    if has_own_id(match) or not any(occasion):
        return None
    return occasion, tuple(sorted(match.players))


def _near(results: pl.DataFrame, others: pl.DataFrame, timezone: str, whole: str) -> pl.DataFrame:
    """The results that share an id or a day with `others`, and all with their value of `whole`."""
    days = others.select(local_date(timezone)).to_series()
    same_day = local_date(timezone).is_in(days.implode(), nulls_equal=True)
    same_id = pl.col("match").is_in(others["match"].implode())
    return results.filter((same_day | same_id).any().over(whole))


def _versions(ledger: Ledger, results: pl.DataFrame, rows: pl.DataFrame) -> list[Version]:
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
