import asyncio
import json
import socket
import subprocess
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta

import httpx
import polars as pl
import pytest
from prometheus_client.parser import text_string_to_metric_families
from starlette.exceptions import HTTPException

import placings
from placings.league.history import stored
from placings.league.running import RunningLeague
from placings.service.access import MOST_WAITING, Access
from placings.service.app import create_app
from placings.service.metrics import Metrics
from tests.league.sheets import season
from tests.service.matches import TOKEN, assert_same, made_up

pytestmark = pytest.mark.slow
JSON = ("--format", "json")


@pytest.fixture(scope="module")
def http(service):
    for number in range(40):
        match = made_up(number, mode=["duo", "zero build"][number % 2])
        assert service.http.post("/matches", json=match).status_code == 201
    return service.http


def duel(name, winner, loser, **more):
    teams = [{"rank": 1, "players": [winner]}, {"rank": 2, "players": [loser]}]
    return {"match": name, "mode": "duo", "teams": teams, **more}


def test_a_match_is_stored_once_and_voided(http):
    match = duel("eu/1\nü", "a/b ü", "p1")
    before, answer = http.get("/players/p1").json(), http.post("/matches", json=match)
    new, old = answer.json()["players"]
    assert (answer.status_code, answer.json()["match"], new["before"]) == (201, "eu/1\nü", None)
    assert old["before"] == before["rating"]
    assert old["change"] == pytest.approx(old["rating"] - old["before"])
    assert http.post("/matches", json=match).status_code == 200
    assert http.post("/matches", json=duel("eu/1\nü", "p1", "a/b ü")).status_code == 409
    row = http.get("/players/a%2Fb ü").json()
    assert (row["matches"], row["rating"]) == (1, new["rating"])
    assert datetime.now(UTC) - datetime.fromisoformat(row["last_played"]) < timedelta(minutes=5)
    for _ in range(2):
        assert http.delete("/matches/eu/1%0Aü").json() == {"match": "eu/1\nü", "void": True}
    assert http.post("/matches", json=match).status_code == 200
    assert http.get("/players/p1").json() == before
    assert http.get("/players/a%2Fb ü").status_code == 404
    assert http.delete("/matches/never").status_code == 404


def test_lists_are_those_of_rate(http, service, cli):
    options = ("--context", "duo", "--min-matches", 8, "--active-days", 9000)
    rated = cli("rate", service.path, *JSON, *options).json()
    asked = {"context": "duo", "min_matches": 8, "active_days": 9000, "top": 5, "offset": 3}
    page = http.get("/leaderboard", params=asked)
    assert_same(page.json(), rated[3:8])
    assert page.headers["X-Total-Count"] == str(len(rated))
    assert {"shown", "tier"} <= set(rated[0])
    rated = cli("rate", service.path, *JSON, "--context", "duo").json()
    del rated[0]["rank"]
    assert_same([http.get(f"/players/{rated[0]['player']}?context=duo").json()], rated[:1])


def test_a_forgotten_player_is_in_no_list(http, service):
    sheet = {"winner": ["(forgotten 1)"], "loser": "p1", "mode": "duo", "match": "erased"}
    log = placings.read(pl.DataFrame(sheet), keep=["mode"])
    placings.League(service.path).add(log, date="2025-01-01")
    assert http.get("/players/(forgotten 1)").status_code == 404
    assert "forgotten" not in http.get("/leaderboard").text
    assert http.delete("/matches/erased").status_code == 200


def test_questions_get_the_rows_of_the_library(http, service):
    ratings, names = placings.League(service.path).ratings(), [f"p{n}" for n in range(9)]
    queue = [{"ticket": max(n, 1), "player": p, "waited": 20 * n} for n, p in enumerate(names)]
    for route, arguments in {
        "predict": {"teams": [names[:2], names[2:4], "stranger"], "top": 2},
        "balance": {"players": names, "teams": 3, "parties": [names[:2]]},
        "matchmake": {"queue": queue, "teams": 2, "squad": 2, "seed": 4},
    }.items():
        arguments["context"] = "zero build"
        answer = http.post(f"/{route}", json=arguments)
        assert_same(pl.DataFrame(answer.json()), getattr(ratings, route)(**arguments))
        notes = json.loads(answer.headers.get("Placings-Notes", "[]"))
        assert ["'stranger' has no rating" in note for note in notes] == [True] * (
            route == "predict"
        )
    assert "stranger" not in service.log()
    assert http.post("/matchmake", json={"queue": []}).json() == []
    assert (
        len(http.post("/balance", json={"players": [*range(40), *names], "teams": 7}).json()) == 7
    )


