import bz2
import gzip
import lzma
import unicodedata

import pytest

import placings
from placings.readers import limits, sources
from tests.readers.samples import CLEAN, RESULTS, results, said

HEADER, *ROWS = CLEAN.splitlines()
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SPELLINGS = {
    "semicolons and decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands spaces": GERMAN.replace("1200", "1\u202f200"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": 'Spring league; "week 5, final\n\nEvent,Date\n' + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "fence": f"```csv\n{CLEAN}```\n",
    "blank rows": CLEAN.replace("\n2,", "\n\n  \n,,,,,,\n2,") + ",,,\n\n",
    "blank columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "a separator after each row": "\n".join([HEADER, *(row + "," for row in ROWS)]),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\xa0\n"),
    "quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "usual names": CLEAN.replace(HEADER, "Game,DATE,Squad,Player Name,Placement,Elims,Dmg (total)"),
    "header again": CLEAN.replace("\n2,", f"\n{HEADER}\n2,", 1),
    "totals": CLEAN + "Total,,,,,7,1639.75\n",
    "units": CLEAN.replace("\n", "\n,,,,-,n,hp\n", 1),
    "lines not filled in": CLEAN + "2,2025-02-03,grey,,,,\nExported on Monday\n",
    "ids as floats": CLEAN.replace("\n1,", "\n1.0,").replace("\n2,", "\n2.0,"),
    "stray quotes": "\n".join([HEADER + ",height", *(row + ",5'11\"" for row in ROWS)]),
    "line breaks in a cell": "\n".join([HEADER + ",memo", *(row + ',"a\nb"' for row in ROWS)]),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "merged cells": f"""{HEADER}
1,2025-01-31,red,ana,1,3,250.5
,,,René,,0,1200
,,blue,007,2,1,80
,,,7,,1,0
2,2025-02-03,red,ana,2,0,10
,,blue,007,1,2,99.25
,,green,NA,2,0,0""",
}


def test_the_clean_file(read):
    log = read(CLEAN)
    assert results(log) == RESULTS
    assert log.table().filter(player="ana")["damage"].to_list() == [250.5, 10]
    assert log.notes == ()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_ordinary_file_gives_the_same_log(read, spelling):
    assert read(SPELLINGS[spelling]).table().equals(read(CLEAN).table())


@pytest.mark.parametrize("block", [150, 211, 307])
@pytest.mark.parametrize("spelling", ["CRLF", "CR", "UTF-16", "line breaks in a cell", "gzip"])
def test_blocks_may_be_cut_anywhere(read, monkeypatch, spelling, block):
    expected = read(CLEAN).table()
    monkeypatch.setattr(sources, "BLOCK", block)
    assert read(SPELLINGS[spelling]).table().equals(expected)


def test_a_row_with_too_many_cells_is_not_cut_short(refusal):
    message = refusal("Title\nmatch,rank,player,memo\n1,1,ana,x\n\n1,2,Lee, Bo,x\n")
    assert "results.csv, row 5: has more cells" in message


@pytest.mark.parametrize("second", ["", '"'])
def test_an_open_quote_does_not_swallow_rows(refusal, second):
    text = f'match,player,rank,memo\n1,a,1,\n1,b,2,"oh\n2,a,1,\n2,b,2,{second}no\n'
    assert "row 3: a quote is opened" in refusal(text)


