"""elo, glicko, trueskill, plackett-luce and the baselines against independent answers."""

import json
import math
from dataclasses import dataclass

import polars as pl
import pytest
import trueskill
from openskill.models import PlackettLuce
from scipy import stats

import placings
from placings.kernels import kernel
from placings.systems import elo
from placings.systems.trueskill.truncation import after_draw, after_win
from tests.logs import by_player, log_of, rows_of, season


def pairs(ratings):
    return {row[0]: row[1:] for row in ratings.table()["player", "rating", "deviation"].rows()}


def starting(**players):
    rows = [(name, *values) for name, values in players.items()]
    return pl.DataFrame(rows, ["player", "rating", "deviation"], orient="row")


@pytest.mark.parametrize(
    ("case", "system", "tolerance"),
    [
        ("duos.csv", placings.Elo(), 1e-5),
        ("duos.csv", placings.Glicko(), 1e-5),
        ("duos.csv", placings.PlackettLuce(), 1e-5),
        ("duos.csv", placings.TrueSkill(), 1e-3),
        ("duos_tied.csv", placings.Elo(), 1e-5),
        ("duos_tied.csv", placings.Glicko(), 1e-5),
    ],
    ids=str,
)
def test_reference_cases(cases, case, system, tolerance):
    expected = json.loads((cases / "expected.json").read_text())[case][system.key]
    found = pairs(system.fit(placings.read(cases / case)))
    assert found.keys() == expected.keys()
    for player, values in expected.items():
        right = values["rating"], values.get("deviation")
        assert found[player] == pytest.approx(right, abs=tolerance)


LONG_CHAIN = {"matches": 8, "teams": 50, "pool": 120, "ties": False}


@pytest.mark.parametrize(
    ("system", "peer", "shape", "tolerance"),
    [
        (placings.TrueSkill(), trueskill.TrueSkill(), {"teams": 7, "ties": False}, 1e-3),
        (placings.TrueSkill(), trueskill.TrueSkill(), {"teams": 2, "size": 3}, 1e-3),
        (placings.TrueSkill(), trueskill.TrueSkill(), LONG_CHAIN, 1e-3),
        (placings.PlackettLuce(), PlackettLuce(), {"teams": 7, "ties": False}, 1e-9),
    ],
    ids=["trueskill", "trueskill with draws and uneven teams", "50 teams", "plackett-luce"],
)
def test_peer_packages_agree(system, peer, shape, tolerance):
    rows, known = season(**shape), {}
    new = getattr(peer, "rating", None) or peer.create_rating
    for match in rows.partition_by("match", maintain_order=True):
        teams = match.group_by("team").agg("player", pl.col("rank").first())
        before = [[known.get(name) or new() for name in team] for team in teams["player"]]
        after = peer.rate(before, ranks=teams["rank"].to_list())
        for names, values in zip(teams["player"], after, strict=True):
            known.update(zip(names, values, strict=True))
    for name, found in pairs(system.fit(placings.read(rows))).items():
        assert found == pytest.approx((known[name].mu, known[name].sigma), abs=tolerance)


def test_trueskill_far_in_the_tails():
    log = log_of({"ana": 1, "bo": 2})
    upset = starting(ana=(-323.263, 2.965), bo=(-48.441, 2.190))
    found = pairs(placings.TrueSkill().fit(log, initial=upset))
    assert found["ana"] == pytest.approx((-273.060, 2.683), abs=1e-3)
    assert found["bo"] == pytest.approx((-75.848, 2.080), abs=1e-3)
    sure = starting(ana=(3453.0, 74.0), bo=(38.0, 180.0))
    found = pairs(placings.TrueSkill(beta=240, tau=10).fit(log, initial=sure))
    assert found["ana"] == pytest.approx((3453, 74.673), abs=1e-3)
    assert found["bo"] == pytest.approx((38, 180.278), abs=1e-3)


def test_trueskill_on_a_hundred_new_players():
    table = placings.TrueSkill().fit(log_of({f"p{i}": i for i in range(1, 101)})).table()
    assert (table["rating"][0], table["rating"][-1]) == pytest.approx((62.284, -12.284), abs=1e-3)


def test_trueskill_without_draws_still_takes_a_tie():
    found = pairs(placings.TrueSkill(draw=0).fit(log_of({"a": 1, "b": 2}, {"a": 1, "b": 1})))
    assert 25 < found["a"][0] < 29
    assert found["a"][0] + found["b"][0] == pytest.approx(50)


@kernel
def cut_normals(lead):
    return after_win(lead), after_draw(lead, 0.3)


