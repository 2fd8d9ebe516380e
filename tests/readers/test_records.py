"""SGF, TRF and zstd, and the formats that are refused by name."""

import sys
from importlib import import_module

import pytest

import placings
from tests.readers.samples import CLEAN, RESULTS, results, said, winners
from tests.readers.test_pgn import game

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def sgf(moves=";B[pd];W[dp]", **properties):
    properties = {"PB": "b", "PW": "w", "DT": "2025-03-14", "RE": "B+R"} | properties
    return f"(;FF[4]{''.join(f'{k}[{v}]' for k, v in properties.items())}{moves})\n"


def trf(*players, head="012 Open\n042 2025/03/14\n"):
    """Each player is a name and their rounds, such as `2 w 1`."""
    lines = (
        f"001 {number:4}      {name:33} 1500 EST {'':11} {'':10}  0.0 {number:4}"
        + "".join(f"  {cell:>8}" for cell in rounds)
        for number, (name, *rounds) in enumerate(players, 1)
    )
    return head + "\n".join(lines) + "\n"


DUEL = (("Õun, Ana", "2 w 1", "2 b ="), ("bo", "1 b 0", "1 w ="))


def test_a_collection_of_go_games(read):
    outcomes = ["W+3.5", "B+", "0", "Jigo", "Void", "?", "B+F", "White wins by time"]
    log = read("".join(sgf(RE=result) for result in outcomes))
    assert winners(log) == ["w", "b", "draw", "draw", "w"]
    assert said(log, "2 games with no result") and said(log, "1 walkover")
    assert set(log.table().filter(home=1)["player"]) == {"b"}


def test_a_result_may_name_the_loser(cases):
    log = placings.read(cases / "faults/loser_named.sgf")
    assert winners(log) == ["w1", "b2", "w3", "b4", "w5", "w6"]


def test_results_in_words(read):
    for_black = (
        "B|Black by resignation|B 3.5|Black + R|黒番中押し勝ち|黑超时胜|흑 불계승|백 시간패|黒3目半"
    )
    for_black += "|White resigned|W loses|Black wins, White resigned|White lost to Black|白投了"
    outcomes = for_black.split("|")
    assert winners(read("".join(sgf(RE=result) for result in outcomes))) == ["b"] * len(outcomes)


@pytest.mark.parametrize("result", ["B Resign", "White ran out of time", "Black won, White won"])
def test_a_result_that_names_no_sure_winner_is_refused(refusal, result):
    assert f"the result '{result}' is not known" in refusal(sgf(RE=result))


def test_games_that_were_merged_into_one_tree(cases, read):
    assert winners(placings.read(cases / "faults/merged_tree.sgf")) == ["ann", "dan", "fay"]
    simultaneous = "(;PW[w]DT[2025-03-14](;PB[a]RE[B+R](;B[aa])(;B[bb]))(;B[cc])(;PB[b]RE[W+R]))"
    assert winners(read(simultaneous)) == ["a", "w"]


def test_other_games_are_told_from_go(cases, save):
    path = cases / "faults/two_games.sgf"
    assert said(placings.read(path), "'backgammon', 'go-19'", "--where variant=")
    assert winners(placings.read(path, where={"variant": "go-19"})) == ["a"]
    files = [save(sgf(GM=number), f"{number}.sgf") for number in (1, 4)]
    assert said(placings.read(files), "'go-19', 'gomoku'")


def test_each_game_of_a_collection_has_its_own_encoding(read):
    encodings = ["UTF-8", "gb2312", "Shift_JIS", "Shift_JIS", "UTF-8", "Big5"]
    games = [sgf(PB="表山", PW="山(本)", CA=encoding).encode(encoding) for encoding in encodings]
    assert results(read(b"".join(games))) == [[(1, ["表山"]), (2, ["山(本)"])]] * len(games)


def test_comments_and_variations_hide_nothing(read):
    moves = r";B[pd]C[see (;PB[x\] and :) ](;W[dp])(;W[dd]RE[W+R]PW[y])"
    log = read("From a mail [Go]\n" + sgf(moves, PB=r"Lee \] Bo"), "game.sgf")
    assert results(log) == [[(1, ["Lee ] Bo"]), (2, ["w"])]]


@pytest.mark.parametrize(
    ("written", "day"),
    [("1996-05-06,07", "1996-05-06"), ("1996-05", "1996-05-01"), ("1996年5月6日", "1996-05-06")],
)
def test_go_dates(read, written, day):
    assert str(read(sgf(DT=written)).dates()[0]) == day


