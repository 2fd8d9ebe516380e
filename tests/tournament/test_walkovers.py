"""Walkovers and byes score in a table and are never rated. All points were added up by hand."""

import polars as pl
import pytest

import placings
from placings.tournament import Format, season_tables
from tests.readers.test_pgn import game as pgn_game
from tests.readers.test_records import sgf, trf

EQUAL = placings.Elo(k=0)
CHESS = "white,black,result\n"
FOOTBALL = "date,home_team,away_team,home_score,away_score,status\n"


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, name="results.csv", **options):
        (tmp_path / name).write_text(text)
        return placings.read(tmp_path / name, **options)

    return write_and_read


def table_of(log, format="chess", **asked):
    return placings.standings(format, log, system=EQUAL, runs=200, **asked)


def points(log, format="chess", **asked):
    return dict(table_of(log, format, **asked)["team", "points"].rows())


def season_points(log, format="chess"):
    [season] = season_tables(format, log)
    return dict(season.table["team", "points"].rows())


@pytest.mark.parametrize(
    ("result", "bo", "cy"),
    [
        *[(mark, 1, 0) for mark in ("+/-", "+:-", "+--", "1-0 ff", "1F-0F")],
        *[(mark, 0, 1) for mark in ("-/+", "--+", "0-1f")],
        *[(mark, 0, 0) for mark in ("-/-", "0-0f")],
        ("½-0", 0.5, 0),
        ("0-1/2", 0, 0.5),
    ],
)
def test_a_walkover_ends_a_round_robin(read, result, bo, cy):
    played = CHESS + "Ana,Bo,1-0\nCy,Ana,0-1\n"
    log = read(f"{played}Bo,Cy,{result}\n")
    table = table_of(log)
    assert points(log) == season_points(log) == {"Ana": 2, "Bo": bo, "Cy": cy}
    assert "title" not in table and table["games"].to_list() == [2, 2, 2]
    assert table["draws"].sum() == (bo + cy == 0.5)
    assert log.table().equals(read(played).table())


def test_a_forfeit_in_football_has_its_score(read, caplog):
    log = read(
        FOOTBALL
        + "2025-09-01,Owls,Cats,1,1,played\n2025-09-08,Cats,Elks,0,3,forfeit\n"
        + "2025-09-15,Elks,Owls,0,0,double forfeit\n2025-09-22,Owls,Elks,0,0,forfeit\n"
    )
    columns = "team", "points", "games", "losses", "score_for"
    assert table_of(log, "football")[columns].rows() == [
        ("Elks", 3, 2, 1, 3),
        ("Owls", 1, 2, 1, 1),
        ("Cats", 1, 2, 1, 1),
    ]
    assert len(log) == 1 and "do not say who won 1 walkover, such as 'Owls'" in caplog.text
    assert points(log.until("2025-09-07"), "football") == {"Owls": 1, "Cats": 1}
    assert points(log.until("2025-09-08"), "football")["Elks"] == 3


def test_the_winner_of_a_walkover_in_another_column(read):
    for sheet in (
        "winner,loser,score\nAna,Bo,6-1 6-2\nCy,Bo,W/O\n",
        "player1,player2,winner,status\nAna,Bo,Ana,played\nBo,Cy,Cy,walkover\n",
    ):
        assert points(read(sheet)) == {"Ana": 1, "Cy": 1, "Bo": 0}


def test_a_pair_that_wins_by_walkover(read):
    log = read(
        "team1,team2,result\nAl & Bo,Cy & Di,1-0\nEd & Flo,Cy & Di,1-0\nEd & Flo,Al & Bo,+/-\n"
    )
    assert table_of(log)["points"].to_list() == [2, 1, 0]


SWISS = (
    ("a", "2 w 1", "3 b +", "0000 - H"),
    ("b", "1 b 0", "0000 - F", "4 w -"),
    ("c", "4 w =", "1 w -", "5 b D"),
    ("d", "3 b =", "5 w W", "2 b -"),
    ("e", "0000 - H", "4 b L", "3 w D"),
    ("f", "0000 - F", "0000 - Z", "0000 - Z"),
)
SWISS_POINTS = {"a": 2.5, "b": 1, "c": 1, "d": 1.5, "e": 1, "f": 1}


