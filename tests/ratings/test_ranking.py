"""Who is ranked, and in what order, on every route."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import placings
from placings.league.running import RunningLeague
from placings.ratings.answers.ranking import default_threshold
from placings.ratings.ratings import snapshot_of
from tests.logs import by_player, log_of, rows_of, season

COLUMNS = ["rank", "player", "status"]


def duel(winner, loser):
    return {winner: 1, loser: 2}


@pytest.fixture(scope="module")
def careers():
    """`old` won everything and left. `new` has just won once. `ana` beats `bo`, who beats `cy`."""
    past = [duel("old", "cy")] * 12 + [duel("gone", "old")]
    lately = [duel("ana", "bo"), duel("bo", "cy"), duel("ana", "cy")] * 18 + [duel("new", "ana")]
    return pl.concat([rows_of(*past), rows_of(*lately, first_day=500)])


def test_the_ranked_come_first_then_the_provisional_then_the_inactive(careers):
    table = placings.Glicko().fit(placings.read(careers)).table()
    assert table[COLUMNS].rows() == [
        (1, "ana", "active"),
        (2, "bo", "active"),
        (3, "cy", "active"),
        (None, "new", "provisional"),
        (None, "old", "inactive"),
        (None, "gone", "inactive"),
    ]
    ratings = dict(table["player", "rating"].rows())
    assert ratings["new"] > ratings["bo"] and ratings["gone"] > ratings["old"] > ratings["bo"]


def test_a_filter_ranks_whomever_it_lets_through(careers):
    ratings = placings.Glicko().fit(placings.read(careers))
    everybody = ratings.table(min_matches=1, active_days=1000)
    assert everybody["rank"].to_list() == [1, 2, 3, 4, 5, 6]
    assert everybody["rating"].is_sorted(descending=True)
    assert ratings.table(min_matches=37)["rank", "player"].rows() == [(1, "ana"), (2, "cy")]
    assert ratings.table(active_days=0)[COLUMNS].rows() == [
        (1, "ana", "active"),
        (None, "new", "provisional"),
    ]


@pytest.mark.parametrize(
    "rules",
    [{}, {"min_matches": 37}, {"min_matches": 1, "inactive_days": 600}, {"max_deviation": 120}],
    ids=str,
)
def test_every_route_gives_the_same_list(careers, rules, cli, tmp_path):
    league = placings.League.init(tmp_path / "a.league", "glicko", rules=rules)
    league.add(careers)
    expected = league.ratings().table()[COLUMNS].rows()
    assert cli("rate", league.path, "--format", "csv").csv()[COLUMNS].rows() == expected
    assert league.ratings().live().table()[COLUMNS].rows() == expected
    with RunningLeague(league.path) as running:
        assert running.ratings().table()[COLUMNS].rows() == expected
    assert cli("site", league.path, "--out", tmp_path / "site").code == 0
    assert pl.read_csv(tmp_path / "site/ratings.csv")[COLUMNS].rows() == expected


def test_a_deviation_is_judged_as_it_has_grown_by_the_day_of_the_list():
    rows = pl.concat([rows_of(*[duel("ana", "bo")] * 9), rows_of(duel("cy", "di"), first_day=300)])
    log, system = placings.read(rows), placings.Glicko(growth=5)
    then = by_player(system.fit(log), "deviation")["ana"]
    today = by_player(system.fit(log, as_of=log.dates()[-1]), "deviation")["ana"]
    for most, status in ((then + today) / 2, "provisional"), (today + 1, "active"):
        ruled = replace(log, about={"rules": {"max_deviation": most}})
        assert by_player(system.fit(ruled), "status")["ana"] == status


def test_most_of_a_young_club_have_a_rank():
    log = placings.read(season(matches=12, teams=2, size=1, pool=6))
    assert placings.Elo().fit(log).table()["rank"].count() >= 4


def test_a_crowd_that_came_once_does_not_lower_the_threshold():
    regulars = [duel("ana", "bo"), duel("bo", "ana")] * 20
    guests = [duel(f"guest{number}", "bo") for number in range(30)]
    table = placings.Elo().fit(log_of(*regulars, *guests)).table()
    assert set(table.drop_nulls("rank")["player"]) == {"ana", "bo"}


def test_a_master_who_was_carried_over_is_ranked_and_leaves_the_club_young():
    log = placings.read(season(matches=12, teams=2, size=1, pool=6))
    initial = pl.DataFrame({"player": ["master"], "rating": [2100], "matches": [300]})
    table = placings.Elo().fit(log, initial=initial).table()
    assert table.row(0) == (1, "master", 2100, None, 300, None, "active")
    assert table["rank"].count() >= 4


def test_starting_ratings_alone_are_a_list():
    initial = pl.DataFrame({"player": ["ana", "bo", "cy"], "rating": [1500, 1600, 1500]})
    table = placings.Elo().live(initial=initial).table()
    assert table["rank", "player"].rows() == [(1, "bo"), (2, "ana"), (2, "cy")]


def slow_threshold(matches):
    def can_be_asked(number):
        most_have_it = 2 * sum(own >= number for own in matches) > len(matches)
        by_regulars = sum(own for own in matches if own >= 3 * number)
        return most_have_it or 2 * by_regulars > sum(matches)

    return max((number for number in range(1, 11) if can_be_asked(number)), default=0)


@given(st.lists(st.integers(0, 45), min_size=1, max_size=30), st.integers(0, 2**32))
def test_the_default_threshold_is_its_twins_and_holds_as_long_as_it_says(matches, seed):
    players = pl.DataFrame({"player": [f"p{n}" for n in range(len(matches))], "rating": 1500})
    snapshot = snapshot_of(placings.Elo().live(initial=players).ratings())
    snapshot.state.pool["matches"] = matches
    threshold = default_threshold(snapshot)
    assert threshold.min_matches == slow_threshold(matches)
    later = Counter(dict(enumerate(matches)))
    later.update(np.random.default_rng(seed).integers(0, 40, threshold.holds_for - 1).tolist())
    assert slow_threshold(list(later.values())) == threshold.min_matches


def test_in_a_context_only_its_own_matches_count(tmp_path):
    clay = rows_of(*[duel("ana", "bo")] * 3, duel("cy", "ana")).with_columns(court=pl.lit("clay"))
    grass = rows_of(*[duel("cy", "di")] * 12, first_day=9).with_columns(court=pl.lit("grass"))
    log = placings.read(pl.concat([clay, grass]), keep=["court"])
    system = "royale:context=court"
    league = placings.League.init(tmp_path / "a.league", system)
    league.add(log)
    table = league.ratings().table(context="clay")
    assert table.drop_nulls("rank")["player"].to_list() == ["ana", "bo"]
    assert set(table.filter(status="provisional")["player"]) == {"cy", "di"}
    placings.build_site(placings.read(tmp_path / "a.league"), tmp_path / "site")
    (path,) = (tmp_path / "site/lists").glob("court-clay-*.csv")
    assert (
        pl.read_csv(path)[COLUMNS].rows() == table.filter(pl.col("player") != "di")[COLUMNS].rows()
    )


def test_the_forgotten_are_rated_and_are_in_no_table():
    rows = season(matches=40, teams=2, size=1, pool=5)
    hidden = rows.with_columns(pl.col("player").replace("p004", "(forgotten 3)"))
    known, ratings = (placings.Glicko().fit(placings.read(each)) for each in (rows, hidden))
    assert ratings.table()["rank"].to_list() == [1, 2, 3, 4]
    for view in "table", "history", "peaks":
        expected = getattr(known, view)().filter(pl.col("player") != "p004")
        found = getattr(ratings, view)()
        assert found["player"].equals(expected["player"])
        assert found["rating"].to_list() == pytest.approx(expected["rating"].to_list())


def test_f1_is_led_by_those_who_race_today(real_log):
    table = placings.Elo().fit(real_log("f1")).table()
    assert table.drop_nulls("rank")["last_played"].dt.year().min() >= 2025
    assert table.drop_nulls("rank")["matches"].min() >= 10
    assert set(table.filter(pl.col("player").is_in(["nico-rosberg", "alain-prost"]))["status"]) == {
        "inactive"
    }
