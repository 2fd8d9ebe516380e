from collections import Counter
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest

import placings
from placings.readers.diagnostics import Diagnostics
from placings.readers.matches import content_ids
from placings.readers.table import Table
from tests.readers.samples import ids, said, winners


@pytest.mark.parametrize(
    "text",
    [
        "winner,loser,draw\na,b,\nb,a,no\na,b,yes\n",
        "Winner,Loser,winner_score,loser_score\na,b,2,1\nb,a,10,9\na,b,1,1\n",
        "home_team,away_team,home_score,away_score\na,b,10,9\na,b,2,11\na,b,0,0\n",
        "HomeTeam,AwayTeam,FTR\na,b,H\na,b,A\na,b,D\n",
        "Team A,Score A,Team B,Score B\na,1,b,0\na,0,b,1\na,2,b,2\n",
        "player1,player2,score\na,b,2-1\na,b,9:10\na,b,1 - 1\n",
        "White,Black,Result\na,b,1-0\na,b,0–1\na,b,½-½\n",
        "white,black,result\na,b,1\na,b,0\na,b,0.5\n",
        "white,black,winner\na,b,white\na,b,black\na,b,draw\n",
        "black,white,result\na,b,B+R\na,b,W+3.5\na,b,Jigo\n",
        "black,white,result\na,b,B\na,b,W\na,b,draw\n",
        "player,opponent,result\na,b,W\na,b,L\na,b,D\n",
        "home,away,score\na,b,2-1 (aet)\na,b,0-1\na,b,0-0\n",
        "player1,player2,result,place\na,b,Player 1 wins,Oslo\na,b,player_2,Rome\na,b,draw,Rome\n",
        "p1,p2,result\na,b,1\na,b,2\na,b,X\n",
        "Player 1,Player 2,Winner\na,b,a\na,b,b\na,b,tie\n",
        "player_a,player_b,winner\nb,a,a\nb,a,b\na,b,Draw\n",
    ],
)
def test_a_win_a_loss_and_a_draw(read, text):
    assert winners(read(text)) == ["a", "b", "draw"]


def test_a_game_listed_from_both_sides_counts_once(read):
    text = "player,opponent,result\na,b,W\na,c,D\nb,a,L\nc,a,D\n"
    assert sorted(winners(read(text))) == ["a", "draw"]
    assert len(read(text + "a,b,W\n")) == 5
    assert len(read(text, allow="repeats")) == 4


def test_sides_of_any_name(read):
    columns = {"player1": "us", "player2": "them", "score1": "for", "score2": "against"}
    assert winners(read("us,them,for,against\na,b,1,2\n", columns=columns)) == ["b"]
    assert winners(read("up,down\na,b\n", columns={"winner": "down", "loser": "up"})) == ["b"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("white,black,result\na,b,1-0\na,b,crushed\n", "row 3: the result 'crushed' is not known"),
        ("p1,p2,result\na,b,0\na,b,2\n", "row 3: the result '2' is not known"),
        ("p1,p2,winner\na,b,a\na,b,c\n", "row 3: the result 'c' is not known"),
        ("home,away,home_goals,away_goals\na,b,1,0\na,b,1,\n", "row 3: has only one score"),
        (
            "p1,p2,score1,score2,winner\na,b,1,1,b\na,b,1,0,b\n",
            "row 3: the result 'b' does not fit",
        ),
        ("winner,loser\na,b\na,a\n", "row 3: 'a' is in match"),
        ("game,winner,loser\n1,a,b\n1,c,d\n", "row 3: match '1' is also at"),
        ("home,away\na,b\n", "no result column"),
    ],
)
def test_a_game_that_makes_no_sense_is_refused(refusal, text, words):
    assert words in refusal(text)


def test_games_that_were_not_played_are_left_out(read):
    log = read("white,black,result\na,b,1-0\na,b,*\na,b,\na,b,+/-\na,BYE,1-0\n")
    assert winners(log) == ["a"]
    assert said(log, "2 games with no result") and said(log, "1 walkover") and said(log, "1 bye")


