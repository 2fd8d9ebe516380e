import json
import math
import pickle
import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings import PlacingsError
from placings.engine.settings import setting
from placings.systems.registry import SYSTEMS, parse_system
from tests.league.sheets import pieces, season
from tests.logs import by_player, log_of

VERSION_1 = Path(__file__).with_name("version_1.ratings")
VERSION_1_WHR = Path(__file__).with_name("version_1_whr.ratings")
NAMES = [name for name in SYSTEMS if name != "column"]


def same(one, other):
    assert_frame_equal(one, other, check_exact=True)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.ratings"


@pytest.fixture
def saved(path):
    placings.Elo().fit(placings.read(season())).save(path)
    return path


def rewrite_index(path, edit):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["ratings.json"])
    edit(index)
    with ZipFile(path, "w") as archive:
        for name, content in (members | {"ratings.json": json.dumps(index)}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("name", [*NAMES, "column:name=given"])
def test_going_on_after_a_load_equals_never_stopping(name, timed, path):
    system = parse_system(name)
    table = season(60, *((2, 1) if system.duels_only else (4, 2)))
    table = table.with_columns(given=pl.col("player").str.slice(1).cast(pl.Float64))
    parts = pieces(table if timed else table.drop("time"), [n // 20 for n in range(60)])
    first, second, third = (placings.read(part, keep=["given"]) for part in parts)
    ratings = system.fit(first).update(second)
    ratings.save(path)
    loaded = placings.load(path)
    assert loaded.system == ratings.system
    for ours, theirs in (loaded, ratings), (loaded.update(third), ratings.update(third)):
        same(ours.table(), theirs.table())
        same(ours.history(), theirs.history())
        same(ours.log.table(), theirs.log.table())


@pytest.mark.parametrize("stop", [0, 7])
@pytest.mark.parametrize("name", [name for name in NAMES if name != "whr"])
def test_live_ratings_go_on_after_a_load(name, stop, path):
    steady, resumed = parse_system(name).live(), parse_system(name).live()
    chance = np.random.default_rng(1)
    for number in range(15):
        if number == stop:
            resumed.save(path)
            resumed = placings.load(path).live()
            assert resumed.system == steady.system
        teams = chance.choice(["ana", "bo", "cy", "di", "李", ""], 2, replace=False).tolist()
        match = {"ranks": [1, 2], "time": f"2025-01-{number + 1:02}", "event": f"e{number // 5}"}
        assert resumed.add(teams, **match) == pytest.approx(
            steady.add(teams, **match), abs=0, nan_ok=True
        )
    same(resumed.table(), steady.table())


def test_starting_ratings_the_date_and_names_survive(path):
    table = season().with_columns(name=pl.col("player") + "!").drop("kills")
    table = table.with_columns(pl.col("player").replace("p3", None))
    initial = pl.DataFrame({"player": ["p1", "idle"], "rating": [1900, 900], "deviation": [50, 60]})
    ratings = placings.Glicko(growth=5).fit(
        placings.read(table), initial=initial, as_of="2025-06-01"
    )
    ratings.save(path)
    same(placings.load(path).table(), ratings.table())
    same(placings.load(path).history(), ratings.history())


@dataclass(frozen=True, kw_only=True)
class Homemade(placings.Elo):
    boost: float = setting(2, "a setting that is left to calibrate", learned=True)
    label: str = "a, b"

    key = "homemade-for-saving"


def test_a_users_own_system_comes_back(path):
    live = Homemade(k=20, label="x=y, z").live()
    live.add(["ana", "bo"], [1, 2])
    live.save(path)
    loaded = placings.load(path)
    assert loaded.system == Homemade(k=20, label="x=y, z")
    assert loaded.table()["rating"].to_list() == [1510, 1490]


def test_a_later_default_does_not_change_saved_ratings(path):
    Homemade().live().save(path)
    rewrite_index(path, lambda index: index["system"]["settings"].update(boost=5))
    assert placings.load(path).system.boost == 5


def test_a_system_that_would_come_back_as_another_is_not_saved(path):
    class Nameless(placings.Elo):
        pass

    with pytest.raises(PlacingsError, match="a `key` of its own"):
        Nameless().live().save(path)
    assert not path.exists()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda index: index.update(version=9), "version 9.*Upgrade"),
        (lambda index: index.update(format="other"), "not a ratings file"),
        (lambda index: index["system"].update(name="os.system"), "import it first"),
        (lambda index: index["system"]["settings"].update(spin=1), "sets spin"),
        (lambda index: index["state"]["pool"].remove("variance"), r"other fields \(variance\)"),
        (lambda index: index.pop("state"), "damaged"),
    ],
)
def test_a_file_that_this_version_cannot_use_is_refused(saved, edit, message):
    rewrite_index(saved, edit)
    with pytest.raises(PlacingsError, match=f"saved.ratings: .*{message}"):
        placings.load(saved)


