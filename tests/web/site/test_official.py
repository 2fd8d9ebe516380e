"""A league's official lists on its site."""

import polars as pl
import pytest
from playwright.sync_api import expect

import placings
from placings.web.names import slug
from tests.league.sheets import duels
from tests.web.site.pages import build, number

# Under elo:k=32, equal players move by 16.
DECEMBER = duels(("1", "2024-12-10", "ana", "bo"), ("2", "2024-12-11", "cy", "di"))
JANUARY = duels(("3", "2025-01-10", "ana", "cy"), ("4", "2025-01-11", "ed", "fay"))
FEBRUARY = duels(("5", "2025-02-10", "di", "bo"))


@pytest.fixture
def league(tmp_path):
    league = placings.League.init(tmp_path / "a.league", "elo:k=32", rules={"min_matches": 1})
    league.add(pl.concat([DECEMBER, JANUARY, FEBRUARY]))
    league.publish(date="2024-12-31")
    league.publish(date="2025-01-31")
    return league


def site_of(league, system=None, **options):
    return build(league.path, league.path.with_name("site"), system, **options)


def changes(page):
    return {row[1]: row[4] for row in page.table(7)}


def test_each_list_has_its_change_since_the_one_before(league):
    pages = site_of(league)
    assert [row[0] for row in pages["published/index.html"].table(5)] == [
        "2025-01-31",
        "2024-12-31",
    ]
    assert "Change" not in pages["published/2024-12-31.html"].text
    moved = {"ana": "+16", "cy": "−16", "ed": "new", "fay": "new", "bo": "", "di": ""}
    assert changes(pages["published/2025-01-31.html"]) == moved
    assert changes(pages["index.html"]) == dict.fromkeys(moved, "") | {"di": "+16", "bo": "−16"}
    assert (
        "+16 since the official list of 31 January 2025" in pages[f"players/{slug('di')}.html"].text
    )


def test_a_renamed_or_merged_player_keeps_their_link_and_change(league):
    league.merge("di", "diana")
    league.publish(date="2025-02-28")
    league.merge("diana", "dee")
    league.merge("ed", "ana")
    pages = site_of(league)
    january = pages["published/2025-01-31.html"]
    assert f"../players/{slug('dee')}.html" in january.addresses
    assert changes(january)["ed"] == "new" and changes(january)["ana"] == "+16"
    assert changes(pages["published/2025-02-28.html"])["diana"] == "+16"
    now = dict(league.ratings().table()["player", "rating"].rows())
    assert changes(pages["index.html"])["dee"] == ""
    assert number(changes(pages["index.html"])["ana"]) == round(now["ana"] - 1532)


def test_an_official_list_of_new_years_eve_is_that_years_list(league):
    league.void("1")
    pages = site_of(league)
    assert pages["years/2024.html"].rows == pages["published/2024-12-31.html"].rows
    assert pages["years/2024.html"].table(6)[0][:3] == ["1", "ana", "1516"]
    assert "2024 official" in pages["history.html"].text


def test_any_other_year_end_list_says_that_it_is_not_official(league):
    league.add(duels(("0", "2023-06-01", "ana", "bo")))
    assert "This is not an official list" in site_of(league)["years/2023.html"].text


def test_a_site_under_another_system_or_of_an_earlier_day_keeps_its_own_changes(league):
    assert "Change is in the last 30 days" in site_of(league, "trueskill")["index.html"].text
    pages = site_of(league, as_of="2025-01-20")
    assert "published/2025-01-31.html" not in pages
    assert changes(pages["index.html"])["ana"] == "+16"


def test_a_forgotten_player_is_in_no_official_list(league):
    league.forget("ana")
    pages = site_of(league)
    assert [row[0] for row in pages["published/2025-01-31.html"].table(7)][:2] == ["2", "3"]
    for path in league.path.with_name("site").glob("*/*2025-01-31*"):
        assert "forgotten" not in path.read_text("utf-8")


def test_a_player_whose_matches_are_all_void_stays_in_the_list_with_no_link(league, page):
    league.void("4")
    site_of(league)
    page.goto((league.path.parent / "site/published/2025-01-31.html").as_uri())
    page.get_by_label("Search players").fill("fay")
    expect(page.locator("#list td.name")).to_have_text(["fay"])
    expect(page.locator("#list td.name a")).to_have_count(0)
    assert not page.problems
