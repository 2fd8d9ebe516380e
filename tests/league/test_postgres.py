"""What only a league in PostgreSQL has: its errors, its rights, and the way there and back."""

import re
import shutil
import socket
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
from polars.testing import assert_frame_equal

import placings
from placings import League, PlacingsError
from placings.addresses import DatabaseUrl
from placings.league.database import TABLES, VERSION, DamageError, transaction
from placings.league.running import RunningLeague
from tests.league.sheets import duels, season, unchanged
from tests.league.test_running import assert_serves_its_file, duel, statuses
from tests.postgres import Server, run

SECRET = "hunter2-secret"
STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def url(new_url):
    return new_url()


@pytest.fixture
def refusal(cli, postgres):
    """Of a command, with no password in anything that it prints."""

    def refused(*arguments):
        outcome = cli(*arguments)
        assert outcome.code == 2
        assert not re.search(f"hunter2|secret|{postgres.password}", outcome.out + outcome.err)
        return outcome.err

    return refused


def as_user(url, user, password=SECRET):
    return re.sub("//.*@", f"//{user}:{password}@", url)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgresql://ana:pw@db:5432/game", "postgresql://ana@db:5432/game"),
        ("postgres://ana:p@s/s w:d@db/game", "postgres://ana@db/game"),
        ("postgresql://db/game?password=pw&user=ana", "postgresql://db/game?user=ana"),
        ("postgresql://db:5432/game?user=ana&password=p@w", "postgresql://db:5432/game?user=ana"),
        ("postgresql://db/game?sslpassword=pw", "postgresql://db/game"),
        ("postgresql://[::1]:5432/game", "postgresql://[::1]:5432/game"),
        ("postgresql:///game", "postgresql:///game"),
    ],
)
def test_a_url_is_shown_without_its_password(url, shown):
    assert f"{DatabaseUrl(url)}" == shown and repr(DatabaseUrl(url)) == f"DatabaseUrl({shown!r})"
    assert DatabaseUrl(url).stem == "game"


def test_every_command_takes_a_url_and_prints_no_password(postgres, cli, tmp_path):
    url, file = postgres.new_database(), tmp_path / "twin.league"
    season(30).write_csv(sheet := tmp_path / "sheet.csv")
    commands = [
        ("league", "init", "_", "--system", "glicko"),
        ("league", "add", "_", sheet),
        ("league", "void", "_", "m3"),
        ("league", "merge", "_", "p1", "first"),
        ("league", "season", "_", "two", "--date", "2025-01-02"),
        ("league", "tiers", "_", "Low", "High=1500"),
        ("league", "set", "_", "--timezone", "Asia/Tokyo"),
        ("league", "publish", "_", "--date", "2025-01-02"),
        ("league", "tune", "_", "--system", "elo:k=20"),
        ("league", "forget", "_", "p2"),
        ("league", "rebuild", "_"),
        ("league", "export", "_"),
        ("check", "_"),
        ("rate", "_"),
        ("rate", "_", "--published", "2025-01-02"),
        ("rate", "_", "--where", "match=m1"),
        ("versus", "_", "p3", "p4"),
        ("predict", "_", "--team", "p3", "--team", "p4"),
        ("compare", "_", "--system", "elo", "--report", tmp_path / "report.html"),
        ("site", "_", "--out", tmp_path / "site", "--title", "Ours"),
    ]
    for command in commands:
        of_file, of_url = (
            cli(*(place if each == "_" else each for each in command)) for place in (file, url)
        )
        assert (of_url.code, of_url.out) == (of_file.code, of_file.out), command
        assert of_url.code == 0, of_url.err
        assert postgres.password not in of_url.out + of_url.err
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(postgres.password.encode() in path.read_bytes() for path in written)
    assert postgres.password not in repr(League(url))
    assert_frame_equal(placings.read(url).table(), placings.read(file).table())
    assert League(url).corrections().height == League(file).corrections().height
    assert run(url, "SELECT count(*) FROM placings.results") == [(30,)]


