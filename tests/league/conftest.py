import pytest

from placings import League


@pytest.fixture
def league(tmp_path):
    return League.init(tmp_path / "club.league", "elo:k=32")
