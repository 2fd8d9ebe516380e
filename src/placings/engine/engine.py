"""Run one rating system over logs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from placings.engine.columns import numbers, results_of
from placings.engine.lobby import NOW, PLAYER, TEAM
from placings.engine.offsets import OffsetColumn, link, with_groups
from placings.engine.replay import NO_LINKS, Columns, Trace, Workspace, columns_of, compile_replay
from placings.engine.settings import values_of
from placings.engine.spec import SystemSpec
from placings.engine.state import State
from placings.engine.validation import check_forecast, check_ratings, kernel_errors
from placings.errors import PlacingsError, note
from placings.forecast.pairs import Forecast, NoiseModel
from placings.kernels import Floats, Ints, Records, read_only, record
from placings.log import MatchLog
from placings.log.league_rules import Reset
from placings.log.limits import LARGEST
from placings.log.match_log import merge_players
from placings.log.places import places
from placings.log.statistics import STATISTICS
from placings.progress import progress

_CHUNK = 4_000_000  # rows and pairs between two chances to show progress and hear Ctrl-C


class History(NamedTuple):
    """Ratings over time, each player's in order."""

    player: pl.Series
    day: Floats
    values: Floats  # rating and variance
    matches: Ints  # how many each entry adds


class Stage(NamedTuple):
    """One step of calibration."""

    engine: "type[Engine]"  # whose forecasts are scored
    names: tuple[str, ...] | None = None  # the settings that it may change, if not all
    emphasis: Callable[[Floats], Floats] = np.ones_like  # by place in the log, from 0 to 1


def engine_of(system: SystemSpec) -> "Engine":
    """The engine that runs `system`."""
    engine: Engine = (system._engine or Engine)(system)
    return engine


