from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import placings
from tests.queues import crowd, lobbies, rated, teams_of

SEASON = Path(__file__).parents[2] / "examples/season.csv"


def test_the_longest_wait_seeds_the_lobby_with_its_nearest():
    ratings, queue = crowd([(1, 1500, 5), (1, 1510, 5), (1, 1700, 60), (1, 900, 0)])
    assert lobbies(ratings.matchmake(queue)) == [{"t2", "t1"}]


def test_of_equal_tickets_the_longer_wait_plays():
    ratings, queue = crowd([(1, 1400, 130), (1, 1500, 1), (1, 1500, 9), (2, 1600, 0)])
    assert lobbies(ratings.matchmake(queue, squad=2)) == [{"t0", "t2", "t3"}]


@pytest.mark.parametrize(
    ("system", "middle", "point"),
    [(placings.Royale(), 1500, 1), (placings.Glicko2(), 1500, 1), (placings.TrueSkill(), 25, 0.02)],
)
def test_the_gap_widens_alike_on_any_scale(system, middle, point):
    ratings = rated({str(lead): middle + lead * point for lead in (0, 20, 300, 9000)}, system)

    def plays(lead, waited):
        return ratings.matchmake([("a", "0", 0), ("b", lead, waited)])["lobby"][0] == 1

    assert [plays(lead, 0) for lead in ("20", "300", "9000")] == [True, False, False]
    assert [plays(lead, 60) for lead in ("20", "300", "9000")] == [True, True, False]
    assert plays("9000", 120)


def test_a_late_lobby_is_not_left_with_both_extremes():
    values = [1000, 1490, 1500, 2000]
    ratings, queue = crowd([(1, v, w) for v, w in zip(values, [200, 400, 300, 200], strict=True)])
    table = ratings.matchmake(queue)
    assert lobbies(table) == [{"t0", "t1"}, {"t2", "t3"}]


@pytest.mark.slow
def test_teams_are_even_and_the_favourite_is_that_of_predict():
    chance = np.random.default_rng(0)
    sizes = chance.choice([1, 2, 3], 400, p=[0.7, 0.2, 0.1])
    tickets = zip(sizes, chance.normal(1500, 200, 400), chance.uniform(0, 200, 400), strict=True)
    queue = crowd(tickets)[1]
    ratings = rated(dict(queue["player", "rating"].rows()), placings.Royale())
    table = ratings.matchmake(queue, teams=3, squad=4)
    assert table["lobby"].max() >= queue.height // 12 - 2
    found = best = 0
    for _, lobby in table.drop_nulls().join(queue, on="player").group_by("lobby"):
        teams = lobby.group_by("team").agg("player", pl.mean("rating"))
        wins = ratings.predict(teams["player"].to_list())["win"]
        assert lobby["favourite"][0] == pytest.approx(wins.max(), abs=1e-3)
        if lobby.group_by("team", "ticket").len().group_by("team").max()["len"].min() > 1:
            continue  # every team keeps a party here, which `balance` does not know of
        parties = lobby.group_by("ticket").agg("player")["player"].to_list()
        every_split = ratings.balance(lobby["player"].to_list(), 3, parties=parties)
        found, best = found + wins.max() - 1 / 3, best + every_split["win"].max() - 1 / 3
    assert found < 1.05 * best


@pytest.mark.parametrize(
    ("size", "seconds"),
    [(2, 24), (3, 40), (5, 60)],  # 4 × waited / (120 − waited) = size − 1
)
def test_a_party_meets_solos_only_after_a_wait(size, seconds):
    for waited, plays in (1, False), (seconds - 0.1, False), (seconds + 0.1, True):
        ratings, queue = crowd([(size, 1500, waited)] + [(1, 1500, 1)] * (10 - size))
        assert bool(lobbies(ratings.matchmake(queue, squad=5))) == plays


@pytest.mark.parametrize("waited", [1, 900])
def test_like_parties_meet_if_they_can_however_long_they_have_waited(waited):
    ratings, queue = crowd([(5, 1500, waited), (5, 1540, 0)] + [(1, 1500, 0)] * 10)
    assert {"t0", "t1"} in lobbies(ratings.matchmake(queue, squad=5))


def test_solos_of_its_level_suit_a_party_better_than_a_far_stronger_party():
    ratings, queue = crowd([(5, 1500, 900), (5, 3500, 0)] + [(1, 1500, 0)] * 5)
    assert teams_of(ratings.matchmake(queue, squad=5)) == [[5], [1] * 5]


def test_two_duos_stay_on_opposite_sides_though_together_they_would_be_more_even():
    ratings, queue = crowd([(2, 1550, 2), (2, 1450, 1)] + [(1, 1500, 0)] * 4)
    assert teams_of(ratings.matchmake(queue, squad=4)) == [[2, 1, 1], [2, 1, 1]]


