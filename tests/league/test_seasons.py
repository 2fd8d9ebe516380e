"""A league of seasons and divisions, its soft resets, its tiers, and what it remembers."""

from collections import Counter
from datetime import date, timedelta
from itertools import product

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings import League
from tests.league.sheets import duels, season, unchanged

POINTS = [12, 9, 7, 5, 4, 3, 3, 2, 2, 2, 1, 1, 1, 1, 1]  # algs, with a point for each kill


def made_up_nights():
    games = season(36, teams=6, size=3, pool=18)
    night = (pl.col("match").str.slice(1).cast(pl.Int64) // 3).cast(pl.String)
    seat = pl.int_range(pl.len()).over("match", "team").cast(pl.String)
    games = games.with_columns(event=night, player=pl.col("team") + "-" + seat)
    return games.partition_by("event")


def apex_nights(shared):
    games = pl.read_csv(shared("data/logs/apex_scrims.csv.gz"))
    nights = games.drop_nulls("player").partition_by("event")
    return [night for night in nights if night["match"].n_unique() == 6][:12]


def team_names(night, known):
    """As a keeper gives them: a team goes on under its name if two of its players do."""
    names = {}
    for (team,), rows in night.group_by("team", maintain_order=True):
        players = set(rows["player"])
        same = (name for name in known if len(known[name] & players) > 1)
        names[team] = next((n for n in same if n not in names.values()), f"Team {len(known) + 1}")
        known[names[team]] = players
    return names


def check_season_tables(nights, cli, folder):
    """Two seasons of three weeks. Both divisions play on one night, and count games from 1."""
    cli("league", "init", path := folder / "scrims.league")
    expected, rosters, nights = {}, {}, iter(nights)
    for number, week in product((1, 2), (1, 2, 3)):
        sheet = []
        for division in "Pro", "Open":
            night = next(nights)
            names = team_names(night, rosters.setdefault(division, {}))
            night = night.with_columns(
                game=pl.col("match").rle_id() + 1,
                team=division + " " + pl.col("team").replace(names),
                player=division + " " + pl.col("player"),
            )
            points = expected.setdefault((number, division), Counter())
            for (game, team, rank), rows in night.group_by("game", "team", "rank"):
                penalty = 3 * (game == 2 and team.endswith(" 1"))
                points[team] += [*POINTS, *[0] * 99][rank - 1] + rows["kills"].sum() - penalty
            fined = (pl.col("game") == 2) & pl.col("team").str.ends_with(" 1")
            sheet.append(
                night.select(
                    Season=number,
                    Division=pl.lit(division),
                    Week=pl.lit(f"Week {week}"),
                    Game="game",
                    Date=date(2023 + number, 1, 5) + timedelta(weeks=week),
                    **{name.title(): name for name in ("team", "player", "rank", "kills")},
                    Penalty=pl.when(fined).then(3),
                )
            )
        pl.concat(sheet).write_csv(folder / "week.csv")
        added = cli("league", "add", path, folder / "week.csv")
        assert added.code == 0 and "already" not in added.err
    for (number, division), points in expected.items():
        options = "--season", number, "--division", division, "--format", "json"
        table = cli("standings", "algs", path, *options).json()
        assert {row["team"]: row["points"] for row in table} == points
        assert [row["points"] for row in table] == sorted(points.values(), reverse=True)


def test_weekly_sheets_give_the_season_tables(cli, tmp_path):
    check_season_tables(made_up_nights(), cli, tmp_path)


def test_weekly_sheets_of_apex_scrims_give_the_season_tables(shared, cli, tmp_path):
    check_season_tables(apex_nights(shared), cli, tmp_path)


def ratings(league):
    return dict(league.ratings().table()["player", "rating"].rows())


def test_a_soft_reset_is_recorded_and_can_be_undone(league, cli):
    league.add(duels(("1", "2025-01-06", "ana", "bo")))
    start = "league", "season", league.path, "Spring", "--date", "2025-03-01", "--pull", 0.25
    assert cli(*start).code == 0
    assert ratings(league) == {"ana": 1512, "bo": 1488}
    with unchanged(league):
        assert "made already" in cli(*start).err
    moved = league.add(duels(("1", "2025-03-01", "ana", "cy")))
    assert moved.filter(player="ana")["before", "matches"].row(0) == (1512, 2)
    assert cli("league", "season", league.path, "Spring", "--undo").code == 0
    assert ratings(league)["bo"] == 1484
    assert league.corrections().drop("time").rows() == [
        ("season", "Spring", "from 2025-03-01T00:00:00+00:00, pull 0.25"),
        ("undo season", "Spring", None),
    ]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("two", {}, "--date"),
        (" ", {"date": "2025-04-01"}, "no name"),
        ("two", {"date": "2952-01-01"}, "still to come"),
        ("two", {"date": "2025-04-01", "pull": 30}, "pull is 30"),
        ("one", {"date": "2025-04-01"}, "started already.*--undo"),
        ("two", {"date": "2025-03-01"}, "already at that time"),
        ("onw", {"undo": True}, "Did you mean 'one'"),
    ],
)
def test_a_season_that_makes_no_sense_is_refused(league, name, options, message):
    league.season("one", date="2025-03-01")
    with unchanged(league, message):
        league.season(name, **options)


