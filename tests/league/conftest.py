import pytest

from placings import League
from placings.engine.rater import timeline
from placings.league import states
from placings.league.running import memory


@pytest.fixture
def league(address):
    """In each of the two stores."""
    return League.init(address("club.league"), "elo:k=32")


@pytest.fixture
def file_league(tmp_path):
    return League.init(tmp_path / "club.league", "elo:k=32")


@pytest.fixture
def cramped(monkeypatch):
    """Limits so low that a few dozen matches pass them all."""
    monkeypatch.setattr(states, "SPACING", 60)
    monkeypatch.setattr(timeline, "BLOCK", 24)
    for name, value in {"WINDOW": 100, "RECENT": 20}.items():
        monkeypatch.setattr(memory, name, value)
