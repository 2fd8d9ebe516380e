"""The state before any match, with the starting ratings that a user gives."""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from placings.engine.lobby import NOW
from placings.engine.model import Model
from placings.engine.state import State
from placings.errors import note
from placings.kernels import Records, record

# A rating that rests on n matches and has no deviation gets a newcomer's, over √(1 + n × this).
# From _SETTLED matches on it is a regular's, at 30%. Both are judgements, which give about the
# deviations that royale, Glicko and TrueSkill reach in games of two.
_PRECISION_A_MATCH, _SETTLED = 0.5, 20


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
    for name in model.listed:
        if name in given:
            pool[name] = given[name].fill_null(0).to_numpy()
    newcomers_deviation = model.system.newcomer()[1]
    deviation = pl.repeat(newcomers_deviation, given.height, eager=True)
    if "matches" in given:
        matches = given["matches"].fill_null(0).clip(0, _SETTLED)
        deviation = deviation / (1 + matches * _PRECISION_A_MATCH).sqrt()
    if "deviation" in given and (given["deviation"] > 0).any():
        if math.isnan(newcomers_deviation):
            note(f"{model.system.key} has no deviations, so the starting ones are not used.")
        else:
            deviation = given["deviation"].fill_null(deviation)
    pool["variance"] = deviation.to_numpy() ** 2
    return pool


def with_more_players(state: State, other: State) -> State:
    """A state before any match, with the players of another, who replace its own of those names.

    What it has set up for the whole pool stays, so the others change nothing until they play.
    """
    both = pl.concat([state.players, other.players]).with_row_index()
    kept = both.unique("player", keep="last").sort("player")
    now = state.now.copy()
    now["anchored"] = np.maximum(now["anchored"], other.now["anchored"])
    pool = np.concatenate([state.pool, other.pool])[kept["index"].to_numpy()]
    return replace(state, players=kept.drop("index"), pool=pool, now=now)
