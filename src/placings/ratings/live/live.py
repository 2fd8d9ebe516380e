"""`Live`: the replay, over buffers that hold one match."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import Any, Generic

import numpy as np
import polars as pl
from typing_extensions import TypeVar

from placings.engine.replay import Columns, Trace, event_key
from placings.engine.validation import kernel_errors
from placings.errors import PlacingsError, count, note
from placings.files import PathLike
from placings.kernels import bound, read_only
from placings.log.limits import LARGEST
from placings.log.match_log import merge_players
from placings.log.moments import Moment, from_day
from placings.log.names import player_id
from placings.log.places import fill_places
from placings.log.statistics import STATISTICS
from placings.ratings import saved
from placings.ratings.contexts import Context, context_columns, resolve
from placings.ratings.live.clock import Clock
from placings.ratings.live.columns import Rosters, by_player, numbers
from placings.ratings.live.offsets import LiveOffsets
from placings.ratings.live.player_index import PlayerIndex
from placings.ratings.rosters import Teams, check_home, check_rosters, rosters_of
from placings.ratings.snapshot import Snapshot

Stats = Sequence[float | Sequence[float | None] | None] | None
Frozen = TypeVar("Frozen", default=Any, covariant=True)


class Live(Generic[Frozen]):
    """Changeable ratings with no history. A match costs the same however large the pool is.

    Threads may share one. A match that is refused changes nothing.
    """

    def __init__(self, snapshot: Snapshot, frozen: Callable[[Snapshot], Frozen]) -> None:
        self._engine, self._frozen = snapshot.engine, frozen
        self.system, state = self._engine.system, snapshot.state.with_own_memory()
        if not self._engine.live:
            raise PlacingsError(
                f"{self.system.key} cannot rate one match at a time. "
                "Use `ratings.update(log)`, or an online system such as royale."
            )
        self._known = state.players.drop_nulls("player")
        self._ids = PlayerIndex(self._known["player"].to_list())
        self._pool, self._state = state.pool[: self._known.height], replace(state, extra={})
        self._clock, self._offsets = Clock(state), LiveOffsets(state, self._engine.offset_columns)
        self._statistics = self._engine.statistics
        self._match_ids = set(np.asarray(state.extra.get("match_ids", [])).tolist())
        self._lock = threading.Lock()
        self._said: set[str] = set()
        self._newcomer = self._engine.newcomers(1)
        self._grow(len(self._pool))
        self._make_room(128)

    def __len__(self) -> int:
        return self._ids.size

    def __contains__(self, player: str) -> bool:
        with self._lock:
            return self._index(player) is not None

    def __repr__(self) -> str:
        return f"<Live ratings of {count(len(self), 'player')}, {self.system}>"

    def add(
        self,
        teams: Teams,
        ranks: Sequence[float],
        *,
        time: Moment | None = None,
        event: str | None = None,
        weight: float = 1,
        home: int | None = None,
        kills: Stats = None,
        damage: Stats = None,
        score: Stats = None,
        match: str | int | None = None,
        context: Any = None,
        columns: Mapping[str, Any] | None = None,
    ) -> dict[str, float]:
        """Rate one match, and return how much each player's rating changed.

        Args:
            teams: Lists of players, or a bare name for a solo. An empty name is anonymous.
            ranks: Each team's place. Lower is better, and equal ranks tie.
            time: When it was played. Up to an hour before the last match, it counts as played with
                that one. Without it, no time passes in ratings that have times.
            event: The name of its event, for a system that rates by event.
            weight: How many ordinary matches it is worth.
            home: The number, from 1, of the team with the home advantage.
            kills: Numbers shaped like `teams`. A team's one number is shared among its members.
            damage: Likewise.
            score: Likewise, but a team's one number is each member's.
            match: An id. A match with an id that was added before changes nothing.
            context: Its mode, map or surface, for a system with one `context` column.
            columns: The columns that the system's settings name. Each is one value for the match,
                or is shaped like `teams`: `{"mode": "duo", "deaths": [[1, 0], [1, 1]]}`.
        """
        rosters, names = rosters_of(teams)
        size, seats = len(rosters), len(names)
        if self.system.duels_only and seats > 2:
            raise PlacingsError(f"{self.system.key} rates games of two solo players only.")
        with self._lock:
            if seats > len(self._player):
                self._make_room(2 * seats)
            try:
                strangers = self._ids.find(names, self._player) if size > 1 else 1
            except TypeError:  # something that is no name; the check below says what
                strangers = 1
            if strangers or len(set(names)) < seats or not all(rosters):
                names = [name for roster in check_rosters(rosters) for name in roster]
            try:
                self._rank[:size] = ranks
                sound = len(ranks) == size and math.isfinite(sum(ranks))
            except (TypeError, ValueError):
                sound = False
            if not sound:
                raise PlacingsError(f"ranks is {ranks!r}. Give a number for each of {size} teams.")
            key = None if match is None else _key("match", match)
            if key in self._match_ids:
                return dict.fromkeys(filter(None, names), 0.0)
            given = (
                {}
                if kills is damage is score is None
                else {"kills": kills, "damage": damage, "score": score}
            )
            if columns is not None or context is not None:
                given |= self._named(columns, context)
            if self._offsets.make_room(seats):
                self._make_workspace()
            self._team_start[1] = size
            self._row_start[1 : size + 1] = list(accumulate(map(len, rosters)))
            log, labels = self._columns, None
            if weight != 1 or home is not None or given or self._offsets.columns:
                log, labels = self._with_extras(rosters, weight, home, given)
            day = self._clock.day_of(time)
            self._events[0] = math.floor(day) if event is None else _key("event", event)
            # Nothing is refused from here on.
            self._set_day(day, time is not None)
            if labels:
                if self._offsets.columns[-1].kind == "bots":
                    names = [
                        "" if bot else name for name, bot in zip(names, labels[-1], strict=True)
                    ]
                    strangers = self._ids.find(names, self._player)
                self._offsets.link(names, labels, self._links)
            if strangers:
                self._admit(names)
            fill_places(log.team_start, self._ranks, self._finish, self._place)
            self._replay(self._pool, log, 0, 1, self._workspace, self._trace)
            moved = (self._after[:seats] - self._before[:seats]).tolist()
            if key is not None:
                self._match_ids.add(key)
        changes = dict(zip(names, moved, strict=True))
        changes.pop("", None)
        return changes

    def rating(self, player: str) -> tuple[float | None, float | None]:
        """One player's rating and deviation; None where there is none.

        Args:
            player: The id, as it was given to `add`.
        """
        with self._lock:
            if (index := self._index(player)) is None:
                raise PlacingsError(f"{player!r} has no rating yet. Test with `player in live`.")
            rating, variance = self._pool[index].item()[:2]
        return None if math.isnan(rating) else rating, variance**0.5 if variance >= 0 else None

    def ratings(self) -> Frozen:
        """A frozen copy of the ratings as they are now."""
        return self._frozen(self._snapshot())

    def table(
        self,
        *,
        top: int | None = None,
        min_matches: int = 0,
        active_days: float | None = None,
        context: Context = None,
    ) -> pl.DataFrame:
        """As `Ratings.table`, with the same arguments."""
        return self._snapshot().within(context).table(top, min_matches, active_days)

    def predict(
        self, teams: Teams, *, home: int | None = None, top: int = 3, context: Context = None
    ) -> pl.DataFrame:
        """As `Ratings.predict`, with the same arguments, at a cost that follows the match."""
        from placings.ratings.predict import predict

        rosters = check_rosters(rosters_of(teams)[0])
        names = [name for roster in rosters for name in roster]
        return predict(self._part(names, context), rosters, home, top)

    def balance(
        self,
        players: Sequence[str],
        teams: int = 2,
        *,
        parties: Teams = (),
        seed: int = 0,
        context: Context = None,
    ) -> pl.DataFrame:
        """As `Ratings.balance`, with the same arguments, at a cost that follows the match."""
        from placings.ratings.balance import balance

        names = [player_id(name) for name in rosters_of(players)[1]]
        return balance(self._part(names, context), names, teams, parties, seed)

    def matchmake(
        self,
        queue: Any,
        *,
        teams: int = 2,
        squad: int = 1,
        gap: float | None = None,
        max_wait: float = 120,
        seed: int = 0,
        context: Context = None,
    ) -> pl.DataFrame:
        """As `Ratings.matchmake`, with the same arguments, at a cost that follows the queue."""
        from placings.ratings.matchmake import checked_queue, matchmake

        rows = checked_queue(queue, teams, squad)
        part = self._part(rows["player"].to_list(), context)
        return matchmake(part, rows, teams, squad, gap, max_wait, seed)

    def save(self, path: PathLike) -> None:
        """Write the ratings to a file. `placings.load(path).live()` goes on from there.

        Args:
            path: The file, which is replaced whole or not at all.
        """
        saved.save(self._snapshot(), path)

    def _index(self, player: object) -> int | None:
        if (index := self._ids.index(player)) is None:
            with suppress(PlacingsError):
                return self._ids.index(player_id(player))
        return index

    def _snapshot(self) -> Snapshot:
        with self._lock:
            names = pl.DataFrame({"player": self._ids.names()}, schema={"player": pl.String})
            players, (_, seats) = merge_players([self._known, names])
            pool = np.empty_like(self._pool[: len(names)])
            pool[seats] = self._pool[: len(names)]
            players, offsets = self._offsets.whole(players)
            extra = {"match_ids": np.sort(list(self._match_ids))} if self._match_ids else {}
            state = self._state.with_own_memory()
        state = replace(state, players=players, pool=pool, offsets=offsets, extra=extra)
        return Snapshot(self._engine, state, state)

    def _part(self, names: Sequence[str], context: Context) -> Snapshot:
        """A snapshot of these players alone."""
        with self._lock:
            within = {} if context is None else resolve(self._engine, self._offsets.played, context)
            known = self._ids.known(sorted(names))
            pool = self._pool[list(known.values())]
            players = pl.DataFrame({"player": list(known)}, schema={"player": pl.String})
            state = replace(self._state.with_own_memory(), players=players, pool=pool)
            if self._offsets.columns:
                players, offsets = self._offsets.part(players, within)
                state = replace(state, players=players, offsets=offsets)
        return Snapshot(self._engine, state, state, context=within)

    def _grow(self, needed: int) -> None:
        spare = self._engine.newcomers(needed + needed // 2 + 128 - len(self._pool))
        self._pool = np.concatenate([self._pool, spare], dtype=spare.dtype)

    def _make_room(self, seats: int) -> None:
        """Buffers for one match, which `add` fills and the replay reads."""
        self._team_start, self._row_start = np.zeros(2, np.int64), np.zeros(seats + 1, np.int64)
        self._player, self._finish = np.zeros(seats, np.int32), np.zeros(seats, np.int32)
        self._rank, self._place = np.zeros(seats), np.zeros(seats)
        self._days, self._events = np.zeros(1), np.zeros(1, np.int64)
        self._ranks = read_only(self._rank, np.float64)
        layout = (self._team_start, self._row_start, self._player)
        buffers = (*layout, self._days, self._events, self._finish, self._place)
        self._columns = Columns(*(read_only(buffer, buffer.dtype) for buffer in buffers))
        self._links = np.zeros((seats, len(self._offsets.columns)), np.int32)
        self._make_workspace()
        self._trace = Trace.blank(before=seats, after=seats)
        self._before, self._after = self._trace.before[:, 0], self._trace.after[:, 0]
        arguments = (self._pool, self._columns, 0, 1, self._workspace, self._trace)
        with kernel_errors(self.system.key):
            self._replay = bound(self._engine.kernel, *arguments)

    def _admit(self, names: list[str]) -> None:
        """Seat a match with strangers. The anonymous sit past the end of the pool, just once."""
        known, seats = len(self), self._player[: len(names)]
        if known + len(names) > len(self._pool):
            self._grow(known + len(names))
        self._ids.add(names)
        if anonymous := self._ids.find(names, self._player):
            seats[seats < 0] = range(len(self), len(self) + anonymous)
        self._pool[known : len(self) + anonymous] = self._newcomer

    def _make_workspace(self) -> None:
        seats, offsets = (
            len(self._player),
            self._state.offsets._replace(records=self._offsets.records),
        )
        own = self._engine.own_arrays(
            replace(self._state, offsets=offsets), None, self._links, seats
        )
        self._workspace = self._engine.workspace(self._state, seats, seats, own)

    def _set_day(self, day: float, timed: bool) -> None:
        clock = self._clock
        if clock.timed is None:
            clock.timed = self._state.now["timed"] = timed
        if day < clock.day:
            note(f"An earlier match was dated in the future. It counts as of {from_day(day):%F}.")
            for records in self._pool, self._offsets.records:
                records["day"][records["day"] > day] = day
        clock.day = self._days[0] = day

    def _named(self, columns: Mapping[str, Any] | None, context: Any) -> dict[str, Any]:
        if not isinstance(columns, Mapping | None):
            raise PlacingsError(f"columns is {columns!r}. Give a dict, like {{'mode': 'duo'}}.")
        if context is None:
            return dict(columns or {})
        if len(names := context_columns(self._engine)) > 1:
            raise PlacingsError(
                f"There are several contexts. Give {', '.join(names)} in `columns`."
            )
        return {**(columns or {}), names[0]: context}

    def _say_once(self, words: str) -> None:
        if words not in self._said and len(self._said) < 1000:
            self._said.add(words)
            note(f"{self.system.key} {words}")

    def _with_extras(
        self, rosters: Rosters, weight: float, home: int | None, given: dict[str, Any]
    ) -> tuple[Columns, list[list[str | None]]]:
        """The match's columns, and for each offset column the players' labels."""
        if not isinstance(weight, int | float | np.number) or not 0 <= weight <= LARGEST:
            raise PlacingsError(f"weight is {weight!r}. Give a number, 0 or more, up to 1e12.")
        used: dict[str, Any] = {"weight": [weight]} if weight != 1 else {}
        if home is not None:
            used["home"] = check_home(home, len(rosters))
        labels = []
        for column in self._offsets.columns:
            if column.name not in given and column.kind != "bots":
                self._say_once(f"has no `{column.name}` for a match. Give it in `columns`.")
            values = by_player(column.name, given.pop(column.name, None), rosters)
            labels.append([column.label(value) for value in values])
            _key(column.name, "".join(filter(None, labels[-1])))
        results = np.full((sum(map(len, rosters)), len(self._statistics)), math.nan)
        for name, values in given.items():
            if values is not None and name in (*self._statistics, *STATISTICS):
                least = 0 if name == getattr(self.system, "played", None) else -math.inf
                flat = numbers(name, values, rosters, least)
                if name in self._statistics:
                    results[:, self._statistics.index(name)] = flat
        unused = {name for name, values in given.items() if values is not None} - {
            *self._statistics
        }
        for name in unused | (used.keys() - self.system.uses):
            self._say_once(f"cannot use `{name}`, and rates matches without it.")
        size = len(rosters)
        self._rank[:size] = self._engine.ranks(
            self._rank[:size], self._row_start[: size + 1], results
        )
        used = {k: v for k, v in used.items() if k in self.system.uses} | {"results": results}
        return self._columns._replace(
            **{k: read_only(v, np.float64) for k, v in used.items()}
        ), labels


def _key(name: str, text: object) -> int:
    try:
        return event_key(str(text))
    except UnicodeEncodeError:
        raise PlacingsError(f"{name} is {text!a}. Give ordinary text.") from None
