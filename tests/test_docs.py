"""Run the examples of every page: its python blocks, and the `placings` lines of its sh blocks."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh|toml|csv)(?: (\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
@pytest.mark.slow
def test_examples_run(page, cli, scratch):
    names = {}
    for number, (kind, name, code) in enumerate(BLOCK.findall(page.read_text())):
        if kind == "python":
            (script := scratch / (name or f"{page.stem}_{number}.py")).write_text(code)
            names = runpy.run_path(str(script), names)
        elif kind == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("placings "):
                    outcome = cli(*shlex.split(line, comments=True)[1:])
                    assert outcome.code == 0, f"{line}\n{outcome.err}"
        elif name:
            (scratch / name).write_text(code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_study_of_rating_systems_runs(scratch, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["study", "examples/season.csv"])
    runpy.run_path(str(PROJECT / "studies/rating_systems.py"), run_name="__main__")
    assert "predicts best" in capsys.readouterr().out
    assert "previous-rank" in (scratch / "rating_systems.html").read_text()
