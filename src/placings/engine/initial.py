"""The state before any match, with the starting ratings that a user gives."""

import math

import numpy as np
import polars as pl

from placings.engine.lobby import NOW
from placings.engine.model import Model
from placings.engine.state import State
from placings.errors import note
from placings.kernels import Floats, Records, record

# Starting ratings look like another scale's if their mean is this many of a newcomer's deviations
# away. A judgement: on TrueSkill's scale it lets through 0 and 50, which are three away.
_OTHER_SCALE = 3.25
_SMALL_SCALE = 0.1  # of a system's centre; a judgement, which TrueSkill's 0 to 50 falls well below


def starting_state(model: Model, initial: pl.DataFrame | None) -> State:
    """`initial` has `player`, `rating` and maybe `deviation`, where 0 holds a rating fixed."""
    now = np.zeros(1, record(NOW, model.system.pool_fields))
    now["day"] = math.nan
    if initial is None:
        nobody = pl.DataFrame(schema={"player": pl.String})
        return model.prepared(State(nobody, model.newcomers(0), now))
    given = initial.sort("player")
    pool = _pool_of(model, given)
    if "deviation" in given:
        is_anchor = (given["deviation"] == 0).fill_null(False).to_numpy()
        pool["variance"][is_anchor] = 0
        now["anchored"] = is_anchor.any()
    return model.prepared(State(given.select("player"), pool, now))


def _pool_of(model: Model, given: pl.DataFrame) -> Records:
    pool = model.newcomers(given.height)
    pool["rating"] = given["rating"].to_numpy()
    _note_other_scale(model, pool["rating"])
    for name in model.listed:
        if name in given:
            pool[name] = given[name].fill_null(0).to_numpy()
    if "deviation" in given and (given["deviation"] > 0).any():
        newcomers_deviation = model.system.newcomer()[1]
        if math.isnan(newcomers_deviation):
            note(f"{model.system.key} has no deviations, so the starting ones are not used.")
        else:
            pool["variance"] = given["deviation"].fill_null(newcomers_deviation).to_numpy() ** 2
    return pool


def _note_other_scale(model: Model, given: Floats) -> None:
    rating, deviation = model.system.newcomer()
    if math.isnan(rating):  # newcomers start among those given, so only the size of a point matters
        if len(given) and np.abs(given).max() < model.centre * _SMALL_SCALE:
            note(
                f"The starting ratings average {given.mean():.0f}, and {model.system.key}'s are "
                "Elo's points, in which a lead of 400 is odds of 10 to 1. So two scales may be "
                "mixed. Convert the ratings."
            )
        return
    # A system with no deviations has only the size of its ratings to go by.
    reach = np.fmax(_OTHER_SCALE * deviation, abs(rating) / 2)
    if not len(given) or not abs(given.mean() - rating) > reach:
        return
    cure = "Convert the ratings"
    for name in ("start", "mu", "offset"):
        if name in model.values:
            cure += f", or set `{name}` and the other settings to their scale"
            break
    note(
        f"The starting ratings average {given.mean():.0f}, and {model.system.key} starts "
        f"newcomers at {rating:g}, so two scales may be mixed. {cure}."
    )
