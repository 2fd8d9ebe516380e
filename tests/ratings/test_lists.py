"""Active players, starting ratings and repeated matches."""

import math

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from tests.logs import by_player, log_of, rows_of, season


def test_those_who_stopped_are_marked_or_left_out(cli, tmp_path):
    rows = pl.concat([rows_of({"old": 1, "bo": 2}), rows_of({"bo": 1, "cy": 2}, first_day=400)])
    rows.write_csv(path := tmp_path / "log.csv")
    lines = cli("rate", path).out.splitlines()
    assert [line.split()[0] for line in lines if line.endswith("inactive")] == ["old"]
    assert cli("rate", path, "--format", "csv").csv()["status"][-1] == "inactive"
    for days, expected in (399, {"bo", "cy"}), (400, {"old", "bo", "cy"}):
        assert (
            set(cli("rate", path, "--active-days", days, "--format", "csv").csv()["player"])
            == expected
        )
    with pytest.raises(placings.PlacingsError, match="no times"):
        placings.Elo().fit(placings.read(rows.drop("time"))).table(active_days=30)


@pytest.mark.parametrize("system", [placings.Elo(), placings.WHR(tolerance=1e-6)], ids=str)
@pytest.mark.parametrize("dropped", [[], ["time"]])
def test_update_skips_the_matches_that_it_has(system, dropped, caplog):
    log = placings.read(season().drop(dropped))
    again = system.fit(log.between(0, 40)).update(log.between(30, 60))
    assert_frame_equal(again.table(), system.fit(log).table())
    assert "Skipped 10 matches" in caplog.text


def test_a_rematch_with_neither_id_nor_time_counts():
    game = placings.read(pl.DataFrame({"winner": ["ana"], "loser": ["bo"]}))
    assert by_player(placings.Elo().fit(game).update(game), "matches") == {"ana": 2, "bo": 2}


def test_a_starting_rating_under_a_near_name_gets_a_note(cases, caplog):
    placings.Elo().fit(log_of({"ana": 1, "bo": 2}), initial=cases / "faults/initial_case.csv")
    assert "'Ana' (the log has 'ana')" in caplog.text


@pytest.mark.parametrize(
    ("system", "rating", "mixed"),
    [
        (placings.TrueSkill(), 1500, True),
        (placings.TrueSkill(), 40, False),
        (placings.Elo(), 25, True),
        (placings.Royale(), 25, True),
        (placings.Elo(), 2100, False),
    ],
)
def test_starting_ratings_on_another_scale_get_a_note(system, rating, mixed, caplog):
    system.live(initial=pl.DataFrame({"player": ["ana"], "rating": [rating]}))
    assert ("two scales" in caplog.text) == mixed


@pytest.mark.parametrize(
    ("kind", "level", "entry"),
    [
        (placings.WHR, 2000, 2000),
        (placings.WHR, 300, 0),  # as in a list that whr has made
        (placings.Elo, 2600, 2600),
        (placings.Elo, 600, 600),
        (placings.Elo, 2000, 1500),
        (placings.Glicko, 2800, 2800),
        (placings.Glicko2, 2800, 2800),
    ],
)
def test_newcomers_start_among_starting_ratings_that_are_far_from_the_default(
    kind, level, entry, caplog
):
    initial = pl.DataFrame({"player": ["ana", "bo"], "rating": [level - 100, level + 100]})
    log = log_of({"cy": 1, "di": 1})
    assert by_player(kind().fit(log, initial=initial)) == pytest.approx(
        {"ana": level - 100, "bo": level + 100, "cy": entry, "di": entry}
    )
    assert kind().before_each_match(log, initial=initial)["rating"].to_list() == [entry] * 2
    assert (f"Newcomers start at {level}" in caplog.text) == (entry == level)
    assert "two scales" not in caplog.text


def test_live_ratings_start_newcomers_among_the_starting_ratings_too():
    live = placings.Elo().live(initial=pl.DataFrame({"player": ["ana"], "rating": [2600]}))
    assert live.add(["ana", "bo"], [2, 1]) == {"ana": -5, "bo": 5}


def test_a_time_zone_decides_the_days_of_ratings_and_is_saved(tmp_path):
    evening = {
        "winner": "ana",
        "loser": "bo",
        "time": ["2025-01-03T18:30-05:00", "2025-01-03T20:30-05:00"],
    }
    log = placings.read(pl.DataFrame(evening), timezone="America/New_York")
    ratings = placings.WHR().fit(log)
    assert ratings.history()["time"].dt.day().to_list() == [3, 3]
    assert by_player(placings.RifElo().fit(log))["ana"] == 1900 + 2 * 16  # one event, not two
    ratings.save(tmp_path / "evening.ratings")
    assert placings.load(tmp_path / "evening.ratings").log.timezone == "America/New_York"


def test_versus_counts_meetings_and_partnerships(cli, tmp_path):
    rows = rows_of(
        {"ana": 1, "bo": 2, "cy": 3},
        {"cy": 1, "ana": 2, "bo": 3},
        {"cy": 1, "ana": 2, "bo": 2},
        {"bo": 1, "ana": 2},
        {"ana bo": 1, "cy di": 2},
        {"ana bo": 1, "cy di": 1},
        {"ana": 1, "cy": 2},
    )
    rows.write_csv(path := tmp_path / "log.csv")
    (found,) = cli("versus", path, "ana", "bo", "--system", "elo", "--format", "json").json()
    ratings = by_player(placings.Elo().fit(placings.read(rows)))
    chance = 1 / (1 + math.exp((ratings["bo"] - ratings["ana"]) / 400))
    # One of four matches of two near-equal sides was drawn, beside three made-up decided ones.
    draw = found.pop("draw")
    assert draw == pytest.approx(1 / 7, abs=1e-3)
    assert list(found.values()) == [
        "ana",
        "bo",
        4,
        2,
        1,
        1,
        2,
        1,
        "2025-01-06",
        pytest.approx(chance * (1 - draw)),
    ]
    assert "Did you mean 'ana'" in cli("versus", path, "anna", "bo").err
