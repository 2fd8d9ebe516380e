"""Ratings files of format version 3. None may ever be made again.

One holds the first 24 matches of the league of version 2, and goes on to the ratings of all.
"""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

import placings

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected_3.json").read_text())


def test_saved_ratings_go_on_with_their_shown_ratings(tmp_path):
    log = placings.read(shutil.copy(HERE / "2_royale.league", tmp_path))
    table = placings.load(HERE / "3_royale.ratings").update(log.between(24, 99)).table()
    found = table.select("player", "rating", "deviation", "shown", "tier").rows()
    assert {player: values for player, *values in found} == {
        player: pytest.approx(values, abs=1e-8) for player, values in EXPECTED.items()
    }


def test_live_ratings_keep_their_time_zone_and_their_matches_ids():
    """Elo with k=32, in America/Chicago: ana beat bo in the match eu-1."""
    live = placings.load(HERE / "3_live.ratings").live()
    assert live.add(["ana", "bo"], [1, 2], match="eu-1") == {"ana": 0, "bo": 0}
    with pytest.raises(placings.PlacingsError, match="other players or places"):
        live.add(["ana", "bo"], [2, 1], match="eu-1")
    assert live.add(["cy", "di"], [1, 2], time="2025-01-06 21:00") == {"cy": 16, "di": -16}
    assert live.table()["last_played"].max() == datetime(2025, 1, 7, 3, tzinfo=UTC)
