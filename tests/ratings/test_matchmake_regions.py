"""Regions and pings: how they are read, and who meets where."""

from pathlib import Path

import polars as pl
import pytest

import placings
from tests.queues import rated

SEASON = Path(__file__).parents[2] / "examples/season.csv"


@pytest.fixture(scope="module")
def ratings():
    return rated(dict.fromkeys("abcdef", 1500))


def row(player, waited=0, ticket=None, region=None, **pings):
    cells = {"ticket": ticket or player, "player": player, "waited": waited, "region": region}
    return cells | {f"ping_{name}": ping for name, ping in pings.items()}


def played(table):
    """The region of each lobby, by its players."""
    lobbies = table.drop_nulls("lobby").group_by("lobby", "region").agg(pl.col("player").sort())
    return {"".join(players): region for _, region, players in lobbies.rows()}


def test_tickets_meet_only_in_their_region_however_long_they_wait(ratings):
    queue = [("a", "a", 900, "eu"), ("b", "b", 900, "us"), ("c", "c", 0, "eu")]
    table = ratings.matchmake(queue)
    assert played(table) == {"ac": "eu"}
    assert table.row(2, named=True)["region"] is None
    assert table["reason"][2].startswith("Only 1 player waits in us")
    assert ratings.live().matchmake(queue[::-1]).equals(table)


def test_the_header_decides_whether_the_result_has_regions(ratings):
    queue = pl.DataFrame([row("a", eu=20)])
    assert ratings.matchmake(queue.clear()).schema == ratings.matchmake(queue).schema
    assert "region" not in ratings.matchmake(queue.drop("region", "ping_eu"))


def test_blank_columns_and_a_limit_on_no_pings_get_a_note(ratings, caplog):
    assert played(ratings.matchmake([row("a"), row("b")], max_ping=50)) == {"ab": None}
    assert "no row has a region or a ping" in caplog.text
    assert "max_ping changes nothing" in caplog.text


@pytest.mark.parametrize(
    ("waits", "max_ping", "expected"),
    [
        ((0, 0), 50, {}),
        ((59, 0), 50, {}),
        ((60, 0), 50, {"ab": "us"}),  # at half time a accepts twice max_ping
        ((0, 60), 50, {}),  # b's wait does not send a abroad
        ((0, 80), 50, {"ab": "eu"}),
        ((900, 900), 50, {"ab": "us"}),  # the worst ping is lowest there
        ((0, 0), 100, {"ab": "us"}),
        ((89, 0), None, {}),
        ((90, 0), None, {"ab": "us"}),  # four times a's lowest
    ],
)
def test_a_ticket_accepts_further_regions_as_it_waits(ratings, waits, max_ping, expected):
    queue = [row("a", waits[0], eu=25, us=100), row("b", waits[1], eu=140, us=30)]
    assert played(ratings.matchmake(queue, max_ping=max_ping)) == expected


@pytest.mark.parametrize(("waited", "max_ping"), [(900, 50), (0, 200)])
def test_nobody_plays_far_away_who_need_not(waited, max_ping):
    ratings = rated({"a": 1500, "b": 1501, "c": 1520, "d": 1521})
    queue = [row(name, waited, eu=20, us=120) for name in "ac"]
    queue += [row(name, waited, eu=120, us=20) for name in "bd"]
    assert played(ratings.matchmake(queue, max_ping=max_ping)) == {"ac": "eu", "bd": "us"}


def test_a_short_lobby_takes_all_who_accept_its_region(ratings):
    queue = [row(name, 900, eu=20, us=120) for name in "abc"] + [row("d", 900, eu=90, us=20)]
    assert played(ratings.matchmake(queue, teams=6, min_teams=2)) == {"abcd": "eu"}


def test_a_blank_ping_bars_a_region_for_good(ratings):
    assert played(ratings.matchmake([row("a", 900, eu=20), row("b", 900, us=20)])) == {}


def test_a_ticket_with_no_region_near_enough_is_told_so_and_does_not_starve(ratings):
    table = ratings.matchmake([row("a", 0, eu=200), row("b", 0, eu=20)], max_ping=50)
    assert "Raise max_ping" in table.filter(player="a")["reason"][0]
    table = ratings.matchmake([row("a", 90, eu=200), row("b", 0, eu=20)], max_ping=50)
    assert played(table) == {"ab": "eu"}


