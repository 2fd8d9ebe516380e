"""Tables of two-sided games, and the title chances of a season of them."""

import math
from collections import Counter
from datetime import date
from itertools import combinations, permutations, product

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings import Field, Format, PlacingsError, compare_formats
from placings.tournament import season_tables
from tests.tournament.made_up import duels

EQUAL = "elo:k=0,d=400"


def standings(format, *games, **options):
    log = placings.read(games[0] if isinstance(games[0], pl.DataFrame) else duels(*games))
    return placings.standings(format, log, **{"system": EQUAL, "runs": 500} | options)


def column(table, name):
    return dict(table.select("team", name).rows())


@pytest.fixture
def drawn_season(cases):
    return placings.read(cases / "faults/drawn_season.csv")


@pytest.mark.parametrize("options", [{}, {"season": "Autumn"}])
def test_a_football_table(drawn_season, options):
    table = placings.standings("football", drawn_season, system=EQUAL, runs=100, **options)
    shown = "team", "points", "wins", "draws", "losses", "score_for", "score_difference"
    assert table.select(shown).rows() == [
        ("Foxes", 4, 1, 1, 0, 4, 2),
        ("Crabs", 3, 1, 0, 1, 3, 0),
        ("Owls", 2, 0, 2, 0, 1, 0),
        ("Elks", 1, 0, 1, 1, 0, -2),
    ]
    assert table["title"].sum() == pytest.approx(1)


@pytest.mark.parametrize("options", [{}, {"season": "Autumn"}])
def test_with_no_key_a_draw_shares_the_points_and_is_no_win(drawn_season, options):
    table = placings.standings(Format(points=[3, 0], games=12), drawn_season, runs=9, **options)
    assert column(table, "points") == {"Foxes": 4.5, "Crabs": 3, "Owls": 3, "Elks": 1.5}
    assert column(table, "wins") == {"Foxes": 1, "Crabs": 1, "Owls": 0, "Elks": 0}


def test_a_draw_converts_no_match_point():
    format = Format(points=[1, 0], match_point=1)
    assert "title" in standings(format, "Owls 1-0 Cats", "Owls 2-2 Cats")
    assert "title" not in standings(format, "Owls 1-0 Cats", "Owls 2-2 Cats", "Owls 1-0 Cats")


def test_ties_go_by_score_difference_and_then_by_score():
    table = standings("football", "Owls 1-0 Cats", "Cats 5-4 Bears", "Bears 2-0 Owls", games=1)
    assert table.select("rank", "team", "score_difference").rows() == [
        (1, "Bears", 1),
        (2, "Cats", 0),
        (3, "Owls", -1),
    ]
    level = standings("football", "Owls 1-0 Cats", "Cats 4-3 Bears", "Bears 3-2 Owls", games=1)
    assert level.select("team", "score_for").rows() == [("Bears", 6), ("Cats", 4), ("Owls", 3)]


def test_a_chess_round_robin_from_pgn(tmp_path):
    games = [("Ana", "Bo", "1-0"), ("Bo", "Cy", "1/2-1/2"), ("Cy", "Ana", "1/2-1/2")]
    (path := tmp_path / "club.pgn").write_text(
        "".join(
            f'[Event "Club"]\n[Date "2025.01.0{day}"]\n[White "{white}"]\n[Black "{black}"]\n'
            f'[Result "{result}"]\n\n{result}\n\n'
            for day, (white, black, result) in enumerate(games, 1)
        )
    )
    table = placings.standings("chess", placings.read(path))
    assert table.select("team", "points").rows() == [("Ana", 1.5), ("Cy", 1), ("Bo", 0.5)]
    assert "title" not in table


def exact_titles(points, fixtures, draw, win_points, draw_points):
    """Between equals, with a tie for first place shared."""
    titles = Counter()
    results = [(win_points, 0), (draw_points, draw_points), (0, win_points)]
    weights = dict(zip(results, [(1 - draw) / 2, draw, (1 - draw) / 2], strict=True))
    for outcome in product(results, repeat=len(fixtures)):
        final = Counter(points)
        for pair, earned in zip(fixtures, outcome, strict=True):
            final.update(dict(zip(pair, earned, strict=True)))
        first = [team for team in points if final[team] == max(final.values())]
        for team in first:
            titles[team] += math.prod(map(weights.get, outcome)) / len(first)
    return titles


