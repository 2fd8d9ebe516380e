"""A sheet that is refused gets whole commands, each of which adds it."""

import io
import shlex
from pathlib import Path

import pytest

import placings
from placings.cli import run

UNDATED = "winner,loser\nana,bo\ncy,di\nana,cy\n"
DATED = "date,winner,loser\n2025-01-06,ana,bo\n2025-01-07,cy,di\n2025-01-08,ana,cy\n"
NUMBERED = "game,winner,loser\n1,ana,bo\n2,cy,di\n"
A_BAD_ROW = "game,player,rank\n1,ed,1\n1,bo,2\n2,ed,x\n2,bo,1\n3,ed,2\n3,cy,1\n"
# What the league has, with its options; the new sheet, with its options; and for each command that
# is offered, the matches that the league then has.
CASES = {
    "a game again": (UNDATED, "", "winner,loser\ncy,di\n", "", [3, 4]),
    "a far date": (DATED, "", "date,winner,loser\n2005-01-06,bo,di\n", "", [4]),
    "dates gained": (UNDATED, "--date 2025-01-01", DATED, "", [3, 6]),
    "a split name": ("winner,loser\nA & B,C\nD,E\n", "", "winner,loser\nC,A & B\n", "", [3]),
    "a correction": (NUMBERED, "", NUMBERED.replace("cy,di", "di,cy"), "", [2]),
    "ids again": (NUMBERED, "", "game,winner,loser\n1,bo,cy\n2,di,ana\n", "", [4, 2]),
    "no date": (DATED, "", "winner,loser\nbo,di\n", "", [4]),
    "a date too many": (DATED, "", DATED, "--date 2025-02-01", [3, 6]),
    "one with an equals sign": (DATED, "", DATED, "--date=2025-02-01", [3, 6]),
    "an event too many": (UNDATED, "", "event,winner,loser\ncup,bo,di\n", "--event open", [4, 4]),
    "dates in an undated league": (UNDATED, "", DATED, "", [3]),
    "a bad row and no date": (DATED, "", A_BAD_ROW, "", [5]),
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def league_with(sheet, options=""):
    league = placings.League.init("a.league", "elo")
    Path("old.csv").write_text(sheet)
    assert run(["league", "add", "a.league", "old.csv", *options.split()]) == 0
    return league


@pytest.mark.parametrize(("old", "then", "new", "now", "totals"), CASES.values(), ids=CASES)
def test_each_offered_command_adds_the_sheet(old, then, new, now, totals, capsys):
    league = league_with(old, then)
    before = league.path.read_bytes()
    Path("new week.csv").write_text(new)
    assert run(["league", "add", "a.league", "new week.csv", *now.split()]) == 2
    assert league.path.read_bytes() == before
    lines = capsys.readouterr().err.splitlines()
    found = []
    for command in (line for line in lines if line.startswith("placings league add ")):
        league.path.write_bytes(before)
        assert run(shlex.split(command)[1:]) == 0
        found.append(len(placings.read(league.path)))
    assert found == totals


@pytest.mark.parametrize("case", ["dates gained", "a split name", "a bad row and no date"])
def test_in_python_each_offered_call_adds_the_sheet(case):
    old, then, new, _, totals = CASES[case]
    league = league_with(old, then)
    before, source = league.path.read_bytes(), Path("new.csv")
    source.write_text(new)
    with pytest.raises(placings.PlacingsError) as refusal:
        league.add(source)
    found = []
    for call in (line for line in str(refusal.value).splitlines() if line.startswith("league.")):
        league.path.write_bytes(before)
        eval(call, {"placings": placings, "league": league, "source": source})
        found.append(len(placings.read(league.path)))
    assert found == totals


def test_a_piped_sheet_is_tried_too(monkeypatch, capsys):
    league_with(UNDATED)
    monkeypatch.setattr("sys.stdin", io.StringIO("winner,loser\ncy,di\n"))
    assert run(["league", "add", "a.league", "-"]) == 2
    assert "\nplacings league add a.league - --allow repeats" in capsys.readouterr().err


def test_a_reading_that_the_league_would_refuse_is_not_offered(capsys):
    league_with(UNDATED).merge("cy", "ed")
    Path("new.csv").write_text(A_BAD_ROW)
    assert run(["league", "add", "a.league", "new.csv"]) == 2
    told = capsys.readouterr().err
    assert "cannot be one player" in told and "\nplacings " not in told


def test_two_things_may_need_allowing(capsys):
    league_with(UNDATED, "--date 2025-01-01")
    Path("new.csv").write_text(DATED.replace("2025", "2005"))
    assert run(["league", "add", "a.league", "new.csv"]) == 2
    assert "new.csv --allow repeats --allow far-dates\n" in capsys.readouterr().err


def test_a_players_column_may_be_put_anywhere():
    columns = "--column entrant=Ana --column entrant=Bo"
    league = league_with("Date,Ana,Bo\n2025-03-10,10,20\n", columns)
    Path("new.csv").write_text("Date,Al,Ana,Bo\n2025-03-10,,10,20\n2025-03-11,3,9,4\n")
    assert run(f"league add a.league new.csv --column entrant=Al {columns}".split()) == 0
    assert len(placings.read(league.path)) == 2
