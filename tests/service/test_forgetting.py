"""`league forget` beside a service that runs in a process of its own."""

import pytest

from placings import League
from tests.league.test_forgetting import DAY, NAMES, post, traces


@pytest.mark.slow
def test_a_service_drops_the_person_and_goes_on(start, path):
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
        assert not traces(path.parent, *NAMES)
