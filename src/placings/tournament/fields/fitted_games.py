"""Draw true skills, and then games, for teams fitted to a log."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from placings.forecast.draws import draw_chance
from placings.forecast.pairs import NoiseModel, chance_of_lead
from placings.kernels import Floats, Ints, Record, Records, inline, kernel, record
from placings.random_numbers import GENERATOR, Stream, below, reseed, stream_key, uniform
from placings.tournament.fields.kills import KillSettings, baseline_kills, exposure
from placings.tournament.keys import MAX_TEAMS
from placings.tournament.runs import compile_field
from placings.tournament.scoring import number_above

# Strengths are in units of one game's luck. A kill rate is exp(rate + strength_effect × the error
# of the rated strength + an error of its own). Each `_spread` is the deviation of such an error.
FITTED_TEAM = record([], ["strength", "strength_spread", "rate", "rate_spread"])

# Looking luck and kills up by quantile is several times as fast as working them out.
_KNOTS, _MEANS, _QUANTILES = 4096, 256, 512
_SYMMETRIC = 1.702 / math.sqrt(2)  # the normal luck whose differences are nearest the logistic
_TABLES: list[Any] = [
    *[(name, "f8") for name in ("race", "elimination", "squad", "winner_minimum", "kill_step")],
    ("draw_propensity", "f8"),
    ("normal", "i8"),  # whether a pair's chance is Φ of its lead, and not the logistic
    ("luck", "f8", (3, _KNOTS + 1)),  # quantiles, for a race, an elimination and the rest
    ("kills", "f4", (_MEANS + 1, _QUANTILES)),  # quantiles, for means that are kill_step apart
    ("teams", "i8"),  # the size of lobby that `by_place` is for
    ("baseline", "f8"),  # the sum of `by_place`
    *[(name, "f8", MAX_TEAMS + 1) for name in ("by_place", "performance", "share")],
    ("random_state", "u8"),  # not first, or numba takes this record for a kind of GENERATOR
]


class _FittedSample(NamedTuple):
    tables: Record
    settings: KillSettings
    strength: Floats  # [runs, teams]
    seeding: Floats  # the higher, the better the seed
    rate: Floats
    rated: Floats  # the strength that the ratings give
    doubt: Floats  # and the variance of the true one around it


class Lineups(NamedTuple):
    """The line-ups from which a run takes one."""

    teams: Ints  # a row for each, of positions in the pool: a match's own teams, then others
    own: Ints  # how many lead the row in random order, so that any of them may be left out
    # With an `own` of 0 the teams are named, and seeded in their order instead of by rating.


@kernel(allocates=False)
def _draw(
    pool: Records,
    lineups: Lineups,
    lineup: Ints,
    generator: Record,
    key: np.uint64,
    first: int,
    sample: _FittedSample,
) -> None:
    runs, teams = sample.strength.shape
    for row in range(runs):
        reseed(generator, key, first + row)
        lobby = below(generator, len(lineups.own))
        for index in range(len(lineup)):
            lineup[index] = lineups.teams[lobby, index]
        for index in range(teams):
            if index < lineups.own[lobby]:
                other = index + np.int64(below(generator, lineups.own[lobby] - index))
                lineup[index], lineup[other] = lineup[other], lineup[index]
            team, (for_strength, for_rate) = pool[lineup[index]], _two_normals(generator)
            error = team.strength_spread * for_strength
            rate = team.rate + sample.settings.strength_effect * error + team.rate_spread * for_rate
            sample.strength[row, index] = team.strength + error
            sample.seeding[row, index] = team.strength if lineups.own[lobby] else -index
            sample.rated[row, index] = team.strength
            sample.doubt[row, index] = team.strength_spread**2
            sample.rate[row, index] = math.exp(min(max(rate, -20), 20))


@inline
def _two_normals(generator: Record) -> tuple[float, float]:
    """Marsaglia's polar method."""
    while True:
        x, y = 2 * uniform(generator) - 1, 2 * uniform(generator) - 1
        square = x * x + y * y
        if 0 < square < 1:
            factor = math.sqrt(-2 * math.log(square) / square)
            return x * factor, y * factor


@inline
def _places(tables: Record, strength: Floats, members: Ints, places: Ints) -> None:
    pick = uniform(tables)
    luck = tables.luck[int(pick >= tables.race) + int(pick >= tables.race + tables.elimination)]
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


_draw_chance = inline(draw_chance)


@inline
def _is_drawn(sample: _FittedSample, row: int, one: int, other: int) -> bool:
    """Whether two sides draw. It goes by their ratings, as the propensity was learned on those."""
    lead = sample.rated[row, one] - sample.rated[row, other]
    doubt = sample.doubt[row, one] + sample.doubt[row, other]
    ahead = chance_of_lead(lead, doubt, 1.0, sample.tables.normal > 0)
    return bool(uniform(sample.tables) < _draw_chance(ahead, sample.tables.draw_propensity))


