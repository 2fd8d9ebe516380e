"""Peaks, which are leads over the best of their day.

The system `column` rates each player by a column of the log, so a test can choose every rating.
"""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import placings
from placings.ratings.answers.peaks import standard_of
from placings.systems.registry import parse_system
from tests.logs import log_of


def rated(months):
    """`months` has the players' ratings for a match every 30 days."""
    rows = [
        (str(number), date(2000, 1, 1) + timedelta(days=30 * number), player, rank, float(rating))
        for number, ratings in enumerate(months)
        for rank, (player, rating) in enumerate(ratings.items(), 1)
    ]
    frame = pl.DataFrame(rows, ["match", "time", "player", "rank", "mmr"], orient="row")
    return parse_system("column:name=mmr").fit(placings.read(frame))


def era(name, level, lead):
    """Three years of five players, whose mean is `level`, and whose best has `lead` over it."""
    others = {f"{name} {number}": level - lead / 4 for number in range(4)}
    return [{name: level + lead, **others}] * 36


def test_in_a_short_log_a_peak_is_the_highest_rating_from_the_tenth_match_on(caplog):
    ana = [2000, *[1400] * 8, 1500, 1600, 1500]
    peaks = rated([{"ana": rating, "bo": 1500} for rating in ana]).peaks()
    assert peaks.columns == ["rank", "player", "rating", "time", "lead"]
    assert peaks["rank", "player", "rating"].rows() == [(1, "ana", 1600), (2, "bo", 1500)]
    assert peaks["lead"].to_list() == [100, 0]
    assert "too short to have eras" in caplog.text


@pytest.mark.parametrize("drift", [-10, 0, 10])
def test_a_steady_drift_of_the_level_changes_no_lead(drift, caplog):
    def month(number):
        ratings = {"ana": 100 if number == 30 else 0, "bo": 80 if number == 90 else 0, "cy": 0}
        return {player: 1500 + rating + drift * number for player, rating in ratings.items()}

    months = [month(number) for number in range(130)]
    leads = dict(rated(months).peaks()["player", "lead"].rows())
    assert leads == pytest.approx({"ana": 100 * 2 / 3, "bo": 80 * 2 / 3, "cy": 0}, abs=1e-6)
    assert "lead` over the 10 best of that year" in caplog.text


def test_the_best_of_an_era_is_given_todays_rating_for_the_same_lead():
    months = era("old", 3000, 100) + [{}] * 24 + era("new", 1000, 200)
    peaks = rated(months).peaks()
    assert peaks["player"][:2].to_list() == ["new", "old"]
    assert peaks["rating"][:2].to_list() == pytest.approx([1200, 1100])


def test_small_and_large_fields_of_the_same_skills_have_the_same_standard():
    """The plain mean of the ten best would be 1.8 deviations lower in the small field."""
    chance, years = np.random.default_rng(0), 400
    sizes = np.resize([15, 200], years)
    history = pl.DataFrame(
        {
            "player": np.arange(sizes.sum()),
            "day": np.repeat(np.arange(years) * 1000.0, sizes),
            "rating": chance.normal(size=sizes.sum()),
            "matches": 10,
        }
    )
    standard = standard_of(history, log_of({"ana": 1, "bo": 2}))
    small = standard.days % 2000 == 0
    # By tables of normal order statistics, the ten best of 200 average 2.04 deviations.
    for field in small, ~small:
        assert standard.levels[field].mean() == pytest.approx(2.04, abs=0.12)


def test_nobody_has_a_peak_while_provisional(caplog):
    ratings = rated([{"ana": 1600, "bo": 1400}] * 3)
    assert ratings.peaks().is_empty() and "no peaks yet" in caplog.text
    assert ratings.peaks(min_matches=1)["lead"].to_list() == [100, -100]


@pytest.mark.parametrize("system", ["hindsight", "royale", "whr"])
def test_real_peaks_favour_neither_a_late_era_nor_a_small_field(real_log, system):
    drivers = parse_system(system).fit(real_log("f1")).peaks()["player"].to_list()
    above_bottas = drivers[: drivers.index("valtteri-bottas")]
    assert {"juan-manuel-fangio", "ayrton-senna", "alain-prost"} <= set(above_bottas)
    teams = parse_system(system).fit(real_log("football")).peaks()["player"].to_list()
    assert "Brazil" in teams[:5] and teams.index("Hungary") < teams.index("England")
