"""A league's site: its seasons, events, days, and what lasts from one build to the next."""

import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest

import placings
from placings.web.names import slug
from placings.web.site import addresses
from tests.web.site.pages import Page, build, checked_pages, number

POINTS = placings.Format(points=[5, 2, 1], kill_points=1, games=2)


def duels(*games, **columns):
    rows = [
        {"match": f"g{number}", "time": time, "player": player, "rank": rank}
        | {name: values[number] for name, values in columns.items()}
        for number, (time, *players) in enumerate(games)
        for rank, player in enumerate(players, 1)
    ]
    return pl.DataFrame(rows)


@pytest.fixture(scope="module")
def sheets():
    """Two seasons of two divisions, whose weeks and games are numbered afresh."""
    return pl.DataFrame(
        {"season": season, "division": division, "event": f"Week {week}", "match": game}
        | {"time": f"202{season}-03-0{week}", "team": f"{division} {team}s"}
        | {"player": f"{division}{team}{seat}", "kills": (index + week + seat) % 3}
        | {"rank": (index + week * game + season) % 3 + 1, "penalty": 4 * (index == game == week)}
        for season in (1, 2)
        for week in (1, 2, 3)
        for division in "AB"
        for game in (1, 2)
        for index, team in enumerate(("owl", "fox", "elk"))
        for seat in (0, 1)
    )


def points_by_hand(rows):
    points = Counter()
    for (team, _, _), own in rows.group_by("team", "event", "match"):
        points[team] += [5, 2, 1][own["rank"][0] - 1] + own["kills"].sum() - own["penalty"][0]
    return points


def points_on(page):
    rows = [row for row in page.rows if len(row) > 6]
    assert [number(row[-1]) for row in rows] == sorted((number(r[-1]) for r in rows), reverse=True)
    return {re.match(r"\w \w+?s", row[2])[0]: number(row[-1]) for row in rows}


def test_each_division_has_its_table_week_by_week(sheets, tmp_path):
    pages = build(sheets, tmp_path, points=POINTS)
    for (season, division), own in sheets.group_by("season", "division"):
        title = f"Season {season}, Division {division}"
        assert points_on(pages[f"seasons/{slug(f'{season}/{division}')}.html"]) == points_by_hand(
            own
        )
        for week in ("Week 1", "Week 2", "Week 3"):
            (page,) = (p for p in pages.values() if f"{title} As it stood after {week}" in p.text)
            assert points_on(page) == points_by_hand(own.filter(pl.col("event") <= week))
            event = pages[f"events/{slug(f'{season}/{division}/{week}')}.html"]
            assert f"{title} · 202{season}-03-0{week[-1]} · 2 matches · 6 players" in event.text
    assert "Season 2, Division A The table after Week 3" in pages["seasons/index.html"].text
    assert "gives 5, 2, 1 points. A kill gives 1." in pages["seasons/index.html"].text
    total = points_by_hand(sheets.filter(season=2))["B owls"]
    standing = pages[f"players/{slug('Bowl0')}.html"].table(3)[0]
    assert (standing[0], number(standing[2])) == ("Season 2, Division B B owls", total)
    # Version 0.1 had one page for all of a name.
    assert pages[f"events/{slug('Week 1')}.html"].addresses[-1] == f"{slug('1/A/Week 1')}.html"


def test_seasons_without_points_get_a_note_and_a_bad_format_leaves_nothing(
    sheets, tmp_path, caplog
):
    with pytest.raises(placings.PlacingsError, match="algs"):
        build(sheets, tmp_path / "site", points="algz")
    assert not (tmp_path / "site").exists()
    assert "Tables" not in build(sheets, tmp_path)["index.html"].text
    assert "give --points" in caplog.text


def test_a_name_that_comes_back_is_a_new_event(tmp_path):
    days = ["2021-07-01", "2021-07-02", "2022-07-01", "2023-07-01", "2021-12-30", "2022-01-02"]
    names = ["Summer Cup"] * 4 + ["Winter Cup"] * 2
    pages = build(duels(*((day, "ana", "bo") for day in days), event=names), tmp_path)
    listed = {
        year: [(row[1], row[2]) for row in pages[f"events/{year}.html"].table(4)]
        for year in (2021, 2022, 2023)
    }
    assert listed == {
        2021: [("Winter Cup", "2"), ("Summer Cup 2021", "2")],
        2022: [("Summer Cup 2022", "1")],
        2023: [("Summer Cup 2023", "1")],
    }
    assert "Summer Cup 2021" in pages[f"events/{slug('Summer Cup')}.html"].text


