"""No command writes over a file that it reads."""

import sys
from pathlib import Path

import pytest

from tests.readers.samples import CLEAN


@pytest.fixture(autouse=True)
def files(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("logs/old").mkdir(parents=True), Path("site").mkdir()
    texts = dict.fromkeys(["logs/week1.csv", "logs/old/week0.csv"], CLEAN)
    texts |= dict.fromkeys(["start.csv", "site/list.csv"], "player,rating\nana,1600\n")
    texts |= {"teams.csv": "team,player\nx,ana\ny,7\n", "skills.txt": "0.2\n0.5\n0.9\n"}
    texts |= {"site/.placings-site": "list.csv\n", "log.svg": CLEAN}
    for name, text in texts.items():
        Path(name).write_text(text, encoding="utf-8")
    Path("link.csv").symlink_to("logs/week1.csv")
    Path("twin.csv").hardlink_to("logs/week1.csv")
    assert cli("tournament", "algs", "--toml", "--out", "rules.toml").code == 0
    assert cli("league", "init", "club").code == 0


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "rate logs --out logs/week1.csv",
        "rate logs --out logs/../logs/old/week0.csv",
        "rate logs --out link.csv",
        "rate logs --out twin.csv",
        "rate log.svg --plot log.svg",
        "check logs --tidy logs/week1.csv",
        "league add club logs --out logs/week1.csv",
        "rate logs --initial start.csv --out start.csv",
        "compare logs --report logs/week1.csv",
        "compare log.svg --charts .",
        "site logs --initial site/list.csv --out site",
        "tournament rules.toml --report rules.toml",
        "tournament algs --field logs --out logs/week1.csv",
        "tournament algs --field logs --teams teams.csv --out teams.csv",
        "tournament algs --arena extended,skills=skills.txt --out skills.txt",
        "standings rules.toml logs --out rules.toml",
        "standings rules.toml logs --report logs/week1.csv",
        "arena --skills skills.txt --log skills.txt",
        "check logs --tidy new.csv --out new.csv",
    ],
)
def test_an_input_is_never_overwritten(cli, command):
    before, outcome = contents(), cli(*command.split())
    assert outcome.code == 2 and "would" in outcome.err and "write" in outcome.err
    assert contents() == before and "note:" not in outcome.err


def test_standard_input_from_the_same_file(cli, monkeypatch):
    with Path("logs/week1.csv").open(encoding="utf-8") as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert "would overwrite" in cli("check", "-", "--out", "logs/week1.csv").err


def test_an_earlier_output_may_be_replaced(cli):
    for _ in range(2):
        assert cli("check", "logs", "--out", "logs/counts.txt", "--tidy", "tidy.csv").code == 0
