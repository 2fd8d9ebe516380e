"""What a league keeps of an erasure, so that it can do the same to an old match that comes again.

That is a digest of each id and text that went, and what took its place. Something of the kind is
needed: with nothing, a newcomer's game with no id could not be told from the forgotten player's.
"""

import hashlib
import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from placings.league.database.tables import Entry
from placings.league.decisions import Change
from placings.league.forgetting.mentions import STAND_IN
from placings.league.ledger import Ledger
from placings.log.identity import SECTIONS, made_up_id, made_up_parts

Digest = Callable[[str], str | None]  # None for a text that is known not to have been erased
Replacements = dict[str, dict[str, str | None]]  # by column, and then by the digest of what went

FACTS = ("match", *SECTIONS, "event", "round")  # the texts of a whole match
# scrypt's cost is a judgement: under 1 ms and 128 kB a text, as a sheet pays for each newcomer.
_COST = {"n": 128, "r": 8, "p": 1}
_BYTES = 16  # of a salt and a digest: 128 bits, so that two are never equal by chance
_REMEMBERED = 1 << 17  # digests; a judgement, at some 20 MB


class Cell(NamedTuple):
    """A value of a match, but for its players."""

    column: str
    row: int | None  # None for one of `FACTS`
    value: str | float

    @property
    def text(self) -> str:
        """The same for a number from a sheet and from a post."""
        return self.value if isinstance(self.value, str) else repr(float(self.value))


@dataclass(frozen=True)
class Erasure:
    """Of one person."""

    pseudonym: str
    until: str  # a match after this time is a new one, in which their ids are free again
    salt: str
    ids: list[str]  # digests
    everywhere: Replacements = field(default_factory=dict)
    in_their_matches: Replacements = field(default_factory=dict)
    in_their_rows: Replacements = field(default_factory=dict)

    def as_stored(self) -> Change:
        """The keys that a change `forget` has for it."""
        stored = asdict(self)
        return {"key": stored.pop("pseudonym"), "erasure": stored}

    def covers(self, time: datetime | None) -> bool:
        """Whether a match at `time` was played before the erasure, or may have been."""
        return time is None or time <= self.last_time

    @cached_property
    def last_time(self) -> datetime:
        return datetime.fromisoformat(self.until)

    def applied(self, entry: Entry, ids: Collection[str], digest: Digest) -> Entry:
        """A copy of `entry` without the person, who has these `ids` in it, or none."""
        players = entry["rows"]["player"]
        seats = {row for row, player in enumerate(players) if player in ids}
        new = {}
        for cell in cells(entry, self.columns):
            tables = [self.in_their_rows] if cell.row in seats else []
            tables += [self.in_their_matches, self.everywhere] if seats else [self.everywhere]
            for table in tables:
                if cell.column not in table or not self.may_have_erased(cell.column, cell.text):
                    continue
                if (found := digest(cell.text)) in table[cell.column]:
                    new[cell] = table[cell.column][found]
                    break
        new |= {Cell("player", row, players[row]): self.pseudonym for row in seats}
        if seats and (parts := made_up_parts(entry["match"])):
            # That id is a quick hash of the game's players, by which a name could be confirmed.
            content, repeat = parts
            new[Cell("match", None, entry["match"])] = made_up_id(
                digest_of(self.salt, content), repeat
            )
        return with_cells(entry, new)

    @cached_property
    def columns(self) -> set[str]:
        """Those in which a text or a number was replaced."""
        return {*self.everywhere, *self.in_their_matches, *self.in_their_rows}

    def may_have_erased(self, column: str, text: str) -> bool:
        """A quick test, which spares most digests: what stood around a name is still there."""
        starts, ends = self._surroundings.get(column, ((), ()))
        return text.startswith(starts) and text.endswith(ends)

    @cached_property
    def _surroundings(self) -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
        found = {}
        for column in self.columns:
            tables = self.everywhere, self.in_their_matches, self.in_their_rows
            texts = (text or "" for table in tables for text in table.get(column, {}).values())
            parts = [STAND_IN.split(text) for text in texts]
            found[column] = tuple({each[0] for each in parts}), tuple({each[-1] for each in parts})
        return found


class Erasures:
    """All of one league, the earliest first. They share a salt, so a text needs one digest."""

    def __init__(self, changes: Iterable[Change]) -> None:
        forgets = (change for change in changes if change["action"] == "forget")
        self.each = [Erasure(change["key"], **change["erasure"]) for change in forgets]
        self.salt = self.each[0].salt if self.each else secrets.token_hex(_BYTES)
        self.digest = lru_cache(_REMEMBERED)(self._digest)
        self._pseudonyms = {
            digest: erasure.pseudonym for erasure in self.each for digest in erasure.ids
        }

    def cover(self, time: datetime | None) -> bool:
        """Whether any erasure covers a match at `time`."""
        return bool(self.each) and self.each[-1].covers(time)

    def pseudonym_of(self, player: str) -> str | None:
        """That of the last person to be forgotten who had this id."""
        return self._pseudonyms.get(self.digest(player)) if self.each else None

    def _digest(self, text: str) -> str:
        return digest_of(self.salt, text)


# A service asks at every post, and has one ledger until another program writes.
_of_ledger: WeakKeyDictionary[Ledger, Erasures] = WeakKeyDictionary()


def erasures_of(ledger: Ledger) -> Erasures:
    if ledger not in _of_ledger:
        _of_ledger[ledger] = Erasures(ledger.changes)
    return _of_ledger[ledger]


def digest_of(salt: str, text: str) -> str:
    return hashlib.scrypt(text.encode(), salt=salt.encode(), dklen=_BYTES, **_COST).hex()


def cells(entry: Entry, columns: Collection[str] | None = None) -> Iterator[Cell]:
    """The values that `entry` has in these columns, or in all but `player`."""
    for column in FACTS:
        if entry.get(column) is not None and (columns is None or column in columns):
            yield Cell(column, None, entry[column])
    for column, values in entry["rows"].items():
        if values and column != "player" and (columns is None or column in columns):
            yield from (Cell(column, *each) for each in enumerate(values) if each[1] is not None)


def with_cells(entry: Entry, values: Mapping[Cell, str | None]) -> Entry:
    """A copy of `entry` with other values in these cells, and the key that follows from them."""
    rows = {column: each and list(each) for column, each in entry["rows"].items()}
    new = entry | {"rows": rows}
    for cell, value in values.items():
        if cell.row is None:
            new[cell.column] = value
        else:
            rows[cell.column][cell.row] = value
    return new | {"key": rekeyed(entry["key"], entry, new)}


def rekeyed(key: str, old: Entry, new: Entry) -> str:
    """If `key` is one of `old`, that of `new`. Any day in it stays, whatever zone it was of."""

    def start(entry: Entry) -> str:
        return "".join(f"{entry[part]}/" for part in (*SECTIONS, "event") if entry.get(part))

    if not (key.startswith(start(old)) and key.endswith(old["match"])):
        return key
    day = key.removeprefix(start(old)).removesuffix(old["match"])
    return f"{start(new)}{day}{new['match']}"
