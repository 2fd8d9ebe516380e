"""Decide on posted matches, and write those that are new to the league."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from placings.engine.model import check_players
from placings.errors import PlacingsError, quoted, some
from placings.league import index
from placings.league.checks import latest_time
from placings.league.database import Database, append, entries
from placings.league.database.tables import Entry, compact_json
from placings.league.entries import ENTERED, entry_of, for_rating, match_of, new_columns
from placings.league.forgetting.arrivals import post_without_forgotten
from placings.league.forgetting.erasure import erasures_of
from placings.league.ledger import record_changes
from placings.league.pauses import far_date
from placings.league.running.memory import Memory
from placings.league.running.moves import Move
from placings.log.differences import differences
from placings.log.far_dates import ORDINARY_PAUSE
from placings.log.identity import same_match
from placings.log.match import Match, named_twice
from placings.log.moments import DAY, microseconds
from placings.log.names import are_tidy
from placings.readers.posted import MOST_COLUMNS


@dataclass
class Outcome:
    """What became of a posted match."""

    status: Literal["stored", "repeat", "conflict", "refused"]
    match: str | None = None
    reason: str | None = None
    players: list[Move] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Accepted(NamedTuple):
    """A posted match that is sound."""

    outcome: Outcome
    posted: Match  # as it came, with the time of arrival if it had none
    entry: Entry
    stored: Match  # as the entry reads back


class Repeat(NamedTuple):
    """A match that the league has just so."""

    again: Accepted
    first: Entry | None  # its first version, if that is the one which it repeats


class Commit:
    """The matches that are stored together, inside the caller's transaction."""

    def __init__(self, database: Database, memory: Memory, records: Sequence[Any]) -> None:
        """`memory` is in step with the league. `records` are those that `take` will be given."""
        self.new: dict[str, Accepted] = {}  # by id
        self.repeats: list[Repeat] = []
        self.columns = dict(memory.columns)  # the league's, and those that these matches bring
        self._database, self._memory = database, memory
        self._erasures = erasures_of(memory.ledger)
        # By id, the entries of its versions. One query for all, since each is a trip to a server.
        ids = [str(record.get("match")) for record in records if type(record) is dict]
        ids = [name for name in ids if are_tidy([name])]
        self._entries: dict[str, list[int]] = {name: [] for name in ids}
        self._entries |= index.with_ids(database, ids)

    def take(self, record: Any, entered: Entry | None = None) -> Outcome:
        """Decide on one match. If it is new, `write` will store it, with who `entered` it."""
        memory, name = self._memory, None
        try:
            posted = memory.reader.read(record, self.columns)
            name, timed = str(posted.id), posted.time is not None
            if not timed:
                posted = posted._replace(time=datetime.now(UTC))
            entry = entry_of(posted, memory.model, memory.timezone)
            if self._erasures.each:
                posted, entry = self._without_forgotten(posted, entry, timed)
                name = entry["match"]
            match = match_of(entry, memory.former_names)._replace(id_is_unique=True)
            notes = [words] if (words := memory.reader.note_on(posted)) else []
            if known := self._versions_of(match):
                outcome = Outcome("repeat", name, notes=notes)
                return self._again(known, Accepted(outcome, posted, entry, match), timed)
            columns = new_columns(entry, self.columns)
            self._check_new(match, columns)
        except PlacingsError as error:
            return Outcome("refused", name, str(error))
        if entered:
            entry[ENTERED] = entered
        self.new[name] = Accepted(Outcome("stored", name, notes=notes), posted, entry, match)
        self.columns |= columns
        return self.new[name].outcome

    def write(self) -> bool:
        """Returns whether earlier matches now rate otherwise, as by a player's new country."""
        database, memory = self._database, self._memory
        first, lines = memory.stamp.results + 1, []
        for serial, (_, match, entry, _) in enumerate(self.new.values(), first):
            assert match.time and match.id
            entry["serial"] = serial  # a match's first version also has it as its entry's number
            line = microseconds(match.time), serial, serial, len(match.players), match.id, True
            lines.append(line)
        append(database, "results", (compact_json(new.entry) for new in self.new.values()), first)
        index.enter(database, lines, memory.timeline.end)
        if added := {
            name: kind for name, kind in self.columns.items() if kind != memory.columns.get(name)
        }:
            record_changes(database, [{"action": "add", "results": 0, "columns": added}])

        changed = [
            {**details, "time": new.entry["time"]}
            for new in self.new.values()
            for details in memory.display.update(new.posted)
        ]
        if not changed:
            return False
        append(database, "players", map(compact_json, changed))
        return memory.rates_past_by(changed)

    def _without_forgotten(self, posted: Match, entry: Entry, timed: bool) -> tuple[Match, Entry]:
        """In `posted` they are anonymous, so that they get no name, no country and no answer."""
        shown = zip(posted.players, posted.columns.get("name", ()), strict=False)
        names = {player: name for player, name in shown if name}
        time = posted.time if timed else None
        entry = post_without_forgotten(self._database, self._erasures, entry, time, names)
        seats = zip(posted.players, entry["rows"]["player"], strict=True)
        players = [player if player == stored else "" for player, stored in seats]
        return posted._replace(id=entry["match"], players=players), entry

    def _versions_of(self, match: Match) -> list[tuple[Match, Entry | None]]:
        """Every version of the same match, stored or in this commit. A first one has its entry."""
        name, memory = str(match.id), self._memory
        found: list[tuple[Match, Entry | None]] = []
        if name in self.new:
            found.append((self.new[name].stored, self.new[name].entry))
        if name not in self._entries:
            self._entries[name] = index.with_id(self._database, name)
        if numbers := self._entries[name]:
            stored = map(json.loads, entries(self._database, "results", numbers))
            found += [
                (match_of(entry, memory.former_names), entry if entry["serial"] == number else None)
                for number, entry in zip(numbers, stored, strict=True)
            ]
        return [each for each in found if same_match(each[0], match, memory.timezone)]

    def _again(
        self, versions: list[tuple[Match, Entry | None]], again: Accepted, timed: bool
    ) -> Outcome:
        """A repeat tells nothing that some version does not. One with no time may have any."""
        for old, first in versions:
            match = again.stored if timed else again.stored._replace(time=old.time)
            found = differences(old, match, self._memory.timezone)
            if not (found.contradictions or found.additions):
                self.repeats.append(Repeat(again, first))
                return again.outcome
        reason = (
            f"Match {match.id!r} is in the league with other content "
            f"({some(found.contradictions + found.additions, 4)}). If this is another match, give "
            "it another id. To correct it, use `placings league add --replace`."
        )
        return Outcome("conflict", match.id, reason)

    def _check_new(self, match: Match, columns: dict[str, str]) -> None:
        """Refuse what this league cannot take of a match that is sound in itself."""
        memory = self._memory
        assert match.time
        check_players(memory.model.system, len(match.players))
        for_rating(match, memory.model, memory.display.values)
        if memory.former_names and (twice := named_twice(match.players)):
            raise PlacingsError(
                f"{quoted(twice)} is in the match twice, under this or a former name. "
                "Name each player once."
            )
        if columns and len(self.columns | columns) > max(len(self.columns), MOST_COLUMNS):
            raise PlacingsError(
                f"A league keeps up to {MOST_COLUMNS} columns, and {next(iter(columns))} would be "
                "one more. Leave it out."
            )
        if match.time > latest_time():
            raise PlacingsError(
                f"time is {match.time:%FT%TZ}, over a day ahead. Correct it, or the clock."
            )
        self._check_date(microseconds(match.time))

    def _check_date(self, time: int) -> None:
        """Refuse a time that is far from the league's. Today's is believed after any pause."""
        last = self._memory.timeline.end[0]
        if abs(time - last) <= ORDINARY_PAUSE or microseconds(datetime.now(UTC)) - time <= DAY:
            return
        besides = [microseconds(new.stored.time) for new in self.new.values() if new.stored.time]
        if fault := far_date(self._database, [time], besides):
            raise PlacingsError(
                f"{fault} Correct it; or if it is right, add this one match with `placings league "
                "add --allow far-dates`, after which those near it can be posted."
            )
