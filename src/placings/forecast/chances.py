"""A lobby's chances: to win, to reach the top k, and the place to expect.

A team performs at its strength, plus a normal error for its deviations, plus the system's noise,
which is normal or Gumbel. Ties are left out, so the chances to win sum to 1.
"""

import math

import numpy as np

from placings.forecast.pairs import PROBIT, Forecast, chance_ahead
from placings.kernels import Floats, Ints, kernel

_MOST_LEVELS = 3000


@kernel(allocates=False)
def _expected_places(forecast: Forecast, spans: Ints, out: Floats) -> None:
    for i in range(len(out)):
        team, first, last = spans[i, 0], spans[i, 1], spans[i, 2]
        out[i] = 0.5  # and the team's half against itself makes 1
        for other in range(first, last):
            out[i] += chance_ahead(forecast, other, team)


def expected_places(forecast: Forecast, teams: Ints, first: Ints, last: Ints) -> Floats:
    """For each of `teams`, in a lobby from `first` to `last`: 1 + those expected ahead of it."""
    out = np.empty(len(teams))
    _expected_places(forecast, np.stack([teams, first, last], axis=1).astype(np.int64), out)
    return out


def top_chances(forecast: Forecast, top: int) -> Floats:
    """Each team's chance of one of the first `top` places. They sum to `top`.

    A performance is the strength, plus a normal error for its doubt, plus the model's noise. The
    chances are integrated over a grid of performance levels, so they need no seed.
    """
    teams, model = len(forecast.strength), forecast.model
    if top >= teams:
        return np.ones(teams)
    if teams == 2:
        return 2 - expected_places(forecast, np.arange(2), np.zeros(2, int), np.full(2, 2))
    shares = {1: model.race, -1: model.elimination, 0: 1 - model.race - model.elimination}
    chances = np.zeros(teams)
    for skew, share in shares.items():
        if share > 1e-9:
            part = np.zeros(teams)
            _integrate(_below(forecast, skew), np.empty((teams + 1, top)), np.empty(top), part)
            chances += share * part
    return np.asarray(np.minimum(chances * top / chances.sum(), 1))


def _below(forecast: Forecast, skew: int) -> Floats:
    """levels × teams: the chance of performing below each level, from 0 to 1."""
    strength = forecast.model.sharpness * (forecast.strength - forecast.strength.max())
    scale = np.sqrt(2 * forecast.noise)
    noise = forecast.noise * (1 if forecast.model.normal else PROBIT**2)
    spread = np.sqrt(forecast.doubt + noise)
    step = spread.min() / 25
    reach = strength[:, None] + spread[:, None] * np.linspace(-11, 11, 600)
    levels = np.unique(np.round(reach / step)) * step
    gap = levels[:: math.ceil(len(levels) / _MOST_LEVELS), None] - strength
    if skew == 0:
        from scipy.special import ndtr  # not at the top, where it would add 0.1 s to every command

        below = ndtr(gap / spread)
    else:
        below = np.zeros_like(gap)
        nodes, weights = np.polynomial.hermite_e.hermegauss(24 if forecast.doubt.any() else 1)
        for node, weight in zip(nodes, weights / weights.sum(), strict=True):
            z = skew * (gap - node * np.sqrt(forecast.doubt)) / scale + np.euler_gamma
            gumbel = np.exp(-np.exp(np.minimum(-z, 50)))
            below += weight * (gumbel if skew > 0 else 1 - gumbel)
    below[0], below[-1] = 0, 1
    return np.ascontiguousarray(below)


@kernel(allocates=False)
def _integrate(below: Floats, later: Floats, earlier: Floats, out: Floats) -> None:
    """Add up, level by level, a team's chance of being there with fewer than k teams ahead."""
    teams, top = len(out), len(earlier)
    for level in range(1, len(below)):
        low, high = below[level - 1], below[level]
        # later[t, n]: at most n of the teams from t on are ahead; earlier[n]: n of those before t.
        for n in range(top):
            later[teams, n], earlier[n] = 1.0, 1.0 if n == 0 else 0.0
        for t in range(teams - 1, 0, -1):
            behind = (low[t] + high[t]) / 2
            for n in range(top):
                later[t, n] = behind * later[t + 1, n]
                later[t, n] += (1 - behind) * later[t + 1, n - 1] if n else 0.0
        for t in range(teams):
            behind = (low[t] + high[t]) / 2
            for n in range(top - 1, -1, -1):
                out[t] += (high[t] - low[t]) * earlier[n] * later[t + 1, top - 1 - n]
                earlier[n] = behind * earlier[n] + ((1 - behind) * earlier[n - 1] if n else 0.0)
