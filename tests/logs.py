"""Small made-up logs for tests."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

import placings
from placings.engine import engine_of

START = datetime(2025, 1, 1, tzinfo=UTC)


def rows_of(*matches, first_day=0):
    """A tidy frame from matches written as {"ana bo": 1, "cy di": 2}, one a day."""
    return pl.DataFrame(
        {"match": f"m{day}", "time": START + timedelta(day), "team": team, "player": p, "rank": r}
        for day, match in enumerate(matches, first_day)
        for team, r in match.items()
        for p in team.split()
    )


def log_of(*matches, first_day=0):
    return placings.read(rows_of(*matches, first_day=first_day))


def season(matches=60, teams=4, size=2, pool=16, seed=0, ties=True, stats=False, spread=1.0):
    """A seeded tidy frame in which player p000 is the weakest and the last is the strongest."""
    chance, rows = np.random.default_rng(seed), []
    skill = np.linspace(-1.5, 1.5, pool) * spread
    for match in range(matches):
        seated = chance.choice(pool, (teams, size), replace=False)
        performance = skill[seated].mean(axis=1) + chance.normal(0, 0.7, teams)
        ranks = np.round(-2 * performance) if ties else -performance
        ranks = np.unique(ranks, return_inverse=True)[1] + 1
        for team, members in enumerate(seated):
            for player in members[: 1 if ties and size > 1 and chance.random() < 0.1 else size]:
                row = {"match": f"m{match}", "time": START + timedelta(hours=9 * match)}
                row |= {"team": f"t{team}", "player": f"p{player:03}", "rank": int(ranks[team])}
                if stats:
                    row["kills"] = int(chance.poisson(np.exp(skill[player] / 2)))
                    row["damage"] = float(chance.gamma(2, 100 * np.exp(skill[player] / 2)))
                rows.append(row)
    return pl.DataFrame(rows)


def by_player(ratings, column="rating"):
    return dict(ratings.table().select("player", column).iter_rows())


def forecast(system, log):
    engine = engine_of(system)
    return engine.forecast(engine.start(), log)


def drawn_games(games, propensity=0.8, players=12, seed=0):
    """Duels by Davidson's model, a row for each side, with its `true_win` and `true_draw`.

    `propensity` is one number, or one for each game. Player p00 is the weakest.
    """
    chance = np.random.default_rng(seed)
    first = chance.integers(players, size=games)
    second = (first + chance.integers(1, players, games)) % players
    worth = np.exp(np.linspace(-1.2, 1.2, players))
    odds = np.stack(
        [worth[first], propensity * np.sqrt(worth[first] * worth[second]), worth[second]]
    )
    win, draw, loss = odds / odds.sum(axis=0)
    luck = chance.random(games)

    def by_side(own, other):
        return np.column_stack([own, other]).ravel()

    return pl.DataFrame(
        {
            "match": np.arange(games).repeat(2),
            "time": [START + timedelta(hours=game // 2) for game in range(2 * games)],
            "player": [f"p{player:02}" for player in by_side(first, second)],
            "rank": 1 + by_side(luck >= win + draw, luck < win),
            "true_win": by_side(win, loss),
            "true_draw": draw.repeat(2),
        }
    )
