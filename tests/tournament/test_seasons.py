"""Season tables, against sums worked out apart from the scoring kernels."""

from datetime import UTC, date, datetime
from random import Random

import polars as pl
import pytest

import placings
from placings import Format, PlacingsError, standings
from placings.tournament import season_tables

FORMAT = Format(points=[5, 3, 1], kill_points=1, games=1)
ALGS = dict(enumerate([12, 9, 7, 5, 4, 3, 3, 2, 2, 2, 1, 1, 1, 1, 1], 1))


def week(name, *games, **columns):
    """Games written as {"Owls": "ana bo", "Cats": "cy di"}, in finishing order."""
    return pl.DataFrame(
        {"event": name, "match": number, "team": team, "player": player, "rank": rank, **columns}
        for number, game in enumerate(games, 1)
        for rank, (team, players) in enumerate(game.items(), 1)
        for player in players.split()
    )


def league(*weeks, **options):
    return placings.read(pl.concat(weeks, how="diagonal_relaxed"), **options)


def totals(*games):
    log = league(*(week(f"Week {n}", game, season="1") for n, game in enumerate(games, 1)))
    return dict(standings(FORMAT, log, season=1).select("team", "points").rows())


OWLS, CATS = {"Owls": "a b", "Cats": "c d"}, {"Cats": "c d", "Owls": "a b"}
LOWER = {"Ants": "e f", "Bees": "g h"}


@pytest.fixture(scope="module")
def log():
    fined = pl.when(team="Owls", match=2).then(4)
    return league(
        week("Week 1", OWLS, OWLS, season="1", division="A"),
        week("Week 1", LOWER, season="1", division="B"),
        week("Week 2", CATS, OWLS, season="1", division="A").with_columns(penalty=fined),
        week("Week 1", CATS, season="2", division="A"),
    )


def test_a_season_counts_every_game_less_penalties(log):
    table = standings(FORMAT, log, season=1, division="A")
    assert (
        " ".join(table.columns) == "rank team points games wins kills draws losses penalty events"
    )
    assert table.rows() == [
        (1, "Owls", 18 - 4, 4, 3, 0, 0, 1, 4, 2),
        (2, "Cats", 14, 4, 1, 0, 0, 3, 0, 2),
    ]
    assert standings(FORMAT, log, season="1", division="A", after=2)["points"].to_list() == [10, 6]
    assert standings(FORMAT, log, season="2")[:, :4].rows() == [
        ("A", 1, "Cats", 5),
        ("A", 2, "Owls", 3),
    ]


def test_each_division_ranks_on_its_own(log):
    table = standings(FORMAT, log, season="1").select("division", "rank", "team", "penalty")
    assert table.rows() == [
        ("A", 1, "Owls", 4),
        ("A", 2, "Cats", 0),
        ("B", 1, "Ants", 0),
        ("B", 2, "Bees", 0),
    ]


def test_events_of_one_name_are_kept_apart(log, caplog):
    assert standings(FORMAT, log, event="Week 1").select("team", "points").row(0) == ("Cats", 5)
    assert (
        "3 events of that name, and this is the last, 'Week 1', season 2, division A" in caplog.text
    )
    assert standings(FORMAT, log, division="B")["team"].to_list() == ["Ants", "Bees"]
    second = standings(FORMAT, log, season=1, event="Week 2", games=2)
    assert second.select("team", "points", "penalty").rows() == [("Cats", 8, 0), ("Owls", 4, 4)]


def test_tables_week_by_week(log):
    tables = season_tables(FORMAT.changed({"tie_breaks": []}), log)
    assert [(each.season, each.division, len(each.weeks)) for each in tables] == [
        ("1", "A", 2),
        ("1", "B", 1),
        ("2", "A", 1),
    ]
    first, second = (
        w.table["rank", "team", "points", "event_points", "moved"] for w in tables[0].weeks
    )
    assert first.rows() == [(1, "Owls", 10, 10, None), (2, "Cats", 6, 6, None)]
    assert second.rows() == [(1, "Owls", 14, 4, 0), (1, "Cats", 14, 8, 1)]
    assert (tables[0].weeks[1].matches, tables[0].players["Owls"]) == ([3, 4], ["a", "b"])


