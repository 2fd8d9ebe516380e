"""Run the examples of every page, and follow its links.

Python blocks are run, and so is each line of an sh block. A text block right after an sh block is
what its last line prints. Console blocks start servers or need root, so their commands are only
parsed here.
"""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import typer

from placings.cli.application import application

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"^```(python|sh|toml|csv)(?: (\S+))?\n(.*?)^```\n(?:\n```text\n(.*?)^```)?",
    re.MULTILINE | re.DOTALL,
)


def page_name(page):
    return page.relative_to(PROJECT).as_posix()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


def cells(printed):
    """Words and numbers. A number's last digit may depend on the processor."""
    return [float(cell) if re.fullmatch(r"-?\d+\.\d", cell) else cell for cell in printed.split()]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=page_name
)
@pytest.mark.slow
def test_examples_run_and_print_what_the_page_shows(page, cli, scratch):
    for number, (kind, name, code, shown) in enumerate(BLOCK.findall(page.read_text())):
        if name:
            (scratch / name).write_text(code)
        elif kind == "python":
            (script := scratch / f"{page.stem}_{number}.py").write_text(code)
            runpy.run_path(str(script))
        else:
            for line in code.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                outcome = cli(*arguments)
                assert (program, outcome.code) == ("placings", 0), f"{line}\n{outcome.err}"
            if shown:
                assert cells(outcome.out) == pytest.approx(cells(shown), abs=0.11)


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_command_and_flag_that_a_page_types_exists(page):
    for line in re.findall(r"(?:^\$ |`)placings ([a-z][^`#\n]*)", page.read_text(), re.MULTILINE):
        command, words = typer.main.get_command(application([])), shlex.split(line)
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= {*flags, "--help"}, line


def links_of(page):
    """The file and the anchor of each link and picture that stays within the project."""
    found = re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', page.read_text())
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    for path, anchor in links_of(page):
        assert path.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_a_link_leads_to_every_page_and_picture():
    linked = {path for page in PAGES for path, _ in links_of(page)}
    files = {path for ending in ("*.md", "*.png") for path in (PROJECT / "docs").rglob(ending)}
    assert files - linked == set()


def test_the_pages_that_the_code_points_to_exist():
    files = [path for folder in ("src", "tests") for path in (PROJECT / folder).rglob("*.py")]
    files += [PROJECT / "Dockerfile", PROJECT / "compose.yaml"]
    named = {name for file in files for name in re.findall(r"docs/[\w/-]+\.md", file.read_text())}
    assert named and [name for name in named if not (PROJECT / name).exists()] == []


def test_the_study_of_rating_systems_runs(scratch, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["study", "examples/season.csv"])
    runpy.run_path(str(PROJECT / "studies/rating_systems.py"), run_name="__main__")
    assert "predicts best" in capsys.readouterr().out
    assert "previous-rank" in (scratch / "rating_systems.html").read_text()
