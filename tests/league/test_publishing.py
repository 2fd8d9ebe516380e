"""Official lists stay as they were published."""

import re
import shutil
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from placings import League, PlacingsError
from placings.league.running import RunningLeague
from placings.ratings.system import System
from tests.league.sheets import duels, stored_bytes, unchanged

GAMES = duels(
    ("1", "2025-01-10", "ana", "bo"),
    ("2", "2025-01-31T23:30:00", "ana", "cy"),
    ("3", "2025-02-01", "cy", "bo"),
)
JSON = ("--format", "json")


@pytest.fixture
def club(league):
    league.add(GAMES)
    return league


def today(zone="UTC"):
    return datetime.now(ZoneInfo(zone)).date()


def while_rating(monkeypatch, action):
    """Do `action` once, after `publish` has read the league and before it stores the list."""
    fit = System.fit

    def interrupted(*arguments, **options):
        monkeypatch.setattr(System, "fit", fit)
        action()
        return fit(*arguments, **options)

    monkeypatch.setattr(System, "fit", interrupted)


def test_no_correction_changes_a_list(club, cli):
    as_of = cli("rate", club.path, "--as-of", "2025-01-31", *JSON).json()
    assert [row["matches"] for row in as_of] == [2, 1, 1]
    outcome = cli("league", "publish", club.path, "--date", "2025-01-31")
    assert "3 ranked of 3 players, from 2 matches" in outcome.err
    club.void("1")
    club.merge("cy", "cyril")
    club.add(duels(("late", "2025-01-20", "bo", "ana")))
    club.set(rules={"min_matches": 50}, timezone="Asia/Tokyo")
    club.tune("glicko")
    club.rebuild()
    assert cli("rate", club.path, "--published", "2025-01-31", *JSON).json() == as_of
    assert club.corrections()["action", "subject"].row(0) == ("publish", "2025-01-31")


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_with_no_date_it_is_the_list_as_it_stands_on_the_leagues_own_day(tmp_path, zone):
    league = League.init(tmp_path / "a.league", "glicko", timezone=zone)
    league.add(GAMES.with_columns(name=pl.col("player").str.to_titlecase()))
    league.tiers({"low": None, "high": 1300}, placement=1)
    standing = league.ratings().table()
    assert standing["rank"].count() == 3
    league.add(duels(("ahead", str(today(zone) + timedelta(2)), "bo", "ana")))
    assert_frame_equal(league.publish(), standing)
    assert_frame_equal(league.published(today(zone)), standing, check_dtypes=False)


def test_on_a_given_date_those_long_away_are_inactive(club):
    club.set(rules={"inactive_days": 30})
    statuses = dict(club.publish(date="2025-03-03")["player", "status"].rows())
    assert statuses == {"ana": "inactive", "bo": "active", "cy": "active"}


def test_matches_with_no_dates_all_count(league, caplog):
    league.add(GAMES.drop("time"))
    assert league.publish(date="2025-01-01")["matches"].to_list() == [2, 2, 2]
    assert "all of them count" in caplog.text


def test_starting_ratings_make_an_opening_list(tmp_path):
    initial = pl.DataFrame({"player": ["ana", "bo"], "rating": [1500, 1700], "matches": [40, 90]})
    league = League.init(tmp_path / "a.league", "elo", initial=initial)
    league.publish(date="2025-01-01")
    assert league.published("2025-01-01")["rank", "player"].rows() == [(1, "bo"), (2, "ana")]


@pytest.mark.parametrize(
    ("date", "words"),
    [
        ("2025-01-31", "published already"),
        ("2025-01-31T10:00Z", "published already"),
        (today() + timedelta(2), "in the future"),
        ("2025-01-09", "No match was played"),
        ("January", "not a date"),
    ],
    ids=["again", "that day", "future", "too early", "words"],
)
def test_a_bad_date_changes_nothing(club, date, words):
    club.publish(date="2025-01-31")
    with unchanged(club, f"{re.escape(str(club.path))} is unchanged.*{words}"):
        club.publish(date=date)


def test_an_empty_league_has_no_list(league):
    with unchanged(league, "no matches"):
        league.publish()
    with unchanged(league, "none yet"):
        league.published("2025-01-31")


def test_others_can_write_while_the_list_is_rated(club, monkeypatch):
    match = {"match": "9", "teams": [{"rank": n, "players": [f"p{n}"]} for n in (1, 2)]}
    with RunningLeague(club.path) as running:
        while_rating(monkeypatch, lambda: running.post([match]))
        assert club.publish().height == 3
        assert running.matches == 4


def test_of_two_lists_at_once_for_one_date_the_second_is_refused(club, monkeypatch):
    while_rating(monkeypatch, club.publish)
    with pytest.raises(PlacingsError, match="published already"):
        club.publish()
    assert club.corrections().height == 1


def test_a_list_does_not_bring_back_one_who_was_forgotten_meanwhile(club, monkeypatch):
    while_rating(monkeypatch, lambda: club.forget("ana"))
    with pytest.raises(PlacingsError, match="Publish again"):
        club.publish()
    assert b"ana" not in stored_bytes(club.path)


def test_a_forgotten_player_leaves_a_gap(club):
    club.publish()
    club.forget("ana")
    assert club.published(today())["rank", "player"].rows() == [(2, "cy"), (3, "bo")]


def test_rate_shows_a_part_of_a_list_without_rating(club, cli, monkeypatch, tmp_path):
    club.publish(date="2025-02-01")
    club.merge("cy", "cyril")
    monkeypatch.delattr(System, "fit")

    def shown(*options):
        rows = cli("rate", club.path, "--published", "2025-02-01", *JSON, *options).json()
        return [(row["rank"], row["player"]) for row in rows]

    assert shown("--top", 1) == [(1, "ana")]
    assert shown("--player", "cyril", "--player", "bo") == [(2, "cy"), (3, "bo")]
    assert (
        cli("rate", club.path, "--published", "2025-02-01", "--out", tmp_path / "a.csv").code == 0
    )
    assert pl.read_csv(tmp_path / "a.csv")["player"].to_list() == ["ana", "cy", "bo"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("2025-01-30", "no list of 2025-01-30. Give one of its dates: 2025-02-01, 2025-01-31."),
        ("2025-01-31 --player anna", "Did you mean 'ana'"),
        ("2025-01-31 --system elo", "does not go with --system"),
        ("2025-01-31 --as-of 2025-01-20", "does not go with --as-of"),
        ("2025-01-31 --min-matches 2", "does not go with --min-matches"),
        ("2025-01-31 --where player=ana", "no option for reading"),
        ("2025-01-31 --history", "only one of"),
    ],
)
def test_rate_refuses_what_a_stored_list_cannot_give(club, cli, options, words):
    club.publish(date="2025-02-01")
    club.publish(date="2025-01-31")
    outcome = cli("rate", club.path, "--published", *options.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert words in outcome.err


def test_a_league_of_the_first_release_can_publish(tmp_path):
    league = League(shutil.copy(Path(__file__).with_name("version_1.league"), tmp_path))
    standing = league.ratings().table()
    league.publish()
    assert_frame_equal(league.published(today()), standing, check_dtypes=False)
