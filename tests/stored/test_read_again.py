"""What earlier releases stored from a file is known when today's readers read that file again.

Each file's name begins with its format version. None may ever be made again.
"""

import shutil
from pathlib import Path

import polars as pl
import pytest

import placings
from tests.league.sheets import unchanged

HERE = Path(__file__).parent
PGN = HERE.parent / "league/club.pgn"


def league_of(name, tmp_path):
    return placings.League(shutil.copy(HERE / f"{name}.league", tmp_path))


def test_a_rif_tournament_that_went_by_its_number(tmp_path):
    league = league_of("1_rif", tmp_path)
    assert league.export()["event"].to_list() == ["7"] * 4
    with unchanged(league):
        league.add(HERE / "cup.rif")
    league.add(HERE / "cup.rif", replace=True)
    assert league.export()["event"].to_list() == ["Cup"] * 4


def test_a_season_and_a_penalty_that_were_columns_of_numbers(tmp_path):
    league = league_of("1_season", tmp_path)
    first = {"event": "Week 1", "match": 1, "player": ["ana", "bo"], "rank": [1, 2]}
    with unchanged(league):
        league.add(pl.DataFrame(first | {"season": 1, "penalty": [0, -2]}))
    league.add(pl.DataFrame(first | {"season": 2, "penalty": [1, 0]}))
    log = placings.read(league.path)
    assert log.matches["season"].to_list() == ["1", "2"]
    assert log.teams["penalty"].to_list() == [0, 2, 1, 0]


def test_pgn_games_whose_ids_were_made_without_the_time_of_day(tmp_path):
    league, log = league_of("2_pgn", tmp_path), placings.read(PGN)
    assert set(league.export()["match"]) != set(log.matches["match"])
    with unchanged(league):
        league.add(log)
        league.add(log, replace=True)
    ratings = placings.load(HERE / "2_pgn.ratings")
    assert ratings.update(log).table().equals(ratings.table())


def test_live_ratings_with_ids_and_with_names_that_were_kept_untidy():
    """Elo with k=32: "Ana L", with a no-break space, beat bo in eu-1, and "Cy  M" beat "Cy M"."""
    live = placings.load(HERE / "2_live.ratings").live()
    assert dict(live.table()["player", "rating"].rows()) == {
        "Ana L": 1516,
        "bo": 1484,
        "Cy  M": 1516,
        "Cy M": 1484,
    }
    assert live.add(["Ana\xa0L", "bo"], [1, 2], match="eu-1") == {"Ana L": 0, "bo": 0}
    assert live.rating("Ana\xa0L") == (pytest.approx(1516), None)


def test_a_sheet_that_was_stored_with_one_date_for_all_is_known_when_it_has_its_own(tmp_path):
    """Earlier releases did not record which dates were given by `--date`."""
    league = league_of("2_go", tmp_path)
    games = placings.read(HERE / "go_games.csv").table()
    redated = games.with_columns(pl.col("time").dt.offset_by("-3d"))
    with unchanged(league, "may have been added with --date"):
        league.add(redated)


GO_FILES = [HERE / name for name in ("go.sgf", "go_games.csv", "go_players.csv")]


def test_go_games_that_were_stored_without_their_handicaps(tmp_path, caplog):
    """The last file's `handicap` and `komi` were stored as further columns of numbers."""
    league = league_of("2_go", tmp_path)
    for log in placings.read(league.path), placings.read(league.export()):
        assert len(log) == 4 and "komi" not in log.teams
        assert log.rows["handicap"].drop_nulls().to_list() == [4, 4]
    for file in GO_FILES:
        caplog.clear()
        with unchanged(league):
            league.add(file)
        assert "without the handicap and komi" in caplog.text and "--replace" in caplog.text
        league.add(file, replace=True)
        with unchanged(league):
            league.add(file)
        assert len(placings.read(league.export())) == 4
    terms = league.export().drop_nulls("komi")["player", "handicap", "komi"]
    assert terms.rows() == [("ana", 3, 0.5), ("bo", 0, 7.5), ("ana", 2, 0.5), ("cy", 4, 0.5)]