def test_a_weak_friend_buys_no_easy_lobby():
    # In Elo, 400 × ln((e^(2200/400) + e^(800/400)) / 2) is 1935.
    pairs = {"mixed": (2200, 800), "middling": (1500, 1500), "strong": (1935, 1935)}
    players = [(duo, f"{duo}{seat}", pair[seat]) for duo, pair in pairs.items() for seat in (0, 1)]
    ratings = rated({player: rating for _, player, rating in players})
    table = ratings.matchmake([(duo, player, 0) for duo, player, _ in players], squad=2, gap=1)
    assert lobbies(table) == [{"mixed", "strong"}]
    assert table["spread"][0] == pytest.approx(1400)


def test_only_the_seed_changes_the_result():
    ratings, queue = crowd([(1, 1500, 0)] * 21)
    table = ratings.matchmake(queue, squad=2, seed=1)
    assert table.equals(ratings.matchmake(queue.reverse(), squad=2, seed=1))
    assert table.equals(ratings.live().matchmake(queue, squad=2, seed=1))
    assert not table.equals(ratings.matchmake(queue, squad=2, seed=2))


def test_a_queue_may_be_any_table(tmp_path):
    ratings, queue = crowd([(2, 1500, 30.5), (1, 1510, 2), (1, 1520, 1), (1, 900, 0)])
    queue, path = queue.drop("rating"), tmp_path / "queue.csv"
    text = queue.write_csv(separator=";", include_header=False).replace(".5", ",5")
    path.write_text(f"Party;Player name;Waited (s)\n{text};;\n", "utf-16")
    columns, table = queue.to_dict(as_series=False), ratings.matchmake(queue, squad=2)
    assert lobbies(table) == [{"t0", "t1", "t2"}]
    for form in path, queue.rows(), queue.to_dicts(), columns, pd.DataFrame(columns):
        assert ratings.matchmake(form, squad=2).equals(table)
    assert ratings.matchmake([]).equals(table.clear())


def test_newcomers_and_a_missing_wait_get_a_note(caplog):
    table = rated({"ana": 2500}).matchmake({"ticket": [1, 2], "player": ["ana", "anna"]})
    assert table["lobby"].to_list() == [1, 1]
    assert "no waited column" in caplog.text
    assert "'anna'. Did you mean 'ana'?" in caplog.text


def test_a_column_that_changes_nothing_gets_a_note(caplog):
    rated({"a": 1500}).matchmake([{"ticket": 1, "player": "a", "waited": 0, "mode": "duel"}])
    assert "did not use 'mode'" in caplog.text


def test_a_context_changes_who_is_alike():
    orders = {"clay": "abcd", "grass": "acbd"}
    rows = [
        (f"{surface}{number}", surface, player, rank)
        for number in range(60)
        for surface, order in orders.items()
        for rank, player in enumerate(order, 1)
    ]
    frame = pl.DataFrame(rows, ["match", "surface", "player", "rank"], orient="row")
    ratings = placings.Royale(context="surface").fit(placings.read(frame, keep=["surface"]))
    queue = [(name, name, 200 + (name == "a")) for name in "abcd"]
    for each in ratings, ratings.live():
        for surface, order in orders.items():
            assert lobbies(each.matchmake(queue, context=surface))[0] == set(order[:2])


@pytest.mark.parametrize(
    ("queue", "settings", "words"),
    [
        ([("t", "a", 0), ("t", "b", 0)], {}, "row index 1: the ticket 't' has more players"),
        ([("t", "a", 0), ("u", "a", 0)], {}, "'a' is queued twice"),
        ([("t", " ", 0)], {}, "has no player"),
        ([(None, "a", 0)], {}, "has no ticket"),
        ([("t", "a", -1)], {}, "Give seconds"),
        ([("t", "a", "soon")], {}, "the wait is 'soon'"),
        ([{"player": "a"}], {}, "no ticket column"),
        (7, {}, "no table"),
        ([], {"teams": 1}, "teams is 1"),
        ([], {"squad": 0}, "squad is 0"),
        ([], {"min_teams": 1}, "min_teams is 1"),
        ([], {"min_teams": 3}, "min_teams is 3, but a full lobby has 2 teams"),
        ([], {"max_ping": -1}, "max_ping is -1"),
        ([], {"gap": -1}, "gap is -1"),
        ([], {"max_wait": float("nan")}, "max_wait is nan"),
    ],
)
def test_a_bad_queue_is_refused(queue, settings, words):
    with pytest.raises(placings.PlacingsError, match=words):
        rated({"a": 1500}).matchmake(queue, **settings)


def test_the_command_agrees_with_the_library(cli):
    queue = SEASON.with_name("queue.csv")
    outcome = cli(
        "matchmake",
        SEASON,
        "--queue",
        queue,
        "--squad",
        3,
        "--system",
        "royale",
        "--format",
        "json",
    )
    table = placings.Royale().fit(placings.read(SEASON)).matchmake(queue, squad=3)
    assert pl.DataFrame(outcome.json()).equals(table)
    assert "1 lobby, and 2 players left waiting." in outcome.err
