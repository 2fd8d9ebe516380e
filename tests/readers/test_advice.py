"""An option is offered only if the file reads with it; and what may be misread gets a note."""

import io
import pickle
import re
import shlex
import sys
import zipfile

import numpy as np
import polars as pl
import pytest

import placings
from placings.readers import limits
from tests.readers.samples import CLEAN, commands, ids, results, said, winners
from tests.readers.test_matches import games

CURABLE = {
    "date,player,score\n2025-01-07,a,1\n2025-01-07,b,2\n2025-01-08,a,1\n2025-01-08,b,2\n": [
        "--column match=date"
    ],
    "player,rank,kills\na,1,0\nb,2,0\n": ["--event-per-file"],
    "match,player,net won\n1,a,-5\n1,b,5\n": ["--column 'score=net won'"],
    "match,player,laps\n1,a,15\n1,b,25\n": [
        "--column score=laps",
        "--column score=laps --low-wins",
    ],
    "date,winner,loser\n1/2/2025,a,b\n1/3/2025,a,b\n": ["--dates month-first", "--dates day-first"],
    "p1,p2,result\na,b,2\nb,c,1\nc,a,2\na,c,1\nb,a,0\n": [
        "--result 1=win,2=loss,0=draw",
        "--result 2=win,0=loss,1=draw",
    ],
    "home,away,hg,ag,day\na,b,7,9,\n": ["--column score1=hg --column score2=ag"],
    "match,team,player,rank\n1,x,a,1\n1,x,b,2\n1,y,c,3\n": ["--column team="],
    "match,team,player,rank\n1,x,a,1\n1,x,b,2\n1,y,a,3\n": [],
    "match,player,place,position\n1,a,1,2\n1,b,2,1\n": [
        "--column rank=place",
        "--column rank=position",
    ],
    "game,winner,loser\n1,a,b\n1,c,d\n": ["--column match="],
    games("match", (1, "a", "b"), (2, "a", "b"), (3, "a", "a")): ["--skip-bad"],
    games("match", (1, "a", "b"), (2, "a", "a"), (3, "a", "a")): [],
}


@pytest.mark.parametrize("text", CURABLE, ids=range(len(CURABLE)))
def test_just_the_commands_that_work_are_offered(cli, save, text):
    path = save(text, "club's sheet.csv")
    outcome = cli("rate", path, "--system", "elo")
    typed = shlex.join(["placings", "rate", str(path), "--system", "elo"])
    offered = commands(outcome)
    assert outcome.code == 2 and offered == [f"{typed} {cure}" for cure in CURABLE[text]]
    for command in offered:
        assert cli(*shlex.split(command)[1:]).code == 0


def test_a_command_replaces_the_options_that_were_wrong(cli, cases):
    path = cases / "layouts/model_battles.jsonl"
    outcome = cli("check", "--column", "winner=model_a", "--column=loser=model_b", "--", path)
    cure = "--column player1=model_a --column player2=model_b"
    assert commands(outcome) == [f"placings check {cure} -- {shlex.quote(str(path))}"]


def test_in_python_a_file_gets_a_command_and_a_frame_a_call(save):
    text = "match,player,net,mode\n1,a,-5,x\n1,b,5,x\n"
    with pytest.raises(placings.PlacingsError) as caught:
        placings.read(save(text), where={"mode": "x"})
    assert str(caught.value).endswith(
        f"\nplacings check {save(text)} --where mode=x --column score=net"
    )
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    source = pl.read_csv(save(text))
    with pytest.raises(placings.PlacingsError) as caught:
        placings.read(source)
    assert winners(eval(str(caught.value).splitlines()[-1])) == ["b"]


def test_cures_are_tried_on_standard_input_too(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(next(iter(CURABLE)).encode())))
    assert commands(cli("check", "-")) == ["placings check - --column match=date"]


def test_rivals_are_all_listed_with_their_values(refusal):
    message = refusal("match,player,place,position,rank\n1,a,1,2,7\n1,b,2,1,x\n1,c,3,3,8\n")
    assert "'place': '1', '2', '3'" in message and "'rank': '7', 'x', '8'" in message
    assert "--column rank=position" in message and "--column rank=rank" not in message


def test_where_no_option_helps_a_layout_is_shown(cases, read):
    with pytest.raises(placings.PlacingsError) as caught:
        placings.read(cases / "faults/poker_ledger_rebuys.csv")
    example = "\n".join(re.findall(r"^  (.*)", str(caught.value), re.MULTILINE))
    assert "--" not in str(caught.value).replace(str(cases), "") and len(read(example)) == 1


def test_skipping_most_of_a_file_is_loud(read):
    text = games("match", (1, "a", "b"), (2, "a", "a"), (3, "a", "a"))
    assert said(read(text, skip_bad=True), "MOST OF THE LOG", "2 of 3 matches")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("team_typo", ["'red.' and 'red'", "row 6"]),
        ("weight_class", ["--column weight="]),
        ("low_score_wins", ["score runs against the rank"]),
    ],
)
def test_likely_misreadings_get_a_note(cases, name, words):
    assert said(placings.read(cases / f"faults/{name}.csv"), *words)