def test_home_neutral_and_venue(read):
    header = "home_team,away_team,home_score,away_score,country,neutral\n"
    log = read(header + "b,a,1,0,b,FALSE\nb,a,1,0,c,TRUE\n")
    assert log.teams["home"].to_list() == [0, 1, 0, 0] and log.players.columns == ["player"]
    assert "home" not in read("winner,loser,neutral\na,b,no\n").teams


def test_a_column_for_each_side_can_be_kept(read):
    log = read("white,black,result,WhiteElo,BlackElo\nb,a,1-0,2000,1900\n", keep=["elo"])
    assert log.rows["elo"].to_list() == [1900, 2000]


def test_kept_columns_of_a_game_go_to_their_side_or_to_both(read):
    text = "winner,loser,surface,w_ace,l_ace,winner_rank,loser_rank\nb,a,clay,9,2,40,1\n"
    log = read(text, keep=["surface", "ace", "rank"])
    assert log.rows.select("surface", "ace", "rank").rows() == [("clay", 2, 1), ("clay", 9, 40)]
    assert winners(log) == ["b"]


def test_ids_come_from_the_game_alone_and_a_rematch_is_kept(read, save):
    header, game = "date,winner,loser\n", "2025-01-07,a,b\n"
    (only,) = ids(read(header + game))
    fuller = header + "2025-01-06,c,a\n" + game + "2025-01-07,b,a\n" + game
    assert ids(read(fuller))[1::2] == [only, only + "-2"]
    assert ids(read("Loser;Winner;Date\nb;a;7 Jan 2025\n")) == [only]
    assert len(placings.read([save(header + game, "a.csv"), save(fuller, "b.csv")])) == 4


def test_ids_never_change(read):
    # Leagues store them, so another id would count every game a second time.
    text = "date,event,home,away,home_score,away_score\n2025-01-07,cup,a,b,2,1\n"
    assert ids(read(text)) == ["gdb4a5db8b9d6"]


def test_rematches_are_counted_among_many_games():
    pairs = np.random.default_rng(0).integers(0, 400, (2, 200_000))
    frame = pl.DataFrame({"winner": pairs[0], "loser": pairs[1] + 400})
    counted = frame.select(pl.int_range(1, pl.len() + 1).over("winner", "loser")).to_series()
    found = placings.read(frame).matches["match"]
    assert found.str.extract(r"-(\d+)").cast(pl.Int64).fill_null(1).to_list() == counted.to_list()


def test_an_id_shows_its_hash_and_counts_its_repeats():
    diagnostics = Diagnostics()
    diagnostics.open("results.csv", "row")
    # With so many rows, the highest bits of a hash do not fit beside the row's number.
    shown = [*[0, 2**47, 1, 2**48 - 1, 2**47] * 3, *range(2**17), 5]
    table = Table({}, np.arange(len(shown), dtype=np.int32), diagnostics)
    with patch.object(content_ids, "_game_hashes", lambda *_: np.array(shown, np.uint64) << 16):
        found = content_ids.content_ids(table).series()
    seen, expected = Counter(), []
    for bits in shown:
        seen[bits] += 1
        expected.append(f"g{bits:012x}" + (f"-{seen[bits]}" if seen[bits] > 1 else ""))
    assert found.to_list() == expected


@pytest.mark.parametrize(
    ("text", "favoured", "colour"),
    [
        ("black,white,result\nb,w,W+R\n", "b", "Black"),
        ("white,black,result\nw,b,W+R\n", "b", "Black"),
        ("black,white,winner\nb,w,w\n", "b", "Black"),
        ("white,black,winner\nw,b,w\n", "w", "White"),
        ("white,black,result\nw,b,1-0\n", "w", "White"),
    ],
)
def test_whoever_moves_first_has_the_side_advantage(save, cli, text, favoured, colour):
    path = save(text)
    assert placings.read(path).table().filter(home=1)["player"].to_list() == [favoured]
    assert f"'{favoured}' ({colour}, side advantage)" in cli("check", str(path)).err