@pytest.mark.parametrize("encoding", ["gb2312", "Shift_JIS", "UTF-8"])
def test_a_declared_encoding(read, encoding):
    assert winners(read(sgf(CA=encoding, PB="表山").encode(encoding))) == ["表山"]


def test_a_folder_of_go_games(save, tmp_path):
    games = [sgf(), sgf(), sgf(";B[aa]"), sgf(DT=""), sgf(HA=4, RE="W+R"), sgf(SZ=9, RE="")]
    for number, text in enumerate(games):
        save(text, f"{number}.sgf")
    log = placings.read(tmp_path)
    assert winners(log) == ["b", "b", "w"] and said(log, "1 game with no date", "3.sgf")
    assert len(placings.read(tmp_path, where={"handicap": 0})) == 2


def test_a_go_game_that_is_cut_short(refusal):
    assert "game 2: is cut short" in refusal(sgf() + sgf()[:30])


def test_trf_rounds_that_are_no_games(read):
    log = read(
        trf(
            ("a", "2 w 1", "3 b +", "0000 - H", "2 w W"),
            ("b", "1 b 0", "- U", "3 w =", "1 b L"),
            ("c", "", "1 w -", "2 b ="),
        )
    )
    assert winners(log) == ["a", "draw"] and said(log, "6 byes and forfeits")
    assert log.table().filter(home=1)["player"].to_list() == ["a", "b"]


@pytest.mark.parametrize(
    ("head", "days"),
    [
        ("042 24/09/2010\n052 02/10/2010\n", ["2010-10-02"] * 2),
        ("042 Sep 24, 2010\n", ["2010-09-24"] * 2),
        (f"042 2010/09/24\n{'132':89}  10/09/24  10/09/25\n", ["2010-09-24", "2010-09-25"]),
        (f"042 2025/03/10\n{'132':89}  03/10/25  03/11/25\n", ["2025-03-10", "2025-03-11"]),
        (f"042 2025/03/10\n{'132':89}  10.03.25  10.09.25\n", ["2025-03-10", "2025-09-10"]),
        (f"012 Open\n{'132':89}  10/03/25  11/03/25\n", ["2025-03-10", "2025-03-11"]),
        ("012 Open\n", ["None"] * 2),
    ],
)
def test_trf_dates(read, head, days):
    assert [*map(str, read(trf(*DUEL, head=head)).dates())] == days


def test_round_dates_agree_with_the_events(cases):
    log = placings.read(cases / "faults/round_dates.trf")
    assert [*map(str, log.dates())] == ["2025-03-10", "2025-03-11"]


def test_round_dates_that_cannot_be_the_events_are_not_used(read):
    log = read(trf(*DUEL, head=f"052 2025/03/14\n{'132':89}  10/09/11  10/09/12\n"))
    assert [*map(str, log.dates())] == ["2025-03-14"] * 2 and said(log, "far from the event's")


def test_half_a_point_against_none_is_left_out_of_trf(cases):
    log = placings.read(cases / "faults/half_zero.trf")
    assert winners(log) == ["A"] and said(log, "Left out 1 game scored ½-0", "line 6")


def test_trf_names_padded_by_bytes(read):
    assert winners(read(trf(*DUEL).replace("Ana ", "Ana"))) == ["Õun, Ana", "draw"]


def test_bad_trf(refusal):
    assert "line 4: is not a player's line" in refusal(trf(*DUEL).replace("1 b 0", "1 black"))
    assert "line 3: round 1: has '2w1', but number 2 has '1b1'" in refusal(
        trf(*DUEL).replace("1 b 0", "1 b 1")
    )
    assert "no games" in refusal(trf(("a",), ("b",)))


def test_zstd(read, refusal):
    assert results(read(zstd.compress(CLEAN.encode()))) == RESULTS
    skippable = b"\x50\x2a\x4d\x18\x04\0\0\0abcd"
    frames = [skippable + zstd.compress(game(result).encode()) for result in ("1-0", "0-1")]
    assert winners(read(b"".join(frames), "month.pgn.zst")) == ["b", "a"]
    assert "cut short" in refusal(zstd.compress(CLEAN.encode())[:-5])


@pytest.mark.parametrize(
    ("content", "name", "kind"),
    [
        (b"%PDF-1.7", "a", "a PDF"),
        (b"<!DOCTYPE html><table>", "a.xls", "a web page"),
        (b"\0\1", "a.cbv", "a chess database"),
        (b"7z\xbc\xaf", "a", "an archive"),
    ],
)
def test_a_format_that_cannot_be_read_is_named(refusal, content, name, kind):
    assert f"is {kind}" in refusal(content, name)
