"""Give each column its type, and mark the cells that have none as bad."""

from dataclasses import dataclass, replace

import polars as pl

from placings.errors import PlacingsError
from placings.log.build import KEPT
from placings.log.encoded import Encoded
from placings.log.statistics import STATISTICS
from placings.readers import limits
from placings.readers.diagnostics import Cure, quoted
from placings.readers.junk_rows import drop_other_rows, fill_merged_cells, share_merged_statistics
from placings.readers.options import Options
from placings.readers.schema.schema import Schema
from placings.readers.table import ID_TIME, Table
from placings.readers.values import dates
from placings.readers.values.numbers import numbers, switches
from placings.readers.values.ranks import ABSENT, ranks, statuses
from placings.readers.values.text import as_text, missing, trimmed
from placings.readers.values.zones import from_local, other_zone

_NUMBERS = (*STATISTICS, "weight")
_SWITCHES = ("home", "neutral", "draw")
_IDS = ("match", "team", "player", "event", "match_number", "season", "division")


@dataclass
class Conversion:
    """Of the rows of files that are written alike."""

    table: Table
    schema: Schema
    options: Options

    def run(self) -> None:
        for role, column in self.table.columns.items():
            if column.values.dtype.is_integer() and not _is_typed(role):  # needs no cleaning
                self.table[role] = replace(column, values=column.values.cast(pl.String))
            elif column.values.dtype == pl.String or not _is_typed(role):
                self.table[role] = column.as_values(self._text(role))
        drop_other_rows(self.table, self.schema)
        if not self.schema.undated_left_out:
            fill_merged_cells(self.table, self.schema)
        for role in [role for role in self.table.columns if role != "status"]:
            kind = role.partition("#")[0]
            if not _is_needed(role, self.schema) and not self.table[role].values.count():
                self._unused(role, None)
            elif role == "time":
                self._times()
            elif role == "rank":
                self._ranks()
            elif kind == "rank":
                self._convert(role, ranks(self.table[role].values), "is not a place. Correct it.")
            elif role == "penalty":
                self._penalties()
            elif kind in _SWITCHES:
                self._switches(role)
            elif kind in _NUMBERS or role.startswith(KEPT):
                self._numbers(role)
        self.table.columns.pop("status", None)
        share_merged_statistics(self.table, self.schema)
        if (
            "weight" in self.table
            and "weight" not in self.options.columns
            and (self.table["weight"].values > 10).any()
        ):
            self._note(
                "weight",
                "is used as how much each match counts, and runs past 10. If it is a body weight "
                "or a weight class, give --column weight= to ignore it.",
            )

    def _note(self, role: str, message: str) -> None:
        self.table.diagnostics.note(
            f"{self.schema.name}, column {quoted(self.schema.header(role))}: {message}"
        )

    def _unused(self, role: str, why: str | None) -> None:
        del self.table.columns[role]
        if why:
            self._note(role, f"is not used as {role}, because {why}.")

    def _text(self, role: str) -> pl.Series:
        column = self.table[role]
        text = as_text(column.values)
        if (text.str.len_bytes() > limits.FIELD).any() and role not in self.schema.spare:
            longest = limits.FIELD * (100 if role == "players" else 1)
            self.table.reject(
                column.where(text.str.len_chars() > longest),
                role,
                lambda cell: f"{cell} is past the limit of {longest:,} characters. Shorten it.",
            )
        text = trimmed(text, escaped=self.schema.separator is not None)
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
            blank, label = missing(column.values), self.schema.header(role)
            wrong = column.where(values.is_null() & ~blank)
            self.table.reject(wrong, role, lambda cell: f"the {label} {cell} {fault}")
            if absent:
                self.table.reject(column.where(blank), role, lambda _: f"has no {label}. {absent}")
        self.table[role] = column.as_values(values)

    def _times(self) -> None:
        table, style, zone = self.table, self.schema.date_style, self.options.timezone
        column = table["time"] = table["time"].used()
        values, offsets = dates.times(column.values, style, lambda why: self._note("time", why))
        if not values.count() and missing(column.values).all():
            self._unused("time", None)
            return
        if advice := other_zone(values, offsets, zone):
            self._note("time", advice)
        if zone:
            table[ID_TIME] = column.as_values(values)
            values = values.zip_with(offsets.is_not_null(), from_local(values, zone))
        if self.schema.undated_left_out:
            table.leave_out(column.empty(), "game", "with no date")
        if 2 * column.where(values.is_null()).sum() > len(table):
            table.diagnostics.offer(Cure("to ignore the times", {"time": ()}))
        like = "2025-01-31" if not style else f"the others ({style})"
        self._convert(
            "time", values, f"is not a date. Write it like {like}.", "Give every row its date."
        )

    def _ranks(self) -> None:
        column = self.table["rank"]
        if "score" in self.table and not column.values.count():
            self._unused("rank", "it is empty")
            return
        if "status" in self.table:
            column = self._with_status(column)
        cure = "Write a place such as 3, or DNF, DSQ or DNS."
        self._convert("rank", ranks(column.values), f"is not a number. {cure}", cure)
        rank = self.table["rank"]
        self.table.leave_out(rank.where(rank.values == ABSENT), "row", "marked DNS")

    def _with_status(self, rank: Encoded) -> Encoded:
        """A status such as `R` stands in for a missing rank, and marks who did not start."""
        status = self.table.columns.pop("status")
        told = status.as_values(statuses(status.values)).series()
        words = as_text(told).replace({"inf": "DNF", "-inf": "DNS"})
        needed = pl.Series(rank.where(missing(rank.values))) | (told == ABSENT)
        known = (needed & told.is_not_null()).fill_null(False)
        self.table["rank"] = Encoded.of(words.zip_with(known, as_text(rank.series())))
        return self.table["rank"]

    def _switches(self, role: str) -> None:
        values = switches(self.table[role].values)
        if values.has_nulls():
            self.table.diagnostics.offer(Cure("to ignore that column", {role: ()}))
        self._convert(role, values, "is not 1 or 0. Correct it.")

    def _penalties(self) -> None:
        """Points taken off, whichever sign the sheet gives them."""
        written = self.table["penalty"] = self.table["penalty"].used()
        values = numbers(
            written.values, self.schema.decimal or _mark(written), None, lambda _: None
        )
        unread = (
            (values.is_null() & ~missing(written.values)).any() if values.has_nulls() else False
        )
        if (unread or written.values.dtype == pl.Boolean) and "penalty" not in self.options.columns:
            self._unused("penalty", "it does not hold only numbers")
        else:
            self._convert(
                "penalty",
                values if (values > 0).any() else values.abs(),
                "is not a number. Correct it.",
            )

    def _numbers(self, role: str) -> None:
        written = self.table[role].used()
        spare, decimal = role in self.schema.spare, self.options.decimal
        if role == "weight":  # which never runs to thousands
            decimal = _mark(written)
        try:
            values = numbers(
                written.values,
                decimal,
                self.schema.separator,
                lambda why: None if spare else self._note(role, why),
            )
        except PlacingsError as error:
            if not spare:
                raise PlacingsError(
                    f"{self.schema.name}, column {quoted(self.schema.header(role))}: {error}"
                ) from None
            values = pl.repeat(None, len(written.values), dtype=pl.Float64, eager=True)
        self.table[role] = written
        unread = values.has_nulls() and (values.is_null() & ~missing(written.values)).any()
        if unread and spare:
            self.table.diagnostics.unused.append(self.schema.header(role))
            self._unused(role, None)
        elif unread and role.startswith(KEPT):
            self.table[role] = written.as_values(as_text(written.values))
        elif role == "score" and self.schema.shape == "game":
            pass  # the course of the game, such as 6-4 6-2 or W/O
        elif unread and not values.count() and not _is_needed(role, self.schema):
            self._unused(role, "it holds no numbers")
        elif role == "score" and "rank" not in self.table:
            self._deciding_scores(values)
        else:
            if unread and "#" not in role:  # DNF may stand in any column of results
                unfinished = ranks(written.values).is_infinite().arg_true()
                self.table[role] = written.as_values(
                    written.values.clone().scatter(unfinished, None)
                )
            self._convert(role, values, "is not a number. Correct it.")

    def _deciding_scores(self, values: pl.Series) -> None:
        """DNF becomes the lowest score there is."""
        if values.has_nulls():
            words = ranks(self.table["score"].values)
            values = values.fill_null(-words.zip_with(words.is_infinite(), values))
        absent = "Without a rank, every row needs one."
        self._convert("score", values, "is not a number. Correct it.", absent)
        self.table.leave_out(self.table["score"].where(values == -ABSENT), "row", "marked DNS")


def _mark(column: Encoded) -> str:
    return "comma" if as_text(column.values).str.contains(",").any() else "point"


def _is_typed(role: str) -> bool:
    return role.startswith(KEPT) or role.partition("#")[0] in (
        *_NUMBERS,
        "time",
        "rank",
        "moves",
        "penalty",
    )


def _is_needed(role: str, schema: Schema) -> bool:
    if role == "score":
        return "rank" not in schema.roles and schema.shape != "game"
    if role == "match":
        return schema.shape in ("player", "team")
    asked = role.startswith(KEPT) and role not in schema.spare
    return asked or "#" in role or role in ("player", "players", "rank", "result")
