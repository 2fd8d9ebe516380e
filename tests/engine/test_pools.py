import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from placings.engine.pools import linked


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