def test_foreign_files_are_refused(path):
    with pytest.raises(PlacingsError, match="cannot be read"):
        placings.load(path)
    for content in b"", b"player,rating\n", pickle.dumps({}):
        path.write_bytes(content)
        with pytest.raises(PlacingsError, match="not a ratings file"):
            placings.load(path)
    with ZipFile(path, "w") as archive:
        archive.writestr("workbook.xml", "")
    with pytest.raises(PlacingsError, match="not a ratings file"):
        placings.load(path)


@pytest.mark.slow
def test_damage_is_refused_or_harmless(saved):
    sound, expected = saved.read_bytes(), placings.load(saved).history()
    refused = 0
    for at in range(0, len(sound), 37):
        saved.write_bytes(sound[:at])
        with pytest.raises(PlacingsError):
            placings.load(saved)
        saved.write_bytes(sound[:at] + bytes([sound[at] ^ 0x11]) + sound[at + 1 :])
        try:
            same(placings.load(saved).history(), expected)
        except PlacingsError:
            refused += 1
    assert refused > len(sound) / 37 / 2


def test_a_full_disk_leaves_the_earlier_file(saved):
    before = saved.read_bytes()
    script = (
        "import placings, resource, sys; ratings = placings.load(sys.argv[1]);"
        f"resource.setrlimit({resource.RLIMIT_FSIZE}, (2000, 2000)); ratings.save(sys.argv[1])"
    )
    done = subprocess.run([sys.executable, "-c", script, saved], capture_output=True, text=True)
    assert "cannot be written" in done.stderr.splitlines()[-1]
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_version_1_file_still_loads_and_goes_on():
    """Elo with k=32: ana beat bo on 1 January 2025, and cy beat ana on the 2nd."""
    ratings = placings.load(VERSION_1)
    assert ratings.system == placings.Elo(k=32, d=400, start=1500, sharpness=1)
    upset = 32 / (1 + math.exp(-16 / 400))
    assert ratings.history()["player"].to_list() == ["ana", "ana", "bo", "cy"]
    expected = [1516, 1516 - upset, 1484, 1500 + upset]
    assert ratings.history()["rating"].to_list() == pytest.approx(expected)
    assert ratings.table()["matches"].to_list() == [1, 2, 1]
    gain = ratings.live().add(["bo", "di"], [1, 2], time="2025-01-03")["bo"]
    assert gain == pytest.approx(32 / (1 + math.exp(-16 / 400)))


def test_a_version_1_file_of_whr_still_loads_and_goes_on():
    """The same two games. With each reversed on its day, all three players are level."""
    ratings = placings.load(VERSION_1_WHR)
    assert ratings.table()["player"].to_list() == ["cy", "ana", "bo"]
    assert ratings.history().height == 4
    days = ["2025-01-01", "2025-01-02"]
    returns = {"winner": ["bo", "ana"], "loser": ["ana", "cy"], "date": days}
    level = ratings.update(placings.read(pl.DataFrame(returns))).table()
    assert level["rating"].to_list() == pytest.approx([0, 0, 0], abs=0.01)
    assert level["matches"].sum() == 8


def test_rif_elo_from_version_3_goes_on_with_its_first_event_as_the_only_founders():
    """ana beat bo, and a day later lost to cy."""
    ratings = placings.load(Path(__file__).with_name("version_3_rif_elo.ratings"))
    later = ratings.update(log_of({"di": 1, "ana": 2}, first_day=2))
    assert by_player(later) == {"ana": 1916, "bo": 1884, "cy": None, "di": None}
    assert later.history().filter(player="ana")["rating"].to_list() == [1916] * 3


def test_glicko2_from_version_3_goes_on_in_whole_weeks():
    ratings = placings.load(Path(__file__).with_name("version_3_glicko2.ratings"))
    later = ratings.update(log_of({"di": 1, "ana": 2}, first_day=2))
    assert later.system == placings.Glicko2(period=7)
    assert_frame_equal(later.table(), placings.Glicko2(period=7).fit(later.log).table())
