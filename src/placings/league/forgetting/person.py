"""Find the person whom the keeper names, and all that they were ever called."""

import re
from typing import NamedTuple

import polars as pl

from placings.errors import PlacingsError, did_you_mean, some
from placings.league.database import Database
from placings.league.forgetting.erasure import erasures_of
from placings.league.forgetting.stored import first_times, numbered
from placings.league.ledger import DISPLAY, Ledger
from placings.league.lists import decode_list
from placings.log.names import is_pseudonym, pseudonym

MERGES = ("merge", "undo merge")
_DETAILS = dict.fromkeys(("player", *DISPLAY), pl.String)
_LISTED = 4  # ids that a message spells out


class Person(NamedTuple):
    """Somebody who is to be forgotten."""

    id: str  # the one that they have now
    ids: frozenset[str]  # that, and all former ones
    names: frozenset[str]
    countries: frozenset[str]
    pseudonym: str
    parted: list[str]  # players who were once merged with them, and are their own again
    others: frozenset[str]  # everybody else's ids and names


class Register:
    """Every id, name and country in a league, whether or not it is still in use."""

    def __init__(self, database: Database, ledger: Ledger) -> None:
        self._ledger = ledger
        self._merged = [(c["old"], c["new"]) for c in ledger.changes if c["action"] in MERGES]
        published = ledger.published_numbers.values()
        given = _details(ledger.players)
        self._published = given.clear()
        for number, content in numbered(database, "lists"):
            details = _details(decode_list(content))
            if number in published:
                self._published = pl.concat([self._published, details]).unique()
            else:
                given = pl.concat([given, details]).unique()
        self._given = given  # by sheets, posts and starting ratings
        written = {*first_times(database)["player"], *given["player"]}
        self._players = set(map(ledger.name_of, written))  # by the ids that they have now
        merged = {name for pair in self._merged for name in pair}
        self._ids = written | {name for name in merged if ledger.name_of(name) in self._players}
        self._all_ids = self._ids | merged | set(self._published["player"])

    def has_id(self, name: str) -> bool:
        return name in self._ids

    def forgotten_as(self, name: str) -> str | None:
        """The pseudonym, if `name` is one, or is a forgotten id that nobody has taken since."""
        if name not in self._ids:
            return erasures_of(self._ledger).pseudonym_of(name)
        player = self._ledger.name_of(name)
        return player if all(map(is_pseudonym, self._ids_of(player))) else None

    def person(self, name: str) -> Person | None:
        """The one who has or had `name` as their id, or else as their name."""
        found = [self._ledger.name_of(name)] if name in self._ids else self._called(name)
        if len(found) > 1:
            raise PlacingsError(
                f"{len(found):,} players are or were called {name!r}. "
                f"Give an id: {some([repr(player) for player in found], _LISTED)}."
            )
        if not found:
            return None
        ids = self._ids_of(found[0])
        is_theirs = pl.col("player").is_in(ids)
        theirs = pl.concat([self._given, self._published]).filter(is_theirs)
        other_names = self._given.filter(~is_theirs)["name"].drop_nulls()
        return Person(
            id=found[0],
            ids=frozenset(ids),
            names=frozenset(theirs["name"].drop_nulls()),
            countries=frozenset(theirs["country"].drop_nulls()),
            pseudonym=self._unused_pseudonym(),
            parted=sorted(self._once_merged_with(ids)),
            others=frozenset((self._ids - ids).union(other_names)),
        )

    def near_names(self, name: str) -> str:
        """A sentence that offers ids and names like `name`, if there are any."""
        known = self._ids.union(self._given["name"].drop_nulls())
        return did_you_mean(name, sorted(each for each in known if not is_pseudonym(each)))

    def _called(self, name: str) -> list[str]:
        ids = self._given.filter(name=name)["player"]
        return sorted(set(map(self._ledger.name_of, ids)))

    def _ids_of(self, player: str) -> set[str]:
        """Those that lead to `player`, and those of renames that were taken back.

        The new id of such a rename is theirs too, unless somebody has played under it.
        """
        ids = {player} | {old for old, now in self._ledger.former_names.items() if now == player}
        while unused := self._once_merged_with(ids) - self._ids:
            ids |= unused
        return ids

    def _once_merged_with(self, ids: set[str]) -> set[str]:
        return {name for pair in self._merged if not ids.isdisjoint(pair) for name in pair} - ids

    def _unused_pseudonym(self) -> str:
        """The export of another league may have brought some along."""
        taken = [
            *filter(is_pseudonym, self._all_ids),
            *(erasure.pseudonym for erasure in erasures_of(self._ledger).each),
        ]
        numbers = (int(re.sub(r"\D", "", name)) for name in taken)
        return pseudonym(max(numbers, default=0) + 1)


def _details(table: pl.DataFrame) -> pl.DataFrame:
    """The distinct `player name country` of a table that may lack the last two."""
    blank = pl.DataFrame(schema=_DETAILS)
    table = pl.concat([blank, table.select(n for n in _DETAILS if n in table)], how="diagonal")
    return table.drop_nulls("player").unique()
