from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import placings
from benchmarks.simulated import turnover
from placings import Elo, Royale
from placings.engine.calibration import sampling
from placings.engine.calibration.ranges import beyond_ranges
from placings.engine.calibration.trials import Objective, Trial
from placings.engine.settings import values_of
from tests.logs import season
from tests.systems.pools import lobbies


def test_settings_that_only_fit_the_past_are_not_kept():
    """The home side wins in one fifth of the log and loses in the next."""

    def plant(rows, chance):
        home = pl.col("team") == 0
        edge = pl.when(pl.col("match") // 200 % 2 == 0).then(300).otherwise(-300)
        return rows.with_columns(pl.col("truth") + home * edge, home=home)

    log = placings.read(lobbies(1000, plant=plant).drop("truth"))
    only_home = Royale(**{k: v for k, v in values_of(Royale()).items() if k != "home"})
    assert only_home.fit(log.between(0, 200)).system.home > 200
    assert abs(only_home.fit(log).system.home) < 100


def test_settings_leave_their_defaults_gradually():
    def plant(rows, chance):
        home = pl.col("team") == 0
        return rows.with_columns(pl.col("truth") + 250 * home, home=home)

    log = placings.read(lobbies(2000, players=8, plant=plant).drop("truth"))
    only_home = Royale(**{k: v for k, v in values_of(Royale()).items() if k != "home"})
    found = [only_home.fit(log.between(0, stop)).system.home for stop in range(1, 120)]
    assert found[9] == pytest.approx(50, abs=5)
    assert np.abs(np.diff(found)).max() < (250 - 50) / 5
    assert only_home.fit(log).system.home == pytest.approx(250, abs=30)


def test_what_a_log_does_not_show_of_newcomers_stays_at_zero():
    system = Royale().fit(placings.read(turnover(2, 1, 4000, years=10).drop("truth"))).system
    assert (system.growth, system.progress, system.lobby, system.mates) == (0, 0, 0, 0)


def test_a_setting_goes_past_the_end_of_its_range_where_the_log_calls_for_it(caplog):
    def plant(rows, chance):
        return rows.with_columns(
            pl.col("truth") + 900 * (pl.col("team") == 0), home=pl.col("team") == 0
        )

    only_home = Royale(**{k: v for k, v in values_of(Royale()).items() if k != "home"})
    ratings = only_home.fit(placings.read(lobbies(1000, plant=plant).drop("truth")))
    assert ratings.system.home == pytest.approx(900, rel=0.3)  # the range ends at 400
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "at", "steepness", "expected"),
    [
        ("home", 400, 100, 800),  # its range is from −300 to 400
        ("home", -300, 100, -600),
        ("home", 400, 5, 400),
        ("home", 200, 100, 200),
        ("form", 450, 100, 450),  # the end of its range, but a spread
    ],
)
def test_only_a_clear_gain_takes_an_effect_from_the_end_of_its_range(name, at, steepness, expected):
    def loss(system):
        return 1000 + steepness * np.log(getattr(system, name) / (2 * at)) ** 2

    assert getattr(beyond_ranges(Royale(**{name: at}), [name], loss), name) == expected


@pytest.mark.parametrize(("far_floor", "expected"), [(0.3, 350), (0.7, 0), (0.4999, 0)])
def test_a_stage_follows_the_one_before_only_into_a_clearly_deeper_valley(far_floor, expected):
    """The loss has one valley near the default of `home`, and one near the earlier choice."""
    log = placings.read(lobbies(2000).drop("truth"))

    class TwoValleys(Trial):
        def __call__(self, point):
            home = self.settled(point).home / 300
            loss = min(0.5 + home**2, far_floor + (home - 350 / 300) ** 2)
            return np.full(len(log), loss), np.full(2 * len(log), home)

    trial = TwoValleys(None, Royale(home=320), ["home"], SimpleNamespace(log=log))
    chosen = Objective(trial, np.ones(len(log)), Royale(), executor=None).best()
    assert chosen.home == pytest.approx(expected, abs=5)


def test_thinning_keeps_whole_careers_and_the_share_of_newcomers(monkeypatch):
    monkeypatch.setattr(sampling, "BUDGET", 20_000)
    log = placings.read(turnover(400, 1, 40, years=8, players=1500).drop("truth"))
    first, share = sampling.plan(log)
    sample = sampling.thinned(log, sampling.chosen_teams(log, share))
    assert (first, len(sample)) == (0, 40)
    assert sample.largest[0] < 120
    careers = [dict(each.table()["player"].value_counts().rows()) for each in (log, sample)]
    assert careers[1].items() <= careers[0].items()
    newcomers = [each.players.height / len(each.player) for each in (log, sample)]
    assert newcomers[1] == pytest.approx(newcomers[0], rel=0.15)


@pytest.mark.parametrize("system", ["royale", "hindsight", "whr", "trueskill"])
@pytest.mark.parametrize("teams", [2, 200])
@pytest.mark.slow
def test_a_sample_does_no_harm(monkeypatch, system, teams):
    monkeypatch.setattr(sampling, "BUDGET", 3_000)
    rows = turnover(teams, 1, 16_000 // teams, years=6, players=300, spread=300)
    log, kind = (
        placings.read(rows.drop("truth")),
        type(placings.tune(placings.read(season(2)), system)),
    )
    comparison = placings.compare(log, [kind(), kind(**values_of(kind()))], tune=True)
    loss = dict(comparison.table()["system", "log_loss"].rows())
    tuned, default = (loss[label] for label in comparison.systems)
    assert tuned < default + 0.004
    first, share = sampling.plan(log.between(0, len(log) // 2))
    assert first or share < 1


def test_equal_systems_are_tuned_alike():
    log = placings.read(season(matches=200))
    tuned = placings.tune(log, Elo(start=1000))
    assert tuned.k != 10
    assert placings.tune(log, replace(Elo(), start=1000)) == tuned
    assert placings.tune(log, replace(Elo(k=7), start=1000)).k == 7


def test_a_system_below_chance_is_not_called_best():
    rows = lobbies(200).with_columns(backwards=-pl.col("truth"))
    comparison = placings.compare(placings.read(rows), ["column:name=backwards"])
    assert comparison.table()["verdict"][0] == "not above chance"
    assert "best" not in comparison.verdict()


def test_large_real_lobbies(real_log):
    table = placings.compare(real_log("codeforces"), ["royale"], start=0.5).table()
    assert np.round(table["pairwise"][0], 4) >= 0.73
