"""The chance of a draw, against sums done by hand and worlds whose true chances are known."""

import json
import math
from dataclasses import dataclass
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest

import placings
from benchmarks.draws import forecasts, reliability, three_way_log_loss
from placings.engine import model_of
from placings.systems.registry import SYSTEMS, parse_system
from tests.logs import drawn_games, log_of, rows_of

WITH_CHANCES = [n for n in SYSTEMS if n != "column" and model_of(parse_system(n)).noise_model]
DRAWN, WON = {"ana": 1, "bo": 1}, {"ana": 1, "bo": 2}
EVEN = placings.Elo(k=0)  # whose players stay equal


def draw_of(ratings, teams=("ana", "bo")):
    return ratings.predict(list(teams))["draw"][0]


def test_one_draw_in_two_games_gives_one_in_five():
    """With the three made-up games, one of five was drawn."""
    table = EVEN.fit(log_of(WON, DRAWN)).predict(["ana", "bo"])
    assert table.columns == ["team", "win", "draw", "expected_rank", "top_3"]
    for row in table.drop("team").rows():
        assert row == pytest.approx((0.4, 0.2, 1.5, 1), abs=1e-3)


def test_uneven_sides_keep_their_odds():
    """At 9 to 1, √(pq) is 0.3. After a draw ν is 1/1.5, so the odds are 0.9 : 0.2 : 0.1."""
    initial = pl.DataFrame({"player": ["ana", "bo"], "rating": [1500 + 400 * math.log(9), 1500]})
    ratings = EVEN.fit(log_of(DRAWN), initial=initial)
    table = ratings.predict(["ana", "bo"], top=1)
    assert table["win"].to_list() == table["top_1"].to_list() == pytest.approx([9 / 12, 1 / 12])
    assert table["draw"].to_list() == pytest.approx([2 / 12, 2 / 12])
    assert table["expected_rank"].to_list() == pytest.approx([14 / 12, 22 / 12])
    assert ratings.versus("bo", "ana")["win", "draw"].row(0) == pytest.approx((1 / 12, 2 / 12))
    assert ratings.balance(["ana", "bo"])["win", "draw"].equals(table["win", "draw"])
    explained = EVEN.fit(log_of(DRAWN, WON), initial=initial).explain("ana")
    assert explained["expected_rank"].to_list() == pytest.approx([1.1, 14 / 12])


def test_only_two_sides_draw():
    lobby = {"ana": 1, "bo": 1, "cy": 1}
    ratings = EVEN.fit(log_of(WON, lobby))
    assert "draw" not in ratings.predict(["ana", "bo"])
    assert "draw" not in ratings.versus("ana", "bo")
    assert "draw" not in EVEN.annotate(rows_of(WON, lobby))
    assert "draw" not in EVEN.fit(log_of(DRAWN)).predict(["ana", "bo", "cy"])
    rows = EVEN.annotate(rows_of(DRAWN, lobby, WON))
    assert rows["draw"].to_list() == pytest.approx([0, 0, None, None, None, 1 / 4, 1 / 4])
    assert rows["win"].to_list() == pytest.approx([1 / 2] * 2 + [1 / 3] * 3 + [3 / 8] * 2)


def test_two_sides_that_both_quit_have_not_drawn():
    log = placings.read(rows_of(WON, WON).with_columns(left=1), keep=["left"])
    assert "draw" not in placings.Royale(quit="left").fit(log).predict(["ana", "bo"])


def test_a_match_counts_by_its_weight():
    """Two draws and the three made-up games, between sides that a draw leaves equal."""
    rows = rows_of(DRAWN, DRAWN).with_columns(weight=2)
    assert placings.Royale().annotate(rows)["draw"][2] == pytest.approx(2 / 5)
    assert draw_of(placings.Royale().fit(placings.read(rows[:2]))) == pytest.approx(2 / 5)


def test_a_column_of_ones_own_called_draw_stays():
    rows = EVEN.annotate(rows_of(DRAWN, WON).with_columns(draw=pl.lit("main")))
    assert rows["draw", "draw_chance"].row(2) == ("main", pytest.approx(1 / 4))


def test_live_ratings_learn_from_nothing_and_remember(tmp_path):
    live = EVEN.live()
    live.add(["ana", "bo"], [1, 2])
    assert "draw" not in live.predict(["ana", "bo"])
    live.save(tmp_path / "a")
    live = placings.load(tmp_path / "a").live()
    live.add(["ana", "bo"], [1, 1])
    live.save(tmp_path / "a")
    assert draw_of(live) == draw_of(placings.load(tmp_path / "a")) == pytest.approx(0.2, abs=1e-3)


def expect(settings, lobby):
    for team in lobby.teams:
        team.strength, team.noise = 0.0, 0.5


