"""Files of format version 3, and the way there. None may ever be made again.

One ratings file holds the first 24 matches of the league of version 2, and goes on to the ratings
of all. The league has starting ratings, later ones as mu and sigma, two choices of settings, a
season, a published list and a forgotten player. `3_league.json` has the lists that it gave.
"""

import json
import math
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings.league.running import RunningLeague
from tests.league.sheets import duels, unchanged
from tests.league.test_running import duel
from tests.postgres import run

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


def figures(table):
    return {
        player: rest
        for player, *rest in table["player", "rank", "rating", "deviation", "matches"].rows()
    }


def test_the_league_gives_the_lists_that_it_gave(tmp_path):
    league = placings.League(shutil.copy(HERE / "3_royale.league", tmp_path))
    expected = json.loads((HERE / "3_league.json").read_text())
    found = {"today": league.ratings().table(), "2025-01-02": league.published("2025-01-02")}
    for name, table in found.items():
        assert figures(table) == {
            player: pytest.approx(values, abs=1e-8) for player, values in expected[name].items()
        }
    with unchanged(league):  # the forgotten player's game is known again
        league.add(duels(("gone", "2025-01-01 05:30", "Erased Sample", "p1")))


def stored(path):
    """The format version, and the entries of the tables that all versions have."""
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        tables = "changes", "results", "players"
        return version, [database.execute(f"SELECT * FROM {name}").fetchall() for name in tables]


@pytest.mark.parametrize("name", sorted(path.name for path in HERE.glob("[12]_*.league")))
def test_an_earlier_league_migrates_whole_at_its_first_change(name, tmp_path):
    league = placings.League(shutil.copy(HERE / name, tmp_path))
    table, matches = league.ratings().table(), league.export()
    with unchanged(league, "no match"):  # a change that fails takes the migration back too
        league.void("nonesuch")
    version, (changes, results, players) = stored(league.path)
    assert version == int(name[0])

    league.publish()
    rating = league.system.newcomer()[0]
    league.set(initial=pl.DataFrame({"player": ["newcomer"], "rating": [rating]}).fill_nan(1500))
    version, (new_changes, *rest) = stored(league.path)
    assert (version, new_changes[:-2], rest) == (3, changes, [results, players])
    assert_frame_equal(league.export(), matches)
    found = league.ratings().table().filter(pl.col("player") != "newcomer")
    figures = ["player", "rating", "deviation"]
    assert_frame_equal(found[figures].sort("player"), table[figures].sort("player"))
    assert "newcomer" in league.ratings().table()["player"]


@pytest.mark.parametrize("name", ["1_royale", "2_royale"])
def test_an_earlier_royale_league_tunes_itself_and_moves_nobody(name, tmp_path):
    league = placings.League(shutil.copy(HERE / f"{name}.league", tmp_path))
    before, settings = league.ratings().table()["player", "rating", "deviation"], league.system
    games = duels(*((str(n), f"2026-01-01 12:{n:02}", "x", "y") for n in range(60)))
    league.add(
        games.with_columns(
            deaths=1, mode=pl.lit("duo"), club=pl.lit("new"), minutes=9, left=0, bot=0
        )
    )
    assert league.system != settings
    after = league.ratings().table().filter(~pl.col("player").is_in(["x", "y"]))
    assert after[before.columns].sort("player").equals(before.sort("player"))


@pytest.mark.parametrize("store", ["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def test_a_served_league_keeps_its_first_answers(store, request, tmp_path):
    """Elo with k=32: ana beat bo in `first`, and only then came `earlier`, which bo had won."""
    if store == "sqlite":
        path = shutil.copy(HERE / "3_served.league", tmp_path)
    else:
        path = request.getfixturevalue("postgres").new_database()
        run(path, (HERE / "3_served.sql").read_text())
    with RunningLeague(path) as running:
        (again,) = running.post([duel("first", minute=1)])
        assert (again.status, [move["change"] for move in again.players]) == ("repeat", [16, -16])
        assert running.player("ana")["rating"] == pytest.approx(
            1484 + 32 / (1 + math.exp(-32 / 400))
        )
