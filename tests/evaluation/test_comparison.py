import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import optimize, stats

import placings
from placings.evaluation.intervals import estimate, holm, p_values_in_order
from tests.logs import log_of, season


@pytest.fixture(scope="module")
def log():
    return placings.read(season(matches=301, pool=24))


def test_start_scores_from_the_floor_of_its_share(log):
    comparison = placings.compare(log, ["elo"], start=0.5)
    assert comparison.per_match()["match"][0] == "m150"
    assert comparison.table()["matches"].to_list() == [151, 151]
    whole = placings.compare(log, ["elo"]).per_match()
    assert_frame_equal(
        comparison.per_match(), whole.group_by("system", maintain_order=True).tail(151)
    )


def test_the_verdict_tells_real_differences_from_noise(log):
    comparison = placings.compare(log, ["trueskill", "trueskill", "elo:k=0"])
    assert comparison.table()["system", "verdict"].rows() == [
        ("trueskill", "best"),
        ("trueskill (2)", "too close to call"),
        ("elo:k=0", "really worse"),
        ("chance", "really worse"),
    ]
    assert "lead over elo:k=0 is real" in comparison.verdict()
    assert "no better than chance" in placings.compare(log, ["elo:k=0"]).verdict()


def test_a_small_steady_gap_is_not_called_real_above_a_wide_noisy_one():
    wobble = np.array([1, -1, 1, -1, 1, -1, 0])
    gaps = [-0.01 + 0.001 * wobble, -0.02 + 0.1 * wobble, -0.3 + 0.001 * wobble]
    steady, noisy, far = (stats.ttest_1samp(gap, 0).pvalue for gap in gaps)
    assert far < steady < 0.001 < 0.5 < noisy
    found = p_values_in_order([estimate(gap, np.ones(7)) for gap in gaps])
    assert found == pytest.approx([noisy, noisy, 3 * far])


@pytest.mark.parametrize("matches", [30, 45, 60, 90, 120])
def test_no_system_is_really_worse_above_one_that_is_too_close_to_call(matches, pytestconfig):
    demo = placings.read(pytestconfig.rootpath / "examples/season.csv").between(0, matches)
    table = placings.compare(demo, start=0.5).table()
    verdicts = table.sort("pairwise", descending=True)["verdict"].to_list()
    assert verdicts == sorted(verdicts, key=["best", "too close to call", "really worse"].index)


def test_intervals_cover_the_truth_about_95_times_in_100():
    samples = np.random.default_rng(0).normal(size=(2000, 200))
    means = [estimate(sample, np.ones(200)) for sample in samples]
    assert np.mean([abs(mean.mean) < mean.margin for mean in means]) == pytest.approx(
        0.95, abs=0.02
    )


def test_a_short_paired_test_is_students():
    a, b = np.random.default_rng(1).normal(size=(2, 7))
    gap = estimate(a, np.ones(7)).less(estimate(b, np.ones(7)))
    assert gap.p_value == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize("cohort", ["best", "frequent"])
def test_a_cohort_averages_its_players_first_matches(log, cohort):
    cohorts = placings.Cohorts(best_players=3, best_matches=5, frequent_matches=99)
    table, first = placings.Elo().fit(log).table(), 5 if cohort == "best" else 99
    members = table.filter(pl.col("matches") > first)[: 3 if cohort == "best" else None]
    assert 0 < members.height < table.height
    scores = placings.compare(log, ["elo"]).per_match().filter(system="elo")
    played = log.table().join(members, on="player", how="semi", maintain_order="left")
    played = played.group_by("player").head(first).join(scores, on="match")
    comparison = placings.compare(log, ["elo"], cohort=cohort, cohorts=cohorts)
    assert comparison.table()["mae"][0] == pytest.approx(played["mae"].mean())
    curve = comparison.curves().filter(cohort=cohort, system="elo")
    assert curve["step"].to_list() == list(range(1, first + 1))
    assert curve["mae"].mean() == pytest.approx(played["mae"].mean())


def test_curves_give_the_share_of_new_players():
    log = log_of({"a": 1, "b": 2}, {"a": 1, "c": 2}, {"b": 1, "c": 2})
    curve = placings.compare(log, ["elo"]).curves().filter(system="elo")
    assert curve["step", "new_players"].rows() == [(1, 1.0), (2, 0.5), (3, 0.0)]


