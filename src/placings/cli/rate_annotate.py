"""`placings rate --annotate`: a user's own rows, with the ratings beside them."""

from functools import partial
from pathlib import Path

import polars as pl

from placings.cli.rating import columns_for
from placings.cli.reading import Reader
from placings.ratings.system import trace_ahead
from placings.readers.diagnostics import Diagnostics
from placings.reading import read_league
from placings.systems.registry import ONLINE_DEFAULT, system_for


def annotated_rows(
    reader: Reader, logs: list[str], system: str | None, initial: Path | None
) -> pl.DataFrame:
    """`System.annotate`, for files."""
    from placings.ratings.answers.annotate import added_columns
    from placings.readers.origins import read_origins

    options = reader.options(columns_for([system] if system else []))
    origins = read_origins(logs, options, Diagnostics(), read_league)
    chosen = system_for(origins.log, system, ONLINE_DEFAULT)
    tracer = partial(trace_ahead, chosen, initial)
    return origins.table.hstack(added_columns(origins, tracer))
