"""Two services on one PostgreSQL league, while they and the database are killed."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import numpy as np
import pytest

import placings
from tests.postgres import Server
from tests.service.matches import assert_same, made_up

pytestmark = pytest.mark.slow


def test_what_one_has_answered_the_next_request_to_the_other_sees(start, either):
    with start(either) as a, start(either) as b:
        for number in range(30):
            one, other = (a.http, b.http) if number % 2 else (b.http, a.http)
            answer = one.post("/matches", json=made_up(number)).json()
            move = answer["players"][0]
            assert other.get(f"/players/{move['player']}").json()["rating"] == pytest.approx(
                move["rating"]
            )
            assert other.get(f"/history?player={move['player']}").json()[0]["match"] == f"m{number}"
            assert other.post("/matches", json=made_up(number)).json() == answer
        assert a.http.delete("/matches/m3").status_code == 200
        assert b.http.get("/matches/m3").json()["void"]
        assert b.http.delete("/players/p1").status_code == 200
        assert a.http.get("/players/p1").status_code == 404


class Clients:
    """Each posts its next match to any service, and again until it is answered."""

    def __init__(self, services):
        self.services, self.answers, self.codes = services, {}, set()
        self.done, self._lock, self._numbers = (
            threading.Event(),
            threading.Lock(),
            iter(range(10**6)),
        )

    def post(self, seed):
        chance = np.random.default_rng(seed)
        with self.services[0].client(self.services[0].headers) as http:
            while not self.done.is_set():
                with self._lock:
                    match = made_up(next(self._numbers))
                while not self._was_answered(http, match, chance):
                    time.sleep(0.02)

    def _was_answered(self, http, match, chance):
        with suppress(httpx.TransportError):
            answer = http.post(f"{self.services[chance.integers(2)].address}/matches", json=match)
            self.codes.add(answer.status_code)
            if answer.is_success:
                self.answers[match["match"]] = match, answer.json()
            return answer.status_code != 503
        return False

    def wait_for(self, more):
        goal, deadline = len(self.answers) + more, time.monotonic() + 120
        while len(self.answers) < goal:
            assert time.monotonic() < deadline, self.codes
            time.sleep(0.01)


def test_nothing_answered_is_lost_or_counted_twice(start, postgres, cli):
    with Server() as server, ExitStack() as stack, ThreadPoolExecutor(8) as threads:
        url = server.url()
        placings.League.init(url)
        clients = Clients([stack.enter_context(start(url)) for _ in range(2)])
        posting = threads.map(clients.post, range(8))
        try:
            for victim, way in enumerate(["immediate", "fast"]):
                clients.wait_for(150)
                clients.services[victim].process.kill()
                clients.wait_for(50)
                clients.services[victim] = stack.enter_context(start(url))
                clients.wait_for(150)
                server.stop(way)
                for service in clients.services:
                    routes = "/health", "/leaderboard", "/history?player=p1", "/metrics"
                    answers = [service.http.get(route) for route in routes]
                    assert [answer.status_code for answer in answers] == [503, 503, 503, 200]
                    assert server.password not in answers[1].text + service.log()
                server.start()
            clients.wait_for(150)
        finally:
            clients.done.set()
            with suppress(RuntimeError):  # if it is down, so that the clients can finish
                server.start()
        list(posting)

        assert {201, 503} <= clients.codes <= {200, 201, 503}
        assert sorted(placings.read(url).matches["match"]) == sorted(clients.answers)
        for service in clients.services:
            assert service.http.get("/health").status_code == 200
            assert_same(
                service.http.get("/leaderboard").json(), cli("rate", url, "--format", "json").json()
            )
            for match, answer in list(clients.answers.values())[::25]:
                assert service.http.post("/matches", json=match).json() == answer
            assert "Traceback" not in service.log()
