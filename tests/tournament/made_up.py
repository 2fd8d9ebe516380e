"""Small made-up events and seasons."""

import random
import re
from datetime import date, timedelta
from functools import cache

import numpy as np
import polars as pl

import placings
from tests.tournament import twin

SYSTEM = "trueskill"
_SCORING = """
lobby = 4
points = [5, 3, 1]
kill_points = 1
tie_breaks = ["wins", "kills", "mean_place", "last_place"]
"""
# Between them, these use every key of a stage.
BRACKETS = {
    "league": _SCORING
    + """
        games = 2
        stages = [{ groups = 4, groups_per_lobby = 2, best_games = 4, multiplier = [1, 2] }]
    """,
    "two lives": _SCORING
    + """
        [[stages]]
        name = "groups"
        groups = 2
        seeded = true
        games = 3
        head_start = [2, 1]
        [[stages]]
        name = "upper"
        from = { groups = "1-3, 5" }
        games = 2
        carry = 0.5
        [[stages]]
        name = "lower"
        from = { groups = "4, 6-8" }
        games = 3
        best_games = 2
        [[stages]]
        name = "final"
        from = { upper = "1-3", lower = 1 }
        head_start = { groups = [4, 3, 2, 1] }
        multiplier = 1.5
        match_point = 15
    """,
    "byes": _SCORING
    + """
        games = 2
        [[stages]]
        lobby = 6
        groups = 5
        groups_per_lobby = 3
        advance = 4
        [[stages]]
        [[stages]]
        from = { seeds = "1-2", 2 = "1-2" }
        head_start = [3, 2, 1]
    """,
}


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


def with_propensities(matches=500, teams=10, pool=40, dispersion=1.0, spread=0.4, seed=0):
    """Solos of equal strength whose kills follow a known law, and each one's true propensity."""
    chance, frames = np.random.default_rng(seed), []
    propensity = chance.normal(0, spread, pool)
    usual = 0.1 + 2 * np.array([sum(1 / np.arange(p, teams)) for p in range(1, teams + 1)])
    for match in range(matches):
        seated = chance.permutation(pool)[:teams]
        mean = usual * np.exp(propensity[seated])
        mean *= usual.sum() / mean.sum()
        kills = chance.negative_binomial(mean / dispersion, 1 / (1 + dispersion))
        frames.append((np.full(teams, match), seated, np.arange(1, teams + 1), kills))
    table = pl.DataFrame(np.hstack(frames).T, ["match", "player", "rank", "kills"])
    return placings.read(table.with_columns(pl.col("player").cast(str).str.zfill(2))), propensity


def duels(*games, **columns):
    """Games written as "Owls 2-1 Cats", one a day."""
    parts = [re.fullmatch(r"(.+) (\d+)-(\d+) (.+)", game).groups() for game in games]
    table = pl.DataFrame(parts, ["player1", "score1", "score2", "player2"], orient="row")
    first = columns.pop("first_day", date(2025, 9, 1))
    days = [first + timedelta(number) for number in range(len(games))]
    return table.with_columns(date=pl.Series(days), **{k: pl.lit(v) for k, v in columns.items()})


# Four groups of four play a round robin; then two lives for the best, and a match point.
CHAMPIONSHIP = """
about = "The Woodland Cup: a made-up championship"
lobby = 8
points = [10, 6, 4, 3, 2, 1]
kill_points = 1
games = 2
stages = [
    { name = "groups", groups = 4, groups_per_lobby = 2 },
    { name = "lower", from = { groups = "9-16" } },
    { name = "upper", from = { groups = "1-8" } },
    { name = "final", from = { upper = "1-6", lower = "1-2" }, match_point = 25, games = 30 },
]
"""
ANIMALS = [
    "Adders",
    "Badgers",
    "Cranes",
    "Dormice",
    "Eagles",
    "Foxes",
    "Geese",
    "Herons",
    "Ibexes",
    "Jackdaws",
    "Kestrels",
    "Lynxes",
    "Moles",
    "Newts",
    "Otters",
    "Puffins",
]


@cache
def championship(seed=0):
    """The rows of a whole `CHAMPIONSHIP` as the twin plays it, and its teams from first to last."""
    chance, games = random.Random(seed), []
    stages = twin.stages(placings.Format.parse(CHAMPIONSHIP))

    def game(teams):
        order = sorted(teams, key=lambda team: ANIMALS.index(team) / 12 + chance.gauss(0, 1))
        kills = {team: chance.randrange(9 - place) for place, team in enumerate(order)}
        games.append([(team, kills[team]) for team in order])
        return [(order.index(team) + 1, kills[team]) for team in teams]

    final, *_ = twin.tournament(stages, ANIMALS, game, chance)
    names = ["groups"] * 12 + ["lower"] * 2 + ["upper"] * 2 + ["final"] * 30
    results = [
        (number, names[number - 1], *each, rank)
        for number, one in enumerate(games, 1)
        for rank, each in enumerate(one, 1)
    ]
    return pl.DataFrame(results, ["match", "part", "player", "kills", "rank"], orient="row"), final
