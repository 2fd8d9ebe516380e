import math
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from scipy import stats

import placings
from placings.engine.settings import values_of
from tests.logs import by_player, log_of, rows_of, season

FIXED = replace(placings.Royale(), **values_of(placings.Royale()))
SCALE = 400 / math.log(10)


def lobbies(noise, matches=1500, teams=8, pool=60, spread=1.0):
    """Steady solo players, one match an hour. Returns the rows, with a `skill` column."""
    chance = np.random.default_rng(3)
    skill = chance.normal(0, spread, pool)
    seated = chance.random((matches, pool)).argsort()[:, :teams]
    performance = skill[seated] + noise(chance, seated.shape)
    match = np.repeat(np.arange(matches), teams)
    return pl.DataFrame(
        {
            "match": match,
            "time": pl.Series(1_700_000_000_000 + match * 3_600_000).cast(pl.Datetime("ms", "UTC")),
            "player": seated.ravel(),
            "rank": (-performance).argsort().argsort().ravel() + 1,
            "skill": skill[seated].ravel(),
        }
    )


def race(chance, shape):
    return chance.gumbel(size=shape)


def test_one_match_is_one_newton_step_on_the_documented_likelihood():
    """The docs' formulas, with derivatives by finite differences."""
    start = {"a": 1620.0, "b": 1480, "c": 1500, "d": 1400, "e": 1555, "f": 1350}
    spread = {"a": 90.0, "b": 200, "c": 120, "d": 60, "e": 150, "f": 100}
    teams = [["a", "b"], ["c"], ["d", "e"], ["f"]]
    system = replace(FIXED, race=0.3)
    strength = np.array([np.mean([start[p] for p in team]) for team in teams])
    strength -= system.short * np.array([0, 1, 0, 1])
    variance = np.array([sum(spread[p] ** 2 for p in team) / len(team) ** 2 for team in teams])
    g = 1 / math.sqrt(1 + 6 * variance.mean() / (math.pi * SCALE) ** 2)

    def likelihood(s):
        def picks(x):
            return sum(x[i] - np.logaddexp.reduce(x[i:]) for i in range(len(x)))

        x = g * s / SCALE
        return system.places * (0.3 * picks(x) + 0.7 * picks(-x[::-1]))

    initial = pl.DataFrame(
        {"player": list(start), "rating": start.values(), "deviation": spread.values()}
    )
    log = log_of({" ".join(team): rank for rank, team in enumerate(teams, 1)})
    found = system.fit(log, initial=initial)
    for index, team in enumerate(teams):
        up, mid, down = (likelihood(strength + h * np.eye(4)[index]) for h in (0.1, 0, -0.1))
        slope, curve = (up - down) / 0.2, (2 * mid - up - down) / 0.01
        for name in team:
            gain = spread[name] ** 2 / len(team) / (1 + variance[index] * curve)
            after = spread[name] ** 2 * (1 - gain * curve / len(team))
            assert by_player(found)[name] == pytest.approx(start[name] + gain * slope, abs=1e-3)
            assert by_player(found, "deviation")[name] == pytest.approx(after**0.5, abs=1e-3)


def test_a_lead_of_400_points_is_ten_to_one():
    initial = pl.DataFrame({"player": ["a", "b"], "rating": [1900.0, 1500], "deviation": 1e-3})
    ratings = FIXED.fit(log_of({"x": 1, "y": 1}), initial=initial)
    first, second = ratings.predict(["a", "b"])["win"]
    assert first / second == pytest.approx(10)


def test_it_learns_whether_places_are_a_race_or_an_elimination():
    def learned(noise):
        return (
            placings.Royale().fit(placings.read(lobbies(noise, pool=400, spread=1.5))).system.race
        )

    assert learned(race) > 0.7
    assert learned(lambda chance, shape: -race(chance, shape)) < 0.3


def test_it_learns_the_side_advantage():
    def with_home(chance, shape):
        return race(chance, shape) + np.array([100 / SCALE, 0])

    rows = lobbies(with_home, matches=8000, teams=2).with_columns(home=1 - pl.int_range(16000) % 2)
    ratings = placings.Royale().fit(placings.read(rows))
    at_home = ratings.predict(["new", "newer"], home=1)["win"][0]
    assert ratings.system.home == pytest.approx(100, abs=30)
    assert at_home > 0.56


@pytest.mark.parametrize("column", ["kills", "damage", "score"])
def test_it_learns_what_a_statistic_tells(column):
    rows = lobbies(race, matches=600, pool=600)
    noise = pl.Series(np.random.default_rng(0).normal(size=rows.height))

    def loss(rows):
        return placings.compare(placings.read(rows), ["royale"], start=0.5).table()["log_loss"][0]

    plain = loss(rows)
    assert loss(rows.with_columns((5 + rows["skill"] + noise / 2).alias(column))) < plain - 0.01
    assert loss(rows.with_columns((5 + noise).alias(column))) < plain + 0.003


