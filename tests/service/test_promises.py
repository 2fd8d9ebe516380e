"""What must hold when processes die, disks fill, and other programs write."""

import os
import re
import resource
import shutil
import signal
import socket
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import pytest

import placings
from placings.league.database.sqlite.scrubbing import scrub
from placings.league.ledger import as_text, read_head
from tests.service.matches import as_rows, assert_same, made_up

pytestmark = pytest.mark.slow


def stored(path):
    return placings.read(path).matches["match"].to_list()


def post_until_stopped(service, matches, stop):
    """Eight clients, with `stop` called once half are answered. Returns those answered."""
    answered, half = set(), threading.Event()

    def client(share):
        with service.client(service.headers) as http, suppress(httpx.TransportError):
            for match in share:
                assert http.post("/matches", json=match).status_code == 201
                answered.add(match["match"])
                if len(answered) >= len(matches) // 2:
                    half.set()

    with ThreadPoolExecutor(8) as threads:
        clients = threads.map(client, [matches[first::8] for first in range(8)])
        half.wait(120)
        stop()
        list(clients)
    assert len(matches) // 2 <= len(answered) < len(matches)
    return answered


def test_kill_9_loses_nothing_answered_and_retries_count_nothing_twice(start, path, cli):
    # With every setting given, the league chooses none anew, and one plain fit is its twin.
    every_setting = as_text(read_head(path).settled["system"])
    path.unlink()
    placings.League.init(path, every_setting)
    in_order = [made_up(number) for number in range(800)]
    arrival = np.arange(800) + np.random.default_rng(0).exponential(30, 800)
    matches = [in_order[number] for number in arrival.argsort()]
    with start(path) as service:
        answered = post_until_stopped(service, matches, service.process.kill)
    with start(path) as service, ThreadPoolExecutor(8) as threads:
        kept = set(stored(path))
        assert answered <= kept
        codes = threads.map(lambda m: service.http.post("/matches", json=m).status_code, matches)
        assert list(codes) == [200 if match["match"] in kept else 201 for match in matches]
        served = service.http.get("/leaderboard").json()
        assert_same(served, cli("rate", path, "--format", "json").json())
    assert stored(path) == [match["match"] for match in in_order]
    # And apart from the file: the same system, over the same matches in one table.
    apart = placings.League(path).ratings().system.fit(placings.read(as_rows(in_order))).table()
    assert [row["rating"] for row in served] == pytest.approx(apart["rating"].to_list())


def test_sigterm_answers_what_it_stores_and_leaves_one_file(start, path):
    with start(path) as service:
        matches = [made_up(number) for number in range(1000)]
        answered = post_until_stopped(service, matches, service.process.terminate)
        assert service.process.wait(30) == 0
        assert "Traceback" not in service.log()
    assert [file.name for file in path.parent.glob("game.league*")] == ["game.league"]
    assert set(stored(path)) == answered


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_gives_an_error_and_the_service_goes_on_once_there_is_room(start, path, cli):
    with start(path) as service:
        limits = resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (300_000, limits[1]))
        answers = [service.http.post("/matches", json=made_up(number)) for number in range(60)]
        assert {answer.status_code for answer in answers} == {201, 507}
        assert "disk is full" in answers[-1].json()["error"]
        assert stored(path) == [a.json()["match"] for a in answers if a.status_code == 201]
        rated = cli("rate", path, "--format", "json").json()
        assert_same(service.http.get("/leaderboard").json(), rated)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, limits)
        assert service.http.post("/matches", json=made_up(59)).status_code == 201
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_other_programs_work_on_the_file_and_it_notices(start, path, cli, tmp_path):
    as_rows([made_up(5, players=50) | {"match": "sheet"}]).write_csv(sheet := tmp_path / "a.csv")
    with start(path) as service:
        for number in range(20):
            service.http.post("/matches", json=made_up(number))
        before = service.http.get("/leaderboard").json()
        for command, *arguments in ("void", "m3"), ("merge", "p1", "new"), ("add", sheet):
            assert cli("league", command, path, *arguments).code == 0
            served = service.http.get("/leaderboard").json()
            assert_same(served, cli("rate", path, "--format", "json").json())
            assert served != before
            before = served
        assert service.http.get("/players/p1").json()["player"] == "new"
        by_old, by_new, by_both = (
            service.http.post("/predict", json={"teams": teams})
            for teams in (["p1", "p2"], ["new", "p2"], ["p1", "new"])
        )
        assert by_old.json()[0] == by_new.json()[0] | {"team": "p1"}
        assert "merged" in by_both.json()["error"]
        assert cli("site", path, "--out", tmp_path / "site").code == 0

        assert cli("league", "backup", path, tmp_path / "backup.league").code == 0
        assert_same(cli("rate", tmp_path / "backup.league", "--format", "json").json(), served)

        assert cli("league", "tune", path, "--system", "whr").code == 0
        answer = service.http.post("/matches", json=made_up(30))
        assert answer.status_code == 503
        assert "online system" in answer.json()["error"]
        assert [service.http.get(route).status_code for route in ("/health", "/metrics")] == [
            503,
            200,
        ]
        assert cli("league", "tune", path, "--system", "elo").code == 0
        assert service.http.get("/health").status_code == 200


