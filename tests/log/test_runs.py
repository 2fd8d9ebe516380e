"""The quick ways through a long log, each beside a slow and obvious one."""

from contextlib import contextmanager
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from placings.log import runs
from placings.log.build import build_log
from placings.log.encoded import Encoded, Encoder
from placings.log.places import places
from placings.log.sorting import group_rows


@contextmanager
def as_if_long():
    """Make a few rows take several steps, on three cores."""
    with patch.multiple(runs, STEP=3, _STEPS_A_CORE=1, WORTH_COMPILING=1, cores=lambda: 3):
        yield


def matches_of(cell):
    """Either games of two, or matches of any size."""
    games, lobbies = st.lists(cell, min_size=2, max_size=2), st.lists(cell, min_size=1, max_size=6)
    return st.lists(games, min_size=1) | st.lists(lobbies, min_size=1)


def shuffled_rows(matches, random):
    rows = [(number, cell) for number, match in enumerate(matches) for cell in match]
    if random.random() < 0.5:
        random.shuffle(rows)
    return rows, group_rows(np.array([number for number, _ in rows], np.int32), len(matches))


@pytest.mark.parametrize("dtype", [bool, np.int32, np.float64])
@given(st.lists(st.integers(-5, 4)))
def test_take_is_indexing(dtype, indices):
    values, indices = np.array([3, 0, -1, 7, 0]).astype(dtype), np.array(indices, np.int32)
    with as_if_long():
        taken = runs.take(values, indices)
    assert taken.dtype == dtype and taken.tolist() == values[indices].tolist()


@given(matches_of(st.sampled_from([0, 1, 2, 2**31 - 1])), st.randoms())
def test_each_match_is_sorted_and_equal_keys_keep_their_order(matches, random):
    rows, grouped = shuffled_rows(matches, random)
    with as_if_long():
        grouped.sort(np.array([key for _, key in rows], np.int32))
    assert grouped.rows.tolist() == sorted(range(len(rows)), key=rows.__getitem__)


@given(matches_of(st.sampled_from(["a", "b", "c", None])), st.randoms())
def test_rows_are_alike_within_a_match_unless_null(matches, random):
    rows, grouped = shuffled_rows(matches, random)
    with as_if_long():
        alike = grouped.alike(Encoded.of(pl.Series([cell for _, cell in rows], dtype=pl.String)))
    assert alike.first.tolist() == [rows.index(r) if r[1] else at for at, r in enumerate(rows)]
    assert alike.kinds.tolist() == [len(set(m) - {None}) + m.count(None) for m in matches]


@given(matches_of(st.integers(1, 3)))
def test_places_are_mean_ranks(matches):
    start = runs.run_starts([len(match) for match in matches])
    with as_if_long():
        finish, place = places(start, np.concatenate(matches).astype(float))
    for match, (first, last) in zip(matches, pairwise(start), strict=True):
        assert finish[first:last].tolist() == np.argsort(match, kind="stable").tolist()
        assert place[first:last].tolist() == rankdata(match).tolist()


@given(
    st.sampled_from(["", "account.", "é"]),
    st.sets(st.sampled_from(["", "abcdefgh"]).flatmap(lambda s: st.text("aéè ").map(s.__add__))),
)
def test_many_names_are_sorted_like_a_few(start, ends):
    names = [start + end for end in ends]
    players = pl.Series([None, *names], dtype=pl.String)
    with patch("placings.log.build._MANY_NAMES", 1):
        log = build_log(pl.DataFrame({"match": "1", "player": players, "rank": 1.0}))
    assert log.players["player"].to_list() == [*sorted(names), None]


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1), min_size=1), st.integers(0, 30))
def test_a_wrong_guess_at_the_rows_changes_nothing(batches, expected_rows):
    encoder = Encoder(expected_rows)
    for batch in batches:
        encoder.add(pl.Series(batch))
    assert encoder.finish().series().to_list() == [cell for batch in batches for cell in batch]


def test_a_value_is_unused_once_its_rows_are_gone():
    whole = Encoded.of(pl.Series(["a", "b", "a"]))
    for rows in slice(1), np.array([0, 2]), np.array([True, False, True]):
        part = whole[rows]
        for column in part, part.distinct(), Encoded.stack([part, part]):
            assert column.used().values.to_list() == ["a"]