def test_a_failure_to_connect_names_its_cause(postgres, url, refusal, monkeypatch):
    with socket.socket() as nobody:
        nobody.bind(("127.0.0.1", 0))
        closed = f"postgresql://ana:{SECRET}@127.0.0.1:{nobody.getsockname()[1]}/game"
        for command in ("rate",), ("league", "init"), ("service", "--port", 0):
            assert "cannot be reached (Connection refused)" in refusal(*command, closed)
    assert "refuses the user or the password" in refusal("rate", as_user(url, postgres.user))
    assert "no such database" in refusal("rate", postgres.url("absent"))
    assert "league init" in refusal("rate", url)
    assert "sslmode" in refusal("rate", f"{url}&sslmode=yes")
    for password in "hunter2@secret", "hunter2/secret", "hunter2%secret":
        assert "write @ as %40" in refusal("rate", as_user(url, "ana", password))
    for other in (
        url.replace("ql:", "ql+psycopg:"),
        f"host=127.0.0.1 password='{SECRET} secret' dbname=game",
        "postgresql://127.0.0.1/game?password=hunter2&secret",
    ):
        assert "Write it like" in refusal("league", "init", other)
    with pytest.raises(PlacingsError) as raised:
        League(as_user(url, postgres.user))
    assert SECRET not in "".join(traceback.format_exception(raised.value))

    bare = re.sub(":[^:]*@", "@", url)
    monkeypatch.setenv("PGPASSFILE", "absent")
    monkeypatch.delenv("PGPASSWORD", raising=False)
    assert "PGPASSWORD" in refusal("league", "init", bare)
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    assert League.init(bare).export().is_empty()


def test_a_url_in_the_wrong_place_shows_no_password(url, refusal, tmp_path):
    League.init(url, "elo").add(season())
    duels(("m1", "2025-01-01T01:00Z", "p1", "p2")).write_csv(sheet := tmp_path / "a.csv")
    for command in ("rate", url, "--out"), ("site", url, "--out"), ("rate", sheet, "--initial"):
        assert "takes no database's URL" in refusal(*command, url)
    assert re.search("(?s)--replace.*password is left out", refusal("league", "add", url, sheet))
    for arguments in (
        (url,),
        ("league", url),
        ("league", "rebuild", url, url),
        ("rate", url, "--top", url),
    ):
        refusal(*arguments)
    for call in lambda: League(Path(url)), lambda: placings.load(url):
        with pytest.raises(PlacingsError) as raised:
            call()
        assert not re.search(r":\w+@", str(raised.value))


def test_without_the_extra_it_says_how_to_get_it(monkeypatch, cli):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert 'pip install ".[postgres]"' in cli("rate", "postgresql:///game").err


def test_missing_rights_are_named_and_the_cure_works(postgres, refusal, cli):
    url = postgres.new_database()
    guest = as_user(url, "guest")
    run(url, f"CREATE ROLE guest LOGIN PASSWORD '{SECRET}'")
    assert "CREATE on the database" in refusal("league", "init", guest)
    League.init(url, "elo").add(season())
    assert "grant USAGE" in refusal("rate", guest)
    on_tables = "ON ALL TABLES IN SCHEMA placings TO guest"
    run(url, "GRANT USAGE ON SCHEMA placings TO guest", f"GRANT SELECT {on_tables}")
    assert cli("rate", guest).code == 0
    assert "lacks a right" in refusal("league", "void", guest, "m1")
    run(url, f"GRANT INSERT, UPDATE, DELETE {on_tables}")
    League(guest).void("m1")
    League(guest).rebuild()
    with RunningLeague(guest) as running:
        assert statuses(running.post([duel("a")])) == ["stored"]
    with unchanged(League(url)):
        assert "as that user" in refusal("league", "forget", guest, "p1")
    run(url, f"GRANT {postgres.user} TO guest")
    assert "'p1' is forgotten" in cli("league", "forget", guest, "p1").err