def test_title_chances_agree_with_every_way_that_the_rest_can_go(drawn_season):
    format = Format.preset("football").changed({"tie_breaks": []})
    table = placings.standings(format, drawn_season, system=EQUAL, runs=60_000)
    draw = placings.Elo(k=0, d=400).fit(drawn_season).predict(["Owls", "Elks"])["draw"][0]
    met = [{"Owls", "Foxes"}, {"Crabs", "Elks"}, {"Owls", "Elks"}, {"Foxes", "Crabs"}]
    points = {"Foxes": 4, "Crabs": 3, "Owls": 2, "Elks": 1}
    pairs = list(combinations(points, 2))
    left = pairs + [pair for pair in pairs if set(pair) not in met]
    expected, undrawn = (exact_titles(points, left, each, 3, 1) for each in (draw, 0))
    assert column(table, "title") == pytest.approx(expected, abs=0.007)
    assert abs(expected["Foxes"] - undrawn["Foxes"]) > 0.02  # so draws are seen to matter


def test_a_simulated_game_has_a_score_for_the_tie_break():
    # Owls lead by a win. If Cats win the return, it is by 1-0 or by 5-0, as real wins have been.
    earlier = duels("Ants 5-0 Bees", "Ants 5-0 Bees", "Ants 1-0 Bees", season="1")
    now = duels("Owls 2-0 Cats", season="2", first_day=date(2026, 9, 1))
    format = Format.preset("football").changed({"draw": 0})  # with no draws in the log, none come
    table = standings(format, pl.concat([earlier, now]), runs=40_000)
    # Of the four real wins, two are larger than 2-0, and one is as large.
    assert column(table, "title")["Cats"] == pytest.approx((2 + 1 / 2) / 4 / 2, abs=0.01)


def test_draws_are_simulated_before_the_log_has_had_one():
    # Cats must win the return game, and then the lot.
    format = Format.preset("chess").changed({"games": 2})
    table = standings(format, "Owls 1-0 Cats", runs=40_000)
    draw = 0.5 / 2 / (1 + 0.5 / 2)  # ν = 1 / (1 / 2 + 1.5), between even sides
    assert column(table, "title")["Cats"] == pytest.approx((1 - draw) / 4, abs=0.01)


SEASON = [
    f"{a} {n % 3}-{n % 2} {b}" for n, (a, b) in enumerate(permutations(["Owls", "Cats", "Elks"], 2))
]


def test_chances_know_no_later_game_and_end_with_the_season():
    options = {"system": "royale", "runs": 300}
    early = standings("football", *SEASON[:4], **options)
    assert_frame_equal(standings("football", *SEASON, after=4, **options), early)
    assert "title" not in standings("football", *SEASON)
    assert standings("football", *SEASON, after=0)["games"].to_list() == [0, 0, 0]


def test_a_season_that_a_later_one_follows_has_no_chances(caplog):
    later = duels(*SEASON[:2], season="2026", first_day=date(2026, 9, 1))
    both = pl.concat([duels(*SEASON[:5], season="2025"), later])
    assert standings("football", both)["games"].sum() == 4
    assert "title" not in standings("football", both, season=2025)
    assert "give --after 5" in caplog.text
    assert "title" in standings("football", both, season=2025, after=5)


def test_a_season_with_no_name_runs_over_the_new_year(caplog):
    last = duels(*SEASON, first_day=date(2024, 12, 29))
    assert standings("football", last)["games"].to_list() == [4, 4, 4]
    this = duels(*SEASON[:5], first_day=date(2025, 12, 29))
    assert standings("football", pl.concat([last, this]))["games"].sum() == 10
    assert "taken to begin on 2025-12-29" in caplog.text
    seasons = season_tables("football", placings.read(pl.concat([last, this])))
    assert [each.season for each in seasons] == ["2024-25", "2025-26"]
    spring = duels(*SEASON[3:], first_day=date(2025, 4, 1))  # after a long winter break
    assert standings("football", pl.concat([last[:3], spring]))["games"].sum() == 12


