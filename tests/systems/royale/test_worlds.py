"""Small versions of the worlds of `benchmarks/worlds.py`, all under default settings."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize

import placings
from benchmarks import simulated, worlds
from benchmarks.simulated import BATTLE_ROYALE, FIVE_A_SIDE, SCALE
from placings import Hindsight, PlacingsError, Royale
from placings.systems.registry import parse_system
from tests.logs import by_player, log_of

BOTH = pytest.mark.parametrize("kind", [Royale, Hindsight])


def lead_over_openskill(game, weaker, seeds, days):
    def found(ladder):
        return [worlds.found_by_day(seed, game, ladder(), weaker, days) for seed in range(seeds)]

    return np.mean(found(worlds.LiveLadder), axis=0) - np.mean(found(worlds.PeerLadder), axis=0)


@pytest.mark.slow
@pytest.mark.parametrize("weaker", [0, 0.7])
def test_matchmade_teams_are_found_as_fast_as_by_openskill(weaker):
    assert lead_over_openskill(FIVE_A_SIDE, weaker, seeds=24, days=(5, 15)).min() > -0.02


@pytest.mark.slow
def test_a_matchmade_battle_royale_is_found_faster_than_by_openskill():
    """On day 5 the lead is 0.002 over 300 seeds, and these few have a standard error of 0.006."""
    early, later = lead_over_openskill(BATTLE_ROYALE, 0, seeds=24, days=(5, 20))
    assert early > -0.012
    assert later > 0


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 4])
def test_calibrating_on_a_matchmade_log_does_not_wreck_the_list(seed):
    """With a weak prior on `deviation`, these two logs shrank it to a third."""
    live, *fitted = worlds.found_afterwards(seed, FIVE_A_SIDE, weaker=0.7, days=30)
    assert min(fitted) > live - 0.05


@BOTH
def test_a_rising_pool_rises(kind):
    world = simulated.rising_pool(0, players=60, games=6000, years=3.5)
    span, order = worlds.span_and_order(by_player(kind().fit(world.log())), world.truth)
    assert span == pytest.approx(1, abs=0.25)
    assert order >= 0.95


@BOTH
@pytest.mark.parametrize("versions", [21, 150])
def test_a_chain_is_in_order_and_does_not_run_away(kind, versions):
    world = simulated.chain(0, versions)
    table = kind().fit(world.log()).table()
    assert table["player"].to_list() == sorted(world.truth, reverse=True)
    span, _ = worlds.span_and_order(dict(table["player", "rating"].rows()), world.truth)
    assert span == pytest.approx(1, abs=1 / 3)


def bradley_terry(rows):
    """The ratings of greatest likelihood, around 1500."""
    names = sorted({*rows["winner"], *rows["loser"]})
    winner, loser = (list(map(names.index, rows[side])) for side in ("winner", "loser"))
    found = minimize(lambda x: np.logaddexp(0, x[loser] - x[winner]).sum(), np.zeros(len(names))).x
    return dict(zip(names, 1500 + SCALE * (found - found.mean()), strict=True))


def test_steady_players_get_the_bradley_terry_list_in_any_order():
    rows = simulated.engines(0).rows
    shuffled = rows.sample(fraction=1, shuffle=True, seed=1).with_columns(rows["time"])
    one, other = (by_player(Hindsight(steady=True).fit(placings.read(r))) for r in (rows, shuffled))
    assert one == pytest.approx(bradley_terry(rows), abs=0.5)
    assert one == pytest.approx(other, abs=0.01)


@pytest.mark.parametrize("games", [15, 30, 60])
def test_a_few_games_among_steady_players_give_one_list_too(games):
    rows = simulated.engines(0, games=games).rows.drop("time")
    one, other = (Hindsight(steady=1).fit(placings.read(r)) for r in (rows, rows.reverse()))
    assert by_player(one) == pytest.approx(by_player(other), abs=0.01)


def test_steady_is_a_switch_that_rules_out_change():
    assert parse_system("hindsight:steady=true") == Hindsight(steady=1)
    assert parse_system(str(Hindsight(steady=True))) == Hindsight(steady=True)
    with pytest.raises(PlacingsError, match="drift must be 0"):
        Hindsight(steady=True, drift=40)
    with pytest.raises(PlacingsError, match="Give 1 for on"):
        parse_system("royale:steady=2")


@pytest.mark.parametrize(
    "system",
    ["hindsight", "hindsight:steady=1", "royale", "whr:offset=3000", "elo", "glicko2", "trueskill"],
)
def test_anchors_stay_put(system, tmp_path):
    log = simulated.engines(0, games=600).log()
    anchors = pl.DataFrame({"player": ["e00", "e01"], "rating": [3000.0, 2900], "deviation": 0})
    parse_system(system).fit(log.between(0, 300), initial=anchors).save(tmp_path / "half.ratings")
    ratings = placings.load(tmp_path / "half.ratings").update(log)
    for table in (
        ratings.table(),
        ratings.system.fit(log, initial=anchors, as_of="2020-01-01").table(),
    ):
        held = table.join(anchors, on="player", how="semi").sort("player")
        assert held["rating", "deviation"].rows() == [(3000, 0), (2900, 0)]
        assert held["matches"].min() > 30
    assert ratings.history().filter(player="e00")["rating"].to_numpy() == pytest.approx(3000)


@pytest.mark.parametrize("system", [Hindsight(), Hindsight(steady=True), Royale()], ids=str)
def test_the_others_are_rated_against_an_anchor(system):
    world = simulated.engines(1)
    anchor = pl.DataFrame({"player": ["e00"], "rating": 3000 + world.truth["e00"], "deviation": 0})
    found = by_player(system.fit(world.log(), initial=anchor))
    errors = [found[name] - 3000 - skill for name, skill in world.truth.items()]
    assert np.abs(errors).max() < 100


@BOTH
def test_no_game_of_a_tiny_ladder_moves_an_idle_player_far(kind, cases):
    assert worlds.largest_idle_move(kind(), placings.read(cases / "faults/ladder16.csv")) < 100


@BOTH
@pytest.mark.slow
def test_nor_in_its_first_hundred_games(kind):
    assert worlds.largest_idle_move(kind(), simulated.tiny_ladder(0).log()) < 100


@BOTH
def test_a_newcomer_who_keeps_losing_keeps_losing_points(kind):
    club = [{"a": 1, "b": 2}, {"b": 1, "c": 2}, {"c": 1, "a": 2}] * 4
    log = log_of(*club, *({"abc"[game % 3]: 1, "new": 2} for game in range(12)))
    lists = [by_player(kind().fit(log.between(0, stop)))["new"] for stop in range(13, 25)]
    assert (np.diff(lists) < 0).all()
    live = kind().live()
    assert all(live.add([f"p{game % 3}", "new"], [1, 2])["new"] < 0 for game in range(30))


@pytest.mark.parametrize("system", ["royale", "hindsight", "whr"])
def test_a_club_whose_games_are_all_even_chances_gets_its_true_order(system):
    world = simulated.handicap_go(1)
    found = by_player(parse_system(system).fit(world.log()))
    assert np.corrcoef([found[name] for name in world.truth], [*world.truth.values()])[0, 1] >= 0.95


@BOTH
@pytest.mark.slow
@pytest.mark.parametrize("shape", [(2, 1, 30_000), (8, 3, 4_000)], ids=["duels", "trios"])
def test_deviations_are_68_percent_bands_and_the_level_holds_for_50_years(kind, shape):
    level, cover = worlds.level_and_cover(kind(), simulated.turnover(*shape, years=50))
    assert level < 50
    assert 0.60 <= cover <= 0.76
