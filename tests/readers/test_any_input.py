"""Whatever comes in, the outcome is a sound log or our own error."""

import io
import json
from contextlib import suppress

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import placings
from placings.spreadsheet import write_csv
from tests.readers.samples import CLEAN, results
from tests.readers.test_formats import FRAME, workbook
from tests.readers.test_pgn import game
from tests.readers.test_rif import UTF8

LAYOUTS = [
    "match player rank",
    "match time team player rank",
    "game date player score",
    "match event player1 player2 rank",
    "match players rank",
    "date winner loser",
    "white black result",
    "match home away home_score away_score",
]
FURTHER = "team time date event round kills score home weight name neutral draw result mmr"
ODD = [
    *("", " ", "0", "-1", "2,5", "1.234", "1e999", "nan", "DNF", "DNS", "T3", "1-0", "W/O", "yes"),
    *("2025-01-07", "03/04/2025", "31.1.24 7pm", "20240131", "45322", "18:30", "9" * 30, "٣"),
    *("a & b", "'=1", '"', "*", "^a$", "Total", "match"),
]
USUAL = {"time": ["2025-01-07", "2025-01-08"], "result": ["1-0", "0.5"], "weight": ["1"]}
USUAL |= {"date": USUAL["time"], "neutral": "01", "draw": "01", "match": "1112", "game": "1112"}
TYPES = [pl.Float64, pl.Int64, pl.Categorical, pl.Binary, pl.Null, pl.Boolean, pl.Date, pl.Time]


@st.composite
def tables(draw):
    header = draw(st.sampled_from(LAYOUTS)).split()
    header += draw(st.lists(st.sampled_from(FURTHER.split()), max_size=3))
    height = draw(st.integers(0, 6))
    columns = {
        name: [draw(st.sampled_from(USUAL.get(name, "123456789"))) for _ in range(height)]
        for name in header
    }
    for _ in range(draw(st.integers(0, 3)) if height else 0):
        cell = draw(st.sampled_from(ODD) | st.text(max_size=4))
        column = columns[draw(st.sampled_from(header))]
        rows = draw(st.sampled_from([range(height), *([row] for row in range(height))]))
        for row in rows:
            column[row] = cell
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))


def attempt(source, **options):
    try:
        log = placings.read(source, **options)
    except placings.PlacingsError:
        return
    table = log.table()
    assert log.matches["match"].n_unique() == log.matches["match"].count() == len(log)
    assert np.diff(log.team_start).min() >= 2 and np.isfinite(table["rank"].to_numpy()).all()
    assert not table.drop_nulls("player").select("match", "player").is_duplicated().any()
    assert not log.timed or (table["time"].is_sorted() and not table["time"].has_nulls())
    again = placings.read(table)
    assert results(again) == results(log) and again.matches["match"].equals(log.matches["match"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("any")


@settings(max_examples=80)
@given(st.lists(tables(), min_size=1, max_size=2), st.booleans(), st.booleans())
def test_any_cells(folder, frames, skip_bad, event_per_file):
    paths = [folder / f"{number}.csv" for number in range(len(frames))]
    for path, frame in zip(paths, frames, strict=True):
        frame.write_csv(path)
    attempt(paths, skip_bad=skip_bad, event_per_file=event_per_file)


@settings(max_examples=50)
@given(tables(), st.data())
def test_any_types(frame, data):
    for name in data.draw(st.lists(st.sampled_from(frame.columns), max_size=3, unique=True)):
        dtype = data.draw(st.sampled_from([*TYPES, pl.List(pl.Int64), pl.Duration, pl.Datetime]))
        with suppress(pl.exceptions.PolarsError):
            number = pl.col(name).cast(pl.Int64, strict=False)
            number = pl.concat_list(number) if dtype == pl.List else number
            frame = frame.with_columns(number.cast(dtype, strict=False))
    attempt(frame, skip_bad=True)


def _parquet():
    FRAME.write_parquet(file := io.BytesIO())
    return file.getvalue()


FILES = [CLEAN, FRAME.write_json(), FRAME.write_ndjson(), game() + game("0-1"), UTF8]
FILES = [*(text.encode() for text in FILES), CLEAN.encode("utf-16"), _parquet()]
FILES += [workbook(results=[FRAME.columns, *FRAME.rows()])]
SCRAPS = st.binary(max_size=3) | st.sampled_from([bytes([byte]) for byte in b'",;\n\r{}[]<>\\ '])


@settings(max_examples=80)
@given(st.sampled_from(FILES), st.data())
def test_any_damage(folder, content, data):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        stop = start + data.draw(st.sampled_from([0, 1, 1, 10, 10**6]))
        content = content[:start] + data.draw(SCRAPS) + content[stop:]
    (folder / "damaged").write_bytes(content)
    attempt(folder / "damaged", skip_bad=True)


KEYS = st.sampled_from(["match", "id", "player", "rank", "teams", "players", "data", "0", ""])
LEAVES = st.none() | st.booleans() | st.integers(0, 3) | st.floats() | st.text(max_size=2)


@settings(max_examples=50)
@given(st.recursive(LEAVES, lambda s: st.lists(s, max_size=3) | st.dictionaries(KEYS, s)))
def test_any_json(folder, document):
    (folder / "any.json").write_text(json.dumps(document))
    attempt(folder / "any.json")


@given(st.lists(st.text("ab'=+-@,;\" é\n", min_size=1), min_size=2, max_size=5, unique=True))
def test_names_survive_a_spreadsheet(folder, names):
    frame = pl.DataFrame({"match": names[0] + "x", "player": names, "rank": 1})
    with suppress(placings.PlacingsError):  # two names may be one once they are trimmed
        table = placings.read(frame).table()
        with (folder / "names.csv").open("wb") as file:
            write_csv(table, file)
        written = pl.read_csv(folder / "names.csv", infer_schema=False)
        assert not written["player"].str.contains(r"^\s*[=+\-@]").any()
        assert placings.read(folder / "names.csv", skip_bad=True).table().equals(table)