def test_strokes_beside_a_rank_do_not_count_against_the_winners(cases, tmp_path, caplog):
    path = cases / "faults/low_score_wins.csv"
    sheet = pl.read_csv(path)
    assert placings.read(path).table().equals(placings.read(sheet.drop("score")).table())
    assert "score" in placings.read(path, keep=["score"]).rows
    named = placings.read(path, columns={"score": "score"})
    assert "score" in placings.read(named, where={"match": "1"}).rows

    # A league that has such scores knows its sheet again, and says how to be rid of them.
    league = placings.League.init(tmp_path / "golf.league", "elo")
    league.add(named)
    assert league.add(path).is_empty() and "--column score= --replace" in caplog.text
    league.add(placings.read(path, columns={"score": None}), replace=True)
    assert "score" not in league.export()


def test_a_match_that_runs_past_midnight(cases, read):
    log = placings.read(cases / "faults/midnight.csv")
    assert [len(match) for match in results(log)] == [4, 2] and ids(log) == ["1", "2"]
    two = games("game,time", ("1,2025-01-06 23:30", "a", "b"), ("1,2025-01-07 00:30", "c", "d"))
    assert len(read(two)) == 2
    scores = (cases / "faults/midnight.csv").read_text().replace("rank", "score")
    assert len(read(scores)) == 2


def test_a_merged_cell_of_kills_is_shared(read):
    log = read("match,team,player,rank,kills\n1,x,a,1,6\n,,b,,\n,y,c,2,1\n,,d,,\n")
    assert log.rows["kills"].to_list() == [3, 3, 0.5, 0.5] and said(log, "shared equally")


def test_a_time_of_day_in_an_ods_file(read):
    def cell(kind, value):
        return f'<table:table-cell office:value-type="{kind}" office:{kind}-value="{value}"/>'

    rows = [[cell("string", name) for name in ("Date", "Time", "Winner", "Loser")]]
    rows += [
        [
            cell("date", "2025-01-07"),
            cell("time", "PT18H30M00S"),
            *(cell("string", n) for n in "ab"),
        ]
    ]
    body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<d><table:table table:name="a">{body}</table:table></d>')
    assert f"{read(file.getvalue(), 'a.ods').matches['time'][0]:%F %R}" == "2025-01-07 18:30"


def test_a_document_past_the_limit_is_refused_unread(refusal, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT", 10)
    monkeypatch.setattr("placings.readers.sources.Source.blocks", None)
    assert "past the limit" in refusal('[{"match": 1, "player": "a"}]')


def test_columns_are_obeyed_on_a_log(read):
    log = read(CLEAN)
    assert placings.read(log, columns={"team": None}).teams.height == 7
    assert placings.read(log, columns={"score": "kills", "kills": None}).rows.columns[-1] == "score"
    with pytest.raises(placings.PlacingsError, match="winner= does not apply"):
        placings.read(log, columns={"winner": "player"})


def test_an_option_given_twice(cli, save):
    outcome = cli("check", save(CLEAN), "--sheet", "a", "--sheet=b")
    assert outcome.code == 2 and "--sheet is given twice" in outcome.err
    assert "only the last" in cli("check", save(CLEAN), "--format", "csv", "--format", "json").err


def test_check_shows_the_first_match(cli, save):
    told = cli("check", save(CLEAN)).err
    assert "'1', 31 January 2025:\n  1. 'René' + 'ana' (kills 0 + 3, damage 1200 + 250.5)" in told


def test_check_points_to_columns_that_could_serve(cli, save):
    chance = np.random.default_rng(0)
    match, seat = np.divmod(np.arange(1200), 6)
    player = (seat * 5 + chance.integers(0, 30, 200)[match]) % 30
    frame = pl.DataFrame(
        {
            "match": match,
            "player": player,
            "rank": seat + 1,
            "terrain": np.array(["ice", "sand"])[match % 2],
            "outfit": np.array(["owls", "foxes", "crabs"])[player % 3],
            "falls": chance.poisson(1 + seat),
            "minutes": chance.integers(1, 20, 1200),
            "left": chance.random(1200) < 0.05,
            "bot_level": np.where(player < 5, "easy", ""),
            "noise": chance.random(1200),
            "mmr": 2000 - 50 * seat + chance.integers(0, 200, 1200),
            "server_id": np.array(["a", "b"])[match % 2],
        }
    )
    assert re.findall(r"royale:(\S+)", cli("check", save(frame.write_csv())).err) == [
        *("context=terrain", "group=outfit", "played=minutes", "quit=left", "bots=bot_level"),
        "stats=falls",
    ]


@pytest.mark.parametrize("slip", ["ana.", "ａｎａ"])
def test_a_name_with_a_slip_gets_a_note(read, slip):
    assert said(read(CLEAN.replace("ana", slip, 1)), "different players", repr(slip))


def test_a_stray_zero_byte_is_no_utf_16(refusal):
    assert "is not text" in refusal(CLEAN.replace("ana", "an\0a", 1))
