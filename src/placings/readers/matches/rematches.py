"""Tell a rematch from a copy, among games that have no id, no round of a day and no time of day.

Such a game looks just like an earlier one with its players and result. The games around it tell
which it is: a sheet that extends an earlier one has all of that one's games, while a sheet of
new games has only a few of them, by chance. Files and leagues both go by this.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import eq

# All of these are judgements of what does not happen by chance.
MOSTLY = 2 / 3  # more than this share of a sheet's games is in another
_RUN = 4  # games in a row are in another sheet too
_SAME_ROWS = 3  # rows, and half of all, have the same players as in another sheet
_MANY = 8  # games are in another sheet too, even if they are all between the same two players
_WHOLE_DAY = 3  # different games of a day or an event are all played again on it
_WHOLE_SHEET = 10  # different games with no date are all played again

Occasion = Hashable  # a day or an event; None for the games that have neither
Copies = dict[int, int]  # for the number of a later game, that of the earlier game which it is


@dataclass(frozen=True)
class Games:
    """Those of one sheet on one occasion, in the sheet's order."""

    numbers: list[int]
    contents: list[Hashable]
    players: list[Hashable]

    def __len__(self) -> int:
        return len(self.numbers)

    def without(self, numbers: Collection[int]) -> "Games":
        kept = [at for at, number in enumerate(self.numbers) if number not in numbers]
        return Games(
            [self.numbers[at] for at in kept],
            [self.contents[at] for at in kept],
            [self.players[at] for at in kept],
        )

    @cached_property
    def counts(self) -> Counter[Hashable]:
        return Counter(self.contents)

    @cached_property
    def runs(self) -> set[tuple[Hashable, ...]]:
        return set(zip(*(self.contents[start:] for start in range(_RUN)), strict=False))


def find_copies(
    earlier: Mapping[Occasion, Sequence[Games]],
    later: Mapping[Occasion, Games],
    allow: Collection[str],
) -> tuple[Copies, Copies]:
    """Return the later sheet's games that are copies, and those of which it cannot be told.

    `earlier` has the games that each earlier sheet brought. `allow` may hold the user's answer.
    """
    if "repeats" in allow:
        return {}, {}
    copies: Copies = {}
    alike: list[Copies] = []  # for each occasion that has any, the games that may be rematches
    is_in_doubt = False
    for occasion, games in later.items():
        if not (sheets := earlier.get(occasion)):
            continue
        extended = _extended(sheets, games, dated=occasion is not None)
        copies |= extended
        rest, taken = games.without(extended), set(extended.values())
        others = [sheet for sheet in sheets if sheet.numbers[0] not in taken]
        if paired := _paired(others, rest):
            alike.append(paired)
            is_in_doubt |= any(_resembles(sheet, rest, bool(extended)) for sheet in others)
    doubtful = {new: old for paired in alike for new, old in paired.items()}
    # A sheet that has one day's games again has those of its other days again too.
    if "copies" in allow or (copies and len(later) > 1):
        return copies | doubtful, {}
    # A later sheet's rematches are those of one day. Likenesses on several may be anything.
    return copies, doubtful if is_in_doubt or len(alike) > 1 else {}


def _extended(sheets: Sequence[Games], games: Games, dated: bool) -> Copies:
    """Return those of `games` that are there because they extend whole sheets."""
    if len(sheets) == 1 and sheets[0].contents == games.contents:
        return dict(zip(games.numbers, sheets[0].numbers, strict=True))
    if sum(map(len, sheets)) <= len(games):
        counts = Counter(content for sheet in sheets for content in sheet.contents)
        is_telling = len(counts) >= (_WHOLE_DAY if dated else _WHOLE_SHEET)
        if (is_telling and counts <= games.counts) or (dated and counts == games.counts):
            return _paired(sheets, games)  # in whatever order
    tries = (
        _from_the_ends(sheets[first:], games)
        for first, sheet in enumerate(sheets)
        if sheet.contents in (games.contents[: len(sheet)], games.contents[-len(sheet) :])
    )
    found = max(tries, key=len, default={})
    meetings = {
        players for n, players in zip(games.numbers, games.players, strict=True) if n in found
    }
    is_telling = dated or len(meetings) > 1 or len(found) >= _MANY
    return found if is_telling or len(found) == len(games) else {}


def _from_the_ends(sheets: Sequence[Games], games: Games) -> Copies:
    """Take one sheet after another off the top or the bottom of `games`, where it stands there."""
    found: Copies = {}
    start, stop = 0, len(games)
    for sheet in sheets:
        if len(sheet) > stop - start:
            continue
        if games.contents[start : start + len(sheet)] == sheet.contents:
            found.update(zip(games.numbers[start : start + len(sheet)], sheet.numbers, strict=True))
            start += len(sheet)
        elif games.contents[stop - len(sheet) : stop] == sheet.contents:
            found.update(zip(games.numbers[stop - len(sheet) : stop], sheet.numbers, strict=True))
            stop -= len(sheet)
    return found


def _paired(sheets: Sequence[Games], games: Games) -> Copies:
    """Pair as many of `games` as can be with earlier ones of the same content, in order."""
    free = defaultdict(list)
    for sheet in reversed(sheets):
        for number, content in zip(sheet.numbers[::-1], sheet.contents[::-1], strict=True):
            if content in games.counts:
                free[content].append(number)
    numbered = zip(games.numbers, games.contents, strict=True)
    return {number: free[content].pop() for number, content in numbered if free.get(content)}


def _resembles(sheet: Games, games: Games, extend_others: bool) -> bool:
    """Return whether `games` may be `sheet` corrected, sorted, cut short or moved on."""
    common = sheet.counts.keys() & games.counts.keys()
    shared = sum(min(sheet.counts[content], games.counts[content]) for content in common)
    if not shared:
        return False
    fewer = min(len(sheet), len(games))
    if shared > MOSTLY * fewer and shared > 1:
        one, other = ([c for c in each.counts if c in common] for each in (sheet, games))
        # In a small club, most of a short sheet's results come again by chance, but not in order.
        if one == other or shared == fewer or shared >= _MANY:
            return True
    if shared >= _RUN and not sheet.runs.isdisjoint(games.runs):
        return True
    if extend_others:  # then a new row or two may well be rematches
        return False
    goes_on = any(sheet.contents[-rows:] == games.contents[:rows] for rows in range(2, _RUN))
    same_rows = sum(map(eq, sheet.players, games.players))
    is_corrected = same_rows == fewer or same_rows >= max(_SAME_ROWS, fewer / 2)
    return goes_on or is_corrected or shared == len(games)
