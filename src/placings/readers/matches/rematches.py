"""Tell a rematch from a copy, among games that have no id, no round of a day and no time of day.

Such a game looks just like an earlier one with its players and result. The games around it tell
which it is: a sheet that extends an earlier one has all of that one's games, while a sheet of
new games has only a few of them, by chance. Files and leagues both go by this.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from placings.kernels import Ints
from placings.log.encoded import Mask

# All of these are judgements of what does not happen by chance.
MOSTLY = 2 / 3  # more than this share of a sheet's games is in another
_RUN = 4  # games in a row are in another sheet too
_SAME_ROWS = 3  # rows, and half of all, have the same players as in another sheet
_TOP = 20  # rows at the top of a sheet have all been corrected
_MANY = 8  # games are in another sheet too, even if they are all between the same two players
_WHOLE_DAY = 3  # different games of a day or an event are all played again on it
_WHOLE_SHEET = 10  # different games with no date are all played again

Occasion = Hashable  # a day or an event; None for the games that have neither
Copies = dict[int, int]  # for the number of a later game, that of the earlier game which it is


@dataclass
class Games:
    """Those of one sheet on one occasion, in the sheet's order."""

    numbers: Ints
    contents: Ints  # a small number that games share if they have the same players and result
    players: Ints  # likewise, whatever the result

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | Mask | Ints) -> "Games":
        return Games(self.numbers[rows], self.contents[rows], self.players[rows])

    def are(self, others: "Games") -> bool:
        return np.array_equal(self.contents, others.contents)

    def as_copies_of(self, earlier: "Games") -> Copies:
        return dict(zip(self.numbers.tolist(), earlier.numbers.tolist(), strict=True))


def find_copies(
    earlier: Mapping[Occasion, Sequence[Games]], later: Mapping[Occasion, Games]
) -> tuple[Copies, bool]:
    """Return the later sheet's games that are copies, and whether that leaves any doubt.

    `earlier` has the games that each earlier sheet brought.
    """
    copies: Copies = {}
    is_in_doubt = False
    for occasion, games in later.items():
        sheets = earlier.get(occasion, ())
        if len(sheets) == 1 and games.are(sheets[0]):
            copies |= games.as_copies_of(sheets[0])
        elif near := related([sheet.contents for sheet in sheets], games.contents):
            extended = _extended(sheets, games, dated=occasion is not None)
            copies |= extended
            rest, taken = games[~np.isin(games.numbers, list(extended))], set(extended.values())
            others = (sheets[at] for at in near if sheets[at].numbers[0] not in taken)
            is_in_doubt |= any(_resembles(sheet, rest, bool(extended)) for sheet in others)
    if len(later) == 1:
        return copies, is_in_doubt
    # A sheet that has one day's games again has those of its other days again too.
    alike = look_alikes(earlier, later, copies)
    if copies:
        return copies | alike, False
    # A later sheet's rematches are those of one day. Likenesses on several may be anything.
    days = sum(not alike.keys().isdisjoint(games.numbers.tolist()) for games in later.values())
    return copies, is_in_doubt or days > 1


def look_alikes(
    earlier: Mapping[Occasion, Sequence[Games]], later: Mapping[Occasion, Games], copies: Copies
) -> Copies:
    """Pair the later games that are not among `copies` with earlier ones of the same content."""
    found: Copies = {}
    taken = set(copies.values())
    for occasion, games in later.items():
        if others := [each for each in earlier.get(occasion, ()) if each.numbers[0] not in taken]:
            is_free = np.array([number not in copies for number in games.numbers.tolist()])
            found |= _paired(others, games[is_free])
    return found


def related(sheets: Sequence[Ints], contents: Ints) -> list[int]:
    """Return the indices of the sheets that a later one may extend or resemble.

    This passes over most sheets quickly, and needs only those of their contents that the later
    sheet has too. Any other may be given as -1.
    """
    if not sheets:
        return []
    sizes, earlier = np.array([len(sheet) for sheet in sheets]), np.concatenate(sheets)
    starts = np.cumsum(sizes) - sizes
    is_shared = np.isin(earlier, contents)
    shared = np.add.reduceat(is_shared, starts, dtype=np.int32)
    is_related = shared > MOSTLY * np.minimum(sizes, len(contents))
    is_related |= np.isin(earlier[starts + sizes - 1], contents[:_RUN])  # it may go on from there
    top = contents[:_TOP]  # where a corrected sheet has some row as it was
    is_related |= (earlier.take(starts[:, None] + np.arange(len(top)), mode="clip") == top).any(1)
    is_related[np.searchsorted(starts, _shared_runs(earlier, is_shared, contents), "right") - 1] = 1
    return np.flatnonzero(is_related & (shared > 0)).tolist()


