"""Lobbies that start short, and the reasons of those who wait."""

from pathlib import Path

import polars as pl
import pytest

import placings
from tests.queues import crowd, lobbies, rated, solos, teams_of

SEASON = Path(__file__).parents[2] / "examples/season.csv"


def team_sizes(table):
    return sorted(map(sum, teams_of(table)), reverse=True)


@pytest.mark.parametrize(
    ("players", "teams", "squad", "min_teams", "expected"),
    [
        (59, 20, 3, 20, [3] * 19 + [2]),
        (59, 20, 3, 10, [3] * 19 + [2]),
        (58, 20, 3, 10, [3] * 18 + [2, 2]),
        (36, 20, 3, 10, [3] * 12),
        (25, 20, 3, 10, [3] * 5 + [2] * 5),
        (9, 20, 3, 10, []),
        (6, 2, 5, 2, [3, 3]),
        (70, 100, 1, 50, [1] * 70),
    ],
)
def test_at_the_last_all_play_in_few_teams_of_even_size(players, teams, squad, min_teams, expected):
    ratings, queue = solos(players, 900)
    for each in ratings, ratings.live():
        table = each.matchmake(queue, teams=teams, squad=squad, min_teams=min_teams)
        assert team_sizes(table) == expected


@pytest.mark.parametrize(
    ("players", "waited", "teams"),
    # Five teams to spare, and then short teams, make six steps of ten seconds from 60 on.
    [(59, 69, 0), (59, 71, 19), (53, 89, 0), (53, 91, 17), (53, 119, 17), (44, 119, 0)],
)
def test_a_lobby_loses_whole_teams_as_the_wait_nears_its_end(players, waited, teams):
    ratings, queue = solos(players, waited)
    assert team_sizes(ratings.matchmake(queue, teams=20, squad=3, min_teams=15)) == [3] * teams


def test_a_full_lobby_goes_before_a_short_one():
    ratings, queue = solos(11, 900)
    table = ratings.matchmake(queue, teams=4, squad=2, min_teams=2)
    assert [len(lobby) for lobby in lobbies(table)] == [8, 3]


def test_a_party_that_fits_no_full_team_does_not_starve():
    ratings, queue = crowd([(3, 1500, 120)] + [(2, 1500, 0)] * 4)
    assert teams_of(ratings.matchmake(queue, squad=4, min_teams=2)) == [[3], [2, 2]]


@pytest.mark.parametrize(
    ("system", "values", "alone"),
    [
        (placings.Royale(), [1400, 1500, 1600], 2),  # a mean less 120: 1480 v 1450
        (placings.Royale(), [1200, 1500, 1600], 1),  # 1380 v 1400
        (placings.TrueSkill(), [15, 25, 27], 2),  # a sum: 27 v 40
    ],
)
def test_teams_are_even_by_what_an_empty_seat_costs_in_the_system(system, values, alone):
    ratings = rated({str(at): value for at, value in enumerate(values)}, system)
    table = ratings.matchmake([(name, name, 900) for name in "012"], squad=2, min_teams=2)
    assert table.filter(pl.len().over("team") == 1)["player"].to_list() == [str(alone)]
    teams = table.group_by("team").agg("player")["player"].to_list()
    assert table["favourite"][0] == pytest.approx(ratings.predict(teams)["win"].max(), abs=1e-3)


@pytest.mark.parametrize(
    ("tickets", "settings", "words"),
    [
        ([(1, 1500, 900)] * 59, {"teams": 20, "squad": 3}, "Only 59 players .* 60. Give min_teams"),
        ([(1, 1500, 5)] * 3, {"teams": 4, "min_teams": 2}, "may start short as the wait nears"),
        ([(1, 1500, 900)] * 2, {"teams": 4, "min_teams": 3}, "for 3 teams.* Lower min_teams"),
        ([(3, 1500, 900)] * 3, {"squad": 4}, "parties do not fill 2 teams of 4. Give min_teams"),
        ([(1, 1000, 0), (1, 2000, 0)], {}, "like ratings .* Lower max_wait"),
        ([(1, 1500, 900)], {}, "Only 1 player waits, and a full lobby has 2.$"),
    ],
)
def test_those_who_wait_are_told_why(tickets, settings, words, caplog):
    ratings, queue = crowd(tickets)
    table = ratings.matchmake(queue, **settings)
    assert table["reason"].str.contains(words).all()
    is_overdue = tickets[0][2] >= 120
    assert (table["reason"][0] in caplog.text) == is_overdue


def test_the_command_says_why_they_wait_and_its_cure_works(cli, tmp_path):
    solos(59, 900)[1].drop("rating").write_csv(queue := tmp_path / "queue.csv")
    line = "matchmake", SEASON, "--queue", queue, "--teams", 20, "--squad", 3, "--system", "royale"
    assert "a full lobby has 60. Give --min-teams" in cli(*line).out
    assert "1 lobby (1 short), and 0 players left waiting." in cli(*line, "--min-teams", 20).out
