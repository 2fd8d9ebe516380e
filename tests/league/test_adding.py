import math
from dataclasses import asdict

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import placings
from placings import League
from tests.league.sheets import duels, pieces, season, unchanged

MONDAY, TUESDAY = "2025-01-06", "2025-01-07"


def ids(league):
    return league.export()["match"].unique(maintain_order=True).to_list()


def winners(league):
    return league.export().filter(rank=1)["player"].to_list()


@pytest.mark.parametrize("system", ["royale", "whr"])
def test_apex_in_pieces_out_of_order_gives_the_ratings_of_the_whole(system, real_log, tmp_path):
    whole = real_log("apex_scrims")
    league = League.init(tmp_path / "apex.league", system)
    # Matches at one time stay together: in a league, only the order of adding could part them.
    moment = whole.matches["time"].rank("dense").to_numpy()
    labels = np.random.default_rng(0).integers(0, 3, len(whole) + 1)[moment]
    for piece in pieces(whole.table(), labels.tolist()):
        league.add(piece)
    assert_frame_equal(league.export(), whole.table(), check_exact=True)
    assert_frame_equal(league.ratings().table(), league.system.fit(whole).table(), check_exact=True)


@settings(max_examples=12)
@given(labels=st.lists(st.integers(0, 2), min_size=6, max_size=6), seed=st.integers(0, 9))
@pytest.mark.slow
def test_any_pieces_make_the_whole_log(tmp_path_factory, labels, seed):
    table = season(6, seed=seed).with_columns(
        pl.col("player").replace({"p1": None, "p2": None}),
        name=pl.col("player") + " in " + pl.col("match"),
    )
    table = table.with_columns(pl.when(pl.col("player").is_not_null()).then("name"))
    league = League.init(tmp_path_factory.mktemp("pieces") / "a.league", "elo")
    for piece in pieces(table, labels):
        league.add(piece)
    assert_frame_equal(league.export(), placings.read(table).table(), check_exact=True)
    with unchanged(league):
        league.add(table.sample(fraction=1, shuffle=True, seed=seed))


def test_a_late_result_takes_its_place_and_equal_times_keep_their_order(league):
    league.add(duels(("z", TUESDAY, "ana", "bo")))
    league.add(duels(("a", TUESDAY, "bo", "cy"), ("late", MONDAY, "cy", "ana")))
    assert ids(league) == ["late", "z", "a"]
    league.add(duels(("z", TUESDAY, "bo", "ana")), replace=True)
    assert ids(league) == ["late", "z", "a"]


def test_add_says_who_moved_most(league):
    first = league.add(duels(("1", MONDAY, "ana", "bo"), ("2", MONDAY, "cy", "di")))
    assert first["before"].to_list() == [None] * 4
    assert dict(first["player", "change"].rows()) == {"ana": 16, "bo": -16, "cy": 16, "di": -16}
    moved = league.add(duels(("3", TUESDAY, "ana", "ed"), ("4", TUESDAY, "bo", "cy")))
    usual, upset = 32 / (1 + math.exp(16 / 400)), 32 / (1 + math.exp(-32 / 400))
    assert set(moved["player"][:2]) == {"bo", "cy"}
    assert moved["change"].abs().to_list() == pytest.approx([upset, upset, usual, usual])
    assert moved.filter(player="bo").row(0)[1:4] == pytest.approx((1484, 1484 + upset, upset))


def test_a_newcomers_change_is_from_where_the_system_placed_them(tmp_path):
    league = placings.League.init(tmp_path / "royale.league")
    league.add(season(matches=60))
    moved = league.add(duels(("x", "2025-02-01", "ana", "bo")))
    same = placings.Royale(**asdict(league.system))
    placed = same.before_each_match(placings.read(league.export())).filter(player="ana")
    _, before, rating, change, *_ = moved.row(by_predicate=pl.col("player") == "ana")
    assert before is None
    assert change == pytest.approx(rating - placed["rating"].item()) and change > 0


