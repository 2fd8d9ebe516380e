import polars as pl
import pytest
from playwright.sync_api import expect

import placings
from placings.web.names import slug

NAMES = {"p297": "Kimi Räikkönen", "p298": "<script>alert(1)</script>", "p299": "李昌鎬"}


@pytest.fixture(scope="module")
def site(season, tmp_path_factory):
    rows = season(players=300, teams=20, size=3).with_columns(
        name=pl.col("player").replace(NAMES),
        country=pl.when(pl.col("player") < "p005").then(pl.lit("FI")).otherwise(pl.lit("KR")),
    )
    folder = tmp_path_factory.mktemp("site")
    placings.build_site(placings.read(rows), folder, system="plackett-luce", min_matches=18)
    return folder


def test_search_open_a_player_and_see_a_chart(site, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((site / "index.html").as_uri())
    names = page.locator("#list tbody a")
    expect(names).to_have_count(100)
    assert not any("/data/" in url or "vega" in url for url in requests)
    assert "Räikkönen" not in page.content()
    for typed, player in (("李", "p299"), ("<SCRIPT", "p298"), ("raikkonen kim", "p297")):
        page.get_by_label("Search players").fill(typed)
        expect(names).to_have_text([NAMES[player]])
    names.click()
    expect(page.locator("h1")).to_contain_text("Kimi Räikkönen")
    expect(page.locator(".plot .mark-line path")).to_have_count(1)
    for mark in (".mark-line path", ".mark-area path"):
        box = page.locator(f".plot {mark}").bounding_box()
        assert box["width"] > 500 and box["height"] > 5
    page.locator(".plot svg").hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text("Kimi Räikkönen")
    page.go_back()
    expect(names).to_have_text(["Kimi Räikkönen"])

    page.goto((site / "about.html").as_uri())
    page.get_by_label("Find a player").fill("p299")
    page.keyboard.press("Enter")
    expect(names).to_have_text(["李昌鎬"])
    assert page.problems == []


def test_sort_filter_and_show_more(site, page):
    listed = pl.read_csv(site / "ratings.csv")
    page.goto((site / "index.html").as_uri())
    names, rows = page.locator("#list tbody a"), page.locator("#list tbody tr")
    written = rows.all_text_contents()
    page.get_by_role("button", name="Show more").click()
    expect(names).to_have_text(listed["name"].to_list())
    assert [text.replace("\n", "") for text in written] == rows.all_text_contents()[:100]

    for descending in (True, False):
        page.get_by_role("button", name="Matches").click()
        by_matches = listed.sort("matches", descending=descending, maintain_order=True)
        expect(names).to_have_text(by_matches["name"].to_list())
    page.get_by_label("Show", exact=True).select_option("provisional")
    expect(names).to_have_text(by_matches.filter("provisional")["name"].to_list())
    expect(page.locator("#list .mark").first).to_have_text("provisional")
    page.get_by_label("Show", exact=True).select_option("")
    page.get_by_label("Country").select_option("FI")
    expect(names).to_have_text(by_matches.filter(country="FI")["name"].to_list())

    page.get_by_role("link", name="2021").click()
    expect(page.locator("h1")).to_contain_text("2021")
    page.get_by_label("Search players").fill("nobody")
    expect(page.locator("#found")).to_have_text("No player matches.")
    assert page.problems == []


def test_top_players_and_picked_players_are_drawn(site, page):
    page.goto((site / "history.html").as_uri())
    lines = page.locator(".plot .mark-line path")
    expect(lines).to_have_count(10)
    page.locator(".legend li").nth(2).hover()
    expect(page.locator('.plot .mark-area path[opacity="0.25"]')).to_have_count(1)
    page.get_by_role("link", name="Compare").click()
    expect(lines).to_have_count(3)
    page.get_by_label("Add a player").fill("<script")
    page.keyboard.press("Enter")
    expect(lines).to_have_count(4)
    page.locator(".legend button").first.click()
    page.reload()
    expect(lines).to_have_count(3)
    expect(page.locator(".legend a").last).to_have_text(NAMES["p298"])
    assert page.problems == []


def test_pages_fit_a_phone_and_follow_dark_mode(site, page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    paths = [*site.glob("*.html"), *site.glob(f"players/{slug('p298')}*"), site / "years/2022.html"]
    for path in [*paths, site / "events/index.html", next(site.glob("events/*-*.html"))]:
        page.goto(path.as_uri())
        if page.locator(".plot").count():
            page.wait_for_selector(".plot svg")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, path
        expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 28)")
    assert page.problems == []


def test_long_names_never_break_a_year_in_two(season, tmp_path, page):
    rows = season().with_columns(name="a-driver-with-a-long-name-" + pl.col("player"))
    placings.build_site(placings.read(rows), tmp_path, system="plackett-luce")
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto((tmp_path / "history.html").as_uri())
    year = page.get_by_role("link", name="2021", exact=True)
    assert year.evaluate("link => link.getClientRects().length") == 1
