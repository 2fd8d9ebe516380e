from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from tests.logs import by_player, log_of


def test_add_returns_each_players_change():
    live = placings.Elo().live()
    changes = live.add([["ana", "bo"], ["cy", "di"]], ranks=[2, 1])
    assert changes == {"ana": -2.5, "bo": -2.5, "cy": 2.5, "di": 2.5}
    assert live.rating("cy") == (1502.5, None)
    assert len(live) == 4
    assert "ana" in live


def test_live_goes_on_from_ratings_and_leaves_them_alone():
    ratings = placings.TrueSkill().fit(log_of({"ana": 1, "bo": 2}))
    kept, live = ratings.table(), ratings.live()
    live.add(["bo", "cy"], [1, 2], time="2025-01-02")
    whole = placings.TrueSkill().fit(log_of({"ana": 1, "bo": 2}, {"bo": 1, "cy": 2}))
    assert_frame_equal(live.table(), whole.table())
    assert_frame_equal(live.predict(["cy", "ana", "new"]), whole.predict(["cy", "ana", "new"]))
    assert_frame_equal(ratings.table(), kept)


@pytest.mark.parametrize(
    ("teams", "options", "words"),
    [
        ([["ana"]], {"ranks": [1]}, "two teams"),
        ([["ana"], []], {}, "empty"),
        ([["ana"], ["ana"]], {}, "twice"),
        ([["new"], [" new"]], {}, "twice"),
        ("ab", {}, "lists of names"),
        ([["new"], [1.5]], {}, "not a player"),
        ([["new"], [["bo"]]], {}, "not a player"),
        (["ana", "new"], {"ranks": [1]}, "each of 2 teams"),
        (["ana", "new"], {"ranks": [1, float("nan")]}, "each of 2 teams"),
        (["ana", "new"], {"ranks": ["1", "2"]}, "each of 2 teams"),
        (["ana", "new"], {"time": "2024-01-01"}, "league"),
        (["ana", "new"], {"time": "soon"}, "not a date"),
        (["ana", "new"], {"weight": -1}, "weight"),
        (["ana", "new"], {"home": 3}, "from 1 to 2"),
        (["ana", "new"], {"kills": [1]}, "shaped like"),
    ],
)
def test_a_refused_match_changes_nothing(teams, options, words):
    live = placings.Elo().fit(log_of({"ana": 1, "bo": 2})).live()
    kept = live.table()
    with pytest.raises(placings.PlacingsError, match=words):
        live.add(teams, **{"ranks": [1, 2]} | options)
    assert_frame_equal(live.table(), kept)


def test_an_anonymous_player_is_new_each_time():
    live = placings.Elo().live()
    live.add([["", None], ["ana", "bo"]], [1, 2])
    assert live.add(["cy", ""], [1, 2]) == {"cy": 5}
    assert set(live.table()["player"]) == {"ana", "bo", "cy"}


def test_the_pool_and_the_lobby_can_grow():
    live, match = placings.PlackettLuce().live(), {f"p{i}": i + 1 for i in range(700)}
    live.add(list(match), list(match.values()))
    assert by_player(live) == pytest.approx(by_player(placings.PlackettLuce().fit(log_of(match))))


def test_threads_lose_no_match():
    live = placings.Elo().live()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda i: live.add([f"a{i % 7}", f"b{i % 300}"], [1, 2]), range(2000)))
    assert live.table()["matches"].sum() == 4000
    assert live.table()["rating"].mean() == pytest.approx(1500)


def test_what_a_system_cannot_use_is_noted_once(caplog):
    live = placings.Elo().live()
    for _ in range(3):
        live.add(["ana", "bo"], [1, 2], weight=2)
    assert caplog.text.count("cannot use `weight`") == 1


def test_arrays_serve_as_lists():
    lists = {"teams": [["a", "b"], ["c", "d"]], "ranks": [2, 1], "kills": [[0, 1], [4, 2]]}
    arrays = {name: np.array(values) for name, values in lists.items()}
    assert placings.Royale().live().add(**arrays) == placings.Royale().live().add(**lists)


def test_a_result_that_is_a_little_late_is_taken():
    live = placings.Royale().live()
    live.add(["ana", "bo"], [1, 2], time="2025-01-01T12:00:05")
    live.add(["ana", "cy"], [1, 2], time="2025-01-01T12:00:00")
    assert by_player(live, "matches")["ana"] == 2


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("years", [1, 180])
def test_a_date_in_the_future_does_not_block_later_matches(first, years):
    live, now = placings.Glicko(growth=5).live(), datetime.now(UTC)
    if not first:
        live.add(["ana", "bo"], [1, 2], time=now)
    with suppress(placings.PlacingsError):
        live.add(["ana", "bo"], [1, 2], time=now + timedelta(365 * years))
    assert live.add(["ana", "bo"], [2, 1], time=now)["bo"] > 0
    assert live.table()["last_played"].max() < now + timedelta(1)


