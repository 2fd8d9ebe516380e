import os
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

import placings
from placings.web.names import slug
from tests.logs import drawn_games

expect.set_options(timeout=30_000)  # a busy machine takes seconds to start a chart
NAMES = {"p297": "Kimi Räikkönen", "p298": "<script>alert(1)</script>", "p299": "李昌鎬"}
NAMES |= {"p294": "Søren Ås", "p295": "Łukasz", "p296": "Pat O'Brien"}


@pytest.fixture(scope="module")
def site(season, tmp_path_factory):
    rows = season(players=300, teams=20, size=3).with_columns(
        name=pl.col("player").replace(NAMES),
        country=pl.when(pl.col("player") < "p005").then(pl.lit("FI")).otherwise(pl.lit("KR")),
    )
    folder = tmp_path_factory.mktemp("site")
    log = placings.read(rows)
    placings.build_site(log, folder, system="plackett-luce", min_matches=18, points="algs")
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
    expect(names).to_have_text(by_matches.filter(status="provisional")["name"].to_list())
    expect(page.locator("#list .mark").first).to_have_text("provisional")
    page.get_by_label("Show", exact=True).select_option("")
    page.get_by_label("Country").select_option("FI")
    expect(names).to_have_text(by_matches.filter(country="FI")["name"].to_list())

    page.get_by_role("link", name="2021").click()
    expect(page.locator("h1")).to_have_text("The list at the end of 2021: FI")
    ended = pl.read_csv(site / "years/2021.csv").filter(country="FI")
    expect(names).to_have_text(ended["name"].to_list())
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
    expect(lines).to_have_count(1)  # the top three were only an example
    for player in "p001", "p299":
        page.get_by_label("Add a player").fill(player)
        page.keyboard.press("Enter")
    expect(page.locator("#versus h2")).to_contain_text("p001 and 李昌鎬")
    page.locator(".legend button").last.click()
    page.reload()
    expect(lines).to_have_count(2)
    expect(page.locator(".legend a").first).to_have_text(NAMES["p298"])
    assert page.problems == []


