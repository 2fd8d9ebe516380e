"""What must be true of a log, whether its reading was given or inferred."""

from itertools import combinations, permutations

import numpy as np
import polars as pl
import pytest

import placings
from tests.readers.samples import commands, ids, results, said, winners
from tests.readers.test_formats import workbook

NAMES = ["ana", "bo", "cy", "di", "ed"]
# Each pair meets once, and the earlier in the alphabet wins.
PAIRS = list(combinations(NAMES, 2))


def sheet(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


# Contents say what a column is.


@pytest.mark.parametrize(
    "text",
    [
        "eins,zwei,drei\nana,bo,bo\nbo,cy,bo\ncy,ana,ana\n",
        "eins,zwei,drei\nana,bo,zwei\nbo,cy,eins\ncy,ana,zwei\n",
        "eins,zwei,drei\nana,bo,3-11\nbo,cy,11-9\ncy,ana,0-11\n",
        "eins,zwei,loser\nana,bo,ana\nbo,cy,cy\ncy,ana,cy\n",
        "team1,team2,toss_winner,winner\nana,bo,ana,bo\nbo,cy,cy,bo\ncy,ana,ana,ana\n",
        "R_fighter,B_fighter,Winner\nana,bo,Blue\nbo,cy,Red\ncy,ana,Blue\n",
        "home,away,away_win\nana,bo,1\nbo,cy,0\ncy,ana,1\n",
        "Visitor,PTS,Home,PTS\nana,90,bo,101\nbo,99,cy,98\ncy,80,ana,81\n",
        "p1,p2,result\nana,bo,-3\nbo,cy,12\ncy,ana,-1\n",
        "gagnant,perdant\nbo,ana\nbo,cy\nana,cy\n",
        "Aff,Neg,Ballot\nana,bo,Neg\nbo,di,Aff\ned,ana,Neg\n",
        "p1,p2,score\nana,bo,1/2\nbo,cy,3/0\ncy,ana,0/3\n",
        'players,winner\n"ana, bo",bo\n"bo, cy",bo\n"cy, ana",ana\n',
        "players,winner\n\"['ana', 'bo']\",bo\n\"['bo', 'cy']\",bo\n\"['cy', 'ana']\",ana\n",
        "Our ladder\n\nana,bo,0-1\nbo,cy,1-0\ncy,ana,0-1\n",
        "ana bo 0-1\nbo cy 1-0\ncy ana 0-1\n",
        "p1,p2,result,winner\nana,bo,11-3,bo\nbo,cy,11-9,bo\ncy,ana,11-0,ana\n",
        "p1,p2,Won/Lost\nana,bo,lost\nbo,cy,won\ncy,ana,lost\n",
        "challenger,defender,challenger_won\nana,bo,no\nbo,cy,yes\ncy,ana,no\n",
        "WTeamID,WScore,LTeamID,LScore\nbo,9,ana,1\nbo,7,cy,3\nana,5,cy,4\n",
        "ana,bo,0-1\nbo,cy,1-0\ncy,ana,0-1\n",
    ],
)
def test_a_result_is_known_by_its_contents(read, text):
    assert winners(read(text)) == ["bo", "bo", "ana"]


@pytest.mark.parametrize(
    "text",
    [
        "eins,zwei\nana,bo\nbo,cy\ncy,ana\n",
        "eins,zwei,x,y\nana,bo,3,11\nbo,cy,11,9\ncy,ana,0,11\n",
        "eins,zwei,x,y\nana,bo,bo,ana\nbo,cy,bo,cy\ncy,ana,ana,cy\n",
        "eins,zwei,x\nana,bo,W\nbo,cy,L\ncy,ana,L\n",
        "p1,p2,winner\nana,bo,1\nbo,cy,0\ncy,ana,1\n",
        "player,opponent,colour,result\nana,bo,black,1-0\n",
        "Gruppe,TeamA,SaetzeA,TeamB,SaetzeB\nA,ana,1,bo,3\nB,bo,3,cy,0\n",
        "race,result_id,kart_id,position\n1,1,7,1\n1,2,8,2\n2,3,8,1\n2,4,7,2\n",
        "p1_id,p2_id,winner\n" + "1,7,1\n7,3,7\n1,3,3\n3,7,0\n" * 2,
        "p1,p2,result\n" + "ana,bo,1\nbo,cy,2\ncy,ana,1\nana,cy,-1\n" * 2,
        "away,home,score\nana,bo,3-1\n",
        "date,course,player,score\n2025-03-14,Links,ana,70\n2025-03-14,Links,bo,74\n",
        "match,course,player,score\n1,Links,ana,70\n1,Links,bo,74\n",
    ],
)
def test_what_the_contents_leave_open_is_offered_and_not_taken(cli, save, text):
    outcome = cli("check", save(text))
    assert outcome.code == 2 and commands(outcome)


@pytest.mark.parametrize("day", ["2025-03-14", "14 March 2025", "1741910400", "20250314"])
def test_a_column_of_dates_is_the_time(read, day):
    log = read(f"winner,loser,unheard\nana,bo,{day}\n")
    assert str(log.dates()[0]) == "2025-03-14" and said(log, "'unheard' holds dates")


def test_a_players_own_date_and_a_large_id_are_no_time(read):
    rows = "1,ana,1,1990-01-01\n1,bo,2,1985-05-05\n2,ana,2,1990-01-01\n2,bo,1,1985-05-05\n"
    assert not read("match,player,rank,unheard\n" + rows).timed
    assert not read("winner,loser,replay_id\nana,bo,1741910400\n").timed


def test_days_with_no_year_and_a_winners_score_do_not_say_who_won(cli, save):
    for cells in (["10-11", "10-11", "10-12", "10-15", "10-15", "11-2"], ["11-4", "11-9"] * 3):
        rows = [
            (*pair, cell, 1 + n % 2)
            for n, (pair, cell) in enumerate(zip(PAIRS, cells, strict=False))
        ]
        outcome = cli("check", save(sheet("eins,zwei,drei,vier", rows)))
        assert [command.split()[-1] for command in commands(outcome)] == ["result=vier"]


def test_a_score_names_no_side_whatever_the_headers_are(read):
    text = "T1P1,T1P2,T2P1,T2P2,Score\na,b,c,d,1-2\na,b,c,d,2-1\na,b,c,d,1-1\n"
    assert winners(read(text)) == ["c", "a", "draw"]


@pytest.mark.parametrize(
    "days", [("24-09-27", "24-10-04"), ("240927", "241004"), ("27.09.24", "04.10.24")]
)
def test_a_year_of_two_digits_may_come_first(read, days):
    log = read(sheet("date,winner,loser", [(day, "ana", "bo") for day in days]))
    assert [str(day) for day in log.dates()] == ["2024-09-27", "2024-10-04"]


def test_a_race_against_the_clock(cli, save, read):
    text = "race,runner,time\n1,ana,1:02:03\n1,bo,59:59.5\n1,cy,DNF\n"
    assert commands(cli("check", save(text)))[0].endswith("--column score=time --low-wins")
    log = read(text, columns={"score": "time"}, low_wins=True)
    assert results(log) == [[(1, ["bo"]), (2, ["ana"]), (3, ["cy"])]]


def test_a_round_of_games_is_not_one_match(read):
    rows = [(1, "ana", "bo", 1), (1, "cy", "di", 0), (2, "ana", "di", 0), (2, "bo", "cy", 1)]
    for sides in ("player,opponent", "player1,player2"):
        assert winners(read(sheet(f"round,{sides},win", rows))) == ["ana", "di", "di", "bo"]


def test_a_sheets_own_words(read, refusal):
    text = "p1,p2,result\nana,bo,V\nbo,cy,D\ncy,ana,N\n"
    assert winners(read(text, results={"v": "win", "D": "loss", "N": "draw"})) == [
        "ana",
        "cy",
        "draw",
    ]
    assert "--result cannot be 'victory'" in refusal(text, results={"V": "victory"})
    assert "'D' is not known" in refusal(text, results={"V": "win", "N": "draw"})
    rows = "match,player,result\n1,ana,gut\n1,bo,mies\n"
    assert winners(read(rows, results={"gut": "loss", "mies": "win"})) == ["bo"]


@pytest.mark.parametrize(
    "text",
    [
        "home,away,home_score,away_score\nana,bo,72,68\n",
        "p1,p2,score\nana,bo,72-68\n",
        "match,player,score\n1,ana,0\n1,bo,-2\n",
        "match,player,score\n1,ana,DNF\n1,bo,68\n",
        "Name,Game 1 Score,Game 2 Score\nana,72,\nbo,68,\n",
    ],
)
def test_the_lowest_score_can_win(read, text):
    assert winners(read(text, low_wins=True)) == ["bo"]


def test_a_column_for_each_player(read):
    text = "date,ana,bo,cy\n2025-03-14,5,9,\n2025-03-21,7,DNS,3\nTotal,12,9,3\n"
    log = read(text, columns={"entrant": ["ana", "bo", "cy"]})
    assert results(log) == [[(1, ["bo"]), (2, ["ana"])], [(1, ["ana"]), (2, ["cy"])]]
    wider = "date,ana,bo,cy,di\n2025-03-14,5,9,,\n"
    with pytest.raises(placings.PlacingsError, match="'di' could be players too"):
        read(wider.replace(",,", ",,1"), columns={"entrant": ["ana", "bo", "cy"]})
    assert (
        len(read(wider.replace(",,", ",,1"), columns={"entrant": ["ana", "bo"]}, allow="unused"))
        == 1
    )
    assert ids(read(wider, columns={"entrant": ["ana", "bo", "cy", "di"]})) == ids(log)[:1]


@pytest.mark.parametrize(
    "text",
    [
        "match,player,won,score\n1,ana,no,7\n1,bo,yes,7\n1,cy,no,2\n",
        "match,player,winner,score\n1,ana,bo,30\n1,bo,bo,20\n1,cy,bo,40\n",
        "Player 1,Score 1,Player 2,Score 2,Player 3,Score 3,Winner\nana,7,bo,7,cy,2,bo\n",
    ],
)
def test_a_marked_winner_is_first_and_scores_order_the_rest(read, text):
    assert results(read(text)) == [[(1, ["bo"]), (2, ["ana"]), (3, ["cy"])]]


def test_each_matchs_winner_shows_which_way_its_scores_run(read):
    rows = "1,ana,1,90\n1,bo,0,50\n1,cy,0,20\n2,ana,1,5\n2,bo,0,30\n2,cy,0,80\n"
    in_order = [(1, ["ana"]), (2, ["bo"]), (3, ["cy"])]
    assert results(read("match,player,won,score\n" + rows)) == [in_order, in_order]


def test_a_forfeit_is_no_game(read):
    log = read("winner,loser,method\nana,bo,Time forfeit\ncy,bo,no_show\nbo,ana,Walkover\n")
    assert winners(log) == ["ana"] and said(log, "2 walkovers")


@pytest.mark.parametrize("marks", [("isPlayed", "true", "false"), ("status", "final", "Scheduled")])
def test_a_fixture_that_is_yet_to_come_is_no_draw(read, marks):
    text = "home,away,home_score,away_score,{}\nana,bo,2,1,{}\nbo,cy,0,0,{}\n".format(*marks)
    assert winners(read(text)) == ["ana"]


@pytest.mark.parametrize(
    "text",
    [
        "1st,2nd,3rd,Dealer\nana,bo,cy,cy\nana,bo,cy,bo\n",
        "Player 1,Score 1,Player 2,Score 2,Player 3,Score 3,Longest Road\n"
        "ana,10,bo,8,cy,5,cy\nana,10,bo,7,cy,6,bo\n",
    ],
)
def test_another_column_of_names_does_not_overrule_a_finishing_order(read, text):
    assert results(read(text)) == [[(1, ["ana"]), (2, ["bo"]), (3, ["cy"])]] * 2


def test_zeros_in_place_of_blanks(read):
    log = read("ana,bo,cy\n5,9,0\n7,0,3\n", columns={"entrant": ["ana", "bo", "cy"]})
    assert winners(log) == ["bo", "ana"] and said(log, "a 0 was taken")


def test_winners_with_no_team_are_one(read):
    log = read("match,player,win\n1,ana,1\n1,bo,0\n1,cy,1\n1,di,0\n")
    assert results(log) == [[(1, ["ana", "cy"]), (2, ["bo", "di"])]]


def test_matches_by_the_order_of_the_rows(read):
    text = "player,rank\nana,1\nbo,2\ncy,1\ndi,2\nana,3\n"
    log = read(text, columns={"match": None})
    assert [len(match) for match in results(log)] == [2, 3]
    # An id lasts when the sheet grows at the top, and tells who won.
    grown = read(text.replace("rank\n", "rank\nbo,1\nana,2\n"), columns={"match": None})
    assert ids(grown)[1:] == ids(log) and not ids(grown)[0].startswith(ids(log)[0])


# No column that looks like a result is left unused or contradicted.


@pytest.mark.parametrize(
    "more",
    [
        ("winner", "ana", "cy"),
        ("unheard", "one", "two"),
        ("unheard", "3-1", "0-2"),
        ("result", "W", "L"),
        ("score_one,score_two", "3,1", "0,2"),
    ],
)
def test_a_chosen_winner_is_checked(cli, save, more):
    path = save(sheet(f"one,two,{more[0]}", [("ana", "bo", more[1]), ("bo", "cy", more[2])]))
    given = ["--column", "winner=one", "--column", "loser=two"]
    outcome = cli("check", path, *given)
    assert outcome.code == 2 and commands(outcome)
    assert not any("winner=one" in command for command in commands(outcome))
    assert cli("check", path, *given, "--skip-bad").code == 2
    assert cli("check", path, *given, "--allow", "contradictions").code == 0


def test_a_column_that_names_the_other_side_than_the_scores(read, refusal):
    text = "p1,p2,score1,score2,{}\nana,bo,3,1,bo\nbo,cy,3,1,bo\ncy,ana,1,3,cy\n"
    assert "--column result=" in refusal(text.format("unheard"))
    assert winners(read(text.format("served first"))) == ["ana", "bo", "ana"]


def test_two_results_are_checked_against_each_other(refusal):
    text = "p1,p2,result,winner\nana,bo,1-0,ana\nbo,cy,0-1,bo\ncy,ana,0-1,ana\n"
    assert "row 3: the result '0-1' does not fit 'winner'" in refusal(text)


def test_a_rank_on_the_ladder_beside_scores(read, refusal):
    rows = [(n, *row) for n in range(8) for row in (("ana", 4, 11 - n % 2 * 9), ("bo", 7, 5))]
    text = sheet("match,player,rank,score", rows)
    assert "--column rank=" in refusal(text)
    assert winners(read(text, columns={"rank": None})) == ["ana", "bo"] * 4


def test_a_rank_that_is_not_the_place(read, refusal):
    text = "match,player,rank,win\n1,ana,1,0\n1,bo,7,1\n"
    assert "'bo' is marked as the winner" in refusal(text) and "--column rank=" in refusal(text)
    assert winners(read(text, columns={"rank": None})) == ["bo"]


def test_partners_are_not_left_out(read):
    rows = [(*order, "1-0") for order in list(permutations(NAMES, 4))[::7]]
    log = read(sheet("home,helper,away,assistant,result", rows))
    assert results(log) == [[(1, sorted(row[:2])), (2, sorted(row[2:4]))] for row in rows]


def test_weekly_standings_beside_the_results_are_no_matches(read):
    results = [["date", "winner", "loser"], ["2025-03-14", "ana", "bo"], ["2025-03-21", "bo", "cy"]]
    table = [
        [day, name, rank + 1]
        for day in ("2025-03-14", "2025-03-21")
        for rank, name in enumerate(NAMES)
    ]
    log = read(workbook(results=results, table=[["date", "who", "rank"], *table]), "club.xlsx")
    assert winners(log) == ["ana", "bo"] and said(log, "Left out", "'table'", "--sheet")


# No game is there twice.


def test_a_game_from_both_sides_counts_once_under_any_headers(read):
    rows = [row for one, two in PAIRS for row in ((one, two, "W"), (two, one, "L"))]
    assert sorted(winners(read(sheet("p1,p2,result", rows)))) == sorted(one for one, _ in PAIRS)


def test_a_few_games_may_be_there_from_one_side_only(read):
    rows = [row for one, two in PAIRS for row in ((one, two, "W"), (two, one, "L"))]
    assert len(read(sheet("player,opponent,result", rows[1:-1]))) == len(PAIRS)
    rivals = [("ana", "bo", "W")] * 5 + [("bo", "ana", "L")] * 4
    assert len(read(sheet("player,opponent,result", rivals))) == 9


def test_a_long_ladder_is_not_taken_for_one_with_both_sides():
    chance = np.random.default_rng(0)
    seats = np.array([chance.choice(NAMES, 2, replace=False) for _ in range(2000)])
    results = chance.choice(["W", "L"], 2000)
    frame = pl.DataFrame({"player": seats[:, 0], "opponent": seats[:, 1], "result": results})
    assert len(placings.read(frame)) == 2000


def test_return_matches_are_games_of_their_own(read):
    rows = [row for one, two in PAIRS for row in ((one, two, "1-0"), (two, one, "0-1"))]
    assert len(read(sheet("white,black,result", rows))) == 2 * len(PAIRS)


def test_a_row_for_each_pair_of_players(cases, read, refusal):
    text = (cases / "layouts/row_for_each_pair.csv").read_text()
    players = {"player1": "Blue Player Tag", "player2": "Orange Player Tag"}
    log = read(text, columns=players)
    assert len(log) == 3 and results(log)[0] == [(1, ["ana", "bo"]), (2, ["cy", "di"])]
    for sides in ({}, players):
        assert "a row for each pair" in refusal(text, columns={"match": None, **sides})


# A sentinel is no score, and no date is far from all others.


def test_minus_one_is_a_score_only_beside_other_negative_ones(read):
    text = "p1,p2,score1,score2\nana,bo,2,0\nana,cy,-1,0\n"
    assert len(read(text)) == 1 and said(read(text), "with the score -1", "row 3")
    assert len(read(text, allow="negative-scores")) == 2
    assert len(read(text + "bo,cy,-4,4\n")) == 3
    assert len(read("p1,p2,score1,score2\nana,bo,1,-1\n")) == 1


@pytest.mark.parametrize("year", [2202, 1022, 2052])
def test_one_date_far_from_all_others(cli, save, read, year):
    days = np.datetime64("2022-01-01") + np.arange(600)
    rows = [(day, *PAIRS[number % 10]) for number, day in enumerate(days)]
    rows[300] = (f"{year}-10-28", "ana", "bo")
    text = sheet("date,winner,loser", rows)
    outcome = cli("rate", save(text))
    assert outcome.code == 2 and f"row 302: the date {year}-10-28 is far" in outcome.err
    assert [command.split(".csv ")[1] for command in commands(outcome)] == [
        "--skip-bad",
        "--allow far-dates",
    ]
    kept = read(text, allow="far-dates")
    assert len(kept) == 600 and len(placings.read([kept, kept.between(0, 1)])) == 600


def test_an_empty_place_beside_kills_is_named(cases):
    with pytest.raises(placings.PlacingsError, match="row 2: 'G1 Place' is empty, but 'G1 Kills'"):
        placings.read(cases / "faults/empty_place.csv")


# The first match is told in words.


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (
            "date,p1,p2,score1,score2\n2025-03-14,ana,bo,1,3",
            ", on 14 March 2025, 'bo' beat 'ana' by 3 to 1",
        ),
        (
            "winners,losers,score\nana/bo,cy/di,21-15",
            ", 'ana' and 'bo' beat 'cy' and 'di', with the score '21-15'",
        ),
        ("white,black,result\nana,bo,draw", ", 'ana' drew with 'bo'"),
        (
            "match,player,rank\n1,ana,3\n1,bo,1\n1,cy,2",
            ", 'bo' won ahead of 'cy', and 'ana' came last of 3",
        ),
    ],
)
def test_check_opens_with_the_first_match(cli, save, text, sentence):
    assert cli("check", save(text)).err.startswith(f"note: In the first match{sentence}.\n")


def test_other_commands_tell_it_only_if_the_reading_was_inferred(cli, save):
    rows = "ana,bo,bo\nbo,cy,bo\n"
    inferred = cli("rate", save("eins,zwei,drei\n" + rows), "--system", "elo")
    assert inferred.err.startswith("note: In the first match, 'bo' beat 'ana'.")
    assert "first match" not in cli("rate", save("p1,p2,winner\n" + rows), "--system", "elo").err
