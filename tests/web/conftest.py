from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def season():
    """Tidy rows of seeded matches, a week apart from 2021 on. Lower numbers are stronger."""

    def rows(players=12, matches=120, teams=3, size=2, seed=0):
        chance, made = np.random.default_rng(seed), []
        for match in range(matches):
            seats = chance.permutation(players)[: teams * size].reshape(teams, size)
            form = np.round(seats.mean(axis=1) / players * 4 + chance.normal(size=teams))
            made += [
                {
                    "match": f"m{match}",
                    "time": datetime(2021, 1, 3, 18, tzinfo=UTC) + timedelta(weeks=match),
                    "team": f"t{team}",
                    "player": f"p{player:03}",
                    "rank": int((form < form[team]).sum()) + 1,
                }
                for team in range(teams)
                for player in seats[team]
            ]
        return pl.DataFrame(made)

    return rows
