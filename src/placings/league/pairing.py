"""Find each match of a sheet among the league's, even where its id has changed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

import polars as pl

from placings.league.sheet import Sheet
from placings.league.versions import Version, further_columns, versions
from placings.readers.league import Ledger

Pair = tuple[Version, Version]  # the league's, and the sheet's
Trait = Callable[[Version], Hashable]  # None where a match does not have it


class Pairing:
    """Each method pairs some more. A match is in one pair at most."""

    def __init__(self, ledger: Ledger, sheet: Sheet) -> None:
        shared = (
            pl.col(name).is_in(sheet.results[name].implode(), nulls_equal=True)
            for name in ("key", "match", "time")
        )
        near = ledger.results.filter(pl.any_horizontal(shared).any().over("serial"))
        further = further_columns(sheet.rows)
        stored = versions(ledger, near, ledger.rows, further)
        self.history = _grouped(stored, lambda version: version.serial)
        self.unpaired = versions(ledger, sheet.results, sheet.rows, further)
        self._latest = [found[-1] for found in self.history.values()]
        self._counted = [old for old in self._latest if old.serial not in ledger.void]
        self._taken: set[int] = set()

    def same_matches(self) -> list[Pair]:
        """Those with one key. An id made from content may be from before a correction or merge."""
        pairs = self._pair(self._latest, _key)
        unnumbered = [old for past in self.history.values() for old in past if not old.numbered]
        pairs += self._pair(unnumbered, _key)
        # Spelled alike, they would have one id, unless they differ in their moves.
        return pairs + self._pair(unnumbered, _game, lambda old, new: old.written != new.written)

    def same_meetings(self) -> list[Pair]:
        """Games without ids between the same players on the same occasion."""
        return self._pair(self._counted, _meeting)

    def look_alikes(self) -> list[Pair]:
        """Matches that may be the league's own under a corrected result, event or date."""
        traits = (_meeting, _id_and_time, _id_and_result)
        return [pair for trait in traits for pair in self._pair(self._counted, trait)]

    def _pair(
        self,
        stored: list[Version],
        trait: Trait,
        fits: Callable[[Version, Version], bool] = lambda old, new: True,
    ) -> list[Pair]:
        if not (stored and self.unpaired):
            return []
        waiting = _grouped(
            (old for old in reversed(stored) if old.serial not in self._taken), trait
        )
        waiting.pop(None, None)
        pairs, unpaired = [], []
        for new in self.unpaired:
            candidates = waiting.get(trait(new))
            while candidates and candidates[-1].serial in self._taken:
                candidates.pop()
            if candidates and fits(candidates[-1], new):
                self._taken.add(candidates[-1].serial)
                pairs.append((candidates.pop(), new))
            else:
                unpaired.append(new)
        self.unpaired = unpaired
        return pairs


def _key(match: Version) -> Hashable:
    return match.key


def _game(match: Version) -> Hashable:
    return None if match.numbered else (match.round, match.content)


def _meeting(match: Version) -> Hashable:
    occasion = match.time, match.event, match.round
    return (occasion, match.players) if any(occasion) and not match.numbered else None


def _id_and_time(match: Version) -> Hashable:
    return (match.match, match.time, match.players) if match.time else None


def _id_and_result(match: Version) -> Hashable:
    return (match.match, match.result) if match.numbered else None


def _grouped(matches: Iterable[Version], trait: Trait) -> dict[Hashable, list[Version]]:
    groups = defaultdict(list)
    for match in matches:
        groups[trait(match)].append(match)
    return groups
