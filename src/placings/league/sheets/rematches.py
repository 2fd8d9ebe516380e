"""Tell which of a sheet's games with no id the league has had already, and which are rematches.

`readers/matches/rematches.py` has the rule. Here the earlier sheets are the league's additions.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from datetime import time
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from placings.errors import count
from placings.league.ledger import Ledger
from placings.league.sheets.earlier import Added, EarlierSheets
from placings.league.sheets.sheet import Sheet
from placings.league.sheets.versions import Pair, Version, in_words, versions_of
from placings.log.identity import made_up_parts
from placings.log.match import Match
from placings.readers.diagnostics import CurableError
from placings.readers.matches.copies import REMATCHES, SAME_GAMES
from placings.readers.matches.rematches import Copies, Games, Occasion, find_copies, look_alikes

# Judgements of how many games never come again in the same order, as a whole sheet or at its end.
_PLAINLY_THE_SAME = 8
_PLAINLY_EXTENDED = 3


class Answers(NamedTuple):
    """What the keeper and the sheet say about games that look like the league's."""

    replace: bool
    allow: Collection[str]
    has_own_times: bool  # and not one that `--date` gave to all
    may_have_moves: bool  # then a game of the same day with the same id is likely to be a copy


def is_vague(match: Match, answers: Answers, timezone: str) -> bool:
    """Whether a rematch would look just like this match of a sheet."""
    if not _content(match) or match.time is None:
        return bool(_content(match))
    is_bare_date = match.time.astimezone(ZoneInfo(timezone)).time() == time.min
    return not match.round and (is_bare_date or not answers.has_own_times)


def may_be_rematches(known: int, games: int) -> bool:
    """Whether `--allow repeats` overrules that so many of a sheet's games seem to be known.

    A growing sheet or folder may need that option each week to be read, and must not count twice.
    """
    return known < (_PLAINLY_THE_SAME if known == games else _PLAINLY_EXTENDED)


def known_games(
    ledger: Ledger,
    history: Mapping[int, Sequence[Version]],
    games: Mapping[int, Version],
    alike: Mapping[int, int],
    answers: Answers,
    unrelated: Collection[Added],
) -> Copies:
    """The serial of each of `games` that is a copy. Refuses a sheet of which that cannot be told.

    `alike` has the serial of a stored game with the same content, for those that have one.
    """
    contents = {_content(game.match) for game in games.values()}
    stored = {}
    for serial, versions in history.items():
        # A sheet may be from before a correction, and may have lost a game that was voided.
        held = [each.match for each in versions if _content(each.match) in contents]
        if held or serial in alike.values() or serial not in ledger.void:
            stored[serial] = held[-1] if held else versions[-1].match
    sheets, by_sheet = EarlierSheets(ledger), defaultdict(list)
    for serial, match in sorted(stored.items()):
        if _content(match) and not (match.time and match.round):
            by_sheet[sheets.of(serial)].append((serial, match))
    coded = _Coder()
    earlier = coded.by_occasion(by_sheet.values())
    judged = coded.by_occasion(each for added, each in by_sheet.items() if added not in unrelated)
    # A game goes by its stored likeness, which may have been written with a former name.
    later = coded.sheet((n, stored[alike[n]] if n in alike else games[n].match) for n in games)

    copies, is_in_doubt = find_copies(judged, later)
    if "repeats" in answers.allow:
        return {} if may_be_rematches(len(copies), len(games)) else copies
    if "copies" in answers.allow or (is_in_doubt and answers.replace):
        return copies | look_alikes(earlier, later, copies)
    doubtful = look_alikes(earlier, later, copies) if is_in_doubt else {}
    if not doubtful:
        # Of a sheet that was stored only in part, the league does not know the whole.
        was_here = len(alike) == len(games) and not all(
            sheets.of(serial).is_whole for serial in alike.values()
        )
        has_dates = any(game.match.time for game in games.values())
        suggests_copies = answers.replace or (answers.may_have_moves and has_dates)
        if was_here or (suggests_copies and not copies):
            doubtful = {at: serial for at, serial in alike.items() if at not in copies}
    if doubtful:
        raise CurableError(
            f"The league has the players and the result of {count(len(doubtful), 'game')} of this "
            f"sheet already, such as {in_words(games[min(doubtful)].match)}. With no id or time of "
            "day, it cannot be told whether they are new.",
            [SAME_GAMES, REMATCHES],
        )
    return copies


def grown_from(ledger: Ledger, sheet: Sheet, last: list[range]) -> list[Pair]:
    """Pair the sheet's matches with those of the `last` sheets that it plainly extends.

    A keeper may give one growing sheet another date or event each week, which changes every key.
    """
    serials = [serial for each in last for serial in each]
    results = ledger.latest.filter(pl.col("serial").is_in(serials))
    stored = {each.serial: each for each in versions_of(ledger, results, ledger.rows)}
    if not stored:
        return []
    incoming, coded = versions_of(ledger, sheet.results, sheet.rows), _Coder()
    later = coded.games(enumerate(each.match for each in incoming), Match.result)
    numbered = ([(n, stored[n].match) for n in each if n in stored] for each in last)
    earlier = [coded.games(each, Match.result) for each in numbered if each]
    copies, _ = find_copies({None: earlier}, {None: later})
    if may_be_rematches(len(copies), len(incoming)):
        return []
    return [(stored[serial], incoming[at]) for at, serial in sorted(copies.items())]


def _content(match: Match) -> Hashable:
    """The made-up id without the number of a repeat; None for an id of the keeper's own."""
    parts = made_up_parts(match.id or "")
    return parts and parts[0]


class _Coder:
    """Makes `Games`, in which equal contents, and equal players, have one number."""

    def __init__(self) -> None:
        self._codes: dict[Hashable, int] = {}

    def games(
        self, numbered: Iterable[tuple[int, Match]], content: Callable[[Match], Hashable]
    ) -> Games:
        rows = [
            (number, self._code(content(match)), self._code(tuple(sorted(match.players))))
            for number, match in numbered
        ]
        return Games(*np.array(rows).T)

    def sheet(self, numbered: Iterable[tuple[int, Match]]) -> dict[Occasion, Games]:
        found = defaultdict(list)
        for number, match in numbered:
            occasion = match.time, match.season, match.division, match.event
            found[occasion if any(occasion) else None].append((number, match))
        return {occasion: self.games(each, _content) for occasion, each in found.items()}

    def by_occasion(self, sheets: Iterable[list[tuple[int, Match]]]) -> dict[Occasion, list[Games]]:
        found = defaultdict(list)
        for numbered in sheets:
            for occasion, games in self.sheet(numbered).items():
                found[occasion].append(games)
        return found

    def _code(self, value: Hashable) -> int:
        return self._codes.setdefault(value, len(self._codes))
