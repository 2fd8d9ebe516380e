"""Nothing is lost: on real processes, real locks and real damage."""

import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from polars.testing import assert_frame_equal

import placings
from placings import League, PlacingsError
from placings.league.database import VERSION
from tests.league.sheets import pieces, season, unchanged

pytestmark = pytest.mark.slow

# The command line, stopping for a line on stdin each time it has written to a table.
PAUSING = """
import sys
from placings.cli import main
from placings.league import ledger
from placings.league.sheets import addition
def append(*arguments, append=ledger.append):
    append(*arguments)
    print("written", flush=True)
    sys.stdin.readline()
addition.append = ledger.append = append
main()
"""
CRAMPED = """
import os, resource, sys
from placings.cli import main
room = os.path.getsize(sys.argv[3]) + 50_000
resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
main()
"""
# The command line, with room for so many bytes in a file. A write beyond that fails, or kills it.
LIMITED = """
import resource, signal, sys
from placings.cli import main
room, fate = int(sys.argv.pop()), sys.argv.pop()
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, getattr(signal, fate))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
main()
"""


@pytest.fixture
def league(file_league):
    return file_league


def start(league, sheet, script=None):
    program = ["-c", script] if script else ["-m", "placings"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, *program, "league", "add", league.path, sheet]
    return subprocess.Popen(command, text=True, **pipes)


@pytest.fixture
def big(league, tmp_path):
    """A sheet for a league that has begun, too large for SQLite to hold back until the commit."""
    first, rest = pieces(season(1500, teams=40, pool=100), [0] * 5 + [1] * 1495)
    league.add(first)
    rest.write_parquet(tmp_path / "big.parquet")
    return tmp_path / "big.parquet"


@pytest.mark.parametrize("tables", [1, 3])
def test_an_add_that_is_killed_part_way_leaves_nothing(league, big, tables):
    before, size = league.export(), league.path.stat().st_size
    with start(league, big, PAUSING) as adding:
        adding.stdin.write("\n" * (tables - 1))
        adding.stdin.flush()
        assert [adding.stdout.readline() for _ in range(tables)] == ["written\n"] * tables
        adding.kill()
    assert league.path.stat().st_size > size + 500_000
    assert_frame_equal(placings.read(league.path).table(), before)
    assert league.path.stat().st_size == size
    league.add(big)
    assert len(placings.read(league.path)) == 1500


def test_a_full_disk_leaves_the_league_as_it_was(league, big):
    before = league.path.read_bytes()
    with start(league, big, CRAMPED) as adding:
        complaint = adding.communicate()[1]
    assert adding.returncode == 2
    assert "the disk is full" in complaint
    assert "Added" not in complaint
    assert len(placings.read(league.path)) == 5
    assert league.path.read_bytes() == before


@pytest.mark.parametrize("fate", ["SIG_DFL", "SIG_IGN"], ids=["killed", "disk full"])
def test_a_backup_or_restore_that_stops_half_way_leaves_the_old_file(league, tmp_path, fate):
    def stop_half_way(*arguments):
        room = large.stat().st_size // 2
        command = [sys.executable, "-c", LIMITED, "league", *arguments, fate, str(room)]
        outcome = subprocess.run(command, capture_output=True, text=True)
        if fate == "SIG_DFL":
            assert outcome.returncode == -signal.SIGXFSZ
        else:
            assert f"{arguments[-1]}: " in outcome.stderr and "disk is full" in outcome.stderr

    first, rest = pieces(season(400, teams=10, pool=40), [0] * 5 + [1] * 395)
    league.add(first)
    before = league.export()
    league.backup(small := tmp_path / "small.league")
    league.add(rest)
    league.backup(large := tmp_path / "large.league")
    stop_half_way("backup", league.path, small)
    League.restore(small, league.path)
    stop_half_way("restore", large, league.path)
    assert_frame_equal(league.export(), before)
    league.backup(small)
    assert sorted(tmp_path.iterdir()) == [league.path, large, small]


def test_two_writers_at_once_both_succeed(league, tmp_path):
    table = season(9)
    one, other = tmp_path / "one.csv", tmp_path / "other.csv"
    early, shared, late = pieces(table, [0, 1, 2] * 3)
    early.vstack(shared).write_csv(one)
    late.vstack(shared).write_csv(other)
    with start(league, one, PAUSING) as first:
        assert first.stdout.readline() == "written\n"
        with start(league, other) as second:
            assert "Waiting for another program" in second.stderr.readline()
            first.communicate("\n\n\n")
            assert "Added 3 matches; 3 already in the league" in second.communicate()[1]
    assert (first.returncode, second.returncode) == (0, 0)
    assert_frame_equal(league.export(), placings.read(table).table())


def test_threads_may_share_a_league(league):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(league.add, pieces(season(8), range(8))))
    assert_frame_equal(league.export(), placings.read(season(8)).table())


def test_a_writer_that_waits_in_vain_is_told_why(league, monkeypatch):
    monkeypatch.setattr("placings.league.database.store.PATIENCE", 0.1)
    with (
        unchanged(league, "another program has it locked"),
        closing(sqlite3.connect(league.path)) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        league.add(season())


def test_init_never_overwrites(league, tmp_path):
    with unchanged(league, "never overwrites"):
        League.init(league.path)
    (tmp_path / "empty").touch()
    for taken in tmp_path / "empty", tmp_path:
        with pytest.raises(PlacingsError, match="never overwrites"):
            League.init(taken)


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(statement)


def another_database(path):
    path.unlink()
    execute(path, "PRAGMA journal_mode = WAL; CREATE TABLE results (score)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: execute(path, f"PRAGMA user_version = {VERSION + 1}"), "version .*Upgrade"),
        (another_database, "not a league file"),
        (lambda path: path.write_text("match,player,rank\n"), "not a league file"),
        (lambda path: path.write_bytes(b""), "not a league file"),
        (lambda path: path.write_bytes(path.read_bytes()[:50]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b'"p3"', b'"p4"')), "damaged"),
        (lambda path: execute(path, "DELETE FROM results WHERE number = 3"), "damaged"),
        (lambda path: execute(path, "DELETE FROM results WHERE number = 12"), "damaged"),
        (lambda path: execute(path, "DROP TABLE players"), "damaged"),
    ],
)
def test_a_damaged_foreign_or_newer_file_is_refused_untouched(league, spoil, message):
    league.add(season())
    spoil(league.path)
    log = placings.read(season(13))
    uses = (lambda: league.add(log), lambda: league.void("m1"), lambda: league.merge("p1", "p2"))
    for use in (*uses, league.tune, league.export, league.ratings, league.corrections):
        with unchanged(league, f"club.league: .*{message}"):
            use()
    assert list(league.path.parent.iterdir()) == [league.path]


def test_no_changed_byte_changes_a_result(league):
    league.add(season())
    league.void("m3")
    sound, expected, refused = league.path.read_bytes(), league.export(), 0
    used = [at for at, byte in enumerate(sound) if byte or at % 4096 < 100]
    for at in used[::29]:
        league.path.write_bytes(sound[:at] + bytes([sound[at] ^ 0x91]) + sound[at + 1 :])
        try:
            assert_frame_equal(league.export(), expected, check_exact=True)
        except PlacingsError:
            refused += 1
    assert refused > len(used[::29]) / 2
