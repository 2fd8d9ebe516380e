import math
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from scipy import stats

import placings
from benchmarks.simulated import chain
from placings.engine.settings import values_of
from placings.ratings.answers.lineups import Lineups
from placings.ratings.ratings import snapshot_of
from tests.logs import by_player, log_of, rows_of, season
from tests.systems import pools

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


def chances_at_a_lead_of_400(earlier_match):
    initial = pl.DataFrame({"player": ["a", "b"], "rating": [1900.0, 1500], "deviation": 1e-3})
    return FIXED.fit(log_of(earlier_match), initial=initial).predict(["a", "b"])


def test_a_lead_of_400_points_is_ten_to_one():
    first, second = chances_at_a_lead_of_400({"x": 1, "y": 2})["win"]
    assert first / second == pytest.approx(10)


def test_where_sides_draw_a_starting_lead_of_400_points_scores_ten_points_in_eleven():
    """That is Elo's expected score. Read as the odds of win against loss, it would give 0.84."""
    win, draw = chances_at_a_lead_of_400({"x": 1, "y": 1})["win", "draw"].row(0)
    assert win + draw / 2 == pytest.approx(10 / 11, abs=0.01)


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


def test_a_newcomer_starts_at_the_mean_of_the_starting_ratings_whatever_their_company():
    initial = pl.DataFrame({"player": ["ace", "b", "c"], "rating": [2400.0, 1800, 1800]})

    def starts(system):
        before = system.before_each_match(log_of({"ace x": 1, "b y": 2, "c": 3}), initial=initial)
        return before.filter(pl.col("player") > "w").sort("player")["rating"].to_list()

    assert starts(placings.Royale()) == pytest.approx([2000, 2000])
    assert starts(placings.Royale(mates=0.5)) == pytest.approx([2000 + 400 / 2, 2000 - 200 / 2])


@pytest.mark.parametrize("kind", [placings.Royale, placings.Hindsight])
def test_the_list_is_centred_and_its_settings_give_it_again(kind):
    log = chain(0).log()
    ratings = kind().fit(log)
    assert ratings.table()["rating"].mean() == pytest.approx(1500, abs=0.5)
    again = ratings.system.fit(log)
    assert by_player(again) == pytest.approx(by_player(ratings), abs=0.01)
    assert again.history()["rating"].to_numpy() == pytest.approx(
        ratings.history()["rating"].to_numpy(), abs=0.01
    )
    assert placings.tune(log, kind()) == ratings.system


def test_a_forecast_does_not_depend_on_those_made_before_it():
    ratings = placings.Royale().fit(chain(0).log())
    lineups = Lineups(snapshot_of(ratings), ["v020", "new"])
    found = lineups.forecast(np.tile([0, 1], (50, 1)), np.ones((50, 2), int))
    assert len(set(found.strength[1::2])) == len(set(found.doubt[1::2])) == 1
    assert found.strength[1] > found.strength[0]  # each version has been better than the last


def test_a_match_of_weight_zero_moves_nobody():
    rows = rows_of({"a": 1, "b": 2}).with_columns(weight=0.0, kills=pl.Series([9, 0]))
    assert len(set(by_player(FIXED.fit(placings.read(rows))).values())) == 1


@pytest.mark.parametrize("seed", range(4))
def test_twenty_matches_give_sane_settings_and_ratings(seed):
    ratings = placings.Royale().fit(placings.read(season(matches=20, seed=seed, stats=True)))
    table = ratings.table().sort("player")
    assert table["deviation"].is_between(20, 300).all()
    assert stats.spearmanr(table["rating"], range(16))[0] > 0.8


@pytest.mark.parametrize("kind", [placings.Royale, placings.Hindsight])
@pytest.mark.parametrize("shape", [(40, 2, 1, 8), (5, 20, 1, 20), (10, 50, 2, 200)], ids=str)
def test_deviations_are_68_percent_bands_from_the_first_matches_on(kind, shape):
    within = []
    for seed in range(12):
        rows = pools.lobbies(*shape, spread=250, seed=seed)
        truth = rows.select(pl.col("player").cast(str), "truth").unique()
        table = kind().fit(placings.read(rows.drop("truth"))).table().join(truth, on="player")
        error = table["rating"] - table["truth"]
        within += ((error - error.mean()).abs() < table["deviation"]).to_list()
    assert 0.60 <= np.mean(within) <= 0.76


def test_a_closed_pool_does_not_drift():
    log = placings.read(lobbies(race, matches=100_000, teams=4, pool=40))
    for matches in 10_000, 100_000:
        assert FIXED.fit(log.between(0, matches)).table()["rating"].mean() == pytest.approx(
            1500, abs=50
        )


def test_pure_luck_gets_chances_near_even():
    log = placings.read(lobbies(race, matches=3000, spread=0))
    loss = placings.compare(log, ["royale"], start=0.5).table()["log_loss"][0]
    assert loss == pytest.approx(math.log(2), abs=0.002)


def test_given_settings_stay_and_update_never_recalibrates():
    log = placings.read(season(matches=200))
    ratings = placings.Royale(drift=77).fit(log.between(0, 100))
    assert ratings.system.drift == 77
    assert ratings.system.deviation != FIXED.deviation
    assert ratings.update(log.between(100, 200)).system == ratings.system


def test_with_nothing_to_calibrate_on_it_uses_its_defaults_and_says_so(caplog):
    log = placings.read(season())
    young = log.between(0, 20)
    assert placings.Royale().before_each_match(young).equals(FIXED.before_each_match(young))
    table = placings.compare(log, [placings.Royale(), FIXED]).table()
    assert table["log_loss"][0] == table["log_loss"][1]
    assert caplog.text.count("default settings") == 1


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
# The log loss of the two systems that this model replaced: royale's, and then hindsight's.
FORMER = {
    "apex_scrims": (0.6701, 0.6702),
    "f1": (0.5548, 0.5565),
    "fortnite_finals": (0.5627, 0.5641),
    "tennis_atp": (0.6023, 0.6029),
    "football": (0.4637, 0.4609),
    "go_pro": (0.6328, 0.6256),
    "cod_cwl": (0.6581, 0.6579),
}


@pytest.mark.parametrize(
    ("system", "column", "each", "on_average"),
    [("royale", 0, 0.003, 0.001), ("hindsight", 1, 0.002, 0)],
)
def test_the_log_loss_on_real_logs(real_log, system, column, each, on_average):
    rises = [
        placings.compare(real_log(name), [system], start=0.5).table()["log_loss"][0]
        - former[column]
        for name, former in FORMER.items()
    ]
    assert max(rises) <= each
    assert np.mean(rises) <= on_average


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
