import io
from datetime import UTC, datetime

import polars as pl

from placings.spreadsheet import iso_times, write_csv


def test_text_that_a_spreadsheet_would_run_stays_text():
    names = ["=1+1", "-x", "@a", "+1", "'=b", "'c", " =d", "e=f"]
    table = pl.DataFrame({"=h": names, "kind": pl.Series(names, dtype=pl.Categorical), "n": -1})
    write_csv(table, file := io.BytesIO())
    safe = ["'=1+1", "'-x", "'@a", "'+1", "''=b", "'c", "' =d", "e=f"]
    assert file.getvalue().decode().splitlines() == ["'=h,kind,n", *(f"{s},{s},-1" for s in safe)]


def test_times_are_iso_and_midnights_are_dates():
    days = [datetime(1872, 11, 30, tzinfo=UTC), None]
    times = [datetime(2025, 1, 7, tzinfo=UTC), datetime(2025, 1, 7, 18, 30, 0, 500_000, tzinfo=UTC)]
    assert iso_times(pl.DataFrame({"a": days, "b": times})).rows() == [
        ("1872-11-30", "2025-01-07T00:00:00Z"),
        (None, "2025-01-07T18:30:00.500Z"),
    ]
