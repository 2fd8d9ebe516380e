"""Games with no id: a rematch in a later sheet counts, a copy does not, and doubt is asked about.

Files that are read together and sheets that are added to a league go by one rule.
"""

import random
from itertools import permutations

import polars as pl
import pytest

import placings
from placings import PlacingsError
from placings.league.database import transaction
from placings.league.sheets.addition import addition_of
from placings.league.sheets.wishes import Wishes

DAY, NEXT_DAY = "2025-01-06", "2025-01-07"
WEEK_1, WEEK_2 = "ab cd ac", "ab db ac"
LONG = "ab cd ef ac be df ad bf ce ae bd cf"


def sheet(games, date=None):
    """`ab` is a game in which a beat b. One that ends in + was played on the next day."""
    rows = [(NEXT_DAY if "+" in game else date, *game[:2]) for game in games.split()]
    table = pl.DataFrame(rows, ["date", "winner", "loser"], orient="row")
    return table if date else table.drop("date")


def read_together(sheets, folder, **options):
    return placings.read(sheets, **options)


def added_one_by_one(sheets, folder, **options):
    league = placings.League.init(folder / f"{len([*folder.iterdir()])}.league", "elo")
    for each in sheets:
        league.add(each, **options)
    return placings.read(league.export())


def games_of(log):
    assert log.matches["match"].is_unique().all()
    games = log.table().sort("rank").group_by("match").agg(pl.col("player").str.join())
    return sorted(games["player"])


both_routes = pytest.mark.parametrize("route", [read_together, added_one_by_one])
dated_or_not = pytest.mark.parametrize("date", [None, DAY])
TOLD = {
    "two weeks": ([WEEK_1, WEEK_2], f"{WEEK_1} {WEEK_2}"),
    "each week twice": ([WEEK_1, WEEK_2, WEEK_2, WEEK_1], f"{WEEK_1} {WEEK_2}"),
    "a sheet that grows": (["ab cd", "ab cd ab", "ab cd ab ac cd"], "ab cd ab ac cd"),
    "one that grows at the top": (["ab cd", "ab ab cd", "cd ac ab ab cd"], "ab cd ab ac cd"),
    "a second week that grows": ([WEEK_1, WEEK_2, f"{WEEK_2} ab"], f"{WEEK_1} {WEEK_2} ab"),
    "all weeks in one": ([WEEK_1, WEEK_2, f"{WEEK_1} {WEEK_2} cd"], f"{WEEK_1} {WEEK_2} cd"),
    "grown and sorted": ([LONG, " ".join(sorted(f"{LONG} ab fa".split()))], f"{LONG} ab fa"),
    "two players' series": (["ab ba " * 4, "ab ba " * 4 + "ab"], "ab ba " * 4 + "ab"),
}
IN_DOUBT = {  # the sheets, and their games if the second has copies
    "one game again": ([WEEK_1, "cd"], WEEK_1),
    "a corrected result": ([WEEK_1, "ab dc ac"], f"{WEEK_1} dc"),
    "a first row taken out": (["ab cd ef ac", "cd ef ac be df"], "ab cd ef ac be df"),
    "a second row taken out": (["ab cd ef ac", "ab ef ac be df"], "ab cd ef ac be df"),
    "a corrected name": ([LONG, LONG.replace("f", "g")], f"{LONG} eg dg bg cg"),
    "the latest games": ([LONG, "ce ae bd cf fa ea da ca ba"], f"{LONG} fa ea da ca ba"),
    "two players' short sheets": (["ab ab ba", "ab ba ba ab"], "ab ab ba ba"),
}


@both_routes
@dated_or_not
@pytest.mark.parametrize(("sheets", "games"), TOLD.values(), ids=TOLD)
def test_rematches_count_and_copies_do_not(route, date, sheets, games, tmp_path):
    log = route([sheet(each, date) for each in sheets], tmp_path)
    assert games_of(log) == sorted(games.split())


@both_routes
@dated_or_not
@pytest.mark.parametrize(("sheets", "once"), IN_DOUBT.values(), ids=IN_DOUBT)
def test_doubt_is_asked_about(route, date, sheets, once, tmp_path):
    tables = [sheet(each, date) for each in sheets]
    with pytest.raises(PlacingsError, match=r"(?s)cannot be told.*same games.*rematches"):
        route(tables, tmp_path)
    assert games_of(route(tables, tmp_path, allow="repeats")) == sorted(" ".join(sheets).split())
    assert games_of(route(tables, tmp_path, allow="copies")) == sorted(once.split())


@both_routes
def test_the_user_may_overrule_either_verdict(route, tmp_path, caplog):
    twice, weeks = [sheet(WEEK_1)] * 2, [sheet(WEEK_1), sheet(WEEK_2)]
    assert len(route(twice, tmp_path)) == 3 and "--allow repeats" in caplog.text
    assert len(route(twice, tmp_path, allow="repeats")) == 6
    assert len(route(weeks, tmp_path)) == 6 and "Counted 2 rematches" in caplog.text
    assert len(route(weeks, tmp_path, allow="copies")) == 4


