"""Files that the first release wrote, with voids, a merge and tuning, and the ratings that it gave.

Each ratings file holds the first 15 matches of its league. None of them may ever be made again.
royale's are in `test_earlier_model.py`.
"""

import json
import shutil
from pathlib import Path

import pytest

import placings

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected.json").read_text())


@pytest.mark.parametrize("name", [name for name in EXPECTED if name != "royale"])
def test_a_league_and_saved_ratings_give_what_they_gave(name, tmp_path):
    league = placings.League(shutil.copy(HERE / f"1_{name}.league", tmp_path)).ratings()
    saved = placings.load(HERE / f"1_{name}.ratings").update(league.log.between(15, 99))
    tolerance = 1e-2 if name == "whr" else 1e-8  # whr stops within its own tolerance
    for ratings in league, saved:
        found = ratings.table().select("player", "rating", "deviation").rows()
        assert {player: values for player, *values in found} == {
            player: pytest.approx(values, abs=tolerance)
            for player, values in EXPECTED[name].items()
        }