def _shared_runs(earlier: Ints, is_shared: Mask, contents: Ints) -> Ints:
    """Return where `earlier` has `_RUN` games in a row that `contents` has in a row too."""
    if min(len(earlier), len(contents)) < _RUN:
        return np.empty(0, np.int64)
    shifts = [slice(start, start + 1 - _RUN or None) for start in range(_RUN)]
    starts = np.flatnonzero(np.logical_and.reduce([is_shared[shift] for shift in shifts]))
    # A run's games are the digits of one number. If that overflows, it still serves as a hash.
    digits = (int(contents.max()) + 1 | 1) ** np.arange(_RUN)
    runs = digits @ [earlier[shift][starts] for shift in shifts]
    return starts[np.isin(runs, digits @ [contents[shift] for shift in shifts])]


def _extended(sheets: Sequence[Games], games: Games, dated: bool) -> Copies:
    """Return those of `games` that are there because they extend whole sheets."""
    if sum(map(len, sheets)) <= len(games):
        before, now = _counts(*sheets), _counts(games)
        is_telling = len(before) >= (_WHOLE_DAY if dated else _WHOLE_SHEET)
        if (is_telling and before <= now) or (dated and before == now):
            return _paired(sheets, games)  # in whatever order
    tries = (
        _from_the_ends(sheets[first:], games)
        for first, sheet in enumerate(sheets)
        if sheet.are(games[: len(sheet)]) or sheet.are(games[-len(sheet) :])
    )
    found = max(tries, key=len, default={})
    meetings = set(games.players[np.isin(games.numbers, list(found))])
    is_telling = dated or len(meetings) > 1 or len(found) >= _MANY
    return found if is_telling or len(found) == len(games) else {}


def _from_the_ends(sheets: Sequence[Games], games: Games) -> Copies:
    """Take one sheet after another off the top or the bottom of `games`, where it stands there."""
    found: Copies = {}
    for sheet in sheets:
        size = len(sheet)
        for end, rest in (games[:size], games[size:]), (games[-size:], games[:-size]):
            if end.are(sheet):
                found |= end.as_copies_of(sheet)
                games = rest
                break
    return found


def _paired(sheets: Sequence[Games], games: Games) -> Copies:
    """Pair as many of `games` as can be with earlier ones of the same content, in order."""
    free = defaultdict(list)
    for sheet in reversed(sheets):
        alike = sheet[np.isin(sheet.contents, games.contents)][::-1]
        for number, content in zip(alike.numbers.tolist(), alike.contents.tolist(), strict=True):
            free[content].append(number)
    numbered = zip(games.numbers.tolist(), games.contents.tolist(), strict=True)
    return {number: free[content].pop() for number, content in numbered if free.get(content)}


def _resembles(sheet: Games, games: Games, extend_others: bool) -> bool:
    """Return whether `games` may be `sheet` corrected, sorted, cut short or moved on."""
    before, now = _counts(sheet), _counts(games)
    common = before & now  # in the order of `before`
    shared, fewer = common.total(), min(len(sheet), len(games))
    if not shared:
        return False
    # In a small club, most of a short sheet's results come again by chance, but not in order.
    is_telling = list(common) == list(now & before) or shared == fewer or shared >= _MANY
    if shared > max(1, MOSTLY * fewer) and is_telling:
        return True
    if len(_shared_runs(sheet.contents, np.isin(sheet.contents, games.contents), games.contents)):
        return True
    if extend_others:  # then a new row or two may well be rematches
        return False
    goes_on = any(sheet[-rows:].are(games[:rows]) for rows in range(2, _RUN))
    same_rows = int((sheet.players[:fewer] == games.players[:fewer]).sum())
    is_corrected = same_rows == fewer or same_rows >= max(_SAME_ROWS, fewer / 2)
    return goes_on or is_corrected or shared == len(games)


def _counts(*sheets: Games) -> Counter[int]:
    return Counter(content for sheet in sheets for content in sheet.contents.tolist())
