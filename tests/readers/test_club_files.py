"""The layouts that clubs keep: the kinds of those in `test_cases`."""

import json

import numpy as np
import polars as pl
import pytest

import placings
from tests.readers.samples import ids, results, said, winners
from tests.readers.test_formats import workbook

DOUBLES = [[(1, ["a", "b"]), (2, ["c", "d"])], [(1, ["a", "d"]), (2, ["b", "c"])]]
SERIES = [[(1, ["a"]), (2, ["b"]), (3, ["c"])], [(1, ["c"]), (2, ["a"]), (3, ["b"])]]
ROUND_ROBIN = [[(1, ["a"]), (1, ["c"])], [(1, ["a"]), (2, ["b"])], [(1, ["c"]), (2, ["b"])]]


@pytest.mark.parametrize(
    "text",
    [
        "red_1,red_2,yellow_1,yellow_2,red_score,yellow_score\na,b,c,d,10,7\nb,c,d,a,3,10\n",
        "Red Offense,Red Defense,Blue Offense,Blue Defense,Winner\na,b,c,d,Red\nb,c,d,a,blue\n",
        "TeamAPlayer1,TeamAPlayer2,TeamBPlayer1,TeamBPlayer2,Winner\na,b,c,d,Team A\nb,c,d,a,B\n",
        "player1_team1,player2_team1,player1_team2,player2_team2,result\na,b,c,d,1\nb,c,d,a,2\n",
        "A1,A2,B1,B2,Score A,Score B\na,b,c,d,2,1\nb,c,d,a,0,2\n",
        "T1P1,T1P2,T2P1,T2P2,T1 Score,T2 Score\na,b,c,d,2,1\nb,c,d,a,0,2\n",
        "Player 1A,Player 1B,Player 2A,Player 2B,Score\na,b,c,d,6-4 3-6 7-6(2)\nb,c,d,a,4-6 4-6\n",
        "Player 1,Player 2,Player 3,Player 4,Score 1,Score 2\na,b,c,d,2,1\nb,c,d,a,0,2\n",
        "Winner 1,Winner 2,Loser 1,Loser 2\na,b,c,d\na,d,b,c\n",
        "Winner,Winner,Loser,Loser\na,b,c,d\na,d,b,c\n",
        "winner,winner_partner,loser,loser_partner\na,b,c,d\na,d,b,c\n",
        "Player,Partner,Opponent 1,Opponent 2,Result\na,b,c,d,W\nb,c,d,a,L\n",
        "Team 1,Team 2,Set 1,Set 2,Set 3\na/b,c/d,6-4,3-6,7-5\nb/c,d/a,4 - 6,0-6,\n",
        "t1_p1,t1_p2,t2_p1,t2_p2,g1_t1,g1_t2,g2_t1,g2_t2\na,b,c,d,21,9,21,5\nb,c,d,a,3,21,,\n",
        "team_one_p_one,team_one_p_two,team_two_p_one,team_two_p_two,winner\na,b,c,d,1\nb,c,d,a,2\n",
        "W1,W2,L1,L2\na,b,c,d\na,d,b,c\nTotal,,,\n",
        "home1,home2,away1,away2,winner\na,b,c,d,b & a\nb,c,d,a,d & a\n",
        "Team 1,Team 2,Score 1,Score 2\na & b,c & d,2,1\nb&c,d & a,0,2\n",
        'Team A,Team B,Winner\n"a, b","c, d","a, b"\n"b, c","d, a",Team B\n',
        "winner,loser\na/b,c/d\na/d,b/c\n",
        json.dumps([{"winners": [*w], "losers": [*x]} for w, x in [("ab", "cd"), ("ad", "bc")]]),
    ],
)
def test_doubles(read, text):
    assert results(read(text)) == DOUBLES


def test_doubles_with_ids_and_with_singles_among_them(read):
    header = ",".join(
        f"{s}{n}_{k}" for s in ("winner", "loser") for n in "12" for k in ("id", "name")
    )
    log = read(f"{header}\n1,A,2,B,3,C,4,D\n1,A,,,2,B,,\n1,A,,,2,B,3,C\n")
    assert [[len(team) for _, team in match] for match in results(log)] == [[2, 2], [1, 1], [1, 2]]
    assert log.players["name"].to_list() == [*"ABCD"]
    assert len(read("winner,loser\na,b\na,c\nb,c\na / b,c / d\n").players) == 4