def update(settings, lobby):
    lobby.now.draws += 7


@dataclass(frozen=True, kw_only=True)
class Coin(placings.System):
    sharpness: float = placings.setting(1, "scales the chances")
    key = "coin"
    pool_fields = ("draws",)
    expect, update = expect, update

    def newcomer(self):
        return 0.0, math.nan


def test_a_system_of_ones_own_needs_nothing_more():
    assert draw_of(Coin().fit(log_of(DRAWN))) == pytest.approx(1 / 4)


@pytest.mark.parametrize("name", WITH_CHANCES)
def test_every_system_finds_the_true_rate_without_seeing_ahead(name):
    games, system = drawn_games(3000), parse_system(name)
    rows = system.annotate(games)
    sums = rows.group_by("match").agg(total=pl.col("win").sum() + pl.col("draw").first())
    assert sums["total"].to_numpy() == pytest.approx(1)
    assert rows["draw"][2000:].mean() == pytest.approx(games["true_draw"].mean(), abs=0.02)
    other_end = games.with_columns(rank=pl.when(pl.col("match") < 2000).then("rank").otherwise(1))
    assert system.annotate(other_end)["win", "draw"][:4002].equals(rows["win", "draw"][:4002])


@pytest.mark.parametrize("name", ["royale", "hindsight", "whr:w2=0.1"])
def test_predictions_are_near_the_truth(name):
    games = drawn_games(3000)
    ratings = parse_system(name).fit(placings.read(games))
    gaps = [
        ratings.predict(game["player"].to_list())["draw"][0] - game["true_draw"][0]
        for game in games[:100].iter_slices(2)
    ]
    assert np.abs(gaps).mean() < 0.03


def test_the_rate_follows_a_change_of_rules():
    games = drawn_games(7000, propensity=np.repeat([2.0, 0.3], [3000, 4000]))
    late = placings.Royale().annotate(games).tail(1000)
    assert late["draw"].mean() == pytest.approx(late["true_draw"].mean(), abs=0.03)


@pytest.mark.parametrize("system", [placings.WHR(), placings.Hindsight()], ids=str)
def test_revised_ratings_give_the_same_however_matches_arrive(system):
    games = drawn_games(200, propensity=np.repeat([0, 1, 0], [50, 100, 50]))
    log = placings.read(games)
    whole = system.fit(log)
    parts = [log.between(start, start + 50) for start in (0, 100, 50, 150)]
    ratings = whole.system.fit(parts[0])
    for part in parts[1:]:
        ratings = ratings.update(part)
    pair = "p00", "p05"
    assert draw_of(ratings, pair) == pytest.approx(draw_of(whole, pair), abs=1e-4)


@pytest.mark.parametrize("system", [EVEN, placings.WHR()], ids=str)
def test_a_file_from_before_draws_were_counted_takes_them_from_its_log(system, tmp_path):
    system.fit(log_of(DRAWN)).save(tmp_path / "new")
    with ZipFile(tmp_path / "new") as new, ZipFile(tmp_path / "old", "w") as old:
        index = json.loads(new.read("ratings.json")) | {"version": 2}
        for state in index["state"], index["start"]:
            state["now"] = [name for name in state["now"] if "tally" not in name]
        for name in new.namelist():
            old.writestr(name, json.dumps(index) if name == "ratings.json" else new.read(name))
    assert draw_of(placings.load(tmp_path / "old")) == pytest.approx(1 / 4)


def test_the_commands(cli, tmp_path):
    rows_of(WON, DRAWN, {"cy": 1, "di": 2, "ed": 3}).write_csv(path := tmp_path / "games.csv")
    two = "predict", path, "--system", "elo:k=0", "--team", "ana", "--team", "bo"
    assert cli(*two).out.split()[:5] == ["team", "win", "draw", "expected_rank", "----"]
    assert cli(*two, "--format", "csv").csv().columns[-1] == "top_3"
    assert cli(*two, "--team", "cy").out.split()[:4] == ["team", "win", "expected_rank", "top_3"]
    words = cli("versus", path, "ana", "bo", "--system", "elo:k=0").out
    assert "ana would win with a chance of 40%, draw with 20% and lose with 40%." in words
    annotated = cli("rate", path, "--annotate", "--system", "elo", "--format", "csv").csv()
    assert annotated.columns[-2:] == ["win", "draw"]


@pytest.mark.parametrize("system", ["royale", "hindsight"])
def test_football(system, shared):
    sides = forecasts(pl.read_csv(shared("data/logs/football.csv.gz")), system)
    assert three_way_log_loss(sides) <= 0.882
    for row in reliability(sides).iter_rows(named=True):
        for outcome in "win", "draw", "loss":
            assert row[outcome] == pytest.approx(row[f"real_{outcome}"], abs=0.06)
