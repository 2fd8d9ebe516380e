"""Hand royale's kernels their arrays, and check the columns that its settings name."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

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
from placings.systems.royale.evidence import MEMORY, STATISTIC
from placings.systems.royale.prior import CENTRE, SCALE, YEAR
from placings.systems.royale.studio import Studio

_BOTS_SPREAD = 800.0  # wide, so that a gap between players and bots is put down to the bots


class Arrays(NamedTuple):
    """`Lobby.own`."""

    statistics: Records
    memory: Floats  # beside `statistics`
    studio: Studio | None
    scratch: Floats  # 2 × teams
    # Only while hindsight goes over the past: see its `messages.py`.
    messages: Floats = np.empty((0, 0))
    sites: Floats = np.empty((0, 0))


class RoyaleModel(Model):
    centre = CENTRE
    reads_matrix = True
    prior_precision = 6.0

    def prepared(self, start: State) -> State:
        return replace(start, memory=np.zeros((len(self._evidence), MEMORY)))

    def check(self, log: MatchLog) -> None:
        super().check(log)
        if len(log):
            check_columns(self.system, self.offset_columns, log)
            note_typos(self.system.key, self._evidence, log)

    @cached_property
    def _evidence(self) -> list[str]:
        named = named_columns(self.system, "stats")
        return [name for name in STATISTICS if name not in named] + named

    @cached_property
    def statistics(self) -> tuple[str, ...]:
        return (*self._evidence, *filter(None, (self.system.played, self.system.quit)))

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
        values = self.values
        kinds: tuple[Any, ...] = ("context", "group")
        columns = [
            OffsetColumn(
                name,
                kind,
                values[f"{kind}_spread[{name}]"],
                values[f"{kind}_days[{name}]"],
                values.get(f"{kind}_habit[{name}]", 0.0),
            )
            for kind in kinds
            for name in named_columns(self.system, kind)
        ]
        bots = named_columns(self.system, "bots")
        return columns + [OffsetColumn(name, "bots", _BOTS_SPREAD, math.inf) for name in bots]

    def own_arrays(self, batch: Batch, memory: Floats, offsets: Records, seats: int) -> Arrays:
        studio = self._studio(batch.links, offsets, seats)
        return Arrays(self._weights, memory, studio, np.empty((2, seats)))

    @cached_property
    def _weights(self) -> Records:
        values, rows = self.values, []
        for name in self._evidence:
            if (weight := values.get(f"stats_weights[{name}]")) is not None:
                rows.append((weight, weight**2, values["totals"], False))
            else:
                counted, pull = name != "score", values[name] * values["margin"] / SCALE
                rows.append((pull, values[name], values["totals"] if counted else 1.0, counted))
        return np.array(rows, STATISTIC)

    def _studio(self, links: Ints, offsets: Records, seats: int) -> Studio | None:
        system, columns = self.system, self.offset_columns
        if not (columns or system.played or system.quit):
            return None

        def learned(name: str, column: Any) -> float:
            return self.values.get(f"{name}[{column}]", 0.0)

        return Studio(
            links,
            offsets,
            np.array([column.spread for column in columns]),
            np.array([column.days for column in columns]),
            np.array([column.habit for column in columns]),
            np.empty((seats, len(columns), 3)),
            len(columns) - 1 if system.bots else -1,
            learned("bots_weight", system.bots),
            len(self._evidence) if system.played else -1,
            learned("played_power", system.played),
            len(self.statistics) - 1 if system.quit else -1,
            learned("quit_cost", system.quit),
            np.empty((0, 0, 0)),
            np.empty((0, 0)),
        )

    @cached_property
    def noise_model(self) -> NoiseModel:
        # Real winners follow strength more closely than the blend that suits the whole order.
        race = self.values["race"] ** 2
        return NoiseModel(race=race, elimination=1 - race)

    def pull(self, players: Records, kept: float) -> None:
        super().pull(players, kept)
        players["form"] *= kept
        for name in ("form_variance", "covariance"):
            players[name] += (1 - kept**2) * (self.values["form"] ** 2 - players[name])

    def aged(self, pool: Records, days: Floats) -> Floats:
        values = self.values
        faded = -np.expm1(-days / values["form_days"])
        form = values["form"] ** 2 * faded * (2 - faded)
        form += faded * (faded * pool["form_variance"] - 2 * pool["covariance"])
        return np.asarray(
            pool["variance"] + np.maximum(form, 0) + values["drift"] ** 2 * days / YEAR
        )