def test_multipliers_and_best_games_are_for_each_event_and_no_match_point_ends_it(log):
    def points(**rules):
        table = standings(FORMAT.changed({"games": 2} | rules), log, season=1, division="A")
        return dict(table.select("team", "points").rows())

    assert points(multiplier=[1, 2]) == {"Owls": 15 + 13 - 4, "Cats": 9 + 11}
    assert points(best_games=1) == {"Owls": 10 - 4, "Cats": 8}
    assert points(match_point=1) == points()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"season": 3}, "no season 3 in the log. Give '1' or '2'"),
        ({"season": 2, "division": "B"}, "no division 'B' in season 2"),
        ({"season": 1, "games": 3}, "games is for one event"),
    ],
)
def test_what_is_not_in_the_log(log, options, said):
    with pytest.raises(PlacingsError, match=said):
        standings(FORMAT, log, **options)


def test_without_seasons_a_year_is_one_and_the_time_zone_decides_the_day():
    times = [datetime(2024, 12, 31, 23, tzinfo=UTC), datetime(2025, 1, 1, 2, tzinfo=UTC)]
    games = [
        week("", OWLS, time=time).drop("event").with_columns(match=n)
        for n, time in enumerate(times)
    ]
    assert [each.season for each in season_tables(FORMAT, league(*games))] == ["2024", "2025"]
    local = league(*games, timezone="America/Chicago")
    [table] = season_tables(FORMAT, local)
    assert [(each.date, each.matches) for each in table.weeks] == [(date(2024, 12, 31), [0, 1])]
    assert standings(FORMAT, local, event="2024-12-31", games=2)["points"].to_list() == [10, 6]
    with pytest.raises(PlacingsError, match="names no divisions"):
        standings(FORMAT, local, season=2024, division="A")


def test_a_name_keeps_its_points_whoever_plays_and_however_it_is_typed():
    assert totals(OWLS, {"owls": "x y", "Cats": "z w"}) == {"Owls": 10, "Cats": 6}


def test_a_new_name_is_a_new_team_with_a_note(caplog):
    renamed = {"Eagles": "a b", "Cats": "c d"}
    assert totals(OWLS, OWLS, OWLS, renamed) == {"Owls": 15, "Cats": 12, "Eagles": 5}
    assert "'Eagles' has the players of 'Owls'" in caplog.text


def test_slots_are_followed_by_their_players_through_stand_ins(caplog):
    found = totals(
        {"Team 1": "a b c", "Team 2": "d e f"},
        {"Team 2": "a b x", "Team 1": "d e f"},  # x stands in for c
        {"Team 1": "d e c", "Team 2": "a b y"},  # c helps the others, and y stands in
        {"Team 2": "x y z", "Team 1": "d e f"},  # the stand-ins enter a team of their own
        {"Team 1": "a p q", "Team 2": "x y z"},  # one regular alone is not the team
    )
    assert found == {"a,b,c": 13, "d,e,f": 14, "x,y,z": 8, "a,p,q": 5}
    assert "known by their players" in caplog.text


def test_numbered_teams_that_keep_their_players_keep_their_names():
    games = {"Team 1": "a b", "Team 2": "c d"}, {"Team 2": "c x", "Team 1": "a b"}
    assert totals(*games) == {"Team 1": 8, "Team 2": 8}


def test_a_season_may_have_more_teams_than_an_event_and_a_week_lists_those_that_matter():
    lobbies = [{f"p{n}-{seat}": f"p{n}-{seat}" for seat in range(400)} for n in range(3)]
    log = league(*(week(f"W{n}", lobby, season="1") for n, lobby in enumerate(lobbies)))
    [season] = season_tables(FORMAT, log)
    assert season.table["points"].to_list() == [5] * 3 + [3] * 3 + [1] * 3 + [0] * 1191
    # Each place has one team from each week, so 14 of the first 20 missed the last week.
    assert (len(season.weeks[-1].table), season.weeks[-1].teams) == (400 + 14, 1200)


