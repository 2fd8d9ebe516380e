"""`RunningLeague`: a match is stored first and rated after, so all that it serves is on disk."""

import math
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from placings.engine import Engine
from placings.engine.offsets import people_in
from placings.engine.replay import Trace
from placings.errors import PlacingsError, note
from placings.files import PathLike
from placings.kernels import Records
from placings.league import index
from placings.league.changes.corrections import voiding
from placings.league.changes.tuning import announcement, due_at
from placings.league.database import HeldFile, StorageError, transaction
from placings.league.database.tables import Entry
from placings.league.entries import for_rating
from placings.league.index import START
from placings.league.ledger import Ledger, announce_upgrade, record_changes
from placings.league.running.commit import Accepted, Commit, Outcome
from placings.league.running.memory import Memory
from placings.league.running.moves import moves, no_trace
from placings.league.running.tuner import Tuner
from placings.league.settings import system_of
from placings.league.states import States
from placings.log.moments import microseconds
from placings.log.names import player_id, tidy
from placings.ratings.answers.leaderboard import leaderboard
from placings.ratings.contexts import Context
from placings.ratings.ratings import Ratings


class RunningLeague:
    """A league file that is held open, with its ratings in memory. For one thread at a time."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self._changes = 0
        self._revision = 0  # the file's, when memory was last loaded from it
        self._in_step = False  # whether memory has just what this program has written since
        announce_upgrade(path)
        with transaction(path, write=True) as database:
            index.migrate(database)
            self._servable(database, Ledger.head(database))
        self._file, self.tuner = HeldFile(path), Tuner(path)
        try:
            with self._file.transaction(write=True) as database:
                self._load(database, save=True)
            self._tune_if_due()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.tuner.stop()
        self._file.close()

    def refresh(self) -> int:
        """Take in what other programs have written. Returns a number that rises at each change."""
        if self._is_stale():
            with self._file.transaction() as database:
                self._load(database)
        return self._changes

    @property
    def system(self) -> Any:
        self.refresh()
        return self._memory.model.system

    @property
    def tunes_itself(self) -> bool:
        self.refresh()
        return math.isfinite(self._due_at)

    @property
    def matches(self) -> int:
        """How many count."""
        self.refresh()
        return self._memory.matches

    @property
    def players(self) -> int:
        """How many have played."""
        self.refresh()
        return self._memory.rater.players.seated

    def ratings(self) -> Ratings:
        """A copy of all the ratings as they are now."""
        self.refresh()
        return Ratings(self._memory.snapshot())

    def ratings_of(self, names: Sequence[str], context: Context = None) -> Ratings:
        """A copy of some players' ratings in `context`. They may go by former ids."""
        self.refresh()
        return Ratings(self._memory.snapshot_of(names, context))

    def player(self, player: str, context: Context = None) -> dict[str, Any] | None:
        """A row of the list without its rank, by the player's id or a former one; or None."""
        self.refresh()
        name = player_id(player)
        name = self._memory.former_names.get(name, name)
        rows = leaderboard(self._memory.snapshot_as_listed(name, context)).drop("rank").to_dicts()
        return rows[0] | self._memory.display.of(name) if rows else None

    def post(self, matches: Iterable[Any], entered: Entry | None = None) -> list[Outcome]:
        """Store matches in one durable commit, and rate them. A bad one leaves the others be.

        `entered` says who entered them at the league's site, and when.

        Raises:
            StorageError: The file cannot be written, and none of them was stored.
        """
        self.take_new_settings()
        with self._writing() as database:
            commit = Commit(database, self._memory)
            outcomes = [commit.take(match, entered) for match in matches]
            if commit.new:
                self._in_step = False  # so that after any failure, memory is loaded anew
                past_changed = commit.write()
        if commit.new:
            self._memory.columns = commit.columns
            self._rate(list(commit.new.values()), past_changed)
            self._in_step, self._changes = True, self._changes + 1
            self._save_state_if_due()
            self._tune_if_due()
        for repeat in commit.repeats:
            names = self._people(repeat)
            self._answer([repeat], names, self._as_listed(names), [no_trace(len(names))])
        return outcomes

    def void(self, match: str) -> bool:
        """Stop counting the match with this id. False if there is none."""
        name = tidy(match, "The match's id")
        with self._writing() as database:
            ledger = Ledger.head(database).holding(database, index.named(database, name))
            if name not in (*ledger.latest["match"], *ledger.latest["key"]):
                return False
            if changes := voiding(ledger, [name], None, undo=False):
                self._in_step = False
                record_changes(database, changes)
                index.update(database, ledger.after(changes), [changes[0]["serial"]])
        self.refresh()
        return True

    def take_new_settings(self) -> None:
        """If the tuner has found some, store them. They hold from the next match on."""
        if (choice := self.tuner.choice) is None:
            return
        with self._writing() as database:
            memory = self._memory
            if stands := choice.is_for(memory.ledger):
                self._in_step = False
                record_changes(database, [choice.holding_after(memory.timeline.end)])
                ledger = replace(memory.ledger, changes=Ledger.head(database).changes)
        self.tuner.done_with()
        if not stands:
            return
        note(announcement(ledger.settled))
        if ledger.periods[:-1] == memory.ledger.periods and ledger.periods:  # else it loads anew
            memory.change_settings(ledger)
            self._due_at, self._in_step, self._changes = due_at(ledger), True, self._changes + 1

    def _tune_if_due(self) -> None:
        if self._memory.matches >= self._due_at:
            self.tuner.start(self._memory.matches)

    def _rate(self, new: list[Accepted], past_changed: bool) -> None:
        """Rate matches that have been stored, and tell each one's outcome how its players moved."""
        memory = self._memory
        new.sort(key=_position)
        names = [name for each in new for name in self._people(each)]
        then = self._as_listed(names)
        too_late = [
            position for position in map(_position, new) if position < memory.timeline.start
        ]
        # The first match settles how starting ratings are converted, and their date.
        settles_start = not memory.ledger.length and bool(memory.ledger.initial_changes)
        if too_late or past_changed or settles_start:
            serials = [each.entry["serial"] for each in new]
            with self._file.transaction() as database:
                self._load(database, undoable_after=max(too_late, default=START), traced=serials)
            self._in_step = False
            traces = [
                self._memory.traces.get(serial) or no_trace(len(each.stored.players))
                for serial, each in zip(serials, new, strict=True)
            ]
            if settles_start:
                origins = np.concatenate([trace.before["origin"] for trace in traces])
                then["rating"] = np.where(np.isnan(then["rating"]), np.nan, origins)
        else:
            matches = (for_rating(each.stored, memory.model, memory.display.values) for each in new)
            traces = memory.rate(list(zip(map(_position, new), matches, strict=True)))
        self._answer(new, names, then, traces)

    def _answer(
        self, accepted: list[Accepted], names: Sequence[str], then: Records, traces: list[Trace]
    ) -> None:
        """Give each outcome the moves of those who are in the list, in the order that they came."""
        rater, former_names = self._memory.rater, self._memory.former_names
        seats = rater.players.find(names)
        rows = iter(moves(names, seats, then, rater.records(seats), traces))
        for each in accepted:
            by_name = {move["player"]: move for move in islice(rows, len(each.stored.players))}
            by_name.pop("", None)
            as_posted = each.posted.renamed(former_names).players
            each.outcome.players = [by_name[name] for name in as_posted if name in by_name]

    def _as_listed(self, names: Sequence[str]) -> Records:
        """A copy of these players' records, with no rating for those who are not in the list."""
        rater = self._memory.rater
        seats = rater.players.find(names)
        records = rater.records(seats)
        records["rating"][seats < 0] = np.nan
        return records

    def _people(self, accepted: Accepted) -> Sequence[str]:
        return people_in(accepted.stored, self._memory.model.offset_columns)

    def _save_state_if_due(self) -> None:
        self._in_step = False  # while matches are undone to reach the state
        mark = self._memory.mark_to_save()
        self._in_step = True
        if mark is None:
            return
        with suppress(StorageError), self._file.transaction(write=True) as database:
            if not self._is_stale():
                ledger = Ledger.read(database, [])
                States(database, ledger, self._servable(database, ledger)).save(mark)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._file.transaction(write=True) as database:
            if self._is_stale():
                self._load(database)
            yield database

    def _is_stale(self) -> bool:
        return not self._in_step or self._file.revision() != self._revision

    def _load(self, database: sqlite3.Connection, **how: Any) -> None:
        """`how` is as for `Memory`."""
        ledger = Ledger.read(database, [])
        self._memory = Memory(database, ledger, self._servable(database, ledger), **how)
        self._due_at = due_at(ledger)
        self._revision, self._in_step = self._file.revision(), True
        self._changes += 1

    def _servable(self, database: sqlite3.Connection, ledger: Ledger) -> Engine:
        key, engine = system_of(ledger, self.path).key, ledger.engine
        if engine is None or not (engine.model.online and engine.model.live):
            raise PlacingsError(
                f"{self.path}: {key} cannot rate one match at a time, so this league cannot be "
                f"served. Change to an online system: `placings league tune {self.path} --system "
                f"royale`. Its site can still be built with --system {key}."
            )
        last = ledger.holding(database, [match.entry for match in index.latest(database, 1)])
        if last.results["time"].has_nulls():
            raise PlacingsError(
                f"{self.path}: its matches have no times, and posted ones do. Export the league, "
                "give it a time column, and add that to a new one."
            )
        return engine


def _position(accepted: Accepted) -> index.Position:
    assert accepted.stored.time
    return microseconds(accepted.stored.time), accepted.entry["serial"]
