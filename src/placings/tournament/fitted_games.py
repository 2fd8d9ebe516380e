"""Draw true skills, and then games, for teams fitted to a log."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from placings.arena.chance import below, reseed, uniform
from placings.forecast.outlook import Model
from placings.kernels import Floats, Ints, inline, kernel
from placings.systems.lobby import Record, Records
from placings.tournament.kills import Settings, exposure, usual_kills
from placings.tournament.runs import DICE, Draw, Kernels, compile_field, keys
from placings.tournament.scoring import number_above
from placings.tournament.stage import MAX_TEAMS

# Strengths are in units of one game's luck. A kill rate is exp(rate + slope × the error of the
# rated strength + an error of its own), and each `_spread` is the deviation of such an error.
TEAM = np.dtype([(name, "f8") for name in ("strength", "strength_spread", "rate", "rate_spread")])

# Looking luck and kills up by quantile is several times as fast as working them out.
_KNOTS, _MEANS, _QUANTILES = 4096, 256, 512
_SYMMETRIC = 1.702 / math.sqrt(2)  # the normal luck whose differences are nearest the logistic
_TABLES: list[Any] = [
    *[(name, "f8") for name in ("race", "elimination", "squad", "sure", "kill_step")],
    ("luck", "f8", (3, _KNOTS + 1)),  # quantiles, for a race, an elimination and the rest
    ("kills", "f4", (_MEANS + 1, _QUANTILES)),  # quantiles, for means that are kill_step apart
    ("teams", "i8"),  # the size of lobby that `by_place` is for
    ("usual", "f8"),  # the sum of `by_place`
    *[(name, "f8", MAX_TEAMS + 1) for name in ("by_place", "performance", "share")],
    ("chance", "u8"),  # not first, or numba takes this record for a kind of DICE
]


class _Source(NamedTuple):
    tables: Record
    settings: Settings
    strength: Floats  # [runs, teams]
    rate: Floats


class Lobbies(NamedTuple):
    """The line-ups from which a run takes one."""

    teams: Ints  # a row for each, of positions in the pool: a match's own teams, then others
    own: Ints  # how many lead the row in random order, so that any of them may be left out


@kernel
def _draw(
    pool: Records, lobbies: Lobbies, dice: Record, key: np.uint64, first: int, source: _Source
) -> None:
    runs, teams = source.strength.shape
    lineup = np.empty_like(lobbies.teams[0])
    for row in range(runs):
        reseed(dice, key, first + row)
        lobby = below(dice, len(lobbies.own))
        for index in range(len(lineup)):
            lineup[index] = lobbies.teams[lobby, index]
        for index in range(teams):
            if index < lobbies.own[lobby]:
                other = index + np.int64(below(dice, lobbies.own[lobby] - index))
                lineup[index], lineup[other] = lineup[other], lineup[index]
            team, (for_strength, for_rate) = pool[lineup[index]], _two_normals(dice)
            error = team.strength_spread * for_strength
            rate = team.rate + source.settings.slope * error + team.rate_spread * for_rate
            source.strength[row, index] = team.strength + error
            source.rate[row, index] = math.exp(min(max(rate, -20), 20))


@inline
def _two_normals(dice: Record) -> tuple[float, float]:
    """Marsaglia's polar method."""
    while True:
        x, y = 2 * uniform(dice) - 1, 2 * uniform(dice) - 1
        square = x * x + y * y
        if 0 < square < 1:
            factor = math.sqrt(-2 * math.log(square) / square)
            return x * factor, y * factor


@inline
def _places(tables: Record, strength: Floats, members: Ints, places: Ints) -> None:
    pick = uniform(tables)
    luck = tables.luck[(pick >= tables.race) + (pick >= tables.race + tables.elimination)]
    for index in range(len(members)):
        position = uniform(tables) * _KNOTS
        knot = np.uint32(position)
        low, high = luck[knot], luck[np.uint32(knot + 1)]
        tables.performance[index] = (
            strength[members[index]] + low + (position - knot) * (high - low)
        )
    performance = tables.performance[: len(members)]
    for index in range(len(members)):
        places[index] = 1 + number_above(performance, performance[index])