@inline
def _tabulate_kills(tables: Record, settings: KillSettings, teams: int) -> None:
    tables.teams, tables.baseline, exposed = teams, 0.0, 1e-12
    for place in range(teams, 0, -1):
        tables.by_place[place] = tables.squad * baseline_kills(settings, place, math.log(exposed))
        tables.baseline += tables.by_place[place]
        exposed += 1 / max(place - 1, 1)


@inline
def _kills(tables: Record, rate: Floats, members: Ints, places: Ints, kills: Floats) -> None:
    shared = 0.0
    for index in range(len(members)):
        tables.share[index] = tables.by_place[np.uint32(places[index])] * rate[members[index]]
        shared += tables.share[index]
    steps = tables.baseline / shared / tables.kill_step
    for index in range(len(members)):
        # Rounding to a row at random keeps the mean exact.
        mean = np.uint32(min(tables.share[index] * steps + uniform(tables), _MEANS))
        least = tables.winner_minimum * (places[index] == 1)
        kills[index] = least + tables.kills[mean, below(tables, _QUANTILES)]


@inline
def _play(
    sample: _FittedSample, row: int, teams: Ints, key: Any, number: int, places: Ints, kills: Floats
) -> None:
    tables = sample.tables
    reseed(tables, key, number)
    _places(tables, sample.strength[row], teams, places)
    if len(teams) == 2 and tables.draw_propensity and _is_drawn(sample, row, teams[0], teams[1]):
        places[0] = places[1] = 1
    if tables.kill_step:
        if tables.teams != len(teams):
            _tabulate_kills(tables, sample.settings, len(teams))
        _kills(tables, sample.rate[row], teams, places, kills)


@lru_cache(8)
def _tables(model: NoiseModel, kills: KillSettings | None, squad: float, teams: int) -> Records:
    from scipy.special import ndtri

    tables = np.zeros(1, record(_TABLES))
    row = tables[0]
    row["race"], row["elimination"] = (0, 0) if model.normal else (model.race, model.elimination)
    row["normal"] = model.normal
    levels = np.clip(np.linspace(0, 1, _KNOTS + 1), 0.15 / _KNOTS, 1 - 0.15 / _KNOTS)
    gumbel = -np.log(-np.log(levels))
    row["luck"] = gumbel, -gumbel[::-1], ndtri(levels) * (0.5**0.5 if model.normal else _SYMMETRIC)
    if kills:
        row["squad"], row["winner_minimum"] = squad, kills.winner_minimum
        row["kill_step"], row["kills"] = _kill_quantiles(kills, squad, teams)
    return tables


@lru_cache(8)
def _kill_quantiles(kills: KillSettings, squad: float, teams: int) -> tuple[float, Floats]:
    """The step between the means, and a row for each. The points of a title race share them."""
    from scipy.special import betainc

    winner = np.exp(kills.power * exposure(1, teams))
    most = 6 * squad * max(kills.winner, 1) * (kills.floor + kills.scale * winner)
    kill_step, quantiles = float(most / _MEANS), np.zeros((_MEANS + 1, _QUANTILES))
    counts = np.unique(np.linspace(0, 3 * most + 10 * (1 + kills.dispersion), 2048).round())
    levels = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    for step in range(1, _MEANS + 1):
        size = step * kill_step / kills.dispersion
        at_most = betainc(size, counts[:-1] + 1, 1 / (1 + kills.dispersion))
        quantiles[step] = counts[np.searchsorted(at_most, levels)]
    return kill_step, quantiles


@dataclass(frozen=True)
class FittedEntrants:
    """Each run takes one of `lineups`, and draws what the ratings leave in doubt."""

    teams: int
    lineups: Lineups
    pool: Records
    model: NoiseModel
    kills: KillSettings | None
    squad: float  # players in a team, on average
    draw_propensity: float = 0.0
    kernels: ClassVar[Any] = compile_field(_play)

    @property
    def seconds(self) -> float:
        return 3e-8 * (1 + self.teams / 100)

    def sample(self, seed: int, runs: range) -> _FittedSample:
        tables = _tables(self.model, self.kills, self.squad, self.teams).copy()[0]
        tables["draw_propensity"] = self.draw_propensity
        room = np.empty((5, len(runs), self.teams))
        sample = _FittedSample(tables, self.kills or KillSettings(), *room)
        pool, lineups = np.array(self.pool), Lineups(*map(np.array, self.lineups))
        lineup, generator = lineups.teams[0].copy(), np.zeros(1, GENERATOR)[0]
        key = stream_key(seed, Stream.TOURNAMENT_TEAMS)
        _draw(pool, lineups, lineup, generator, key, runs.start, sample)
        return sample
