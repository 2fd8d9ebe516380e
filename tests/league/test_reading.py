"""A league file of format version 1 must read like this for good."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

import placings
from tests.league.sheets import duels, unchanged


@pytest.fixture
def league(tmp_path):
    original = Path(__file__).with_name("version_1.league")
    return placings.League(shutil.copy(original, tmp_path))


def test_its_matches(league):
    with unchanged(league):
        log = placings.read(league.path)
    assert log.system == "elo:k=32.0,d=400.0,start=1500.0,sharpness=0.5"
    assert log.matches["match", "time", "event", "weight"].rows() == [
        ("2025-01-06/1", datetime(2025, 1, 6, tzinfo=UTC), None, 1),
        ("2025-01-13/1", datetime(2025, 1, 13, tzinfo=UTC), None, 1),
        ("final", datetime(2025, 2, 1, 18, 30, 0, 250_000, tzinfo=UTC), "cup", 2),
    ]
    assert log.table()["team", "player", "rank", "home", "kills", "map"].rows() == [
        ("ana", "ana", 1, 0, None, None),
        ("bo", "bo", 2, 0, None, None),
        ("cy", "cy", 2, 0, None, None),
        ("李", "李", 1, 0, None, None),
        ("blue", "007", 1, 0, 2.5, "dunes"),
        ("blue", None, 1, 0, None, "dunes"),
        ("red", "di", 1, 1, 3, "dunes"),
        ("red", "ed", 1, 1, 0, "dunes"),
    ]
    assert log.players.drop_nulls().rows() == [("di", "Di Sample", "PT")]


def test_its_ratings(league):
    ratings = dict(league.ratings().table()["player", "rating"].rows())
    level = dict.fromkeys(("007", "di", "ed"), 1500)
    assert ratings == level | {"ana": 1516, "bo": 1484, "cy": 1484, "李": 1516}


def test_its_corrections(league):
    assert league.corrections().drop("time").rows() == [
        ("replace", "2025-01-13/1", "rank of cy 1 → 2, rank of 李 2 → 1"),
        ("void", "2025-01-06/2", "a practice game"),
        ("void", "cup/final", None),
        ("undo void", "cup/final", None),
        ("merge", "Ana", "into ana"),
        ("merge", "ed", "into bo"),
        ("undo merge", "ed", "from bo"),
        ("tune", "elo", "k 20.0 → 32.0, sharpness 1.0 → 0.5"),
    ]


def test_it_goes_on(league):
    with unchanged(league):
        league.add(duels(("1", "2025-01-06", "Ana", "bo"), ("2", "2025-01-06", "ana", "cy")))
    moved = league.add(duels(("1", "2025-03-03", "Ana", "李")))
    assert dict(moved["player", "rating"].rows()) == {"ana": 1532, "李": 1500}


def test_a_tuned_royale_league_keeps_the_settings_that_mean_what_they_did(tmp_path):
    """A league with every column that royale uses, and its ratings as they were saved."""
    here = Path(__file__).parent
    league = placings.League(shutil.copy(here / "version_1_royale.league", tmp_path))
    saved = placings.load(here.parent / "ratings/version_1_royale.ratings")
    for name in "form", "drift", "home", "short", "race", "kills", "damage", "score":
        assert getattr(league.system, name) == getattr(saved.system, name)
    assert (league.system.form, league.system.lobby, league.system.places) == (50, 0, 1)
    assert_frame_equal(league.ratings().log.table(), saved.log.table())


def test_a_league_and_a_ratings_file_keep_whose_the_advantage_is(tmp_path):
    league = placings.League.init(tmp_path / "chess.league")
    league.add(Path(__file__).with_name("club.pgn"))
    league.add(duels(("1", "2026-01-01", "ana", "bo")))
    league.ratings().save(tmp_path / "chess.ratings")
    assert placings.read(league.path).advantage == "white"
    assert placings.load(tmp_path / "chess.ratings").log.advantage == "white"

    go = placings.read(Path(__file__).parents[1] / "stored/go.sgf")
    ratings = placings.Elo().fit(go.between(0, 1)).update(go)
    ratings.save(tmp_path / "go.ratings")
    assert placings.load(tmp_path / "go.ratings").log.advantage == "black"
