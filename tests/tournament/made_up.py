"""Small made-up events and seasons."""

from functools import cache

import numpy as np
import polars as pl

import placings

SYSTEM = "trueskill"


def rows(*games, **columns):
    """Games written as "ana:2 bo cy:1": solo players in finishing order, with their kills."""
    return pl.DataFrame(
        {"match": f"g{number}", "player": name, "rank": rank, "kills": int(kills or 0), **columns}
        for number, game in enumerate(games, 1)
        for rank, (name, _, kills) in enumerate((each.partition(":") for each in game.split()), 1)
    )


def event(*games):
    return placings.read(rows(*games))


@cache
def season():
    """Duos in the arena, eight to a lobby."""
    return placings.read(placings.Arena(players=16, squad=2).season(games=300, seed=1))


@cache
def ratings():
    return placings.TrueSkill().fit(season())


def with_appetites(matches=500, teams=10, pool=40, clumping=1.0, spread=0.4, seed=0):
    """Solos of equal strength whose kills follow a known law, and each one's true appetite."""
    chance, frames = np.random.default_rng(seed), []
    appetite = chance.normal(0, spread, pool)
    usual = 0.1 + 2 * np.array([sum(1 / np.arange(p, teams)) for p in range(1, teams + 1)])
    for match in range(matches):
        seated = chance.permutation(pool)[:teams]
        mean = usual * np.exp(appetite[seated])
        mean *= usual.sum() / mean.sum()
        kills = chance.negative_binomial(mean / clumping, 1 / (1 + clumping))
        frames.append((np.full(teams, match), seated, np.arange(1, teams + 1), kills))
    table = pl.DataFrame(np.hstack(frames).T, ["match", "player", "rank", "kills"])
    return placings.read(table.with_columns(pl.col("player").cast(str).str.zfill(2))), appetite
