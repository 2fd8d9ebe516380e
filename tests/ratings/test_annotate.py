from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings.engine import engine_of
from placings.engine.replay import Trace
from tests.league import sheets
from tests.logs import season

ADDED = ["rating_before", "deviation_before", "rating_after", "win"]
# Integer ids, game numbers that restart each day, and rows out of order.
ROWS = pl.DataFrame(
    {
        "date": [date(2025, 1, day) for day in (2, 1, 2, 1)],
        "game": [1, 1, 1, 1],
        "player": [7, 8, 8, 7],
        "place": [1, 2, 2, 1],
        "note": ["w", "x", "y", "z"],
    }
)
SECOND = 1 / (1 + np.exp(-10 / 400))  # Elo's chance, after one win of 5 points


def test_a_polars_frame_comes_back_with_four_more_columns():
    found = placings.Elo().annotate(ROWS)
    assert_frame_equal(found.drop(ADDED), ROWS)
    assert found["rating_before"].to_list() == [1505, 1500, 1495, 1500]
    gain = 10 * (1 - SECOND)
    assert found["rating_after"].to_list() == pytest.approx([1505 + gain, 1495, 1495 - gain, 1505])
    assert found["win"].to_list() == pytest.approx([SECOND, 0.5, 1 - SECOND, 0.5])


def test_a_pandas_frame_keeps_its_index_and_types():
    import pandas as pd

    frame = pd.DataFrame(ROWS.to_dict(as_series=False), index=[9, 9, 3, 1]).astype(
        {"note": "category"}
    )
    found = placings.Elo().annotate(frame)
    pd.testing.assert_frame_equal(found.drop(columns=ADDED), frame)
    assert found["rating_before"].tolist() == [1505, 1500, 1495, 1500]


def test_each_side_of_a_game_gets_its_own_columns():
    games = pl.DataFrame({"winner": ["ana", "ana"], "loser": ["bo", "bo"]})
    found = placings.Elo().annotate(games)
    assert found["winner_rating_before", "loser_rating_before"].rows() == [
        (1500, 1500),
        (1505, 1495),
    ]


def test_rows_that_are_left_out_stay_with_no_ratings():
    found = placings.Elo().annotate(ROWS, where={"note": ["x", "z"]})
    assert found["rating_before"].to_list() == [None, 1500, None, 1500]


@pytest.mark.parametrize("system", ["royale", "trueskill", "plackett-luce"])
def test_win_is_what_predict_gave_before_the_match(system):
    rows = season(matches=40, teams=6, ties=False).drop("time")
    system = placings.tune(placings.read(rows), system)
    last = system.annotate(rows).filter(match="m39").group_by("team").agg("player", pl.first("win"))
    expected = system.fit(placings.read(rows).between(0, 39)).predict(last["player"].to_list())
    np.testing.assert_allclose(last["win"], expected["win"], atol=1e-3)


def test_no_column_is_overwritten():
    with pytest.raises(placings.PlacingsError, match="'rating_after' already"):
        placings.Elo().annotate(ROWS.with_columns(rating_after=1))


def test_the_command_line_keeps_cells_as_written(cli, tmp_path):
    (path := tmp_path / "log.csv").write_text("game,player,place\n1,007,2\n1,08,1\n")
    lines = cli("rate", path, "--annotate", "--system", "elo", "--format", "csv").out.splitlines()
    assert lines[1:] == ["1,007,2,1500.0,,1495.0,0.5", "1,08,1,1500.0,,1505.0,0.5"]


def test_ratings_and_comparisons_are_tables_in_a_notebook():
    log = placings.read(season().with_columns(pl.col("player").replace("p015", "<b>")))
    page = placings.Elo().fit(log)._repr_html_()
    assert "<table" in page and "&lt;b&gt;" in page and "<b>" not in page
    assert "<table" in placings.compare(log, ["elo"])._repr_html_()


@pytest.mark.parametrize("system", [placings.Royale(), placings.Hindsight()], ids=str)
def test_settings_that_are_learned_have_seen_no_later_match(system):
    rows = sheets.season(45, pool=30)
    whole = system.annotate(rows)
    for matches in 20, 21, 41:
        assert_frame_equal(system.annotate(rows[: 8 * matches]), whole[: 8 * matches])
    # Nor have they seen the match itself.
    turned = rows[: 8 * 41].with_columns(
        rank=pl.when(match="m40").then(5 - pl.col("rank")).otherwise("rank")
    )
    known_before = ["rating_before", "deviation_before", "win"]
    assert_frame_equal(system.annotate(turned)[known_before], whole[known_before][: 8 * 41])


def test_settings_are_chosen_at_20_matches_and_at_each_doubling():
    rows = sheets.season(45, pool=30)
    log, state, expected = placings.read(rows), engine_of(placings.Royale()).start(), []
    for start, stop in (0, 20), (20, 40), (40, 45):
        past, part = log.between(0, start), log.between(start, stop)
        engine = engine_of(placings.tune(past, "royale:start=1500") if start else placings.Royale())
        trace = engine.trace(state, part, Trace.blank(before=len(part.player)))
        expected += trace.before["rating"].tolist()
        state = engine.advance(state, part)
    assert placings.Royale().before_each_match(log)["rating"].to_list() == pytest.approx(expected)
