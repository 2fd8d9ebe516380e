"""Decide, for each match of a sheet, whether it is new, known, or a correction."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

import polars as pl

from placings.errors import PlacingsError, count
from placings.league.sheet import Sheet, chosen
from placings.league.versions import Version, differences, versions
from placings.readers.league import ENTRY, Change, Ledger

Pair = tuple[Version, Version]  # the league's, and the sheet's
_ALWAYS_COMPARED = ("player", "rank", "team", "home", "kills", "damage", "score")


@dataclass
class Intake:
    """A sheet's matches, by what becomes of them."""

    new: list[Version] = field(default_factory=list)
    replaced: list[Pair] = field(default_factory=list)
    known: list[Version] = field(default_factory=list)
    void: list[Version] = field(default_factory=list)  # known, and they stay void
    outdated: list[Version] = field(default_factory=list)  # known, and since corrected
    doubtful: list[Pair] = field(default_factory=list)  # of the new: perhaps the league's again

    def entries(self, ledger: Ledger, sheet: Sheet) -> tuple[Sheet, list[Change]]:
        """The part of `sheet` that is to be stored, and the changes that record it."""
        serials = {new.entry: n for n, new in enumerate(self.new, ledger.latest.height + 1)}
        serials |= {new.entry: old.serial for old, new in self.replaced}
        sheet = chosen(sheet, serials, ledger.results.height + 1)
        unseen = sheet.players.join(
            ledger.players, sheet.players.columns, "anti", nulls_equal=True, maintain_order="left"
        )
        added = {"action": "add", "results": len(serials), "columns": sheet.columns}
        replaced = (
            {"action": "replace", "serial": old.serial, "key": old.key}
            | {"detail": differences(old, new)}
            for old, new in self.replaced
        )
        return sheet._replace(players=unseen), [added, *replaced]

    def notes(self, ledger: Ledger) -> list[str]:
        """What the keeper should hear."""
        known = len(self.known) + len(self.void) + len(self.outdated)
        told = [f"Added {count(len(self.new), 'match')}"]
        told += [f"replaced {_listed(old for old, _ in self.replaced)}"] if self.replaced else []
        told += [f"{known:,} already in the league"] if known else []
        notes = ["; ".join(told) + "."]
        if back := [old for old, _ in self.replaced if old.serial in ledger.void]:
            notes.append(f"No longer void, now that the result is replaced: {_listed(back)}.")
        if self.void:
            notes.append(f"Still void: {_listed(self.void)}. `league void --undo` brings one back.")
        if self.outdated:
            notes.append(
                f"Corrected since, and the correction stands: {_listed(self.outdated)}. "
                "Add with --replace to go back to this result."
            )
        if self.doubtful:
            old, new = self.doubtful[0]
            others = len(self.doubtful) - 1
            notes.append(
                f"{new.key!r} was added, and looks like {old.key!r} again"
                + (f" (as with {others:,} more)" if others else "")
                + ". If they are one match, void the wrong one."
            )
        if any(not (match.numbered or match.time or match.event) for match in self.known):
            notes.append(
                "With no id, date or event, a game counts as known if the league has the same "
                "result. If these are new games, add them with --date or --event."
            )
        return notes


