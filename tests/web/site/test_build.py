import re

import polars as pl
import pytest

import placings
from placings.systems.registry import SYSTEMS
from placings.web.names import slug
from tests.web.site.pages import Page, build, checked_pages

pytestmark = pytest.mark.slow

NAMES = [
    *("<script>alert(1)</script>", "../x", "CON", "con", "李昌鎬", "李世乭", "index", "=1+1"),
    *("a&amp;b", '"><img src=x>', "constructor", "x" * 400),
]


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_system_gives_a_whole_site(season, tmp_path, name):
    rows = season(teams=2, size=1).with_columns(seed=-pl.col("player").str.tail(2).cast(float))
    log = placings.read(rows, keep=["seed"])
    system = placings.Column(name="seed") if name == "column" else name
    assert placings.build_site(log, tmp_path, system=system) == tmp_path / "index.html"
    pages = checked_pages(tmp_path)
    assert {f"players/{slug(player)}.html" for player in rows["player"]} <= set(pages)
    assert "years/2022.html" in pages
    assert len(pages["index.html"].rows) == 1 + 12


@pytest.mark.parametrize("system", ["glicko", "whr"])
@pytest.mark.parametrize(("teams", "size"), [(2, 1), (2, 3), (5, 1), (3, 2)])
def test_logs_of_any_shape_need_no_times(season, tmp_path, system, teams, size):
    rows = season(matches=25, teams=teams, size=size).drop("time")
    pages = build(rows.with_columns(pl.col("player").replace("p003", None)), tmp_path, system)
    assert "Year-end" not in pages["history.html"].text
    assert sum(name.startswith("players/") for name in pages) == 11
    assert any("anonymous" in page.text for page in pages.values())


def test_a_profile_tells_the_players_story(tmp_path):
    games = [("ana", "bo", 2, 0), ("ana", "cy", 3, 1), ("ana", "bo", 1, 1), ("ana", "bo", 0, 1)]
    rows = pl.DataFrame(
        {"match": f"g{day}", "time": f"2024-05-0{day}", "event": "Cup", "player": player}
        | {"score": own, "rank": 1 + (own < other)}
        for day, (a, b, x, y) in enumerate(games, 1)
        for player, own, other in ((a, x, y), (b, y, x))
    )
    # Chess Elo: +16.0 against 1500, +15.3 against 1500, −2.2 against 1484, −18.0 against 1486.
    # The last chance is 56% of the five games in six that are expected to be decided.
    pages = build(rows, tmp_path, "elo:k=32,d=173.72", min_matches=3)
    page = pages[f"players/{slug('ana')}.html"]
    assert [[cell.strip() for cell in row] for row in page.rows if row] == [
        ["2024-05-04", "Cup", "Lost 0–1", "bo 1504", "47% draw 17%", "1511", "−18"],
        ["2024-05-03", "Cup", "Drew 1–1", "bo 1486", "57%", "1529", "−2"],
        ["2024-05-02", "Cup", "Won 3–1", "cy 1485", "52%", "1531", "+15"],
        ["2024-05-01", "Cup", "Won 2–0", "bo 1484", "50%", "1516", "+16"],
        ["bo", "3", "1", "1", "1"],
        ["cy", "1", "1", "0", "0"],
    ]
    assert "Rank 1 of 2 ranked Peak 1529 2024-05-03, no. 1 of all time Record 2–1–1" in page.text
    assert ["ana", "2–1–1", "1511", "+11"] in pages[f"events/{slug('Cup')}.html"].rows
    assert "provisional" in pages[f"players/{slug('cy')}.html"].text


