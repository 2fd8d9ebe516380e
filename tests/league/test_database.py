"""The file under a league: what is left in it, its checkpoints, and what its errors mean."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from placings.league.database import HeldFile, StorageError, append, connection, scrub, transaction

SECRET = "Zebedee Quill"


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


def test_scrub_leaves_nothing_of_what_was_deleted(league):
    with transaction(league.path, write=True) as database:
        write_and_delete_secret(database)
    assert files_with_secret(league) == ["club.league"]
    scrub(league.path)
    assert files_with_secret(league) == []


def test_scrub_empties_the_log_of_a_held_file_once_its_readers_have_gone(league, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE", 0.1)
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
