"""`Rater`: ratings that change, by a batch of matches, a soft reset or new settings."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from placings.engine.model import Model
from placings.engine.periods import schedule_for
from placings.engine.rater.earlier_settings import EarlierSettings
from placings.engine.rater.pool import Pool
from placings.engine.rater.seating import Seating
from placings.engine.rater.shown import follow
from placings.engine.rater.workspace import bound_replay, workspace_for
from placings.engine.replay import NO_MATCHES, Batch, Trace, Workspace
from placings.engine.state import State, anchors_in, days_of
from placings.engine.validation import KERNEL_ERRORS, explained
from placings.kernels import Floats, Ints, Records
from placings.log import MatchLog
from placings.log.league.rules import Reset
from placings.log.league.schedule import Period
from placings.log.match import Match
from placings.progress import progress

# A long walk is cut into chunks, between which it shows progress and hears Ctrl-C. Work is counted
# in rows. The figures are rough, and make a chunk last well under a second.
_CHUNK, _WORK_OF_A_MATCH, _PAIRS_A_ROW = 4_000_000, 20, 4
_KEPT_ROOMS = 256  # sizes of match for which `add` keeps its arrays; most games have a few
_UNTRACED = Trace.blank()


class Pulled(NamedTuple):
    """What a soft reset did to those whom it moved."""

    reset: Reset
    matches: int  # how many had been rated by then
    seats: Ints
    origin: Floats  # their ratings until then
    rating: Floats
    variance: Floats


class Checkpoint(NamedTuple):
    """A copy of all that some matches can overwrite."""

    seats: Ints
    of_seats: list[Any]
    entries: Ints
    offsets: Records
    now: Records
    memory: Floats
    due: tuple[Reset, ...]


class _Room(NamedTuple):
    """The arrays in which `add` rates every match of one size."""

    batch: Batch
    workspace: Workspace
    offsets: Records  # the table that the workspace points to
    trace: Trace
    origin: Floats  # views of the trace, which take longer to make than a game takes to rate
    rating: Floats


class Rater:
    """Goes on from a state, which it leaves as it is. It is for one thread at a time.

    Matches must come in the order of play. Each of `resets` that the state has not had is applied
    before the first match from its time on. `timezone` decides the day of a single `Match`.
    `model` has today's settings, and `earlier` those that held before.
    """

    def __init__(
        self,
        model: Model,
        state: State,
        timezone: str = "UTC",
        resets: Iterable[Reset] = (),
        earlier: Iterable[Period] = (),
    ) -> None:
        self.model, self._earlier = model, EarlierSettings(earlier)
        self.now, self._memory = state.now.copy(), state.memory.copy()
        self._start = state
        self._due = tuple(reset for reset in resets if model.online and not reset.day <= state.day)
        self._due_at_the_start = self._due
        self._seating = Seating(model, state, timezone)
        self.players, self.offsets = self._seating.players, self._seating.offsets
        self._pool = Pool(model, state)
        self._workspace = workspace_for(model, self.now, 0, 0)
        self._rooms: dict[tuple[int, int, bool], _Room] = {}
        self._replay: Any = None

    @classmethod
    def for_log(cls, model: Model, state: State, log: MatchLog) -> "Rater":
        """With the soft resets and the earlier settings that `log` brings."""
        schedule = schedule_for(model.system, log)
        return cls(model, state, resets=log.resets, earlier=schedule.earlier if schedule else ())

    # Matches

    def rate(self, log: MatchLog, trace: Trace = _UNTRACED) -> list[Pulled]:
        """Rate a whole log, and fill `trace`. Returns the soft resets that came on the way."""
        return self.apply(self.seat_log(log), trace) if len(log) else []

    def add(self, match: Match, day: float) -> dict[str, float]:
        """Rate one match as of `day`. Returns `Trace.changes` for each player who has a name."""
        detailed = bool(match.columns or match.weight != 1 or self.model.offset_columns)
        size = len(match.sizes), len(match.players), detailed
        room = self._rooms.get(size) or self._new_room(size, self._seating.blank(*size))
        names = self._seating.fill(room.batch, match, day, detailed)
        self._pool.make_room(self.players.seated, and_to_spare=True)
        if room.offsets is not self.offsets.records:
            room = self._new_room(size, room.batch)
        self._walk(room.batch, 0, 1, room.workspace, room.trace)
        changes = dict(zip(names, (room.rating - room.origin).tolist()))  # noqa: B905
        changes.pop("", None)
        return changes

    def seat_log(self, log: MatchLog, days: Floats | None = None) -> Batch:
        """A log, ready for `apply`; as played on `days`, if those are not its own."""
        if days is None:
            days = days_of(log, self.now, in_order=self.model.online)
        batch = self._seating.of_log(log, days)
        self.now["timed"] = log.timed
        self._pool.make_room(self.players.seated)
        if self._earlier.periods and log.schedule:
            return batch._replace(period_ends=log.schedule.ends(log.microseconds))
        return batch

    def seat(self, match: Match, day: float) -> Batch:
        """One match, ready for `apply`, alone or `joined` with others."""
        batch = self._seating.blank(len(match.sizes), len(match.players), detailed=True)
        self._seating.fill(batch, match, day, detailed=True)
        self._pool.make_room(self.players.seated, and_to_spare=True)
        return batch

    def apply(
        self, batch: Batch, trace: Trace = _UNTRACED, matches: range | None = None, own: Any = None
    ) -> list[Pulled]:
        """Rate a batch, or some `matches` of it, and fill `trace`. Returns the soft resets made.

        `own` stands in for `own_arrays`, for a solver that adds to them.
        """
        matches = range(batch.matches) if matches is None else matches
        if self._pool.shown is not None:  # which follow from the trace
            trace = trace.with_all_rows(len(batch.columns.seat))
        self.load_walk()
        teams, players = batch.largest
        chunk = max(1, _CHUNK // (_WORK_OF_A_MATCH + players + teams * teams // _PAIRS_A_ROW))
        pulled: list[Pulled] = []
        with progress(f"Rating with {self.model.system.key}", len(matches)) as advance:
            for stretch, model in self._earlier.stretches(matches, batch.period_ends, self.model):
                workspace = self._workspace_under(model, batch, own)
                if self._earlier.periods:
                    rows = batch.rows_of(stretch.start, stretch.stop)
                    self._pool.renew_newcomers(batch.columns.seat[rows], model)
                for start in stretch[::chunk]:
                    stop = min(start + chunk, stretch.stop)
                    pulled += self._walk(batch, start, stop, workspace, trace)
                    advance(stop - start)
        return pulled

    def load_walk(self) -> None:
        """Compile the system's walk now, or load it, if that has not been done."""
        if self._replay is None:
            try:
                self._replay = bound_replay(self.model, self._workspace_for(NO_MATCHES))
            except KERNEL_ERRORS as error:
                raise explained(error, self.model.system.key) from error

    def own_arrays(self, batch: Batch) -> Any:
        """What the system's kernels get as `lobby.own`."""
        return self.model.own_arrays(batch, self._memory, self.offsets.records, batch.largest[1])

    # New settings, soft resets, and the clock

    def change_settings(self, model: Model, end: int) -> None:
        """Go on under `model`. The settings until now hold up to the time `end`, as in `Period`."""
        self._earlier.periods.append(Period(self.model.values, end, 0))
        self.model, self._workspace = model, workspace_for(model, self.now, 0, 0)
        self._rooms.clear()

    @property
    def due(self) -> tuple[Reset, ...]:
        """The soft resets that lie after the last match."""
        return self._due

    def catch_up(self) -> list[Pulled]:
        """Apply those too, as a list shows them at once."""
        return [self._soft_reset() for _ in self._due]

    def turn_back_clock(self, day: float) -> None:
        """Take whatever was played after `day` as played on it."""
        for records in self._pool.records, self.offsets.records:
            records["day"][records["day"] > day] = day

    # Checkpoints

    def checkpoint(self, batch: Batch | None = None) -> Checkpoint:
        """Keep what rating `batch` will overwrite; with no batch, all that there is.

        To undo several batches, go back to the checkpoint of each, the latest first.
        """
        if batch is None or (self._due and self._due[0].day <= batch.columns.day[-1]):
            seats: Ints = np.arange(self.players.seated)  # a soft reset moves everybody
        else:
            seats = batch.columns.seat[batch.columns.seat >= 0]
        if batch is None:
            entries: Ints = np.arange(len(self.offsets.records))
        else:
            entries = batch.links[batch.links >= 0]
        of_seats, offsets = self._pool.copy_of(seats), self.offsets.records.take(entries)
        now, memory = self.now.copy(), self._memory.copy()
        return Checkpoint(seats, of_seats, entries, offsets, now, memory, self._due)

    def go_back(self, checkpoint: Checkpoint) -> None:
        """Undo what was rated since. Players keep their seats, so a batch can be applied again."""
        self._pool.restore(checkpoint.seats, checkpoint.of_seats)
        self.offsets.records.put(checkpoint.entries, checkpoint.offsets)
        self.now[:], self._memory[:] = checkpoint.now, checkpoint.memory
        self._due = checkpoint.due

    def restart(self) -> None:
        """Undo all that was rated, as `go_back` does, but with no copy of a large pool."""
        start, timed = self._start, self.now["timed"][0]
        self._pool.restart(start)
        self.offsets.restart(start.offsets)
        self.now[:], self._memory[:], self._due = start.now, start.memory, self._due_at_the_start
        self.now["timed"] = timed

    def twin(self, model: Model) -> "Rater":
        """A copy that goes on under `model`, on any thread.

        The two share their seats, so each can apply the other's batches, and neither may seat more.
        """
        twin = copy.copy(self)
        twin.model, twin.now, twin._memory = model, self.now.copy(), self._memory.copy()
        twin._pool, twin.offsets = self._pool.twin(model), self.offsets.twin()
        twin._workspace, twin._rooms = workspace_for(model, twin.now, 0, 0), {}
        return twin

    def take_from(self, twin: "Rater", seats: Ints) -> None:
        """Take over what a `twin` knows of these seats."""
        self._pool.restore(seats, twin._pool.copy_of(seats))

    # The ratings

    @property
    def pool(self) -> Records:
        """The record of each seat: not a copy, and good only until more players are seated."""
        return self._pool.records[: self.players.seated]

    def look_up(self, names: Sequence[str]) -> Records:
        """A copy of these players' records. A stranger has a newcomer's."""
        return self.records(self.players.find(names))

    def records(self, seats: Ints) -> Records:
        """The same by seat."""
        return self._pool.records.take(seats)

    def state(self) -> State:
        """A copy of the ratings, without those whose only matches have been undone."""
        players, seats = self.players.sorted()
        listed = (seats < len(self._start.pool)) | (self._pool.records["matches"] > 0)[seats]
        if not listed.all():
            players, seats = players.filter(listed), seats[listed]
        return replace(self._state_of(players, seats), offsets=self.offsets.frozen())

    def finish(self) -> State:
        """The ratings after `catch_up`. The rater is of no use after this, which spares a copy."""
        self.catch_up()
        players, seats = self.players.sorted()
        if self._pool.groups or not self.players.in_order or not self.pool["matches"].all():
            return self.state()
        shown = None if self._pool.shown is None else self._pool.shown[: len(seats)]
        extra, offsets = self._start.extra, self.offsets.frozen()
        return State(players, self.pool, self.now, extra, self._memory, offsets, shown)

    def state_of(self, names: Iterable[str], context: Mapping[str, str]) -> State:
        """As `state`, with only what a match of these players in `context` needs."""
        wanted = sorted(set(names))
        seats = self.players.find(wanted)
        players = pl.DataFrame({"player": wanted}, {"player": pl.String}).filter(seats >= 0)
        state = self._state_of(players, seats[seats >= 0])
        if not self.model.offset_columns:
            return state
        keys = (
            column.key(player["player"], player.get(column.name, context.get(column.name)))
            for column in self.model.offset_columns
            for player in state.players.iter_rows(named=True)
        )
        return replace(state, offsets=self.offsets.some(keys))

    def _state_of(self, players: pl.DataFrame, seats: Ints) -> State:
        for name, (_, entries) in self._pool.groups.items():
            groups = self.offsets.values_of(entries[seats])
            players = players.with_columns(groups.alias(name))
        shown = None if self._pool.shown is None else self._pool.shown[seats]
        pool, now, memory = self._pool.records.take(seats), self.now.copy(), self._memory.copy()
        return State(players, pool, now, self._start.extra, memory, shown=shown)

    def _walk(
        self, batch: Batch, start: int, stop: int, workspace: Workspace, trace: Trace
    ) -> list[Pulled]:
        """Rate the matches from `start` up to `stop`, with each soft reset in its place."""
        pulled = []
        while self._due and self._due[0].day <= batch.columns.day[stop - 1]:
            cut = max(start, int(np.searchsorted(batch.columns.day, self._due[0].day)))
            self._rate(batch, start, cut, workspace, trace)
            pulled.append(self._soft_reset())
            start = cut
        self._rate(batch, start, stop, workspace, trace)
        return pulled

    def _rate(
        self, batch: Batch, start: int, stop: int, workspace: Workspace, trace: Trace
    ) -> None:
        columns = batch.columns_for(start, stop)
        try:
            self._replay(
                self._pool.records, columns, batch.logged_place, start, stop, workspace, trace
            )
        except KERNEL_ERRORS as error:
            raise explained(error, self.model.system.key) from error
        if self._pool.shown is not None:
            follow(self._pool.shown, batch, start, stop, trace)
        if self._pool.groups:
            self._pool.note_groups(batch, batch.rows_of(start, stop))

    def _soft_reset(self) -> Pulled:
        """Apply the first reset that is due. A shown rating moves as far as the real one."""
        reset, self._due = self._due[0], self._due[1:]
        rated = (self._pool.records["matches"] > 0) & ~np.isnan(self._pool.records["rating"])
        rated &= ~anchors_in(self._pool.records, self.now)
        rated[self.players.anonymous_seats()] = False
        seats = np.flatnonzero(rated)
        players = self._pool.records.take(seats)
        origin = players["rating"].copy()
        if len(seats):
            self._earlier.model_on(reset.day, self.model).pull(players, 1 - reset.pull)
            self._pool.records[seats] = players
            self.now["day"] = reset.day  # by which a state tells that it has had this reset
        if self._pool.shown is not None:
            self._pool.shown[seats] += players["rating"] - origin
        matches = int(self.now["matches"][0])
        return Pulled(reset, matches, seats, origin, players["rating"], players["variance"])

    def _workspace_under(self, model: Model, batch: Batch, own: Any) -> Workspace:
        if model is self.model:
            return self._workspace_for(batch, own)
        teams, players = batch.largest
        own = model.own_arrays(batch, self._memory, self.offsets.records, players)
        return workspace_for(model, self.now, teams, players)._replace(own=own)

    def _workspace_for(self, batch: Batch, own: Any = None) -> Workspace:
        teams, players = batch.largest
        room = self._workspace
        if teams > len(room.teams) or players > len(room.players):
            teams, players = max(teams, len(room.teams)), max(players, len(room.players))
            self._workspace = workspace_for(self.model, self.now, teams, players)
        return self._workspace._replace(own=self.own_arrays(batch) if own is None else own)

    def _new_room(self, size: tuple[int, int, bool], batch: Batch) -> _Room:
        self.load_walk()
        if len(self._rooms) >= _KEPT_ROOMS:
            self._rooms.clear()
        _, rows = batch.largest
        trace = Trace.blank(before=rows, after=rows)
        views = trace.before["origin"], trace.after["rating"]
        room = _Room(batch, self._workspace_for(batch), self.offsets.records, trace, *views)
        self._rooms[size] = room
        return room