def test_the_worst_ping_of_a_party_counts(ratings):
    queue = [row("a", ticket="t", eu=10, us=60), row("b", ticket="t", eu=150, us=70)]
    queue += [row(name, ticket="u", eu=20, us=50) for name in "cd"]
    assert played(ratings.matchmake(queue, squad=2, max_ping=80)) == {"abcd": "us"}


def test_a_named_region_is_accepted_at_once_and_pings_add_others(ratings):
    far_from_home = row("a", region="eu", eu=300, us=40)
    for other, region in (row("b", eu=20), "eu"), (row("b", region="us"), "us"):
        assert played(ratings.matchmake([far_from_home, other], max_ping=50)) == {"ab": region}


def test_rows_that_say_nothing_follow_their_party_or_play_anywhere(ratings, caplog):
    queue = [row("a", ticket="t", region="us"), row("b", ticket="t"), row("e", region="eu")]
    queue += [row(name, ticket="u", region=" ") for name in "cd"]
    assert played(ratings.matchmake(queue, squad=2)) == {"abcd": "us"}
    assert "1 player with no region and no ping will play where their party does" in caplog.text
    assert "2 players with no region and no ping will play in any region" in caplog.text


def test_a_region_that_no_ping_column_names_gets_a_note(ratings, caplog):
    ratings.matchmake([row("a", region="Europe", eu=20)])
    assert "has no pings to 'Europe'" in caplog.text


def test_na_is_a_region_and_case_and_spaces_make_none(ratings):
    spelt = ["NA", "na ", "EU West", "eu-west", "n/a", "asia"]
    queue = [row(name, 10 - at, region=spelt[at]) for at, name in enumerate("abcdef")]
    assert played(ratings.matchmake(queue)) == {"ab": "NA", "cd": "EU West", "ef": "asia"}


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("ping_eu-west-1", "eu-west-1"),
        ("Ping EU (ms)", "EU"),
        ("ping_eu_ms", "eu"),
        ("ping (eu)", "eu"),
        ("pingEU", "EU"),
        ("eu_latency", "eu"),
        ("ping_ams", "ams"),
    ],
)
def test_a_file_may_spell_its_pings_in_many_ways(ratings, tmp_path, header, name):
    text = f"ticket;player;waited;{header};ping_us\na;a;0;49,5;n/a\nb;b;0;30 ms;5\nc;c;9;50,5;-\n"
    (path := tmp_path / "queue.csv").write_text(text)
    assert played(ratings.matchmake(path, max_ping=50, max_wait=1e9)) == {"ab": name}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("region\nt,a,0,eu\nt,b,0,us", "row 3: the players of the ticket 't' share no region"),
        ("ping_eu,ping_us\nt,a,0,9,\nt,b,0,,9", "row 3: .* a ping to one and the same region"),
        ("ping_eu\nt,a,0,-1", "row 2: the ping to eu is '-1'. Give milliseconds.* leave it blank"),
        ("ping_eu\nt,a,0,20\nu,b,0,timeout", "row 3: the ping to eu is 'timeout'"),
        ("ping_eu,Ping EU\nt,a,0,1,2", "'ping_eu' and 'Ping EU' are pings to one region"),
        ("ping_eu,ping_eu\nt,a,0,1,2", "are pings to one region"),
        ("region\n" + "\n".join(f"{n},{n},0,r{n}" for n in range(101)), "has 101 regions"),
    ],
)
def test_bad_regions_are_refused(ratings, tmp_path, text, words):
    (path := tmp_path / "queue.csv").write_text(f"ticket,player,waited,{text}\n")
    with pytest.raises(placings.PlacingsError, match=f"queue.csv.*{words}"):
        ratings.matchmake(path, squad=2)


def test_the_command_takes_max_ping_and_names_the_region(cli, tmp_path):
    queue = [row("ana", eu=20, us=90), row("bo", eu=150, us=30)]
    pl.DataFrame(queue).write_csv(path := tmp_path / "queue.csv")
    line = (
        "matchmake",
        SEASON,
        "--queue",
        path,
        "--system",
        "royale",
        "--gap",
        1e4,
        "--format",
        "json",
    )
    assert [each["region"] for each in cli(*line, "--max-ping", 90).json()] == ["us", "us"]
    assert [each["region"] for each in cli(*line, "--max-ping", 89).json()] == [None, None]
