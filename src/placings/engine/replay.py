"""The one compiled walk through matches: note each team's strength, show the result, update.

The walk is compiled once for each pair of kernels, with those built in. It shows results only after
`expect`, and writes what it saw into a `Trace`. It also keeps the tally of draws in the state's
`now`, so that every route learns their rate alike.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from placings.engine.columns import Statistics, results_of
from placings.engine.lobby import Lobby
from placings.forecast.draws import count_result
from placings.forecast.pairs import chance_of_lead
from placings.kernels import Floats, Ints, Record, Records, inline, kernel, read_only, record
from placings.kernels.prefetch import prefetch
from placings.log import MatchLog

Step = Callable[[Record, Lobby], None]
NO_LINKS = np.empty((0, 0), np.int32)
GUEST = -1  # the seat of one who is rated as a newcomer, and then forgotten
# In a small match, the records of a large pool are sent for this many rows ahead. That halves Elo's
# time on games of two among a million players. A lobby's records arrive together in any case.
_AHEAD = 16
_CACHED_PLAYERS = 10_000  # about as many records as fit in the megabyte of cache that a core has


class Columns(NamedTuple):
    """Matches as arrays, laid out as in a log. One that is empty is absent, or is not used."""

    team_start: Ints = read_only([], np.int64)
    row_start: Ints = read_only([], np.int64)
    seat: Ints = read_only([], np.int32)  # for each row, its player's index in the pool, or GUEST
    day: Floats = read_only([], np.float64)
    event: Ints = read_only([], np.int64)
    finish: Ints = read_only([], np.int32)  # empty: predict only, and leave the pool as it is
    place: Floats = read_only([], np.float64)
    weight: Floats = read_only([], np.float64)
    home: Floats = read_only([], np.float64)
    stones: Floats = read_only([], np.float64)
    results: Floats = read_only(np.empty((0, 0)), np.float64)  # rows × statistics

    @classmethod
    def of(cls, **arrays: Any) -> "Columns":
        """With each array in the type of its default, which the compiled walk takes on trust."""
        types = cls._field_defaults
        return cls(**{name: read_only(arrays[name], types[name].dtype) for name in arrays})


class Batch(NamedTuple):
    """Matches whose players have their seats, ready for the walk."""

    columns: Columns
    largest: tuple[int, int]  # the most teams and the most players in any one of them
    logged_place: Floats  # as the teams finished, while `columns.place` may put quitters last
    links: Ints = NO_LINKS  # rows × offset columns: each row's entry among the offsets, or −1
    log: MatchLog | None = None  # if they come from one
    period_ends: Sequence[int] = ()  # for each of a rater's earlier settings, the first match after
    statistics: Statistics = ()  # a log's, in place of `columns.results`

    @property
    def matches(self) -> int:
        return len(self.columns.day)

    def rows_of(self, start: int, stop: int) -> slice:
        """The rows of the matches from `start` up to `stop`."""
        team_start, row_start = self.columns.team_start, self.columns.row_start
        return slice(row_start[team_start[start]], row_start[team_start[stop]])

    def columns_for(self, start: int, stop: int) -> Columns:
        """For a walk from the match `start` up to `stop`, whose `results` begin with that match."""
        if self.statistics:
            results = results_of(self.statistics, self.rows_of(start, stop))
        elif start:
            results = self.columns.results[self.rows_of(start, stop)]
        else:
            return self.columns
        return self.columns._replace(results=results)


NO_MATCHES = Batch(Columns(), (0, 0), Columns().place)

# `rating` and `variance` are what a player takes into a match, after any ageing. `origin` is their
# rating in the list until then, or for one who had none, what they take into the match.
_BEFORE = record([], ("rating", "variance", "origin"))
_AFTER = record([], ("rating", "variance"))


class Trace(NamedTuple):
    """What a walk writes down. An empty array is not filled."""

    teams: Floats  # strength, doubt and noise before the match: 3 × teams
    before: Records  # for each row
    after: Records

    @classmethod
    def blank(cls, teams: int = 0, before: int = 0, after: int = 0) -> "Trace":
        return cls(np.empty((3, teams)), np.empty(before, _BEFORE), np.empty(after, _AFTER))

    def with_all_rows(self, rows: int) -> "Trace":
        """With room for both `before` and `after`."""
        before = self.before if len(self.before) else np.empty(rows, _BEFORE)
        after = self.after if len(self.after) else np.empty(rows, _AFTER)
        return Trace(self.teams, before, after)

    def of_rows(self, rows: Any) -> "Trace":
        """With only some of the rows: a slice of them, or their numbers."""
        return Trace(self.teams, self.before[rows], self.after[rows])

    def begin_with(self, first: "Trace") -> None:
        """Take over the full trace of the first matches, into whichever arrays are to be filled."""
        for own, theirs in zip(self, first, strict=True):
            if own.size:
                own[..., : theirs.shape[-1]] = theirs

    def changes(self) -> Floats:
        """For each row, how far the match moved the player in the list.

        With any soft resets, a player's changes so add up to their rating. NaN for one who had no
        rating before the match, not even a starting one, or who has none after it.
        """
        return np.asarray(self.after["rating"] - self.before["origin"])


class Workspace(NamedTuple):
    """The records that a walk works on: settings, memory, and room for the largest match."""

    settings: Records
    now: Records
    kept_now: Records  # a copy, so that a match that is only predicted leaves no mark on the next
    teams: Records
    ranked: Records  # the teams again, in finishing order
    players: Records
    stats: Records
    stats_cells: Floats  # `stats` as a matrix; with no columns, if it is not to show the results
    own: Any  # see `Lobby.own`


# The helpers take no single record, as numba would take one system's for the start of another's.
# An unsigned index spares the test for a negative one.


@inline
def _pool_index(pool: Records, seat: int) -> Any:
    """Every guest is read from the pool's last record, which is a newcomer's."""
    return min(np.uint32(seat), np.uint32(len(pool) - 1))


@inline
def _take_out(players: Records, pool: Records, seats: Ints) -> None:
    for row in range(len(players)):
        players[row] = pool[_pool_index(pool, seats[row])]


@inline
def _send_for(pool: Records, seats: Ints) -> None:
    """Have the records of a later match on their way while this one is rated."""
    for seat in seats:
        prefetch(pool, seat)


@inline
def _open_match(log: Columns, match: int, teams: Records, now: Records) -> None:
    """Show what is known before a match."""
    first_team = log.team_start[match]
    starts = log.row_start[first_team:]
    for index in range(len(teams)):
        team = teams[index]
        team.start, team.stop = starts[index] - starts[0], starts[index + 1] - starts[0]
        team.home = team.stones = team.doubt = 0.0
        team.noise = team.place = math.nan
    if len(log.home):
        for index in range(len(teams)):
            teams[index].home = log.home[first_team + index]
    if len(log.stones):
        for index in range(len(teams)):
            teams[index].stones = log.stones[first_team + index]
    now[0].day, now[0].event = log.day[match], log.event[match]
    now[0].weight = log.weight[match] if len(log.weight) else 1.0


@inline
def _note_before(players: Records, pool: Records, seats: Ints, out: Records) -> None:
    for row in range(len(players)):
        listed = pool[_pool_index(pool, seats[row])].rating
        out[row].rating, out[row].variance = players[row].rating, players[row].variance
        out[row].origin = players[row].rating if math.isnan(listed) else listed


@inline
def _note_strengths(teams: Records, out: Floats, first_team: int) -> None:
    for index in range(len(teams)):
        out[0, first_team + index] = teams[index].strength
        out[1, first_team + index] = teams[index].doubt
        out[2, first_team + index] = teams[index].noise


@inline
def _count_draws(teams: Records, place: Floats, settings: Records, now: Records) -> None:
    """Take a match of two sides into the tally, at the chances that they had before it."""
    a, b = teams[0], teams[1]
    lead = settings[0].noise_sharpness * (a.strength - b.strength)
    ahead = chance_of_lead(lead, a.doubt + b.doubt, a.noise + b.noise, settings[0].noise_normal > 0)
    count_result(now, ahead, place[0] == place[1], now[0].weight)


@inline
def _rank(teams: Records, finish: Ints, place: Floats, ranked: Records) -> None:
    for position in range(len(teams)):
        index = np.uint32(finish[position])
        ranked[position] = teams[index]
        ranked[position].place = place[index]


@inline
def _show_results(results: Floats, cells: Floats) -> None:
    for column in range(min(results.shape[1], cells.shape[1])):
        for row in range(len(results)):
            cells[row, column] = results[row, column]


@inline
def _hide_results(results: Floats, cells: Floats) -> None:
    for column in range(min(results.shape[1], cells.shape[1])):
        for row in range(len(results)):
            cells[row, column] = math.nan


@inline
def _hold_anchors(players: Records, pool: Records, seats: Ints) -> None:
    """Undo whatever the system has done to the ratings that are to stay fixed."""
    for row in range(len(players)):
        listed = pool[_pool_index(pool, seats[row])]
        if listed.variance == 0:
            players[row] = listed


@inline
def _note_after(players: Records, out: Records) -> None:
    for row in range(len(players)):
        out[row].rating, out[row].variance = players[row].rating, players[row].variance


@inline
def _put_back(players: Records, pool: Records, seats: Ints, day: float) -> None:
    for row in range(len(seats)):
        if seats[row] != GUEST:
            index = np.uint32(seats[row])
            pool[index] = players[row]
            pool[index].day = day
            pool[index].matches += 1


def _compiled(step: Step) -> Step:
    """A plain function is a user's own, in which a wrong index must not reach other memory."""
    return inline(step, _nrt=True, boundscheck=True)


