"""Find the results that name a person, and decide what takes the place of each text."""

import json
from collections import defaultdict
from datetime import UTC, datetime
from itertools import count

from placings.engine import Model
from placings.league.database import Database
from placings.league.database.tables import Entry
from placings.league.entries import ENTERED
from placings.league.forgetting.erasure import FACTS, Cell, Erasure, Erasures, cells
from placings.league.forgetting.mentions import Mentions, is_made_of, is_telling, with_ids_erased
from placings.league.forgetting.person import Person
from placings.league.forgetting.stored import numbered

Text = tuple[str, str]  # a column, and a value of it


class Survey:
    """No two texts of a column become one, so matches, teams and groups stay apart as they were."""

    def __init__(self, database: Database, person: Person, model: Model) -> None:
        self.person = person
        self.mentions = Mentions(person.ids | person.names, person.others)
        self.numbers: list[int] = []  # of the entries that may have to change
        self.everywhere: dict[Text, str] = {}
        self.in_their_matches: dict[Text, str | None] = {}
        self.in_their_rows: dict[Text, str] = {}
        self.doubtful: list[str] = []  # texts that stay, as they may mean somebody else

        # A label of a context or a group may become another. The system's other columns must stay.
        self._labels = {column.name for column in model.offset_columns if column.kind != "bots"}
        self._fixed = set(model.extra_columns) - self._labels
        self._shared = {"team", "rank", *model.extra_columns}  # which others have a stake in
        self._long_numbers = {float(n) for n in person.ids if n.isdecimal() and is_telling(n)}
        self._theirs: set[Text] = set()  # the texts of their matches that may name them
        self._elsewhere: set[Text] = set()  # and those of other matches
        self._made_of_ids: set[Text] = set()
        self._latest = datetime.now(UTC)

        # Most entries are never parsed. One with an escape could hide a name from the search.
        signs = ["\\", *(json.dumps(name, ensure_ascii=False) for name in person.ids)]
        for number, content in numbered(database, "results"):
            text = content.decode()
            if any(sign in text for sign in signs) or self.mentions.may_be_in(text):
                self._look_at(number, json.loads(text))
        self._choose_replacements()

    def erasure(self, earlier: Erasures) -> tuple[Erasure, dict[str, str]]:
        """What the league is to keep, and the digest of each text that it tells of."""
        until = max([self._latest, *(erasure.last_time for erasure in earlier.each)])
        ids = sorted(map(earlier.digest, self.person.ids))
        erasure = Erasure(self.person.pseudonym, until.isoformat(), earlier.salt, ids)
        digests = {}
        for table, replacements in (
            (erasure.everywhere, self.everywhere),
            (erasure.in_their_matches, self.in_their_matches),
            (erasure.in_their_rows, self.in_their_rows),
        ):
            for (column, text), new in replacements.items():
                digests[text] = earlier.digest(text)
                table.setdefault(column, {})[digests[text]] = new
        return erasure, digests

    def _look_at(self, number: int, entry: Entry) -> None:
        person = self.person
        seats = {row for row, name in enumerate(entry["rows"]["player"]) if name in person.ids}
        found: set[Text] = set()
        for cell in cells(entry):
            if isinstance(cell.value, str) and (
                cell.value in person.ids or self.mentions.may_be_in(cell.value)
            ):
                found.add((cell.column, cell.value))
            elif seats and cell.column not in self._shared:
                self._look_at_detail(cell, in_their_row=cell.row in seats)
        if seats:
            made_of_ids = _made_of_ids(entry)
            self._made_of_ids |= made_of_ids
            self._theirs |= found | made_of_ids
        else:
            self._elsewhere |= found
        if seats or found or was_entered_by(entry, person):
            self.numbers.append(number)
            if entry["time"]:
                self._latest = max(self._latest, datetime.fromisoformat(entry["time"]))

    def _look_at_detail(self, cell: Cell, in_their_row: bool) -> None:
        """A further column may repeat their country, or hold their id as a number."""
        if in_their_row and cell.value in self.person.countries:
            self.in_their_rows[cell.column, cell.text] = self.person.pseudonym
        elif not isinstance(cell.value, str) and float(cell.value) in self._long_numbers:
            self.in_their_matches[cell.column, cell.text] = None

    def _choose_replacements(self) -> None:
        # The text that each new one stands for. A solo's team is called after the player.
        taken = {("team", self.person.pseudonym): self.person.id}
        for text in sorted(self._theirs | self._elsewhere):
            column, old = text
            for number in count(1):
                stand_in = self.person.pseudonym.replace(")", f".{number})" if number > 1 else ")")
                anywhere, in_theirs = self._erased(text, stand_in)
                if all(taken.get((column, new), old) == old for new in (anywhere, in_theirs)):
                    break
            taken[column, anywhere] = taken[column, in_theirs] = old
            # A late match without them may yet have their event or club, but not their match's id.
            is_common = text in self._elsewhere or (self._links(column) and column != "match")
            if anywhere != old and is_common:
                self.everywhere[text] = anywhere
            # What stays in their matches is listed too, so that it stays in an old sheet.
            if text in self._theirs and (in_theirs != old or self.mentions.may_be_in(old)):
                self.in_their_matches[text] = in_theirs
            if text in self._elsewhere and self._is_doubtful(anywhere):
                self.doubtful.append(anywhere)

    def _erased(self, text: Text, stand_in: str) -> tuple[str, str]:
        """What a text becomes in other matches, and in theirs."""
        column, old = text
        if column in self._fixed:
            return old, old
        anywhere = self.mentions.erased(old, stand_in, in_their_match=False)
        if self._links(column) and text in self._elsewhere:
            return anywhere, anywhere
        in_theirs = self.mentions.erased(old, stand_in, in_their_match=True)
        if text in self._made_of_ids and in_theirs == old:
            return anywhere, with_ids_erased(old, self.person.ids, stand_in)
        return anywhere, in_theirs

    def _links(self, column: str) -> bool:
        """Whether entries that share a value of this column have to go on sharing it."""
        return column in FACTS or column in self._labels

    def _is_doubtful(self, text: str) -> bool:
        return self.mentions.erased(text, "", in_their_match=True) != text


def was_entered_by(entry: Entry, person: Person) -> bool:
    return entry.get(ENTERED, {}).get("by") in person.ids


def _made_of_ids(entry: Entry) -> set[Text]:
    """The id and the teams of a match, where they are called after their players.

    That is how an id as short as `7` is told from the number of a game or a team.
    """
    players, found = entry["rows"]["player"], set[Text]()
    if "v" in entry["match"] and is_made_of(entry["match"], players):
        found.add(("match", entry["match"]))
    members = defaultdict(list)
    for team, player in zip(entry["rows"]["team"], players, strict=True):
        if team is not None:
            members[team].append(player)
    if all(is_made_of(team, members[team]) for team in members):
        found |= {("team", team) for team in members}
    return found
