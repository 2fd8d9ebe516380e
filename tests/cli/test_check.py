import io
import os
import subprocess
import sys

import polars as pl
import pytest

import placings
from placings.cli import expanded
from tests.readers.samples import CLEAN, winners

COUNTS = {
    "formats/pubg_kaggle_agg.csv": (60, 3325, 5499, 5470, "2017-10-22", "2018-01-08", 13),
    "formats/pubg_api_match_1.json": (1, 26, 91, 91, "2019-09-08", "2019-09-08", 0),
    "formats/pubg_api_match_2.json": (1, 28, 100, 99, "2026-04-15", "2026-04-15", 1),
    "formats/football_results.csv": (2000, 4000, 4000, 83, "1872-11-30", "1935-05-30", 0),
    "formats/atp_matches_2019_head.csv": (497, 994, 994, 181, "2018-12-31", "2019-02-18", 0),
    "formats/chess_twic.pgn": (232, 464, 464, 178, "2020-05-19", "2020-05-25", 0),
    "logs/apex_scrims.csv.gz": (3032, 59618, 177422, 3507, "2024-06-28", "2026-07-03", 0),
}


@pytest.fixture
def clean(tmp_path):
    (tmp_path / "clean.csv").write_text(CLEAN.replace("rank", "Place"), encoding="utf-8")
    return tmp_path / "clean.csv"


def test_the_counts_and_what_each_column_became(cli, clean):
    outcome = cli("check", clean, "--format", "csv")
    assert outcome.out.splitlines() == [
        "matches,teams,rows,players,first,last,anonymous",
        "2,5,7,5,2025-01-31,2025-02-03,0",
    ]
    assert "one row a player" in outcome.err and "rank = Place" in outcome.err


def test_the_reading_options(cli, clean):
    options = ["--where", "match=2", "--column", "time=", "--column", "player=team", "--skip-bad"]
    (row,) = cli("check", clean, *options, "--format", "json").json()
    assert (row["matches"], row["players"], row["first"]) == (1, 3, None)


@pytest.mark.parametrize(
    "options", [["--where", "x"], ["--dates", "x"], ["--decimal", "x"], ["--encoding", "hex"]]
)
def test_a_bad_option_exits_2(cli, clean, options):
    outcome = cli("check", clean, *options)
    assert outcome.code == 2 and options[0] in outcome.err and not outcome.out


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16"))))
    assert cli("check", "-", "--format", "json").json()[0]["rows"] == 7


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "parquet", "json", "jsonl"])
def test_the_tidy_log_reads_back(cli, clean, ending):
    tidy = clean.with_name(f"tidy.{ending}")
    assert cli("check", clean, "--tidy", tidy).code == 0
    assert placings.read(tidy).table().equals(placings.read(clean).table())


def test_the_log_is_not_overwritten(cli, clean):
    before = clean.read_bytes()
    assert cli("check", clean, "--tidy", clean).code == 2 and clean.read_bytes() == before


def test_a_league_keeps_its_system_when_filtered(cli, clean):
    league = clean.with_name("club")
    assert cli("league", "init", league, "--system", "elo:k=7").code == 0
    assert cli("league", "add", league, clean).code == 0
    log = placings.read(league, where={"match": 2})
    assert len(log) == 1 and log.system == placings.read(league).system and "k=7" in log.system


@pytest.mark.slow
def test_a_console_that_lacks_a_letter_gets_no_traceback(clean):
    command = [
        "-m",
        "placings",
        "site",
        clean,
        "--system",
        "elo",
        "--out",
        clean.parent / "рейтинг",
    ]
    run = subprocess.run(
        [sys.executable, *command],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert run.returncode == 0 and b"Built the site" in run.stdout


@pytest.mark.slow
def test_a_csv_file_loads_no_other_reader(clean):
    script = "import sys, placings; placings.read(sys.argv[1]); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script, clean], capture_output=True, text=True)
    assert "polars" in run.stdout.split()
    assert not {"fastexcel", "defusedxml", "pandas", "sqlite3"} & set(run.stdout.split())


@pytest.mark.parametrize("name", COUNTS)
def test_real_files_give_their_published_counts(cli, shared, tmp_path, name):
    path, tidy = shared(f"data/{name}"), tmp_path / "tidy.csv"
    (row,) = cli("check", path, "--format", "json", "--tidy", tidy).json()
    assert tuple(v[:10] if isinstance(v, str) else v for v in row.values()) == COUNTS[name]
    assert placings.read(tidy).table().equals(placings.read(path).table())


@pytest.mark.parametrize(
    ("name", "outcomes", "at_home"),
    [("football_results.csv", (1060, 328, 612), 1780), ("chess_twic.pgn", (98, 66, 68), 232)],
)
def test_real_results_and_sides(shared, name, outcomes, at_home):
    path = shared(f"data/formats/{name}")
    assert placings.read(path).teams["home"].sum() == at_home
    log = placings.read(path, columns={"neutral": None})
    places = log.place[log.teams["home"].to_numpy() == 1]
    assert tuple((places == place).sum() for place in (1, 1.5, 2)) == outcomes


def test_a_tournament_listed_final_first_is_played_final_last(shared):
    path = shared("data/formats/atp_matches_2019_head.csv")
    assert "3 walkovers" in placings.read(path).notes[0]
    log = placings.read(path, where={"tourney_name": "Brisbane"})
    assert " ".join(log.matches["round"].unique(maintain_order=True)) == "R32 R16 QF SF F"
    assert winners(log)[-1] == "105453"


@pytest.mark.parametrize("name", ["tennis_atp", "football", "go_pro", "fortnite_finals", "f1"])
def test_real_tidy_logs_keep_their_order(shared, real_log, name):
    written = pl.read_csv(shared(f"data/logs/{name}.csv.gz"), infer_schema=False)["match"]
    assert real_log(name).matches["match"].equals(written.unique(maintain_order=True))


def test_patterns_are_expanded_where_the_shell_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.sgf", "a[1].sgf", "c.txt"):
        (tmp_path / name).touch()
    arguments = ["rate", "*.sgf", "a[1].sgf", "*.pgn", "--top", "3"]
    assert expanded(arguments) == ["rate", "a[1].sgf", "b.sgf", "a[1].sgf", "*.pgn", "--top", "3"]
