from datetime import UTC, date, datetime

import pandas as pd
import polars as pl
import pytest

import placings
from placings.log.identity import match_keys
from placings.log.match_log import join_logs
from tests.readers.samples import ids, results, said
from tests.readers.test_matches import games
from tests.readers.test_pgn import game

CHICAGO = "America/Chicago"
EVENING = games(
    "game,time", ("1,2024-12-31T17:30-06:00", "a", "b"), ("2,2024-12-31T19:30-06:00", "a", "b")
)


def test_seasons_and_divisions_may_repeat_weeks_and_games(read):
    cells = [f"{season},{division},Week 1,1" for season in "12" for division in "AB"]
    log = read(games("Season,Division,Week,Game", *((each, "a", "b") for each in cells)))
    assert ids(log) == [f"{season}/{division}/Week 1/1" for season in "12" for division in "AB"]
    assert log.matches["division"].to_list() == [*"ABAB"] and list(match_keys(log.matches)) == ids(
        log
    )
    assert placings.read(log.table()).matches.equals(log.matches)


def test_a_season_changes_no_id_that_was_enough(read):
    log = read(games("season,week,game", ("2024,w1,1", "a", "b"), ("2024,w2,1", "a", "b")))
    assert ids(log) == ["w1/1", "w2/1"] and log.matches["season"].to_list() == ["2024"] * 2


def test_a_season_is_among_the_rows_only_if_it_is_asked_for(read):
    text = games("season,game", ("2024,1", "a", "b"))
    assert read(text).rows.columns == []
    assert read(text, keep=["season"]).rows["season"].to_list() == [2024] * 2


def test_a_runners_own_division_does_not_split_a_race(read):
    text = "race,runner,division,place\n1,a,M40,1\n1,b,F30,2\n1,c,M40,3\n1,d,F30,4\n"
    assert len(read(text)) == 1 and said(read(text), "division differs within a match")
    assert len(read(text, columns={"division": "division"})) == 2
    header, *rows = text.replace("place", "points").splitlines()
    assert len(read("\n".join([header, *rows]))) == 1
    in_blocks = read("\n".join([header, *rows[::2], *rows[1::2]]))
    assert len(in_blocks) == 2 and said(in_blocks, "different matches", "--column division=")


@pytest.mark.parametrize("cells", [("5", ""), ("", "-5"), ("5", "5")])
def test_a_penalty_is_the_teams(read, cells):
    log = read("match,team,player,rank,Penalty\n1,x,a,1,{}\n1,x,b,1,{}\n1,y,c,2,\n".format(*cells))
    assert log.teams["penalty"].to_list() == [5, 0]


def test_a_penalty_in_words_is_not_used(read):
    log = read("match,player,rank,penalty\n1,a,1,stop and go\n1,b,2,\n")
    assert "penalty" not in log.teams and said(log, "not used as penalty")


def test_an_evening_stays_on_its_own_date(read):
    assert said(read(EVENING), "-06:00", f"--timezone {CHICAGO}")
    log = read(EVENING, timezone="america/chicago")
    assert log.dates().to_list() == [date(2024, 12, 31)] * 2 and log.notes == ()
    assert log.matches["time"].equals(read(EVENING).matches["time"])
    assert (len(log.until("2024-12-31")), len(read(EVENING).until("2024-12-31"))) == (2, 1)
    parts = [log.between(0, 1), log.until("2024-12-31T18:00"), placings.read([log, log])]
    assert {each.timezone for each in (*parts, join_logs(parts))} == {CHICAGO} and len(
        parts[1]
    ) == 1


def test_the_local_day_tells_matches_apart(read):
    text = games(
        "game,time", ("1,2025-01-07T19:00-06:00", "a", "b"), ("1,2025-01-08T17:00-06:00", "a", "b")
    )
    assert ids(read(text, timezone=CHICAGO)) == ["2025-01-07/1", "2025-01-08/1"]