@pytest.mark.parametrize("lead", [-40, -12.1, -11.9, -3, -0.4, 0, 0.2, 1, 2.6, 5, 9, 30])
def test_cut_normals_agree_with_scipy(lead):
    cuts = (-lead, math.inf), (-0.3 - lead, 0.3 - lead)
    for found, cut in zip(cut_normals(float(lead)), cuts, strict=True):
        mean, variance = stats.truncnorm.stats(*cut)
        assert found == pytest.approx((mean, 1 - variance), abs=1e-6)


def test_trueskill_on_apex_scrims_scores_as_the_package_does(real_log):
    table = placings.compare(real_log("apex_scrims"), ["trueskill"], start=0.5).table()
    assert table["pairwise"][0] == pytest.approx(0.5690, abs=5e-5)


def test_plackett_luce_gives_tied_equals_the_mean_of_their_places():
    apart = by_player(placings.PlackettLuce().fit(log_of({"a": 1, "b": 2, "c": 3, "d": 4, "e": 5})))
    tied = by_player(placings.PlackettLuce().fit(log_of({"a": 1, "b": 1, "c": 3, "d": 3, "e": 3})))
    assert tied["a"] == pytest.approx((apart["a"] + apart["b"]) / 2)
    assert tied["c"] == pytest.approx((apart["c"] + apart["d"] + apart["e"]) / 3)


def test_elo_for_two_is_chess_elo():
    system = placings.Elo(k=32, d=400 / math.log(10))
    initial = starting(ana=(1700.0, None), bo=(1500.0, None))
    gain = 32 / (1 + 10 ** (-200 / 400))
    found = by_player(system.fit(log_of({"bo": 1, "ana": 2}), initial=initial))
    assert found == pytest.approx({"ana": 1700 - gain, "bo": 1500 + gain})


@pytest.mark.parametrize("d", [400, 20, 0.001])
def test_elo_rates_a_game_as_it_would_any_lobby(d):
    @dataclass(frozen=True, kw_only=True)
    class ByLobby(placings.Elo):
        update = elo._update_lobby

    games = [
        {f"p{n % 5}": 1, f"q{n % 7}": 1 + n % 3, **({} if n % 9 else {"r": 2})} for n in range(99)
    ]
    log = log_of(*games)
    assert by_player(placings.Elo(k=60, d=d).fit(log)) == by_player(ByLobby(k=60, d=d).fit(log))


def test_elo_splits_evenly_once_a_rating_is_not_positive():
    found = by_player(placings.Elo(start=0).fit(log_of({"ana bo": 1, "cy di": 2})))
    assert found == pytest.approx({"ana": 2.5, "bo": 2.5, "cy": -2.5, "di": -2.5})


def test_glicko_deviations_grow_with_idle_days_up_to_a_newcomers():
    log, system = log_of({"ana": 1, "bo": 2}), placings.Glicko(growth=10)
    deviation = by_player(system.fit(log), "deviation")["ana"]
    later = by_player(system.fit(log, as_of="2025-01-26"), "deviation")["ana"]
    assert later == pytest.approx(math.hypot(deviation, 50))
    assert by_player(system.fit(log, as_of="2040-01-01"), "deviation")["ana"] == 350


def test_previous_rank_counts_a_newcomer_as_half_the_teams():
    log = log_of({"a": 1, "b": 5, "c": 9}, {"a": 4, "c": 1, "x": 2, "y": 3})
    before = placings.PreviousRank().before_each_match(log).filter(match="m1")
    assert dict(before["player", "rating"].rows()) == {"a": -1, "c": -3, "x": -2, "y": -2}


def test_column_takes_the_team_mean_and_fills_a_gap_with_the_lobby_mean(caplog):
    rows = rows_of({"a b": 1, "c": 2, "d": 3, "e": 4}).with_columns(
        mmr=pl.Series([10, 30, None, 25, 3])
    )
    table = placings.compare(placings.read(rows, keep=["mmr"]), ["column:name=mmr"]).table()
    assert table["pairwise"][0] == pytest.approx(4 / 6)  # 20, 17, 25 and 3
    assert "mmr is empty in 1 row" in caplog.text


def test_column_refuses_a_result_and_a_missing_column():
    with pytest.raises(placings.PlacingsError, match="result of the match"):
        placings.Column(name="kills")
    with pytest.raises(placings.PlacingsError, match="no column 'mmr'"):
        placings.Column(name="mmr").fit(log_of({"a": 1, "b": 2}))
