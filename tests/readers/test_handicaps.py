"""Go's handicap and komi, from sheets and from SGF."""

import polars as pl
import pytest

import placings
from placings.log.handicaps import amount
from placings.readers.advice.summary import first_match, handicap_games
from tests.readers.samples import said
from tests.readers.test_records import sgf


def terms(log):
    """For each game that has terms: who had Black, the handicap and the komi."""
    if "komi" not in log.teams:
        return []
    return log.table().drop_nulls("komi")["player", "handicap", "komi"].rows()


@pytest.mark.parametrize(
    ("handicap", "komi", "stones"),
    [(0, 6.5, 0), (0, 0.5, 0.5), (1, 0.5, 0.5), (4, 0.5, 3.5), (0, -5.5, 1), (2, 6.5, 1)],
)
def test_a_stone_is_twelve_points_and_the_first_move_half_of_one(handicap, komi, stones):
    assert amount(handicap, komi) == pytest.approx(stones)


@pytest.mark.parametrize(
    "sheet",
    [
        "black,white,result,handicap,komi\nbo,ana,W+R,3,0.5",
        "white,black,result,handicap,komi\nana,bo,1-0,3,0.5",
        "White;Black;Result;Handicap;Komi\nana;bo;W+R;3;0,5",
        "black,white,result,handicap\nbo,ana,W+R,H3",
        "white,black,result,handicap\nana,bo,1-0,3",
        "player1,player2,result,stones,komi\nbo,ana,0-1,3 stones,½",
        "winner,loser,colour,handicap,komi\nana,bo,W,3,",
        "player,opponent,color,result,handicap,komi\nana,bo,white,W,3,.5\nbo,ana,black,L,3,.5",
        "match,player,rank,handicap,komi\n1,ana,1,,\n1,bo,2,3,0.5",
        "match,player,rank,handicap,komi\n1,ana,1,0,0.5\n1,bo,2,3,0",
        "match,player,rank,black,handicap,komi\n1,ana,1,0,3,0.5\n1,bo,2,1,3,0.5",
        "match,player,rank,handicap,komi\n1,bo,2,3,0.5\n1,ana,1,3,0.5",
    ],
)
def test_the_terms_go_to_black(read, sheet):
    log = read(sheet)
    assert terms(log) == [("bo", 3, 0.5)]
    if "home" in log.teams:
        assert log.table().filter(home=1)["player"].to_list() == ["bo"]


def test_both_partners_of_pair_go_have_the_terms(read):
    log = read("black,white,result,handicap\ncy & di,ana & bo,B+R,2")
    assert terms(log) == [("cy", 2, 0.5), ("di", 2, 0.5)]
    log = read("match,team,player,rank,komi\n1,a,ana,1,\n1,a,bo,1,\n1,b,cy,2,\n1,b,di,2,-3")
    assert terms(log) == [("cy", 0, -3), ("di", 0, -3)]


def test_what_is_left_blank_has_its_usual_value_and_a_note(read):
    log = read("black,white,result,handicap,komi\na,b,B+R,,\nc,d,B+R,1,\ne,f,B+R,even,-6.5")
    assert terms(log) == [("a", 0, 6.5), ("c", 1, 0.5), ("e", 0, -6.5)]
    assert said(log, "No komi is given for 2 games", "row 2")


@pytest.mark.parametrize(
    ("written", "points"),
    [
        ("0", 0),
        ("6.5E+00", 6.5),
        ("6½", 6.5),
        ('"6,5"', 6.5),
        ("−5.5", -5.5),
        ("3.75", 7.5),
        ("6目半", 6.5),
    ],
)
def test_komi_alone(read, written, points):
    log = read(f"black,white,result,komi\nana,bo,B+R,{written}")
    assert terms(log) == [("ana", 0, points)]
    assert said(log, "Chinese") == (written == "3.75")


@pytest.mark.parametrize(
    ("cells", "words"),
    [("2.5,0.5", "whole number"), ("-2,0.5", "whole number"), ("0,650", "points"), ("0,x", "6.5")],
)
def test_a_bad_cell_is_named_with_its_cure(refusal, cells, words):
    message = refusal(f"black,white,result,handicap,komi\na,b,B+R,2,0.5\nc,d,B+R,{cells}")
    assert "results.csv, row 3" in message and words in message and "--column" in message


def test_a_game_has_two_sides_and_one_komi(refusal):
    head = "match,player,rank,komi\n"
    assert "both 6.5 and 7.5" in refusal(head + "1,a,1,6.5\n1,b,2,7.5")
    assert "more than two sides" in refusal(head + "1,a,1,6.5\n1,b,2,\n1,c,3,")


def test_one_nil_is_refused_where_black_comes_first(refusal):
    message = refusal("black,white,result,handicap\na,b,1-0,2")
    assert "--column player1=black --column player2=white" in message
    assert "--column player1=white --column player2=black" in message