@pytest.mark.parametrize("name", ["★ana★", "×͜×", "꧁ed꧂", "†ÿ†", "李", "Пётр"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-32"])
def test_decorated_names_do_not_pass_for_another_encoding(read, name, encoding):
    log = read(f"player,match,rank\n{name},1,1\nbo,1,2\n".encode(encoding))
    assert name in log.players["player"]


@pytest.mark.parametrize("end", ["\n", "x\n"])  # an even length could be UTF-16
@pytest.mark.parametrize(
    ("name", "encoding"),
    [("×͜×", "utf-8"), ("€uro", "utf-8"), ("Müller", "cp1252"), ("★ana★", "utf-16-be")],
)
def test_one_short_line_shows_its_encoding(read, name, encoding, end):
    columns = {"winner": "1", "loser": "2"}
    log = read(f"{name},bo{end}".encode(encoding), header=False, columns=columns)
    assert name in log.players["player"]


@pytest.mark.parametrize("block", range(30, 40))
def test_a_block_may_end_inside_the_first_accent(read, monkeypatch, block):
    monkeypatch.setattr(sources, "BLOCK", block)
    log = read(gzip.compress("winner,loser\nana,bo\nana,bo\nana,René\nbo,ana\n".encode()))
    assert "René" in log.players["player"] and not said(log, "Windows-1252")


def test_wide_text_that_cannot_be_told_is_refused_with_a_cure_that_works(read, refusal):
    data = f"{'李' * 200},bo\n".encode("utf-16-le")
    layout = {"header": False, "columns": {"winner": "1", "loser": "2"}}
    assert "--encoding" in refusal(data, **layout)
    assert "李" * 200 in read(data, encoding="utf-16-le", **layout).players["player"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_be_the_last_letter(read, encoding):
    assert "René" in read("winner,loser\nbo,René".encode(encoding)).players["player"]


@pytest.mark.parametrize("shift", range(4))
def test_a_long_run_of_emoji_is_utf_8_wherever_it_is_cut(read, shift):
    name = "é" + "a" * shift + "😀" * 100
    assert name in read(f"winner,loser\n{name},bo\n".encode()).players["player"]


MARKED, UNMARKED = ["utf-16", "utf-32"], ["utf-16-le", "utf-16-be"]
WIDE = MARKED + UNMARKED
KANJI = "winner,loser,memo\n" + f"井山,芝野,{'黒番の中押し勝ち。' * 20}\n" * 20
EMOJI = "😀😊" * 100


def with_emoji(shift):
    return "winner,loser\n" + "a" * shift + f"{EMOJI},bo\n" * 100


@pytest.mark.parametrize("encoding", MARKED)
@pytest.mark.parametrize("shift", range(4))
def test_a_long_file_may_have_an_emoji_anywhere(read, encoding, shift):
    assert EMOJI in read(with_emoji(shift).encode(encoding)).players["player"]


@pytest.mark.parametrize("encoding", MARKED)
def test_wide_text_with_a_mark_needs_few_latin_letters(read, encoding):
    assert {*read(KANJI.encode(encoding)).players["player"]} == {"井山", "芝野"}


@pytest.mark.parametrize("encoding", UNMARKED)
@pytest.mark.parametrize(
    ("text", "name"),
    [(KANJI, "井山"), *((with_emoji(shift), EMOJI) for shift in range(4))],
    ids=range(5),
)
def test_wide_text_with_no_mark_and_few_latin_letters_needs_its_name(
    read, refusal, encoding, text, name
):
    assert "--encoding" in refusal(text.encode(encoding))
    assert name in read(text.encode(encoding), encoding=encoding).players["player"]


def test_a_named_encoding_is_never_overruled(refusal):
    assert "--encoding" in refusal(CLEAN.encode("utf-16"), encoding="cp1251")


@pytest.mark.parametrize("block", [100_000, sources.BLOCK])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(read, monkeypatch, encoding, block):
    monkeypatch.setattr(sources, "BLOCK", block)
    log = read(("winner,loser\n" + "ana,bo\n" * 100_000 + "René,bo\n").encode(encoding))
    assert "René" in log.players["player"] and said(log, "Windows-1252") == (encoding == "cp1252")


@pytest.mark.parametrize("encoding", WIDE)
def test_a_decorated_title_does_not_turn_the_byte_order(read, encoding):
    assert results(read(f"★彡bo彡★ ꧁༒K༒꧂\n{CLEAN}".encode(encoding))) == RESULTS


@pytest.mark.parametrize("block", [50, 1 << 20])
def test_a_file_has_one_encoding_wherever_that_shows(read, monkeypatch, block):
    monkeypatch.setattr(sources, "BLOCK", block)
    text = "match,player,rank\n" + "".join(f"1,player {n},1\n" for n in range(9)) + "1,Пётр,2\n"
    log = read(text.encode("cp1251"))
    assert "Пётр".encode("cp1251").decode("cp1252") in log.players["player"]
    assert said(log, "Windows-1252", "--encoding")


def test_another_encoding_can_be_named(read):
    text = "match,player,rank\n1,Иван,1\n1,bo,2\n".encode("cp1251")
    assert said(read(text), "Windows-1252", "--encoding")
    assert "Иван" in read(text, encoding="cp1251").players["player"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        ("\ufeff \r\n", "is empty"),
        (HEADER, "no results"),
        (HEADER + "\n,,\n", "no results"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (gzip.compress(CLEAN.encode())[:-20], "cut short"),
        (b"PAR1 and no more", "Parquet"),
        (b"PK\x03\x04 and no more", "workbook"),
        ("x" * (limits.LINE + 1), "limit"),
        (CLEAN.replace("ana", "a" * (limits.FIELD + 1)), "limit of 1,000 characters"),
    ],
    ids=range(10),
)
def test_a_file_with_no_results_is_refused_by_name(refusal, content, words):
    message = refusal(content)
    assert "results.csv" in message and words in message


def test_unpacking_stops_at_the_limit(refusal, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED", 10_000)
    assert "unpacks to over" in refusal(gzip.compress(CLEAN.encode() + b"\n" * 10**6))


def test_a_missing_file_suggests_a_near_one(save):
    with pytest.raises(placings.PlacingsError, match=r"no such file.*'results\.csv'"):
        placings.read(save(CLEAN).with_name("result.csv"))
