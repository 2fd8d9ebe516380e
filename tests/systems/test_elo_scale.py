"""The scale of chess: that the advised settings give it, and who is told of them."""

import re

import polars as pl
import pytest

import placings
from placings.systems.registry import parse_system
from tests.logs import by_player, log_of, rows_of, season

NOTE = "chess players expect 91%"
DUELS = season(30, teams=2, size=1, pool=4)


def far_apart(**more):
    return pl.DataFrame({"player": ["ana", "bo"], "rating": [1900, 1500], **more})


def win_chance(system, **more):
    ratings = parse_system(system).live(initial=far_apart(**more)).ratings()
    return ratings.predict(["ana", "bo"])["win"][0]


def advised(text):
    return re.findall(r"elo:[\w=,.]*\w", text)


def test_the_advised_settings_are_the_textbooks(cli, caplog):
    placings.Elo().fit(log_of({"ana": 1, "bo": 2}))
    (system,) = advised(caplog.text)
    assert "wins 73% of the time" in caplog.text
    assert system in cli("systems").out and system in cli("systems", "--format", "csv").out
    assert win_chance(system) == pytest.approx(10 / 11, abs=1e-5)
    for result, score in (({"ana": 1, "bo": 2}, 1), ({"ana": 1, "bo": 1}, 0.5)):
        after = by_player(parse_system(system).fit(log_of(result), initial=far_apart()))
        assert after["ana"] - 1900 == pytest.approx(20 * (score - 10 / 11), abs=1e-3)


@pytest.mark.parametrize("system", ["glicko", "glicko2"])
def test_glicko_has_that_scale_already(system):
    assert win_chance(system, deviation=0.0) == pytest.approx(10 / 11, abs=1e-3)


def test_the_note_comes_once_and_only_to_those_who_left_the_scale_alone(cli, tmp_path):
    DUELS.write_csv(duels := tmp_path / "duels.csv")
    season(10).write_csv(lobbies := tmp_path / "lobbies.csv")
    assert cli("rate", duels, "--system", "elo", "--explain", "p001").err.count(NOTE) == 1
    assert advised(cli("rate", duels, "--system", "elo:k=32").err) == ["elo:k=32,d=173.72"]
    for quiet in (
        cli("rate", duels, "--system", "elo:d=400"),
        cli("rate", duels, "--system", "elo:sharpness=2"),
        cli("rate", lobbies, "--system", "elo"),
        cli("compare", duels, "--system", "elo", "--system", "glicko"),
    ):
        assert quiet.code == 0 and NOTE not in quiet.err


def test_an_update_does_not_repeat_it(caplog):
    log = placings.read(DUELS)
    placings.Elo().fit(log.between(0, 20)).update(log.between(20, 30))
    assert caplog.text.count(NOTE) == 1


@pytest.mark.parametrize("change", [True, False])
def test_a_leagues_keeper_is_told_and_either_cure_works(cli, tmp_path, change):
    league = tmp_path / "club.league"
    DUELS.write_csv(tmp_path / "first.csv")
    rows_of({"p000": 1, "p001": 2}, first_day=99).write_csv(tmp_path / "next.csv")
    cli("league", "init", league, "--system", "elo")
    told = cli("league", "add", league, tmp_path / "first.csv").err
    assert told.count(NOTE) == 1 and "placings league tune FILE --system" in told
    usual, present = advised(told)
    assert cli("league", "tune", league, "--system", usual if change else present).code == 0

    expected = placings.Elo(k=20, d=173.72) if change else placings.Elo(d=400)
    ratings, wanted = placings.League(league).ratings(), expected.fit(placings.read(DUELS))
    assert by_player(ratings) == pytest.approx(by_player(wanted))
    assert ratings.predict(["p000", "p003"]).equals(wanted.predict(["p000", "p003"]))
    assert NOTE not in cli("league", "add", league, tmp_path / "next.csv").err