def test_other_content_is_refused_with_the_whole_sheet_unless_replacing(league, caplog):
    wrong = duels(("1", MONDAY, "ana", "bo"))
    right = duels(("1", MONDAY, "bo", "ana"), ("2", MONDAY, "cy", "di"))
    league.add(wrong)
    with unchanged(league, r"(?s)'2025-01-06/1'.*rank of ana 1 → 2.*replace=True"):
        league.add(right)
    league.add(right, replace=True)
    assert winners(league) == ["bo", "cy"]
    with unchanged(league):
        league.add(right, replace=True)
        league.add(wrong)
    assert "the correction stands" in caplog.text
    league.add(wrong, replace=True)
    assert winners(league) == ["ana", "cy"]
    assert league.corrections()["action"].to_list() == ["replace", "replace"]


@pytest.mark.parametrize(
    "edit",
    [
        {"kills": pl.col("kills") + 1},
        {"kills": None},
        {"damage": 5},
        {"weight": 2},
        {"home": (pl.col("team") == "t0").cast(pl.Int8)},
        {"time": pl.col("time") + pl.duration(minutes=1)},
        {"team": pl.col("team") + pl.col("player")},
        {"player": pl.col("player") + "x"},
        {"survival": 100},
    ],
    ids=lambda edit: next(iter(edit)),
)
def test_any_part_of_a_match_can_differ(league, edit):
    sheet = season(1).with_columns(survival=90)
    league.add(sheet)
    with unchanged(league, "other content"):
        league.add(sheet.with_columns(**edit))


def test_team_names_and_more_columns_wait_for_replace(league, caplog):
    fuller = season(1).with_columns(team="the " + pl.col("team"), survival=90)
    league.add(season(1))
    with unchanged(league):
        league.add(fuller)
    assert "other team names or more columns" in caplog.text
    league.add(fuller, replace=True)
    assert_frame_equal(league.export(), placings.read(fuller).table())


def test_values_that_change_nothing_are_not_other_content(league):
    league.add(season(2).with_columns(survival=100))
    with unchanged(league):
        league.add(season(2).with_columns(weight=1, home=0, damage=pl.lit(None, pl.Float64)))


def test_weekly_sheets_may_each_start_at_game_1(league):
    league.add(duels(("1", MONDAY, "ana", "bo"), ("2", MONDAY, "cy", "di")))
    league.add(duels(("1", TUESDAY, "bo", "cy")))
    league.add(duels(("1", TUESDAY, "di", "ana"), event=["cup", "cup"]))
    assert ids(league) == ["2025-01-06/1", "2", "2025-01-07/1", "cup/1"]
    with unchanged(league):
        league.add(league.export())


def test_sheets_without_dates_keep_the_order_of_adding(league):
    league.add(duels(("1", None, "ana", "bo")))
    with unchanged(league, "event='sheet 2'"):
        league.add(duels(("1", None, "cy", "di")))
    league.add(duels(("1", None, "cy", "di")), event="a week")
    assert ids(league) == ["1", "a week/1"]
    with unchanged(league, "has a time, and the league's matches have none"):
        league.add(duels(("2", MONDAY, "ana", "bo")))


def test_a_sheet_can_be_given_its_date(league):
    league.add(duels(("1", None, "ana", "bo")), date=TUESDAY)
    league.add(duels(("1", None, "cy", "di")), date=MONDAY)
    assert winners(league) == ["cy", "ana"]
    with unchanged(league, "(?s)has no time.*date="):
        league.add(duels(("2", None, "cy", "di")))
    with unchanged(league, "times of their own"):
        league.add(duels(("2", MONDAY, "cy", "di")), date=MONDAY)
    with unchanged(league, "both be 'cup/7'"):
        league.add(duels(("7", MONDAY, "ana", "bo"), ("7", TUESDAY, "cy", "di")), event="cup")


def test_a_match_under_a_corrected_date_is_pointed_out(league, caplog):
    league.add(duels(("m1", MONDAY, "ana", "bo")))
    league.add(duels(("m1", TUESDAY, "ana", "bo")))
    assert "'2025-01-07/m1' was added, and looks like '2025-01-06/m1' again" in caplog.text


def games(*pairs):
    return pl.DataFrame(
        [(MONDAY, *pair) for pair in pairs], ["date", "winner", "loser"], orient="row"
    )


def test_games_without_ids_keep_rematches_and_can_be_replaced(league, caplog):
    wrong = games(("ana", "bo"), ("cy", "di"), ("cy", "di"))
    league.add(wrong)
    league.add(games(("bo", "ana"), ("cy", "di"), ("cy", "di")), replace=True)
    assert winners(league) == ["bo", "cy", "cy"]
    with unchanged(league):
        league.add(wrong)
    league.add(games(("bo", "ana"), ("cy", "di"), ("cy", "di"), ("ana", "bo")))
    assert winners(league) == ["bo", "cy", "cy", "ana"]
    assert "looks like" not in caplog.text
    league.add(games(("di", "cy")))
    assert "looks like" in caplog.text


