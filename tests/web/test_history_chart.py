from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import polars as pl
import pytest

import placings
from placings.web.history_chart import drawn_points, history_chart
from placings.web.pages import chart_spec, save_chart


def ladder(players, rounds=3, timed=True, names=None):
    """Lobbies that always finish in the order of `players`."""
    rows = [
        {"match": f"m{match}", "player": player, "rank": rank}
        | ({"time": datetime(2024, 1, 1, tzinfo=UTC) + timedelta(match)} if timed else {})
        | ({"name": names[rank - 1]} if names else {})
        for match in range(rounds)
        for rank, player in enumerate(players, 1)
    ]
    return placings.read(pl.DataFrame(rows))


def drawn(chart):
    spec = chart_spec(chart)
    return pl.DataFrame(spec["data"].get("values") or spec["datasets"][spec["data"]["name"]])


def svg_texts(chart, folder):
    save_chart(chart, folder / "chart.svg")
    return [node.text for node in ElementTree.parse(folder / "chart.svg").iter() if node.text]


def test_draws_the_history_of_the_top_players():
    ratings = placings.Glicko().fit(ladder(["di", "ana", "cy", "bo"]))
    points = drawn(history_chart(ratings, top=2))
    expected = ratings.history().filter(pl.col("player").is_in(["di", "ana"]))
    assert [["di", "ana"][line] for line in points["line"]] == expected["player"].to_list()
    assert points.select("rating", "deviation").equals(expected.select("rating", "deviation"))


def test_players_are_chosen_by_id_or_name_and_namesakes_stay_apart(tmp_path):
    log = ladder(["1", "2", "3", "4"], names=["Kim", "Kim", "Lee", "Cho"])
    chart = history_chart(placings.Glicko().fit(log), ["Lee", "2", "1", "3"])
    legend = [text for text in svg_texts(chart, tmp_path) if text[:3] in ("Kim", "Lee", "Cho")]
    assert legend == ["Lee", "Kim (2)", "Kim (1)"]


def test_an_unknown_player_is_refused_with_near_matches():
    ratings = placings.Glicko().fit(ladder(["anna", "bo"]))
    with pytest.raises(
        placings.PlacingsError, match=r"Ana' is not in the log\. Did you mean 'anna'"
    ):
        history_chart(ratings, ["Ana"])
    with pytest.raises(placings.PlacingsError, match="1 or more"):
        history_chart(ratings, top=0)


def test_needs_neither_times_nor_deviations(tmp_path):
    ratings = placings.Elo().fit(ladder(["ana", "bo"], timed=False))
    texts = svg_texts(history_chart(ratings), tmp_path)
    assert {"Match", "ana", "bo"} <= set(texts)
    assert not any("deviation" in text for text in texts)


def test_any_name_stays_text(tmp_path, page):
    names = ["</script><b>", "a\x01b", "李昌鎬", "constructor", "__proto__", 'it\'s \\ "so"']
    chart = history_chart(placings.Glicko().fit(ladder(names)))
    shown = {name.replace("\x01", "�") for name in names}
    assert shown <= set(svg_texts(chart, tmp_path))
    save_chart(chart, tmp_path / "chart.png")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    save_chart(chart, tmp_path / "chart.html")
    page.goto((tmp_path / "chart.html").as_uri())
    page.wait_for_selector(".mark-line path", state="attached")
    assert page.locator(".mark-line path").count() == len(names)
    assert set(page.locator(".role-legend-label text").all_text_contents()) == shown
    assert page.problems == []


def test_one_match_still_shows_its_uncertainty(tmp_path):
    save_chart(history_chart(placings.Glicko().fit(ladder(["a", "b"], 1))), tmp_path / "c.svg")
    groups = ElementTree.parse(tmp_path / "c.svg").iter()
    (bars,) = (group for group in groups if "mark-rule role-mark" in group.get("class", ""))
    assert len(bars) == 2
    assert all(abs(float(bar.get("y2"))) > 100 for bar in bars)


def test_a_nights_matches_are_drawn_side_by_side():
    rows = [
        {"match": f"{week}-{game}", "time": f"2024-03-{week:02}", "player": player, "rank": rank}
        for week in (1, 8)
        for game in range(7)
        for rank, player in enumerate(["ana", "bo"], 1)
    ]
    points = drawn(history_chart(placings.Glicko().fit(placings.read(pl.DataFrame(rows))), "ana"))
    first = (datetime(2024, 3, 1) - datetime(1970, 1, 1)).days
    assert (points["time"] / 86_400_000).to_list() == pytest.approx(
        range(first, first + 14), abs=1e-3
    )
    assert points["day"].to_list() == [first] * 7 + [first + 7] * 7


def test_a_chart_across_years_shows_a_rise_that_all_players_share():
    ratings = placings.Royale(growth=900, growth_matches=300).fit(ladder(["ana", "bo"], 800))
    line = sum(drawn(history_chart(ratings, name))["rating"] for name in ("ana", "bo")) / 2
    assert line[-1] - line[0] == pytest.approx(900 * 800 / 1100, abs=30)


def test_a_long_history_is_thinned_but_keeps_its_ends_and_top():
    rating = [9.0 if step == 1234 else step % 7 for step in range(5000)]
    history = pl.DataFrame({"player": "ana", "time": range(5000), "rating": rating}, strict=False)
    points = drawn_points(history)
    assert 400 < points.height < 600
    assert {0, 1234, 4999} <= set(points["time"])
