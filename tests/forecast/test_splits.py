from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import placings
from placings.ratings.answers.lineups import Lineups
from placings.ratings.ratings import snapshot_of
from tests.logs import log_of


def rated(values):
    names = [f"p{number}" for number in range(len(values))]
    initial = pl.DataFrame({"player": names, "rating": np.array(values, float)})
    return placings.Elo().fit(log_of({"x": 1, "y": 2}), initial=initial), names


def teams_of(table):
    return [[int(name[1:]) for name in row.split(",")] for row in table["players"]]


def spread(teams, values):
    return np.var([sum(values[player] for player in team) for team in teams])


@given(st.lists(st.integers(900, 2100), min_size=5, max_size=7), st.integers(2, 3), st.booleans())
def test_a_small_lobby_gets_the_best_of_all_splits(values, teams, together):
    ratings, names = rated(values)
    found = teams_of(ratings.balance(names, teams, parties=[["p0", "p1"]] * together))
    allowed = []
    for sides in product(range(teams), repeat=len(values)):
        split = [[p for p, side in enumerate(sides) if side == team] for team in range(teams)]
        if np.ptp([len(team) for team in split]) <= 1 and (sides[0] == sides[1] or not together):
            allowed.append(split)
    assert sorted(found) in map(sorted, allowed)
    assert spread(found, values) == pytest.approx(min(spread(s, values) for s in allowed))


@pytest.mark.parametrize("teams", [2, 25])
def test_a_hundred_players_are_split_evenly_with_parties_whole(teams):
    values = np.random.default_rng(0).normal(1500, 200, 100)
    ratings, names = rated(values)
    parties = [names[0:3], names[3:5], names[5:7]]
    table = ratings.balance(names, teams, parties=parties)
    found = teams_of(table)
    assert sorted(player for team in found for player in team) == list(range(100))
    assert {len(team) for team in found} == {100 // teams}
    for party in {0, 1, 2}, {3, 4}, {5, 6}:
        assert any(party <= set(team) for team in found)
    assert spread(found, values) ** 0.5 < 10  # a random split gives 400 or more
    assert table["win"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("players", "teams", "parties", "words"),
    [
        ("a b c", 4, [], "cannot make 4 teams"),
        ("a b c", 1, [], "2 teams or more"),
        ("a b a", 2, [], "twice"),
        ("a b c d", 2, [["a", "b", "c"]], "do not fit"),
        ("a b c d e f", 2, [["a", "b"], ["c", "d"], ["e", "f"]], "do not fit"),
        ("a b c d", 2, [["a", "z"]], "not among the players"),
        ("a b c d", 2, [["a", "b"], ["b", "c"]], "in a party twice"),
    ],
)
def test_an_impossible_request_is_refused(players, teams, parties, words):
    with pytest.raises(placings.PlacingsError, match=words):
        rated([1500])[0].balance(players.split(), teams, parties=parties)


def lowest_spread(ratings, names, firsts):
    """Over splits into two teams, of which the first is given by its players' numbers."""
    seats = np.array([[*team, *{*range(len(names))} - {*team}] for team in firsts])
    sizes = np.array([[len(team), len(names) - len(team)] for team in firsts])
    snapshot = snapshot_of(ratings)
    forecast = Lineups(snapshot, names).forecast(seats, sizes)
    return forecast.strength.reshape(-1, 2).var(axis=1).min()


def expect_the_best_member(settings, lobby):
    for team in lobby.teams:
        team.strength, team.doubt, team.noise = 0.0, 0.0, 1e4
        for player in lobby.players[team.start : team.stop]:
            team.strength = max(team.strength, player.rating)


class Carried(placings.Elo):
    """A team is its best member, which is no line in the sum of its ratings."""

    expect = expect_the_best_member


@pytest.mark.slow
@pytest.mark.parametrize("system", [placings.Royale(), placings.TrueSkill(), Carried()])
def test_with_newcomers_parties_and_uneven_teams_no_split_is_better(system):
    values = np.random.default_rng(1).normal(1, 0.1, 15) * (25 if "True" in repr(system) else 1500)
    names = [f"p{number}" for number in range(17)]
    initial = pl.DataFrame({"player": names[:15], "rating": values})
    ratings = system.fit(log_of({"x": 1, "y": 2}), initial=initial)
    table = ratings.balance(names, parties=[names[:2]])
    allowed = [team for team in combinations(range(17), 8) if (0 in team) == (1 in team)]
    found = lowest_spread(ratings, names, teams_of(table)[:1])
    assert found == pytest.approx(lowest_spread(ratings, names, allowed), abs=1e-9)


@pytest.mark.slow
def test_a_large_lobby_is_even_by_the_systems_own_idea_of_a_team():
    names, values = [f"p{number}" for number in range(40)], [2000] * 10 + [1000, 1200, 1900] * 10
    initial = pl.DataFrame({"player": names, "rating": np.array(values, float)})
    table = Carried().fit(log_of({"x": 1, "y": 2}), initial=initial).balance(names, 10)
    assert [min(team) < 10 for team in teams_of(table)] == [True] * 10


def test_twenty_trios_that_can_be_equal_come_close_and_live_ratings_agree():
    pairs = np.random.default_rng(2).normal(1500, 150, (20, 2))
    values = np.append(pairs, 4500 - pairs.sum(axis=1))
    ratings, names = rated(values)
    table = ratings.balance(names, 20, seed=3)
    assert spread(teams_of(table), values) ** 0.5 < 3  # a random split gives 300
    assert ratings.live().balance(names, 20, seed=3).equals(table)
