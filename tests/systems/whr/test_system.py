import json
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.optimize import brentq

import placings
from placings import WHR
from placings.ratings.ratings import snapshot_of
from placings.systems.whr import engine, posterior
from placings.systems.whr.solver import Effort
from tests.logs import START, by_player, log_of, rows_of, season
from tests.systems.whr.twin import Q


def assert_close(left, right):
    assert_frame_equal(left, right, abs_tol=0.001, rel_tol=0)


def duels(matches=300, **options):
    return season(matches, teams=2, size=1, pool=10, **options)


@pytest.mark.parametrize("name", ["games.csv", "four_players.csv"])
def test_known_cases(cases, name):
    expected = json.loads((cases / "expected.json").read_text())[name]["whr:w2=19.3"]
    history = WHR().fit(placings.read(cases / name)).history()
    dated = history.with_columns(pl.col("time").dt.strftime("%Y-%m-%d"))
    assert_close(dated, pl.DataFrame(expected))


def test_it_agrees_with_the_whr_package():
    whr = pytest.importorskip("whr")
    rows, peer = duels(), whr.Base(config={"w2": 100})
    for a, b in zip(rows[::2].to_dicts(), rows[1::2].to_dicts(), strict=True):
        winner = "BDW"[1 + np.sign(a["rank"] - b["rank"])]
        peer.create_game(a["player"], b["player"], winner, (a["time"] - START).days)
    peer.iterate(2000)
    history = WHR(w2=100).fit(placings.read(rows)).history()
    names = history["player"].unique(maintain_order=True)
    expected = [day[1] for name in names for day in peer.ratings_for_player(name)]
    assert history["rating"].to_list() == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", ["go_pro", "f1"])
@pytest.mark.parametrize("tolerance", [1, 0.001])
def test_ratings_are_within_the_tolerance_of_the_optimum(real_log, name, tolerance):
    near, exact = (WHR(tolerance=each).fit(real_log(name)).history() for each in (tolerance, 1e-7))
    assert (near["rating"] - exact["rating"]).abs().max() < tolerance


def test_it_raises_if_it_does_not_converge(monkeypatch):
    monkeypatch.setattr(engine, "Effort", lambda tolerance: Effort(tolerance, steps=2))
    with pytest.raises(placings.PlacingsError, match="did not converge"):
        WHR().fit(placings.read(duels()))


def test_with_no_drift_each_player_has_one_rating():
    rows = duels()
    still = WHR(w2=0).fit(placings.read(rows)).table()
    one_day = WHR().fit(placings.read(rows.with_columns(time=START))).table()
    assert_close(still.drop("last_played"), one_day.drop("last_played"))


@pytest.mark.parametrize("match", [{"a": 1, "b": 2}, {"a b": 1, "c": 2, "d": 2}])
def test_a_weight_of_three_is_three_matches(match):
    once = rows_of(match)
    thrice = pl.concat([once.with_columns(match=pl.lit(name)) for name in "xyz"])
    heavy, repeated = (WHR().fit(placings.read(x)) for x in (once.with_columns(weight=3), thrice))
    assert_close(heavy.history(), repeated.history())


def test_the_side_advantage_is_found_and_used(caplog):
    rows = rows_of(*[{"ana": 1 + (day % 4 == 0), "bo": 1 + (day % 4 > 0)} for day in range(400)])
    swapped = pl.col("player").replace({"ana": "bo", "bo": "ana"})
    rows = rows.with_columns(home=pl.col("player") == "ana")
    other_way = rows.with_columns(swapped, match=pl.col("match") + "b")
    ratings = WHR().fit(placings.read(pl.concat([rows, other_way])))
    # Where the home sides' 600 wins in 800 pull as hard as the prior of 0 ± 200.
    peak = brentq(lambda x: Q * (600 - 800 / (1 + 10 ** (-x / 400))) - x / 200**2, 0, 400)
    assert f"side advantage at {peak:+.1f} points" in caplog.text
    assert ratings.predict(["ana", "bo"], home=2)["win"][1] == pytest.approx(0.75, abs=0.01)
    assert ratings.predict(["ana", "bo"])["win"][1] == pytest.approx(0.5)


def test_a_home_side_that_always_loses_leaves_everything_finite():
    rows = rows_of(*[{f"host{game % 3}": 2, f"guest{game % 4}": 1} for game in range(20)])
    ratings = WHR().fit(placings.read(rows.with_columns(home=pl.col("rank") - 1)))
    assert ratings.table()["rating"].abs().max() < 400
    assert 0.01 < ratings.predict(["new", "newer"], home=1)["win"][0] < 0.3


def test_a_lobby_that_always_ends_the_same_way_converges():
    order = {f"p{place:03}": place for place in range(1, 201)}
    table = WHR().fit(log_of(*[order] * 200)).table()
    assert table["player"].to_list() == list(order)


