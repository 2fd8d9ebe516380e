"""A game that was entered at the site, and is in a sheet too, counts once."""

import secrets
import shlex

import polars as pl
import pytest

from placings import League
from placings.league.running import RunningLeague

DAY = "2025-03-14"
PLAIN = "date,winner,loser\n"
SCORED = "date,player1,player2,score1,score2\n"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def enter(league, winner, loser, time=f"{DAY}T19:30:00Z", scores=(None, None)):
    """As the site's form does. Returns the id."""
    sides = zip((1, 2), (winner, loser), scores, strict=True)
    teams = [{"rank": rank, "players": name.split(), "score": own} for rank, name, own in sides]
    record = {"match": f"e{secrets.token_hex(6)}", "time": time, "teams": teams}
    with RunningLeague(league.path) as running:
        (outcome,) = running.post([record], {"by": None, "at": time})
    assert outcome.status == "stored"
    return outcome.match


@pytest.fixture
def add(cli, tmp_path):
    def run(league, text, *options):
        (tmp_path / "sheet.csv").write_text(text)
        address = getattr(league.path, "whole", league.path)  # a URL with its password
        return cli("league", "add", str(address), "sheet.csv", *options)

    return run


def games(league):
    """Each game as `winner>loser`, sorted."""
    matches = league.export().sort("rank", "player").partition_by("match")
    return sorted(">".join(match["player"]) for match in matches)


def test_rows_and_entries_pair_one_for_one_however_often_the_sheet_comes(league, add):
    enter(league, "ana", "bo")
    sheet = PLAIN + f"{DAY},cy,di\n{DAY},ana,bo\n{DAY},ana,bo\n"
    said = add(league, sheet).err
    assert "Added 2 matches; 1 already" in said and f"'ana' against 'bo' on {DAY}" in said
    assert "Added 0 matches; 3 already" in add(league, sheet).err
    assert games(league) == ["ana>bo", "ana>bo", "cy>di"]

    enter(league, "di", "cy", f"{DAY}T21:00:00Z")
    assert add(league, sheet + f"{DAY},di,cy\n{DAY},bo,ana\n2025-03-15,ana,bo\n").code == 0
    assert games(league) == ["ana>bo"] * 3 + ["bo>ana", "cy>di", "di>cy"]


def test_a_short_sheet_with_an_entered_game_in_its_middle_can_be_added_again(file_league, add):
    enter(file_league, "ana", "bo")
    for _ in range(2):
        assert add(file_league, PLAIN + f"{DAY},cy,di\n{DAY},ana,bo\n{DAY},bo,di\n").code == 0
    assert games(file_league) == ["ana>bo", "bo>di", "cy>di"]


@pytest.mark.parametrize(
    ("sheet", "options"),
    [
        (f"game,date,winner,loser\n1,{DAY},ana,bo\n", []),
        (PLAIN + f"{DAY} 12:15,ana,bo\n", []),
        (PLAIN + f"{DAY} 20:00,ana,bo\n", []),
        ("winner,loser\nana,bo\n", ["--date", DAY]),
        (f"event,date,winner,loser\ncup,{DAY},ana,bo\n", []),
        (SCORED + f"{DAY},bo,ana,7,11\n", []),
        (f"date,black,white,result\n{DAY},bo,ana,W+R\n", []),
    ],
)
@pytest.mark.parametrize("system", ["royale", "elo"])
def test_any_kind_of_sheet_knows_an_entered_game(system, sheet, options, add):
    league = League.init("a.league", system)
    enter(league, "ana", "bo", scores=(11, 7))
    assert add(league, sheet, *options).code == 0
    assert games(league) == ["ana>bo"]


def test_the_day_is_the_leagues_and_the_players_are_as_they_are_called_now(add):
    league = League.init("a.league", timezone="America/Chicago")
    enter(league, "ana al", "bo cy", "2025-03-15T03:30:00Z")
    league.merge("al", "alf")
    sheet = "date,winner 1,winner 2,loser 1,loser 2\n{},alf,ana,cy,bo\n"
    assert "Added 0 matches" in add(league, sheet.format(DAY)).err
    assert "Added 1 match" in add(league, sheet.format("2025-03-15")).err