def test_pages_fit_a_phone_and_follow_dark_mode(site, page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    paths = [*site.glob("*.html"), *site.glob(f"players/{slug('p298')}*"), site / "years/2022.html"]
    paths += [site / "seasons/index.html", next(site.glob("matches/*"))]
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


def test_search_needs_no_accents_and_takes_them(site, page):
    page.goto((site / "index.html").as_uri())
    spellings = {"p294": ("soren as", "SØREN ÅS"), "p295": ("lukasz", "Łukasz")}
    spellings["p296"] = ("O’Brien", "o'brien", "obrien")
    for player, typed in spellings.items():
        for text in typed:
            page.get_by_label("Search players").fill("nobody")
            expect(page.locator("#list tbody a")).to_have_count(0)
            page.get_by_label("Search players").fill(text)
            expect(page.locator("#list tbody a")).to_have_text([NAMES[player]])


def duels(*pairs, **columns):
    rows = [
        {"match": match, "time": f"2024-03-{match + 1:02}", "player": player, "rank": rank}
        for match, pair in enumerate(pairs)
        for rank, player in enumerate(pair, 1)
    ]
    return placings.read(pl.DataFrame(rows).with_columns(**columns))


def test_the_better_known_is_found_first_and_a_country_has_its_own_ranks(tmp_path, page):
    games = [("Bruno Senna", "Sennay")] + [("Sennay", "Ayrton Senna"), ("cy", "Sennay")] * 2
    log = duels(
        *games,
        country=pl.col("player").str.contains(" ").replace_strict({True: "BR"}, default="FR"),
    )
    placings.build_site(log, tmp_path, system="elo", min_matches=1)
    page.goto((tmp_path / "index.html").as_uri())
    names = page.locator("#list tbody a")
    expect(names).to_have_text(["cy", "Bruno Senna", "Sennay", "Ayrton Senna"])
    page.get_by_label("Search players").fill("senna")
    expect(names).to_have_text(["Ayrton Senna", "Bruno Senna", "Sennay"])
    page.get_by_label("Country").select_option("BR")
    expect(page.locator("#list td:first-child")).to_have_text(["2 (4)", "1 (2)"])


def test_back_returns_to_the_same_place_in_a_longer_list(site, page):
    page.goto((site / "index.html").as_uri())
    page.get_by_role("button", name="Show more").click()
    link = page.locator("#list tbody a").nth(250)
    link.scroll_into_view_if_needed()
    name, height = link.inner_text(), link.bounding_box()["y"]
    link.click()
    expect(page.locator("h1")).to_contain_text(name)
    page.go_back()
    expect(link).to_be_in_viewport()
    assert link.bounding_box()["y"] == pytest.approx(height, abs=2)


def test_a_tap_on_a_chart_shows_the_value(tmp_path, browser):
    placings.build_site(duels(*[("ana", "bo")] * 3), tmp_path, system="elo:k=32,d=173.72")
    with browser.new_context(viewport={"width": 375, "height": 800}, has_touch=True) as phone:
        page = phone.new_page()
        page.goto((tmp_path / f"players/{slug('ana')}.html").as_uri())
        box, tip = (
            page.locator(".mark-line path").bounding_box(),
            page.locator("#vg-tooltip-element"),
        )
        # Chess Elo: 1516 after the first win, and 1544 after the third.
        corners = (
            (box["x"] + 5, box["y"] + box["height"] - 5),
            (box["x"] + box["width"] - 5, box["y"] + 5),
        )
        for corner, value in zip(
            corners, ("2024-03-01 Rating 1516", "2024-03-03 Rating 1544"), strict=True
        ):
            page.touchscreen.tap(*corner)
            page.wait_for_timeout(300)  # it must outlast the finger
            expect(tip).to_be_visible()
            assert value in " ".join(tip.inner_text().split())
            assert 0 <= tip.bounding_box()["x"] <= 375 - tip.bounding_box()["width"]


@pytest.fixture
def host(tmp_path):
    """Serves `tmp_path`, and lets browsers keep every file for an hour. `asked` has the paths."""

    class Handler(SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("Cache-Control", "max-age=3600")
            super().end_headers()

        def log_message(self, *_):
            server.asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}/"
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_rebuild_is_seen_through_a_warm_cache(tmp_path, host, page):
    def visit(names, rating):
        page.goto(host.url + "index.html")
        expect(page.locator("#list tbody a")).to_have_count(len(names))
        page.get_by_label("Search players").fill("an")
        expect(page.locator("#found")).to_have_text(f"Showing {len(names) - 1} of {len(names) - 1}")
        page.get_by_role("link", name="ana", exact=True).click()
        expect(page.locator(".facts dd").first).to_have_text(rating)
        page.locator(".plot svg").hover(position={"x": 900, "y": 10})
        expect(page.locator("#vg-tooltip-element")).to_contain_text(rating)

    elo = "elo:k=32,d=173.72"
    placings.build_site(duels(("ana", "bo")), tmp_path, system=elo)
    for path in tmp_path.rglob("*"):
        os.utime(path, (1e9, 1e9))  # the host tells files apart by the second
    visit(["ana", "bo"], "1516")
    host.asked.clear()
    visit(["ana", "bo"], "1516")
    assert set(host.asked) == {"/assets/version.txt"}
    placings.build_site(duels(("ana", "bo"), ("ana", "dan")), tmp_path, system=elo)
    visit(["ana", "bo", "dan"], "1531")
    assert page.problems == []


@pytest.mark.parametrize("system", ["hindsight", "trueskill", "plackett-luce"])
def test_head_to_head_is_that_of_versus(season, tmp_path, page, system):
    log = placings.read(season(players=8, matches=40))
    placings.build_site(log, tmp_path, system=system)
    ratings = placings.systems.registry.parse_system(system).fit(log)
    page.goto((tmp_path / f"players/{slug('p001')}.html").as_uri())
    row = page.locator("section", has_text="Usual opponents").locator("tr", has_text="p005")
    row.locator("a").last.click()
    met = ratings.versus("p001", "p005").row(0, named=True)
    record = "–".join(
        str(met[key]) for key in ("ahead", "tied", "behind") if met[key] or key != "tied"
    )
    facts = page.locator("#versus dt + dd")
    expect(facts).to_have_text([record, str(met["together"]), f"{met['win']:.0%}"])
    expect(page.locator("#versus .facts")).to_contain_text(f"{met['won_together']} won")
    page.get_by_role("button", name="Show all").click()
    expect(page.locator("#versus tr")).to_have_count(met["against"] + met["together"])
    page.locator("#versus td a").first.click()
    expect(page.locator("h1 + p")).to_contain_text(str(met["last_met"].date()))
    assert page.problems == []


@pytest.mark.parametrize("system", ["hindsight", "trueskill"])
def test_head_to_head_gives_a_win_a_draw_and_a_loss(tmp_path, page, system):
    log = placings.read(drawn_games(200))
    placings.build_site(log, tmp_path, system=system)
    table = placings.systems.registry.parse_system(system).fit(log).predict(["p09", "p03"])
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(f"{(tmp_path / 'compare.html').as_uri()}?p={slug('p09')},{slug('p03')}")
    chances = table["win"][0], table["draw"][0], table["win"][1]
    fact = page.locator("#versus .facts div").last
    expect(fact).to_contain_text(" · ".join(f"{chance:.0%}" for chance in chances))
    expect(fact).to_contain_text("that p09 wins · draws · loses")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.problems == []


def test_a_link_finds_a_match_that_has_moved_to_another_part(season, tmp_path, page, monkeypatch):
    monkeypatch.setattr("placings.web.site.tables.events._ROWS", 180)  # 30 of these matches
    rows = season(matches=32).with_columns(event=pl.lit("Open"))
    placings.build_site(placings.read(rows), tmp_path, system="elo")
    page.goto(second := (tmp_path / f"events/{slug('Open, part 2')}.html").as_uri())
    moved, gone = (each.get_attribute("id") for each in page.locator("h2[id]").all())
    kept = rows.filter(~pl.col("match").is_in(["m0", "m31"]))
    kept = pl.concat([kept, rows.filter(match="m31").with_columns(match=pl.lit("again"))])
    placings.build_site(placings.read(kept), tmp_path, system="elo")
    page.goto("about:blank")
    page.goto(f"{second}#{moved}", wait_until="commit")
    expect(page.locator(":target")).to_contain_text("m30")
    page.goto(f"{second}#{gone}")
    expect(page.locator(".verdict")).to_contain_text("no longer counts")


def test_a_revised_chart_still_shows_each_of_a_nights_matches(tmp_path, page):
    log = duels(*[("ana", "bo"), ("bo", "ana")] * 3, time=pl.lit("2024-03-01"))
    placings.build_site(log, tmp_path, system="hindsight")
    page.goto((tmp_path / f"players/{slug('ana')}.html").as_uri())
    path = page.locator('.mark-line path[stroke="#888"]').get_attribute("d")
    corners = [tuple(map(float, corner.split(","))) for corner in path[1:].split("L")]
    across, heights = zip(*corners[::2], strict=True)
    assert min(np.diff(across)) > 100
    assert np.sign(np.diff(heights)).tolist() == [1, -1, 1, -1, 1]  # down the page is a loss


def rebuild(source, folder, **options):
    log = placings.read(source) if isinstance(source, os.PathLike) else source
    for path in folder.rglob("*"):
        os.utime(path, (1e9, 1e9))
    placings.build_site(log, folder / "site", system="elo", **options)
    later = time.time() + len(log) + len(log.about.get("former_names", ()))
    for path in (folder / "site").rglob("*"):
        os.utime(path, (later, later))  # the host tells files apart by the second


def test_every_cached_address_of_a_page_is_reloaded(tmp_path, host, page):
    for names in ["ana", "dan"], ["ana", "dan", "jan"]:
        rebuild(duels(*((name, "bo") for name in names)), tmp_path)
        for query in "an", "a", "n":
            page.goto(f"{host.url}site/index.html?q={query}")
            expect(page.locator("#list tbody a")).to_have_count(len(names))


@pytest.mark.parametrize("hosted", [True, False])
def test_an_open_tab_never_mixes_two_builds(tmp_path, host, page, hosted):
    rebuild(duels(("ana", "bo"), ("ana", "bo"), ("cy", "di")), tmp_path)
    site = f"{host.url}site" if hosted else (tmp_path / "site").as_uri()
    page.goto(f"{site}/compare.html?p={slug('ana')}")
    expect(page.locator(".plot .mark-line path")).to_have_count(1)
    rebuild(duels(("cy", "di"), ("bo", "ana"), ("ana", "bo"), ("ana", "bo")), tmp_path)
    page.get_by_role("button", name="+ bo").click()
    expect(page.locator("#versus dt + dd").first).to_have_text("2–1")


def test_old_links_lead_on_or_say_what_happened(tmp_path, host, page):
    league = placings.League.init(tmp_path / "a.league", "elo")
    games = [("ana", "bo"), ("Bob", "cy"), ("di", "ana")]
    league.add(duels(*games, event=pl.format("Night {}", "match")))
    league.merge("Bob", "bo")
    league.void("2")
    rebuild(league.path, tmp_path)
    site = f"{host.url}site"
    for folder in "players", "matches":
        page.goto(f"{site}/{folder}/{slug('Bob')}.html", wait_until="commit")
        expect(page.locator("h1")).to_have_text("bo")
    for gone in f"events/{slug('Night 2')}.html", f"players/{slug('di')}.html":
        page.goto(f"{site}/{gone}")
        expect(page.locator("main")).to_contain_text("voided")
    page.goto(f"{site}/compare.html?p={slug('Bob')},{slug('di')},{slug('cy')}")
    expect(page.locator("#versus h2")).to_contain_text("bo and cy")
    expect(page.locator(".verdict")).to_contain_text("no longer in the list")

    league.merge("Bob", "bo", undo=True)
    league.void("2", undo=True)
    rebuild(league.path, tmp_path)
    page.goto(f"{site}/players/{slug('Bob')}.html", wait_until="commit")
    expect(page.locator("h1")).to_contain_text("Bob")


def test_those_who_no_longer_play_have_no_chance_today(tmp_path, page):
    dates = pl.when(pl.col("match") == 0).then(pl.lit("2022-03-01")).otherwise("time")
    placings.build_site(duels(("old", "bo"), ("ana", "bo"), time=dates), tmp_path, system="elo")
    page.goto(f"{(tmp_path / 'compare.html').as_uri()}?p={slug('old')},{slug('bo')}")
    expect(page.locator("#versus")).to_contain_text("old no longer plays")
    expect(page.locator("#versus dt")).to_have_text(["Against"])
    expect(page.locator("figcaption")).to_contain_text("players of its own day")


def test_a_download_is_what_is_on_the_screen(site, page):
    page.goto((site / "index.html").as_uri())
    page.get_by_label("Country").select_option("FI")
    page.get_by_role("button", name="Player").click()
    expect(page.locator("#list tbody a")).to_have_text([f"p00{number}" for number in range(5)])
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this list").click()
    saved = pl.read_csv(download.value.path(), infer_schema=False)
    assert saved["player"].to_list() == [f"p00{number}" for number in range(5)]
    shown = page.locator("#list tbody td:has(small:text('±'))").all_text_contents()
    assert [f"{rating} ±{doubt}" for rating, doubt in saved["rating", "deviation"].rows()] == shown


def test_a_phone_shows_a_seasons_games_and_wins(site, page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto((site / "seasons/index.html").as_uri())
    for name in "Games", "Wins", "Points":
        expect(page.get_by_role("columnheader", name=name, exact=True)).to_be_in_viewport()
