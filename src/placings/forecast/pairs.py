"""What a rating system expects of the teams of a match, in terms that all systems share."""

import math
from typing import NamedTuple

from placings.kernels import Floats, inline

# Glicko's g: the variance of a rating counts this much beside the square of a logistic's scale.
LOGISTIC_DOUBT = 3 / math.pi**2
PROBIT = 1.7  # Φ(z / 1.7) is within 0.01 of the logistic of z


class NoiseModel(NamedTuple):
    """How a team's performance scatters around its strength."""

    normal: bool = False  # a pair's chance is Φ(z); otherwise it is the logistic of z
    sharpness: float = 1.0  # a factor on every difference in strength
    race: float = 1.0  # the share of lobbies in which winners are picked first (Gumbel noise)
    elimination: float = 0.0  # the share in which losers drop out first; the rest is symmetric
    rates_by_propensity: bool = False  # whether the ratings depend on the ν of `draws.py`


class Forecast(NamedTuple):
    """One entry for each team. `doubt` and `noise` are NaN for a system that gives no chances."""

    strength: Floats
    doubt: Floats  # the variance of the strength, from the deviations of the ratings
    noise: Floats  # the team's part of the squared scale of one game's luck
    model: NoiseModel


@inline
def logistic(z: float) -> float:
    return 1 / (1 + math.exp(-z))


@inline
def chance_of_lead(lead: float, doubt: float, noise: float, normal: bool) -> float:
    """The chance to finish ahead, with a sharpened `lead` and two teams' summed doubt and noise."""
    z = lead / math.sqrt(noise + doubt * (1 if normal else LOGISTIC_DOUBT))
    return math.erfc(-z / math.sqrt(2)) / 2 if normal else logistic(z)


@inline
def chance_ahead(forecast: Forecast, a: int, b: int) -> float:
    """The chance that team `a` finishes ahead of team `b`, given that they do not tie."""
    lead = forecast.model.sharpness * (forecast.strength[a] - forecast.strength[b])
    doubt, noise = forecast.doubt[a] + forecast.doubt[b], forecast.noise[a] + forecast.noise[b]
    return chance_of_lead(lead, doubt, noise, forecast.model.normal)
