import pytest
from polars.testing import assert_frame_equal

import placings
from placings import League, PlacingsError
from placings.engine.settings import declared
from placings.systems.registry import SYSTEMS, parse_system
from tests.league.sheets import pieces, season, unchanged


@pytest.mark.parametrize("name", [name for name in SYSTEMS if name != "column"])
def test_a_league_brings_every_setting_with_its_value(name, tmp_path):
    league = League.init(tmp_path / "a.league", name)
    table = season(6, teams=2, size=1, pool=4)
    assert league.add(table).height == 4
    log = placings.read(league.path)
    assert all(f"{name}=" in log.system for name in declared(league.system))
    assert parse_system(log.system) == league.system
    unfitted = parse_system(name).live().ratings() if name != "whr" else None
    expected = unfitted.update(log) if unfitted else placings.WHR().fit(log)
    assert_frame_equal(league.ratings().table(), expected.table())


def test_tuning_leaves_given_settings_and_can_be_repeated(tmp_path):
    league = League.init(tmp_path / "a.league", "glicko:deviation=200")
    first, second = pieces(season(60), [0] * 20 + [1] * 40)
    league.add(first)
    league.tune()
    league.add(second)
    assert league.tune() == placings.tune(placings.read(season(60)), "glicko:deviation=200")
    assert league.system.deviation == 200
    assert league.corrections()["action"].to_list() == ["tune", "tune"]


def test_tuning_can_change_the_system(league):
    with unchanged(league, "no matches"):
        league.tune()
    league.add(season())
    with unchanged(league, "two solo players"):
        league.tune("glicko2")
    league.tune("glicko:growth=3")
    assert (league.system.key, league.system.growth) == ("glicko", 3)
    assert league.corrections()["subject", "detail"].rows() == [("glicko", "in place of elo")]


@pytest.mark.parametrize("system", ["nonesuch", "elo:k=-1", placings.Column(name="a,b")])
def test_a_bad_system_makes_no_file(system, tmp_path):
    with pytest.raises(PlacingsError):
        League.init(tmp_path / "a.league", system)
    assert not list(tmp_path.iterdir())
