"""Tables of players, where partners change."""

import random
from collections import Counter

import polars as pl
import pytest

import placings
from placings import Format, PlacingsError, standings
from placings.tournament import season_tables

POINTS = Format(points=[3, 0], games=12)


@pytest.fixture
def path(cases):
    return cases / "faults/changing_partners.csv"


@pytest.mark.parametrize(
    ("format", "options"), [(POINTS, {}), (POINTS, {"season": 2026}), ("football", {})]
)
def test_each_player_has_the_results_of_their_own_games(path, format, options, caplog):
    won = pl.col("score") == pl.max("score").over("match")
    own = pl.read_csv(path).with_columns(won=won).group_by("player")
    expected = own.agg(3 * pl.sum("won"), pl.len(), pl.sum("score"))
    table = standings(format, placings.read(path), **options)
    assert set(table.select("team", "points", "games", "score_for").rows()) == set(expected.rows())
    assert table["points"].is_sorted(descending=True)
    assert "a table of players" in caplog.text


def test_a_format_can_say_which_table_it_wants(path):
    pairs = standings(POINTS.changed({"table": "teams"}), placings.read(path), season=2026)
    assert all("," in team for team in pairs["team"])
    steady = placings.read(sides([(["a", "b"], ["c", "d"])] * 3))
    assert standings(POINTS, steady, runs=9)["team"].to_list() == ["red", "blue"]
    assert sorted(standings(POINTS.changed({"table": "players"}), steady)["team"]) == [*"abcd"]


def sides(games, labels=("red", "blue")):
    """In each game the first side wins."""
    return pl.DataFrame(
        {"match": match, "team": labels[side], "player": player, "rank": side + 1}
        for match, game in enumerate(games)
        for side, players in enumerate(game)
        for player in players
    )


@pytest.mark.parametrize(("pool", "size"), [(4, 2), (10, 5), (14, 5), (30, 3)])
@pytest.mark.parametrize("labels", [("red", "blue"), ("Shirts", "Skins")])
def test_sides_that_are_picked_anew_are_no_teams(pool, size, labels):
    chance = random.Random(pool)
    picks = [chance.sample([f"p{n}" for n in range(pool)], 2 * size) for _ in range(30)]
    games = [(pick[:size], pick[size:]) for pick in picks]
    table = standings(POINTS, placings.read(sides(games, labels)), games=30)
    wins = Counter(player for winners, _ in games for player in winners)
    assert dict(table.filter(pl.col("wins") > 0).select("team", "wins").rows()) == wins


def test_a_club_that_rotates_a_large_squad_stays_a_team():
    chance = random.Random(0)
    games = [
        [chance.sample([f"{club}{n}" for n in range(12)], 3) for club in "oc"] for _ in range(12)
    ]
    table = standings(POINTS, placings.read(sides(games, ("Owls", "Cats"))))
    assert table.select("team", "points").rows() == [("Owls", 36), ("Cats", 0)]


@pytest.mark.parametrize(("games_a_night", "of_players"), [(1, True), (6, False)])
def test_squads_that_last_a_night_are_teams(games_a_night, of_players):
    chance, games = random.Random(0), []
    for _ in range(12):
        pick = chance.sample([f"p{n}" for n in range(12)], 12)
        games += [[pick[squad::4] for squad in range(4)]] * games_a_night
    [season] = season_tables("algs", placings.read(sides(games, "1234")))
    assert season.of_players == of_players


def test_pairs_in_one_cell_are_pairs_until_two_of_them_swap():
    def table(*games):
        sheet = pl.DataFrame(games, ["winner", "loser"], orient="row")
        found = standings("football", placings.read(sheet), games=9, runs=9)
        return dict(found.select("team", "points").rows())

    steady = [("Ann & Bob", "Cy & Di")] * 4
    assert table(*steady) == {"Ann,Bob": 12, "Cy,Di": 0}
    assert table(*steady, ("Ann & Cy", "Bob & Di")) == {"Ann": 15, "Bob": 12, "Cy": 3, "Di": 0}


def test_stages_need_teams(path):
    with pytest.raises(PlacingsError, match="Partners change from game to game here"):
        standings("knockout", placings.read(path))
