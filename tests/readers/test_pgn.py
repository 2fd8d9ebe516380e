import pytest

import placings
from tests.readers.samples import ids, said, winners


def game(result="1-0", moves="1. e4 e5", ending=None, **tags):
    tags = {"Event": "?", "Date": "2025.01.07", "White": "b", "Black": "a", "Result": result} | tags
    lines = [f'[{tag} "{value}"]' for tag, value in tags.items()]
    return "\n".join(lines) + f"\n\n{moves} {ending or result}\n\n"


def test_results_names_and_the_first_move(read):
    text = game(White=r"Lee, \"Bo\"", WhiteElo=2000) + game("0-1") + game("1/2-1/2") + game("*")
    log = read(text.replace("\n", "\r\n"), "games.pgn")
    assert winners(log) == ['Lee, "Bo"', "a", "draw"] and said(
        log, "1 game with no result", "game 4"
    )
    assert log.table().filter(player="a")["home"].to_list() == [0, 0, 0]
    assert log.teams["home"].sum() == 3 and "event" not in log.matches


def test_comments_hide_nothing_and_add_nothing(read):
    moves = '1. e4 {as in\n[White "x"]\n0-1} (1. d4 (1. c4) d5) $1 e5 ; [Black "y"] {\n'
    assert ids(read("% a remark\n" + game(moves=moves) + game("0-1"))) == ids(
        read(game() + game("0-1"))
    )


def test_stray_text_among_the_tags_does_not_split_a_game(read):
    assert winners(read(game().replace("[White", "stray\n[White"))) == ["b"]


def test_a_rematch_in_another_file_is_told_by_its_moves(save):
    files = [
        save(game(moves=moves), f"{n}.pgn") for n, moves in enumerate(["1. e4", "1.e4!", "1. d4"])
    ]
    assert len(placings.read(files)) == 2


@pytest.mark.parametrize(
    ("tags", "time"),
    [
        ({"EventDate": "2024.12.30"}, "2025-01-07 00:00"),
        ({"UTCDate": "2025.01.06", "UTCTime": "23:30:00"}, "2025-01-06 23:30"),
        ({"Date": "????.??.??", "EventDate": "2024.12.30"}, "2024-12-30 00:00"),
        ({"Date": "1851.06.??"}, "1851-06-01 00:00"),
        ({"Date": "1851.??.??"}, "1851-01-01 00:00"),
    ],
)
def test_dates(read, tags, time):
    log = read(game(**tags))
    assert f"{log.matches['time'][0]:%Y-%m-%d %H:%M}" == time
    assert said(log, "partly unknown") == ("?" in tags.get("Date", ""))


def test_unknown_dates(read):
    assert not read(game(Date="????.??.??")).timed
    log = read(game() + game(Date="????.??.??") + game("0-1"))
    assert winners(log) == ["b", "a"] and said(log, "1 game with no date", "game 2")


def test_a_result_that_is_odd_or_contradicted_is_refused(refusal):
    assert "game 2: the result 'won?'" in refusal(game() + game("won?", ending="*"))
    assert "1-0 in the tag, but 0-1 after the moves" in refusal(game(ending="0-1"))


def test_an_unknown_player_is_anonymous(read):
    assert read(game(White="?")).players["player"].to_list() == ["a", None]


def test_nn_is_nobody(read):
    assert read(game(White="NN", Black="NN")).players["player"].to_list() == [None, None]


def test_games_that_were_not_played(read):
    log = read(game() + game("0-0", "") + game(moves="", Termination="unplayed"))
    assert len(log) == 1 and said(log, "2 walkovers")


def test_a_long_comment_before_the_first_game(read):
    assert winners(read("{" + "words, " * 2000 + "}\n" + game())) == ["b"]
    assert winners(read("{" + "words, " * 20_000 + "}\n" + game(), "long.pgn")) == ["b"]


def test_the_time_tag_orders_games(read):
    assert winners(read(game(Time="18:00:00") + game("0-1", Time="09:30:00"))) == ["a", "b"]


def test_the_time_tag_is_part_of_the_id_in_any_time_zone(read):
    evening = ids(read(game(Time="18:00:00")))
    assert evening == ids(read(game(Time="18:00:00"), timezone="America/Chicago"))
    assert evening == ids(read(game(UTCDate="2025.01.07", UTCTime="18:00:00")))
    assert evening != ids(read(game(Time="09:30:00")))


def test_ids_are_those_that_leagues_hold(read):
    text = game(Event="Open", Round="1") + game(UTCDate="2025.01.08", UTCTime="23:30:00")
    assert ids(read(text)) == ["g32510cdfc68d", "gef6a5eea58f7"]


def test_variants_are_not_pooled_in_silence(read):
    text = game() + game("0-1", Variant="Chess960")
    assert said(read(text), "'Chess960', 'Standard'", "--where Variant=")
    assert winners(read(text, where={"Variant": "standard"})) == ["b"]


def test_check_lists_the_tags_that_it_used(cli, save):
    told = cli("check", save(game(UTCDate="2025.01.08", UTCTime="23:30:00", ECO="C20"))).err
    assert "time = Date + UTCDate + UTCTime" in told and "Not used: ECO." in told


def test_the_side_advantage_can_be_turned_off(read, refusal):
    assert "home" not in read(game(), columns={"home": None}).teams
    assert "does not apply" in refusal(game(), columns={"rank": "Round"})


@pytest.mark.parametrize("tags", [{}, {"Event": None}])
def test_blocks_give_the_same_games(read, monkeypatch, tags):
    games = [game(("1-0", "0-1", "*")[n % 3], White=f"p{n}", Round=n) for n in range(30)]
    text = "".join(games) + game(Late="x")
    text = text.replace('[Event "?"]\n', "") if tags else text
    whole = read(text).table()
    monkeypatch.setattr("placings.readers.sources.BLOCK", 300)
    monkeypatch.setattr("placings.readers.limits.LINE", 500)
    monkeypatch.setattr("placings.readers.limits.DOCUMENT", 1500)
    assert read(text).table().equals(whole) and len(read(text, where={"Late": "x"})) == 1


@pytest.mark.parametrize("result", ["1/2-0", "0-1/2"])
def test_half_a_point_against_none_is_left_out(read, cases, result):
    halved = (cases / "faults/half_zero.pgn").read_text().replace("1/2-0", result)
    for log in read(halved + game("1-0")), read(f"white,black,result\na,b,{result}\na,b,1-0\n"):
        assert len(log) == 1 and said(log, "Left out 1 game scored ½-0")
