"""Bring the rows of all sources into one table of players, with final types."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from placings.errors import PlacingsError, count
from placings.log import MatchLog
from placings.log.build import OF_MATCH, OF_PLAYER, OF_TEAM
from placings.log.coded import Coded
from placings.readers import dates
from placings.readers.conversion import Conversion
from placings.readers.findings import Findings, quoted, some
from placings.readers.formats import is_league, sheets_of
from placings.readers.frames import read_frame
from placings.readers.layout import KEPT, Layout
from placings.readers.loading import load, nothing_chosen
from placings.readers.options import Options
from placings.readers.picker import NoLayoutError
from placings.readers.sheet import Sheet
from placings.readers.sources import opened, stem
from placings.readers.table import Table, stack
from placings.readers.understanding import understand


@dataclass
class _Alike:
    """Tables that are written alike. They are converted at once, which suits many small files."""

    layout: Layout
    separator: str | None
    date_style: str | None
    names: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    doubtful_date: tuple[str, str] | None = None  # a file, and a date that reads either way

    @property
    def name(self) -> str:
        others = len(self.names) - 1
        return self.names[0] + (f" and {count(others, 'other')}" if others else "")


class Gathering:
    def __init__(self, options: Options, findings: Findings) -> None:
        self.options, self.findings = options, findings
        self.events: list[str] = []  # for each of `findings.files`, its name as an event
        self._groups: dict[str, _Alike] = {}
        self._empty: list[Sheet] = []

    def add_file(self, source: str) -> MatchLog | None:
        """Take a file's rows. A league is handed back, for its system."""
        with opened(source) as stream:
            if not is_league(stream):
                self._add_sheets(sheets_of(stream, self.options, self.findings), stem(stream.name))
                return None
            if stream.path is None:
                raise PlacingsError(
                    f"{stream.name}: is a league file, which cannot be piped or compressed. "
                    "Name the file itself."
                )
        from placings.readers.league import read_league

        return read_league(stream.path)

    def add_frame(self, frame: object, name: str) -> None:
        self._add_sheets([read_frame(frame, name)], name)

    def add_log(self, log: MatchLog, name: str) -> None:
        """A log's columns have their roles already, whatever `--column` says about files."""
        sheet = read_frame(log.table(), name)
        roles = (*OF_MATCH, *OF_TEAM, *OF_PLAYER, "kills", "damage", "score")
        layout = Layout(roles={(h if h in roles else KEPT + h): (h,) for h in sheet.header})
        self.events.append(stem(name))
        self._add(sheet, layout)

    def _add_sheets(self, sheets: Sequence[Sheet], event: str) -> None:
        refused: list[tuple[Sheet, NoLayoutError]] = []
        for sheet in sheets:
            try:
                layout = understand(sheet, self.options)
            except NoLayoutError as error:
                refused.append((sheet, error))
                continue
            self.events.append(f"{event} {sheet.tab}" if sheet.tab else event)
            self._add(sheet, layout)
        if len(refused) == len(sheets):
            known = self.options.knows
            raise max(refused, key=lambda pair: sum(map(known, pair[0].header)))[1]
        for _, reason in refused:
            self.findings.note(f"Left out {reason}")

    def _add(self, sheet: Sheet, layout: Layout) -> None:
        table = load(sheet, layout, self.options, self.findings)
        if table is None:
            self._empty.append(sheet)
            return
        style, doubtful = self.options.dates, None
        if "time" in table and style is None:
            style, doubtful = dates.order_shown(table["time"].values)
        types = [column.values.dtype for column in table.columns.values()]
        counts_seconds = "time" in table and dates.counts_seconds(table["time"].values)
        likeness = repr((layout, sheet.separator, style, types, counts_seconds))
        if likeness not in self._groups:
            self._groups[likeness] = _Alike(layout, sheet.separator, style)
            self.findings.understood(f"{sheet.name}: {layout.describe(sheet.header)}")
        group = self._groups[likeness]
        group.names.append(sheet.name)
        group.tables.append(table)
        if doubtful:
            group.doubtful_date = group.doubtful_date or (sheet.name, doubtful)

    def table(self) -> Table:
        """One row for each player in each match."""
        if not self._groups and self.options.where:
            raise nothing_chosen(self._empty[0], self.options)
        if not self._groups:
            raise PlacingsError(
                f"{self._empty[0].name}: has no results. Add rows of results under the header."
            )
        if self._empty and not self.options.where:
            names = [sheet.name for sheet in self._empty]
            self.findings.note(f"There are no rows in {some(names)}.")
        tables = [(self._convert(group), group.name) for group in self._groups.values()]
        tables = [(table, name) for table, name in tables if len(table)] or tables[:1]
        timed = {"time" in table: name for table, name in tables}
        if len(timed) > 1:
            raise PlacingsError(
                f"{timed[False]}: has no times, but {timed[True]} has, so their matches have no "
                "order. Add a date column, or ignore all times with --column time=."
            )
        return stack([table for table, _ in tables])

    def _convert(self, group: _Alike) -> Table:
        table, layout = stack(group.tables), group.layout
        group.tables.clear()
        for guess in layout.guesses:
            self.findings.note(f"{group.name}: {guess}.")
        style = self._date_style(group)
        Conversion(table, layout, self.options, group.name, group.separator, style).run()
        if layout.shape == "game":
            from placings.readers.games import split_games

            split_games(table, layout, group.name)
        elif layout.shape == "team":
            from placings.readers.squads import split_teams

            split_teams(table, layout, group.name)
        if "match" not in table:
            table["match"] = Coded.repeat("1", pl.String, len(table))
        return table

    def _date_style(self, group: _Alike) -> str | None:
        if group.date_style and not self.options.dates:
            self.findings.understood(f"{group.name}: dates are {group.date_style}.")
        if not group.doubtful_date:
            return group.date_style
        name, date = group.doubtful_date
        shown = {other.date_style for other in self._groups.values()} - {None}
        if len(shown) != 1:
            raise PlacingsError(
                f"{name}: dates such as {quoted(date)} could be day first or month first, and "
                "none of them shows which. Give --dates day-first or --dates month-first."
            )
        style = shown.pop()
        self.findings.note(f"{group.name}: dates were read {style}, as in the other files.")
        return style
