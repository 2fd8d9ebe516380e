import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from placings.engine.rater.player_index import PlayerIndex

NAMES = st.lists(st.text("abé李", max_size=4), min_size=1, max_size=150)


@given(st.lists(NAMES, min_size=1, max_size=4), NAMES)
def test_it_agrees_with_a_list(batches, asked):
    index, twin = PlayerIndex([]), []
    for batch in batches:
        new = [name for name in dict.fromkeys(batch) if not name or name not in twin]
        if new:
            index.add(new)
            twin += new
    seats = [twin.index(name) if name and name in twin else -1 for name in asked]
    out = np.zeros(len(asked), np.int32)
    assert index.find(asked, out) == seats.count(-1)
    assert out.tolist() == seats
