from xml.etree import ElementTree

import polars as pl
import pytest

import placings
from placings.evaluation.cohorts import Cohorts
from placings.web.pages import chart_spec
from placings.web.report import report_charts, save_charts, write_report


@pytest.fixture(scope="module")
def comparison(season):
    log = placings.read(season(matches=300))
    return placings.compare(log, ["elo", "glicko", "previous-rank"])


def test_the_page_opens_with_the_verdict_and_draws_every_panel(comparison, tmp_path, page):
    write_report(comparison, tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    assert page.locator("h1 + p").inner_text() == comparison.verdict()
    rows = page.locator("#scores tbody tr").all_inner_texts()
    for text, row in zip(rows, comparison.table().to_dicts(), strict=True):
        assert text.startswith(row["system"])
        assert f"{row['pairwise']:.2%}" in text
    best = comparison.table().row(0, named=True)
    assert f"±{best['pairwise_high'] - best['pairwise']:.2%}" in rows[0]
    assert "hindsight" in page.inner_text("body")

    pairwise, figure, calibration = page.locator(".chart").all()
    pairwise.locator(".mark-line path").first.wait_for(state="attached")
    assert pairwise.locator(".mark-line path").count() == 4
    assert pairwise.locator(".mark-rule line[stroke-width='2']").count() == 3
    calibration.locator(".mark-line path").first.wait_for(state="attached")
    figure.locator(".mark-line path").first.wait_for(state="attached")
    # Three systems and chance in six metrics, and the new players, for each of three cohorts.
    assert figure.locator(".mark-line path").count() == (4 * 6 + 1) * 3
    # The ideal, and the two systems that give chances.
    assert calibration.locator(".mark-line path").count() == 3
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.problems == []


def test_each_row_but_the_best_has_its_gap_to_the_best(tmp_path, page):
    # The same player wins every match, so each of these scores is the same in all of them.
    rows = [
        {"match": match, "player": player, "rank": rank, "right": -rank, "wrong": rank}
        for match in range(20)
        for rank, player in enumerate("ab", 1)
    ]
    log = placings.read(pl.DataFrame(rows), keep=["right", "wrong"])
    systems = {name: placings.Column(name=name) for name in ("wrong", "right")}
    write_report(placings.compare(log, systems), tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    assert page.locator("#scores td:nth-child(3)").all_inner_texts() == [
        "best",
        "really worse\n−100.00 to −100.00 points",
        "really worse\n−50.00 to −50.00 points",
    ]


def test_the_names_and_their_heading_stay_in_sight_on_a_phone(season, tmp_path, page):
    log = placings.read(season(matches=20))
    write_report(placings.compare(log, {"W" * 30: placings.Elo()}), tmp_path / "r.html")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "r.html").as_uri())
    page.locator(".scroll").evaluate("box => box.scrollLeft = box.scrollWidth")
    for cell in page.locator("#scores tr > :first-child").all():
        assert 0 <= cell.bounding_box()["x"] < cell.bounding_box()["width"] < 390 / 2


def test_the_log_is_named_and_each_chart_saves_under_its_own_name(season, tmp_path, cli, page):
    season(matches=20).write_csv(log := tmp_path / "spring.csv")
    assert cli("compare", log, "--system", "elo", "--report", tmp_path / "r.html").code == 0
    page.goto((tmp_path / "r.html").as_uri())
    assert "spring.csv" in page.inner_text("h1")
    page.wait_for_function("!document.querySelector('.save a[href=\"#\"]')")
    saved = {}
    for link in page.locator(".save a").all():
        with page.expect_download() as download:
            link.click()
        saved[download.value.suggested_filename] = download.value.path().read_bytes()[:4]
    assert saved == {
        f"{name}.{kind}": start
        for name in ("pairwise", "metrics", "calibration")
        for kind, start in (("svg", b"<svg"), ("png", b"\x89PNG"))
    }
    assert page.problems == []


def test_pooled_steps_keep_the_mean_of_their_matches(comparison):
    spec = chart_spec(report_charts(comparison)["metrics"])
    drawn = pl.DataFrame(spec["data"].get("values") or spec["datasets"][spec["data"]["name"]])
    which = {"cohort": "frequent", "system": "elo"}
    # All twelve players are frequent, so every step has the same weight.
    steps = comparison.curves().filter(**which)
    assert drawn.filter(**which)["step"].to_list() == list(range(5, 101, 5))
    assert drawn.filter(**which)["mae"][0] == pytest.approx(steps["mae"][:5].mean())


def test_an_empty_cohort_gets_a_sentence_and_no_column(season, tmp_path):
    log = placings.read(season(matches=40))
    write_report(placings.compare(log, ["elo"]), tmp_path / "r.html")
    text = (tmp_path / "r.html").read_text("utf-8")
    assert "There is no column of frequent players" in text
    assert "no column of best" not in text
    assert '"Frequent players"' not in text
    lower = placings.compare(log, ["elo"], cohorts=Cohorts(frequent_matches=12))
    write_report(lower, tmp_path / "r.html")
    assert '"Frequent players"' in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("ranks", [(1, 2), (1, 1)])
def test_one_match_with_no_times_is_enough(ranks, tmp_path, page):
    log = placings.read(pl.DataFrame({"match": "m", "player": ["a", "b"], "rank": ranks}))
    write_report(placings.compare(log, ["previous-rank"]), tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    page.wait_for_selector(".chart svg.marks")
    assert "nothing to plot" in page.inner_text("body")
    assert not {"nan", "None"} & set(page.inner_text("#scores").split())
    assert page.problems == []


def test_a_column_name_stays_text(season, tmp_path, page):
    name = "</script><b id=x>"
    log = placings.read(season(matches=9).with_columns(pl.lit(1.0).alias(name)), keep=[name])
    write_report(placings.compare(log, [placings.Column(name=name)]), tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    page.wait_for_selector(".chart svg.marks")
    assert name in page.inner_text("#scores")
    assert page.locator("#x").count() == 0
    assert page.problems == []


def test_long_settings_are_shortened_and_listed_once(season, tmp_path):
    long = "glicko:start=1234.5,deviation=345.6,growth="
    log = placings.read(season(matches=20))
    write_report(placings.compare(log, [f"{long}1", f"{long}12"]), tmp_path / "r.html")
    text = (tmp_path / "r.html").read_text("utf-8")
    assert text.count(long) == 2
    assert f"<dt>glicko #2</dt><dd><code>{long}12</code>" in text


def test_charts_are_saved_as_svg_and_png(comparison, tmp_path):
    folder = tmp_path / "new" / "charts"
    save_charts(comparison, folder)
    for name, words in (("metrics", "NDCG"), ("calibration", "How often it happened")):
        texts = {node.text for node in ElementTree.parse(folder / f"{name}.svg").iter()}
        assert {words, "elo", "glicko"} <= texts
        assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(placings.PlacingsError, match="cannot be made"):
        save_charts(comparison, folder / "metrics.svg")
