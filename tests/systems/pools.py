"""Simulated pools whose true skills are known, in Elo points."""

import math

import numpy as np
import polars as pl

SCALE = 400 / math.log(10)


def lobbies(matches, teams=2, size=1, players=40, spread=150, seed=0, plant=None):
    """Steady players, one match an hour. `plant(rows, chance)` may change the rows."""
    chance = np.random.default_rng(seed)
    skill = chance.normal(0, spread, players)
    seated = chance.random((matches, players)).argsort()[:, : teams * size].ravel()
    match = np.repeat(np.arange(matches), teams * size)
    rows = pl.DataFrame(
        {
            "match": match,
            "time": pl.Series(1_700_000_000_000 + match * 3_600_000).cast(pl.Datetime("ms", "UTC")),
            "team": np.tile(np.repeat(np.arange(teams), size), matches),
            "player": seated,
            "truth": skill[seated],
        }
    )
    rows = plant(rows, chance) if plant else rows
    strength = rows["truth"].to_numpy().reshape(matches, teams, size).mean(axis=2)
    performance = strength + SCALE * chance.gumbel(size=strength.shape)
    return rows.with_columns(rank=np.repeat((-performance).argsort().argsort().ravel() + 1, size))
