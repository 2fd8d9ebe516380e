"""Small made-up sheets for the tests of leagues and ratings files."""

from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from placings import PlacingsError
from placings.league.database import transaction
from placings.league.database.schema import SCHEMA


def duels(*games, **columns):
    """Games written as (id, time, winner, loser); with a time of None, the sheet has no times."""
    rows = [
        {"match": match, "time": time, "player": player, "rank": rank}
        for match, time, *players in games
        for rank, player in enumerate(players, 1)
    ]
    sheet = pl.DataFrame(rows).with_columns(**{k: pl.Series(v) for k, v in columns.items()})
    return sheet if games[0][1] else sheet.drop("time")


def season(matches=12, teams=4, size=2, pool=12, seed=0):
    """One match an hour, in which the players with the lower numbers tend to win."""
    chance, seats = np.random.default_rng(seed), teams * size
    players = chance.permuted(np.tile(np.arange(pool), (matches, 1)), axis=1)[:, :seats]
    weakness = players.reshape(matches, teams, size).mean(2) / pool
    ranks = (weakness + chance.normal(0, 0.2, weakness.shape)).argsort(1).argsort(1) + 1
    number = pl.Series(np.repeat(np.arange(matches), seats))
    return pl.select(
        match="m" + number.cast(pl.String),
        time=pl.datetime(2025, 1, 1, time_zone="UTC") + pl.duration(hours=number),
        team="t" + pl.Series(np.tile(np.repeat(np.arange(teams), size), matches)).cast(pl.String),
        player="p" + pl.Series(players.ravel()).cast(pl.String),
        rank=np.repeat(ranks.ravel(), size),
        kills=chance.integers(0, 6, matches * seats),
    )


def pieces(table, labels):
    """`table` split by match; `labels` has a piece's number for each match in order."""
    label = dict(zip(table["match"].unique(maintain_order=True), labels, strict=True))
    return [table.filter(pl.col("match").replace_strict(label) == n) for n in sorted(set(labels))]


def stored_bytes(path):
    """A league's file, or every row of its database."""
    if isinstance(path, Path):
        return path.read_bytes()
    with transaction(path) as database:
        return repr([sorted(database.run(f"SELECT * FROM {table}")) for table in SCHEMA]).encode()


@contextmanager
def unchanged(league, refusal=None):
    """Not a byte of the league changes; with `refusal`, an error says that."""
    before = stored_bytes(league.path)
    with pytest.raises(PlacingsError, match=refusal) if refusal else nullcontext():
        yield
    assert stored_bytes(league.path) == before