@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("2025-03-08 20:00", (2025, 3, 9, 2)),
        ("2025-03-09 20:00", (2025, 3, 10, 1)),
        ("2025-03-09 02:30", (2025, 3, 9, 8, 30)),  # which the clocks skip
        ("2025-11-02 01:30", (2025, 11, 2, 6, 30)),  # which they repeat
        ("2025-07-04", (2025, 7, 4, 5)),
        ("45842", (2025, 7, 4, 5)),
        ("2025-07-04T00:00:00Z", (2025, 7, 4)),
        ("1751587200", (2025, 7, 4)),
    ],
)
def test_times_that_name_no_zone_are_local(read, written, utc):
    text = f"time,winner,loser\n{written},a,b\n"
    log = read(text, timezone=CHICAGO)
    assert log.matches["time"][0] == datetime(*utc, tzinfo=UTC) and ids(log) == ids(read(text))


def test_zones_in_frames_headers_and_tags(read):
    noon, cells = datetime(2025, 7, 4, 12), {"winner": ["a"], "loser": ["b"]}
    frames = [pl.DataFrame({"time": [noon], **cells})]
    frames += [pd.DataFrame({"time": [pd.Timestamp(noon, tz=CHICAGO)], **cells})]
    logs = [placings.read(frame, timezone=CHICAGO) for frame in frames]
    logs += [read(game(UTCDate="2025.07.04", UTCTime="17:00:00"), timezone=CHICAGO)]
    assert [log.matches["time"][0].hour for log in logs] == [17] * 3
    log = read("Name,2025-07-04,2025-07-05\na,1,2\nb,2,1\n", timezone=CHICAGO)
    assert log.dates()[0] == date(2025, 7, 4) and len(results(log)) == 2


def test_the_command_line(cli, save):
    outcome = cli("check", save(EVENING), "--timezone", CHICAGO, "--format", "json")
    assert outcome.json()[0]["last"] == "2024-12-31T19:30:00-06:00"
    assert (
        f"Did you mean '{CHICAGO}'"
        in cli("check", save(EVENING), "--timezone", "America/Chicgo").err
    )
    options = [
        "--timezone",
        CHICAGO,
        "--as-of",
        "2024-12-31",
        "--system",
        "elo",
        "--format",
        "json",
    ]
    assert cli("rate", save(EVENING), *options).json()[0]["matches"] == 2


def test_teammates_of_different_divisions_stay_a_team(read):
    rows = ["x,a,Gold,1", "x,b,Iron,1", "y,c,Gold,2", "y,d,Iron,2"]
    log = read("match,team,player,division,rank\n" + "".join(f"1,{row}\n" for row in rows))
    assert results(log) == [[(1, ["a", "b"]), (2, ["c", "d"])]]


def cup(*dates):
    rows = [
        ("Summer Cup", date, game, player, rank)
        for date in dates
        for game in (1, 2)
        for rank, player in enumerate(("ana", "bo", "cy"), 1)
    ]
    return pl.DataFrame(rows, ["event", "date", "match", "player", "rank"], orient="row")


def test_a_yearly_event_may_number_its_games_afresh():
    log = placings.read(cup("2023-07-01", "2024-06-29", "2025-07-05"))
    assert log.matches["season"].to_list() == ["2023", "2023", "2024", "2024", "2025", "2025"]
    assert "each year is taken as a season" in " ".join(log.notes)


def test_a_mistyped_year_is_no_new_edition():
    rows = cup("2023-07-01")
    rows[2, "date"] = "2032-07-01"
    with pytest.raises(placings.PlacingsError, match="Correct the date"):
        placings.read(rows)


def test_a_league_warns_before_one_years_event_replaces_anothers(tmp_path, caplog):
    league = placings.League.init(tmp_path / "cup.league", "elo")
    league.add(cup("2023-07-01"))
    with pytest.raises(placings.PlacingsError, match="looks like another match"):
        league.add(cup("2024-06-29"))
    league.add(cup("2024-06-29").with_columns(season=2024))
    league.add(cup("2023-07-01", "2024-06-29", "2025-07-05"))
    assert len(league.ratings().log) == 6
