"""Files of format version 2, and the ratings that they gave. None may ever be made again.

The league has a time zone, seasons, tiers, posted matches and saved states, and its system has
contexts, groups and further statistics. The ratings file holds its first 24 matches.
"""

import json
import shutil
from pathlib import Path

import pytest

import placings
from placings.league.running import RunningLeague

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected_2.json").read_text())


def test_a_league_and_saved_ratings_give_what_they_gave(tmp_path):
    league = placings.League(shutil.copy(HERE / "2_royale.league", tmp_path))
    log, saved = placings.read(league.path), placings.load(HERE / "2_royale.ratings")
    assert saved.log.timezone == log.timezone == "America/Chicago"
    assert log.about["title"] == "Sample league" and log.about["former_names"] == {"p9": "nine"}
    with RunningLeague(league.path) as running:
        served = running.ratings().table()
    for table in league.ratings().table(), saved.update(log.between(24, 99)).table(), served:
        found = table.select("player", "rating", "deviation", "shown", "tier").rows()
        assert {player: values for player, *values in found} == {
            player: pytest.approx(values, abs=1e-8) for player, values in EXPECTED.items()
        }
