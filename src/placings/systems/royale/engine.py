"""Hand royale's kernels their arrays, and check the columns that its settings name."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from placings.engine import Engine
from placings.engine.offsets import OffsetColumn, labels_of
from placings.engine.settings import named_columns
from placings.engine.state import State
from placings.forecast.pairs import NoiseModel
from placings.kernels import Floats, Ints, Records
from placings.log import MatchLog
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


class RoyaleEngine(Engine):
    centre = CENTRE
    prior_precision = 6.0

    def start(self, initial: pl.DataFrame | None = None) -> State:
        return replace(super().start(initial), memory=np.zeros((len(self._evidence), MEMORY)))

    def check(self, log: MatchLog) -> None:
        super().check(log)
        if len(log):
            check_columns(self.system, self.offset_columns, log)
            note_typos(self.system.key, self._evidence, log)

    def anonymised(self, log: MatchLog) -> MatchLog:
        if not self.system.bots or not len(log):
            return log
        bot = ~labels_of(log, self.offset_columns[-1]).empty()
        present, player = np.unique(log.player[~bot], return_inverse=True)
        numbers = np.empty(len(bot), np.int32)
        numbers[~bot], numbers[bot] = player, len(present) + np.arange(bot.sum())
        players = pl.concat([log.players[present], log.players.clear(int(bot.sum()))])
        return replace(log, players=players.rechunk(), player=numbers)

    @property
    def _evidence(self) -> list[str]:
        named = named_columns(self.system, "stats")
        return [name for name in STATISTICS if name not in named] + named

    @property
    def statistics(self) -> tuple[str, ...]:
        return (*self._evidence, *filter(None, (self.system.played, self.system.quit)))

    @property
    def shown(self) -> tuple[str, ...]:
        """Our own kernels read the matrix, but a user's subclass may have replaced them."""
        return () if type(self.system).update.__module__.startswith("placings.") else STATISTICS

    @property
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

    def ranks(self, rank: Floats, row_start: Ints, results: Floats) -> Floats:
        if not self.system.quit or not len(results):
            return rank
        left = np.logical_and.reduceat(np.abs(results[:, -1]) > 0, row_start[:-1])
        return np.where(left, rank.max() + 1, rank)

    def own_arrays(self, state: State, log: MatchLog | None, links: Ints, seats: int) -> Arrays:
        values, rows = self.values, []
        for name in self._evidence:
            if (weight := values.get(f"stats_weights[{name}]")) is not None:
                rows.append((weight, weight**2, values["totals"], False))
            else:
                counted, pull = name != "score", values[name] * values["margin"] / SCALE
                rows.append((pull, values[name], values["totals"] if counted else 1.0, counted))
        statistics, studio = np.array(rows, STATISTIC), self._studio(state, links, seats)
        return Arrays(statistics, state.memory, studio, np.empty((2, seats)))

    def _studio(self, state: State, links: Ints, seats: int) -> Studio | None:
        system, columns = self.system, self.offset_columns
        if not (columns or system.played or system.quit):
            return None

        def learned(name: str, column: Any) -> float:
            return self.values.get(f"{name}[{column}]", 0.0)

        return Studio(
            links,
            state.offsets.records,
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

    @property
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
