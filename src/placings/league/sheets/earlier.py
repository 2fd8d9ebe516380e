"""What a league knows of its earlier sheets, and which of them have come again with dates.

A sheet that was added with `--date` may gain dates of its own, or have them in a column that was
not read then. Its matches then have other keys, and must not count twice.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Hashable
from typing import NamedTuple

import polars as pl

from placings.league import index
from placings.league.database import Database
from placings.league.ledger import ENTRY, Ledger
from placings.league.sheets.sheet import Sheet
from placings.league.sheets.versions import Pair, versions_of
from placings.log.identity import Pairs, has_own_id
from placings.log.match import Match
from placings.log.moments import DAY
from placings.readers.matches.rematches import MOSTLY

# The date that a sheet was given may be a month before its first match, as the month's first day
# is. A judgement: the results of one or two games come again too often to look back for them.
_EARLIER_BY = 31 * DAY
_FEW = 2


class Added(NamedTuple):
    """The entries that one sheet brought. A match's serial is the number of its first entry."""

    first: int
    results: int
    matches: int  # those of the results that were new, and replaced none
    is_whole: bool  # whether they are all the matches of the sheet
    date_was_given: bool  # or may have been, where the league has no record of that

    @property
    def serials(self) -> range:
        return range(self.first, self.first + self.matches)


class Suspects(NamedTuple):
    """What was found out about the earlier sheets before their matches were read."""

    undated: list[range]  # the serials of each that may be the new sheet without its times
    last: list[range]  # of those that it may extend, though it was given another date or event
    unrelated: Collection[Added]  # of these, only a few games were read, which are alike by chance


class EarlierSheets:
    """A league's sheets in the order of adding."""

    def __init__(self, ledger: Ledger) -> None:
        self.each: list[Added] = []
        first = 1
        for change in ledger.changes:
            if results := change.get("results"):
                sheet = change.get("sheet", {})
                first = sheet.get("first", first)
                is_whole = sheet.get("matches") == results
                date_was_given = sheet.get("date_given", True)
                self.each.append(Added(first, results, results, is_whole, date_was_given))
                first += results
            elif change["action"] == "replace":
                self.each[-1] = self.each[-1]._replace(matches=self.each[-1].matches - 1)
        self._firsts = [added.first for added in self.each]

    def of(self, serial: int) -> Added:
        """The sheet that brought a match. A posted match is on its own."""
        at = bisect_right(self._firsts, serial) - 1
        if at >= 0 and serial in self.each[at].serials:
            return self.each[at]
        return Added(serial, 1, 1, is_whole=True, date_was_given=False)


def record_of_sheet(ledger: Ledger, sheet: Sheet, date_given: bool) -> dict[str, int | bool]:
    """What `EarlierSheets` will need to know of a sheet that is now added."""
    return {"first": ledger.length + 1, "matches": sheet.results.height, "date_given": date_given}


def perhaps_undated(database: Database, league: Ledger, sheet: Sheet) -> list[range]:
    """The serials of each earlier sheet that may be `sheet` without the times that it has."""
    start = sheet.results["time"].dt.epoch("us").min()
    assert isinstance(start, int)
    suspects = [
        range(added.first, added.first + added.results)
        for added in EarlierSheets(league).each
        if added.date_was_given and MOSTLY * added.results < sheet.results.height
    ]
    times = index.first_times(database, (end for each in suspects for end in (each[0], each[-1])))
    return [
        serials
        for serials in suspects
        if (time := times.get(serials[0])) == times.get(serials[-1])
        and time is not None
        and time > start - (_EARLIER_BY if len(serials) > _FEW else DAY)
    ]


def last_sheets(league: Ledger, sheet: Sheet) -> list[range]:
    """The serials of each of the last sheets, as many as `sheet` is long enough to hold."""
    found, room = [], sheet.results.height + len(league.void)
    for added in reversed(EarlierSheets(league).each):
        room -= added.matches
        if room < 0:
            break
        found.append(added.serials)
    return found[::-1]


def now_dated(
    ledger: Ledger, sheet: Sheet, new: list[int], suspects: list[range], known: Collection[int]
) -> list[Pair]:
    """Pair the sheet's `new` entries with the matches of those `suspects` that they mostly hold.

    `known` are the serials that the sheet has under their own keys.
    """
    earlier, settled = EarlierSheets(ledger), {*known, *ledger.void}
    serials = [serial for each in suspects for serial in each if serial not in settled]
    if not (new and serials):
        return []
    results = ledger.latest.filter(pl.col("serial").is_in(serials), pl.col("time").is_not_null())
    stored = {each.serial: each for each in versions_of(ledger, results, ledger.rows)}
    by_sheet = defaultdict(list)
    for serial, version in stored.items():
        by_sheet[earlier.of(serial)].append((serial, version.match))
    incoming = versions_of(ledger, sheet.results.filter(pl.col(ENTRY).is_in(new)), sheet.rows)
    found: list[Pair] = []
    for added, matches in by_sheet.items():
        pairs = Pairs(matches, [version.match for version in incoming])
        pairs.add(_without_time)
        # Those that are not among `matches` are void, or were played on the date that was given.
        if added.results - len(matches) + len(pairs.numbers) > MOSTLY * added.results:
            found += [(stored[serial], incoming[at]) for at, serial in pairs.numbers.items()]
            incoming = [each for at, each in enumerate(incoming) if at not in pairs.numbers]
    return found


def _without_time(match: Match) -> Hashable:
    return has_own_id(match) and match.id, match.event, match.round, match.result()
