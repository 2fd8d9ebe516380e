from contextlib import ExitStack

import pytest

import placings
from tests.service.process import Service


@pytest.fixture
def path(address):
    return placings.League.init(address("club.league")).path


@pytest.fixture
def serve():
    """Starts services, none of which may log a failure."""
    with ExitStack() as stack:
        started = []

        def start(path, **options):
            started.append(stack.enter_context(Service(path, **options)))
            return started[-1]

        yield start
        assert not any("Traceback" in service.log() for service in started)