@pytest.mark.parametrize(
    "text",
    [
        'winner,loser\n"Lee, Bo","Kim, Al"\n"Lee, Al","Lee, Bo"\n',
        "home,away,result\nTrinidad and Tobago,Peru,H\nPeru,Bodø/Glimt,D\n",
        "home,away,home_1,away_1,home_2,away_2,result\na,b,6,4,6,4,H\nb,c,6,4,6,4,H\n",
        "race,athlete,place,T1,T2\n1,a,1,61,40\n1,b,2,70,44\n2,a,1,61,40\n2,c,2,70,44\n",
        "match,player,result,red,yellow\n1,a,win,0,1\n1,b,loss,1,2\n2,a,win,0,0\n2,c,loss,0,0\n",
        "winner,loser\nTSM | a,TSM | b\nNRG | c,TSM | a\n",
    ],
)
def test_singles_are_not_taken_for_doubles(read, text):
    log = read(text)
    assert (len(log.player), log.players.height) == (4, 3)


def test_one_player_in_both_seats(read):
    log = read("red_off,red_def,blue_off,blue_def,winner\na,a,b,c,red\n")
    assert results(log) == [[(1, ["a"]), (2, ["b", "c"])]] and said(log, "both seats")


def test_a_pair_can_be_rated_as_one(read):
    assert winners(read("winner,loser\na/b,c/d\n", columns={"players": None})) == ["a/b"]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Race 1,Race 2\na,1,2\nb,2,3\nc,3,1\n",
        "Name,Race 2,Race 1\na,2,1\nb,3,2\nc,1,3\n",
        "Name,Race 1,Race 2\na,1st,2nd\nb,2nd,DNF\nc,3rd,1st\nd,DNS,\n",
        "Pos,Driver,Team,R1 Monza,R2 Spa,Points\n1,a,x,25,18,43\n2,c,y,15,25,40\n3,b,x,18,15,33\n",
        "Rank,Player,G1,G2,Total\n1,a,3,2,5\n2,c,1,3,4\n3,b,2,1,3\n",
        "Pos,Player,R1,R2,Total\n1,a,68,71,139\n2,c,72,70,142\n3,b,70,75,145\n",
        "Team,Game 1 P,Game 1 K,Game 2 P,Game 2 K\na,12,3,9,0\nb,9,5,0,1\nc,0,0,12,2\n",
        "Team,Place 1,Kills 1,Place 2,Kills 2\na,1,3,2,0\nb,2,5,3,1\nc,3,0,1,2\n",
        "Team,Game 1,,Game 2,,Total\n,Place,Kills,Place,Kills,Points\n"
        "a,1,3,2,0,9\nb,2,5,3,1,8\nc,3,0,1,2,7\n",
        "Team,1,2,Sum\na,30,20,50\nb,20,10,30\nc,10,30,40\nTotal,60,60,120\n",
        "HelmName;R1;R2;Nett\na;1,0;-2;1\nb;2,0;(4,0 OCS);2\nc;[3];1;1\nd;2,5 OOD;DNC;9\n",
        "Bowler,7 Jan 2025,14 Jan 2025\na,180,170\nb,170,150\nc,150,180\n",
        "First name,Last name,Week 1,Week 2\na,,1,2\nb,,2,3\nc,,3,1\n",
    ],
)
def test_a_column_a_game(read, text):
    assert results(read(text)) == SERIES


def test_what_bare_numbers_mean_is_said_and_can_be_changed(read):
    text = "Name,Game 1,Game 2\na,3,2\nb,2,1\nc,1,3\n"
    assert said(read(text), "read as places", "--column rank=")
    assert results(read(text, columns={"rank": None})) == SERIES
    text = "Name,Spa,Monza\na,61,62\nb,62,63\nc,63,61\n"
    assert ids(read(text, columns={"rank": ["Spa", "Monza"]})) == ["Spa", "Monza"]
    text = text.replace("Spa,Monza", "R1,R2")
    assert results(read(text, columns={"score": None})) == SERIES


def test_squads_with_a_column_a_game(read):
    log = read(
        "Team,Player 1,Player 2,G1 Place,G1 Kills,G2 Place,G2 Kills\n"
        "x,a,b,2,4,,\ny,c,,1,3,1,0\nz,d,e,,,2,0\n"
    )
    assert results(log) == [[(1, ["c"]), (2, ["a", "b"])], [(1, ["c"]), (2, ["d", "e"])]]
    assert log.rows["kills"][:3].to_list() == [2, 2, 3]


def test_a_workbook_with_a_sheet_a_night(read):
    rows = [["Team", "Game 1", "Game 2"], ["a", 30, 20], ["b", 20, 10], ["c", 10, 30]]
    log = read(workbook(one=rows, two=rows), "scrims.xlsx", event_per_file=True)
    assert results(log) == SERIES * 2