def test_a_first_side_is_black_with_a_note_but_a_winner_is_not(read):
    assert said(read("player1,player2,result,komi\na,b,1-0,0.5"), "taken for Black")
    log = read("winner,loser,handicap,komi\na,b,3,0.5")
    assert not terms(log) and said(log, "nothing tells who had Black")


@pytest.mark.parametrize(
    "sheet",
    [
        "home,away,result,handicap\na,b,2-1,-1.5",
        "player1,player2,result,handicap\na,b,1-0,3",
        "white,black,result,handicap\na,b,1-0,knight",
        "white,black,result,handicap\na,b,1-0,-0.5\nc,d,1-0,1",
        "match,player,rank,handicap\n1,a,1,4\n1,b,2,9",
        "race,player,rank,Handicap\n1,a,1,1087\n1,b,2,scratch\n1,c,3,+2",
    ],
)
def test_the_handicap_of_another_sport_is_no_stones(read, sheet):
    assert "handicap" not in read(sheet).teams


def test_a_golfers_handicap_stays_a_further_column(read):
    log = read("match,player,rank,handicap\n1,a,1,4\n1,b,2,18.2\n1,c,3,9")
    assert not said(log, "handicap")
    for again in log, placings.read(log.table()), placings.read(log, where={"match": 1}):
        assert again.rows["handicap"].to_list() == [4, 18.2, 9] and "handicap" not in again.teams


def test_an_option_settles_the_doubt(read):
    sheet = "player1,player2,result,handicap\na,b,1-0,3"
    assert said(read(sheet), "--column handicap=handicap")
    assert terms(read(sheet, columns={"handicap": "handicap"})) == [("a", 3, 0.5)]
    sheet = "white,black,result,handicap\na,b,1-0,3"
    assert not terms(read(sheet, columns={"handicap": None}))


@pytest.mark.parametrize(
    ("properties", "handicap", "komi", "note"),
    [
        ("HA[0]KM[6.50]", 0, 6.5, None),
        ("HA[4]KM[0.5]AB[dd][dp][pd][pp]", 4, 0.5, None),
        ("HA[1]KM[0]", 0, 0, None),
        ("KM[-5,5]", 0, -5.5, None),
        ("KM[50]", 0, 50, None),
        ("", 0, 6.5, "No komi"),
        ("HA[3]KM[]", 3, 0.5, "No komi"),
        ("HA[1]", 0, 0.5, "HA[1]"),
        ("KM[3.75]", 0, 7.5, "Chinese"),
        ("KM[375]", 0, 7.5, "hundredths"),
        ("KM[650]", 0, 6.5, "hundredths"),
        ("KM[350]", 0, 7, "hundredths"),
        ("HA[2]KM[50]AP[GNU Go:3.8]AP[foxwq]", 2, 0.5, "hundredths"),
        ("HA[0]KM[0]AP[foxwq]", 0, 6.5, "Fox"),
        ("HA[1]KM[0]AP[foxwq]", 0, 0, None),
        ("KM[0]AB[dd] [dp]\n[pd]", 3, 0, "AB"),
        ("HA[0]KM[0];AB[dd];AB[aa:bb]", 5, 0, "AB"),
        ("KM[0]AB[dd][pp]AW[dp][pd]", 0, 0, None),
        ("KM[0];B[aa];AB[dd][pp]", 0, 0, None),
        ("HA[2]KM[0]AB[dd][dp][pd]", 2, 0, "HA counts"),
        ("HA[2]KM[0]SZ[9]", 2, 0, "small"),
    ],
)
def test_sgf_as_servers_write_it(read, properties, handicap, komi, note):
    log = read(sgf(properties + ";W[qq]"), "game.sgf")
    assert terms(log) == [("b", handicap, komi)]
    assert said(log, note) if note else not log.notes


def test_a_bad_sgf_property_is_named_and_another_game_has_no_terms(read, refusal):
    assert "game 2: the komi 'much'" in refusal(sgf() + sgf(KM="much"), "games.sgf")
    assert not terms(read(sgf(GM=4, KM=0)))


def test_a_log_with_terms_for_some_games_reads_back(read, save):
    go = read("date,white,black,result,handicap\n2025-01-01,a,b,W+R,3")
    log = placings.read([go, save("date,white,black,result\n2025-01-02,a,b,1-0", "chess.csv")])
    again = read(log.table().write_csv())
    assert terms(again) == [("b", 3, 0.5)] and again.table().equals(log.table())
    assert not again.notes


def test_check_says_what_was_read():
    games = {"black": ["a", "c"], "white": ["b", "d"], "result": "B+R", "handicap": [3, 3]}
    log = placings.read(pl.DataFrame(games))
    assert "'a' (Black, handicap 3, komi 0.5: worth 2.5 stones)" in first_match(log)
    assert "handicap 3, komi 0.5: 2 games, worth 2.5 stones" in handicap_games(log)
