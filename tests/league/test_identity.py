"""Seasons, divisions and time zones lose and double no match; and slips get a note."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from tests.league.sheets import unchanged

pytestmark = pytest.mark.slow

BEFORE_ROLES = dict.fromkeys(["season", "division", "penalty"])  # as the first release read them


@pytest.fixture
def club(address):
    return placings.League.init(address("club"), "elo")


def sheet(players="ab", time="2025-01-07", **more):
    cells = {"week": "Week 1", "game": 1, "player": [*players], "rank": [1, 2], **more}
    return pl.DataFrame(cells | ({"time": time} if time else {}))


def held(club):
    return placings.read(club.path)


def test_each_season_and_division_has_its_own_week_one(club):
    sheets = [sheet(p, f"202{s}-01-07", season=s, division=p) for s in (4, 5) for p in ("ab", "cd")]
    for each in sheets * 2:
        club.add(each, replace=True)
    assert held(club).matches.select("season", "division").n_unique() == len(held(club)) == 4
    assert placings.read(club.export()).matches.equals(held(club).matches)


@pytest.mark.parametrize("season", [1, "Spring"])
@pytest.mark.parametrize("time", ["2025-01-07", None])
def test_a_sheet_from_before_the_roles_is_known(club, season, time):
    first = sheet(time=time, season=season, division="A", penalty=[None, -2])
    club.add(placings.read(first, columns=BEFORE_ROLES))
    club.add(first)
    assert len(held(club)) == 1
    later = sheet("ba", time and "2026-01-06", season="Autumn", division="A")
    club.add(later, replace=True)
    club.add(first, replace=True)
    assert held(club).teams["penalty"].to_list() == [0, 2, 0, 0]
    assert held(club).matches["season"].to_list() == [str(season), "Autumn"]


def test_a_correction_of_such_a_sheet_is_no_new_match(club):
    club.add(placings.read(sheet(season="Spring"), columns=BEFORE_ROLES))
    with pytest.raises(placings.PlacingsError, match="other content"):
        club.add(sheet("ba", season="Spring"))


def test_a_time_zone_doubles_nothing(club):
    evening = sheet(time="2025-01-07T20:00-06:00").drop("week")
    club.add(evening)
    club.add(placings.read(evening, timezone="America/Chicago"))
    assert len(held(club)) == 1


def test_a_name_in_another_case_gets_a_note(club, cases, caplog):
    club.add(cases / "faults/week1.csv")
    club.add(cases / "faults/week2.csv")
    assert "'Ana' and 'ana'" in caplog.text and "league merge" in caplog.text


def test_a_date_in_the_future_gets_a_note(club, caplog):
    club.add(sheet(time="2952-01-07"))
    assert "is in the future, such as 2952-01-07" in caplog.text


def test_columns_are_obeyed_on_a_league_file(club):
    club.add(sheet(home=[1, 0]))
    assert "home" in held(club).teams
    assert "home" not in placings.read(club.path, columns={"home": None}).teams


def test_a_correction_of_an_undated_sheet_from_before_the_roles_is_no_new_match(club, caplog):
    def week(*games):
        return pl.concat(sheet(p, None, season="Spring", game=n) for n, p in enumerate(games))

    club.add(placings.read(week("ab", "cd"), columns=BEFORE_ROLES))
    with pytest.raises(placings.PlacingsError, match="other content"):
        club.add(week("ab", "dc"))
    club.add(week("ab", "dc"), replace=True)
    assert club.export().filter(rank=1)["season", "player"].rows() == [("Spring", p) for p in "ad"]


def test_a_lone_one_may_be_the_next_season_and_is_pointed_out(club, caplog):
    club.add(placings.read(sheet(time=None, season="Spring"), columns=BEFORE_ROLES))
    club.add(sheet("ba", None, season="Autumn"))
    assert len(held(club)) == 2 and "looks like 'Week 1/1' again" in caplog.text


def test_games_that_the_first_release_read_from_a_pgn_file_are_known(tmp_path):
    """It took NN for a player, and left out the time of day."""
    here = Path(__file__).parent
    club = placings.League(shutil.copy(here / "version_1_pgn.league", tmp_path))
    with unchanged(club):
        club.add(here / "club.pgn")
    club.add(here / "club.pgn", replace=True)
    expected = placings.read(here / "club.pgn").table().drop("match")
    assert_frame_equal(club.export().drop("match"), expected, check_row_order=False)


def test_replacing_other_players_on_another_date_gets_a_warning(club, caplog):
    club.add(sheet())
    club.add(sheet("ba"), replace=True)
    assert "Warning" not in caplog.text
    with pytest.raises(placings.PlacingsError, match=r"looks like another match.*`season` column"):
        club.add(sheet("cd", "2026-01-06"))
    club.add(sheet("cd", "2026-01-06"), replace=True)
    assert "the date and most players differ in 'Week 1/1'" in caplog.text
    club.add(sheet("ba"), replace=True)
    assert club.export()["player", "rank"].rows() == [("a", 2), ("b", 1)]


def test_add_names_the_columns_that_it_did_not_use(club, cli, tmp_path):
    sheet(map="dunes", referee="zed", ping=[20, 30]).write_csv(path := tmp_path / "week.csv")
    assert "Not used: the columns map, referee." in cli("league", "add", club.path, path).err
    again = cli(
        "league", "add", club.path, path, "--keep", "map", "--where", "referee=zed", "--replace"
    )
    assert "Not used" not in again.err and club.export()["map"].to_list() == ["dunes"] * 2


def evening(*times):
    return pl.concat(sheet(time=time, game=n).drop("week") for n, time in enumerate(times, 1))


@pytest.mark.parametrize("offset", ["", "-05:00"])
def test_an_evening_is_one_evening_in_the_leagues_zone(tmp_path, offset):
    club = placings.League.init(tmp_path / "club", "elo", timezone="america/new york")
    for day in "2024-12-30", "2024-12-31":
        club.add(evening(f"{day}T18:30{offset}", f"{day}T21:00{offset}"))
    ids = [f"2024-12-{day}/{game}" for day in (30, 31) for game in (1, 2)]
    assert held(club).matches["match"].to_list() == ids
    assert held(club).dates().dt.day().to_list() == [30, 30, 31, 31]
    assert held(club).matches["time"][-1] == datetime(2025, 1, 1, 2, tzinfo=UTC)


@pytest.mark.parametrize("zone", ["America/Chicago", "Asia/Tokyo"])
def test_dates_stay_dates_in_a_new_zone(club, zone):
    sheets = [evening(day, day) for day in ("2025-01-06", "2025-07-07")]
    for each in sheets:
        club.add(each)
    club.void("2025-01-06/2")
    club.season("two", date="2025-07-07")
    before = club.ratings().table().drop("last_played")
    club.set(timezone=zone)
    assert held(club).dates().cast(pl.String).to_list() == ["2025-01-06", *["2025-07-07"] * 2]
    assert_frame_equal(club.ratings().table().drop("last_played"), before)
    with unchanged(club):
        club.add(sheets)


def test_times_stay_instants_in_a_zone_that_a_sheet_brings(club, caplog):
    nights = [evening(f"2025-01-{day}T19:00-05:00") for day in (10, 17)]
    club.add(nights)
    club.add(placings.read(nights, timezone="America/New_York"))
    assert "time zone is now America/New_York" in caplog.text
    assert held(club).matches["match"].to_list() == ["2025-01-10/1", "2025-01-17/1"]
    club.void("2025-01-10/1")


def test_a_zone_in_which_two_matches_would_be_one_is_refused(club):
    club.add(evening("2025-01-10T23:00Z"))
    club.add(evening("2025-01-11T02:00Z"))
    with unchanged(club, "two matches would both be '2025-01-10/1'"):
        club.set(timezone="America/Chicago")


def test_a_match_is_voided_by_the_id_that_the_export_shows(club):
    for season, week in (1, "Week 1"), (1, "Week 2"), (2, "Week 1"):
        club.add(sheet(season=season, week=week))
    ids = held(club).matches["match"].to_list()
    assert ids == ["1/Week 1/1", "Week 2/1", "2/Week 1/1"]
    with unchanged(club, "2 matches have the id 'Week 1/1'.*'2/Week 1/1'"):
        club.void("Week 1/1")
    club.void(*ids[1:])
    assert held(club).matches["season"].to_list() == ["1"]


@pytest.mark.parametrize("zone", ["America/Chicago", "Asia/Tokyo"])
@pytest.mark.parametrize("ids", [["1", "2", "3"], None], ids=["ids", "no ids"])
def test_local_times_that_were_read_in_a_former_zone_are_corrected_and_not_doubled(club, zone, ids):
    clocks = ["2025-01-06 02:00", "2025-01-06 12:00", "2025-01-06 20:00"]
    games = pl.DataFrame({"time": clocks, "winner": list("aca"), "loser": list("bdb")})
    games = games.with_columns(match=pl.Series(ids)) if ids else games
    club.add(games)
    club.set(timezone=zone)
    with unchanged(club, "other content"):
        club.add(games)
    club.add(games, replace=True)
    times = held(club).matches["time"].dt.convert_time_zone(zone)
    assert times.dt.strftime("%F %H:%M").to_list() == clocks
    with unchanged(club):
        club.add(games)


def test_a_corrected_name_in_a_game_with_no_id_points_to_the_game_to_void(club, caplog):
    games = pl.DataFrame({"time": "2025-01-06", "winner": list("ace"), "loser": list("bdf")})
    club.add(games)
    wrong = club.export().filter(player="f")["match"].item()
    corrected = games.with_columns(pl.col("loser").replace("f", "g"))
    club.add(corrected, replace=True, allow=["copies"])
    assert f"{wrong}' again. If they are one match, void the wrong one." in caplog.text