@cache
def compile_replay(expect: Step, update: Step) -> Any:
    """The walk with one system's kernels built into it."""
    expect, update = _compiled(expect), _compiled(update)

    def replay(
        pool: Records,
        log: Columns,
        logged_place: Floats,
        start: int,
        stop: int,
        workspace: Workspace,
        trace: Trace,
    ) -> None:
        settings, now, own = workspace.settings[0], workspace.now[0], workspace.own
        skipped = log.row_start[log.team_start[start]]  # rows that `log.results` leaves out
        for match in range(start, stop):
            first_team, last_team = log.team_start[match], log.team_start[match + 1]
            first, last = log.row_start[first_team], log.row_start[last_team]
            teams, seats = workspace.teams[: last_team - first_team], log.seat[first:last]
            players, stats = workspace.players[: len(seats)], workspace.stats[: len(seats)]
            _take_out(players, pool, seats)
            if len(seats) < _AHEAD and len(pool) > _CACHED_PLAYERS:
                _send_for(pool, log.seat[first + _AHEAD : last + _AHEAD])

            _open_match(log, match, teams, workspace.now)
            if not len(log.finish):
                workspace.kept_now[0] = workspace.now[0]
            expect(settings, Lobby(teams, players, stats, now, log.results[:0], first, own))
            if len(trace.before):
                _note_before(players, pool, seats, trace.before[first:])
            if trace.teams.shape[1]:
                _note_strengths(teams, trace.teams, first_team)
            if not len(log.finish):
                workspace.now[0] = workspace.kept_now[0]
                continue

            ranked = workspace.ranked[: len(teams)]
            results = log.results[first - skipped : last - skipped]
            _rank(teams, log.finish[first_team:], log.place[first_team:], ranked)
            _show_results(results, workspace.stats_cells)
            update(settings, Lobby(ranked, players, stats, now, results, first, own))
            _hide_results(results, workspace.stats_cells)
            if len(teams) == 2:  # only now, so that `update` has the ν that the forecast had
                _count_draws(teams, logged_place[first_team:], workspace.settings, workspace.now)
            if now.anchored:
                _hold_anchors(players, pool, seats)
            if len(trace.after):
                _note_after(players, trace.after[first:])
            _put_back(players, pool, seats, now.day)
            now.matches += 1

    # numba tells compiled functions apart by name, on disk and when it links them.
    homes = f"{expect.__module__}.{expect.__name__}.{update.__module__}.{update.__name__}"
    replay.__qualname__ = "replay_" + homes.replace("placings.systems.", "").replace(".", "_")
    return kernel(replay, allocates=False)
