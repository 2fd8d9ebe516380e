"""`RunningLeague`: all that it serves is stored, by this program or by another."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np

from placings.addresses import Address, address_of
from placings.engine import Engine
from placings.errors import PlacingsError, note
from placings.league import index, states
from placings.league.changes.corrections import voiding
from placings.league.changes.tuning import announcement, due_at
from placings.league.database import Database, Stamp, store_at, transaction
from placings.league.database.tables import Entry
from placings.league.entries import for_rating
from placings.league.history.moves import Recent
from placings.league.index import START
from placings.league.ledger import Ledger, announce_upgrade, record_changes
from placings.league.running.answers import answer_new, answer_repeats, listed_records
from placings.league.running.commit import Accepted, Commit, Outcome
from placings.league.running.following import follow
from placings.league.running.memory import Memory
from placings.league.running.moves import no_trace
from placings.league.running.profiles import Profiles
from placings.league.running.tuner import Tuner
from placings.league.settings import system_of
from placings.league.states import States
from placings.log.moments import microseconds
from placings.log.names import player_id, tidy
from placings.ratings.contexts import Context
from placings.ratings.ratings import Ratings


class RunningLeague:
    """A league that is held open, with its ratings in memory. For one thread at a time."""

    def __init__(self, path: Address) -> None:
        self.path = address_of(path)
        self._changes = 0
        self._in_step = False  # whether memory has just what the league had at memory's stamp
        announce_upgrade(self.path)
        with transaction(self.path, write=True) as database:
            index.migrate(database)
            self._servable(database, Ledger.head(database))
        self._store, self.tuner = store_at(self.path).hold(), Tuner(self.path)
        try:
            # Unless states need saving, other services' posts do not wait for this one's start.
            with self._store.transaction() as database:
                must_save = self._states(database).lag_by(2 * states.SPACING)
            with self._store.transaction(write=must_save) as database:
                self._load(database, save=must_save)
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
        self._store.close()

    def refresh(self) -> int:
        """Take in what other programs have written. Returns a number that rises at each change."""
        if Stamp.of(self._store) != self._memory.stamp or not self._in_step:
            with self._store.transaction() as database:
                if not self._follows(database):
                    self._load(database)
        return self._changes

    @property
    def system(self) -> Any:
        return self._current().model.system

    @property
    def tunes_itself(self) -> bool:
        self.refresh()
        return math.isfinite(self._due_at)

    @property
    def invitation(self) -> str | None:
        return self._current().ledger.invitation

    @property
    def matches(self) -> int:
        """How many count."""
        return self._current().matches

    @property
    def players(self) -> int:
        """How many have played."""
        return self._current().rater.players.seated

    def ratings(self) -> Ratings:
        """A copy of all the ratings as they are now."""
        return Ratings(self._current().snapshot())

    def ratings_of(self, names: Sequence[str], context: Context = None) -> Ratings:
        """A copy of some players' ratings in `context`. They may go by former ids."""
        return Ratings(self._current().snapshot_of(names, context))

    def profiles(self, players: Sequence[object], context: Context = None) -> Profiles:
        """A copy of what the list says of these players, by their ids or former ones."""
        return Profiles(self._current(), [player_id(each) for each in players], context)

    def player(self, player: str, context: Context = None) -> dict[str, Any] | None:
        """A row of the list without its rank, by the player's id or a former one; or None."""
        return self.profiles([player], context).only()

    def recent(self, players: Sequence[str]) -> Recent:
        """The last moves of these players, by the ids that they have now."""
        return self._current().recent(players)

    def post(self, matches: Iterable[Any], entered: Entry | None = None) -> list[Outcome]:
        """Store matches in one durable commit, with their answers. A bad one leaves the others be.

        `entered` says who entered them at the league's site, and when.

        Raises:
            StorageError: The league cannot be written. All of them are stored, or none.
        """
        self.take_new_settings()
        records = list(matches)
        with self._writing() as database:
            commit = Commit(database, self._memory, records)
            outcomes = [commit.take(record, entered) for record in records]
            if commit.new:
                self._in_step = False  # so that after any failure, memory is loaded anew
                self._rate(database, commit, past_changed=commit.write())
            if commit.repeats:
                answer_repeats(database, self._memory, commit.repeats)
        if commit.new:
            self._in_step, self._changes = True, self._changes + 1
            self._save_state_if_due()
            self._tune_if_due()
        return outcomes

    def void(self, match: str) -> bool:
        """Stop counting the match with this id. False if there is none."""
        name = tidy(match, "The match's id")
        with self._writing() as database:
            ledger = Ledger.head(database).holding(database, index.named(database, name))
            if name not in (*ledger.latest["match"], *ledger.latest["key"]):
                return False
            if changes := voiding(ledger, [name], None, undo=False):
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
                memory.stamp = Stamp.of(database)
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

    def _rate(self, database: Database, commit: Commit, past_changed: bool) -> None:
        """Rate the matches that `commit` has written, and answer them."""
        memory, new = self._memory, sorted(commit.new.values(), key=_position)
        then, settles_start = listed_records(memory, new), memory.awaits_first_match
        too_late = [
            position for position in map(_position, new) if position < memory.timeline.start
        ]
        if too_late or past_changed or settles_start:
            serials = [each.entry["serial"] for each in new]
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
            memory.columns, memory.stamp = commit.columns, Stamp.of(database)
        answer_new(database, self._memory, new, then, traces)

    def _save_state_if_due(self) -> None:
        """The lock is taken first, since another service's late result would outdate the state."""
        if not self._memory.is_due_to_save:
            return
        with suppress(PlacingsError), self._writing() as database:
            saved = self._states(database)
            self._in_step = False  # while matches are undone to reach the state
            mark = self._memory.mark_to_save(saved.saved_rows())
            self._in_step = True
            if mark is not None:
                saved.save(mark)

    @contextmanager
    def _writing(self) -> Iterator[Database]:
        """A transaction in whose league memory is in step.

        To load memory anew takes a while, so that is first tried with the lock let go.
        """
        with self._store.transaction(write=True) as database:
            if self._follows(database):
                yield database
                return
        self.refresh()
        with self._store.transaction(write=True) as database:
            if not self._follows(database):
                self._load(database)
            yield database

    def _current(self) -> Memory:
        self.refresh()
        return self._memory

    def _follows(self, database: Database) -> bool:
        """Take in other services' posts. False if memory has to be loaded anew."""
        if self._in_step and (now := Stamp.of(database)) != self._memory.stamp:
            self._in_step = False
            self._in_step = follow(database, self._memory, now)
            self._changes += 1
        return self._in_step

    def _load(self, database: Database, **how: Any) -> None:
        """`how` is as for `Memory`."""
        ledger = Ledger.read(database, [])
        self._memory = Memory(database, ledger, self._servable(database, ledger), **how)
        self._due_at, self._in_step = due_at(ledger), True
        self._changes += 1

    def _states(self, database: Database) -> States:
        ledger = Ledger.read(database, [])
        return States(database, ledger, self._servable(database, ledger))

    def _servable(self, database: Database, ledger: Ledger) -> Engine:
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
