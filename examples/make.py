"""Make the simulated files in this folder. Run it as `python examples/make.py`.

Every player and every result is made up.
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

import placings

NAMES = """ana bo cy di ed fay gus hal ivy jo kai lu max nia oz pia quin rae sam tia uma vic wes xan
yui zed ash bea cal dee eli fin gia hob ida jay kit lex mo ned ola pip rex sol ty val win zoe"""
PLAYERS = NAMES.split()
FRIDAY = datetime(2025, 1, 3, 19, tzinfo=UTC)
chance = np.random.default_rng(7)
skills = dict(
    zip(PLAYERS, np.minimum(chance.exponential(0.2, len(PLAYERS)) + 0.02, 1), strict=True)
)


def season() -> pl.DataFrame:
    """Twenty Fridays of six arena games between ten duos. A new player joins every week."""
    nights = []
    for week in range(20):
        regulars = [PLAYERS[0:2], PLAYERS[2:4]]
        others = chance.choice(PLAYERS[4 : 28 + week], (8, 2), replace=False).tolist()
        seats = pl.Series([name for duo in regulars + others for name in duo])
        arena = placings.Arena(players=20, squad=2, skills=[skills[name] for name in seats])
        games = arena.simulate(games=6, seed=week).per_player()
        game, player = games["match"].cast(int), seats[games["player"].cast(int) - 1]
        # Damage follows kills, and skill as well.
        damage = chance.gamma(2, 30 + 200 * np.array([skills[name] for name in player]))
        nights.append(
            games.select(
                match=game + 6 * week,
                time=pl.lit(FRIDAY + timedelta(weeks=week)) + pl.duration(minutes=30 * (game - 1)),
                event=pl.lit(f"Friday {week + 1}"),
                team=pl.format("duo {}", "team"),
                player=player,
                rank="rank",
                kills="kills",
                damage=(90 * pl.col("kills") + pl.Series(damage)).cast(int),
            )
        )
    return pl.concat(nights)


def games() -> pl.DataFrame:
    """Thirty monthly club nights of twenty two-player games, with some draws."""
    rows = []
    for number in range(600):
        pair = chance.choice(PLAYERS[:16], 2, replace=False)
        lead = 4 * (skills[pair[0]] - skills[pair[1]]) + chance.logistic()
        ranks = (1, 1) if abs(lead) < 0.25 else (1, 2) if lead > 0 else (2, 1)
        night = number // 20
        day = (FRIDAY + timedelta(weeks=4 * (night - 26))).date()
        for player, rank in zip(pair, ranks, strict=True):
            rows.append((number + 1, day, f"Club night {night + 1}", str(player), rank))
    return pl.DataFrame(rows, ["match", "time", "event", "player", "rank"], orient="row")


if __name__ == "__main__":
    season().write_csv(Path(__file__).with_name("season.csv"), datetime_format="%FT%TZ")
    games().write_csv(Path(__file__).with_name("games.csv"))
