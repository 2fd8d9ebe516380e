"""On Windows on Arm there is no vl-convert. All but charts must work there."""

import subprocess
import sys
from pathlib import Path

import pytest

from placings.web import vega
from placings.web.site.assets import asset

SEASON = Path(__file__).parents[2] / "examples/season.csv"
CURE = "pip install vl-convert-python"


@pytest.fixture(autouse=True)
def no_vl_convert(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    remembered = vega.can_draw, vega.vega_version, vega.vega_script, asset
    for function in remembered:
        function.cache_clear()
    yield
    for function in remembered:
        function.cache_clear()


def test_every_module_can_be_imported():
    program = """
import importlib, pkgutil, sys
sys.modules["vl_convert"] = None
import placings
for module in pkgutil.walk_packages(placings.__path__, "placings."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    "command",
    [
        "rate absent.csv --plot history.svg",
        "rate absent.csv --plot history.html",
        "compare absent.csv --charts charts",
        "tournament algs --chart formats.png",
    ],
)
def test_a_chart_is_refused_before_any_work(cli, tmp_path, command):
    outcome = cli(*command.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert CURE in outcome.err
    assert not list(tmp_path.iterdir())


def test_a_report_keeps_its_table(cli, tmp_path, page):
    outcome = cli("compare", SEASON, "--system", "elo", "--report", "report.html")
    assert outcome.code == 0 and outcome.err.count(CURE) == 1
    page.goto((tmp_path / "report.html").as_uri())
    assert "elo" in page.locator("table").first.inner_text()
    assert page.get_by_text("without vl-convert-python").count() == 3
    assert not page.problems


def test_a_site_says_why_it_has_no_charts(cli, tmp_path, page):
    outcome = cli("site", SEASON, "--system", "elo", "--out", "site")
    assert outcome.code == 0 and outcome.err.count(CURE) == 1
    page.goto((tmp_path / "site/compare.html").as_uri())
    page.locator(".plot").get_by_text("without vl-convert-python").wait_for()
    assert not page.problems