def test_a_newer_format_is_refused_also_by_one_that_runs(url, refusal, tmp_path):
    League.init(url, "elo").backup(copy := tmp_path / "copy.league")
    with RunningLeague(url) as running:
        run(url, "UPDATE placings_format SET version = version + 1")
        with pytest.raises(PlacingsError, match="Upgrade placings"):
            running.post([duel("a")])
    for command in ("rate",), ("league", "rebuild"), ("league", "restore", copy):
        assert f"version {VERSION + 1}, and this placings" in refusal(*command, url)


def test_init_overwrites_nothing(postgres, url, refusal):
    def init(_):
        try:
            return League.init(url, "elo")
        except PlacingsError as error:
            assert "has a league already" in str(error)

    with ThreadPoolExecutor(4) as threads:
        assert len(list(filter(None, threads.map(init, range(4))))) == 1
    theirs = postgres.new_database()
    run(theirs, "CREATE TABLE players (id int)", "INSERT INTO players VALUES (7)")
    assert "no league's" in refusal("league", "init", f"{theirs}?options=-csearch_path%3Dpublic")
    League.init(theirs, "elo").add(season())
    League.init(f"{theirs}?options=-csearch_path%3Dmy-League", "elo")
    assert run(theirs, 'SELECT count(*) FROM "my-league".results') == [(0,)]
    assert run(theirs, "SELECT * FROM public.players") == [(7,)]
    run(url, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    assert "not in UTF-8" in refusal("league", "init", postgres.url("latin"))


def test_commits_are_flushed_though_the_server_is_set_not_to(url):
    lax = f"{url}%20-csynchronous_commit%3Doff"
    assert run(lax, "SHOW synchronous_commit") == [("off",)]
    with transaction(League.init(lax).path) as database:
        assert database.run("SHOW synchronous_commit") == [(b"on",)]


def test_a_writer_waits_and_then_says_why_while_readers_go_on(url, monkeypatch):
    league = League.init(url, "elo")
    monkeypatch.setattr("placings.league.database.store.PATIENCE", 0.1)
    with transaction(url, write=True), unchanged(league, "another program has it locked"):
        league.add(season())


def test_any_id_is_stored(url):
    ids = ["".join(chr(0x20000 + 7 * n) for n in range(1000)), "a'; DROP TABLE results; -- ?$1%s"]
    with RunningLeague(League.init(url, "elo").path) as running:
        for expected in "stored", "repeat":
            assert statuses(running.post([duel(name, name) for name in ids])) == [expected] * 2
        assert running.void(ids[0])


def test_damage_is_refused_and_a_restore_mends_it(url, tmp_path):
    league = League.init(url, "elo")
    league.add(season())
    league.backup(copy := tmp_path / "copy.league")
    for harm, use in (
        ("UPDATE results SET content = content || ' '", lambda: league.backup(tmp_path / "spoilt")),
        ("DROP TABLE matches", lambda: league.void("m1")),
    ):
        run(url, harm)
        with pytest.raises(DamageError, match="league restore COPY postgresql"):
            use()
        assert_frame_equal(League.restore(copy, url).export(), League(copy).export())


def test_a_league_is_carried_there_and_back_whole(new_url, tmp_path, cramped):
    first = League.init(tmp_path / "first.league", "elo")
    first.add(season(40))
    first.void("m3")
    first.publish()
    with RunningLeague(first.path) as running:
        (answered,) = running.post([duel("posted")])
    there = League.restore(first.path, new_url())
    there.backup(second := new_url())
    League(second).backup(back := tmp_path / "back.league")
    for league in there, League(second), League(back), League.restore(second, tmp_path / "again"):
        for table in *TABLES, "answers", "matches":
            with transaction(first.path) as old, transaction(league.path) as new:
                assert sorted(new.run(f"SELECT * FROM {table}")) == sorted(
                    old.run(f"SELECT * FROM {table}")
                )
        with RunningLeague(league.path) as running:
            assert running.post([duel("posted")])[0].players == answered.players
            assert_serves_its_file(running)
    assert {path.name for path in tmp_path.iterdir()} == {"first.league", "back.league", "again"}


@pytest.mark.parametrize("file", sorted(path.name for path in STORED.glob("*.league")))
def test_files_of_every_release_go_into_a_database(file, url, tmp_path):
    shutil.copy(STORED / file, copy := tmp_path / file)
    there = League.restore(copy, url)
    assert copy.read_bytes() == (STORED / file).read_bytes()
    assert_frame_equal(there.export(), League(copy).export())
    assert_frame_equal(there.ratings().table(), League(copy).ratings().table())


def test_copies_refuse_to_lose_anything(new_url, tmp_path, refusal, cli):
    url, other, copy = new_url(), new_url(), tmp_path / "copy.league"
    league = League.init(url, "elo")
    league.add(season(8)[:40])
    league.backup(copy)
    league.add(season(8))
    League.init(other, "elo").add(season(3, seed=1))
    earlier = League.restore(copy, spare := new_url())
    with unchanged(earlier):
        assert "seems to be the backup" in refusal("league", "restore", url, spare)
    assert "replaces a backup with 5" in cli("league", "backup", url, spare).err
    with unchanged(league), unchanged(League(other)), unchanged(League(copy)):
        assert "has results or changes" in refusal("league", "backup", copy, url)
        assert "seems to be the backup" in refusal("league", "restore", url, copy)
        assert "another league" in refusal("league", "restore", copy, other)
        assert "another league" in refusal("league", "backup", other, copy)
        assert "named twice" in refusal("league", "backup", url, url)
        with RunningLeague(url):
            assert "Stop the services" in refusal("league", "restore", copy, url)
    assert "It had 8 matches, and now has 5" in cli("league", "restore", copy, url).err


@pytest.mark.slow
def test_it_goes_on_after_a_restart_and_notices_a_league_that_has_gone_back(postgres, tmp_path):
    with Server() as server, RunningLeague(League.init(url := server.url(), "elo").path) as running:
        running.post([duel("a")])
        League(url).backup(copy := tmp_path / "copy.league")
        running.post([duel("b", minute=1)])
        server.stop("immediate")
        for _ in range(2):
            with pytest.raises(PlacingsError, match="cannot be reached"):
                running.post([duel("c", minute=2)])
        server.start()
        League.restore(copy, url)  # the service has no connection to be seen by
        with RunningLeague(url) as other:
            other.post([duel("as many again", "bo", "ana", 1)])
        assert_serves_its_file(running)
        server.stop()
        server.start()
        assert statuses(running.post([duel("b", minute=1)])) == ["stored"]


def test_a_commit_whose_answer_is_lost_counts_once(url, monkeypatch):
    def commit_and_die(connection, commit=psycopg.Connection.commit):
        commit(connection)
        connection.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    with RunningLeague(League.init(url, "elo:k=32").path) as running:
        with monkeypatch.context() as patch:
            patch.setattr(psycopg.Connection, "commit", commit_and_die)
            with pytest.raises(PlacingsError, match="whole or not at all"):
                running.post([duel("a")])
        (again,) = running.post([duel("a")])
        assert (again.status, again.players[0]["change"], running.matches) == ("repeat", 16, 1)


def test_an_erasure_that_waits_for_a_reader_holds_up_nobody(url):
    league = League.init(url, "elo")
    league.add(season())
    with RunningLeague(url) as running, ThreadPoolExecutor(1) as thread:
        with psycopg.connect(url) as reader:
            reader.execute("SELECT count(*) FROM results")
            forgetting = thread.submit(league.forget, "p1")
            waiting = "SELECT 1 FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND NOT granted"
            while not run(url, waiting):
                assert not forgetting.done()
            assert statuses(running.post([duel("a")])) == ["stored"]
            assert running.player("p1") is None and not forgetting.done()
        forgetting.result()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGSTOP")
def test_a_paused_server_is_given_up_and_found_again(postgres, monkeypatch):
    monkeypatch.setattr("placings.league.database.postgres.pool.SUSPECT", 0.2)
    with Server() as server:
        url = f"{server.url()}?connect_timeout=2"
        with RunningLeague(League.init(url, "elo").path) as running:
            running.post([duel("a")])
            with server.paused(), pytest.raises(PlacingsError, match="cannot be reached"):
                running.post([duel("b")])
            assert statuses(running.post([duel("a"), duel("b")])) == ["repeat", "stored"]