@pytest.mark.parametrize("system", ["glicko", "whr"])
def test_days_years_and_clocks_are_those_of_the_logs_zone(tmp_path, system):
    # Chicago is five hours behind in July, and six in December.
    times = ["2024-07-05T23:30Z", "2024-07-06T04:30Z", "2025-01-01T05:30Z", "2025-01-01T06:30Z"]
    log = placings.read(duels(*((t, "ana", "bo", "cy") for t in times)), timezone="America/Chicago")
    placings.build_site(log, tmp_path, system=system, min_matches=1)
    pages = checked_pages(tmp_path)
    days = [row[0] for row in pages[f"players/{slug('ana')}.html"].rows if len(row) > 4]
    assert days[:4] == ["2025-01-01", "2024-12-31", "2024-07-05", "2024-07-05"]
    evening = pages[f"events/{slug('5 July 2024')}.html"].text
    assert "18:30" in evening and "23:30" in evening and "America/Chicago" in evening
    assert pl.read_csv(tmp_path / "years/2024.csv")["matches"].to_list() == [3, 3, 3]
    assert "../years/2024.csv" in pages["years/2024.html"].addresses
    drawn = re.search(
        r"\[(19909[\d,]+)\]", (tmp_path / f"data/player-{slug('ana')}.js").read_text()
    )
    assert {*drawn[1].split(",")} == {"19909", "20088", "20089"}  # those days, since 1970


def test_links_hold_over_a_void_and_a_merge(season, tmp_path, cli):
    league, site = tmp_path / "club.league", tmp_path / "site"
    season(players=6, matches=6).with_columns(event=pl.lit("Cup")).write_csv(tmp_path / "cup.csv")
    cli("league", "init", league)
    cli("league", "add", league, tmp_path / "cup.csv")

    def links():
        assert cli("site", league, "--out", site).code == 0
        checked_pages(site)
        return [a for a in Page(site / f"players/{slug('p000')}.html").addresses if "html#g" in a]

    before = links()
    assert cli("league", "void", league, "m1").code == 0
    assert cli("league", "merge", league, "p005", "eve").code == 0
    assert len(before) == 6 and links() == before[:4] + before[5:]
    assert Page(site / f"players/{slug('p005')}.html").addresses[-1] == f"{slug('eve')}.html"
    assert '"p005"' in (site / "data/list-current.js").read_text()


def test_a_league_remembers_its_title_and_rules(season, tmp_path, cli):
    league = tmp_path / "club.league"
    season(matches=4).write_csv(log := tmp_path / "log.csv")
    cli("league", "init", league)
    cli("league", "add", league, log)

    def front(source, folder, *options):
        assert cli("site", source, "--out", tmp_path / folder, *options).code == 0
        return Page(tmp_path / folder / "index.html").text

    front(league, "a", "--title", "Owls & co", "--min-matches", 3, "--points", "algs")
    assert "Trial" in front(league, "b", "--title", "Trial", "--system", "elo")
    text = front(league, "c")
    assert "Owls & co" in text and "fewer than 3 matches" in text and "Tables" in text
    front(log, "d", "--title", "Owls & <co>", "--system", "elo")
    assert "Owls & <co>" in front(log, "d", "--system", "elo")


def test_a_sitemap_lists_every_page_under_the_address(season, tmp_path, monkeypatch):
    def listed(name):
        return [node.text for node in ElementTree.parse(tmp_path / name).findall(".//{*}loc")]

    rows, root = season(matches=5), "https://example.org/our%20list/"
    pages = build(rows, tmp_path, url="https://example.org/our list")
    assert listed("sitemap.xml") == sorted(root + name for name in pages)
    monkeypatch.setattr(addresses, "_SITEMAP", 10)
    build(rows, tmp_path, url=root)
    parts = [listed(part.removeprefix(root)) for part in listed("sitemap.xml")]
    assert max(map(len, parts)) == 10 and sum(map(len, parts)) == len(pages)
    for address in ("example.org", "ftp://example.org", "https://example.org/?a=1", "http://["):
        with pytest.raises(placings.PlacingsError, match="not the address of a site"):
            build(rows, tmp_path, url=address)
    build(rows, tmp_path)
    assert not list(tmp_path.glob("*.xml"))


@pytest.mark.parametrize(
    ("system", "is_tuned", "is_warned_of"),
    [("royale", False, False), ("elo", True, False), ("elo:k=40", True, True)],
)
def test_a_leagues_own_settings_have_not_seen_the_scored_matches(
    tmp_path, system, is_tuned, is_warned_of
):
    sheet = placings.read(Path(__file__).parents[3] / "examples/games.csv")
    league = placings.League.init(tmp_path / "a.league", system)
    league.add(sheet)
    if is_tuned:
        league.tune()
    placings.build_site(placings.read(league.path), tmp_path / "site")
    text = Page(tmp_path / "site/about.html").text
    honest = placings.compare(sheet, [system], start=0.5, tune=is_tuned).table()["pairwise"][0]
    assert f"won {honest:.1%} of the" in text and "from the first half" in text
    assert ("too kind" in text) == is_warned_of
