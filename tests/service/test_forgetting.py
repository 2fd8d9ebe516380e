"""`league forget` beside a service that runs in a process of its own."""

import pytest

from placings import League
from tests.league.test_forgetting import DAY, NAMES, post, traces


@pytest.mark.slow
def test_a_service_drops_the_person_and_goes_on(start, either):
    path = either
    named = {"player": "zorblax", "name": "Zörb Láxington", "country": "Wakanda"}
    old = post("zorblax-vs-bo", named, "bo", time=DAY)
    with start(path) as service:
        assert service.http.post("/matches", json=old).status_code == 201
        assert "zorblax" in service.http.get("/leaderboard").text
        rating = service.http.get("/players/bo").json()["rating"]

        League(path).forget("zorblax")
        assert "zorblax" not in service.http.get("/leaderboard").text
        assert service.http.get("/players/zorblax").status_code == 404
        assert service.http.get("/players/bo").json()["rating"] == pytest.approx(rating)
        assert service.http.post("/matches", json=old).status_code == 200
        assert service.http.post("/matches", json=post("2", "bo", "cy")).status_code == 201
        assert not traces(League(path), *NAMES)


@pytest.mark.slow
def test_the_route_forgets_by_id_alone(start, either):
    named = {"player": "zorblax", "name": "Zörb Láxington", "country": "Wakanda"}
    with start(either) as service:
        http = service.http
        first = http.post("/matches", json=(old := post("1", named, "bo", time=DAY))).json()
        for route in "/players/Zörb Láxington", "/players/nobody", "/players/zorblax/history":
            assert http.delete(route).status_code == 404
        assert http.delete("/players/zorblax?dry_run=1").status_code == 422
        assert http.get("/history?player=zorblax").status_code == 200
        for route in "/players/zorblax", "/players?player=zorblax":
            assert http.delete(route).json() == {"player": "zorblax", "forgotten": True}
        for route in "/players/zorblax", "/history?player=zorblax":
            assert http.get(route).status_code == 404
        match = http.get("/matches/1").json()
        assert match["teams"][0]["players"] == [{"player": "(forgotten 1)"}]
        assert [move["player"] for move in match["players"]] == ["bo"]
        assert http.post("/matches", json=old).json()["players"] == first["players"][1:]
        assert not traces(League(either), *NAMES) and "zorblax" not in service.log()
