"""Bring the rows of all sources into one table of players, with final types."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count
from placings.files import SQLITE
from placings.log.build import KEPT, OF_MATCH, OF_PLAYER, OF_TEAM
from placings.log.encoded import Encoded
from placings.log.match_log import MatchLog
from placings.log.statistics import STATISTICS
from placings.readers.columns import load, nothing_chosen
from placings.readers.conversion import Conversion
from placings.readers.diagnostics import CurableError, Cure, Diagnostics, some
from placings.readers.formats import stem, tables_of
from placings.readers.formats.frame import read_frame
from placings.readers.layouts import LAYOUTS, infer_schema
from placings.readers.options import Options
from placings.readers.raw_table import RawTable
from placings.readers.schema.matcher import Matcher, NoLayoutError
from placings.readers.schema.schema import Schema
from placings.readers.sources import Pipe, opened
from placings.readers.table import ID_TIME, Table, stack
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
    hands_back_logs = True  # whether a log that is read alone may stay as it is

    def __init__(self, options: Options, diagnostics: Diagnostics) -> None:
        self.options, self.diagnostics = options, diagnostics
        self.events: list[str] = []  # for each of `diagnostics.files`, its name as an event
        self._groups: dict[str, _Alike] = {}
        self._empty: list[RawTable] = []

    def add(self, source: Any, name: str, read_league: LeagueReader) -> MatchLog | None:
        """Take the rows of a path or a frame. A log or a league's log is handed back instead."""
        if isinstance(source, MatchLog):
            return source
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

    def add_log(self, log: MatchLog, name: str, obey: bool) -> None:
        """A log's columns have their roles already. Beside files, `--column` is about those."""
        raw = read_frame(log.table(), name)
        roles = (*OF_MATCH, *OF_TEAM, *OF_PLAYER, *STATISTICS)
        schema = Schema("player", {(h if h in roles else KEPT + h): (h,) for h in raw.header})
        if obey and self.options.columns:
            matcher = Matcher(replace(raw, roles=schema.roles), self.options, "player")
            matcher.refuse(*self.options.columns.keys() - roles)
            schema.roles = {role: names for role, names in matcher.roles.items() if names}
            if "player" not in schema.roles or not {"rank", "score"} & schema.roles.keys():
                raise PlacingsError(f"{name}: needs its players, and a rank or a score.")
        self.diagnostics.offline_only |= log.offline_only
        self.diagnostics.advantages.add(log.advantage)
        self.events.append(stem(name))
        self.add_table(raw, schema)

    def _add_tables(self, raws: Sequence[RawTable], event: str) -> None:
        refused: list[tuple[RawTable, NoLayoutError]] = []
        for raw in raws:
            try:
                schema = infer_schema(raw, self.options)
            except NoLayoutError as error:
                refused.append((raw, error))
                continue
            self.events.append(f"{event} {raw.tab}" if raw.tab else event)
            self.add_table(raw, schema)
        if len(refused) == len(raws):
            known = self.options.knows
            raise max(refused, key=lambda pair: sum(map(known, pair[0].header)))[1]
        for _, reason in refused:
            self.diagnostics.note(f"Left out {reason}")

    def add_table(self, raw: RawTable, schema: Schema) -> None:
        table = load(raw, schema, self.options, self.diagnostics)
        if table is None:
            self._empty.append(raw)
            return
        schema.date_style, doubtful = self.options.dates, None
        if "time" in table and not self.options.dates:
            schema.date_style, doubtful = dates.order_shown(table["time"].values)
        types = [column.values.dtype for column in table.columns.values()]
        counts_seconds = "time" in table and dates.counts_seconds(table["time"].values)
        likeness = repr((schema, types, counts_seconds))
        if likeness not in self._groups:
            self._groups[likeness] = _Alike(schema)
            self.diagnostics.explain(f"{raw.name}: {schema.describe(raw.header)}")
        self.diagnostics.unused += schema.unused(raw.header)
        group = self._groups[likeness]
        group.names.append(raw.name)
        group.tables.append(table)
        if doubtful:
            group.doubtful_date = group.doubtful_date or (raw.name, doubtful)

    def table(self) -> Table:
        """One row for each player in each match."""
        if not self._groups and self.options.where:
            raise nothing_chosen(self._empty[0], self.options)
        if not self._groups:
            raise PlacingsError(
                f"{self._empty[0].name}: has no results. Add rows of results under the header."
            )
        if self._empty and not self.options.where:
            names = [raw.name for raw in self._empty]
            self.diagnostics.note(f"There are no rows in {some(names)}.")
        tables = [(self._convert(group), group.schema) for group in self._groups.values()]
        for table, schema in tables if any("time" in table for table, _ in tables) else ():
            if schema.undated_left_out and "time" not in table:
                self.diagnostics.left_out(np.unique(table.at), "game", "with no date")
                table.drop(np.ones(len(table), bool))
        tables = [(table, schema) for table, schema in tables if len(table)] or tables[:1]
        timed = {"time" in table: schema.name for table, schema in tables}
        if len(timed) > 1:
            raise CurableError(
                f"{timed[False]}: has no times, but {timed[True]} has, so their matches have no "
                "order. Add a date column.",
                [Cure("to ignore all times", {"time": ()})],
            )
        return stack([table for table, _ in tables])

    def _convert(self, group: _Alike) -> Table:
        table, schema = stack(group.tables), group.schema
        group.tables.clear()
        others = len(group.names) - 1
        schema.name = group.names[0] + f" and {count(others, 'other')}" * (others > 0)
        for guess in schema.guesses:
            self.diagnostics.note(f"{schema.name}: {guess}.")
        self._settle_date_style(schema, group.doubtful_date)
        Conversion(table, schema, self.options).run()
        for role, value in schema.constants.items():
            table.fill(role, value)
        LAYOUTS[schema.shape].expand(table, schema)
        table.columns.pop(ID_TIME, None)
        if "match" not in table:
            table["match"] = Encoded.repeat("1", pl.String, len(table))
        return table

    def _settle_date_style(self, schema: Schema, doubtful: tuple[str, str] | None) -> None:
        if schema.date_style and not self.options.dates:
            self.diagnostics.explain(f"{schema.name}: dates are {schema.date_style}.")
        if not doubtful:
            return
        name, date = doubtful
        shown = {other.schema.date_style for other in self._groups.values()} - {None}
        if len(shown) != 1:
            raise dates.in_doubt(name, date)
        style = schema.date_style = shown.pop()
        self.diagnostics.note(f"{schema.name}: dates were read {style}, as in the other files.")