def sort_out(ledger: Ledger, sheet: Sheet, replace: bool) -> Intake:
    """What becomes of each match of `sheet`. Other content is refused, unless `replace`."""
    stored, offered = _comparable(ledger, sheet)
    history = _grouped(stored, lambda version: version.serial)
    latest = [found[-1] for found in history.values()]
    intake, conflicts = Intake(), []
    pairs, latest, offered = _paired(latest, offered, lambda version: version.key)
    # An id made from content changes with a correction, and with the spelling of a name.
    unclaimed = [old for last in latest for old in history[last.serial] if not old.numbered]
    for trait in (lambda version: version.key, _content_if_unnumbered):
        more, unclaimed, offered = _paired(unclaimed, offered, trait)
        pairs += more
    claimed = {old.serial for old, _ in pairs}
    latest = [old for old in latest if old.serial not in claimed]

    for old, new in pairs:
        *earlier, last = history[old.serial]
        if new.content == last.content:
            (intake.void if last.serial in ledger.void else intake.known).append(last)
        elif replace:
            intake.replaced.append((last, new))
        elif any(new.content == version.content for version in earlier):
            intake.outdated.append(last)
        else:
            conflicts.append((last, new))
    if conflicts:
        raise _refusal(conflicts)

    latest = [old for old in latest if old.serial not in ledger.void]
    if replace:
        more, latest, offered = _paired(latest, offered, _meeting_if_unnumbered)
        intake.replaced += more
    intake.new = offered
    for trait in (_meeting_if_unnumbered, _meeting_and_id, _result_and_id):
        more, latest, offered = _paired(latest, offered, trait)
        intake.doubtful += more
    return intake


def _comparable(ledger: Ledger, sheet: Sheet) -> tuple[list[Version], list[Version]]:
    """The versions of the league's matches that could be in the sheet, and the sheet's."""
    shared = (
        pl.col(name).is_in(sheet.results[name].implode(), nulls_equal=True)
        for name in ("key", "match", "time")
    )
    near = ledger.results.filter(pl.any_horizontal(shared).any().over("serial"))
    # A further column that the sheet lacks is no reason to call the result another.
    columns = list(dict.fromkeys([*_ALWAYS_COMPARED, *sheet.rows.drop(ENTRY).columns]))
    return (
        versions(near, ledger.renamed(ledger.rows), columns),
        versions(sheet.results, ledger.renamed(sheet.rows), columns),
    )


def _content_if_unnumbered(version: Version) -> Hashable:
    return None if version.numbered else version.content


def _meeting_if_unnumbered(version: Version) -> Hashable:
    if version.numbered or not (version.time or version.event):
        return None
    return version.time, version.event, version.players


def _meeting_and_id(version: Version) -> Hashable:
    return version.time and (version.time, version.match, version.players)


def _result_and_id(version: Version) -> Hashable:
    return (version.match, version.rows) if version.numbered else None


def _grouped(
    matches: Iterable[Version], trait: Callable[[Version], Hashable]
) -> dict[Hashable, list[Version]]:
    groups = defaultdict(list)
    for match in matches:
        groups[trait(match)].append(match)
    return groups


def _paired(
    stored: list[Version], offered: list[Version], trait: Callable[[Version], Hashable]
) -> tuple[list[Pair], list[Version], list[Version]]:
    """Pairs that share a trait other than None, each match in one at most; and those left over."""
    if not stored:
        return [], stored, offered
    waiting = _grouped(reversed(stored), trait)
    waiting.pop(None, None)
    pairs, unpaired, taken = [], [], set()
    for new in offered:
        candidates = waiting.get(trait(new))
        while candidates and candidates[-1].serial in taken:
            candidates.pop()
        if candidates:
            taken.add(candidates[-1].serial)
            pairs.append((candidates.pop(), new))
        else:
            unpaired.append(new)
    return pairs, [old for old in stored if old.serial not in taken], unpaired


def _listed(matches: Iterable[Version]) -> str:
    keys = [repr(match.key) for match in matches]
    return ", ".join(keys[:5]) + (f" and {len(keys) - 5:,} more" if len(keys) > 5 else "")


def _refusal(conflicts: Sequence[Pair]) -> PlacingsError:
    old, new = conflicts[0]
    others = f" So with {_listed(old for old, _ in conflicts[1:])}." if conflicts[1:] else ""
    if new.event:
        apart = "another id or event"
    else:
        apart = "another id, or use --event NAME" + ("" if new.time else " or --date DATE")
    return PlacingsError(
        f"Match {old.key!r} is in the league with other content ({differences(old, new)}).{others} "
        f"To correct it, add with --replace. If it is another match, give it {apart}."
    )
