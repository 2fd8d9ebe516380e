"""Ratings that a game server changes one match at a time."""

import math
import threading
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, note
from placings.files import PathLike
from placings.kernels import bound, read_only
from placings.log.match_log import merge_players
from placings.log.moments import Moment, to_datetime, to_day
from placings.log.places import fill_places
from placings.systems.directory import Directory
from placings.systems.mistakes import kernel_mistakes
from placings.systems.ratings import Ratings, Teams
from placings.systems.replay import Columns, Trace, event_key
from placings.systems.rosters import check_home, check_rosters, rosters_of
from placings.systems.settings import LARGEST
from placings.systems.state import State, too_old

Stats = Sequence[float | Sequence[float | None] | None] | None


class Live:
    """Changeable ratings with no history. A match costs the same however large the pool is.

    Threads may share one. A match that is refused changes nothing.
    """

    def __init__(self, ratings: Ratings) -> None:
        self.system, state = ratings.system, ratings._state
        if not self.system._online or self.system._extra_columns():
            raise PlacingsError(
                f"{self.system.key} cannot rate one match at a time. "
                "Use `ratings.update(log)`, or an online system such as royale."
            )
        self._known = state.players.drop_nulls("player")
        self._ids = Directory(self._known["player"].to_list())
        self._pool, self._now = state.pool[: self._known.height], state.now.copy()
        self._day, self._timed = state.day, state.timed if state.matches else None
        self._lock = threading.Lock()
        self._said: set[str] = set()
        self._newcomer = self.system._newcomers(1)
        self._grow(len(self._pool))
        self._make_room(128)

    def __len__(self) -> int:
        return self._ids.size

    def __contains__(self, player: str) -> bool:
        with self._lock:
            return self._ids.index(player) is not None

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
    ) -> dict[str, float]:
        """Rate one match, and return how much each player's rating changed.

        `kills`, `damage` and `score` are shaped like `teams`. `home` is the number, from 1, of the
        team with the side advantage. Without `time`, no time passes in ratings that have times.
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
            columns = self._columns
            if weight != 1 or home is not None or not (kills is damage is score is None):
                columns = self._with_extras(rosters, weight, home, kills, damage, score)
            self._set_time(time, event)
            if strangers:
                self._admit(names)
            self._team_start[1] = size
            self._row_start[1 : size + 1] = list(accumulate(map(len, rosters)))
            fill_places(columns.team_start, self._ranks, self._finish, self._place)
            self._replay(self._pool, columns, 0, 1, self._desk, self._trace)
            moved = (self._after[:seats] - self._before[:seats]).tolist()
        changes = dict(zip(names, moved, strict=True))
        changes.pop("", None)
        return changes

    def rating(self, player: str) -> tuple[float | None, float | None]:
        """One player's rating and deviation; None where there is none."""
        with self._lock:
            if (index := self._ids.index(player)) is None:
                raise PlacingsError(f"{player!r} has no rating yet. Test with `player in live`.")
            rating, variance = self._pool[index].item()[:2]
        return None if math.isnan(rating) else rating, variance**0.5 if variance >= 0 else None

    def ratings(self) -> Ratings:
        """A frozen copy of the ratings as they are now."""
        with self._lock:
            names = pl.DataFrame({"player": self._ids.names()}, schema={"player": pl.String})
            players, (_, seats) = merge_players([self._known, names])
            pool = np.empty_like(self._pool[: len(names)])
            pool[seats] = self._pool[: len(names)]
            state = State(players, pool, self._now.copy())
        return Ratings(self.system, state, state, ())

    def table(self, *, top: int | None = None, min_matches: int = 0) -> pl.DataFrame:
        """As `Ratings.table`."""
        return self.ratings().table(top=top, min_matches=min_matches)

    def predict(self, teams: Teams, *, home: int | None = None, top: int = 3) -> pl.DataFrame:
        """As `Ratings.predict`, at a cost that follows the size of the match."""
        rosters = check_rosters(rosters_of(teams)[0])
        with self._lock:
            found = {name: self._ids.index(name) for roster in rosters for name in roster}
            known = {name: index for name, index in sorted(found.items()) if index is not None}
            pool = self._pool[list(known.values())]
            players = pl.DataFrame({"player": list(known)}, schema={"player": pl.String})
            state = State(players, pool, self._now.copy())
        return Ratings(self.system, state, state, ()).predict(rosters, home=home, top=top)

    def save(self, path: PathLike) -> None:
        """Write the ratings to a file. `placings.load(path).live()` goes on from there."""
        self.ratings().save(path)

    def _grow(self, needed: int) -> None:
        spare = self.system._newcomers(needed + needed // 2 + 128 - len(self._pool))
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
        self._desk = self.system._desk(self._now, seats, seats)
        self._trace = Trace.blank(before=seats, after=seats)
        self._before, self._after = self._trace.before[:, 0], self._trace.after[:, 0]
        arguments = (self._pool, self._columns, 0, 1, self._desk, self._trace)
        with kernel_mistakes(self.system.key):
            self._replay = bound(self.system._kernel(), *arguments)

    def _admit(self, names: list[str]) -> None:
        """Seat a match with strangers. The anonymous sit past the end of the pool, just once."""
        known, seats = len(self), self._player[: len(names)]
        if known + len(names) > len(self._pool):
            self._grow(known + len(names))
        self._ids.add(names)
        if anonymous := self._ids.find(names, self._player):
            seats[seats < 0] = range(len(self), len(self) + anonymous)
        self._pool[known : len(self) + anonymous] = self._newcomer

    def _set_time(self, time: Moment | None, event: str | None) -> None:
        if time is not None:
            day = to_day(to_datetime(time))
            if self._timed is False:
                raise PlacingsError("The earlier matches have no times, so leave `time` out.")
            if day < self._day:
                raise too_old("This match", day, self._day)
        elif self._timed:
            day = self._day
        else:
            day = 0.0 if self._timed is None else self._day + 1
        if self._timed is None:
            self._timed = self._now["timed"] = time is not None
        self._day = self._days[0] = day
        self._events[0] = math.floor(day) if event is None else event_key(str(event))

    def _with_extras(
        self, rosters: Sequence[Sequence[str]], weight: float, home: int | None, *stats: Stats
    ) -> Columns:
        if not isinstance(weight, int | float | np.number) or not 0 <= weight <= LARGEST:
            raise PlacingsError(f"weight is {weight!r}. Give a number, 0 or more, up to 1e12.")
        given: dict[str, Any] = {"weight": [weight]} if weight != 1 else {}
        if home is not None:
            given["home"] = check_home(home, len(rosters))
        for name, values in zip(("kills", "damage", "score"), stats, strict=True):
            if values is not None:
                given[name] = _flat(name, values, rosters)
        for name in given.keys() - self.system.uses - self._said:
            self._said.add(name)
            note(f"{self.system.key} cannot use `{name}`, and rates matches without it.")
        used = {k: read_only(v, np.float64) for k, v in given.items() if k in self.system.uses}
        return self._columns._replace(**used)


def _flat(name: str, values: Sequence[Any], rosters: Sequence[Sequence[str]]) -> Any:
    """One number for each player; a single number for a team stands for each of its members."""
    try:
        pairs = zip(values, rosters, strict=True)
        flat = np.concatenate([np.full(len(roster), each, float) for each, roster in pairs])
        if not np.isinf(flat).any():
            return flat
    except (TypeError, ValueError):
        pass
    raise PlacingsError(f"{name} is {values!r}. Give finite numbers, shaped like the teams.")
