from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import placings
from placings.engine.pools import linked, note_pools, note_weak_links


@pytest.mark.parametrize("matches", [0, 30, 90, 400])
def test_pools_are_scipys_components(matches):
    chance, players = np.random.default_rng(matches), 200
    sizes = chance.integers(2, 5, matches)
    player, match = chance.integers(0, players, sizes.sum()), np.repeat(np.arange(matches), sizes)
    nodes = players + matches
    graph = coo_array((np.ones(len(player)), (player, players + match)), shape=(nodes, nodes))
    labels = connected_components(graph, directed=False)[1][:players]
    first_of_pool = np.argmax(labels[:, None] == labels, axis=1)
    found = linked(np.append(0, sizes.cumsum()), player, players)
    assert found.tolist() == first_of_pool.tolist()


def rings(*sizes):
    """Pools that never meet. In each, every player beats the next."""
    games = [
        (f"{pool}-{number}", f"{pool}-{(number + 1) % size}")
        for pool, size in enumerate(sizes)
        for number in range(size)
    ]
    return placings.read(pl.DataFrame(games, ["winner", "loser"], orient="row"))


@pytest.mark.parametrize(
    ("sizes", "is_noted"),
    [
        ((300, 3), False),
        ((12, 3), False),
        ((300, *[3] * 20), False),
        ((1000, 12), False),
        ((2, 2), True),
        ((4, 2), True),
        ((300, 200), True),
        ((300, 40), True),
        ((1000, *[12] * 20), True),
    ],
)
def test_pools_that_never_meet_get_a_note_and_islands_do_not(sizes, is_noted, caplog):
    note_pools(rings(*sizes))
    assert ("never meet" in caplog.text) == ("add matches between" in caplog.text) == is_noted


@pytest.mark.parametrize(("size", "is_noted"), [(4, False), (15, True)])
def test_pools_that_seldom_meet_get_a_note_and_islands_do_not(size, is_noted, caplog):
    games = [*combinations(range(30), 2), *[*combinations(range(30, 30 + size), 2)] * 4, (0, 30)]
    note_weak_links(placings.read(pl.DataFrame(games, ["winner", "loser"], orient="row")))
    assert ("seldom meet" in caplog.text) == (f"pool of {size} players" in caplog.text) == is_noted
