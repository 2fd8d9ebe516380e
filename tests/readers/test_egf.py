"""The tournament tables of the European Go Federation."""

import polars as pl
import pytest

import placings
from tests.readers.samples import results, said, winners

HEAD = "; EV[Harbour Cup]\n; DT[2025-03-15,2025-03-16]\n; KM[7.5]\n"
TABLE = """\
1 Alder Ana      2d XX Port  2  3+/w4  2+/b0
2 Birch Bo       1d XX Port  1  4+/w2  1-/w0
3 Cedar Cy       3k XX Hill  1  1-/b4  4=/w0
4 van_Elm Di_Jo  2k XX Hill  0  2-/b2  3=/b0
"""
WINNERS = ["Alder Ana", "Birch Bo", "Alder Ana", "draw"]
TERMS = {("Cedar Cy", 4, 0.5), ("van Elm Di Jo", 2, 0.5)}
EVEN = {("Alder Ana", 0, 7.5), ("van Elm Di Jo", 0, 7.5)}
BARE = "1 Alder Ana 2d XX Port 2+ 3+\n2 Birch Bo 3k XX Port 1- 0-\n3 Cedar Cy 1d XX Hill 0+ 1-\n"


def terms(log):
    """Black, the handicap and the komi of each game that has them."""
    table = log.table()
    if "handicap" not in table:
        return set()
    return set(table.drop_nulls("handicap")["player", "handicap", "komi"].rows())


def test_the_known_case(cases):
    log = placings.read(cases / "layouts/go_table.h9")
    expected = placings.read(cases / "layouts/go_table.expected.csv")
    assert sorted(results(log)) == sorted(results(expected))
    assert log.dates().to_list() == expected.dates().to_list() and not log.notes


@pytest.mark.parametrize("name", ["cup.h9", "cup.H0", "cup.txt", "cup.csv"])
def test_handicaps_komi_event_and_last_day(read, name):
    log = read(HEAD + TABLE, name)
    assert sorted(winners(log)) == sorted(WINNERS) and terms(log) == TERMS | EVEN
    assert set(log.matches["event"]) == {"Harbour Cup"} and log.advantage == "black"
    assert {str(day) for day in log.dates()} == {"2025-03-16"}
    assert log.table().filter(pl.col("handicap").is_not_null())["home"].to_list() == [1] * 4


@pytest.mark.parametrize(
    "changes",
    [
        {"2 Birch": "  Birch"},
        {"2 Birch": "(2) Birch", "3 Cedar": "3. Cedar"},
        {"2 Birch": "1 Birch"},
        {"\n": "  |12345678\n"},
        {"\n": " ; a remark 1+\r\n"},
        {"\n": "  12  30½\n"},
        {"Port  2": "Port  2 12= 0=", "Port  1": "1 3 4", "Hill ": "75Op 7= 3"},
        {"/w0": "/w", "/b0": "/b", "1-/b4": "1-/b"},
        {"  ": "\t", "2d": "2 Dan"},
        {"1 Alder": "Pl Name Rk Co Club\n1 Alder"},
    ],
    ids=range(10),
)
def test_as_programs_write_it(read, changes):
    text = TABLE
    for old, new in changes.items():
        text = text.replace(old, new)
    assert read(HEAD + text).table().equals(read(HEAD + TABLE).table())


def test_a_table_with_no_facts_is_told_by_its_lines(read):
    log = read(TABLE, "cup.txt")
    assert terms(log) >= TERMS and said(log, "No komi is given for 2 games")


@pytest.mark.parametrize(
    ("fact", "name", "expected"),
    [
        ("; HA[h1]\n", "cup.h9", {("Birch Bo", 3, 0.5)}),
        ("", "cup.h0", {("Birch Bo", 4, 0.5), ("Cedar Cy", 1, 0.5)}),
        ("; HA[h9]\n", "cup.h1", set()),
        ("", "cup.txt", set()),
    ],
)
def test_handicaps_that_follow_from_the_grades(read, fact, name, expected):
    log = read(HEAD + fact + BARE, name)
    assert terms(log) == expected and said(log, "difference in grades") == bool(expected)


def test_rounds_that_are_no_games(read):
    log = read(
        "1 Alder Ana 2d XX Port 2+/b0 2+!w0 2?/b0 0+ 2-/w0 2+/b0!\n"
        "2 Birch Bo  1d XX Port 1-/w0 1-!b0 1?/w0 0= 1-/b0 1-/w0!\n"
    )
    assert winners(log) == ["Alder Ana"]
    assert said(log, "8 byes and forfeits") and said(log, "1 game with no result")


def test_two_players_with_one_name_stay_two(read):
    log = read(TABLE.replace("Cedar Cy", "Birch Bo"))
    assert {"Birch Bo (Port)", "Birch Bo (Hill)"} < set(log.table()["player"])


def test_terms_and_the_first_move_can_be_turned_off(read):
    log = read(HEAD + TABLE, columns={"handicap": None, "komi": None, "home": None})
    assert not {"handicap", "komi", "home"} & set(log.table().columns)


def test_a_sheet_in_the_same_notation_keeps_its_handicaps(read):
    assert terms(read("No,Name,R1\n1,ana,2+/w3\n2,bo,1-/b3\n")) == {("bo", 3, 0.5)}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("1-/b4", "1+/b4", "line 1: round 1: has '3+/w4', but number 3 has '1+/b4'"),
        ("1-/b4", "1-/b3", "but number 3 has '1-/b3'"),
        ("1-/b4", "1-/w4", "but number 3 has '1-/w4'"),
        ("1-/b4", "1x/b4", "'1x/b4' is not a result"),
        ("  4=/w0", "", "bad rows"),
        ("3k", "", "line 3: is not a player's line"),
        (TABLE, "; EV[Cup]", "with no games"),
    ],
    ids=range(7),
)
def test_a_slip_is_refused(refusal, old, new, words):
    assert words in refusal(TABLE.replace(old, new), "cup.h9")
