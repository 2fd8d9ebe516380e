"""A further column may begin as numbers and later have text, or the reverse."""

from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import placings
from placings import League
from placings.league.running import RunningLeague
from tests.league.sheets import unchanged
from tests.logs import by_player

NOON = datetime(2025, 3, 1, 12, tzinfo=UTC)
ORDERS = [[1.2, 3, "1.2.1", 4.5, "1.10"], ["1.2.1", 1.2, 3], [7, "007", 7.0], [1, "n", "8"]]


def posted(number, level="match", **columns):
    def at(own):
        return columns if level == own else {}

    teams = [
        {"rank": rank, "players": [{"player": player, **at("player")}], **at("team")}
        for rank, player in ((1, "ana"), (2, "bo"))
    ]
    time = (NOON + timedelta(minutes=number)).isoformat()
    return {"match": f"m{number}", "time": time, "teams": teams, **at("match")}


def sheet(path, versions, first=0, name="version"):
    lines = [f"match,time,player,rank,{name}"]
    for number, version in enumerate(versions, first):
        time = (NOON + timedelta(minutes=number)).isoformat()
        lines += [f"m{number},{time},ana,1,{version}", f"m{number},{time},bo,2,{version}"]
    path.write_text("\n".join(lines) + "\n")
    return path


def exported(cli, path):
    """Each match's version, as the text of the export."""
    text = cli("league", "export", path).out.encode()
    return pl.read_csv(text, infer_schema=False).filter(player="ana")["version"].to_list()


def statuses(running, matches):
    return [outcome.status for outcome in running.post(matches)]


@pytest.mark.parametrize("level", ["match", "team", "player"])
@pytest.mark.parametrize("versions", ORDERS)
@pytest.mark.parametrize("together", [1, 5])
def test_posts_may_mix_numbers_and_text(cli, tmp_path, level, versions, together):
    league = League.init(path := tmp_path / "a.league", "elo")
    matches = [posted(number, level, version=value) for number, value in enumerate(versions)]
    with RunningLeague(path) as running:
        for first in range(0, len(matches), together):
            assert {*statuses(running, matches[first : first + together])} == {"stored"}
        assert {*statuses(running, matches)} == {"repeat"}
        served = by_player(running.ratings())
    with RunningLeague(path) as running:
        assert {*statuses(running, matches)} == {"repeat"}
        assert statuses(running, [posted(0, level, version="2.0.1")]) == ["conflict"]
    assert exported(cli, path) == [str(value).removesuffix(".0") for value in versions]
    assert by_player(league.ratings()) == served


def test_a_number_in_quotes_or_a_refused_post_leaves_the_column_one_of_numbers(tmp_path):
    league = League.init(path := tmp_path / "a.league", "elo")
    refused = posted(2, version="1.2.1") | {"time": "2999-01-01"}
    with RunningLeague(path) as running:
        matches = [posted(0, version=1.2), posted(1, version="3"), refused]
        assert statuses(running, matches) == ["stored", "stored", "refused"]
    assert league.export()["version"].to_list() == [1.2, 1.2, 3, 3]


def test_sheets_and_posts_may_mix_them_too(cli, tmp_path):
    League.init(path := tmp_path / "a.league", "elo")
    first = sheet(tmp_path / "first.csv", ["1.2", "3", "2.0"])
    grown = sheet(tmp_path / "grown.csv", ["1.2", "3", "2.0", "1.2.1", "beta"])
    assert "Added 3 matches." in cli("league", "add", path, first).err
    with RunningLeague(path) as running:
        assert "Added 2 matches; 3 already in the league." in cli("league", "add", path, grown).err
        assert statuses(running, [posted(0, version=1.2), posted(5, version=4)]) == [
            "repeat",
            "stored",
        ]
    assert "Added 0 matches; 3 already in the league." in cli("league", "add", path, first).err
    assert cli("league", "add", path, sheet(tmp_path / "last.csv", [5, "5.10"], first=6)).code == 0
    assert exported(cli, path) == ["1.2", "3", "2", "1.2.1", "beta", "4", "5", "5.10"]
    assert cli("league", "rebuild", path).code == 0


def test_a_column_that_the_system_computes_with_stays_one_of_numbers(tmp_path):
    league = League.init(path := tmp_path / "a.league", "royale:stats=deaths")
    league.add(sheet(tmp_path / "first.csv", [3], name="deaths"))
    with unchanged(league, "deaths is 'many'"):
        league.add(sheet(tmp_path / "next.csv", ["many"], first=1, name="deaths"))
    with RunningLeague(path) as running:
        refused, stored = running.post([posted(1, deaths="many"), posted(2, deaths="2.50")])
    assert "deaths is 'many'" in refused.reason and stored.status == "stored"
    assert league.export()["deaths"].to_list() == [3, 3, 2.5, 2.5]


def test_a_context_keeps_its_offsets_when_its_column_turns_to_text(tmp_path):
    """Against a league in which the modes were text from the start."""
    modes, ratings = [1, 2.5, 1, "duel", 1, 2.5], []
    for name, written in (("mixed", modes), ("text", [str(mode) for mode in modes])):
        league = League.init(path := tmp_path / f"{name}.league", "elo")
        matches = [posted(number, mode=mode) for number, mode in enumerate(written)]
        with RunningLeague(path) as running:
            running.post(matches[:3])
        league.tune(placings.Royale(context="mode"))
        with RunningLeague(path) as running:
            assert {*statuses(running, matches[3:])} == {"stored"}
            ratings.append(running.ratings_of(["ana"], "1").table()["rating"][0])
        ratings.append(league.ratings().table(context="1")["rating"][0])
    assert ratings == pytest.approx([ratings[0]] * 4)
