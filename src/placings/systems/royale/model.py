"""Hand royale's kernels their arrays, and check the columns that its settings name."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from placings.engine import Model
from placings.engine.offsets import OffsetColumn
from placings.engine.replay import Batch
from placings.engine.settings import named_columns
from placings.engine.state import State
from placings.forecast.pairs import NoiseModel
from placings.kernels import Floats, Ints, Records
from placings.log import MatchLog
from placings.log.limits import LARGEST
from placings.log.statistics import STATISTICS
from placings.systems.royale.checks import check_columns, note_typos
from placings.systems.royale.prior import CENTRE, SCALE, YEAR
from placings.systems.royale.smoother.arrivals import ARRIVAL
from placings.systems.royale.statistics import MEMORY_WIDTH, STATISTIC
from placings.systems.royale.studio import ABSENT, BELIEF_WIDTH, Studio

# The spread of the bots' levels is a judgement. It is several times a newcomer's, so that a gap
# between players and bots is put down to the bots.
_BOTS_SPREAD = 1000.0
# Calibration's prior has a deviation of a quarter of each setting's range. That is a judgement, and
# much firmer than other systems', since `fit` calibrates some twenty settings even on a short log.
_PRECISION = 4.0
# The two settings that stretch the whole list are held to about 30% either way. Matchmade games are
# even, so a small `deviation` predicts them about as well, and wrecks the list. On a tiny ladder,
# one upset would change `margin`, and so every rating, by a tenth. Real logs overcome this prior.
_FIRM_PRECISION = 48.0


class Arrays(NamedTuple):
    """What royale's and hindsight's kernels find in `Lobby.own`."""

    statistics: Records  # a `STATISTIC` for each of the first columns of `Lobby.results`
    memory: Floats  # a row for each of `statistics`
    studio: Studio | None
    # Room for a number for each seat or team. A loop over them can take several at a time.
    numbers: Floats
    # The rest are empty except while hindsight goes over the past: see `smoother/`.
    first_row: int = 0  # of the log, at which the next two begin
    messages: Floats = np.empty((0, 0))
    sites: Floats = np.empty((0, 0))
    arrivals: Records = np.empty(0, ARRIVAL)
    first_arrival: int = 0  # the number of the newcomer who is first among `arrivals`


class RoyaleModel(Model):
    """What royale and hindsight share, beyond their kernels."""

    centre = CENTRE
    reads_matrix = True
    level_setting = "start"

    def prior_precision(self, name: str) -> float:
        return _FIRM_PRECISION if name in ("deviation", "margin") else _PRECISION

    def prepared(self, start: State) -> State:
        """Newcomers are taken to be like those with starting ratings, until results say more."""
        if len(start.pool):
            start.now["seeded"] = 1
            start.pool["arrival"] = -len(start.pool) / 2
            start.now["entry_mean"] = start.pool["rating"].mean() - self.values["start"]
            start.now["entry_variance"] = self.values["deviation"] ** 2
        return replace(start, memory=np.zeros((len(self._evidence), MEMORY_WIDTH)))

    def check(self, log: MatchLog) -> None:
        super().check(log)
        if len(log):
            check_columns(self.system, self.offset_columns, log)
            note_typos(self.system.key, self._evidence, log)

    @cached_property
    def _evidence(self) -> list[str]:
        """The statistics that tell of skill: the usual ones, and then those that `stats` names."""
        named = named_columns(self.system, "stats")
        return [name for name in STATISTICS if name not in named] + named

    @cached_property
    def statistics(self) -> tuple[str, ...]:
        played, quitting = named_columns(self.system, "played"), named_columns(self.system, "quit")
        return (*self._evidence, *played, *quitting)

    @cached_property
    def bounds(self) -> dict[str, tuple[float, float]]:
        played = {self.system.played: (0.0, LARGEST)} if self.system.played else {}
        return super().bounds | played

    @cached_property
    def quit_column(self) -> str | None:
        column: str | None = self.system.quit
        return column

    @cached_property
    def offset_columns(self) -> list[OffsetColumn]:
        """The contexts, then the groups, and last the bots' levels, which never fade."""
        kinds: tuple[Literal["context", "group"], ...] = ("context", "group")
        columns = [
            OffsetColumn(
                name,
                kind,
                spread=self.values[f"{kind}_spread[{name}]"],
                days=self.values[f"{kind}_days[{name}]"],
                habit=self.values.get(f"{kind}_habit[{name}]", 0.0),
            )
            for kind in kinds
            for name in named_columns(self.system, kind)
        ]
        if self.system.bots:
            bots = OffsetColumn(self.system.bots, "bots", spread=_BOTS_SPREAD, days=math.inf)
            columns.append(bots)
        return columns

    def own_arrays(self, batch: Batch, memory: Floats, offsets: Records, seats: int) -> Arrays:
        return Arrays(
            statistics=self._weights,
            memory=memory,
            studio=self._studio(batch.links, offsets, seats),
            numbers=np.empty(seats),
        )

    @cached_property
    def _weights(self) -> Records:
        """A `STATISTIC` for each of `_evidence`."""
        values = self.values
        rows = []
        for name in self._evidence:
            weight = values.get(f"stats_weights[{name}]")
            if weight is not None:
                # The model is z = weight × lead, plus noise of variance 1.
                precision = weight**2
                pull = weight
                counted = False
                totals = values["totals"]
            else:
                # The model is margin × z = lead in points, with the precision of this setting.
                precision = values[name]
                pull = precision * values["margin"] / SCALE
                counted = name != "score"
                totals = values["totals"] if counted else 1.0
            rows.append((pull, precision, totals, counted))
        return np.array(rows, STATISTIC)

    def _studio(self, links: Ints, offsets: Records, seats: int) -> Studio | None:
        system = self.system
        columns = self.offset_columns
        if not (columns or system.played or system.quit):
            return None
        return Studio(
            links=links,
            offsets=offsets,
            spread=np.array([column.spread for column in columns]),
            days=np.array([column.days for column in columns]),
            habit=np.array([column.habit for column in columns]),
            beliefs=np.empty((seats, len(columns), BELIEF_WIDTH)),
            bots_column=len(columns) - 1 if system.bots else ABSENT,
            bots_weight=self.values.get(f"bots_weight[{system.bots}]", 0.0),
            played_column=self.statistics.index(system.played) if system.played else ABSENT,
            played_power=self.values.get(f"played_power[{system.played}]", 0.0),
            quit_column=self.statistics.index(system.quit) if system.quit else ABSENT,
            quit_cost=self.values.get(f"quit_cost[{system.quit}]", 0.0),
            later=np.empty((0, 0, 0)),
        )

    @cached_property
    def noise_model(self) -> NoiseModel:
        # Real winners follow strength more closely than the blend that suits the whole order. The
        # square is a judgement, which leans to the elimination and leaves 0 and 1 as they are.
        race = self.values["race"] ** 2
        return NoiseModel(
            sharpness=self.values["sharpness"],
            race=race,
            elimination=1 - race,
            rates_by_propensity=not self.values["steady"],
        )

    def pull(self, players: Records, kept: float) -> None:
        """A soft reset also fades the form, and makes it as uncertain again as a newcomer's."""
        super().pull(players, kept)
        players["form"] *= kept
        for name in ("form_variance", "covariance"):
            players[name] += (1 - kept**2) * (self.values["form"] ** 2 - players[name])

    def shift(self, state: State, points: float) -> None:
        super().shift(state, points)
        state.now["lobby_level"] += points

    def aged(self, pool: Records, days: Floats) -> Floats:
        """The variances that `prior.age` gives, but with no churn, and never lower than before."""
        values = self.values
        faded = -np.expm1(-days / values["form_days"])
        renewed = values["form"] ** 2 * faded * (2 - faded)
        from_form = renewed + faded * (faded * pool["form_variance"] - 2 * pool["covariance"])
        wandered = values["drift"] ** 2 * days / YEAR
        return np.asarray(pool["variance"] + np.maximum(from_form, 0) + wandered)