def test_the_member_with_more_kills_gains_more_and_gaps_do_no_harm():
    rows = rows_of({"a b": 1, "c d": 2, "e f": 3}).with_columns(
        kills=pl.Series([5, 0, 1, 1, None, 2])
    )
    found = by_player(FIXED.fit(placings.read(rows)))
    assert found["a"] > found["b"]
    assert found["c"] == found["d"] > found["e"] == found["f"]


def test_a_newcomer_starts_near_their_lobby_and_teammates():
    initial = pl.DataFrame({"player": ["ace", "b", "c"], "rating": [2400.0, 1800, 1800]})
    before = FIXED.before_each_match(log_of({"ace x": 1, "b y": 2, "c": 3}), initial=initial)
    start = dict(before["player", "rating"].rows())
    base = 1500 - 150 * 100 / 112
    lobby = base + 0.6 * (2000 - base)
    assert (start["x"], start["y"]) == pytest.approx((lobby + 0.5 * 400, lobby - 0.5 * 200))


def test_a_match_of_weight_zero_moves_nobody():
    rows = rows_of({"a": 1, "b": 2}).with_columns(weight=0.0, kills=pl.Series([9, 0]))
    assert len(set(by_player(FIXED.fit(placings.read(rows))).values())) == 1


@pytest.mark.parametrize("seed", range(4))
def test_twenty_matches_give_sane_settings_and_ratings(seed):
    ratings = placings.Royale().fit(placings.read(season(matches=20, seed=seed, stats=True)))
    table = ratings.table().sort("player")
    # The season's noise makes one unit of skill worth about 300 points.
    error = table["rating"] - table["rating"].mean() - pl.Series(np.linspace(-450, 450, 16))
    assert (error.abs() < 3 * table["deviation"]).all()
    assert table["deviation"].is_between(20, 300).all()
    assert stats.spearmanr(table["rating"], range(16))[0] > 0.8


def test_a_closed_pool_does_not_drift():
    log = placings.read(lobbies(race, matches=100_000, teams=4, pool=40))
    for matches in 10_000, 100_000:
        assert FIXED.fit(log.between(0, matches)).table()["rating"].mean() == pytest.approx(
            1500, abs=50
        )


def test_pure_luck_gets_chances_near_even_without_calibration():
    log = placings.read(lobbies(race, matches=3000, spread=0))
    loss = placings.compare(log, [FIXED], start=0.5).table()["log_loss"][0]
    blunt = placings.compare(log, [replace(FIXED, adapt=0)], start=0.5).table()["log_loss"][0]
    assert math.log(2) < loss < (math.log(2) + blunt) / 2


def test_given_settings_stay_and_update_never_recalibrates():
    log = placings.read(season(matches=200))
    ratings = placings.Royale(drift=77).fit(log.between(0, 100))
    assert ratings.system.drift == 77
    assert ratings.system.deviation != FIXED.deviation
    assert ratings.update(log.between(100, 200)).system == ratings.system


def test_with_nothing_to_calibrate_on_it_uses_its_defaults_and_says_so(caplog):
    log = placings.read(season())
    assert placings.Royale().before_each_match(log).equals(FIXED.before_each_match(log))
    table = placings.compare(log, [placings.Royale(), FIXED]).table()
    assert table["log_loss"][0] == table["log_loss"][1]
    assert caplog.text.count("default settings") == 2


def test_one_mistyped_score_barely_moves_the_others_and_is_named(cases, caplog):
    sound, typo = (placings.read(cases / f"faults/score_{name}.csv") for name in ("ok", "typo"))
    expected = by_player(FIXED.fit(sound))
    assert "typo" not in caplog.text
    found = by_player(FIXED.fit(typo))
    (row,) = (sound.rows["score"] != typo.rows["score"]).arg_true()
    match = typo.table()["match"][row]
    for player in expected.keys() - set(typo.table().filter(match=match)["player"]):
        assert found[player] == pytest.approx(expected[player], abs=20)
    assert f"222 for di in match {match!r} (on 2025-01-09, against ed)" in caplog.text


FLOORS = {
    "apex_scrims": 0.580,
    "f1": 0.720,
    "fortnite_finals": 0.700,
    "tennis_atp": 0.664,
    "football": 0.768,
    "go_pro": 0.636,
}


@pytest.fixture(scope="module")
def backtest(real_log):
    return cache(lambda name: placings.compare(real_log(name), ["royale"], start=0.5))


@pytest.mark.parametrize("name", FLOORS)
def test_real_logs(backtest, name):
    assert backtest(name).table()["pairwise"][0] >= FLOORS[name]


RETIREMENTS = pytest.mark.xfail(
    reason="favourites retire more often than a logistic tail allows", strict=True
)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=RETIREMENTS if name == "f1" else ()) for name in FLOORS]
)
def test_chances_come_true(backtest, name):
    bins = backtest(name).calibration()
    gap = np.average((bins["predicted"] - bins["observed"]).abs(), weights=bins["pairs"])
    assert gap < 0.02
