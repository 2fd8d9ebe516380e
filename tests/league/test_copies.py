"""Backups and restores, and the slips that must lose nothing."""

import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

from placings import League, PlacingsError
from placings.league.changes.members import renew_invitation
from placings.league.copies import restoring
from placings.league.database import VERSION, transaction
from placings.league.database.sqlite.held import HeldFile
from tests.league.sheets import duels, pieces, season

TESTS = Path(__file__).parents[1]
EARLIER = sorted([*TESTS.glob("stored/[12]_*.league"), *TESTS.glob("league/version_1*.league")])
EARLY, LATE = pieces(season(12), [0] * 8 + [1] * 4)

# Runs some SQL, and then dies with no chance to tidy up.
CRASHING = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript(sys.argv[2])
os._exit(1)
"""
READING = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('SELECT * FROM changes')"
FILLING = "CREATE TABLE filler AS SELECT randomblob(100000) FROM results; DROP TABLE filler"


@pytest.fixture
def league(file_league):
    return file_league


@pytest.fixture
def copy(league, tmp_path):
    """A backup with 8 matches, of a league that has gone on to 12."""
    league.add(EARLY)
    league.backup(tmp_path / "copy.league")
    league.add(LATE)
    return tmp_path / "copy.league"


def matches(path):
    return League(path).export()["match"].n_unique()


def names(folder):
    return sorted(file.name for file in folder.iterdir())


def execute(path, statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(statements)


def crash(path, statements):
    subprocess.run([sys.executable, "-c", CRASHING, path, statements], check=False)


def edit(path, change):
    path.write_bytes(change(path.read_bytes()))


@contextmanager
def refused(folder, message):
    """An error says `message`, and no file of the folder changes, comes or goes."""

    def contents():
        return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}

    before = contents()
    with pytest.raises(PlacingsError, match=message):
        yield
    assert contents() == before


def test_back_up_again_and_again_and_go_back_and_forth(league, copy, cli, tmp_path):
    later = tmp_path / "later.league"
    shutil.copy(copy, later)
    league.void("m0")
    expected = league.export()
    said = cli("league", "backup", league.path, later).err
    assert "with 11 matches" in said and "replaces a backup with 8" in said
    said = cli("league", "restore", copy, league.path).err
    assert "had 11 matches, and now has 8" in said and "forgotten" not in said
    assert matches(league.path) == 8
    assert_frame_equal(League.restore(later, league.path).export(), expected)
    assert names(tmp_path) == ["club.league", "copy.league", "later.league"]


@pytest.mark.parametrize("stored", EARLIER, ids=lambda path: path.name)
def test_files_of_earlier_releases_are_restored_and_backed_up(stored, tmp_path):
    old = Path(shutil.copy(stored, tmp_path / "old.league"))
    league = League.restore(old, tmp_path / "club.league")
    assert old.read_bytes() == stored.read_bytes()
    league.rebuild()
    league.backup(tmp_path / "new.league")
    League.restore(old, league.path).backup(old)
    assert_frame_equal(League(tmp_path / "new.league").export(), League(old).export())


def test_a_backup_has_nothing_that_was_deleted(league, copy):
    execute(
        league.path,
        "PRAGMA secure_delete = OFF; CREATE TABLE gone AS SELECT 'Zebedee'; DROP TABLE gone",
    )
    assert b"Zebedee" in league.path.read_bytes()
    league.backup(copy)
    assert b"Zebedee" not in copy.read_bytes()


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
def test_a_backup_is_as_private_as_the_league_and_as_the_one_before(league, copy, tmp_path):
    league.path.chmod(0o640)
    league.backup(tmp_path / "new.league")
    copy.chmod(0o600)
    league.backup(copy)
    League.restore(copy, league.path)
    League.restore(copy, tmp_path / "anew.league")
    modes = {file.stem: stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()}
    assert modes == {"club": 0o640, "new": 0o640, "copy": 0o600, "anew": 0o600}


def test_neither_takes_the_league_itself_or_its_side_files_for_the_copy(league, copy, tmp_path):
    (tmp_path / "soft").symlink_to(league.path)
    (tmp_path / "hard").hardlink_to(league.path)
    (tmp_path / "to_log").symlink_to("club.league-wal")
    messages = dict.fromkeys(("club.league", "soft", "hard"), "itself") | {".": "a folder"}
    sides = "club.league-wal", "club.league-SHM", "club.league-journal", "to_log"
    for name, message in (messages | dict.fromkeys(sides, "SQLite keeps")).items():
        with refused(tmp_path, message):
            league.backup(tmp_path / name)
        with refused(tmp_path, message):
            League.restore(tmp_path / name, league.path)


def test_neither_overwrites_another_file_or_another_league(league, copy, tmp_path):
    (tmp_path / "week.csv").write_text("winner,loser\nana,bo\n")
    execute(tmp_path / "shop.league", "CREATE TABLE results (price)")
    other = League.init(tmp_path / "other.league", "elo:k=32")
    other.add(duels(("1", "2025-01-01", "ana", "bo")))
    execute(shutil.copy(league.path, tmp_path / "newer"), f"PRAGMA user_version = {VERSION + 1}")
    for name, message in {
        "week.csv": "not.* a league file",
        "shop.league": "not a league file",
        "other.league": "another league",
        "newer": "format version",
        "absent/copy.league": "cannot be written",
    }.items():
        with refused(tmp_path, message):
            league.backup(tmp_path / name)
        with refused(tmp_path, message):
            League.restore(copy, tmp_path / name)


def test_a_damaged_league_is_not_taken_for_another_one(copy, tmp_path):
    other = Path(shutil.copy(TESTS / "league/version_1.league", tmp_path))
    execute(other, "UPDATE results SET checksum = 0")
    with refused(tmp_path, "another league"):
        League.restore(copy, other)


def test_swapped_arguments_lose_nothing(league, copy, tmp_path):
    with refused(tmp_path, r"lacks \(12 matches against 8\)"):
        League(copy).backup(league.path)
    with refused(tmp_path, "seems to be the backup"):
        League.restore(league.path, copy)

    # The league goes back, and then another way: it is the shorter of the two, and no part of it.
    league.backup(later := tmp_path / "later.league")
    League.restore(copy, league.path)
    with refused(tmp_path, "seems to be the league"):
        League(later).backup(league.path)
    league.add(duels(("new", "2025-02-01", "ana", "bo")))
    with refused(tmp_path, "lacks"):
        League(later).backup(league.path)
    with refused(tmp_path, "lacks"):
        league.backup(later)
    with refused(tmp_path, "seems to be the backup"):
        League.restore(league.path, later)


def test_a_plain_copy_is_not_overwritten_by_a_swapped_restore(league, tmp_path):
    league.add(EARLY)
    plain = shutil.copy(league.path, tmp_path / "plain.league")
    league.add(LATE)
    with refused(tmp_path, "seems to be the backup"):
        League.restore(league.path, plain)
    assert matches(League.restore(plain, league.path).path) == 8


DAMAGE = {
    "a changed name": lambda content: content.replace(b'"p3"', b'"p4"'),
    "a changed index": lambda content: content.replace(b"m7", b"m6", 1)[::-1].replace(
        b"3m", b"4m", 1
    )[::-1],
    "a page short": lambda content: content[:-4096],
    "half a header": lambda content: content[:50],
    "no tables": lambda content: content[:100] + bytes(3996) + content[4096:],
    "no first page": lambda content: bytes(4096) + content[4096:],
    "empty": lambda content: b"",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_copy_is_neither_restored_nor_overwritten(league, copy, tmp_path, damage):
    edit(copy, DAMAGE[damage])
    with refused(tmp_path, "copy.league: .*damaged"):
        League.restore(copy, league.path)
    if damage != "empty":
        with refused(tmp_path, "not overwritten"):
            league.backup(copy)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_league_spoils_no_backup_and_is_restored(league, copy, tmp_path, damage, caplog):
    edit(league.path, DAMAGE[damage])
    with refused(tmp_path, "club.league: .*(damaged|not a league)"):
        league.backup(copy)
    assert_frame_equal(League.restore(copy, league.path).export(), League(copy).export())
    assert "It was damaged, and now has 8" in caplog.text
    league.add(LATE)
    league.backup(copy)
    assert names(tmp_path) == ["club.league", "copy.league"]


def test_a_newer_foreign_or_absent_copy_is_refused(league, copy, tmp_path):
    execute(copy, f"PRAGMA user_version = {VERSION + 1}")
    execute(tmp_path / "shop.db", "CREATE TABLE results (price)")
    for name, message in (copy.name, "Upgrade"), ("shop.db", "not a league"), ("no", "no such"):
        with refused(tmp_path, message):
            League.restore(tmp_path / name, league.path)


def test_nothing_is_written_beside_the_copy_so_its_folder_may_be_read_only(league, copy, tmp_path):
    (shelf := tmp_path / "shelf").mkdir()
    copy = copy.rename(shelf / copy.name)
    os.utime(shelf, (0, 0))
    copy.chmod(0o444)
    shelf.chmod(0o555)
    try:
        League.restore(copy, league.path)
    finally:
        shelf.chmod(0o755)
    assert (matches(league.path), shelf.stat().st_mtime) == (8, 0)


def test_a_league_that_was_lost_and_begun_anew_is_restored(league, copy):
    league.path.unlink()
    League.init(league.path, "glicko")
    assert matches(League.restore(copy, league.path).path) == 8


@pytest.mark.parametrize("then", ["nothing", "deleted", "copied over", "cut short"])
@pytest.mark.parametrize(
    ("left", "statements"),
    [
        (
            "-wal",
            f"PRAGMA journal_mode = WAL; {FILLING}; REINDEX; UPDATE results SET number = number",
        ),
        ("-journal", f"PRAGMA cache_size = 1; BEGIN; DELETE FROM changes; {FILLING}"),
    ],
    ids=["wal", "journal"],
)
@pytest.mark.slow
def test_restore_after_a_crash(league, copy, tmp_path, left, statements, then):
    crash(league.path, statements)
    assert Path(f"{league.path}{left}").stat().st_size
    if then == "deleted":
        league.path.unlink()
        with refused(tmp_path, "is left from a league"):
            League(copy).backup(league.path)
    elif then == "copied over":
        shutil.copyfile(copy, league.path)
    elif then == "cut short":
        os.truncate(league.path, 5000)
    League.restore(copy, league.path)
    assert names(tmp_path) == ["club.league", "copy.league"]
    assert_frame_equal(league.export(), League(copy).export())
    league.backup(copy)  # which checks it whole


@pytest.mark.slow
def test_backup_leaves_out_what_a_killed_command_had_begun(league, copy):
    crash(league.path, f"PRAGMA cache_size = 1; BEGIN; DELETE FROM results; {FILLING}")
    league.backup(copy)
    assert matches(copy) == 12


@pytest.mark.parametrize("use", ["BEGIN; SELECT * FROM changes", "BEGIN IMMEDIATE"])
def test_a_file_that_a_command_uses_is_not_replaced(league, copy, use):
    for path, replace in (
        (league.path, lambda: League.restore(copy, league.path)),
        (copy, lambda: league.backup(copy)),
    ):
        with closing(sqlite3.connect(path, isolation_level=None)) as other:
            other.executescript(use)
            with pytest.raises(PlacingsError, match="in use"):
                replace()
    assert (matches(league.path), matches(copy)) == (12, 8)


@pytest.mark.slow
def test_a_held_league_is_in_use_even_when_it_is_damaged(league, copy):
    with closing(HeldFile(league.path)):
        subprocess.run(["cp", __file__, league.path], check=True)
        with pytest.raises(PlacingsError, match="in use"):
            League.restore(copy, league.path)


@pytest.mark.slow
def test_nobody_gets_in_between_the_checks_and_the_writing(league, copy, monkeypatch):
    def try_to_read_and_copy(*connections, copy=restoring._copy):
        command = [sys.executable, "-c", READING, league.path]
        complaints.append(subprocess.run(command, capture_output=True, text=True).stderr)
        copy(*connections)

    complaints = []
    monkeypatch.setattr(restoring, "_copy", try_to_read_and_copy)
    League.restore(copy, league.path)
    assert "database is locked" in complaints[0]


def test_a_backup_from_before_an_erasure_is_replaced_or_restored_with_a_warning(
    league, copy, tmp_path, caplog
):
    before = shutil.copy(copy, tmp_path / "before.league")
    league.forget("p3")
    league.backup(copy)
    assert b'"p3"' not in copy.read_bytes()
    League.restore(copy, league.path)
    assert "forgotten since" not in caplog.text
    League.restore(before, league.path)
    assert "brings back 1 person who was forgotten" in caplog.text


def test_a_restore_says_when_it_brings_back_a_link_that_was_replaced(league, copy, caplog):
    renew_invitation(league.path)
    league.backup(copy)
    League.restore(copy, league.path)
    assert "works again" not in caplog.text
    renew_invitation(league.path)
    League.restore(copy, league.path)
    assert "link of that backup's day works again" in caplog.text


def test_the_draft_of_a_killed_backup_is_removed_and_one_under_way_is_not(league, copy, tmp_path):
    killed, under_way = (tmp_path / f".copy.league.{digit * 32}.tmp" for digit in "01")
    killed.write_bytes(league.path.read_bytes()[:5000])
    shutil.copy(league.path, under_way)
    with transaction(under_way):
        league.backup(copy)
    assert names(tmp_path) == [under_way.name, "club.league", "copy.league"]
