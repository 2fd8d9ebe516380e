from dataclasses import replace
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings.web.site.tables.lists import past_lists, todays_list


def rating_lists(ratings):
    past = past_lists(ratings)
    return todays_list(ratings, past), past.year_ends


def ruled(log, **rules):
    """`log` as a league with these rules gives it."""
    return replace(log, about={"rules": rules})


def duels(*games):
    rows = [
        {"match": f"g{number}", "time": time, "player": player, "rank": rank}
        for number, (time, *players) in enumerate(games)
        for rank, player in enumerate(players, 1)
    ]
    return placings.read(pl.DataFrame(rows))


@pytest.mark.parametrize("system", [placings.Glicko(growth=5), placings.WHR()], ids=str)
def test_a_year_end_list_is_what_was_known_then(season, system):
    rows = season()
    _, year_ends = rating_lists(system.fit(placings.read(rows)))
    assert [listed.year for listed in year_ends] == [2021, 2022]  # 2023 is not over
    for listed in year_ends:
        known = placings.read(rows.filter(pl.col("time").dt.year() <= listed.year))
        expected = system.fit(known, as_of=f"{listed.year}-12-31").table()
        assert_frame_equal(
            listed.table.select(expected.columns), expected, check_dtypes=False, abs_tol=0.01
        )


def test_hindsights_year_end_lists_are_those_of_a_fit_on_the_day(season):
    log = placings.read(season())
    ratings = placings.Hindsight().fit(log)
    _, year_ends = rating_lists(ratings)
    assert len(year_ends) == 2
    for listed in year_ends:
        expected = ratings.system.fit(log, as_of=f"{listed.year}-12-31").table()
        assert_frame_equal(
            listed.table.select(expected.columns), expected, check_dtypes=False, abs_tol=0.01
        )


def test_change_is_since_the_list_of_thirty_days_before(season):
    log = placings.read(season())
    current, _ = rating_lists(placings.Elo().fit(log))
    assert current.date == date(2023, 4, 16)
    before = placings.Elo().fit(log, as_of="2023-03-17").table()
    both = current.table.join(before, on="player").filter(
        pl.col("matches") > pl.col("matches_right")
    )
    assert both.height > 6
    assert both["change"].to_list() == pytest.approx(both["rating"] - both["rating_right"])


def test_the_rules_decide_who_is_ranked_in_each_list():
    log = duels(
        ("2019-03-01T00:00:00Z", "old", "ana"),
        ("2019-12-31T23:59:00Z", "old", "ana"),
        ("2021-05-01T00:00:00Z", "ana", "bo"),
        ("2021-06-01T00:00:00Z", "ana", "bo"),
        ("2022-05-31T00:00:00Z", "new", "bo"),
    )
    current, year_ends = rating_lists(placings.Glicko().fit(ruled(log, min_matches=2)))
    assert current.table.select("rank", "player", "status", "new").rows() == [
        (1, "ana", "active", False),
        (2, "bo", "active", False),
        (None, "new", "provisional", True),
        (None, "old", "inactive", False),
    ]
    assert current.table["change"].is_null().to_list() == [True, False, True, True]
    listed = {listed.year: listed.table["player"].to_list() for listed in year_ends}
    assert listed == {2019: ["old", "ana"], 2021: ["ana", "bo"]}

    strict = ruled(log, min_matches=0, inactive_days=363)
    ranked = rating_lists(placings.Glicko().fit(strict))[0].ranked
    assert set(ranked["player"]) == {"bo", "new"}
    deviations = dict(current.table.select("player", "deviation").rows())
    sure = ruled(log, min_matches=0, inactive_days=9999, max_deviation=deviations["new"] - 1)
    ranked = rating_lists(placings.Glicko().fit(sure))[0].ranked
    assert {"ana", "bo"} <= set(ranked["player"]) and "new" not in ranked["player"]


def test_as_of_closes_a_year_and_ages_the_list():
    log = duels(("2020-03-01", "ana", "bo"), ("2020-04-01", "ana", "bo"))
    assert rating_lists(placings.Glicko().fit(log))[1] == []
    current, (year_end,) = rating_lists(placings.Glicko().fit(log, as_of="2022-01-01"))
    assert year_end.ranked.height == 2
    assert set(current.table["status"]) == {"inactive"}


@pytest.mark.parametrize("value", [-1, float("nan"), "10", True])
def test_a_bad_rule_is_refused(value, tmp_path):
    with pytest.raises(placings.PlacingsError, match="min_matches"):
        placings.build_site(duels(("2020-03-01", "ana", "bo")), tmp_path, min_matches=value)
