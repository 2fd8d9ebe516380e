"""Forecasts for matches that have not been played."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from placings.engine.engine import forecast_in
from placings.engine.model import check_players
from placings.engine.offsets import KEYS, Key, Offsets
from placings.engine.rater import Rater
from placings.engine.replay import Batch, Columns, Trace
from placings.errors import PlacingsError
from placings.forecast.pairs import Forecast
from placings.kernels import Floats, Ints, Records
from placings.log.runs import run_starts
from placings.ratings.rosters import home_sides
from placings.ratings.snapshot import Snapshot

# An event that no match has been in: it is no day's number, and a name's key only by a chance of
# one in 2⁶⁴. That holds for its last 52 bits too, which are all that rif-elo keeps.
_NO_EVENT = -(2**62) + 2**51 + 1


class Lineups:
    """Some players, who get the seats from 0 in the order given, and can be lined up in any way."""

    def __init__(self, snapshot: Snapshot, names: Sequence[str]) -> None:
        self._model, state = snapshot.model, snapshot.state
        ids = state.players["player"]
        rows = ids.is_in(list(names)).arg_true()
        row_of = dict(zip(ids[rows], rows, strict=True))
        known = [seat for seat, name in enumerate(names) if name in row_of]
        pool = self._model.newcomers(len(names))
        pool[known] = state.pool[[row_of[names[seat]] for seat in known]]
        self.pool = self._model.for_forecast(pool, snapshot.today, aged=snapshot.as_of is not None)

        offsets, self._links = _offsets_of(snapshot, names, row_of)
        players = pl.DataFrame({"player": names}, {"player": pl.String})
        seated = replace(state, players=players, pool=self.pool, offsets=offsets, shown=None)
        self._rater = Rater(self._model, seated)
        self._day = _day_of_next_match(snapshot)

    def forecast(
        self, seats: Ints, sizes: Ints, home: Floats | None = None, stones: Sequence[float] = ()
    ) -> Forecast:
        """For many possible matches: `seats` and the teams' `sizes` have one row for each."""
        system = self._model.system
        if self._model.noise_model is None:
            raise PlacingsError(
                f"{system.key} gives no chances, so it cannot predict. Use royale, for instance."
            )
        return forecast_in(self._walk(seats, sizes, home, stones), self._model)

    def as_seated(self) -> Records:
        """The `rating` and `variance` that each takes into a game against their double.

        For a newcomer the system may work these out only then.
        """
        seats = self._against_doubles()
        return self._walk(seats, np.ones_like(seats), rows=seats.size).before[::2]

    def _against_doubles(self) -> Ints:
        """The seats of one game for each player, who is on both sides of it."""
        return np.arange(len(self.pool)).repeat(2).reshape(-1, 2)

    def _walk(
        self,
        seats: Ints,
        sizes: Ints,
        home: Floats | None = None,
        stones: Sequence[float] = (),
        rows: int = 0,
    ) -> Trace:
        (matches, teams), players = sizes.shape, seats.shape[1]
        check_players(self._model.system, players)
        columns = Columns.of(
            team_start=np.arange(matches + 1) * teams,
            row_start=run_starts(sizes.ravel()),
            seat=seats.ravel(),
            day=np.full(matches, self._day),
            event=np.full(matches, _NO_EVENT),
            home=[] if home is None else home,
            stones=stones,
        )
        trace = Trace.blank(teams=sizes.size, before=rows)
        batch = Batch(columns, (teams, players), columns.place, self._links[seats.ravel()])
        self._rater.apply(batch, trace)
        return trace

    def alone(self) -> Forecast:
        """What each player counts for as a solo, from a game against their double."""
        seats = self._against_doubles()
        both = self.forecast(seats, np.ones_like(seats))
        return Forecast(both.strength[::2], both.doubt[::2], both.noise[::2], both.model)


def forecast_match(
    snapshot: Snapshot,
    rosters: Sequence[Sequence[str]],
    home: int | None = None,
    stones: Sequence[float] = (),
) -> Forecast:
    """What the ratings expect of one match between `rosters`, with each one's `stones` in Go."""
    names = [name for roster in rosters for name in roster]
    seats, sizes = np.arange(len(names))[None], np.array([[len(roster) for roster in rosters]])
    sides = np.array(home_sides(home, len(rosters)), float)
    return Lineups(snapshot, names).forecast(seats, sizes, sides, stones)


def _day_of_next_match(snapshot: Snapshot) -> float:
    state = snapshot.state
    if snapshot.as_of is not None:
        return snapshot.today
    if np.isnan(state.day):
        return 0.0
    return state.day if state.timed else state.day + 1


def _offsets_of(
    snapshot: Snapshot, names: Sequence[str], row_of: dict[str, int]
) -> tuple[Offsets, Ints]:
    """The offsets of these players in the snapshot's context and their last groups; and links."""
    state, columns = snapshot.state, snapshot.model.offset_columns
    keys: list[Key] = []
    links = np.full((len(names), len(columns)), -1, np.int32)
    for number, column in enumerate(columns):
        if column.name in snapshot.context:  # each seat has its own, even an anonymous one
            links[:, number] = len(keys) + np.arange(len(names))
            keys += [(column.name, name, snapshot.context[column.name]) for name in names]
        elif column.kind == "group" and column.name in state.players:
            last_groups, entries = state.players[column.name], dict[str, int]()
            for seat, name in enumerate(names):
                if name in row_of and (group := last_groups[row_of[name]]) is not None:
                    links[seat, number] = entries.setdefault(group, len(keys) + len(entries))
            keys += [(column.name, "", group) for group in entries]
    if not keys:
        return Offsets.blank(), links
    return state.offsets.taken(pl.DataFrame(keys, KEYS, orient="row")), links
