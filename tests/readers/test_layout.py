import pytest

import placings
from placings.log.match_log import column_of
from tests.readers.samples import CLEAN, RESULTS, results, said

TEAMS = [[(1, ["ana", "bo"]), (2, ["cy"])]]


def test_a_missing_column_is_named_with_the_cure(refusal):
    message = refusal(CLEAN.replace("rank", "other"))
    assert "results.csv: has no rank column" in message and "--column rank=other" in message


@pytest.mark.parametrize(("role", "header"), [("match", "unheard"), ("player", "Spieler A-Z")])
def test_a_column_that_the_others_leave_no_doubt_of_is_taken(read, role, header):
    log = read(CLEAN.replace(role, header))
    assert results(log) == RESULTS and said(log, "by its contents")


@pytest.mark.parametrize("pair", ["place,position", "rank,placement", "rank,rank"])
def test_two_columns_that_could_be_the_rank(read, refusal, pair):
    text = f"match,player,{pair}\n1,a,1,2\n1,b,2,1\n"
    assert "--column rank=" in refusal(text)
    assert results(read(text, columns={"rank": pair.split(",")[0]})) == [[(1, ["a"]), (2, ["b"])]]


def test_a_column_of_words_is_no_rival_for_the_rank(read):
    log = read("match,player,rank,place\n1,a,Gold,2\n1,b,Silver,1\n")
    assert results(log) == [[(1, ["b"]), (2, ["a"])]]


@pytest.mark.parametrize(
    "text",
    [
        "match,player,result\n1,a,2nd\n1,b,1st\n",
        "match,player,result\n1,a,loss\n1,b,win\n",
        "match,player,place,points\n1,a,Oslo,3\n1,b,Oslo,5\n",
    ],
)
def test_other_columns_that_give_the_order(read, text):
    assert results(read(text)) == [[(1, ["b"]), (2, ["a"])]]


def test_lobbies_that_each_start_at_game_one(read):
    log = read("lobby,game,player,rank\nA,1,a,1\nA,1,b,2\nB,1,c,1\nB,1,d,2\n")
    assert log.matches["match"].to_list() == ["A/1", "B/1"] and said(log, "'lobby + game'")


def test_a_choice_between_two_dates_is_noted(read):
    log = read("Timestamp,Date,Winner,Loser\n2025-01-09 10:00,2025-01-07,a,b\n")
    assert said(log, "'Timestamp' was taken as the time", "--column time=Date")


def test_any_layout_can_be_mapped(read, refusal):
    text = "Liste\nLauf,Tisch,Wer,Wie gut,team\n1,A,a,1,x\n1,A,b,2,x\n1,B,a,2,x\n1,B,b,1,x\n"
    columns = {"match": ["Lauf", "Tisch"], "player": "wer", "rank": "Wie gut", "team": None}
    assert read(text, columns=columns).matches["match"].to_list() == ["1/A", "1/B"]
    assert "Did you mean 'Wie gut'" in refusal(text, columns=columns | {"rank": "Wie gutt"})
    assert "Did you mean 'rank'" in refusal(text, columns={"rnk": "Wer"})


def test_an_id_is_the_player_and_a_name_is_for_display(read):
    log = read("match,Player ID,Player Name,rank\n1,7,Ana,1\n1,8,Bo,2\n2,7,Anna,1\n2,8,,2\n")
    assert log.players.rows() == [("7", "Anna"), ("8", "Bo")]


@pytest.mark.parametrize(
    "text",
    [
        "game,team,Player 1,Player 2,Player 3,place\n1,x,ana,bo,,1\n1,y,,cy,-,2\n",
        "game,player1,player2,rank\n1,bo,ana,1\n1,cy,,2\n",
        "game,name,member_1,member_2,points\n1,x,ana,bo,12\n1,y,cy,,3\n",
        "game,Player,Player,rank\n1,ana,bo,1\n1,cy,,2\n",
        "game,player_a,player_b,rank\n1,ana,bo,1\n1,cy,,2\n",
        'game,players,rank\n1,"ana, bo",1\n1,cy,2\n',
        "game,squad,roster,rank\n1,x,ana & bo,1\n1,y,cy,2\n",
    ],
)
def test_one_row_a_team(read, text):
    assert results(read(text)) == TEAMS


