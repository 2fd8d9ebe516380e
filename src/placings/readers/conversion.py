"""Give each column its type, and mark the cells that have none as bad."""

from dataclasses import dataclass

import polars as pl

from placings.errors import PlacingsError
from placings.readers import cells, dates, limits
from placings.readers.findings import quoted
from placings.readers.layout import KEPT, Layout
from placings.readers.options import Options
from placings.readers.strays import drop_other_rows, fill_merged_cells
from placings.readers.table import Table

_NUMBERS = ("kills", "damage", "score", "weight")
_SWITCHES = ("home", "neutral", "draw")
_IDS = ("match", "team", "player", "event", "match_number")


@dataclass
class Conversion:
    """Of the rows of files that are written alike."""

    table: Table
    layout: Layout
    options: Options
    name: str
    separator: str | None
    date_style: str | None

    def run(self) -> None:
        for role, column in self.table.columns.items():
            if column.values.dtype == pl.String or not _is_typed(role):
                self.table[role] = column.as_values(self._text(role))
        drop_other_rows(self.table, self.layout)
        if self.layout.shape != "game":
            fill_merged_cells(self.table, self.layout, self.name)
        for role in list(self.table.columns):
            kind = role.partition("#")[0]
            if not _is_needed(role, self.layout) and not self.table[role].values.count():
                self._unused(role, None)
            elif role == "time":
                self._times()
            elif role == "rank":
                self._ranks()
            elif kind in _SWITCHES:
                self._switches(role)
            elif kind in _NUMBERS or role.startswith(KEPT):
                self._numbers(role)

    def _note(self, role: str, message: str) -> None:
        self.table.findings.note(
            f"{self.name}, column {quoted(self.layout.header(role))}: {message}"
        )

    def _unused(self, role: str, why: str | None) -> None:
        del self.table.columns[role]
        if why:
            self._note(role, f"is not used as {role}, because {why}.")

    def _text(self, role: str) -> pl.Series:
        column = self.table[role]
        text = cells.as_text(column.values)
        if (text.str.len_bytes() > limits.FIELD).any() and role not in self.layout.spare:
            longest = limits.FIELD * (100 if role == "players" else 1)
            self.table.reject(
                column.where(text.str.len_chars() > longest),
                role,
                lambda cell: f"{cell} is past the limit of {longest:,} characters. Shorten it.",
            )
        text = cells.text(text, escaped=self.separator is not None)
        # pandas writes a column of whole numbers so if one is missing.
        if role.partition("#")[0] in _IDS and text.head(9).str.ends_with(".0").any():
            whole = text.str.extract(r"^(-?\d+)\.0$")
            if whole.count() == text.count():
                self._note(role, "all ids end in .0, which was left off.")
                return whole
        return text

    def _convert(self, role: str, values: pl.Series, fault: str, absent: str | None = None) -> None:
        """`fault` describes a cell that gave no value; `absent` a blank, if that is a fault."""
        column = self.table[role]
        if values.has_nulls():
            blank, label = cells.missing(column.values), self.layout.header(role)
            wrong = column.where(values.is_null() & ~blank)
            self.table.reject(wrong, role, lambda cell: f"the {label} {cell} {fault}")
            if absent:
                self.table.reject(column.where(blank), role, lambda _: f"has no {label}. {absent}")
        self.table[role] = column.as_values(values)

    def _times(self) -> None:
        column = self.table["time"] = self.table["time"].used()
        values = dates.times(column.values, self.date_style, lambda why: self._note("time", why))
        if not values.count() and cells.missing(column.values).all():
            self._unused("time", None)
            return
        like = "2025-01-31" if not self.date_style else f"the others ({self.date_style})"
        cure = f"is not a date. Write it like {like}"
        cure += "." if values.count() else ", or ignore the column with --column time=."
        self._convert("time", values, cure, "Give every row its date.")

    def _ranks(self) -> None:
        column = self.table["rank"]
        if "score" in self.table and not column.values.count():
            self._unused("rank", "it is empty")
            return
        cure = "Write a place such as 3, or DNF, DSQ or DNS."
        self._convert("rank", cells.ranks(column.values), f"is not a number. {cure}", cure)
        rank = self.table["rank"]
        self.table.leave_out(rank.where(rank.values == cells.ABSENT), "row", "marked DNS")

    def _switches(self, role: str) -> None:
        values = cells.switches(self.table[role].values)
        self._convert(role, values, f"is not 1 or 0. Correct it, or give --column {role}=.")

    def _numbers(self, role: str) -> None:
        written = self.table[role].used()
        spare, decimal = role in self.layout.spare, self.options.decimal
        if role == "weight":  # which never runs to thousands
            decimal = "comma" if cells.as_text(written.values).str.contains(",").any() else "point"
        try:
            values = cells.numbers(
                written.values,
                decimal,
                self.separator,
                lambda why: None if spare else self._note(role, why),
            )
        except PlacingsError as error:
            if not spare:
                raise PlacingsError(
                    f"{self.name}, column {quoted(self.layout.header(role))}: {error}"
                ) from None
            values = pl.repeat(None, len(written.values), dtype=pl.Float64, eager=True)
        self.table[role] = written
        unread = values.has_nulls() and (values.is_null() & ~cells.missing(written.values)).any()
        if unread and spare:
            self._unused(role, None)
        elif unread and role.startswith(KEPT):
            self.table[role] = written.as_values(cells.as_text(written.values))
        elif role == "score" and self.layout.shape == "game":
            pass  # the course of the game, such as 6-4 6-2 or W/O
        elif unread and not values.count() and not _is_needed(role, self.layout):
            self._unused(role, "it holds no numbers")
        elif role == "score" and "rank" not in self.table:
            self._deciding_scores(values)
        else:
            if unread and "#" not in role:  # DNF may stand in any column of results
                unfinished = cells.ranks(written.values).is_infinite().arg_true()
                self.table[role] = written.as_values(
                    written.values.clone().scatter(unfinished, None)
                )
            self._convert(role, values, "is not a number. Correct it.")

    def _deciding_scores(self, values: pl.Series) -> None:
        """DNF becomes the lowest score there is."""
        if values.has_nulls():
            words = cells.ranks(self.table["score"].values)
            values = values.fill_null(-words.zip_with(words.is_infinite(), values))
        absent = "Without a rank, every row needs one."
        self._convert("score", values, "is not a number. Correct it.", absent)
        self.table.leave_out(
            self.table["score"].where(values == -cells.ABSENT), "row", "marked DNS"
        )


def _is_typed(role: str) -> bool:
    return role.startswith(KEPT) or role.partition("#")[0] in (*_NUMBERS, "time", "rank")


def _is_needed(role: str, layout: Layout) -> bool:
    if role == "score":
        return "rank" not in layout.roles and layout.shape != "game"
    if role == "match":
        return layout.shape != "game"
    asked = role.startswith(KEPT) and role not in layout.spare
    return asked or "#" in role or role in ("player", "players", "rank", "result")
