import math
from functools import cache

import numpy as np
import polars as pl
import pytest

import placings
from benchmarks.simulated import turnover
from placings import Hindsight
from placings.engine.settings import values_of, with_values
from placings.systems.royale.smoother import engine
from tests.logs import by_player, log_of, season
from tests.systems.pools import lobbies

FIXED = with_values(Hindsight(), values_of(Hindsight()))


def elo(table, a, b):
    (one, first), (other, second) = (
        table.filter(player=p)["rating", "deviation"].row(0) for p in (a, b)
    )
    g = 1 / math.sqrt(1 + 3 * (math.log(10) / 400 / math.pi) ** 2 * (first**2 + second**2))
    return 1 / (1 + 10 ** (-g * (one - other) / 400))


@pytest.mark.parametrize("as_of", [None, "2025-04-01"])
def test_a_chance_is_elos_formula_on_the_listed_ratings(as_of):
    log = placings.read(turnover(2, 1, 400, years=1, players=60).drop("truth"))
    ratings = Hindsight(form=150, form_days=20, growth=300).fit(log, as_of=as_of)
    table = ratings.table(active_days=300)
    for a, b in zip(table["player"][:20], table["player"][20:], strict=False):
        assert ratings.predict([a, b])["win"][0] == pytest.approx(elo(table, a, b), abs=0.002)


def test_playing_a_lot_earns_nothing():
    """Equals, of whom ten play twenty times as often as the rest."""
    chance, often = np.random.default_rng(0), np.where(np.arange(70) < 10, 20, 1) / 260
    pairs = [chance.choice(70, 2, False, often) for _ in range(6000)]
    games = chance.permuted(pairs, axis=1).astype(str).tolist()  # the busy tend to be drawn first
    log = placings.read(pl.DataFrame(games, ["winner", "loser"], orient="row"))
    table = Hindsight().fit(log).table().group_by(pl.col("matches") > 300).agg(pl.mean("rating"))
    assert abs(table["rating"][0] - table["rating"][1]) < 15


def test_a_few_games_level_two_pools_and_it_says_that_they_seldom_meet(caplog):
    def pool(prefix, seed):
        rows = lobbies(1500, players=20, spread=80, seed=seed).drop("truth", "team")
        return rows.with_columns(
            pl.format(prefix + "{}", name).alias(name) for name in ("match", "player")
        )

    games = [{f"a{n % 20}": 1 + (n % 10 == 0), f"b{n % 19}": 1.5} for n in range(40)]
    log = placings.read([pool("a", 1), pool("b", 2), log_of(*games).table().drop("team")])
    assert "seldom" not in caplog.text
    gaps = {}
    for system in FIXED, placings.Royale(**values_of(FIXED)):
        level = (
            system.fit(log).table().group_by(pl.col("player").str.head(1)).agg(pl.mean("rating"))
        )
        gaps[system.key] = dict(level.rows())["a"] - dict(level.rows())["b"]
    assert gaps["hindsight"] > 200  # 36 wins in 40 are 380 points, less the prior's pull
    assert gaps["royale"] < gaps["hindsight"] - 50
    assert caplog.text.count("Some pools seldom meet") == 1


def test_one_mixed_pool_gets_no_note_on_pools(caplog):
    FIXED.fit(placings.read(lobbies(500)))
    assert "pools" not in caplog.text
    FIXED.fit(log_of({"a": 1, "b": 2}, {"c": 1, "d": 2}))
    assert "2 pools that never meet" in caplog.text


def test_ratings_that_break_down_are_refused_before_they_overflow():
    wild = values_of(placings.Hindsight()) | {"form": 1300, "form_days": 2600, "race": 1}
    with pytest.raises(placings.PlacingsError, match="did not converge"):
        placings.Hindsight(**wild | {"deviation": 700}).fit(
            placings.read(lobbies(100, 100, 1, 3000, 1000))
        )


