"""The contract that every rating system keeps."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import polars as pl

from placings.errors import PlacingsError, note
from placings.forecast.outlook import Model, Outlook
from placings.kernels import Floats, Ints
from placings.log import MatchLog
from placings.log.match_log import check_log, merge_players
from placings.log.moments import Moment, to_datetime, to_day
from placings.progress import progress
from placings.systems.lobby import NOW, PLAYER, STATS, TEAM, Records
from placings.systems.mistakes import check_class, check_outlook, check_ratings, kernel_mistakes
from placings.systems.ratings import Ratings, history_table
from placings.systems.replay import Columns, Desk, Step, Trace, columns_of, compile_replay
from placings.systems.settings import LARGEST, Settings, setting
from placings.systems.state import State

if TYPE_CHECKING:
    from placings.systems.live import Live

_CHUNK = 4_000_000  # rows and pairs between two chances to show progress and hear Ctrl-C


def sharpness_setting() -> Any:
    """The setting that every system with chances has."""
    about = "factor on differences in strength; it changes the chances, never the ratings"
    return setting(1, about, above=0, tune=(0.01, 100))


@dataclass(frozen=True, kw_only=True)
class System(Settings):
    """A rating system: frozen settings, and the two kernels that `lobby.py` describes."""

    expect: ClassVar[Step]
    update: ClassVar[Step]
    uses: ClassVar[tuple[str, ...]] = ()  # of weight, home, event, kills, damage and score
    player_fields: ClassVar[tuple[str, ...]] = ()  # kept for each player, from 0
    team_fields: ClassVar[tuple[str, ...]] = ()  # room to work in during a match
    seat_fields: ClassVar[tuple[str, ...]] = ()  # the same for each player, in `lobby.stats`
    pool_fields: ClassVar[tuple[str, ...]] = ()  # kept in `lobby.now`, from 0
    duels_only: ClassVar[bool] = False  # whether it needs two solo players in every match
    _online: ClassVar[bool] = True  # whether a match never changes earlier ratings
    _firmness: ClassVar[float] = 0.25  # the precision of the prior on a setting; its range is 2

    def __post_init__(self) -> None:
        check_class(type(self))
        super().__post_init__()

    # For users

    def fit(self, log: MatchLog, *, initial: Any = None, as_of: Moment | None = None) -> Ratings:
        """Rate every player of `log`.

        `initial` is a file or frame of `player`, `rating` and maybe `deviation` to start from.
        With `as_of`, later matches are left out and the deviations of idle players have grown.
        """
        check_log(log, "fit")
        if as_of is not None:
            log = log.until(as_of)
        start = self._start(initial)
        self._check(log)
        system = self._calibrated(log, start)
        day = None if as_of is None else to_day(to_datetime(as_of))
        state = system._advance(start, log)
        check_ratings(system, state.pool)
        return Ratings(system, state, start, (log,), day)

    def live(self, *, initial: Any = None) -> "Live":
        """Ratings to which a game server adds one match at a time. `initial` is as in `fit`."""
        start = self._start(initial)
        return Ratings(self, start, start, ()).live()

    def before_each_match(self, log: MatchLog, *, initial: Any = None) -> pl.DataFrame:
        """Each player's rating going into each match, from earlier matches only."""
        check_log(log, "before_each_match")
        self._check(log)
        if self._learned():
            note(
                f"{self.key} uses its default settings here: "
                "calibrating them would look at later matches."
            )
        before = self._trace(self._start(initial), log, Trace.blank(before=len(log.player))).before
        return pl.DataFrame(
            {
                "match": log.matches["match"][log.match_of_row()],
                "player": log.players["player"][log.player],
                "rating": before[:, 0],
                "deviation": np.sqrt(before[:, 1]),
            }
        ).fill_nan(None)

    # For a new system to override

    def newcomer(self) -> tuple[float, float]:
        """A new player's rating and deviation. NaN means none, or that `expect` will set it."""
        return math.nan, math.nan

    def _model(self) -> Model | None:
        """How strengths become chances; None if they do not."""
        return Model(sharpness=self.sharpness) if hasattr(self, "sharpness") else None

    def constants(self) -> dict[str, float]:
        """Values worked out from the settings, which the kernels find beside them."""
        return {}

    def _aged(self, pool: Records, days: Floats) -> Floats:
        """The players' variances after `days` without a match."""
        return np.asarray(pool["variance"])

    def _calibrated(self, log: MatchLog, start: State) -> Self:
        """This system with the settings that it learns from a log filled in."""
        if not self._learned():
            return self
        from placings.systems.calibration import calibrate

        return calibrate(self, self._learned(), log, start)

    def _history(self, ratings: Ratings) -> pl.DataFrame:
        log = ratings.log
        after = self._trace(ratings._start, log, Trace.blank(after=len(log.player))).after
        day = self._days(ratings._start, log)[log.match_of_row()]
        return history_table(log.players["player"][log.player], day, after, log.timed)

    def _extra_columns(self) -> tuple[str, ...]:
        """Columns, other than the usual ones, that the reader must keep."""
        return ()

    def _check(self, log: MatchLog) -> None:
        """Refuse a log that this system cannot rate, and say what it will ignore."""
        if not self._fits(log):
            sizes = np.diff(log.row_start[log.team_start])
            match = log.matches["match"][int(np.argmax(sizes > 2))]
            raise PlacingsError(
                f"{self.key} rates games of two solo players only, and match {match!r} has more. "
                "Use royale or whr, which rate teams and lobbies."
            )
        weights = log.matches.get_column("weight", default=None)
        if weights is None or (weights == 1).all():
            return
        if "weight" not in self.uses:
            note(f"{self.key} cannot use `weight`, so every match counts once. royale and whr can.")
        elif (weights > LARGEST).any():
            match, weight = log.matches.filter(weights > LARGEST)["match", "weight"].row(0)
            raise PlacingsError(
                f"Match {match!r} has the weight {weight:g}, which is too large to work with. "
                "Scale the weights so that an ordinary match has 1."
            )

    def _advance(self, state: State, log: MatchLog, trace: Trace | None = None) -> State:
        """The state after `log` as well, writing down what `trace` has room for."""
        if not len(log):
            return state
        days = self._days(state, log)
        state, seats = self._admit(state, log.players)
        state.now["timed"] = log.timed
        player = log.player if seats is None else seats[log.player]
        self._replay(state, self._columns(log, player, days), log.largest, trace)
        return state

    def _trace(self, state: State, log: MatchLog, trace: Trace) -> Trace:
        """Fill `trace` with what was known before and after each match of `log`."""
        self._advance(state, log, trace)
        return trace

    # Shared machinery

    def _fits(self, log: MatchLog) -> bool:
        return not self.duels_only or log.largest[1] <= 2

    def _newcomers(self, number: int) -> Records:
        rating, deviation = self.newcomer()
        one = np.zeros(1, _record(PLAYER, self.player_fields))
        one["rating"], one["variance"], one["day"] = rating, deviation**2, math.nan
        return np.repeat(one, number)

    def _start(self, initial: Any = None) -> State:
        """The state before any match."""
        now = np.zeros(1, _record(NOW, self.pool_fields))
        now["day"] = math.nan
        if initial is None:
            return State(pl.DataFrame(schema={"player": pl.String}), self._newcomers(0), now)
        if isinstance(initial, Ratings | MatchLog):
            raise PlacingsError(
                f"initial is a {type(initial).__name__}. Give a file or a frame of players and "
                "ratings, such as `ratings.table()`."
            )
        from placings.readers.initial import read_initial

        given = read_initial(initial).sort("player")
        pool = self._newcomers(given.height)
        pool["rating"] = given["rating"].to_numpy()
        deviations = given.get_column("deviation", default=None)
        if deviations is not None and deviations.count():
            usual = self.newcomer()[1]
            if math.isnan(usual):
                note(f"{self.key} has no deviations, so the starting deviations are not used.")
            else:
                pool["variance"] = deviations.fill_null(usual).to_numpy() ** 2
        return State(given.select("player"), pool, now)

    def _admit(self, state: State, players: pl.DataFrame) -> tuple[State, Ints | None]:
        """A copy of `state` that also holds `players`, and their indices (None: their own)."""
        if not len(state.pool):
            pool = self._newcomers(players.height)
            return replace(state, players=players, pool=pool, now=state.now.copy()), None
        merged, (old, new) = merge_players([state.players, players])
        pool = self._newcomers(merged.height)
        pool[old] = state.pool
        return replace(state, players=merged, pool=pool, now=state.now.copy()), new

    def _days(self, state: State, log: MatchLog) -> Floats:
        return state.days_of(log, in_order=self._online)

    def _columns(self, log: MatchLog, player: Ints, days: Floats) -> Columns:
        return columns_of(log, self.uses, player, days)

    def _desk(self, now: Records, teams: int, players: int) -> Desk:
        # With a last field, numba cannot take a subclass's settings for those of its parent.
        values = self._values | self.constants() | {"_end": 0.0}
        settings = np.array([tuple(values.values())], _record([], tuple(values)))
        seated = np.zeros(teams, _record(TEAM, self.team_fields))
        seated["strength"] = math.nan
        stats = np.full(players, math.nan, _record(STATS, self.seat_fields))
        return Desk(settings, now, seated, seated.copy(), self._newcomers(players), stats)

    def _kernel(self) -> Any:
        return compile_replay(type(self).expect, type(self).update)

    def _replay(
        self, state: State, columns: Columns, largest: tuple[int, int], trace: Trace | None
    ) -> None:
        """Walk through `columns`, changing the arrays of `state`."""
        teams, players = largest
        desk, replay = self._desk(state.now, teams, players), self._kernel()
        total, step = len(columns.day), max(1, _CHUNK // (20 + players + teams * teams // 4))
        trace = trace or Trace.blank()
        with progress(f"Rating with {self.key}", total) as advance, kernel_mistakes(self.key):
            for start in range(0, total, step):
                replay(state.pool, columns, start, min(start + step, total), desk, trace)
                advance(step)

    def _outlook(self, trace: Trace) -> Outlook:
        strength, doubt, noise = trace.teams
        outlook = Outlook(strength, doubt, noise, self._model() or Model())
        check_outlook(self.key, outlook, chances=self._model() is not None)
        return outlook

    def _foresee(self, log: MatchLog, start: State | None = None) -> Outlook:
        """What was expected of every team of `log`, each from earlier matches only."""
        trace = Trace.blank(teams=log.teams.height)
        return self._outlook(self._trace(start or self._start(), log, trace))


def _record(common: list[tuple[str, str]], own: tuple[str, ...]) -> np.dtype[np.void]:
    return np.dtype([*common, *((name, "f8") for name in own)], align=True)
