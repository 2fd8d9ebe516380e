"""The four claims of the renju article."""

import pytest

from studies import whole_history


def test_a_bad_return_costs_more_after_a_long_absence():
    month, years = whole_history.long_absence().to_dicts()
    assert years["whr"] < month["whr"] - 100
    assert years["rif-elo"] == month["rif-elo"]


def test_losses_to_a_provisional_player_count():
    before, after = whole_history.provisional_players().to_dicts()
    assert after["whr"] < before["whr"] - 30
    assert after["rif-elo"] == before["rif-elo"]


def test_a_later_game_between_others_sets_two_players_apart():
    a, b, _, _ = whole_history.four_players().to_dicts()
    assert (a["whr"], b["whr"]) == pytest.approx((1914.694, 1885.306), abs=0.01)
    assert a["rif-elo"] == b["rif-elo"]


@pytest.mark.parametrize("seed", range(3))
def test_countries_that_seldom_meet_are_less_biased(seed):
    bias = whole_history.countries(seed)
    assert bias["whr"].abs().mean() < bias["rif-elo"].abs().mean() / 2