def test_it_says_when_it_has_not_converged(monkeypatch, caplog):
    log = placings.read(season(matches=200))
    monkeypatch.setattr(engine, "MOST_SWEEPS", 1)
    with pytest.raises(placings.PlacingsError, match="did not converge"):
        FIXED.fit(log)
    monkeypatch.setattr(engine, "MOST_SWEEPS", 3)
    FIXED.fit(log)
    assert "did not converge" in caplog.text


def test_update_puts_an_older_match_in_its_place():
    log = placings.read(season())
    late = FIXED.fit(log.between(30, 60)).update(log.between(0, 30))
    assert by_player(late) == pytest.approx(by_player(FIXED.fit(log)), abs=0.01)


def test_explain_leads_to_the_listed_rating():
    ratings = FIXED.fit(placings.read(season(stats=True)))
    assert ratings.explain("p003")["rating"][-1] == pytest.approx(
        by_player(ratings)["p003"], abs=0.01
    )


def test_live_ratings_go_on_from_the_solved_ones():
    ratings = FIXED.fit(placings.read(season()))
    live = ratings.live()
    assert by_player(live) == by_player(ratings)
    changes = live.add(["p000", "p015"], [1, 2])
    assert changes["p000"] > 0 > changes["p015"]


def test_it_is_the_default_but_not_before_each_match_or_in_a_league(cli, tmp_path):
    season().write_csv(path := tmp_path / "season.csv")
    for options, system in ([], "hindsight"), (["--before-each-match"], "royale"):
        assert (
            cli("rate", path, *options).out == cli("rate", path, *options, "--system", system).out
        )
    assert placings.League.init(tmp_path / "new.league").system.key == "royale"
    assert "hindsight" in placings.compare(placings.read(path)).systems


@pytest.fixture(scope="module")
def rated(real_log):
    return cache(lambda name: Hindsight().fit(real_log(name)))


def test_the_go_list_is_believable(rated):
    listed = rated("go_pro").table()["player"].to_list()
    assert {"Shin Jinseo", "Park Junghwan", "Ke Jie"} <= set(listed[:5])
    assert not {"Xu Haohong", "Lai Junfu", "Wang Yuanjun", "Lin Junyan"} & set(listed[:10])


def test_the_formula_1_peaks_are_believable(rated):
    listed = rated("f1").peaks()["player"].to_list()
    greats = "juan-manuel-fangio jim-clark ayrton-senna alain-prost michael-schumacher"
    assert {*greats.split(), "lewis-hamilton", "max-verstappen"} <= set(listed[:25])
    assert {"lance-stroll", "nicholas-latifi", "logan-sargeant"} <= set(listed[100:])


def test_the_football_list_is_believable(rated):
    assert rated("football").table(top=10)["deviation"].max() < 100
    assert (rated("football").peaks()["time"][:10].dt.year() < 1990).sum() >= 3


@pytest.mark.parametrize(("race", "place"), [(0, 1), (1, 3000)])
def test_a_great_upset_in_a_huge_lobby_stays_within_reason(race, place):
    names = [f"p{number}" for number in range(1, 3001)]
    rating = np.where(np.arange(1, 3001) == place, 1500 + 2500 * (2 * race - 1), 1500)
    initial = pl.DataFrame({"player": names, "rating": rating, "deviation": 300})
    log = log_of(*[{name: rank for rank, name in enumerate(names, 1)}] * 3)
    table = with_values(FIXED, {"race": race}).fit(log, initial=initial).table()
    assert table["rating"].is_between(-1000, 4000).all()


def test_large_real_lobbies(real_log):
    """Elo-MMR's `mmr-fast` has 0.7067."""
    assert (
        placings.compare(real_log("codeforces"), ["hindsight"], start=0.5).table()["pairwise"][0]
        >= 0.73
    )


@pytest.mark.parametrize(
    "pool", [(3000, 2, 1, 2000, 1500), (300, 8, 1, 2000, 400), (100, 100, 1, 3000, 1000)], ids=str
)
@pytest.mark.slow
def test_it_converges_where_players_are_far_apart_and_seldom_seen(pool, caplog):
    placings.Hindsight(deviation=700).fit(placings.read(lobbies(*pool)))
    assert "converge" not in caplog.text
