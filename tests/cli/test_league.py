import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from tests import logs
from tests.league.sheets import duels, season


@pytest.fixture
def club(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("league", "init", "club.league", "--system", "elo:k=32").code == 0
    return tmp_path / "club.league"


def test_a_keepers_weeks(cli, club):
    duels(("1", None, "Ana", "bo"), ("2", None, "bo", "cy")).write_csv("week1.csv")
    duels(("1", None, "cy", "ana")).write_csv("week2.csv")
    duels(("1", None, "ana", "cy")).write_csv("fixed.csv")
    first = cli("league", "add", club, "week1.csv", "--date", "2025-01-06")
    assert "Added 2 matches" in first.err
    assert first.out.splitlines()[3].split()[:3] == ["Ana", "1516.0", "16.0"]
    assert cli("league", "add", club, "week2.csv", "--date", "2025-01-13").code == 0

    fix = ("league", "add", club, "fixed.csv", "--date", "2025-01-13")
    refused = cli(*fix)
    assert refused.code == 2
    assert all(part in refused.err for part in ("fixed.csv", "2025-01-13/1", "--replace"))
    assert cli(*fix, "--replace").code == 0
    assert (cli(*fix).out, cli(*fix, "--format", "json").json()) == ("", [])
    assert cli("league", "void", club, "2", "--reason", "=not played").code == 0
    assert cli("league", "merge", club, "Ana", "ana").code == 0

    record = cli("league", "corrections", club, "--format", "csv").csv()
    assert record["action"].to_list() == ["replace", "void", "merge"]
    assert record["detail"][1] == "'=not played"
    rated = cli("rate", club, "--format", "json").json()
    assert [row["player"] for row in rated] == ["ana", "cy", "bo"]
    assert rated[2]["rating"] == 1484


def test_a_table_lists_the_first_ten_and_data_lists_all(cli, club):
    season(20, pool=16).write_csv("season.csv")
    assert len(cli("league", "add", club, "season.csv").out.splitlines()) == 2 + 10
    season(20, pool=16, seed=1).write_csv("season.csv")
    again = cli("league", "add", club, "season.csv", "--replace", "--format", "csv")
    assert again.csv().height == 16


@pytest.mark.parametrize("name", ["out.csv", "out.json", "out.parquet", "out.txt"])
def test_an_export_reads_back_as_the_same_log(cli, club, name):
    names = {"p1": "=1+1", "p2": "007", "p3": 'a, "b"', "p4": "李昌鎬", "p5": None, "p6": "'-x"}
    table = season().with_columns(
        pl.col("player").replace(names),
        match=(pl.col("time").dt.hour() % 4).cast(pl.String),
        event="week " + (pl.col("time").dt.hour() // 4).cast(pl.String),
        survival=pl.col("kills") / 3,
    )
    placings.League(club).add(table)
    assert cli("league", "export", club, "--out", name).code == 0
    assert_frame_equal(placings.read(name).table(), placings.read(table).table(), check_exact=True)
    assert "Added 0 matches; 12 already" in cli("league", "add", club, name).err


def test_a_bad_row_stops_the_whole_add(cli, club):
    before = club.read_bytes()
    season().write_csv("good.csv")
    duels(("x", "2025-02-01", "ana", "ana")).write_csv("bad.csv")
    outcome = cli("league", "add", club, "good.csv", "bad.csv")
    assert (outcome.code, "bad.csv" in outcome.err, club.read_bytes()) == (2, True, before)


def test_tune_prints_the_system_that_it_stored(cli, club):
    placings.League(club).add(logs.season(200))
    printed = cli("league", "tune", club, "--system", "glicko").out.strip()
    assert printed.startswith("glicko:")
    assert printed == str(placings.League(club).system)


@pytest.mark.parametrize("command", [["export"], ["corrections"], ["add", "season.csv"]])
def test_out_never_overwrites_the_league(cli, club, command):
    season().write_csv("season.csv")
    before = club.read_bytes()
    outcome = cli("league", command[0], club, *command[1:], "--out", "club.league")
    assert (outcome.code, club.read_bytes()) == (2, before)


def test_a_missing_league_is_not_made_in_passing(cli, club):
    season().write_csv("season.csv")
    outcome = cli("league", "add", "typo.league", "season.csv")
    assert (outcome.code, "league init" in outcome.err) == (2, True)
    assert not club.with_name("typo.league").exists()


@pytest.mark.slow
def test_adding_a_match_does_not_load_scipys_special_functions(club, tmp_path):
    """Loading them would take about as long as the rest of the work."""
    (sheet := tmp_path / "one.csv").write_text("date,winner,loser\n2026-01-05,ana,bo\n")
    script = "import sys; from placings.cli import run; run(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "league", "add", club, sheet]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Added 1 match" in done.stderr
    assert "scipy.special" not in done.stdout.split()
