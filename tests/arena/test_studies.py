import runpy
import sys
from pathlib import Path

import polars as pl
import pytest

from placings import Arena

STUDIES = Path(__file__).parents[2] / "studies"


def test_the_papers_page_is_whole_and_works_offline(tmp_path, monkeypatch, page):
    out = tmp_path / "luck.html"
    monkeypatch.setattr(sys, "argv", ["", "--games", "20", "--runs", "2", "--out", str(out)])
    runpy.run_path(str(STUDIES / "battle_royale_luck.py"), run_name="__main__")
    page.goto(out.as_uri())
    assert (page.locator("svg").count(), page.locator("details tr").count()) == (4, 1 + 96)
    ours = Arena(shrink=False).simulate(20, seed=1).table()["spearman"][0]
    assert f"{ours:.3f}" in page.locator("tr", has_text="0.345 and 14.5%").inner_text()
    assert page.problems == []


def test_true_skill_is_recovered_by_a_real_system_and_metrics_face_the_right_way():
    study = runpy.run_path(str(STUDIES / "true_skill.py"))
    season = Arena(players=20).season(600, pool=40, newcomers=0.001)
    judged = study["judge"](season, ["elo", "previous-rank"])
    recovery = dict(judged.select("system", "recovery").iter_rows())
    assert 0 < recovery["previous-rank"] < 0.5 < recovery["elo"] < 1
    steady = study["agreement"](judged).filter(pl.col("metric").is_in(["mae", "tau"]))
    assert steady["agreement"].to_list() == pytest.approx([1, 1])