@pytest.mark.parametrize(
    ("route", "body", "status", "words"),
    [
        ("/matches", b"", 422, "not JSON"),
        ("/matches", b'{"match": NaN}', 422, "not JSON"),
        ("/matches", b'{"match": "\\ud800"}', 422, "not JSON"),
        ("/matches", b"[" * 100_000, 422, "not JSON"),
        ("/matches", b" " * (3 << 20), 413, "at most 2,097,152 bytes"),
        ("/matches", (b" " * (1 << 20),) * 3, 413, "at most 2,097,152 bytes"),
        ("/matches", duel("bad", "p1", "p1"), 422, "twice"),
        ("/matches", duel("bad", "p1", "p2", time="2205-01-01"), 422, "a day ahead"),
        ("/matches", duel(None, "p1", "p2"), 422, "no id"),
        ("/predict", {"teams": [["p1"]]}, 422, "teams: List should have at least 2"),
        ("/predict", {"teams": ["p1", ["p2", 1.5]]}, 422, "teams[1][1] is 1.5"),
        ("/predict", {"teams": ["p1", list(range(1000))]}, 422, "at most 1,000 players"),
        ("/predict", {"teams": ["p1", "p2"], "context": "duos"}, 422, "Did you mean 'duo'"),
        ("/balance", {"players": ["p1", "p2"], "squad": 1}, 422, "squad is not an argument"),
        ("/matchmake", {"queue": [{"ticket": 1, "player": 1}]}, 422, "queue[0].waited is missing"),
        ("/matchmake", {"queue": [{"ticket": 1, "player": 1, "waited": 1}] * 20_001}, 422, "20000"),
        (
            "/matchmake",
            {"queue": [{"ticket": 1, "player": 1, "waited": 1, "ping_eu": "near"}]},
            422,
            "ping to eu",
        ),
        (
            "/matchmake",
            {"queue": [{"ticket": n, "player": n, "waited": 1, f"x{n}": 1} for n in range(121)]},
            422,
            "at most 120",
        ),
        ("/leaderboard?top=10001", None, 422, "top is '10001'"),
        ("/leaderboard?limit=5", None, 422, "limit is not an argument"),
        ("/docs", None, 404, "/openapi.json"),
        ("/predict", None, 405, "no GET /predict"),
        ("/players/p1/history", None, 404, "no GET /players/p1/history. See /openapi.json"),
        ("/players/", None, 404, "use /players?player=ID"),
        ("/history", None, 422, "player is missing"),
        ("/history?player=p1&top=1001", None, 422, "top is '1001'"),
        ("/history?player=nobody", None, 404, "'nobody' has no match"),
        ("/matches/never", None, 404, "no match 'never'"),
        ("/ratings", {"players": [1] * 20_001}, 422, "20000"),
        ("/ratings", {"players": ["p1", None]}, 422, "players[1] is None"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_gets_an_error_and_stores_nothing(http, route, body, status, words):
    before = http.get("/leaderboard").json()
    content = json.dumps(body) if isinstance(body, dict) else body
    answer = http.request("GET" if body is None else "POST", route, content=content)
    assert answer.status_code == status
    assert words in answer.json()["error"]
    assert http.get("/leaderboard").json() == before


def test_ratings_in_bulk_are_the_rows_of_each_player_in_order(http):
    names = ["p7", "stranger", "p2", "p7", 12]
    rows = http.post("/ratings", json={"players": names, "context": None}).json()
    assert [row["player"] for row in rows] == list(map(str, names))
    for row in rows[0], rows[2], rows[3]:
        assert row == http.get(f"/players/{row['player']}").json()
    in_duo = http.post("/ratings", json={"players": ["p7"], "context": "duo"}).json()
    assert in_duo == [http.get("/players/p7?context=duo").json()] != rows[:1]
    assert (rows[1]["matches"], rows[1]["status"], rows[1]["tier"]) == (0, "provisional", None)
    first = http.post("/matches", json=duel("debut", "stranger", 12)).json()["players"][0]
    assert rows[1]["rating"] == pytest.approx(first["rating"] - first["change"])
    assert rows[1]["deviation"] > first["deviation"]
    assert http.delete("/matches/debut").status_code == 200
    assert http.post("/ratings", json={"players": []}).json() == []


def test_a_history_comes_in_pages_and_leads_to_its_matches(http, service):
    expected = placings.League(service.path).ratings().explain("p5").reverse()
    pages = [http.get(f"/history?player=p5&top=4&offset={n}") for n in range(0, 40, 4)]
    rows = pl.DataFrame([row for page in pages for row in page.json()])
    assert {page.headers["X-Total-Count"] for page in pages} == {str(expected.height)}
    columns = ["match", "teams", "change", "rating", "deviation"]
    assert_same(rows[columns], expected[columns])
    assert rows["place"].to_list() == expected["place"].to_list()
    name = rows["match"][1]
    match = http.get(f"/matches/{name}").json()
    assert {"player": "p5", **rows[columns[2:]].row(1, named=True)} in match.pop("players")
    assert match.pop("void") is False
    assert http.post("/matches", json=match).status_code == 200


def test_a_retry_gets_the_first_answer_and_unknown_fields_are_named(http):
    match = duel("retried", {"player": "p1", "kils": 3, "kills": 1}, "p2")
    first = http.post("/matches", json=match)
    later = http.post("/matches", json=duel("later", "p2", "p1"))
    again = http.post("/matches", json=match)
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    for answer in first, again:
        (note,) = json.loads(answer.headers["Placings-Notes"])
        assert note.endswith("nor used: kils. Did you mean 'kills'?")
    assert "Placings-Notes" not in later.headers


@pytest.mark.parametrize("name", [".", "..", "a/../b", "?#%"])
def test_any_id_can_be_reached(http, name):
    assert http.post("/matches", json=duel(name, name, "p1")).status_code == 201
    escaped = "".join(f"%{byte:02X}" for byte in name.encode())
    assert (
        http.get(f"/players/{escaped}").json()
        == http.get("/players", params={"player": name}).json()
    )
    assert http.get("/history", params={"player": name}).json()[0]["match"] == name
    assert http.get("/matches", params={"match": name}).json()["players"][0]["player"] == name
    assert http.delete("/matches", params={"match": name}).json() == {"match": name, "void": True}
    assert http.get(f"/matches/{escaped}").json()["void"] is True


def test_the_schema_declares_headers_and_lets_optional_fields_be_left_out(http):
    schema = http.get("/openapi.json").json()
    for path, method, status, header in (
        ("/leaderboard", "get", "200", "X-Total-Count"),
        ("/history", "get", "200", "X-Total-Count"),
        ("/matches", "post", "201", "Placings-Notes"),
        ("/predict", "post", "200", "Placings-Notes"),
        ("/matches", "post", "503", "Retry-After"),
    ):
        assert header in schema["paths"][path][method]["responses"][status]["headers"]
    models = schema["components"]["schemas"]
    assert '"default":' not in json.dumps(models)
    assert models["Matchmake"]["required"] == ["queue"]
    teams = {"teams": ["p1", "p2"]}
    with_nulls = dict.fromkeys(models["Predict"]["properties"]) | teams
    assert http.post("/predict", json=with_nulls).json() == http.post("/predict", json=teams).json()


def test_a_queue_has_regions_pings_and_short_lobbies(http):
    def placed(queue, **rules):
        queue = [
            {"ticket": n, "player": f"p{n}", "waited": 900} | row for n, row in enumerate(queue)
        ]
        answer = http.post("/matchmake", json={"queue": queue, "teams": 3, **rules})
        assert answer.status_code == 200, answer.text
        return answer.json(), answer.headers.get("Placings-Notes", "")

    regions = [{"region": name} for name in ("eu", "us", "eu", "us")]
    waiting, notes = placed(regions)
    assert all(row["lobby"] is None and "min_teams" in row["reason"] for row in waiting)
    assert "min_teams" in notes
    playing, _ = placed(regions, min_teams=2)
    assert {row["player"]: row["region"] for row in playing} == {
        f"p{n}": row["region"] for n, row in enumerate(regions)
    }
    pings = [{"ping_eu": 20, "ping_us": 140.5}, {"ping_eu": 90, "ping_us": None}, {"ping_eu": 30}]
    playing, notes = placed([row | {"party": "x", "mode": {"a": 1}} for row in pings], max_ping=50)
    assert [row["region"] for row in playing] == [
        "eu"
    ] * 3 and "did not use 'party', 'mode'" in notes


def test_a_large_body_is_refused_before_it_is_sent(service):
    head = f"POST /matches HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {TOKEN}\r\n"
    with socket.create_connection(("127.0.0.1", service.port), 5) as line:
        line.sendall(f"{head}Content-Length: {10**12}\r\n\r\n".encode())
        assert line.recv(12) == b"HTTP/1.1 413"


def test_no_route_but_health_answers_without_the_token(http, service):
    paths = http.get("/openapi.json").json()["paths"] | {"/openapi.json": ["get"], "/x": ["get"]}
    routes = [(path, method) for path in paths for method in paths[path]]
    assert len(routes) == 19
    for token in (
        None,
        "Bearer",
        "Bearer wrong",
        f"Basic {TOKEN}",
        f"Bearer {TOKEN}x",
        b"Bearer \xff",
    ):
        with service.client({"Authorization": token} if token else {}) as stranger:
            for path, method in routes:
                answer = stranger.request(method, path.format(match="m1", player="p1"))
                assert answer.status_code == (200 if path == "/health" else 401), path
    assert http.head("/health").status_code == 200
    assert http.get("/metrics", headers={"Host": "ratings.example"}).status_code == 200


def test_metrics_count_matches_and_name_no_player(http, service):
    def samples():
        families = text_string_to_metric_families(http.get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}

    http.get("/players/p1")
    before = samples()
    http.post("/matches", json=made_up(50, mode="duo"))
    after = samples()
    assert after["placings_posted_total", "stored"] == before["placings_posted_total", "stored"] + 1
    assert after["placings_waiting",] == 0
    assert after["placings_matches",] == len(placings.read(service.path))
    assert after["placings_request_seconds_count", "/players/{player}", "200"] >= 1
    assert after["placings_request_seconds_count", "/matches", "201"] > 40


def test_posts_share_commits_and_too_many_are_turned_away(path):
    async def flood(access):
        posts = (access.post(json.dumps(made_up(n)).encode()) for n in range(MOST_WAITING + 1))
        return await asyncio.gather(*posts, return_exceptions=True)

    with RunningLeague(path) as league:
        access = Access(league, metrics := Metrics())
        *taken, last = asyncio.run(flood(access))
        access.close()
    assert [json.loads(answer)["match"] for _, answer, _ in taken] == [
        f"m{n}" for n in range(MOST_WAITING)
    ]
    assert isinstance(last, HTTPException) and last.status_code == 429
    assert metrics.registry.get_sample_value("placings_commits_total") <= 10


def test_metrics_and_health_are_answered_while_the_league_is_busy_and_the_queue_full(path):
    async def ask(access, app):
        with access.league():
            posts = [asyncio.create_task(access.post(b"{}")) for _ in range(MOST_WAITING)]
            await asyncio.sleep(0)
            transport = httpx.ASGITransport(app)
            async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as http:
                answers = [await http.get(route) for route in ("/metrics", "/health", "/players/a")]
        await asyncio.gather(*posts)
        return answers

    with RunningLeague(path) as league, closing(Access(league, metrics := Metrics())) as access:
        answers = asyncio.run(ask(access, create_app(access, metrics, None, None)))
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert f"placings_waiting {MOST_WAITING}.0" in answers[0].text


def test_posts_and_new_matches_are_answered_while_the_history_is_made(either, monkeypatch):
    placings.League(either).add(season(3000, pool=50))
    held, extend = threading.Event(), stored.extend
    monkeypatch.setattr(stored, "extend", lambda *a: held.wait(60) and extend(*a))
    monkeypatch.setattr("placings.service.access.MOST_CHORES", 2)

    async def ask(app):
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as http:
            old = [asyncio.create_task(http.get("/matches/m0")) for _ in range(3)]
            await asyncio.wait(old, return_when=asyncio.FIRST_COMPLETED)
            new = [await http.post("/matches", json=duel("new", "p1", "p2"))]
            new.append(await http.get("/matches/new"))
            held.set()
            return [
                sorted(each.status_code for each in some)
                for some in (new, await asyncio.gather(*old))
            ]

    with RunningLeague(either) as league, closing(Access(league, metrics := Metrics())) as access:
        assert asyncio.run(ask(create_app(access, metrics, None, None))) == [
            [200, 201],
            [200, 200, 429],
        ]


def test_requests_generated_from_the_schema_never_give_a_5xx(http, service, tmp_path):
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance"
    run = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{service.address}/openapi.json"),
            *("--header", f"Authorization: Bearer {TOKEN}", "--checks", checks),
            *("--seed", "1", "--max-examples", "30", "--generation-database", "none"),
            *("--phases", "examples,coverage,fuzzing", "--suppress-health-check", "all"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 17" in run.stdout


def test_a_posted_draw_gives_two_sides_a_chance_of_one(start, path):
    """One draw beside the three made-up decided games, between sides that are still equal."""
    teams = [{"rank": 1, "players": [name]} for name in ("ana", "bo")]
    with start(path) as running:
        running.http.post("/matches", json={"match": "level", "teams": teams})
        for row in running.http.post("/predict", json={"teams": ["ana", "bo"]}).json():
            assert (row["win"], row["draw"]) == pytest.approx((3 / 8, 1 / 4))
        assert "kernel" not in running.log()


def test_fair_komi_evens_a_game_and_stones_favour_black(start, tmp_path):
    path = placings.League.init(tmp_path / "go.league", "royale").path
    with start(path) as running:

        def predict(**terms):
            return running.http.post("/predict", json={"teams": ["new", "comer"], **terms})

        assert predict(komi=6.5).json()[0]["win"] == pytest.approx(0.5)
        assert predict(handicap=4).json()[0]["win"] > 0.55
        assert predict(handicap=4, home=2).json()[0]["win"] < 0.45
        assert predict(handicap=-1).status_code == 422
