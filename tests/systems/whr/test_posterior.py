"""The compiled derivatives, against finite differences of the plain twin."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import placings
from placings.engine import engine_of
from placings.engine.rater import Rater
from placings.systems.whr.duels import Duels
from placings.systems.whr.games import Games
from placings.systems.whr.lobbies import Lobbies
from placings.systems.whr.solution import Solution
from placings.systems.whr.timeline import lay_out
from tests.logs import rows_of, season
from tests.systems.whr.twin import Q, Twin

team = st.fixed_dictionaries(
    {"size": st.sampled_from([1, 1, 2]), "rank": st.integers(1, 3), "home": st.integers(0, 1)}
)
match = st.tuples(
    st.lists(team, min_size=2, max_size=4),
    st.permutations("abcdefgh"),
    st.sampled_from([0, 0, 1, 40]),
    st.sampled_from([1.0, 1.0, 0.3, 2.5]),
)


def tidy(matches):
    rows, day = [], 0
    for number, (teams, players, wait, weight) in enumerate(matches):
        day, seats = day + wait, iter(players)
        written = {" ".join(next(seats) for _ in range(each["size"])): each for each in teams}
        homes = {name: each["home"] for name, each in written.items()}
        one = rows_of({name: each["rank"] for name, each in written.items()}, first_day=day)
        home = pl.col("team").replace_strict(homes)
        rows.append(one.with_columns(match=pl.lit(f"m{number}"), weight=weight, home=home))
    return pl.concat(rows)


def posterior_of(rows, twin):
    """The compiled posterior, and for each of its nodes the twin's."""
    engine, log = engine_of(placings.WHR()), placings.read(rows)
    rater = Rater(engine.model, engine.start())
    games = Games.of(log, rater.seat_log(log).columns.seat, log.day, stone=0)
    nodes, names = lay_out(games, len(rater.pool)), log.players["player"].to_list()
    order = [
        twin.nodes.index((names[player], date(1970, 1, 1) + timedelta(day)))
        for player, day in zip(nodes.player[1:], nodes.day[1:], strict=True)
    ]
    return Solution(rater, games, {})._posterior, np.array([0, *order])


def assert_derivatives_agree(rows, twin, point, direction):
    posterior, order = posterior_of(rows, twin)
    gradient, product = np.empty(len(order)), np.empty(len(order))
    at_zero = posterior.weigh(np.zeros(len(order)), gradient)
    gain = posterior.weigh(Q * point[order], gradient) - at_zero
    assert gain == pytest.approx(twin.log_posterior(point) - twin.log_posterior(0 * point))
    np.testing.assert_allclose(gradient, twin.gradient(point)[order] / Q, atol=1e-6, rtol=1e-7)
    posterior.multiply(direction[order], product)
    expected = twin.curvature(point, direction)[order] / Q**2
    np.testing.assert_allclose(product, expected, atol=1e-4, rtol=1e-5)


@settings(max_examples=20)
@given(st.lists(match, min_size=1, max_size=4), st.integers(0, 1000))
def test_gradients_and_hessian_products_agree_with_finite_differences(matches, seed):
    rows = tidy(matches)
    twin = Twin(rows)
    point, direction = np.random.default_rng(seed).normal(size=(2, len(twin.nodes)))
    assert_derivatives_agree(rows, twin, 150 * point, direction)


def test_derivatives_hold_where_a_lobbys_odds_would_overflow():
    rows = rows_of({"a": 1, "b": 2, "c": 2, "d": 4, "e": 5, "f": 6, "g": 7})
    strengths = np.array([150_000, 150_100, 149_800, 17_500, 17_300, 50, 0])
    twin = Twin(rows)
    posterior, order = posterior_of(rows, twin)
    (lobbies,) = posterior._parts
    twin.prior = lambda rating: 0.0
    point, direction = np.append(0.0, strengths), np.random.default_rng(0).normal(size=8)
    gradient, curvature, product = np.zeros((3, 8))
    assert lobbies.weigh(1, Q * point, gradient, curvature) == pytest.approx(
        twin.log_posterior(point)
    )
    lobbies.multiply(1, direction, product)
    assert list(order) == list(range(8))
    np.testing.assert_allclose(gradient, twin.gradient(point) / Q, atol=1e-6)
    np.testing.assert_allclose(product, twin.curvature(point, direction) / Q**2, atol=1e-4)


def test_the_lobby_likelihood_is_the_classic_one_for_two_solo_players():
    rows = season(matches=50, teams=2, size=1, pool=6)
    weight = pl.col("match").str.len_chars() / 2
    log = placings.read(rows.with_columns(home=pl.col("team") == "t0", weight=weight))
    games = Games.of(log, log.player, log.day, stone=0)
    nodes = lay_out(games, 6)
    point, direction = np.random.default_rng(1).normal(size=(2, len(nodes.day)))
    results = []
    for kind in Duels, Lobbies:
        part, out = kind.of(games, nodes.of_row, np.arange(50)), np.zeros((3, len(point)))
        value = part.weigh(50, point, out[0], out[1])
        part.multiply(50, direction, out[2])
        results.append(np.append(out, value))
    np.testing.assert_allclose(*results, atol=1e-11)


def test_the_solution_is_the_twins_peak_and_deviations_come_from_each_players_block():
    rows = season(matches=6, teams=3, pool=6)
    starts = {"p000": (80.0, 60.0), "p003": (-200.0, 300.0)}
    initial = pl.DataFrame(
        {"player": name, "rating": mean + 1000, "deviation": deviation}
        for name, (mean, deviation) in starts.items()
    )
    system = placings.WHR(w2=300, virtual_games=3, offset=1000)
    history = system.fit(placings.read(rows), initial=initial).history()
    twin, point = Twin(rows, 300, 3, starts), np.append(0, history["rating"] - 1000)
    hessian = np.array([twin.curvature(point, axis) for axis in np.eye(len(point))])
    assert np.abs(np.linalg.solve(hessian, twin.gradient(point))).max() < 0.001
    player = history["player"].to_numpy()
    blocks = hessian[1:, 1:] * (player[:, None] == player)
    expected = np.sqrt(np.diag(np.linalg.inv(blocks)))
    np.testing.assert_allclose(history["deviation"], expected, atol=0.01)
