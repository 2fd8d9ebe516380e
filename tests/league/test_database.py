"""The file under a league: what is left in it, its checkpoints, and what its errors mean."""

import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from placings import League, PlacingsError
from placings.league.database import DamageError, StorageError, append, length, transaction
from placings.league.database.sqlite import connection
from placings.league.database.sqlite.errors import explaining, log_size
from placings.league.database.sqlite.held import HeldFile
from placings.league.database.sqlite.scrubbing import scrub

SECRET = "Zebedee Quill"
LARGE = "1" * 500_000  # an entry, of which nine make a checkpoint due


@pytest.fixture
def league(file_league):
    return file_league


def files_with_secret(league):
    return [file.name for file in league.path.parent.iterdir() if SECRET.encode() in read(file)]


def read(file):
    """By another process, since closing the file here would drop this one's locks on it."""
    return subprocess.check_output(["cat", file])


def write_and_delete_secret(database):
    database.execute("PRAGMA secure_delete = OFF")  # as in earlier releases, on most builds
    append(database, "lists", [f'"{SECRET} {number}"' * 50 for number in range(200)])
    database.execute("COMMIT")
    database.execute("BEGIN")
    database.execute("DELETE FROM lists")


@pytest.mark.slow
def test_scrub_leaves_nothing_of_what_was_deleted(league):
    with transaction(league.path, write=True) as database:
        write_and_delete_secret(database)
    assert files_with_secret(league) == ["club.league"]
    scrub(league.path)
    assert files_with_secret(league) == []


@pytest.mark.slow
def test_scrub_empties_the_log_of_a_held_file_once_its_readers_have_gone(league, monkeypatch):
    monkeypatch.setattr("placings.league.database.store.PATIENCE", 0.1)
    with closing(HeldFile(league.path)) as held:
        with held.transaction(write=True) as database:
            write_and_delete_secret(database)
        with closing(sqlite3.connect(league.path)) as reader:
            reader.executescript("BEGIN; SELECT * FROM changes")
            with pytest.raises(StorageError, match="still reading"):
                scrub(league.path)
        assert "club.league-wal" in files_with_secret(league)
        scrub(league.path)
        assert files_with_secret(league) == []
        with held.transaction(write=True) as database:
            append(database, "lists", ["{}"])


def store(use, content="{}"):
    with use as database:
        append(database, "lists", [content])


def test_no_checkpoint_is_made_while_another_could_write(league, monkeypatch):
    """That is what SQLite's WAL-reset bug needs."""
    others_could_write = []

    def watch(statement):
        if "wal_checkpoint" in statement:
            with closing(plain_connect(league.path, timeout=0)) as other:
                try:
                    other.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError:
                    others_could_write.append(False)
                else:
                    others_could_write.append(True)

    def watched(*arguments, **options):
        database = plain_connect(*arguments, **options)
        database.set_trace_callback(watch)
        return database

    plain_connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", watched)
    with closing(HeldFile(league.path)) as held:
        for begin in held.transaction, lambda write: transaction(league.path, write):
            seen, size = len(others_could_write), league.path.stat().st_size
            for _ in range(20):
                store(begin(write=True), LARGE)
                # The file grows only by the checkpoints that were watched.
                assert (league.path.stat().st_size > size) == (len(others_could_write) > seen)
                assert log_size(league.path) < connection.LONGEST_LOG + 3 * len(LARGE)
                seen, size = len(others_could_write), league.path.stat().st_size
        scrub(league.path)
        with held.transaction() as database:
            assert length(database, "lists") == 40
    assert set(others_could_write) == {False}


def test_commits_are_flushed_past_the_drives_cache(league):
    with transaction(league.path) as database:
        for setting in "fullfsync", "checkpoint_fullfsync":
            assert database.execute(f"PRAGMA {setting}").fetchone() == (1,)


def test_a_long_read_on_another_thread_holds_up_no_commit(league):
    with (
        closing(HeldFile(league.path)) as held,
        ThreadPoolExecutor(1) as thread,
        transaction(league.path) as reading,
    ):
        for _ in range(12):
            thread.submit(store, held.transaction(write=True), LARGE).result(timeout=20)
        assert length(reading, "lists") == 0


@pytest.mark.slow
def test_a_plain_copy_of_a_held_file_is_noticed_when_it_is_copied_back(league, tmp_path):
    with closing(HeldFile(league.path)) as held:
        subprocess.run(["cp", league.path, tmp_path / "plain"], check=True)
        for _ in range(12):
            store(held.transaction(write=True), LARGE)
        subprocess.run(["touch", league.path], check=True)
        store(held.transaction(write=True))
        subprocess.run(["cp", tmp_path / "plain", league.path], check=True)
        with pytest.raises(StorageError, match="copied over it"):
            store(held.transaction(write=True))


@pytest.mark.slow
def test_a_backup_is_not_mixed_with_the_log_that_a_crash_left(league, tmp_path):
    league.backup(copy := tmp_path / "copy.league")
    with closing(HeldFile(league.path)) as held:
        store(held.transaction(write=True))
        log = read(tmp_path / "club.league-wal")
    (tmp_path / "club.league-wal").write_bytes(log)
    league.path.write_bytes(copy.read_bytes())
    with pytest.raises(PlacingsError, match=r"club.league-wal belongs to .*league restore"):
        League(league.path)
    assert league.path.read_bytes() == copy.read_bytes()


def test_the_message_for_damage_names_the_cure_and_the_log(league):
    with closing(HeldFile(league.path)) as held:
        with held.transaction(write=True) as database:
            database.execute("UPDATE changes SET checksum = 0")
        with pytest.raises(DamageError, match=r"league restore COPY .*club.league-wal"):
            league.export()
    with pytest.raises(DamageError, match=r"league restore COPY \S*club.league`.$"):
        league.export()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("IOERR_LOCK", "network share"),
        ("IOERR_SHMMAP", "network share"),
        ("PROTOCOL", "network share"),
        ("IOERR_READ", "cannot be read"),
        ("IOERR_WRITE", "disk is full"),
        ("FULL", "disk is full"),
        ("CANTOPEN", "cannot be opened"),
        ("READONLY_DBMOVED", "moved"),
        ("READONLY_DIRECTORY", "cannot be written"),
        ("TOOBIG", "too large"),
        ("ERROR", "no sign of damage"),
        ("NOLFS", "no sign of damage"),
    ],
)
def test_an_error_that_is_no_damage_gets_its_own_cause(league, code, cause):
    error = sqlite3.OperationalError("as SQLite says")
    error.sqlite_errorcode = getattr(sqlite3, f"SQLITE_{code}")
    with pytest.raises(StorageError, match=cause) as raised, explaining(league.path):
        raise error
    assert not isinstance(raised.value, DamageError)
    assert raised.value.full == (cause == "disk is full")


def test_a_mistake_in_a_program_is_no_damage(league):
    with (
        pytest.raises(StorageError, match="no sign of damage"),
        transaction(league.path) as database,
    ):
        database.execute("SELECT ?", [object()])


@pytest.mark.filterwarnings("ignore:pathlib.PurePath.as_uri")  # the product has a real Path there
def test_the_address_of_a_file_on_a_windows_share_has_no_host():
    assert connection.address(PureWindowsPath(r"C:\a b.league"), "rw") == (
        "file:///C:/a%20b.league?mode=rw"
    )
    assert connection.address(PureWindowsPath(r"\\nas\club\a.league"), "rw") == (
        "file:////nas/club/a.league?mode=rw"
    )