def test_a_rematch_in_another_round_is_neither_known_nor_a_correction(league):
    for number in "12":
        league.add(games(("ana", "bo")).with_columns(round=pl.lit(number)), replace=True)
    assert league.export()["round"].to_list() == ["1", "1", "2", "2"]


@pytest.mark.parametrize("rounds", [False, True])
def test_an_export_keeps_the_order_of_adding(league, rounds):
    for number in "21":
        game = duels((number, MONDAY, "ana", "bo"))
        league.add(game.with_columns(round="match") if rounds else game)
    assert placings.read(league.export()).matches["match"].to_list() == ["2", "1"]
    with unchanged(league):
        league.add(league.export())


def test_games_without_ids_are_known_under_a_merged_name(league):
    league.add(games(("Ana", "bo"), ("ana", "cy")))
    league.merge("Ana", "ana")
    with unchanged(league):
        league.add(games(("ana", "bo"), ("ana", "cy")))


def test_a_lobby_is_refused_by_a_system_for_two(tmp_path):
    league = League.init(tmp_path / "two.league", "glicko2")
    with unchanged(league, "two solo players only.*league tune"):
        league.add(season())


def test_what_the_system_cannot_rate_is_not_stored(tmp_path):
    league = League.init(tmp_path / "given.league", "column:name=seed")
    with unchanged(league, "no column 'seed'"):
        league.add(placings.read(season()))
    league.add(duels(("1", MONDAY, "ana", "bo"), seed=[7, 9]))
    assert league.ratings().table()["rating"].to_list() == [9, 7]


def test_columns_may_come_and_go(league):
    league.add(duels(("1", MONDAY, "ana", "bo"), kills=[0.1, 1 / 3]))
    more = duels(("2", MONDAY, "ana", "bo"), home=[1, 0], weight=[2, 2], map=["007", "dunes"])
    league.add(placings.read(more, keep=["map"]))
    table = league.export()
    assert table["kills"].to_list() == [0.1, 1 / 3, None, None]
    assert table["home"].to_list() == [0, 0, 1, 0]
    assert table["weight"].to_list() == [1, 1, 2, 2]
    assert table["map"].to_list() == [None, None, "007", "dunes"]


def test_names_and_countries_are_no_part_of_a_result(league):
    sheet = duels(("1", MONDAY, "ana", "bo"), country=["PT", "SE"])
    league.add(sheet)
    league.add(sheet.with_columns(pl.col("country").replace("PT", "BR")))
    with unchanged(league):
        league.add(sheet)
    assert league.export()["country"].to_list() == ["BR", "SE"]


def test_anonymous_solos_stay_apart_and_are_known_again(league):
    lobby = pl.DataFrame({"match": "1", "player": [None, "ana", None, None], "rank": [1, 2, 3, 4]})
    league.add(lobby, event="a")
    league.add(lobby, event="b")
    assert placings.read(league.path).teams.height == 8
    assert league.ratings().table()["player"].to_list() == ["ana"]
    with unchanged(league):
        league.add(league.export())


def test_a_first_sheet_does_not_shut_text_out_of_a_column(tmp_path):
    league = League.init(tmp_path / "a.league", "royale:context=mode")
    for day, mode, notes in (MONDAY, [3, 3], [None, None]), (TUESDAY, ["duo"] * 2, ["late", None]):
        sheet = duels(("1", day, "ana", "bo"), mode=mode, notes=notes)
        league.add(placings.read(sheet, keep=["mode", "notes"]))
    assert league.export()["mode"].to_list() == ["3", "3", "duo", "duo"]
    assert league.export()["notes"].to_list() == [None, None, "late", None]


def test_a_sheet_that_replaces_results_settles_which_colour_moves_first(file_league):
    game = pl.DataFrame({"game": [1], "white": "ana", "black": "bo", "result": "1-0"})
    file_league.add(game)
    file_league.add(game.with_columns(result=pl.lit("W+R")), replace=True)
    assert placings.read(file_league.path).advantage == "black"
