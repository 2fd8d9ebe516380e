import pytest
from polars.testing import assert_frame_equal

import placings
from tests.league.sheets import duels, unchanged

GAMES = [
    ("1", "2025-01-06", "Ana", "bo"),
    ("2", "2025-01-06", "bo", "cy"),
    ("1", "2025-01-13", "cy", "ana"),
]


@pytest.fixture
def league(league):
    league.add(duels(*GAMES))
    return league


def assert_rates_as(league, *games):
    expected = placings.Elo(k=32).fit(placings.read(duels(*games)))
    assert_frame_equal(league.ratings().table(), expected.table(), check_exact=True)


def test_a_void_match_was_never_played_until_that_is_undone(league):
    league.void("2")
    assert_rates_as(league, GAMES[0], GAMES[2])
    with unchanged(league):
        league.void("2")
    league.void("2", undo=True)
    assert_rates_as(league, *GAMES)


def test_a_void_match_does_not_come_back_in_silence(league, caplog):
    league.void("2")
    with unchanged(league):
        league.add(duels(*GAMES))
        league.add(duels(*GAMES), replace=True)
    assert caplog.text.count("Still void: '2025-01-06/2'") == 2
    replayed = ("2", "2025-01-06", "cy", "bo")
    with unchanged(league, "other content"):
        league.add(duels(replayed))
    league.add(duels(replayed), replace=True)
    assert "No longer void" in caplog.text
    assert_rates_as(league, GAMES[0], replayed, GAMES[2])


def test_an_id_that_repeats_needs_its_day(league):
    with unchanged(league, "2 matches have the id '1'.*'2025-01-06/1', '2025-01-13/1'"):
        league.void("2", "1")
    with unchanged(league, "no match '2025-01-14/1'.*Did you mean"):
        league.void("2025-01-14/1")
    league.void("2025-01-13/1")
    assert_rates_as(league, *GAMES[:2])


def test_a_league_with_every_match_void_is_empty(league):
    league.void("2", "2025-01-06/1", "2025-01-13/1")
    assert league.export().is_empty()
    with pytest.raises(placings.PlacingsError, match="no matches"):
        placings.read(league.path)


def test_a_merge_holds_for_past_and_later_sheets(league):
    league.merge("Ana", "ana")
    respelled = [("1", "2025-01-06", "ana", "bo"), *GAMES[1:]]
    assert_rates_as(league, *respelled)
    with unchanged(league):
        league.add(duels(*GAMES))
        league.add(duels(*respelled))
        league.merge("Ana", "ana")
        league.merge("ana", "Ana")
    league.add(duels(("9", "2025-01-20", "Ana", "cy")))
    assert_rates_as(league, *respelled, ("9", "2025-01-20", "ana", "cy"))
    assert "Ana" not in league.export()["team"]
    league.merge("Ana", "ana", undo=True)
    assert_rates_as(league, *GAMES, ("9", "2025-01-20", "Ana", "cy"))


def test_merges_chain(league):
    league.add(duels(("9", "2025-01-20", "ANA", "cy"), name=["Ana L", "Cy"]))
    league.merge("ANA", "Ana")
    league.merge("Ana", "ana")
    table = league.ratings().table().sort("player")
    assert table["player", "matches", "name"].row(0) == ("ana", 3, "Ana L")
    with unchanged(league, "Merge 'ana' instead"):
        league.merge("ANA", "bo")


def test_two_who_met_are_never_one_player(league):
    with unchanged(league, "'bo' and 'cy' are both in match '2025-01-06/2'"):
        league.merge("bo", "cy")
    league.void("2")
    league.merge("bo", "cy")
    with unchanged(league, "both in match '2025-01-06/2'"):
        league.void("2", undo=True)
    with unchanged(league, "both in match '2025-01-20/9'"):
        league.add(duels(("9", "2025-01-20", "bo", "cy")))


@pytest.mark.parametrize(
    ("old", "new", "undo", "message"),
    [
        ("anna", "ana", False, "no player 'anna'.*Did you mean"),
        ("ana", "", False, "no player ''"),
        ("ana", "ana", False, "Both names"),
        ("Ana", "ana", True, "has not been merged"),
    ],
)
def test_a_merge_that_makes_no_sense_is_refused(league, old, new, undo, message):
    with unchanged(league, message):
        league.merge(old, new, undo=undo)


def test_a_merge_into_a_new_name_is_a_rename(league, caplog):
    before = league.ratings().table()
    league.merge("bo", " Bo  Li ")
    assert "Nobody has played as 'Bo Li'" in caplog.text
    renamed = before.with_columns(before["player"].replace("bo", "Bo Li"))
    assert league.ratings().table().sort("player").equals(renamed.sort("player"))
    with unchanged(league):
        league.add(duels(*GAMES))
    league.merge("Bo Li", "Li")
    league.add(duels(("8", "2025-01-20", "bo", "cy"), ("9", "2025-01-20", "Bo  Li", "cy")))
    played = before.filter(player="bo")["matches"].item()
    assert league.ratings().table().filter(player="Li")["matches"].item() == played + 2


def test_a_misspelt_merge_is_pointed_out_and_can_be_undone(league, caplog):
    league.merge("Ana", "anna")
    assert "Did you mean 'ana'?" in caplog.text
    league.merge("Ana", "anna", undo=True)
    assert_rates_as(league, *GAMES)


def test_a_shown_name_stands_for_its_player_and_is_never_taken_for_a_new_one(league):
    games = ("7", "2025-01-20", "101", "102"), ("8", "2025-01-20", "103", "104")
    league.add(duels(*games, name=["Di Sample", "Ed Sample", "D. Sample", "Ed Sample"]))
    with unchanged(league, "2 players are called 'Ed Sample'. Give an id: '102', '104'"):
        league.merge("bo", "Ed Sample")
    league.merge("D. Sample", "Di Sample")
    assert league.ratings().table().filter(player="101")["matches"].item() == 2
    assert league.corrections()["subject", "detail"].rows() == [("103", "into 101")]
