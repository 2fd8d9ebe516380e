"""The one walk through a log: note each team's strength, then show the result and update."""

import hashlib
import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
import polars as pl

from placings.kernels import Floats, Ints, inline, kernel, read_only
from placings.log import MatchLog
from placings.systems.lobby import Lobby, Record, Records

Step = Callable[[Record, Lobby], None]
NOTHING = read_only([], np.float64)


class Columns(NamedTuple):
    """A log as read-only arrays. One that is empty is absent, or unused by the system."""

    team_start: Ints
    row_start: Ints
    player: Ints  # indices into the pool
    day: Floats
    event: Ints
    finish: Ints  # empty: predict only, and leave the pool as it is
    place: Floats = NOTHING
    weight: Floats = NOTHING
    home: Floats = NOTHING
    given: Floats = NOTHING
    kills: Floats = NOTHING
    damage: Floats = NOTHING
    score: Floats = NOTHING


class Trace(NamedTuple):
    """What a walk writes down. An empty array is not filled."""

    teams: Floats  # strength, doubt and noise before the match: 3 × teams
    before: Floats  # rating and variance before the match: rows × 2
    after: Floats  # the same after it

    @classmethod
    def blank(cls, teams: int = 0, before: int = 0, after: int = 0) -> "Trace":
        return cls(np.empty((3, teams)), np.empty((before, 2)), np.empty((after, 2)))


class Desk(NamedTuple):
    """The records that a walk works on: settings, memory, and room for the largest match."""

    settings: Records
    now: Records
    teams: Records
    ranked: Records
    players: Records
    stats: Records


def event_key(name: str) -> int:
    """A number for an event that is the same in every log and process."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)


def columns_of(log: MatchLog, uses: Sequence[str], player: Ints, days: Floats) -> Columns:
    """`log` for the walk, with the optional columns that a system `uses`."""
    parts = {"weight": log.matches, "home": log.teams}
    used: dict[str, Any] = {
        name: read_only(parts.get(name, log.rows)[name].to_numpy(), np.float64)
        for name in uses
        if name != "event" and name in parts.get(name, log.rows)
    }
    event = np.floor(days).astype(np.int64)
    if "event" in uses and "event" in log.matches:
        names = log.matches["event"]
        keys = {name: event_key(name) for name in names.drop_nulls().unique()}
        if keys:
            keyed = names.replace_strict(keys, return_dtype=pl.Int64)
            event = keyed.fill_null(pl.Series(event)).to_numpy()
    return Columns(
        log.team_start,
        log.row_start,
        read_only(player, np.int32),
        read_only(days, np.float64),
        read_only(event, np.int64),
        log.finish,
        log.place,
        **used,
    )


@inline
def _seat(pool: Records, log: Columns, match: int, desk: Desk) -> None:
    """Copy what is known before a match onto the desk."""
    first_team, last_team = log.team_start[match], log.team_start[match + 1]
    first, last = log.row_start[first_team], log.row_start[last_team]
    starts, seated = log.row_start[first_team : last_team + 1], log.player[first:last]
    for seat in range(len(seated)):
        desk.players[seat] = pool[np.uint32(seated[seat])]
    for index in range(last_team - first_team):
        team = desk.teams[index]
        team.start, team.stop = starts[index] - first, starts[index + 1] - first
        team.home = log.home[first_team + index] if len(log.home) else 0.0
        team.doubt, team.noise, team.place = 0.0, math.nan, math.nan
    if len(log.given):
        for seat in range(len(seated)):
            desk.stats[seat].given = log.given[first + seat]
    now = desk.now[0]
    now.day, now.event = log.day[match], log.event[match]
    now.weight = log.weight[match] if len(log.weight) else 1.0


@inline
def _reveal(lobby: Lobby, log: Columns, match: int, desk: Desk) -> None:
    """Put the teams in finishing order, and show the results."""
    first_team = log.team_start[match]
    first = log.row_start[first_team]
    finish, place = log.finish[first_team:], log.place[first_team:]
    for position in range(len(lobby.teams)):
        index = np.uint32(finish[position])
        desk.ranked[position] = lobby.teams[index]
        desk.ranked[position].place = place[index]
    if len(log.kills) or len(log.damage) or len(log.score):
        for seat, stats in enumerate(lobby.stats):
            stats.kills = log.kills[first + seat] if len(log.kills) else math.nan
            stats.damage = log.damage[first + seat] if len(log.damage) else math.nan
            stats.score = log.score[first + seat] if len(log.score) else math.nan


@inline
def _unseat(lobby: Lobby, pool: Records, log: Columns, first: int) -> None:
    """Put the updated players back, and wipe the results from the desk."""
    seated = log.player[first:]
    for seat in range(len(lobby.players)):
        index = np.uint32(seated[seat])
        pool[index] = lobby.players[seat]
        pool[index].day = lobby.now.day
        pool[index].matches += 1
    lobby.now.matches += 1
    if len(log.kills) or len(log.damage) or len(log.score):
        for stats in lobby.stats:
            stats.kills = stats.damage = stats.score = math.nan


@inline
def _write_ratings(players: Records, out: Floats, first: int) -> None:
    if len(out):
        for seat in range(len(players)):
            out[first + seat, 0] = players[seat].rating
            out[first + seat, 1] = players[seat].variance


def _compiled(step: Step) -> Step:
    """A plain function is a user's own, in which a wrong index must not reach other memory."""
    compiled: Any = inline(step)
    if compiled is not step:
        compiled.targetoptions["boundscheck"] = True
    return cast(Step, compiled)


@cache
def compile_replay(expect: Step, update: Step) -> Any:
    """The walk with one system's kernels built into it."""
    expect, update = _compiled(expect), _compiled(update)

    def replay(
        pool: Records, log: Columns, start: int, stop: int, desk: Desk, trace: Trace
    ) -> None:
        settings = desk.settings[0]
        for match in range(start, stop):
            first_team = log.team_start[match]
            first = log.row_start[first_team]
            size = log.team_start[match + 1] - first_team
            seats = log.row_start[first_team + size] - first
            lobby = Lobby(desk.teams[:size], desk.players[:seats], desk.stats[:seats], desk.now[0])
            _seat(pool, log, match, desk)
            expect(settings, lobby)
            _write_ratings(lobby.players, trace.before, first)
            if trace.teams.shape[1]:
                for index, team in enumerate(lobby.teams):
                    trace.teams[0, first_team + index] = team.strength
                    trace.teams[1, first_team + index] = team.doubt
                    trace.teams[2, first_team + index] = team.noise
            if len(log.finish):
                _reveal(lobby, log, match, desk)
                update(settings, Lobby(desk.ranked[:size], lobby.players, lobby.stats, lobby.now))
                _write_ratings(lobby.players, trace.after, first)
                _unseat(lobby, pool, log, first)

    # numba tells compiled functions apart by name, on disk and when it links them.
    homes = f"{expect.__module__}.{expect.__name__}.{update.__module__}.{update.__name__}"
    replay.__qualname__ = "replay_" + homes.replace("placings.systems.", "").replace(".", "_")
    return kernel(replay, allocates=False)