@kernel(allocates=False)
def _lay_curve(tables: Record, settings: Settings, teams: int) -> None:
    tables.teams, tables.usual, exposed = teams, 0.0, 1e-12
    for place in range(teams, 0, -1):
        tables.by_place[place] = tables.squad * usual_kills(settings, place, math.log(exposed))
        tables.usual += tables.by_place[place]
        exposed += 1 / max(place - 1, 1)


@inline
def _kills(tables: Record, rate: Floats, members: Ints, places: Ints, kills: Floats) -> None:
    shared = 0.0
    for index in range(len(members)):
        tables.share[index] = tables.by_place[np.uint32(places[index])] * rate[members[index]]
        shared += tables.share[index]
    steps = tables.usual / shared / tables.kill_step
    for index in range(len(members)):
        # Rounding to a row at random keeps the mean exact.
        mean = np.uint32(min(tables.share[index] * steps + uniform(tables), _MEANS))
        kills[index] = tables.kills[mean, below(tables, _QUANTILES)] + tables.sure * (
            places[index] == 1
        )


@inline
def _play(
    source: _Source,
    row: int,
    members: Ints,
    key: np.uint64,
    number: int,
    places: Ints,
    kills: Floats,
) -> None:
    tables = source.tables
    reseed(tables, key, number)
    _places(tables, source.strength[row], members, places)
    if tables.kill_step:
        if tables.teams != len(members):
            _lay_curve(tables, source.settings, len(members))
        _kills(tables, source.rate[row], members, places, kills)


_KERNELS = compile_field(_play)


@lru_cache(8)
def _tables(model: Model, kills: Settings | None, squad: float, teams: int) -> Records:
    from scipy.special import betainc, ndtri

    tables = np.zeros(1, np.dtype((np.record, _TABLES)))
    row = tables[0]
    row["race"], row["elimination"] = (0, 0) if model.normal else (model.race, model.elimination)
    levels = np.clip(np.linspace(0, 1, _KNOTS + 1), 0.15 / _KNOTS, 1 - 0.15 / _KNOTS)
    gumbel = -np.log(-np.log(levels))
    row["luck"] = gumbel, -gumbel[::-1], ndtri(levels) * (0.5**0.5 if model.normal else _SYMMETRIC)
    if kills is None:
        return tables
    winner = np.exp(kills.power * exposure(1, teams))
    most = 6 * squad * max(kills.winner, 1) * (kills.floor + kills.scale * winner)
    row["squad"], row["sure"], row["kill_step"] = squad, kills.sure, most / _MEANS
    counts = np.unique(np.linspace(0, 3 * most + 10 * (1 + kills.clumping), 2048).round())
    levels = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    for step in range(1, _MEANS + 1):
        size = step * row["kill_step"] / kills.clumping
        at_most = betainc(size, counts[:-1] + 1, 1 / (1 + kills.clumping))
        row["kills"][step] = counts[np.searchsorted(at_most, levels)]
    return tables


@dataclass(frozen=True)
class FittedEntrants:
    """Each run takes one of `lobbies`, and draws what the ratings leave in doubt."""

    teams: int
    pool: Records
    lobbies: Lobbies
    model: Model
    kills: Settings | None
    squad: float  # players in a team, on average

    @property
    def seconds(self) -> float:
        return 3e-8 * (1 + self.teams / 100)

    @property
    def kernels(self) -> Kernels:
        return _KERNELS

    def draw(self, seed: int, first: int, runs: int) -> Draw:
        tables = _tables(self.model, self.kills, self.squad, self.teams).copy()[0]
        source = _Source(tables, self.kills or Settings(), *np.empty((2, runs, self.teams)))
        lobbies = Lobbies(*map(np.array, self.lobbies))
        _draw(np.array(self.pool), lobbies, np.zeros(1, DICE)[0], keys(seed)[1], first, source)
        return Draw(source.strength, source)
