"""The rater's checkpoints. tests/test_every_route.py has its ratings."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings.engine import Engine, engine_of
from placings.engine.rater import Rater
from placings.log.league.rules import Reset
from placings.log.match import match_between
from tests.logs import START, season

ROWS = season(30, pool=40, stats=True).with_columns(
    mode=pl.col("match").str.tail(1), club=(pl.int_range(pl.len()) % 5).replace(0, None)
)
LOG = placings.read(ROWS, keep=["mode", "club"])
LOG = replace(LOG, resets=(Reset("two", START + timedelta(6), 0.3),))
ENGINE = engine_of(placings.Royale(context="mode", group="club"))


def rater():
    return Rater(ENGINE.model, ENGINE.start().with_shown_ratings(), resets=LOG.resets)


def assert_same(state, other):
    assert_frame_equal(state.players, other.players)
    assert_frame_equal(state.offsets.keys, other.offsets.keys)
    for name in "pool", "now", "memory", "shown":
        assert getattr(state, name).tobytes() == getattr(other, name).tobytes(), name
    assert state.offsets.records.tobytes() == other.offsets.records.tobytes()


@pytest.mark.parametrize("cuts", [(5, 9, 12), (5, 14, 30), (20, 25, 30)])
def test_going_back_undoes_matches_newcomers_and_soft_resets(cuts):
    one, (first, second, third) = rater(), cuts
    one.rate(LOG.between(0, first))
    before, batches, checkpoints = one.state(), [], []
    for part in LOG.between(first, second), LOG.between(second, third):
        batches.append(one.seat_log(part))
        checkpoints.append(one.checkpoint(batches[-1]))
        one.apply(batches[-1])
    after = one.state()
    assert after.matches == third
    for checkpoint in reversed(checkpoints):
        one.go_back(checkpoint)
    assert_same(one.state(), before)
    for batch in batches:
        one.apply(batch)
    assert_same(one.state(), after)


def test_logs_and_single_matches_can_take_turns():
    engine = engine_of(placings.Elo(k=32))
    one = Rater(engine.model, engine.start())
    games = pl.DataFrame({"match": [1, 1], "player": [None, "cy"], "rank": [2, 1]})
    one.rate(placings.read(games))
    assert one.add(match_between(["ana", ""], [1, 2]), 1) == {"ana": 16}
    one.rate(placings.read(games.with_columns(player=pl.Series(["bo", "di"]))))
    assert one.add(match_between(["ana", "cy"], [2, 1]), 3) == {"ana": -16, "cy": 16}
    state = one.state()
    assert state.players["player"].to_list() == ["ana", "bo", "cy", "di", None]
    np.testing.assert_array_equal(state.pool["rating"], [1500, 1484, 1532, 1516, 1484])


def test_the_engine_has_the_methods_that_the_docs_list(pytestconfig):
    page = (pytestconfig.rootpath / "docs/architecture.md").read_text()
    table = page.partition("| `Engine` method")[2].partition("\n\n")[0]
    listed = [line.split("`")[1].partition("(")[0] for line in table.splitlines()[2:]]
    assert listed == [
        name for name, value in vars(Engine).items() if name[0] != "_" and callable(value)
    ]