def test_a_leaderboard_of_rounds_is_still_one_match_a_file(read):
    text = "Pos,Player,R1,R2\n1,a,68,71\n2,b,72,70\n"
    assert len(read(text, event_per_file=True)) == 1


@pytest.mark.parametrize(
    "cells",
    [
        ("3+/b,2=/w", "0+,1=/b", "1-/w,0-"),
        ("3w1,2b½", "-1,1w½", "1b0,-0"),
        ("+W3,=B2", "+BYE,=W1", "-B1,"),
        ("W 3,D2", "B---,D1", "L1,U"),
        ("3:W,2:D", "bye,1:D", "1:L,--"),
    ],
)
@pytest.mark.parametrize(
    "start", ["No,Name|1,a|2,b|3,c", "Name|a|b|c", "Elo,Name,#|9,a,1|8,b,2|7,c,3"]
)
def test_wall_charts(read, cells, start):
    rows = zip(start.split("|"), ("Round 1,Round 2", *cells), strict=True)
    log = read("\n".join(map(",".join, rows)))
    assert results(log) == [[(1, ["a"]), (2, ["c"])], [(1, ["a"]), (1, ["b"])]]
    assert said(log, "bye") and log.matches["round"].to_list() == ["1", "2"]


def test_a_wall_chart_in_final_order_with_start_numbers(read):
    log = read(
        "Rk,SNo,Name,1.Rd,2.Rd\n1,3,c,1b1,2w+\n2,2,b,4w1,3b-\n3,4,d,2b0,1w1\n4,1,a,3w0,4b0\n"
    )
    assert sorted(winners(log)) == ["b", "c", "d"] and said(log, "2 byes and forfeits")
    assert sorted(log.table().filter(home=1)["player"]) == ["a", "b", "d"]


def test_a_wall_chart_that_contradicts_itself(refusal, cases):
    text = (cases / "layouts/wall_chart.csv").read_text().replace("1-,4+", "1-,4=")
    assert "row 4: round 2: has '4=', but number 4 has '3-'" in refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "No,Name,1,2,3,Pts\n1,a,*,1,½,1.5\n2,b,0,*,0,0\n3,c,½,1,*,1.5\n",
        ",a,b,c\na,X,3-1,2-2\nb,1-3,X,0-3\nc,2-2,3-0,X\n",
        "Player,A,B,C\na,,21,15\nb,12,,9\nc,15,21,\n",
        "Player,a,b,c\na,-,W,D\nb,,-,L\nc,,,-\n",
    ],
)
def test_cross_tables(read, text):
    assert sorted(results(read(text))) == ROUND_ROBIN


def test_a_cross_table_offers_no_column_of_results_as_its_players(read):
    assert not said(read("Name,1,2,3\na,*,1,1\nb,0,*,½\nc,0,½,*\n"), "--column player")


def test_cross_tables_of_two_games_a_pair(read):
    assert len(read("Name,1,2,3\na,*,1 ½,1 1\nb,0 ½,*,½½\nc,0 0,½½,*\n")) == 6
    log = read("Home,a,b,c\na,,2-0,1-1\nb,3-0,,0-1\nc,0-2,4-0,\n")
    assert len(log) == 6 and log.teams["home"].sum() == 6


@pytest.mark.parametrize("home_and_away", [False, True])
def test_the_order_of_a_cross_tables_rows_has_no_effect(read, home_and_away):
    def cell(row, column):
        if row == column:
            return ""
        if home_and_away:
            return f"{ord(row) % 3}-{ord(column) % 2 + (row < column)}"
        return "½" if (ord(row) + ord(column)) % 3 == 0 else "1" if row < column else "0"

    def table(names):
        rows = [",".join([row, *(cell(row, column) for column in names)]) for row in names]
        return read("\n".join([",".join(["Name", *names]), *rows]))

    log = table("abcdef")
    assert len(log) == (30 if home_and_away else 15)
    assert said(log, "shows no order of play") and not said(log, "file order")
    for names in "fedcba", "cafbed":
        assert results(table(names)) == results(log)