class Engine:
    """Runs a system by the replay. States that it is given are never changed."""

    online: ClassVar[bool] = True  # whether a match never changes earlier ratings
    live: ClassVar[bool] = True  # whether it can go on one match at a time
    retraced: ClassVar[str] = ""  # if it is not online: what the ratings of `retrace` are
    keeps_level: ClassVar[bool] = False  # whether ratings of different eras can be compared
    centre: ClassVar[float] = math.nan  # where players start, if `newcomer` does not say
    listed: ClassVar[tuple[str, ...]] = ()  # player fields that a list needs, to start from it
    prior_precision: ClassVar[float] = 0.25  # of the prior on a tuned setting, whose range is 2

    def __init__(self, system: SystemSpec) -> None:
        self.system: Any = system
        self.values = values_of(system)

    # The interface for other packages

    def start(self, initial: pl.DataFrame | None = None) -> State:
        """The state before any match. `initial` has `player`, `rating` and maybe `deviation`."""
        now = np.zeros(1, record(NOW, self.system.pool_fields))
        now["day"] = math.nan
        if initial is None:
            return State(pl.DataFrame(schema={"player": pl.String}), self.newcomers(0), now)
        given = initial.sort("player")
        pool = self.newcomers(given.height)
        pool["rating"] = given["rating"].to_numpy()
        self._note_scale(pool["rating"])
        for name in {*self.listed} & {*given.columns}:
            pool[name] = given[name].fill_null(0).to_numpy()
        deviations = given.get_column("deviation", default=None)
        if deviations is not None and deviations.count():
            default = self.system.newcomer()[1]
            if math.isnan(default):
                note(f"{self.system.key} has no deviations, so the starting ones are not used.")
            else:
                pool["variance"] = deviations.fill_null(default).to_numpy() ** 2
        return State(given.select("player"), pool, now)

    def advance(self, state: State, log: MatchLog) -> State:
        """The state after `log` as well."""
        return self._walk(state, log, Trace.blank())

    def extend(self, start: State, logs: Sequence[MatchLog], end: State, log: MatchLog) -> State:
        """As `advance` from `end`, for a caller who has kept the `logs` that led there."""
        return self.advance(end, log)

    def trace(self, state: State, log: MatchLog, trace: Trace) -> Trace:
        """Fill `trace` with what was known just before and just after each match of `log`."""
        self._walk(state, log, trace)
        return trace

    def retrace(self, start: State, log: MatchLog, end: State, trace: Trace) -> Trace:
        """The trace that explains how `log` led from `start` to `end`."""
        return self.trace(start, log, trace)

    def forecast(self, state: State, log: MatchLog) -> Forecast:
        """What was expected of every team of `log`, each from earlier matches only."""
        return self.forecast_in(self.trace(state, log, Trace.blank(teams=log.teams.height)))

    def forecast_in(self, trace: Trace) -> Forecast:
        strength, doubt, noise = trace.teams
        forecast = Forecast(strength, doubt, noise, self.noise_model or NoiseModel())
        check_forecast(self.system.key, forecast, chances=self.noise_model is not None)
        return forecast

    def history(self, start: State, log: MatchLog, end: State) -> History:
        """The ratings along the way, where `log` led from `start` to `end`."""
        after = self.trace(start, log, Trace.blank(after=len(log.player))).after
        day = self.days(start, log)[log.match_of_row()]
        return History(log.players["player"][log.player], day, after, np.ones(len(day), int))

    def reset(self, pool: Records, now: Records, reset: Reset) -> None:
        """Change `pool` in place for a soft reset, and set the clock so that it happens once."""
        rated = (pool["matches"] > 0) & ~np.isnan(pool["rating"])
        if rated.any():
            players = pool[rated]
            self.pull(players, 1 - reset.pull)
            pool[rated], now["day"] = players, reset.day

    def pull(self, players: Records, kept: float) -> None:
        """Keep a share of each lead over the mean. The rest is as unknown as a newcomer's."""
        mean, prior = math.fsum(players["rating"]) / len(players), self.system.newcomer()[1] ** 2
        players["rating"] = mean + kept * (players["rating"] - mean)
        players["variance"] += (1 - kept**2) * np.fmax(prior - players["variance"], 0)

    def resets_due(self, state: State, log: MatchLog) -> list[tuple[int, Reset]]:
        """The resets that `state` has not had, each after so many of `log`'s matches."""
        if not (self.system._engine or Engine).online:
            return []
        due = (reset for reset in log.resets if not reset.day <= state.day)
        return [(int(np.searchsorted(log.day, reset.day)), reset) for reset in due]

    def aged(self, pool: Records, days: Floats) -> Floats:
        """The players' variances after `days` without a match."""
        return np.asarray(pool["variance"])

    def for_forecast(self, pool: Records, day: float, aged: bool) -> Records:
        """`pool` as a match on `day` should find it. `aged`: whether the list is as of that day."""
        return pool

    def review(self, state: State, log: MatchLog) -> None:
        """Refuse the ratings that `log` led to, or say what their reader should know."""
        check_ratings(self.system, state.pool)

    def anonymised(self, log: MatchLog) -> MatchLog:
        """`log` without the names of those who are in no list."""
        return log

    @property
    def stages(self) -> list[Stage]:
        """How its settings are calibrated."""
        return [Stage(type(self))]

    def warmed(self, start: State, log: MatchLog) -> State:
        """A state after `log`, from which calibration can cheaply try other settings."""
        return self.advance(start, log)

    @property
    def offset_columns(self) -> list[OffsetColumn]:
        return []

    @property
    def noise_model(self) -> NoiseModel | None:
        """How strengths become chances; None if they do not."""
        sharpness = getattr(self.system, "sharpness", None)
        return None if sharpness is None else NoiseModel(sharpness=float(sharpness))

    @property
    def extra_columns(self) -> tuple[str, ...]:
        """Columns, other than the usual ones, that the reader must keep."""
        named = (*self.statistics, *(column.name for column in self.offset_columns))
        return tuple(name for name in dict.fromkeys(named) if name not in STATISTICS)

    def fits(self, log: MatchLog) -> bool:
        return not self.system.duels_only or log.largest[1] <= 2

    def check(self, log: MatchLog) -> None:
        """Refuse a log that this system cannot rate, and say what it will ignore."""
        if not self.fits(log):
            sizes = np.diff(log.row_start[log.team_start])
            match = log.matches["match"][int(np.argmax(sizes > 2))]
            raise PlacingsError(
                f"{self.system.key} rates games of two solo players only, and match {match!r} "
                "has more. Use royale or whr, which rate teams and lobbies."
            )
        for name in self.statistics:
            if name not in STATISTICS and len(log):
                numbers(log, name)
        if log.resets and not self.online:
            note(f"{self.system.key} rates the whole history as one, so it has no soft resets.")
        weights = log.matches.get_column("weight", default=None)
        if weights is None or (weights == 1).all():
            return
        if "weight" not in self.system.uses:
            note(
                f"{self.system.key} cannot use `weight`, so every match counts once. "
                "royale and whr can."
            )
        elif (weights > LARGEST).any():
            match, weight = log.matches.filter(weights > LARGEST)["match", "weight"].row(0)
            raise PlacingsError(
                f"Match {match!r} has the weight {weight:g}, which is too large to work with. "
                "Scale the weights so that an ordinary match has 1."
            )

    # The parts of a walk, for subclasses and for live ratings

    @property
    def statistics(self) -> tuple[str, ...]:
        """The columns of `Lobby.results`."""
        return tuple(name for name in self.system.uses if name not in ("weight", "home", "event"))

    @property
    def shown(self) -> tuple[str, ...]:
        """The first of those columns, which the kernels also read as fields of `lobby.stats`."""
        return self.statistics

    def newcomers(self, number: int) -> Records:
        rating, deviation = self.system.newcomer()
        one = np.zeros(1, record(PLAYER, self.system.player_fields))
        one["rating"], one["variance"], one["day"] = rating, deviation**2, math.nan
        return np.repeat(one, number)

    def admit(self, state: State, players: pl.DataFrame) -> tuple[State, Ints | None]:
        """A copy of `state` that also holds `players`, and their indices (None: their own)."""
        state = state.with_own_memory()
        if not len(state.pool):
            pool = self.newcomers(players.height)
            return replace(state, players=players, pool=pool), None
        merged, (old, new) = merge_players([state.players, players])
        pool = self.newcomers(merged.height)
        pool[old] = state.pool
        return replace(state, players=merged, pool=pool), new

    def days(self, state: State, log: MatchLog) -> Floats:
        return state.days_of(log, in_order=self.online)

    def ranks(self, rank: Floats, row_start: Ints, results: Floats) -> Floats:
        """The teams' ranks as they are rated, which may differ from those in the log."""
        return rank

    def columns(self, log: MatchLog, player: Ints, days: Floats) -> Columns:
        results = results_of(log, self.statistics)
        columns = columns_of(log, self.system.uses, player, days)._replace(results=results)
        if (rank := self.ranks(log.place, log.row_start, results)) is log.place:
            return columns
        finish, place = places(log.team_start, read_only(rank, np.float64))
        return columns._replace(finish=read_only(finish, np.int32), place=read_only(place, float))

    def own_arrays(self, state: State, log: MatchLog | None, links: Ints, seats: int) -> Any:
        """`Lobby.own`, for matches of up to `seats` players, which may be in no log."""
        return ()

    def prepare(self, state: State, log: MatchLog) -> tuple[State, Columns, Workspace]:
        """A copy of `state` with room for all that is in `log`, and what its walk takes."""
        days, links = self.days(state, log), NO_LINKS
        state, seats = self.admit(state, with_groups(log, self.offset_columns))
        state.now["timed"] = log.timed
        if self.offset_columns:
            offsets, links = link(state.offsets, self.offset_columns, log)
            state = replace(state, offsets=offsets)
        columns = self.columns(log, log.player if seats is None else seats[log.player], days)
        own = self.own_arrays(state, log, links, log.largest[1])
        return state, columns, self.workspace(state, *log.largest, own)

    def workspace(self, state: State, teams: int, players: int, own: Any) -> Workspace:
        system = self.system
        # With a last field, numba cannot take a subclass's settings for those of its parent.
        values = {name: value for name, value in self.values.items() if "[" not in name}
        values |= system.constants() | {"_end": 0.0}
        settings = np.array([tuple(values.values())], record([], values))
        seated = np.zeros(teams, record(TEAM, system.team_fields))
        seated["strength"] = math.nan
        used = self.shown
        fields = list(dict.fromkeys([*used, *STATISTICS, *system.seat_fields]))
        matrix = np.full((players, len(fields)), math.nan)
        stats = matrix.view(record([], fields)).ravel()
        shown = matrix if used else np.empty((players, 0))
        ranked, seats = seated.copy(), self.newcomers(players)
        return Workspace(settings, state.now, seated, ranked, seats, stats, shown, own)

    @property
    def kernel(self) -> Any:
        return compile_replay(type(self.system).expect, type(self.system).update)

    def replay(
        self,
        pool: Records,
        columns: Columns,
        workspace: Workspace,
        trace: Trace,
        matches: range | None = None,
    ) -> None:
        """Walk through `matches` (all, by default), changing `pool` and the workspace's memory."""
        teams, players, key = len(workspace.teams), len(workspace.players), self.system.key
        matches = range(len(columns.day)) if matches is None else matches
        step = max(1, _CHUNK // (20 + players + teams * teams // 4))
        with progress(f"Rating with {key}", len(matches)) as advance, kernel_errors(key):
            for start in matches[::step]:
                self.kernel(pool, columns, start, min(start + step, matches.stop), workspace, trace)
                advance(step)

    def _note_scale(self, given: Floats) -> None:
        rating, deviation = self.system.newcomer()
        rating = self.centre if math.isnan(rating) else rating
        if len(given) and abs(given.mean() - rating) > np.fmax(3.25 * deviation, abs(rating) / 2):
            name = next((name for name in ("start", "mu", "offset") if name in self.values), None)
            note(
                f"The starting ratings average {given.mean():.0f}, and {self.system.key} starts "
                f"newcomers at {rating:g}, so two scales may be mixed. Convert the ratings"
                + (f", or set `{name}` and the other settings to their scale." if name else ".")
            )

    def _walk(self, state: State, log: MatchLog, trace: Trace) -> State:
        if len(log):
            due, done = self.resets_due(state, log), 0
            state, columns, workspace = self.prepare(state, log)
            for stop, reset in due:
                self.replay(state.pool, columns, workspace, trace, range(done, stop))
                self.reset(state.pool[: state.players["player"].count()], state.now, reset)
                done = stop
            self.replay(state.pool, columns, workspace, trace, range(done, len(log)))
        return state