def test_an_entry_is_found_behind_many_later_matches(file_league, add, monkeypatch):
    monkeypatch.setattr("placings.league.sheets.addition.RECENT", 2)
    enter(file_league, "ana", "bo")
    add(file_league, PLAIN + "2025-04-01,cy,di\n2025-04-02,di,cy\n")
    assert "Added 0 matches" in add(file_league, PLAIN + f"{DAY},ana,bo\n").err


@pytest.mark.parametrize(
    ("entered_at", "row", "told"),
    [
        (f"{DAY}T19:30:00Z", f"{DAY},ana,bo,11,9", "score of bo 7 → 9"),
        (f"{DAY}T12:00:00Z", f"{DAY} 19:00,ana,bo,11,7", "T19:00"),
        ("2025-03-15T00:20:00Z", f"{DAY},ana,bo,11,7", "2025-03-15T00:20"),
        (f"{DAY}T19:30:00Z", f"{DAY},Ana,bo,11,7", "Ana in"),
    ],
)
def test_a_game_in_doubt_is_asked_about_and_each_answer_works(entered_at, row, told, add, cli):
    league = League.init("a.league", "elo")
    enter(league, "cy", "di")
    enter(league, "ana", "bo", entered_at, scores=(11, 7))
    before = league.path.read_bytes()
    sheet = SCORED + f"{DAY},cy,di,11,3\n{row}\n"
    asked = add(league, sheet)
    assert asked.code == 2 and told in asked.err and league.path.read_bytes() == before
    totals = []
    for command in (line for line in asked.err.splitlines() if line.startswith("placings ")):
        league.path.write_bytes(before)
        assert cli(*shlex.split(command)[1:]).code == 0
        answered = len(games(league))
        # Only a game that differs from its entry, and was not stored, is asked about again.
        totals.append((answered, add(league, sheet).code, len(games(league))))
    assert totals == [(2, 2, 2), (2, 0, 2), (3, 0, 3)]


def test_replace_stores_what_only_the_sheet_tells(file_league, add):
    enter(file_league, "ana", "bo")
    sheet = SCORED + f"{DAY},ana,bo,11,7\n"
    assert "--replace stores" in add(file_league, sheet).err
    add(file_league, sheet, "--replace")
    assert file_league.export().select("player", "score").rows() == [("ana", 11), ("bo", 7)]
    assert "Added 0 matches" in add(file_league, sheet).err


def test_a_rematch_on_its_own_can_be_added(file_league, add):
    enter(file_league, "ana", "bo")
    add(file_league, PLAIN + f"{DAY},ana,bo\n", "--allow", "repeats")
    assert games(file_league) == ["ana>bo", "ana>bo"]


def test_a_void_entry_stays_void_unless_it_was_a_second_entry_of_one_game(file_league, add):
    enter(file_league, "ana", "bo")
    file_league.void(enter(file_league, "ana", "bo"), enter(file_league, "cy", "di"))
    said = add(file_league, PLAIN + f"{DAY},ana,bo\n{DAY},ana,bo\n{DAY},cy,di\n").err
    assert "Still void" in said and games(file_league) == ["ana>bo", "ana>bo"]


def test_a_leagues_export_adds_nothing_to_it(file_league):
    enter(file_league, "ana", "bo")
    enter(file_league, "ana", "bo", f"{DAY}T20:00:00Z")
    assert file_league.add(file_league.export()).is_empty()
    assert file_league.export().filter(pl.col("rank") == 1).height == 2


def test_a_sheets_dates_stay_dates_in_a_new_zone_beside_entered_games(league, add):
    text = f"{PLAIN}2025-03-10,ana,bo\n2025-03-11,cy,di\n"
    add(league, text)
    enter(league, "ed", "fay")
    league.set(timezone="America/Chicago")
    times = league.export()["time"].unique().sort().dt.convert_time_zone("America/Chicago")
    assert times.dt.strftime("%d %H:%M").to_list() == ["10 00:00", "11 00:00", "14 14:30"]
    assert add(league, text).code == 0
    assert games(league) == ["ana>bo", "cy>di", "ed>fay"]
