from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import placings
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
