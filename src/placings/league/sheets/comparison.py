"""Set a sheet's matches beside those of the league that they may be."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from functools import partial

import polars as pl

from placings.league import migration
from placings.league.ledger import ENTRY, Ledger
from placings.league.sheets.earlier import Added
from placings.league.sheets.entered import evening_of_entry, pair_with_entered
from placings.league.sheets.former_zones import as_once_read, was_read_in_former_zone
from placings.league.sheets.rematches import Answers, is_vague, known_games, may_be_rematches
from placings.league.sheets.sheet import Sheet
from placings.league.sheets.versions import Pair, Version, versions_of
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
from placings.log.match import Match


class Comparison:
    """Each method pairs some more. A match is in one pair at most."""

    def __init__(self, ledger: Ledger, sheet: Sheet) -> None:
        self._ledger, self._size = ledger, sheet.results.height
        once_read = as_once_read(sheet.results["time"], ledger)
        every_reading = pl.concat([sheet.results, *map(sheet.results.with_columns, once_read)])
        league_side = _near(ledger.results, every_reading, ledger.timezone, whole="serial")
        near = _near(every_reading, league_side, ledger.timezone, whole=ENTRY)
        sheet_side = sheet.results.join(near, on=ENTRY, how="semi", maintain_order="left")
        incoming = versions_of(ledger, sheet_side, sheet.rows)
        stored = versions_of(ledger, league_side, ledger.rows)
        if migration.began_as_version_1(ledger.changes):
            again = migration.ReadAgain([version.match for version in incoming])
            incoming = [version._replace(match=again(version.match)) for version in incoming]
            stored = [version._replace(match=again(version.match)) for version in stored]
        self.history: dict[int, list[Version]] = defaultdict(list)  # by serial, oldest first
        for version in stored:
            self.history[version.serial].append(version)
        self._unpaired, self._taken = incoming, set[int]()
        self.rematches: list[Version] = []  # new, though the league has their players and results
        self.entered: list[
            Pair
        ] = []  # results from the site's form, which the sheet has or may have

    def same_matches(self, answers: Answers, unrelated: Collection[Added]) -> list[Pair]:
        """By the rule of identity. A game with no id is known by its earlier versions too."""
        stored = [
            (serial, version.match)
            for serial, versions in self.history.items()
            for version in reversed(versions)
            if version is versions[-1] or not has_own_id(version.match)
        ]
        incoming, zone = self._unpaired, self._ledger.timezone
        serials = pair_up(stored, [version.match for version in incoming], zone)
        # Games that were entered are not stored again, so no earlier sheet seems to have had them.
        entered = self._entered(serials, answers)
        games = {
            at: new
            for at, new in enumerate(incoming)
            if is_vague(new.match, answers, zone) and at not in entered
        }
        alike = {at: serials.pop(at) for at in games if at in serials}
        if alike:
            taken = set(serials.values())
            free = {serial: each for serial, each in self.history.items() if serial not in taken}
            serials |= known_games(self._ledger, free, games, alike, answers, unrelated)
            entered = self._entered(serials, answers)  # a rematch may have been entered too
        self.entered = self._pairs(entered)
        self.rematches = [games[at] for at in alike if at not in serials and at not in entered]
        pairs = self._pairs(serials)
        self._take(serials | entered)
        settled = {version.entry for version in self.rematches}
        self._unpaired = [new for new in self._unpaired if new.entry not in settled]
        return pairs + self._read_in_former_zones()

    def _read_in_former_zones(self) -> list[Pair]:
        if not self._ledger.former_zones:
            return []
        is_same = partial(was_read_in_former_zone, league=self._ledger)
        return self._pair_counted(lambda match: tuple(sorted(match.players)), is_same)

    def _entered(self, serials: dict[int, int], answers: Answers) -> dict[int, int]:
        """Like `serials`, for the games that are not among them and were entered at the site."""
        taken = set(serials.values())
        stored = [each[-1] for serial, each in self.history.items() if serial not in taken]
        games = {at: new.match for at, new in enumerate(self._unpaired) if at not in serials}
        sure, doubtful = pair_with_entered(stored, self._ledger.void, games, self._ledger.timezone)
        if "repeats" not in answers.allow:
            return sure | doubtful
        # The option may be the answer about other games, unless the sheet has no others.
        are_on_their_own = len(sure) == self._size and may_be_rematches(len(sure), self._size)
        return {} if are_on_their_own else sure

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

    def with_a_name_corrected(self) -> list[Pair]:
        """Games with no ids on the same occasion, some of whose players are the same."""
        return self._pair_counted(_occasion, lambda old, new: bool({*old.players} & {*new.players}))

    def differences(self, old: Version, new: Version) -> Differences:
        """What only its migration tells of a stored match counts among the additions."""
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

    def _pairs(self, serials: dict[int, int]) -> list[Pair]:
        """`serials` has the partner of some of the unpaired, by their index."""
        return [(self.history[serials[at]][-1], self._unpaired[at]) for at in sorted(serials)]

    def _take(self, serials: dict[int, int]) -> list[Pair]:
        pairs = self._pairs(serials)
        self._taken.update(serials.values())
        self._unpaired = [new for at, new in enumerate(self._unpaired) if at not in serials]
        return pairs


def _occasion(match: Match) -> Hashable:
    occasion = match.time, match.event, match.round
    return None if has_own_id(match) or not any(occasion) else occasion


def _meeting(match: Match) -> Hashable:
    occasion = _occasion(match)
    return None if occasion is None else (occasion, tuple(sorted(match.players)))


def _near(results: pl.DataFrame, others: pl.DataFrame, timezone: str, whole: str) -> pl.DataFrame:
    """The results that share an id or a day with `others`, and all with their value of `whole`."""
    day, evening = local_date(timezone), evening_of_entry(timezone)
    days = pl.concat([others.select(each).to_series() for each in (day, evening.drop_nulls())])
    same_day = day.is_in(days.implode(), nulls_equal=True)
    same_day |= evening.is_in(days.implode()).fill_null(False)
    same_id = pl.col("match").is_in(others["match"].implode())
    return results.filter((same_day | same_id).any().over(whole))