def test_whole_numbers_are_ids_everywhere():
    live = placings.Elo().live()
    live.add([[1, 2], [3, 4]], [1, 2])
    assert live.rating(1) == live.rating("1") == (1502.5, None)
    assert 1 in live and 5 not in live and 1.5 not in live


def test_a_teams_kills_are_shared_as_in_a_file():
    teams = {
        "match": 1,
        "players": ["ana;bo;cy", "di", "ed;fay"],
        "rank": [1, 2, 3],
        "kills": [3, 2, 8],
    }
    system = placings.Royale().live().ratings().update(placings.read(pl.DataFrame(teams)))
    live = placings.Royale().live()
    live.add([names.split(";") for names in teams["players"]], teams["rank"], kills=teams["kills"])
    assert by_player(live) == pytest.approx(by_player(system))


def test_an_event_that_is_no_text_leaves_the_clock_alone():
    live = placings.Elo().live()
    with pytest.raises(placings.PlacingsError, match="ordinary text"):
        live.add(["ana", "bo"], [1, 2], time="2025-06-01", event="\udc80")
    live.add(["ana", "bo"], [1, 2], time="2025-01-01")
    assert by_player(live, "matches") == {"ana": 1, "bo": 1}


def test_a_match_id_counts_once_even_after_saving(tmp_path):
    live = placings.Elo().live()
    assert live.add(["ana", "bo"], [1, 2], match="eu-1") == {"ana": 5, "bo": -5}
    live.save(tmp_path / "live.ratings")
    for each in live, placings.load(tmp_path / "live.ratings").live():
        assert each.add(["ana", "bo"], [1, 2], match="eu-1") == {"ana": 0, "bo": 0}
        assert each.rating("ana")[0] == 1505


def test_an_evening_is_one_rating_period_in_the_zone_of_the_ratings():
    """All four games are rated from the opening ratings, so each is worth half of k."""
    times = [f"2025-01-06 {hour}:00" for hour in (16, 17, 19, 20)]  # UTC's day ends at 18:00
    games = pl.DataFrame({"time": times, "winner": "ana", "loser": "bo"})
    log = placings.read(games, timezone="America/Chicago")
    fresh = placings.RifElo().live(timezone="America/Chicago")
    resumed = placings.RifElo().fit(log.between(0, 1)).live()
    for live, rest in (fresh, times), (resumed, times[1:]):
        for time in rest:
            live.add(["ana", "bo"], [1, 2], time=time)
        assert live.rating("ana")[0] == 1900 + 4 * 16
        assert_frame_equal(live.table(), placings.RifElo().fit(log).table())


def test_changes_add_up_though_ratings_also_move_between_matches():
    live = placings.Royale().live()
    live.add([["ana", "bo"], ["cy", "di"]], [2, 1], time="2025-01-01")
    first, moved = live.rating("ana")[0], 0.0
    for day in range(2, 10):
        moved += live.add([["ana", "bo"], ["cy", "di"]], [2, 1], time=f"2025-01-0{day}")["ana"]
    assert first + moved == pytest.approx(live.rating("ana")[0], abs=1e-9)


@pytest.mark.parametrize("size", [1, 4])
def test_mu_and_sigma_are_converted_for_the_teams_of_the_first_match(size):
    """A point of mu is worth 50√n points in teams of n, so the idle `star` shows the scale."""
    names = [f"p{number}" for number in range(2 * size)]
    old = pl.DataFrame({"player": [*names, "star"], "mu": [25.0] * len(names) + [27], "sigma": 2.0})
    live = placings.Royale().live(initial=old)
    assert live.rating("star")[0] == pytest.approx(1600, abs=1)
    changes = live.add([names[:size], names[size:]], [1, 2])
    assert live.rating("star")[0] == pytest.approx(1500 + 2 * 50 * size**0.5, abs=1)
    assert live.rating("p0")[0] == pytest.approx(1500 + changes["p0"])
    live.add([["p0"], ["p1"]], [1, 2])
    assert live.rating("star")[0] == pytest.approx(1500 + 2 * 50 * size**0.5, abs=1)