def test_a_trf_file(read):
    log = read(trf(*SWISS), "open.trf")
    assert len(log) == 2
    assert points(log) == season_points(log) == SWISS_POINTS
    assert points(log, after=2) == {"a": 1, "b": 0, "c": 0.5, "d": 0.5, "e": 0.5, "f": 1}
    one_lobby = Format(points=[1, 0], draw=0.5, games=6)
    assert points(log, one_lobby) == SWISS_POINTS


@pytest.mark.parametrize("total", [0.0, 0.5, 1.0])
def test_an_allocated_bye_is_worth_what_the_points_column_shows(read, total):
    text = trf(("a", "2 w 1"), ("b", "1 b 0"), ("c", "0000 - U")).replace(
        "0.0    3", f"{total}    3"
    )
    assert points(read(text, "open.trf")).get("c", 0) == total


@pytest.mark.parametrize(
    "rows",
    [
        ("2+/b,3+!w,0=", "1-/w,0+,0-", "0=,1-!b,free"),
        ("2w1,3b+,-½", "1b0,-1,-0", "-½,1w-,"),
        ("+W2,+F3,=BYE", "-B1,+BYE,", "=BYE,-F1,bye"),
        ("W2,X3,H---", "L1,B---,U---", "H---,F1,U"),
    ],
)
def test_a_wall_chart(read, rows):
    lines = [f"{number},{'abc'[number - 1]},{row}\n" for number, row in enumerate(rows, 1)]
    log = read("No,Name,R1,R2,R3\n" + "".join(lines))
    assert len(log) == 1 and points(log) == {"a": 2.5, "b": 1, "c": 0.5}


def test_a_cross_table(read):
    log = read("Name,1,2,3\nAna,x,1,-\nBo,0,x,½\nCy,+,½,x\n")
    assert len(log) == 2 and points(log) == {"Cy": 1.5, "Ana": 1, "Bo": 0.5}


def test_game_records(read):
    def game(white, black, result, **tags):
        return pgn_game(White=white, Black=black, Result=result, moves=result, **tags)

    games = game("a", "b", "1-0"), game("b", "c", "0-1", Termination="unplayed")
    log = read("\n".join([*games, game("a", "c", "0-0")]), "club.pgn")
    assert len(log) == 1 and points(log) == {"a": 1, "c": 1, "b": 0}
    games = sgf(), sgf(PW="x", RE="W+F"), sgf(PB="x", RE="Black wins by forfeit")
    assert points(read("".join(games), "club.sgf")) == {"x": 2, "b": 1, "w": 0}


def test_a_bye_scores_what_the_sheet_says(read, caplog):
    played = CHESS + "Ana,Bo,1-0\nBo,Cy,1-0\n"
    assert points(read(played + "Cy,bye,\n")) == {"Ana": 1, "Bo": 1, "Cy": 0}
    assert "give no points for 1 bye" in caplog.text
    assert points(read(played + "bye,Cy,1/2-1/2\nAna,BYE,+/-\n")) == {"Ana": 2, "Bo": 1, "Cy": 0.5}


def test_byes_that_everybody_gets_decide_no_title(read):
    """Ana has beaten both, and has her bye still to come."""
    log = read(CHESS + "Ana,Bo,1-0\nCy,bye,1-0\nAna,Cy,1-0\nBo,bye,1-0\n")
    assert table_of(log)["team", "title"].row(0) == ("Ana", 1)


def test_chances_come_from_the_games_that_were_played(read, caplog, tmp_path):
    log = read(CHESS + "Ana,Bo,+/-\nCy,Di,1-0\nAna,Cy,-/+\nBo,Di,1-0\n")
    placings.standings("chess", log, runs=50, after=3, report=tmp_path / "fans.html")
    assert "after 3 of its 6 games" in caplog.text and "ratings from 1 match" in caplog.text
    assert "The table counts 2 walkovers" in (tmp_path / "fans.html").read_text()
    placings.standings("chess", log, runs=50, after=1, report=tmp_path / "fans.html")