def test_players_in_columns_of_any_name(read):
    text = "game,captain,mate,rank\n1,ana,bo,1\n1,cy,,2\n"
    assert results(read(text, columns={"player": ["captain", "mate"]})) == TEAMS


def test_kills_of_a_team_or_of_each_player(read):
    log = read("game,p1,p2,rank,kills\n1,ana,bo,1,5\n1,cy,,2,1\n")
    assert log.rows["kills"].to_list() == [2.5, 2.5, 1] and said(log, "shared equally")
    log = read("game,p1,p1 kills,p2,p2 kills,rank,kills\n1,bo,4,ana,1,1,5\n1,cy,1,,,2,1\n")
    assert log.rows["kills"].to_list() == [1, 4, 1]


def test_further_columns(read, refusal):
    text = "match,player,rank,MMR,tier\n1,a,1,1500.5,gold\n1,b,2,,iron\n"
    assert read(text).rows.to_dict(as_series=False) == {"MMR": [1500.5, None]}
    assert read(text, keep=["mmr", "tier"]).rows.rows() == [(1500.5, "gold"), (None, "iron")]
    assert "no column 'elo'" in refusal(text, keep=["elo"])


@pytest.mark.parametrize("header", ["status", "winners", "rating", "result", "home_score"])
def test_every_number_with_no_role_is_kept(read, header):
    log = read(f"match,player,rank,{header}\n1,a,1,7\n1,b,2,8\n")
    assert log.rows.to_dict(as_series=False) == {header: [7, 8]}


@pytest.mark.parametrize(
    ("headers", "columns"),
    [
        (["season"], {"season": None}),
        (["weight"], {"weight": None}),
        (["kills"], {"kills": None}),
        (["Position"], {"rank": "rank"}),
        (["P1", "P2"], {"player": "player"}),
    ],
)
def test_a_kept_number_never_passes_for_a_role(read, headers, columns):
    one, two = (",".join([cell] * len(headers)) for cell in "87")
    text = f"match,player,rank,{','.join(headers)}\n1,a,1,{one}\n1,b,2,{two}\n"
    log = read(text, columns=columns)
    assert log.rows.to_dict(as_series=False) == {f"other_{header}": [8, 7] for header in headers}
    assert placings.read(log.table()).table().equals(log.table())


def test_a_kept_number_takes_no_other_columns_name(read):
    text = "match,player,rank,weight,other_weight\n1,a,1,70,1\n1,b,2,80,2\n"
    assert read(text, columns={"weight": None}).rows.rows() == [(70, 1), (80, 2)]


def test_where(read, refusal):
    text = "match,player,rank,size\n1,a,1,1\n1,b,oops,1\n2,a,1,2.0\n2,b,2,2\n3,a,1,4\n3,b,2,4\n"
    assert len(read(text, where={"size": 2})) == 1
    assert len(read(text, where={"Size": [2, "4"]})) == 2
    assert len(read(text, where={"size": [2, 4], "match": 3})) == 1
    assert "'1', '2.0', '2', '4'" in refusal(text, where={"size": 3})
    assert "Did you mean 'size'" in refusal(text, where={"sise": 2})


def test_numbers_are_kept_at_any_size(read, monkeypatch):
    text = "match,player,rank,mmr\n" + "".join(f"{n // 2},p{n},{n + 1},{n}\n" for n in range(400))
    monkeypatch.setattr("placings.readers.sources.BLOCK", 500)
    assert sorted(read(text).rows["mmr"]) == list(range(400))
    assert read(text, keep_numbers=False).rows.columns == []


def test_a_column_with_a_role_can_be_kept_too(read):
    text = "match,team,player,rank,country,Week\n1,x,a,1,EST,w\n1,,b,2,FIN,w\n2,x,a,1,LAT,w\n"
    log = read(text + "2,y,b,2,FIN,w\n", keep=["country", "team", "Week", "event"])
    assert log.rows.to_dict(as_series=False) == {
        "country": ["EST", "FIN", "LAT", "FIN"],
        "team": ["x", None, "x", "y"],
        "Week": ["w"] * 4,
    }
    assert column_of(log, "event").to_list() == ["w"] * 4 and column_of(log, "mode") is None
    assert log.table()["team"].to_list() == ["x", "b", "x", "y"]
