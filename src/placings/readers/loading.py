"""Bring the rows of all sources into one table of players, with final types."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from placings.addresses import DatabaseUrl
from placings.errors import PlacingsError, count, some
from placings.files import SQLITE
from placings.log.build import KEPT
from placings.log.encoded import Encoded
from placings.log.handicaps import TERMS
from placings.log.match_log import MatchLog
from placings.readers.columns import load, nothing_chosen
from placings.readers.conversion import Conversion
from placings.readers.diagnostics import CurableError, Cure, Diagnostics
from placings.readers.formats import stem, tables_of
from placings.readers.formats.frame import read_frame
from placings.readers.layouts import LAYOUTS
from placings.readers.layouts.matcher import schema_of
from placings.readers.layouts.outcomes import mark_winners
from placings.readers.layouts.sheets import tables_of_results
from placings.readers.matches.assembly import assemble
from placings.readers.matches.awards import keep_awards_of
from placings.readers.matches.runs import ids_by_order
from placings.readers.options import Options
from placings.readers.raw_table import RawTable, from_frame
from placings.readers.schema.draft import Draft
from placings.readers.schema.sample import Sample
from placings.readers.schema.schema import Schema
from placings.readers.sources import Pipe, opened
from placings.readers.table import ID_TIME, LOG_ROLES, LOW_SCORE, Table, stack
from placings.readers.values import dates

LeagueReader = Callable[[Any], MatchLog]


@dataclass
class _Alike:
    """Tables that are written alike. They are converted at once, which suits many small files."""

    schema: Schema
    names: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    doubtful_date: tuple[str, str] | None = None  # a file, and a date that reads either way


class Loader:
    """Takes sources one by one with `add`, and then gives all their rows as one `table`."""

    hands_back_logs = True  # whether a log that is read alone may stay as it is

    def __init__(self, options: Options, diagnostics: Diagnostics) -> None:
        self.options = options
        self.diagnostics = diagnostics
        self.events: list[str] = []  # for each of `diagnostics.files`, its name as an event
        self._groups: dict[str, _Alike] = {}
        self._empty: list[RawTable] = []

    def add(self, source: Any, name: str, read_league: LeagueReader) -> MatchLog | None:
        """Take the rows of a path or a frame. A log or a league's log is handed back instead."""
        if isinstance(source, MatchLog):
            return source
        if isinstance(source, DatabaseUrl):
            return read_league(source)
        if not isinstance(source, str | Pipe):
            self._add_tables([read_frame(source, name, self.options.header)], name)
            return None
        with opened(source, self.options, self.diagnostics) as file:
            if not file.head.startswith(SQLITE):
                self._add_tables(tables_of(file), stem(file.name))
                return None
        if file.path is None:
            raise PlacingsError(
                f"{file.name}: is a league file, which cannot be piped or compressed. "
                "Name the file itself."
            )
        return read_league(file.path)

    def add_log(self, log: MatchLog, name: str, apply_columns: bool) -> None:
        """Take the rows of a log. Its columns keep their roles, unless `apply_columns` is set."""
        raw = read_frame(log.table(), name)
        schema = Schema("player", options=self.options)
        for header in raw.header:
            is_further = header in TERMS and header not in log.teams  # such as a golfer's handicap
            role = header if header in LOG_ROLES and not is_further else KEPT + header
            schema.roles[role] = (header,)
        if apply_columns:
            draft = Draft(
                replace(raw, roles=schema.roles), Sample(raw.sample), self.options, "player"
            )
            draft.refuse(*(role for role in self.options.columns if role not in LOG_ROLES))
            schema = draft.finished()
            has_result = "rank" in schema.roles or "score" in schema.roles
            if "player" not in schema.roles or not has_result:
                raise PlacingsError(f"{name}: needs its players, and a rank or a score.")
        schema.weighs_matches = True
        self.diagnostics.offline_only |= log.offline_only
        if log.swiss:
            self.diagnostics.swiss_files.add(raw.name)
        self.diagnostics.advantages.add(log.advantage)
        self.events.append(stem(name))
        self.add_table(raw, schema)
        keep_awards_of(log, self.options, self.diagnostics)

    def _add_tables(self, raws: Sequence[RawTable], event: str) -> None:
        for raw, schema in tables_of_results(raws, self.options, self.diagnostics, _read_sample):
            self.events.append(f"{event} {raw.tab}" if raw.tab else event)
            self.add_table(raw, schema)

    def add_table(self, raw: RawTable, schema: Schema) -> None:
        """Load a table's cells, and put it with the other tables that are written alike."""
        table = load(raw, schema, self.options, self.diagnostics)
        if table is None:
            self._empty.append(raw)
            return
        schema.date_style = self.options.dates
        doubtful_date = None
        if "time" in table and not self.options.dates:
            schema.date_style, doubtful_date = dates.order_shown(table["time"].values)
        types = [column.values.dtype for column in table.columns.values()]
        counts_seconds = "time" in table and dates.counts_seconds(table["time"].values)
        likeness = repr((schema, schema.options, types, counts_seconds))
        if likeness not in self._groups:
            self._groups[likeness] = _Alike(schema)
            self.diagnostics.explain(f"{raw.name}: {schema.describe(raw.header)}")
        self.diagnostics.inferred |= bool(schema.guesses)
        self.diagnostics.unused += schema.unused(raw.header)
        group = self._groups[likeness]
        group.names.append(raw.name)
        group.tables.append(table)
        if doubtful_date and not group.doubtful_date:
            group.doubtful_date = (raw.name, doubtful_date)

    def table(self) -> Table:
        """Return one row for each player in each match."""
        self._report_empty_tables()
        tables = [(self._convert(group), group.schema) for group in self._groups.values()]
        if any("time" in table for table, _ in tables):
            for table, schema in tables:
                if schema.undated_left_out and "time" not in table:
                    self.diagnostics.left_out(np.unique(table.at), "game", "with no date")
                    table.drop(np.ones(len(table), bool))
        # If no rows are left, one empty table goes on, so that its bad rows are reported.
        tables = [(table, schema) for table, schema in tables if len(table)] or tables[:1]
        _check_all_or_none_timed(tables)
        return stack([table for table, _ in tables])

    def _report_empty_tables(self) -> None:
        if not self._groups and self.options.where:
            raise nothing_chosen(self._empty[0], self.options)
        if not self._groups:
            raise PlacingsError(
                f"{self._empty[0].name}: has no results. Add rows of results under the header."
            )
        if self._empty and not self.options.where:
            names = [raw.name for raw in self._empty]
            self.diagnostics.note(f"There are no rows in {some(names)}.")

    def _convert(self, group: _Alike) -> Table:
        """Give a group's cells their types, and turn its rows into a row for each player."""
        table = stack(group.tables)
        group.tables.clear()
        schema = group.schema
        schema.name = group.names[0]
        if len(group.names) > 1:
            schema.name += f" and {count(len(group.names) - 1, 'other')}"
        for guess in schema.guesses:
            self.diagnostics.note(f"{schema.name}: {guess}.")
        self._settle_date_style(table, schema, group.doubtful_date)
        Conversion(table, schema).run()
        for role, value in schema.constants.items():
            table.fill(role, value)
        LAYOUTS[schema.shape].expand(table, schema)
        if "result" in table:
            mark_winners(table, schema)
        if schema.options.low_wins and "score" in table:
            table[LOW_SCORE] = table.columns.pop("score")
        if "match" not in table and self.options.event_per_file:  # each file is then one match
            table["match"] = Encoded.repeat("1", pl.String, len(table))
        elif "match" not in table:
            table["match"] = ids_by_order(table)
        table.columns.pop(ID_TIME, None)
        return table

    def _settle_date_style(
        self, table: Table, schema: Schema, doubtful: tuple[str, str] | None
    ) -> None:
        """Read dates that could be day first or month first as the other files have them."""
        if schema.date_style and not self.options.dates:
            self.diagnostics.explain(f"{schema.name}: dates are {schema.date_style}.")
        if not doubtful:
            return
        shown = {other.schema.date_style for other in self._groups.values()} - {None}
        if len(shown) != 1:
            name, date = doubtful
            raise dates.in_doubt(name, date, table["time"].values)
        schema.date_style = shown.pop()
        self.diagnostics.note(
            f"{schema.name}: dates were read {schema.date_style}, as in the other files."
        )


def _read_sample(raw: RawTable, options: Options, diagnostics: Diagnostics) -> MatchLog:
    """Read the first rows of a table, by its headers and `options` alone."""
    rows = pl.DataFrame(raw.sample, dict.fromkeys(raw.header, pl.String))
    start = from_frame(
        raw.name, rows, separator=raw.separator, roles=raw.roles, settled=raw.settled
    )
    loader = Loader(options, diagnostics)
    loader.add_table(start, schema_of(start, options))
    return assemble(loader.table(), options, [raw.name])


def _check_all_or_none_timed(tables: list[tuple[Table, Schema]]) -> None:
    timed = [schema.name for table, schema in tables if "time" in table]
    untimed = [schema.name for table, schema in tables if "time" not in table]
    if timed and untimed:
        raise CurableError(
            f"{untimed[-1]}: has no times, but {timed[-1]} has, so their matches have no "
            "order. Add a date column.",
            [Cure("to ignore all times", {"time": ()})],
        )
