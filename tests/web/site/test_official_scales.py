"""Where today's list cannot be set against an official one."""

import placings
from tests.league.sheets import season
from tests.web.site.pages import build


def test_no_change_is_counted_across_a_change_of_system(tmp_path):
    league = placings.League.init(tmp_path / "a.league", "trueskill")
    league.add(season())
    best = league.publish(date="2025-01-01")["rating"][0]
    league.tune("elo:k=32,d=400")
    assert "in the last 30 days" in build(league.path, tmp_path / "a", None)["index.html"].text
    league.publish(date="2025-01-02")
    pages = build(league.path, tmp_path / "b", None)
    assert "Change" not in pages["published/2025-01-02.html"].text
    assert f"{best:.1f}" in pages["published/2025-01-01.html"].text


def test_a_part_of_a_league_has_no_official_lists(tmp_path):
    league = placings.League.init(tmp_path / "a.league", "elo")
    league.add(season())
    league.publish()
    part = placings.read(league.path, where={"match": ["m0", "m1"]})
    assert "published/index.html" not in build(part, tmp_path / "site", None)
