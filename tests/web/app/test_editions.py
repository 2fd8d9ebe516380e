"""A large league's site is added to, and must equal one that is made whole."""

import os
import pickle
import random
import re
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import placings
from placings.league.changes.members import add_player
from placings.league.changes.replacing import replace_result
from placings.league.running import RunningLeague
from placings.web.app.live import edition as editions
from placings.web.app.live.edition import edition_after, whole_edition
from placings.web.app.live.follower import Follower
from placings.web.app.views.pages import site_file
from placings.web.app.visitor import Visitor
from placings.web.site.contents import all_files, file_at
from placings.web.site.files import encoded
from tests.league.sheets import season
from tests.web.app.people import Person

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def every_league_is_large(monkeypatch):
    monkeypatch.setattr(editions, "SMALL", 0)


def files_of(site):
    """Less the pages that stand for void results, which a large live site answers with a 404."""
    files = (file for file in all_files(site) if file.in_sitemap and "assets/" not in file.path)
    made = {file.path: encoded(site, file.path, file.make()) for file in files}
    return {path: content.replace(site.version.encode(), b"") for path, content in made.items()}


@pytest.mark.parametrize(
    ("system", "sides", "size"), [("glicko", 2, 1), ("royale:context=map", 3, 2)]
)
def test_an_added_edition_is_the_whole_one(tmp_path, system, sides, size):
    chance, path = random.Random(1), tmp_path / "a.league"
    league, clock = placings.League.init(path, system), datetime(2024, 11, 1, tzinfo=UTC)

    def teams(pool):
        players = chance.sample([f"p{number}" for number in range(pool)] + [None], sides * size)
        return [
            {"rank": chance.randint(1, sides), "players": players[side::sides]}
            for side in range(sides)
        ]

    def post(name, time, pool):
        match = {"match": name, "time": time.isoformat(), "map": chance.choice("ab")}
        with RunningLeague(path) as running:
            assert running.post([match | {"teams": teams(pool)}])[0].status == "stored"

    for number in range(8):
        post(f"first {number}", clock := clock + timedelta(days=3), pool=7)
    league.season("Winter", date=clock - timedelta(days=10))
    edition, added = whole_edition(path), 0
    steps = [
        "new",
        "new",
        "late",
        "void",
        "new",
        "restore",
        "correct",
        "join",
        "new",
        "void",
        "new",
    ]
    for number, step in enumerate([*steps, "new", "late"]):
        if step == "new":
            post(last := f"m{number}", clock := clock + timedelta(days=14), pool=8 + number)
        elif step == "late":
            post(last := f"m{number}", clock - timedelta(days=1), pool=8)
        elif step == "void":
            league.void(void := last)
        elif step == "restore":
            league.void(void, undo=True)
        elif step == "correct":
            replace_result(path, 10, {"teams": teams(9)}, ())
        else:
            add_player(path, "newcomer")
        whole, after = whole_edition(path), edition_after(edition)
        added += after is not None
        edition = after or whole
        assert edition.serials.tolist() == whole.serials.tolist()
        expected, found = files_of(whole.site), files_of(edition.with_study(whole.site).site)
        assert found.keys() == expected.keys()
        assert [name for name in found if found[name] != expected[name]] == [], (number, step)
    assert added == len(steps) + 2

    league.merge("p1", "renamed")
    assert edition_after(edition) is None


def test_the_live_site_is_the_static_one(season, tmp_path, serve):
    path = tmp_path / "a.league"
    league = placings.League.init(path, title="Duos", rules={"points": "algs"})
    league.add(season(matches=60))
    league.publish(date="2021-06-01")
    placings.build_site(placings.read(path), tmp_path / "site")
    reader = Person(serve(path, options=["--public"]))

    def content(text):
        main = text.partition("<main>")[2].partition("</main>")[0]
        return main or re.sub(r'^(loaded\("[^"]*"),"\w+"', r"\1", text)

    built = [
        file for file in (tmp_path / "site").rglob("*.*") if file.suffix in (".html", ".js", ".csv")
    ]
    assert len(built) > 100
    for file in built:
        answer = reader.get(file.relative_to(tmp_path / "site").as_posix())
        assert content(answer.text) == content(file.read_bytes().decode()), file


def test_a_page_gets_the_data_of_its_own_edition_until_somebody_is_forgotten(season, tmp_path):
    league = placings.League.init(path := tmp_path / "a.league", "elo")
    rows = season(matches=30)
    league.add(rows.head(120))
    follower = Follower(path, is_public=True)
    first = follower.edition().site.version
    league.add(rows)
    assert len(follower.edition(fresh=True).site.log) == 30
    assert len(follower.edition(version=first).site.log) == 20
    league.forget("p001")
    edition = follower.edition(version=first)
    assert b"p001" not in site_file(edition, "data/list-current.js", "", Visitor(), False).body
    assert file_at(edition.site, "../index.html") is None


def test_a_league_past_the_limit_is_refused(season, tmp_path, monkeypatch):
    placings.League.init(path := tmp_path / "a.league", "elo").add(season(matches=3))
    monkeypatch.setattr(editions, "MOST_ROWS", 10)
    with pytest.raises(placings.PlacingsError, match="18 rows of results"):
        Follower(path, is_public=True).edition()


@pytest.mark.skipif(sys.platform != "linux", reason="the site's process is found through /proc")
def test_the_sites_process_is_started_again(serve, path):
    service = serve(path, token=None)
    there, pid = Person(service), service.process.pid
    there.enter("Ana", "Bo")
    os.kill(int(Path(f"/proc/{pid}/task/{pid}/children").read_text()), signal.SIGKILL)
    assert service.http.get("/players/Ana").status_code == 200
    there.get()  # which may meet the process as it ends
    assert "Ana" in there.get().text


ENDLESS_WARM_UP = """
import os, threading
from placings.web.app.live import worker
worker.warm_up = lambda system: (os.write(1, b"warming up\\n"), threading.Event().wait())
worker.main()
"""


def test_the_sites_process_ends_with_the_service_even_while_it_is_busy(path):
    """A killed service's end of the pipe is closed, and its league must be free for a restore."""
    program = [sys.executable, "-c", ENDLESS_WARM_UP]
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as site:
        try:
            site.stdin.write(pickle.dumps((path, True)))
            site.stdin.flush()
            assert site.stdout.readline() == b"warming up\n"
            site.stdin.close()
            assert site.wait(60) == 0
        finally:
            site.kill()


def test_the_site_notices_a_league_that_has_gone_back(tmp_path):
    """As when its database has failed over."""
    league = placings.League.init(tmp_path / "a.league", "elo")
    league.add(season(8)[:40])
    league.backup(copy := tmp_path / "copy.league")
    league.add(season(8))
    follower = Follower(league.path, is_public=True)
    assert len(follower.edition().site.log) == 8
    placings.League.restore(copy, league.path)
    assert len(follower.edition().site.log) == 5
