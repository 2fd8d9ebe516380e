"""Saved states make a change cheap, and never change a rating. Version 1 files migrate safely."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from placings import League
from placings.league import ledger, states
from placings.league.running import RunningLeague
from placings.league.sheets import addition
from tests.league.sheets import duels, pieces, season, unchanged

# The command line, stopping for good once a migration has made its index.
STALLING = """
import sys
from placings.cli import main
from placings.league import index
def update(database, *arguments, update=index.update):
    update(database, *arguments)
    database.execute("CREATE TABLE more AS SELECT zeroblob(9000000)")  # than SQLite holds back
    print("indexed", flush=True)
    sys.stdin.readline()
index.update = update
main()
"""


@pytest.fixture
def league(file_league):
    return file_league


@pytest.fixture(autouse=True)
def often(monkeypatch):
    monkeypatch.setattr(states, "SPACING", 80)
    monkeypatch.setattr(addition, "RECENT", 16)


def query(league, statement):
    with closing(sqlite3.connect(league.path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def studio(matches):
    number = pl.int_range(pl.len())
    return season(matches, pool=20).with_columns(
        mode=pl.col("match").str.tail(1).cast(pl.Int64) % 2,
        club=pl.when(number % 5 > 0).then(number % 3),
        left=number % 11 == 0,
        bot=pl.col("player") == "p0",
        player=pl.col("player").replace("p1", None),
    )


def assert_add_says_what_a_whole_replay_does(league, sheet, **options):
    before = league.ratings().table().select("player", before="rating")
    moved = league.add(sheet, **options).select(
        "player", "before", "rating", "deviation", "matches"
    )
    expected = league.ratings().table().join(before, "player", "left").join(moved, "player", "semi")
    assert moved.height >= 6
    assert_frame_equal(moved, expected.select(moved.columns), check_row_order=False, rel_tol=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize(
    "system", ["elo", "royale:context=mode,group=club,quit=left,bots=bot", "hindsight:bots=bot"]
)
def test_no_change_leaves_a_stale_state_in_use(system, tmp_path):
    league, online = League.init(tmp_path / "a", system), not system.startswith("hindsight")
    first, late, *sheets = pieces(studio(68), [0] * 30 + [1] + [0] * 30 + [*range(2, 9)])
    league.add(first)
    assert bool(query(league, "SELECT rows FROM states")) == online
    turned = first.filter(match="m9").with_columns(rank=5 - pl.col("rank"))
    changes = [
        lambda: assert_add_says_what_a_whole_replay_does(league, late),
        lambda: assert_add_says_what_a_whole_replay_does(league, turned, replace=True),
        lambda: league.void("m5"),
        lambda: league.void("m5", undo=True),
        lambda: league.merge("p7", "seven"),
        lambda: league.season("two", date="2025-01-02"),
        lambda: league.tune("glicko"),
    ]
    for change, sheet in zip(changes if online else changes[:2], sheets, strict=False):
        change()
        assert_add_says_what_a_whole_replay_does(league, sheet)


def test_a_change_reads_as_much_of_a_long_league_as_of_a_short_one(tmp_path, monkeypatch):
    read, costs = [], []

    def entries(database, table, numbers=None, entries=ledger.entries):
        found = entries(database, table, numbers)
        read.append(len(found) * (table == "results"))
        return found

    monkeypatch.setattr(ledger, "entries", entries)
    for length in 40, 400:
        league = League.init(tmp_path / str(length), "elo")
        history, last = pieces(season(length + 1), [0] * length + [1])
        league.add(history)
        read.clear()
        league.add(last)
        RunningLeague(league.path).close()
        costs.append(sum(read))
        assert len(query(league, "SELECT rows FROM states")) <= 8
    assert costs[0] == costs[1] < 20


@pytest.mark.parametrize(
    "spoil",
    [
        "DELETE FROM states",
        "UPDATE states SET content = substr(content, 1, 900) || 'x' || substr(content, 902)",
        "UPDATE states SET stamp = 'of another release'",
        "UPDATE states SET serial = serial - 1",
    ],
)
def test_a_lost_or_damaged_state_is_made_again(league, spoil):
    history, last = pieces(season(41), [0] * 40 + [1])
    league.add(history)
    saved = query(league, "SELECT max(rows) FROM states")
    query(league, spoil)
    assert_add_says_what_a_whole_replay_does(league, last)
    assert query(league, "SELECT max(rows) FROM states") >= saved


def test_rebuild_mends_the_index(league, cli):
    league.add(season(40))
    league.void("m3")
    sound = query(league, "SELECT * FROM matches")
    query(league, "DROP TABLE matches")
    assert "league rebuild" in cli("league", "void", league.path, "m4").err
    assert cli("league", "rebuild", league.path).code == 0
    assert query(league, "SELECT * FROM matches") == sound


@pytest.fixture
def old(tmp_path):
    return League(shutil.copy(Path(__file__).with_name("version_1.league"), tmp_path))


def test_version_1_migrates_whole_at_its_first_change(old):
    with unchanged(old):
        before, record = old.export(), old.corrections()
        old.ratings()
    old.set(title="Club")
    assert query(old, "PRAGMA user_version") == [(3,)]
    assert_frame_equal(old.export(), before)
    assert_frame_equal(old.corrections()[:-1], record)
    with RunningLeague(old.path) as running:
        assert_frame_equal(running.ratings().table(), old.ratings().table())


@pytest.mark.slow
def test_a_migration_that_is_killed_leaves_version_1(old):
    before = old.path.read_bytes()
    command = [sys.executable, "-c", STALLING, "league", "void", old.path, "final"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as migrating:
        assert migrating.stdout.readline() == b"indexed\n"
        migrating.kill()
    assert old.path.read_bytes() != before
    matches = old.export()["match"].n_unique()
    assert old.path.read_bytes() == before
    old.add(duels(("1", "2025-03-03", "ana", "bo")))
    assert old.export()["match"].n_unique() == matches + 1
