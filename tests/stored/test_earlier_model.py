"""Files of versions 1 and 2 that hold royale or hindsight, whose model was corrected after them.

None may ever be made again. The league of version 2 has a time zone, seasons, tiers, posted matches
and saved states, and its system has contexts, groups and further statistics. Each league's ratings
file holds its first matches. The JSON files have what the releases gave.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from polars.testing import assert_frame_equal

import placings
from placings.league.running import RunningLeague
from placings.systems.registry import parse_system
from tests.league.sheets import unchanged
from tests.logs import by_player, season

HERE = Path(__file__).parent
SAVED = json.loads((HERE / "saved_lists.json").read_text())
FINAL = {
    "1_royale": json.loads((HERE / "expected.json").read_text())["royale"],
    "2_royale": json.loads((HERE / "expected_2.json").read_text()),
}


def copy_of(name, folder):
    return Path(shutil.copy(HERE / f"{name}.league", folder))


def results_in(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT * FROM results").fetchall()


@pytest.mark.parametrize("name", SAVED)
def test_a_ratings_file_shows_what_was_saved(name, tmp_path):
    loaded = placings.load(HERE / f"{name}.ratings")
    loaded.save(tmp_path / "again.ratings")
    for ratings in loaded, placings.load(tmp_path / "again.ratings"):
        table = ratings.table().sort("rating", descending=True)
        found = table["player", "rating", "deviation"].rows()
        assert {player: values for player, *values in found} == {
            player: pytest.approx(values, abs=1e-6)
            for player, values in SAVED[name]["list"].items()
        }
        win = ratings.predict([table["player"][0], table["player"][-1]])["win"][0]
        assert win == pytest.approx(SAVED[name]["win"], abs=0.03)
        assert ratings.history()["player"].n_unique() == table.height


@pytest.mark.parametrize("name", FINAL)
def test_royale_goes_on_much_as_it_would_have(name, tmp_path):
    log = placings.read(copy_of(name, tmp_path))
    table = placings.load(HERE / f"{name}.ratings").update(log).table()
    for player, rating in table["player", "rating"].rows():
        formerly, deviation, *_ = FINAL[name][player]
        assert rating == pytest.approx(formerly, abs=deviation)


def test_hindsight_solves_its_log_anew_at_the_same_level():
    saved = placings.load(HERE / "2_hindsight.ratings")
    later = placings.read(season(matches=150, stats=True)).between(140, 141)
    assert by_player(saved.update(later)) == pytest.approx(by_player(saved), abs=50)


@pytest.mark.parametrize("name", SAVED)
def test_live_ratings_go_on_and_a_newcomer_starts_among_the_rest(name):
    live = placings.load(HERE / f"{name}.ratings").live()
    before = by_player(live)
    last = min(before, key=before.get)
    changes = live.add([last, "new"], [1, 2])
    assert changes[last] > 0 > changes["new"]
    start = live.rating("new")[0] - changes["new"]
    assert start == pytest.approx(np.mean(list(before.values())), abs=live.system.newcomer()[1])


@pytest.mark.parametrize("name", FINAL)
@pytest.mark.parametrize("opener", [placings.League, placings.read, RunningLeague])
def test_a_league_keeps_its_results_and_says_once_that_its_list_is_new(
    name, opener, tmp_path, caplog
):
    path = copy_of(name, tmp_path)
    stored, opened = results_in(path), opener(path)
    if opener is RunningLeague:
        opened.close()
    assert caplog.text.count("worked out anew") == 1
    assert ("thresholds" in caplog.text) == (name == "2_royale")

    league = placings.League(path)
    with unchanged(league):
        found = by_player(league.ratings())
        assert league.corrections()["action"].to_list().count("upgrade") == 1
    assert caplog.text.count("worked out anew") == 1
    assert results_in(path) == stored
    formerly = [FINAL[name][player][0] for player in found]
    assert len(found) == len(FINAL[name])
    assert np.corrcoef(list(found.values()), formerly)[0, 1] > 0.9
    assert league.system.growth == league.system.lobby == 0


def test_a_league_of_version_2_keeps_all_that_it_knew(tmp_path):
    league = placings.League(copy_of("2_royale", tmp_path))
    log, saved = placings.read(league.path), placings.load(HERE / "2_royale.ratings")
    assert saved.log.timezone == log.timezone == "America/Chicago"
    assert log.about["title"] == "Sample league" and log.about["former_names"] == {"p9": "nine"}
    assert league.system.context and league.system.group and league.system.stats
    assert saved.table()["tier"].count()
    with RunningLeague(league.path) as running:
        assert_frame_equal(running.ratings().table(), league.ratings().table(), rel_tol=1e-9)
    assert league.tune().context == league.system.context


@pytest.mark.parametrize(("name", "successor"), [("handicap", "intake"), ("adapt", "sharpness")])
def test_a_setting_that_is_gone_names_its_successor(name, successor):
    with pytest.raises(placings.PlacingsError, match=f"no longer has .*{name}.*{successor}"):
        placings.Royale(**{name: 1})
    with pytest.raises(placings.PlacingsError, match=f"no longer has .*{name}.*{successor}"):
        parse_system(f"hindsight:{name}=1")
