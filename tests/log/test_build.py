from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placings.log.build import build_log
from placings.log.encoded import Encoded, Encoder


def slow_rows(rows):
    """Matches by time, then as they appear; teams by their first player; then players."""
    appearance = list(dict.fromkeys(row["match"] for row in rows))

    def order(row):
        mates = [r for r in rows if (r["match"], r["team"]) == (row["match"], row["team"])]
        first = min(mate["player"] for mate in mates)
        return row["time"], appearance.index(row["match"]), first, row["player"]

    return sorted(rows, key=order)


seats = st.tuples(st.integers(0, 4), st.text("abé", min_size=1, max_size=2), st.integers(0, 3))


@pytest.mark.parametrize("rows_a_job", [3, 1000])
@given(st.lists(seats, min_size=1, max_size=40, unique_by=lambda seat: seat[:2]))
def test_the_layout_agrees_with_plain_sorting(rows_a_job, seats):
    frame = pl.DataFrame(
        [
            {"match": str(m), "time": -m // 2, "team": str(t), "player": p, "rank": t + 1.0}
            for m, p, t in seats
        ]
    ).with_columns(pl.col("time").cast(pl.Datetime("us", "UTC")), kills=pl.int_range(pl.len()))
    with patch("placings.log.runs.STEP", rows_a_job):
        log = build_log(frame)
    assert log.table().to_dicts() == slow_rows(frame.to_dicts())
    assert log.teams.height == frame.n_unique(["match", "team"])
    assert log.players["player"].to_list() == sorted(set(frame["player"]))


def test_names_that_begin_alike_in_a_match_of_hundreds():
    names = [f"{start}{n * 7 % 100}" for n in range(100) for start in ("", "account.", "ééééé")]
    with patch("placings.log.runs.STEP", 10):
        log = build_log(pl.DataFrame({"match": "1", "player": [None, *names], "rank": 1.0}))
    assert log.table()["player"].to_list() == [*sorted(names), None]


def test_a_solo_is_called_after_the_player_unless_a_team_is():
    rows = {"match": "1", "team": ["b", None, None], "player": ["a", "b", "c"], "rank": 1.0}
    assert build_log(pl.DataFrame(rows)).teams["team"].to_list() == ["b", "solo 0002", "c"]


@given(st.lists(st.lists(st.none() | st.text("ab", max_size=14)), min_size=1))
def test_codes_number_values_as_they_first_appear(batches):
    encoder, cells = Encoder(), [cell for batch in batches for cell in batch]
    for batch in batches:
        encoder.add(pl.Series(batch, dtype=pl.String))
    coded = encoder.finish()
    assert coded.values.to_list() == list(dict.fromkeys(cells))
    assert coded.series().to_list() == cells


def test_the_table_of_codes_grows():
    names = (pl.int_range(400_000, eager=True) % 150_000).cast(pl.String)
    coded = Encoded.of(names)
    assert len(coded.values) == 150_000 and coded.series().equals(names)


@given(st.lists(st.lists(st.integers(0, 9), min_size=1), min_size=1), st.integers(0, 9))
def test_numbers_that_come_in_order_for_a_while(batches, ordered):
    cells = [cell for batch in batches for cell in batch]
    stop = sum(map(len, batches[:ordered]))
    cells[:stop], encoder = sorted(cells[:stop]), Encoder()
    for part in pl.Series(cells).to_frame().iter_slices(len(batches[0])):
        encoder.add(part.to_series())
    coded = encoder.finish()
    assert (
        coded.values.to_list() == list(dict.fromkeys(cells)) and coded.series().to_list() == cells
    )