def test_each_week_has_the_ranks_and_moves_of_a_table_made_afresh():
    random = Random(0)
    names = [f"Team {number} United" for number in range(160)]
    lobbies = [{name: name.split()[1] for name in random.sample(names, 25)} for _ in range(12)]
    sheets = [week(f"W{n}", lobby, season="1") for n, lobby in enumerate(lobbies)]
    [season] = season_tables(FORMAT, league(*sheets))
    before = {}
    for number, own in enumerate(season.weeks):
        [afresh] = season_tables(FORMAT, league(*sheets[: number + 1]))
        whole = afresh.table["team", "rank", "points"].rows()
        expected = [
            (team, rank, points, before[team] - rank if team in before else None)
            for row, (team, rank, points) in enumerate(whole)
            if len(whole) <= 100 or row < 20 or team in lobbies[number]
        ]
        assert own.table["team", "rank", "points", "moved"].rows() == expected
        before = {team: rank for team, rank, _ in whole}
    assert season.weeks[0].teams < 100 < season.weeks[-1].teams


def test_the_command(cli, log, tmp_path):
    log.table().write_csv(path := tmp_path / "league.csv")
    found = cli(
        "standings", "algs", path, "--season", 1, "--division", "A", "--format", "csv"
    ).csv()
    assert found["team", "points"].rows() == [("Owls", 45 - 4), ("Cats", 39)]


def test_two_seasons_of_two_divisions_of_real_sheets(shared, tmp_path):
    raw = pl.read_csv(shared("data/logs/apex_scrims.csv.gz"))
    names, sheets = [f"{letter}{letter.lower()} squad" for letter in "ABCDEFGHIJKLMNOPQRSTUV"], []
    for number, sheet in enumerate(raw.partition_by("event")[300:316]):
        season, week, division = 1 + number // 8, 1 + number % 8 // 2, "AB"[number % 2]
        sheet = sheet.select(
            "time",
            "player",
            "rank",
            "kills",
            Season=season,
            Division=pl.lit(division),
            Week=pl.lit(f"Week {week}"),
            Game=pl.col("match").rank("dense"),
            team=pl.col("team").rank("dense").replace_strict(range(1, 23), names),
        ).with_columns(penalty=pl.when(Game=2, rank=week).then(3))
        sheet.write_csv(tmp_path / f"{number:02}.csv")
        sheets.append(sheet)
    games = pl.concat(sheets).group_by("Season", "Division", "Week", "Game", "team")
    earned = pl.first("rank").replace_strict(ALGS, default=0) + pl.sum("kills")
    games = games.agg(points=earned - pl.first("penalty").fill_null(0))
    tables = season_tables("algs", log := placings.read(tmp_path))
    assert [(each.season, each.division) for each in tables] == [
        ("1", "A"),
        ("1", "B"),
        ("2", "A"),
        ("2", "B"),
    ]
    for each in tables:
        own = games.filter(Season=int(each.season), Division=each.division)
        for number, week in enumerate(each.weeks, 1):
            so_far = (
                own.filter(pl.col("Week") <= f"Week {number}")
                .group_by("team")
                .agg(pl.sum("points"))
            )
            assert dict(week.table["team", "points"].rows()) == dict(so_far.rows())
        assert each.table["points"].is_sorted(descending=True)
        assert standings("algs", log, season=each.season, division=each.division).equals(each.table)


def test_real_line_ups_that_never_changed_are_one_team_each(real_log):
    log = real_log("apex_scrims").between(2700, 3032)
    games = (
        log.table()
        .group_by("match", "team")
        .agg(
            line_up=pl.col("player").sort().str.join(","),
            players="player",
            points=pl.first("rank").cast(int).replace_strict(ALGS, default=0) + pl.sum("kills"),
        )
    )
    seats = games.explode("players").with_columns(others=pl.n_unique("line_up").over("players"))
    steady = seats.group_by("line_up").agg(pl.max("others")).filter(others=1)["line_up"]
    expected = (
        games.filter(pl.col("line_up").is_in(steady.implode()))
        .group_by("line_up")
        .agg(pl.sum("points"))
    )
    table = standings("algs", log, season=2026)
    assert len(expected) > 10
    assert set(expected.rows()) <= set(table["team", "points"].rows())
    assert table["points"].sum() == games["points"].sum()