def test_a_cross_tables_list_follows_the_points_alone(save, cli):
    size, chance = 30, np.random.default_rng(0)
    upper = np.triu(chance.choice([0, 0.5, 1], (size, size)), 1)
    shares = upper + np.tril(1 - upper.T, -1)
    rows = [
        ",".join([f"p{row}", *("" if at == row else f"{cell:g}" for at, cell in enumerate(cells))])
        for row, cells in enumerate(shares)
    ]
    path = save("\n".join([",".join(["Name", *map(str, range(1, size + 1))]), *rows]))
    listed = cli("rate", str(path), "--format", "csv").csv()
    points = np.array([shares[int(player[1:])].sum() for player in listed["player"]])
    assert (np.diff(points) <= 0).all()
    assert np.abs(np.diff(listed["rating"].to_numpy()))[np.diff(points) == 0].max() < 0.1


def test_a_bare_result_among_home_and_away_scores(read, refusal):
    table = "Home,a,b,c,d\na,,{},1-0,1-0\nb,1-0,,1-0,1-0\nc,1-0,1-0,,1-0\nd,1-0,1-0,1-0,\n"
    assert results(read(table.format("W"))) == results(read(table.format("1-0")))
    assert results(read(table.format("0"))) == results(read(table.format("0-1")))
    assert "'3' does not say who won" in refusal(table.format("3"))


@pytest.mark.parametrize(
    "text",
    [
        "1st,2nd,3rd,4th\na,b,c,\nc,a,b,-\n",
        "game,Winner,Second,Third\n1,a,b,c\n2,c,a,b\n",
        "Player 1,Score 1,Player 2,Score 2,Player 3,Score 3\nc,1,a,9,b,5\na,2,b,1,c,3\n",
        "Player 1,Place 1,Player 2,Place 2,Player 3,Place 3\nc,3,a,1,b,2\na,2,b,3,c,1\n",
    ],
)
def test_one_row_a_match(read, text):
    assert results(read(text)) == SERIES


def test_who_moved_first_did_not_win(read, refusal):
    assert "has no player column" in refusal("first,second,result\na,b,0-1\n")
    assert winners(read("player1,player2,position1,position2,score1,score2\na,b,1,2,0,3\n")) == [
        "b"
    ]


def test_a_finishing_order_in_one_cell(read):
    assert results(read("order\na > b > c\nc>a>b\n", columns={"finisher": "order"})) == SERIES


@pytest.mark.parametrize(
    "content",
    [
        "a;b;c\nc;a;b;;a remark, long\n",
        '[["a","b","c"],["c","a","b"]]',
    ],
    ids=range(2),
)
def test_no_header(read, content):
    assert results(read(content, header=False, columns={"finisher": [1, 2, 3]})) == SERIES


def test_a_workbook_and_a_frame_with_no_header(read):
    rows = [["a", "b", "c"], ["c", "a", "b"]]
    frame = pl.DataFrame(rows, orient="row")
    assert results(placings.read(frame, header=False, columns={"finisher": [1, 2, 3]})) == SERIES
    log = read(workbook(games=rows), header=False, columns={"finisher": [2, 3, 4]})  # from column B
    assert results(log) == SERIES


def test_rows_with_no_header_are_counted_from_one(refusal):
    assert "row 2:" in refusal("a,b\nc,c\n", header=False, columns={"winner": 1, "loser": 2})


def test_a_race_with_shared_cars_and_non_starters(read):
    rows = ["a,x,1,1", "b,x,2,2", "c,y,2,2", "c,y,\\N,R", "d,y,\\N,R", "e,z,\\N,W", "f,z,\\N,D"]
    text = "year,round,driver,team,position,positionText,time\n"
    log = read(text + "".join(f"{year},1,{row},+1 Lap\n" for year in (1951, 1950) for row in rows))
    assert results(log) == [[(1, ["a"]), (2, ["b"]), (2, ["c"]), (3, ["d"]), (3, ["f"])]] * 2
    assert ids(log) == ["1950/1", "1951/1"] and said(log, "2 rows of a driver")


def test_a_races_name_and_a_duration_are_not_the_drivers(read):
    log = read("raceId,name,driverId,position,Time\n1,Spa,7,1,0 days 01:42:06\n1,Spa,8,2,\n")
    assert log.players.columns == ["player"] and not log.timed


def test_two_races_under_one_id_are_no_shared_cars(refusal):
    assert "twice" in refusal("race,driver,position\n1,a,1\n1,b,2\n1,a,2\n1,b,1\n")


def test_a_race_that_was_saved_twice(read):
    assert said(read("race,driver,position\n" + "1,a,1\n1,b,2\n" * 2), "2 rows of a driver")


def test_columns_of_games_need_no_list_of_players(read):
    text = "Name,R1,R2\na,1,2\nb,2,1\n"
    assert winners(read(text, columns={"players": None})) == ["a", "b"]
