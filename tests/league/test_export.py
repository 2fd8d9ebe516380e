"""An export reads back as the same matches, whatever its further columns are called."""

from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import placings
from placings import League, PlacingsError
from placings.cli.output import write_tidy
from placings.league.export import tidy_table
from placings.league.running import RunningLeague
from placings.log.statistics import STATISTICS
from placings.readers.posted import PostedReader
from placings.readers.schema.headers import NAMES, SIDES, names_of
from tests.logs import by_player

NOON = datetime(2025, 3, 1, 12, tzinfo=UTC)
SIDE_NAMES = [
    pattern.format(side)
    for side in dict.fromkeys(side for pair in SIDES for side in pair)
    for pattern in ("{}", "player_{}", "Team {} Roster", "{}_id", "name_{}", "{} score")
]
OF_LAYOUTS = "year colour isblack opponent fthg 1st 2nd first second r1 race_2 g1_kills helm nett"
SPELLINGS = ["Place", "PLACE (final)", "match.id", "Game #", "Équipe", "Rank", "other_place"]
KNOWN = [*names_of(*NAMES), *SIDE_NAMES, *OF_LAYOUTS.split(), *SPELLINGS]
VALUES = {
    "numbers": lambda match, seat: 2001 + (match + 3 * seat) % 4,
    "words": lambda match, seat: ("DNS", "w", "b", "cy")[(match + seat) % 4],
    "times": lambda match, seat: f"2024-0{1 + match}-11 20:00" if seat else f"2{match}:15",
}


def posted(match, names, value, **more):
    players = [
        {"player": f"p{(match + seat) % 5}"} | dict.fromkeys(names, value(match, seat))
        for seat in range(4)
    ]
    teams = [{"rank": 2, "players": players[:2]}, {"rank": 1, "players": players[2:]}]
    time = (NOON + timedelta(hours=match)).isoformat()
    return {"match": str(match + 1), "time": time, "teams": teams, **more}


def stays_further(name):
    """Whether a post may have it on a player, and it takes no role there."""
    try:
        match = PostedReader("UTC", (), (), ()).read(posted(0, [name], VALUES["numbers"]), {})
    except PlacingsError:
        return False
    return name in match.columns and name not in (*STATISTICS, "name", "country")


def matches_in(log):
    roles = log.table().drop(name for name in log.rows.columns if name not in STATISTICS)
    return roles.to_dicts()


def assert_reads_back(log, folder):
    for ending in ("csv", "json", "parquet"):
        write_tidy(tidy_table(log), path := folder / f"export.{ending}")
        assert matches_in(placings.read(path)) == matches_in(log)


@pytest.mark.parametrize("values", VALUES)
def test_no_name_that_a_reader_knows_changes_the_matches(tmp_path, values):
    names = [name for name in dict.fromkeys(KNOWN) if stays_further(name)]
    assert {"place", "position", "player_1", "date", "lobby", "positiontext", "b"} <= {*names}
    for number in range(0, len(names), 90):  # a league keeps up to 100 columns
        some = names[number : number + 90]
        League.init(path := tmp_path / f"{number}.league", "elo")
        with RunningLeague(path) as running:
            outcomes = running.post([posted(match, some, VALUES[values]) for match in range(4)])
        assert {outcome.status for outcome in outcomes} == {"stored"}
        assert_reads_back(placings.read(path), tmp_path)


def test_a_colour_in_go_and_a_year_without_times_stay_further_columns(tmp_path):
    League.init(go := tmp_path / "go.league", "elo")
    with RunningLeague(go) as running:
        running.post([posted(n, ["colour", "stones"], VALUES["words"], komi=6.5) for n in range(4)])
    assert_reads_back(placings.read(go), tmp_path)
    rows = pl.DataFrame({"match": [1, 1], "player": ["ana", "bo"], "rank": [1, 2]})
    rows = rows.with_columns(year=pl.Series([1990, 2001]))
    League.init(undated := tmp_path / "undated.league", "elo").add(
        placings.read(rows, columns={"season": ""}, keep=["year"])
    )
    assert_reads_back(placings.read(undated), tmp_path)


def test_a_system_finds_its_column_in_the_export(cli, tmp_path):
    league = League.init(path := tmp_path / "club.league", "royale:context=place,stats=points")
    with RunningLeague(path) as running:
        running.post([posted(n, ["place", "points", "a"], VALUES["numbers"]) for n in range(6)])
    exported = cli("league", "export", path, "--out", tmp_path / "all.csv")
    assert "place as other_place" in exported.err
    assert {"other_place", "other_points", "a"} <= {*pl.read_csv(tmp_path / "all.csv").columns}
    system = placings.read(path).system
    again = cli("rate", tmp_path / "all.csv", "--system", system, "--format", "csv").csv()
    assert dict(again["player", "rating"].rows()) == pytest.approx(by_player(league.ratings()))