def test_allowing_repeats_does_not_double_a_sheet_that_grows(tmp_path):
    sheets = [WEEK_1, f"{WEEK_1} {LONG}", f"{WEEK_1} {LONG}"]
    assert len(added_one_by_one(map(sheet, sheets), tmp_path, allow="repeats")) == 15


@both_routes
def test_one_day_in_common_vouches_for_the_others(route, tmp_path):
    sheets = [sheet("ab cd ab+ cd+ ac+", DAY), sheet("ab cd ab+ db+ ac+", DAY)]
    assert len(route(sheets, tmp_path)) == 6


@both_routes
def test_a_corrected_day_is_not_taken_for_rematches_later(route, tmp_path):
    sheets = ["ab cd ef+ gh+", "ab dc ef+ gh+", "ab dc ef+ gh+ ab+"]
    log = route([sheet(each, DAY) for each in sheets], tmp_path)
    assert games_of(log) == ["ab", "ab", "cd", "dc", "ef", "gh"]


@dated_or_not
def test_a_sheet_that_was_stored_in_part_is_not_taken_for_rematches(date, tmp_path):
    league = placings.League.init(tmp_path / "a.league", "elo")
    league.add(sheet("ab cd", date))
    league.add(sheet("ab dc", date), allow="copies")
    with pytest.raises(PlacingsError, match="cannot be told"):
        league.add(sheet("ab dc", date))


@both_routes
def test_likenesses_on_several_days_are_asked_about(route, tmp_path):
    """As in the lists of two players' own games."""
    sheets = [sheet("ac ab ad ac+ ab+ ad+", DAY), sheet("be bf ab be+ bf+ ab+", DAY)]
    with pytest.raises(PlacingsError, match="cannot be told"):
        route(sheets, tmp_path)


@both_routes
@pytest.mark.parametrize("told", [{"round": pl.lit("1")}, {"date": pl.lit(f"{DAY} 19:30")}])
def test_a_round_or_a_time_of_day_tells_a_copy(route, told, tmp_path):
    sheets = [sheet(games, DAY).with_columns(**told) for games in ("ab cd", "ab ef")]
    assert games_of(route(sheets, tmp_path)) == ["ab", "cd", "ef"]


@pytest.mark.parametrize("label", ["date", "event"])
def test_a_growing_sheet_with_a_new_label_each_week_is_asked_about(label, tmp_path):
    league = placings.League.init(tmp_path / "a.league", "elo")
    league.add(sheet(WEEK_1), **{label: DAY})
    for games, day in (f"{WEEK_1} {WEEK_2}", NEXT_DAY), (f"{WEEK_1} {WEEK_2} ab", "2025-04-01"):
        with pytest.raises(PlacingsError, match="another date or event"):
            league.add(sheet(games), **{label: day})
        league.add(sheet(games), allow="copies", **{label: day})
        assert games_of(placings.read(league.path)) == sorted(games.split())


@pytest.mark.parametrize(("sheets", "once"), IN_DOUBT.values(), ids=IN_DOUBT)
def test_an_old_sheet_is_found_again(sheets, once, tmp_path, monkeypatch):
    monkeypatch.setattr("placings.league.sheets.addition.RECENT", 1)
    tables = [sheet(each) for each in (sheets[0], "xy yz", sheets[1])]
    with pytest.raises(PlacingsError, match="cannot be told"):
        added_one_by_one(tables, tmp_path)
    log = added_one_by_one(tables, tmp_path, allow="copies")
    assert games_of(log) == sorted(f"{once} xy yz".split())


def test_a_rematch_does_not_make_a_league_read_its_history(tmp_path, monkeypatch):
    monkeypatch.setattr("placings.league.sheets.addition.RECENT", 1)
    league = placings.League.init(tmp_path / "a.league", "elo")
    league.add(sheet(LONG))
    with transaction(league.path) as database:
        addition = addition_of(database, league.path, placings.read(sheet("xy be zx")), Wishes())
    assert addition.before.results["serial"].to_list() == [5, 12]  # `be`, and the last
    assert addition.sheet.results["match"].str.ends_with("-2").to_list() == [False, True, False]


def test_the_moves_tell_a_copy(tmp_path):
    def game(white, black):
        return f"(;GM[1]PW[{white}]PB[{black}]DT[{DAY}]RE[W+R];B[pd];W[dp])"

    (tmp_path / "a.sgf").write_text(game(*"ac") + game(*"ab") + game(*"ad"))
    (tmp_path / "b.sgf").write_text(game(*"be") + game(*"bf") + game(*"ab"))
    assert games_of(placings.read(tmp_path)) == ["ab", "ac", "ad", "be", "bf"]


@pytest.mark.parametrize("players", ["ab", "abcd", "abcdefgh"])
def test_a_clubs_weekly_sheets_never_lose_a_game(players):
    chance, outcomes = random.Random(0), ["".join(pair) for pair in permutations(players, 2)]
    for _ in range(10):
        weeks = [chance.choices(outcomes, k=chance.randint(6, 12)) for _ in range(4)]
        sheets = [sheet(" ".join(week)) for week in weeks]
        try:
            log = placings.read(sheets)
        except PlacingsError:
            assert len(players) < 8
            log = placings.read(sheets, allow="repeats")
        assert len(log) == sum(map(len, weeks))