def test_a_walkover_belongs_to_its_own_season_and_division(read):
    log = read(
        "season,division,white,black,result\n1,A,Ana,Bo,1-0\n1,B,Cy,Di,1-0\n"
        "2,A,Ana,Bo,-/+\n2,A,Ed,bye,1-0\n2,B,Cy,Di,0-1\n2,A,Ana,Ed,1-0\n"
    )
    assert points(log, season=1, division="A") == {"Ana": 1, "Bo": 0}
    assert points(log, season=2, division="A") == {"Ana": 1, "Bo": 1, "Ed": 1}
    only_a = placings.read(log, where={"division": "A"})
    assert points(only_a, season=2) == {"Ana": 1, "Bo": 1, "Ed": 1}


def test_a_walkover_in_two_sheets_counts_once(read, tmp_path):
    first = "date," + CHESS + "2025-01-06,Ana,Bo,1-0\n2025-01-13,Cy,Ana,+/-\n"
    logs = read(first, "first.csv"), read(first + "2025-01-20,Bo,Cy,1-0\n", "second.csv")
    for source in (tmp_path, logs):
        assert points(placings.read(source)) == {"Ana": 1, "Bo": 1, "Cy": 1}


def test_a_walkover_that_is_listed_from_both_sides_counts_once(read):
    log = read("player,opponent,result\nAna,Bo,1-0\nBo,Ana,0-1\nAna,Cy,-/+\nCy,Ana,+/-\n")
    assert points(log) == {"Ana": 1, "Cy": 1, "Bo": 0}


def test_a_real_knockout_with_a_walkover(shared):
    """Cecchinato did not have to play Pella in Doha in 2019, and lost in the semi-final."""
    log = placings.read(shared("data/formats/atp_matches_2019_head.csv"))
    table = table_of(log, "knockout", event="2019-0451")
    assert table["games"].sum() == 2 * 31 and table["wins"][0] == 5
    assert table.filter(pl.col("team").is_in(["106065", "Marco Cecchinato"]))["wins"].item() == 3


def test_a_site_has_a_week_and_a_player_of_nothing_but_walkovers(read, tmp_path):
    log = read("date," + CHESS + "2025-01-06,Ana,Bo,1-0\n2025-01-13,Cy,Ana,+/-\n")
    [season] = season_tables("chess", log)
    assert [week.matches for week in season.weeks] == [[0], []]
    placings.build_site(log, tmp_path / "site", points="chess")
    assert "Cy" in (tmp_path / "site/seasons/index.html").read_text()


def test_a_league_says_that_it_keeps_none(read, tmp_path, caplog):
    league = placings.League.init(tmp_path / "club.league", "elo")
    league.add(read("date," + CHESS + "2025-01-06,Ana,Bo,1-0\n2025-01-13,Cy,Ana,+/-\n"))
    assert "its tables lack 1 walkover" in caplog.text


@pytest.mark.parametrize(
    ("line", "is_swiss"),
    [("XXR 2\n", True), ("092 Individual: Swiss-System\n", True), ("XXR 3\n", False), ("", False)],
)
def test_a_trf_file_says_whether_it_is_a_swiss(read, line, is_swiss):
    players = ("a", "2 w 1"), ("b", "1 b 0"), ("c", "4 w 1"), ("d", "3 b 0")
    log = read(trf(*players, head="012 Open\n" + line), "open.trf")
    assert ("title" not in table_of(log)) == is_swiss


@pytest.mark.parametrize(("rounds", "is_swiss"), [("R3", True), ("R3,R4,R5", False)])
def test_a_wall_chart_has_too_few_rounds_for_all_to_meet(read, rounds, is_swiss):
    cells = "+W2,+W3", "-B1,+W5", "+W4,-B1", "-B3,=W6", "+W6,-B2", "-B5,=B4"
    blanks = "," * len(rounds.split(","))
    lines = [f"{n},{'abcdef'[n - 1]},{row}{blanks}\n" for n, row in enumerate(cells, 1)]
    log = read(f"No,Name,R1,R2,{rounds}\n" + "".join(lines))
    assert ("title" not in table_of(log)) == is_swiss
