import pytest

import placings
from tests.service.process import Service


@pytest.fixture(scope="session")
def start():
    return Service


@pytest.fixture
def path(tmp_path):
    return placings.League.init(tmp_path / "game.league").path


@pytest.fixture
def either(address):
    """A league in each of the two stores."""
    return placings.League.init(address("game.league")).path


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def service(request, tmp_path_factory):
    """One for all the tests of a file, with tiers, and with modes as contexts."""
    path = tmp_path_factory.mktemp("service") / "game.league"
    if request.param == "postgres":
        path = request.getfixturevalue("new_url")()
    league = placings.League.init(path, "royale:context=mode")
    league.tiers({"Bronze": None, "Silver": 1400, "Gold": 1600}, placement=2)
    with Service(path) as running:
        yield running
        assert "Traceback" not in running.log()
        assert "kernel" not in running.log(), "one was not warmed up"