def test_a_reset_needs_times_and_an_online_system(league, tmp_path):
    whole = League.init(tmp_path / "whole", "whr")
    with unchanged(whole, "no soft resets"):
        whole.season("one", date="2025-03-01")
    with unchanged(whole, "no shown ratings"):
        whole.tiers({"low": None, "high": 0})
    league.season("one", date="2025-03-01")
    with unchanged(league, "no time"):
        league.add(duels(("1", None, "ana", "bo")))
    league.season("one", undo=True)
    league.add(duels(("1", None, "ana", "bo")))
    with unchanged(league, "have no times"):
        league.season("one", date="2025-03-01")


def test_the_changes_that_add_prints_add_up_to_the_ratings(tmp_path):
    league, games = League.init(tmp_path / "a"), season(12)
    before = league.add(games[:48]).select("player", before="rating")
    moved = league.add(games[48:].with_columns(pl.col("time") + timedelta(days=40)))
    now = league.ratings().table().join(before, "player")
    expected = now.select("player", "before", "rating", change=pl.col("rating") - pl.col("before"))
    assert_frame_equal(moved.select(expected.columns), expected, check_row_order=False)


def test_tiers_come_and_go(league, cli):
    league.add(
        duels(
            *((str(n), "2025-01-06", "ana", "bo") for n in range(9)),
            ("x", "2025-01-07", "cy", "bo"),
        )
    )
    assert cli("league", "tiers", league.path, "Low", "High=1500", "--placement", 2).code == 0
    table = cli("rate", league.path, "--format", "json").json()
    assert {row["player"]: row["tier"] for row in table} == {"ana": "High", "bo": "Low", "cy": None}
    for bad in ["Low=1", "High=2"], ["Low", "High"], ["Low", "A=2", "B=1"], ["Low", "A=x"], []:
        with unchanged(league):
            assert "Silver=1400" in cli("league", "tiers", league.path, *bad).err
    cli("league", "tiers", league.path, "--undo")
    assert "tier" not in league.ratings().table()
    assert league.corrections()["subject"].to_list() == ["Low High=1500", "none"]


def test_a_league_remembers_its_title_and_rules(cli, tmp_path):
    cli("league", "init", path := tmp_path / "a", "--title", "Night Owls", "--min-matches", 3)
    league = League(path)
    league.add(duels(("1", "2025-01-06", "Ana", "bo")))
    league.merge("Ana", "ana")
    shown = cli("league", "set", path, "--points", "algs").out
    assert shown == "timezone: UTC\ntitle: Night Owls\nmin_matches: 3\npoints: algs\n"
    league.set(rules={"min_matches": None})
    about = {"title": "Night Owls", "rules": {"points": "algs"}, "former_names": {"Ana": "ana"}}
    assert placings.read(path).about == about | {
        "published": {},
        "published_under": {},
        "tuned": {},
    }
    with unchanged(league):
        league.set(title="Night Owls")
    for bad in {"timezone": "Mars"}, {"rules": {"min_match": 1}}, {"rules": {"min_matches": -1}}:
        with unchanged(league, "Give|Name one"):
            league.set(**bad)


def test_tuning_says_what_becomes_of_the_tiers(league, caplog):
    league.add(season())
    league.tiers({"Low": None, "High": 1500})
    league.tune()
    assert "thresholds still suit" in caplog.text
    league.tune("whr")
    assert "tiers are not in use" in caplog.text