def test_weeks_are_one_season_and_tournaments_are_not():
    weeks = duels(*SEASON).with_columns(event=pl.format("Week {}", pl.int_range(6) // 2))
    assert standings("football", weeks)["games"].sum() == 12
    cups = [
        duels(*SEASON, event=name, first_day=date(2025, n, 1)) for n, name in [(1, "A"), (2, "B")]
    ]
    assert standings("football", pl.concat(cups))["games"].sum() == 12
    assert standings("football", pl.concat(cups), event="A", after=1)["games"].sum() == 2


def test_each_division_has_its_own_title():
    lower = duels("Ants 1-0 Bees", division="B")
    table = standings("football", pl.concat([duels(*SEASON[:3], division="A"), lower]))
    totals = table.group_by("division").agg(pl.sum("title"))
    assert dict(totals.rows()) == pytest.approx({"A": 1, "B": 1})


def test_teams_that_have_not_played_come_from_a_list():
    table = standings("football", "Owls 1-0 Cats", teams=["Owls", "Cats", "Elks", "Bears"])
    assert column(table, "games") == {"Owls": 1, "Elks": 0, "Bears": 0, "Cats": 1}
    assert table["team"][-1] == "Cats"
    assert table["title"].min() > 0


def test_pairs_that_meet_too_often_get_a_table_and_a_reason(caplog):
    games = "Owls 1-0 Cats", "Owls 1-1 Cats", "Owls 2-0 Cats", "Owls 0-1 Elks"
    assert "title" not in (table := standings("football", *games))
    assert column(table, "points") == {"Owls": 7, "Elks": 3, "Cats": 1}
    assert "have met 3 times" in caplog.text
    assert "title" in standings("football", *games, games=3)


def test_a_misspelt_team_in_a_season_is_refused_and_a_real_namesake_can_be_listed():
    games = [*SEASON[:-1], SEASON[-1].replace("Cats", "Cast")]
    with pytest.raises(
        PlacingsError,
        match=r"'Cast' plays only in match 'Cast v Elks, 2025-09-06'.* Did you mean 'Cats'",
    ):
        standings("football", *games)
    assert len(standings("football", *games, teams=["Owls", "Cats", "Elks", "Cast"])) == 4


@pytest.mark.parametrize("slip", ["Owls.", "Öwls", "O wls"])
def test_the_same_letters_are_refused_however_few_the_games(slip):
    with pytest.raises(PlacingsError, match="If they are one team, spell it one way"):
        standings("football", "Owls 1-0 Cats", f"{slip} 1-0 Elks")


def test_a_nickname_gets_no_chances_and_a_real_latecomer_can_be_listed_in_the_format(caplog):
    teams = ["Owls", "Cats", "Elks", "Dog & Duck"]
    games = [f"{a} 1-0 {b}" for a, b in permutations(teams, 2)]
    games[-1] = games[-1].replace("Dog & Duck", "D&D")
    assert "title" not in standings("football", *games)
    assert "'D&D' has far fewer games" in caplog.text
    assert "title" in standings(
        Format.preset("football").changed({"teams": [*teams, "D&D"]}), *games
    )


def test_a_season_that_is_still_to_come():
    table = standings("football", *SEASON, teams=["Owls", "Cats", "Yaks"], after=0, event="Next")
    assert column(table, "games") == {"Owls": 0, "Cats": 0, "Yaks": 0}
    assert table["title"].sum() == pytest.approx(1)


def test_what_the_table_may_lack_or_have_twice_is_said(tmp_path, caplog):
    (sheet := tmp_path / "club.csv").write_text(
        "white,black,result\nAna,Bo,1-0\nCy,Di,1-0\nBo,Cy,W/O\n"
    )
    placings.standings("chess", placings.read(sheet), system=EQUAL, runs=9)
    assert "do not say who won 1 walkover, such as 'Bo' v 'Cy'" in caplog.text
    assert "the 4 teams that have played so far" in caplog.text
    standings("football", pl.concat([duels(*SEASON[:2]), duels(SEASON[0])]))
    assert "'Cats v Owls, 2025-09-01' has the same results as another" in caplog.text


@pytest.mark.parametrize(("name", "teams", "games"), [("football", 20, 38), ("chess", 10, 9)])
def test_a_round_robin_in_a_simulation(name, teams, games):
    field = Field(placings.Elo(k=0, d=400).fit(placings.read(duels(*SEASON))))
    assert compare_formats(name, field, runs=20).table()["teams", "games"].row(0) == (teams, games)
    named = Field(placings.read(duels(*SEASON)), ["Owls", "Cats", "Elks"])
    assert compare_formats(name, named, runs=20).table()["teams"][0] == 3


def test_a_real_group_of_a_world_cup(real_log):
    """Group H of 2022, in which South Korea went on by goals scored."""
    rows = real_log("football").table().filter(pl.col("time").dt.year() == 2022)
    sides = ["Portugal", "South Korea", "Uruguay", "Ghana"]
    group = rows.filter(pl.col("player").is_in(sides).all().over("match"))
    table = placings.standings("football", placings.read(group), games=1)
    assert table.select("team", "points", "score_difference", "score_for").rows() == [
        ("Portugal", 6, 2, 6),
        ("South Korea", 4, 0, 4),
        ("Uruguay", 4, 0, 2),
        ("Ghana", 3, -2, 5),
    ]
