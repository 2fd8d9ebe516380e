"""Read a log together with the user's own rows, so that ratings can be written beside them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.build import KEPT
from placings.readers.diagnostics import Diagnostics
from placings.readers.loading import LeagueReader, Loader
from placings.readers.options import Options
from placings.readers.raw_table import ROW, RawTable
from placings.readers.reading import read_into
from placings.readers.schema.schema import GAME, Schema
from placings.readers.table import ORIGIN, ORIGIN_COLUMN


class Origins(NamedTuple):
    log: MatchLog
    table: pl.DataFrame  # every row and column of the source, in its order; a CSV's cells as text
    row: Ints  # for each row of the log, its row in `table`
    column: pl.Series  # and, where that row gives several, the column that gave this one


def read_origins(
    source: Any, options: Options, diagnostics: Diagnostics, read_league: LeagueReader
) -> Origins:
    """Read as `read_with` does. The tables of several files stand one below the other."""
    loader = _KeepingLoader(options, diagnostics)
    log = read_into(loader, source, read_league)
    row_name = ORIGIN.removeprefix(KEPT)
    column_name = ORIGIN_COLUMN.removeprefix(KEPT)
    rows = log.rows[row_name].cast(pl.Int64).to_numpy()
    no_columns = pl.Series(dtype=pl.String).clear(len(log.player))
    columns = log.rows.get_column(column_name, default=no_columns)
    table = pl.concat(loader.tables, how="diagonal_relaxed")
    if isinstance(source, pl.DataFrame):
        # The user gets the frame itself back, whose headers have not been trimmed.
        columns = columns.replace(table.columns, source.columns)
        table = source
    kept = pl.DataFrame([each for each in log.rows if each.name not in (row_name, column_name)])
    return Origins(replace(log, rows=kept), table, rows, columns.alias("column"))


class _KeepingLoader(Loader):
    """A loader that keeps each table, and adds to its rows two columns that say where they are."""

    hands_back_logs = False

    def __init__(self, options: Options, diagnostics: Diagnostics) -> None:
        super().__init__(options, diagnostics)
        self.tables: list[pl.DataFrame] = []

    def add_table(self, raw: RawTable, schema: Schema) -> None:
        def kept_and_numbered(_: object) -> Iterator[pl.DataFrame]:
            """Read only when the loader asks, by when it can say where a bad row stands."""
            batches = list(raw.batches(raw.header))
            frame = pl.concat(batches) if batches else pl.DataFrame(schema=[ROW, *raw.header])
            rows_before = sum(map(len, self.tables))
            self.tables.append(frame.drop(ROW))
            return iter([frame.with_row_index(ORIGIN, rows_before)])

        schema.roles[ORIGIN] = (ORIGIN,)
        for role in _roles_that_become_rows(schema):
            _, mark, seat = role.partition("#")
            schema.constants[ORIGIN_COLUMN + mark + seat] = schema.header(role)
        super().add_table(replace(raw, batches=kept_and_numbered), schema)


def _roles_that_become_rows(schema: Schema) -> list[str]:
    """Return the roles of a table's columns of games, or else of its columns of players."""
    games = [role for role in schema.roles if role.startswith(f"result{GAME}")]
    seats = ("rank#", "score#") if "player#1" in schema.constants else ("players", "player#")
    return games or [role for role in schema.roles if role.startswith(seats)]