def test_any_name_stays_text_and_keeps_its_address(season, tmp_path):
    ids = {f"p{number:03}": name for number, name in enumerate(NAMES)}
    rows = season(matches=24).with_columns(
        pl.col("player").replace(ids),
        event=pl.col("match").replace_strict({f"m{n}": NAMES[n // 2] for n in range(24)}),
        match=pl.col("match") + "<img>",
        country=pl.lit("<img>"),
        round=pl.lit("<img>"),
        team=pl.col("team") + "<img> united",
    )
    pages = build(rows, tmp_path / "site", title="<img> & co", points="algs")
    assert [path.name for path in tmp_path.iterdir()] == ["site"]
    assert len({name.lower() for name in pages}) == len(pages)
    for name, page in pages.items():
        assert re.fullmatch(r"([a-z]+/)?[a-z0-9-]{1,60}\.html", name)
        assert "img" not in page.tags and page.tags.count("script") <= 4
        assert "<img> & co" in page.text
    for name in NAMES:
        assert name in pages[f"players/{slug(name)}.html"].text
        assert name in pages[f"events/{slug(name)}.html"].text
    assert "'=1+1" in (tmp_path / "site/ratings.csv").read_text("utf-8")


def test_addresses_never_change():
    # The first 60 bits of the SHA-256 of "abc", ba7816bf8f01cfe…, in base 32.
    assert slug("abc") == "abc-xj4bnp4pahh6"
    assert slug("Kimi Räikkönen").startswith("kimi-raikkonen-")


def test_a_large_event_goes_on_in_parts(season, tmp_path):
    rows = season(players=100, matches=40, teams=25, size=4).with_columns(event=pl.lit("Open"))
    pages = build(rows, tmp_path)
    assert "30 matches" in pages[f"events/{slug('Open')}.html"].text
    assert "10 matches" in pages[f"events/{slug('Open, part 2')}.html"].text


def test_the_stated_accuracy_comes_from_an_honest_backtest(season, tmp_path):
    log = placings.read(season())
    placings.build_site(log, tmp_path)
    honest = placings.compare(log, ["hindsight"], start=0.5).table()["pairwise"][0]
    text = Page(tmp_path / "about.html").text
    assert f"ahead {honest:.1%} of the time" in text
    assert "last 60 matches" in text and "too kind" not in text
    assert "fitted to all matches" in Page(tmp_path / "years/2021.html").text
    placings.build_site(log, tmp_path, system="elo:k=40")
    assert "too kind" in Page(tmp_path / "about.html").text


def test_starting_ratings_give_pages_to_players_with_no_match(season, tmp_path):
    initial = pl.DataFrame({"player": ["absent", "p001"], "rating": [2000.0, 1700.0]})
    pages = build(season(matches=12), tmp_path, initial=initial)
    assert "Rating 2000" in pages[f"players/{slug('absent')}.html"].text
    assert "a starting rating from elsewhere" in pages["about.html"].text


def test_the_command_agrees_with_rate_and_repeats_itself(season, tmp_path, cli):
    season().write_csv(log := tmp_path / "log.csv")
    options = (log, "--system", "glicko:growth=3", "--as-of", "2022-06-30")
    built = []
    for _ in range(2):
        done = cli("site", *options, "--out", tmp_path / "site", "--title", "Our league")
        assert (done.code, "index.html" in done.out) == (0, True)
        built.append({path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()})
    assert built[0] == built[1]
    assert "Our league" in Page(tmp_path / "site/index.html").text
    rated = cli("rate", *options, "--format", "csv").csv()
    as_shown = rated.with_columns(pl.col("rating", "deviation").round().cast(int))
    assert pl.read_csv(tmp_path / "site/ratings.csv").select(rated.columns).equals(as_shown)
    assert cli("site", log, "--out", tmp_path).code == 2


def test_one_match_makes_a_site_and_a_note(season, tmp_path, caplog):
    pages = build(season(matches=1), tmp_path, "elo", min_matches=2, max_deviation=50)
    assert "How well" not in pages["about.html"].text
    assert "Nobody is ranked yet" in caplog.text
    assert "elo has no deviations" in caplog.text


def test_a_match_heading_gives_its_id_only_if_that_says_more(tmp_path):
    rows = {"match": ["1"] * 3 + ["final"] * 3, "player": [*"abcabc"], "rank": [1, 2, 3] * 2}
    log = placings.read(pl.DataFrame(rows).with_columns(event=pl.lit("cup")))
    placings.build_site(log, tmp_path, system="elo")
    text = Page(tmp_path / f"events/{slug('cup')}.html").text
    assert "Match 1 #1 Place" in text and "Match 2 final · #2 Place" in text


def test_parts_with_nothing_to_say_are_left_out(season, tmp_path):
    pages = build(season(players=6, matches=12, teams=2, size=1), tmp_path, min_matches=10)
    assert "peaks.html" not in pages
    for words in "Peak", "give or take", "Year-end", "Most points":
        assert [name for name, page in pages.items() if words in page.text] == []


def test_divisions_are_in_their_natural_order(season, tmp_path):
    division = pl.col("match").replace_strict({"m0": "10", "m1": "2", "m2": "9"})
    pages = build(season(matches=3).with_columns(division=division), tmp_path, points="algs")
    assert "Division 2Division 9Division 10" in pages["seasons/index.html"].text
    assert pages["seasons/index.html"].text.startswith("Season 2021, Division 2")


def test_a_long_index_of_events_goes_on_in_parts(season, tmp_path, monkeypatch):
    monkeypatch.setattr("placings.web.site.pages.events._INDEX_EVENTS", 20)
    pages = build(season(matches=30), tmp_path)
    sizes = [len(pages[f"events/{name}.html"].table(5)) for name in ("2021", "2021-2", "index")]
    assert sizes == [20, 10, 10]