def test_backups_and_scrubs_while_it_is_posted_to_and_a_restore_after_kill_9(start, path, cli):
    copy, answered, done = path.with_name("copy.league"), [], threading.Event()

    def keep_posting():
        while not done.is_set():
            match = made_up(len(answered))
            assert service.http.post("/matches", json=match).status_code == 201
            answered.append(match["match"])

    with start(path) as service, ThreadPoolExecutor(1) as thread:
        posting = thread.submit(keep_posting)
        try:
            while len(answered) < 100 and not posting.done():
                before = set(answered)
                assert cli("league", "backup", path, copy).code == 0
                assert before <= set(placings.League(copy).export()["match"])
                scrub(path)
        finally:
            done.set()
        posting.result()
        assert "in use" in cli("league", "restore", copy, path).err
        assert "in use" in cli("league", "backup", copy, path).err
        assert service.http.post("/matches", json=made_up(len(answered))).status_code == 201

    assert path.with_name("game.league-wal").stat().st_size
    for file in path.parent.glob("game.league*"):
        shutil.copy(file, file.with_name(file.name.replace("game", "twin")))
    assert (
        cli("league", "backup", path.with_name("twin.league"), last := path.with_name("last")).code
        == 0
    )
    assert stored(last)[:-1] == answered
    assert f"had {len(answered) + 1:,} matches" in cli("league", "restore", copy, path).err
    assert stored(path) == stored(copy)
    assert [file.name for file in path.parent.glob("game.league*")] == ["game.league"]


@pytest.mark.parametrize("put", [shutil.copyfile, os.replace])
def test_a_backup_that_is_put_over_the_served_league_stops_the_posts(start, path, cli, put):
    copy = path.with_name("copy.league")
    with start(path) as service:
        for number in range(6):
            assert service.http.post("/matches", json=made_up(number)).status_code == 201
            if number == 2:
                placings.League(path).backup(copy)
        put(shutil.copy(copy, path.with_name("spare")), path)
        for answer in service.http.post("/matches", json=made_up(6)), service.http.get("/health"):
            assert answer.status_code == 503
        assert "league restore" in service.http.post("/matches", json=made_up(6)).json()["error"]
        assert "game.league-wal" in cli("rate", path).err
        service.process.terminate()
        assert service.process.wait(30) == 0
    assert path.read_bytes() == copy.read_bytes()
    assert cli("league", "restore", copy, path).code == 0
    assert stored(path) == ["m0", "m1", "m2"]


def test_without_a_token_it_answers_only_this_machine(start, path):
    with start(path, token=None) as service:
        for host in f"localhost:{service.port}", "127.0.0.1", "[::1]:80":
            assert service.http.get("/leaderboard", headers={"Host": host}).status_code == 200
        for headers in (
            {"Host": "game.example"},
            {"Host": f"127.0.0.1.example:{service.port}"},
            {"Origin": "https://game.example"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "cross-site"},
            {"X-Forwarded-For": "192.0.2.1"},
        ):
            answer = service.http.post("/matches", json=made_up(1), headers=headers)
            assert (answer.status_code, *answer.json()) == (403, "error")
        assert service.http.get("/leaderboard").json() == []


def test_it_says_why_it_does_not_start(path, cli, monkeypatch):
    def refusal(file, *options):
        outcome = cli("service", file, *options)
        assert outcome.code == 2
        return outcome.err

    monkeypatch.delenv("PLACINGS_TOKEN", raising=False)
    with monkeypatch.context() as patched:
        patched.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
        for host in "0.0.0.0", "::", "", "game.example":
            assert "Set PLACINGS_TOKEN" in refusal(path, "--host", host)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot be used" in refusal(path, "--port", taken.getsockname()[1])
    assert "league init" in refusal(path.with_name("absent.league"), "--port", 0)
    placings.League.init(other := path.with_name("whr.league"), "whr")
    assert "online system" in refusal(other, "--port", 0)
    monkeypatch.setenv("PLACINGS_TOKEN", " ")
    assert "PLACINGS_TOKEN is empty" in refusal(path, "--port", 0)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_the_examples_of_the_manual_get_the_answers_that_it_shows(start, path):
    page = (Path(__file__).parents[2] / "docs/guides/studio.md").read_text()
    examples = re.findall(r"^\$ (curl .*?)\n([\[{].*?)\n(?=\$|```)", page, re.MULTILINE | re.DOTALL)
    assert len(examples) >= 3
    with start(path, token=None) as service:
        for command, shown in examples:
            ours = command.replace("localhost:8780", f"127.0.0.1:{service.port}")
            variables = os.environ | {"no_proxy": "*"}
            answer = subprocess.check_output(f"{ours} -s", shell=True, text=True, env=variables)
            pattern = ".*".join(map(re.escape, re.sub(r"\n *", "", shown).split("…")))
            assert re.fullmatch(pattern, answer)


def test_it_tunes_itself_between_posts_and_serves_the_replay_of_its_file(start, path):
    with start(path) as service:
        for number in range(20):
            assert service.http.post("/matches", json=made_up(number)).status_code == 201
        before = service.http.get("/leaderboard").json()
        while "has fitted its settings" not in service.log():
            assert service.http.get("/players/p1").status_code == 200
            assert "Traceback" not in service.log() and "keeps its settings" not in service.log()
        assert service.http.get("/leaderboard").json() == before
        for number in range(20, 30):
            assert service.http.post("/matches", json=made_up(number)).status_code == 201
        served = pl.DataFrame(service.http.get("/leaderboard").json())["player", "rating"]
    league = placings.League(path)
    assert league.corrections()["action"].to_list() == ["retune"]
    assert_same(served, league.ratings().table()["player", "rating"])
    untuned = placings.Royale().live().ratings().update(placings.read(league.export()))
    assert served["rating"].to_list() != pytest.approx(untuned.table()["rating"].to_list())
