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


def test_unknown_dates(read, refusal):
    assert not read(game(Date="????.??.??")).timed
    assert "game 2: has no Date" in refusal(game() + game(Date="????.??.??"))


def test_a_result_that_is_odd_or_contradicted_is_refused(refusal):
    assert "game 2: the result 'won?'" in refusal(game() + game("won?", ending="*"))
    assert "1-0 in the tag, but 0-1 after the moves" in refusal(game(ending="0-1"))


def test_an_unknown_player_is_anonymous(read):
    assert read(game(White="?")).players["player"].to_list() == ["a", None]