def test_pools_that_never_meet_are_rated_and_noted(caplog):
    apart = [{"a": 1, "b": 2}, {"x": 1, "y": 2}, {"c": 1, "b": 1}]
    assert WHR().fit(log_of(*apart)).table()["rating"].is_finite().sum() == 5
    assert "2 pools that never meet" in caplog.text
    assert "3 players, such as 'a'; the next has 2, such as 'x'" in caplog.text
    linked = rows_of(*apart, {"y c": 1, "z": 2})
    for weight in 0, 1:
        caplog.clear()
        weights = pl.when(match="m3").then(weight).otherwise(1)
        WHR().fit(placings.read(linked.with_columns(weight=weights)))
        assert ("pools" in caplog.text) == (weight == 0)


def test_as_of_widens_deviations_by_whole_idle_days():
    rows = rows_of({"a": 1, "b": 2}, {"a": 1, "c": 2})
    log = placings.read(rows.with_columns(pl.col("time") + timedelta(hours=20)))
    now, later = (by_player(WHR().fit(log, as_of=x), "deviation") for x in (None, "2025-04-11"))
    idle = {"a": 99, "b": 100, "c": 99}
    assert later == pytest.approx({x: (now[x] ** 2 + 19.3 * idle[x]) ** 0.5 for x in idle})


def test_chances_are_the_logistic_shrunk_by_glickos_g():
    ratings = WHR().fit(placings.read(rows_of({"a": 1, "b": 2}).with_columns(weight=4)))
    (_, _, a, deviation, *_), (_, _, b, *_) = ratings.table().rows()
    g = (1 + 3 * Q**2 * 2 * deviation**2 / np.pi**2) ** -0.5
    expected = 1 / (1 + 10 ** (g * (b - a) / 400))
    assert ratings.predict(["a", "b"])["win"][0] == pytest.approx(expected, abs=1e-6)


def test_update_takes_older_matches_new_players_and_anonymous_ones(tmp_path):
    anonymous = pl.col("player").replace("p007", None)
    rows = season(matches=80, pool=40).with_columns(anonymous, home=pl.col("team") == "t0")
    log = placings.read(rows)
    WHR().fit(log.between(40, 45)).update(log.between(45, 80)).save(tmp_path / "ratings")
    updated, whole = placings.load(tmp_path / "ratings").update(log.between(0, 40)), WHR().fit(log)
    assert_close(updated.table(), whole.table())
    assert_close(updated.history(), whole.history())


def test_update_starts_from_the_last_solution(monkeypatch):
    log, points = placings.read(duels()), []
    first, weigh = WHR().fit(log.between(0, 299)), posterior.Posterior.weigh

    def watched(self, rating, gradient):
        points.append(rating.copy())
        return weigh(self, rating, gradient)

    monkeypatch.setattr(posterior.Posterior, "weigh", watched)
    first.update(log.between(299, 300))
    solved = snapshot_of(first).state.extra["node_rating"]
    np.testing.assert_array_equal(points[0][: len(solved)], solved)


def test_starting_ratings_far_from_the_newcomers_get_a_note(caplog):
    initial = pl.DataFrame({"player": ["a", "b"], "rating": [1900, 2100]})
    WHR(offset=1900).fit(log_of({"a": 1, "b": 2}), initial=initial)
    assert "offset" not in caplog.text
    WHR(offset=0).fit(log_of({"a": 1, "b": 2}), initial=initial)
    assert "set `offset`" in caplog.text


def refitted(log, match):
    """The ratings of a match's players, from a whole fit of the matches before it."""
    known = by_player(WHR().fit(log.between(0, match)))
    return [known.get(name, 0.0) for name in log.between(match, match + 1).table()["player"]]


@pytest.mark.parametrize(("teams", "size"), [(2, 1), (4, 2)])
def test_a_backtest_is_exact_at_first_and_stays_near_a_refit(teams, size):
    log = placings.read(season(400, teams, size, pool=24))
    before = WHR().before_each_match(log).partition_by("match", maintain_order=True)
    for match in 1, 2, 9, 24:
        assert before[match]["rating"].to_list() == pytest.approx(refitted(log, match), abs=0.001)
    errors = [
        before[match]["rating"] - pl.Series(refitted(log, match)) for match in range(200, 400, 7)
    ]
    assert np.sqrt((pl.concat(errors) ** 2).mean()) < 10


def test_a_backtest_sees_no_later_match_even_on_the_same_day():
    lobby = rows_of({"p001 p002": 1, "p003": 2, "new": 3}, first_day=500).with_columns(home=1)
    rows = duels(600).with_columns(pl.col("time").dt.truncate("1mo"), home=0)
    log = placings.read(pl.concat([rows, lobby.with_columns(match=pl.lit("last"))]))
    whole = WHR().before_each_match(log)
    for stop in 150, 333, 600:
        early = WHR().before_each_match(log.between(0, stop))
        assert_frame_equal(early, whole[: early.height], check_exact=True)
