"""Put starting ratings on a system's scale, or tell that they are on another."""

import math

import numpy as np
import polars as pl

from placings.engine.engine import Engine
from placings.engine.model import Model
from placings.forecast.pairs import PROBIT
from placings.log.build import build_log
from placings.log.league.rules import StartingRatings

# The defaults of both trueskill and openskill: a newcomer's mu, and the luck of one player's game.
_MU, _BETA = 25.0, 25 / 6
_LARGEST_MU = 150.0  # a judgement: no mu on that scale comes near it, and Elo's ratings lie above
# Starting ratings look like another scale's if their mean is this many of a newcomer's deviations
# away. A judgement: on TrueSkill's scale it lets through 0 and 50, which are three away.
_OTHER_SCALE = 3.25


def on_scale(model: Model, given: StartingRatings) -> pl.DataFrame:
    """The list with `rating` and `deviation`, where it has `mu` and `sigma`."""
    table = given.table.rename({"mu": "rating", "sigma": "deviation"}, strict=False)
    if not needs_converting(model, given.table):
        return table
    # Under TrueSkill, a team of n whose members lead by Δ wins with the chance Φ(Δ √(n/2) / β).
    log_odds_a_mu = PROBIT * math.sqrt(given.team_size / 2) / _BETA
    points = log_odds_a_mu / _log_odds_a_point(model, given.team_size)
    rating = _centre(model) + points * (pl.col("rating") - _MU)
    return table.with_columns(rating.alias("rating"), pl.col("deviation") * points)


def needs_converting(model: Model, table: pl.DataFrame) -> bool:
    """Whether a list has mu and sigma on their usual scale, and the system has another."""
    has_that_scale = 0 < _centre(model) < _LARGEST_MU
    if "mu" not in table or has_that_scale or model.noise_model is None:
        return False
    return bool((table["mu"].abs() < _LARGEST_MU).all())


def other_scale(model: Model, given: pl.Series) -> str | None:
    """If these ratings cannot be on the system's scale: why, and the cure."""
    key, (rating, deviation) = model.system.key, model.system.newcomer()
    if given.is_empty():
        return None
    mean, small = float(given.to_numpy().mean()), bool((given.abs() < _LARGEST_MU).all())
    if math.isnan(rating):  # newcomers start among those given, so only the size of a point matters
        if not (small and model.centre > _LARGEST_MU):
            return None
        why = f"{key}'s are Elo's points, in which a lead of 400 is odds of 10 to 1"
    # A system with no deviations has only the size of its ratings to go by.
    elif abs(mean - rating) > np.fmax(_OTHER_SCALE * deviation, abs(rating) / 2):
        why = f"{key} starts newcomers at {rating:g}"
    else:
        return None
    cure = "Convert the ratings"
    if small:
        cure = "If they are trueskill's or openskill's, call them mu and sigma. Else convert them"
    for name in ("start", "mu", "offset"):
        if name in model.values and not math.isnan(rating):
            cure += f", or set `{name}` and the other settings to their scale"
            break
    found = f"The starting ratings average {mean:.0f}, and {why}"
    return f"{found}, so two scales may be mixed. {cure}."


def entry_among(model: Model, given: pl.Series) -> float | None:
    """Where newcomers belong, if these ratings are Elo's points and far from where they start."""
    if (given.abs() < _LARGEST_MU).all() or not other_scale(model, given):
        return None
    return float(round(given.to_numpy().mean()))


def sides(team_size: int) -> str:
    """The games for which mu and sigma are converted, in words."""
    return "solo players" if team_size == 1 else f"teams of {team_size}"


def _centre(model: Model) -> float:
    """Where the system starts its first players; NaN if it does not say."""
    if model.level_setting:
        return model.values[model.level_setting]
    rating, _ = model.system.newcomer()
    return float(model.values.get("start", model.centre) if math.isnan(rating) else rating)


def _log_odds_a_point(model: Model, team_size: int) -> float:
    """What a lead of one point for each member is worth, by the system's forecast of such a match.

    Systems differ in their scale, and in whether a team is the sum or the mean of its members.
    """
    lead = np.repeat([1.0, 0.0], team_size)
    names = pl.Series([f"{side}{seat}" for side in "ab" for seat in range(team_size)])
    teams = names.str.head(1)
    rows = pl.DataFrame({"match": "1", "team": teams, "player": names, "rank": 2 - lead})
    rows = rows.with_columns(pl.lit(None, pl.Float64).alias(name) for name in model.extra_columns)
    engine = Engine(model.system)
    start = engine.start(rows.select("player", rating=_centre(model) + lead, deviation=0.0))
    strength, _, noise, noise_model = engine.forecast(start, build_log(rows))
    z = noise_model.sharpness * (strength[0] - strength[1]) / math.sqrt(noise.sum())
    return float(z * PROBIT if noise_model.normal else z)
