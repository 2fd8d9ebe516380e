"""What a rating system is, beyond its settings and its two kernels."""

import math
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from placings.engine.columns import numbers
from placings.engine.lobby import PLAYER
from placings.engine.offsets import OffsetColumn
from placings.engine.replay import Batch
from placings.engine.settings import values_of
from placings.engine.spec import SystemSpec
from placings.engine.state import State
from placings.engine.validation import KNOWN_BEFORE, check_ratings
from placings.errors import PlacingsError, note
from placings.forecast.pairs import NoiseModel
from placings.kernels import Floats, Records, record
from placings.log import MatchLog
from placings.log.handicaps import advantages
from placings.log.limits import LARGEST
from placings.log.statistics import STATISTICS

NO_STONES = "cannot use `handicap` and `komi`, and goes without. royale, hindsight and whr can."


class Model:
    """The defaults suit a plain online system. One that needs others names a subclass."""

    online: ClassVar[bool] = True  # whether a match never changes earlier ratings
    live: ClassVar[bool] = True  # whether it can go on one match at a time
    centre: ClassVar[float] = math.nan  # where players start, if `newcomer` does not say
    # A setting that shifts all ratings alike, which `fit` then chooses to centre the list.
    level_setting: ClassVar[str | None] = None
    # A setting that says where newcomers start, on a scale of Elo's points that can lie anywhere.
    entry_setting: ClassVar[str | None] = None
    listed: ClassVar[tuple[str, ...]] = ()  # player fields that a list needs, to start from it
    # Whether the kernels read the statistics from `lobby.results`, and not as `lobby.stats`.
    reads_matrix: ClassVar[bool] = False

    def __init__(self, system: SystemSpec) -> None:
        self.system: Any = system
        self.values = values_of(system)

    def prior_precision(self, name: str) -> float:
        """Of calibration's prior on a setting, whose range is scaled to a width of 2.

        This deviation is as wide as the range, which only keeps an idle setting in place.
        """
        return 0.25

    # What it reads from a log

    @cached_property
    def statistics(self) -> tuple[str, ...]:
        """The columns of numbers that only `update` sees."""
        return tuple(name for name in self.system.uses if name not in KNOWN_BEFORE)

    @cached_property
    def bounds(self) -> dict[str, tuple[float, float]]:
        """For each of `statistics`, the least and the greatest value that a match may give."""
        return dict.fromkeys(self.statistics, (-LARGEST, LARGEST))

    @cached_property
    def quit_column(self) -> str | None:
        """Which of `statistics` marks those who left. A team that left whole is ranked last."""
        return None

    @cached_property
    def offset_columns(self) -> list[OffsetColumn]:
        """The columns whose values have ratings of their own: contexts, groups and bots."""
        return []

    @cached_property
    def extra_columns(self) -> tuple[str, ...]:
        """The columns, other than the usual ones, that the reader must keep."""
        named = (*self.statistics, *(column.name for column in self.offset_columns))
        return tuple(name for name in dict.fromkeys(named) if name not in STATISTICS)

    def check(self, log: MatchLog) -> None:
        """Refuse a log that this system cannot rate, and say what it will ignore."""
        if match := too_large_for(self.system, log):
            raise PlacingsError(
                f"{self.system.key} rates games of two solo players only, and match {match!r} "
                "has more. Use royale or whr, which rate teams and lobbies."
            )
        for name in self.statistics:
            if name not in STATISTICS and len(log):
                numbers(log, name)  # which refuses a missing column, and text in one
        if log.resets and not self.online:
            note(f"{self.system.key} rates the whole history as one, so it has no soft resets.")
        if "komi" in log.teams and "stones" not in self.system.uses:
            _, stones = advantages(log.teams)
            if stones.any():
                note(f"{self.system.key} {NO_STONES}")
        _check_weights(self.system, log)

    # What its ratings do between matches

    def prepared(self, start: State) -> State:
        """A state before any match, with whatever the system sets up in it."""
        return start

    def pull(self, players: Records, kept: float) -> None:
        """A soft reset: keep a share of each lead over the mean, and know as little of the rest
        as of a newcomer.
        """
        mean = math.fsum(players["rating"]) / len(players)  # the same in any order of players
        newcomers_variance = self.system.newcomer()[1] ** 2
        players["rating"] = mean + kept * (players["rating"] - mean)
        players["variance"] += (1 - kept**2) * np.fmax(newcomers_variance - players["variance"], 0)

    def shift(self, state: State, points: float) -> None:
        """Make `state` what a `level_setting` higher by `points` would have led to.

        It must not have been handed out yet. A copy of a large one would double its memory.
        """
        state.pool["rating"] += points
        if state.shown is not None:
            state.shown[:] += points

    def aged(self, pool: Records, days: Floats) -> Floats:
        """The players' variances after `days` without a match."""
        return np.asarray(pool["variance"])

    def for_forecast(self, pool: Records, day: float, aged: bool) -> Records:
        """`pool` as a match on `day` should find it. `aged`: whether the list is as of that day."""
        return pool

    # What its kernels need, and what comes of them

    def newcomers(self, number: int) -> Records:
        """The records of players who have not played."""
        return np.repeat(self._newcomer, number)

    @cached_property
    def _newcomer(self) -> Records:
        rating, deviation = self.system.newcomer()
        one = np.zeros(1, record(PLAYER, self.system.player_fields))
        one["rating"], one["variance"], one["day"] = rating, deviation**2, math.nan
        return one

    def own_arrays(self, batch: Batch, memory: Floats, offsets: Records, seats: int) -> Any:
        """`Lobby.own`, for the matches of `batch`, which have up to `seats` players."""
        return ()

    @cached_property
    def noise_model(self) -> NoiseModel | None:
        """How strengths become chances; None if they do not."""
        sharpness = getattr(self.system, "sharpness", None)
        return None if sharpness is None else NoiseModel(sharpness=float(sharpness))

    def review(self, state: State, log: MatchLog) -> None:
        """Refuse the ratings that `log` led to, or say what their reader should know."""
        check_ratings(self.system, state.pool)


def model_of(system: SystemSpec) -> Model:
    """The model of `system`."""
    model: Model = (system._model or Model)(system)
    return model


def too_large_for(system: SystemSpec, log: MatchLog) -> str | None:
    """The id of a match that has more than two players, if `system` rates only games of two."""
    if not system.duels_only or log.largest[1] <= 2:
        return None
    players = np.diff(log.row_start[log.team_start])
    return str(log.matches["match"][int(np.argmax(players > 2))])


def check_players(system: SystemSpec, players: int) -> None:
    """Refuse one match, played or not, that has more players than `system` can rate."""
    if system.duels_only and players > 2:
        raise PlacingsError(
            f"{system.key} rates games of two solo players only. Use royale or whr, which rate "
            "teams and lobbies."
        )


def _check_weights(system: SystemSpec, log: MatchLog) -> None:
    weights = log.matches.get_column("weight", default=None)
    if weights is None or (weights == 1).all():
        return
    if "weight" not in system.uses:
        note(f"{system.key} cannot use `weight`, so every match counts once. royale and whr can.")
    elif (weights > LARGEST).any():
        match, weight = log.matches.filter(weights > LARGEST)["match", "weight"].row(0)
        raise PlacingsError(
            f"Match {match!r} has the weight {weight:g}, which is too large to work with. "
            "Scale the weights so that an ordinary match has 1."
        )