def test_calibration_counts_each_pair_from_both_sides():
    log = log_of({"a": 1, "b": 2}, {"a": 2, "b": 1})
    table = placings.compare(log, ["elo:k=400"], start=0.5).calibration()
    chance = 1 / (1 + np.exp(-1))
    assert table["predicted"].to_list() == pytest.approx([1 - chance, chance])
    assert table["observed", "pairs"].rows() == [(1, 1), (0, 1)]


def test_the_seed_alone_decides_ties(log):
    def scores(**options):
        return placings.compare(log, ["previous-rank"], **options).table()

    assert_frame_equal(scores(seed=1, threads=1), scores(seed=1, threads=2), check_exact=True)
    assert scores(seed=1)["mae"][0] != scores(seed=2)["mae"][0]


def test_tuning_finds_what_a_general_optimiser_finds():
    log = placings.read(season(matches=2000, teams=2, size=1, ties=False))

    def loss(system):
        return placings.compare(log, [system]).table()["log_loss"][0]

    def at(x):
        return loss(placings.Elo(k=np.exp(x[0]), sharpness=np.exp(x[1])))

    best = optimize.minimize(at, [3, 0], method="BFGS", tol=1e-4)
    assert loss(placings.tune(log, "elo")) == pytest.approx(best.fun, abs=2e-4)


def test_tuning_keeps_what_was_given_and_sees_only_the_earlier_matches(log):
    tuned = placings.compare(log, ["trueskill:tau=0.5"], tune=True).systems["trueskill:tau=0.5"]
    assert tuned.tau == 0.5
    assert tuned.beta != placings.TrueSkill().beta
    assert tuned == placings.tune(log.between(0, 150), placings.TrueSkill(tau=0.5), threads=1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"start": 1}, "below 1"),
        ({"start": float("nan")}, "below 1"),
        ({"start": 0, "tune": True}, "before the scored"),
        ({"cohort": "worst"}, "one of all"),
        ({"cohort": "frequent", "cohorts": placings.Cohorts(frequent_matches=999)}, "is empty"),
        ({"ndcg": "top0"}, "NDCG"),
        ({"ndcg": 10}, "NDCG"),
    ],
)
def test_bad_options_are_refused(log, options, words):
    with pytest.raises(placings.PlacingsError, match=words):
        placings.compare(log, ["elo"], **options).table()


def test_a_bare_compare_leaves_whr_out_of_a_huge_log_and_says_so(log, monkeypatch, caplog):
    monkeypatch.setattr("placings.evaluation.backtest._OFFLINE_ROWS", len(log.player) - 1)
    assert "whr" not in placings.compare(log).systems
    assert "whr is left out" in caplog.text
    assert "whr" in placings.compare(log, ["whr"]).systems


def test_a_column_that_runs_the_wrong_way_is_called_worse_than_chance():
    rows = season().with_columns(mmr=-pl.col("player").str.slice(1).cast(int))
    verdict = placings.compare(placings.read(rows, keep=["mmr"]), "column:name=mmr").verdict()
    assert "worse than chance" in verdict


def test_nobody_predicts_best_on_one_match(log):
    assert "predicts best" not in placings.compare(log.between(0, 1), ["elo", "glicko"]).verdict()


@pytest.mark.parametrize("number", [0, -1, 2.5])
def test_bins_and_points_are_whole_numbers(log, number):
    comparison = placings.compare(log, ["elo"])
    for method in (comparison.calibration, comparison.curves):
        with pytest.raises(placings.PlacingsError, match="whole number"):
            method(number)


def test_the_verdict_says_when_log_loss_prefers_another_system():
    log = placings.read(season(ties=False))
    timid, sound = "trueskill:sharpness=0.01", "trueskill"
    assert "log loss, which judges chances, trueskill is" in (
        placings.compare(log, [timid, sound]).verdict()
    )
    assert "log loss" not in placings.compare(log, [sound, timid]).verdict()


def test_tuning_keeps_the_defaults_where_there_is_nothing_to_learn(log):
    assert placings.tune(log, "elo") != placings.Elo()
    assert placings.tune(log_of({"ana": 1, "bo": 2}), "elo") == placings.Elo()
