"""Give each column its type, and mark as bad the rows whose cells cannot have it."""

from dataclasses import dataclass, replace

import polars as pl

from placings.errors import PlacingsError, quoted
from placings.log.build import KEPT
from placings.log.encoded import Encoded
from placings.log.handicaps import HANDICAP_CURE, KOMI_CURE, TERMS
from placings.log.statistics import STATISTICS
from placings.readers import limits
from placings.readers.checks.outliers import leave_out_sentinels
from placings.readers.checks.weights import are_match_weights
from placings.readers.diagnostics import CurableError, Cure, unsaid
from placings.readers.junk_rows import drop_other_rows, fill_merged_cells, share_merged_statistics
from placings.readers.options import DECIMALS, Options
from placings.readers.schema.schema import Schema
from placings.readers.table import ID_TIME, Table, kind_of
from placings.readers.values import dates
from placings.readers.values.handicaps import colours, handicaps, komis
from placings.readers.values.numbers import numbers, seconds, switches
from placings.readers.values.ranks import ABSENT, ranks, statuses
from placings.readers.values.text import as_text, missing, trimmed
from placings.readers.values.zones import from_local, other_zone

_NUMBERS = (*STATISTICS, "weight")
_SWITCHES = ("home", "neutral", "draw")
_IDS = ("match", "team", "player", "event", "match_number", "season", "division")
# A frame's numbers or dates stay as they are in these roles. All others become text.
_TYPED = (*_NUMBERS, "time", "rank", "moves", "penalty")
_NOT_A_NUMBER = "is not a number. Correct it."

# Ids are searched for an ending `.0` only if one of the first few has it. Since all must have it,
# the number only has to get past a blank.
_FIRST_IDS = 9


@dataclass
class Conversion:
    """The conversion of the rows of files that are written alike. `run` changes `table`."""

    table: Table
    schema: Schema

    @property
    def options(self) -> Options:
        return self.schema.options

    def run(self) -> None:
        self._tidy_text()
        drop_other_rows(self.table, self.schema)
        if not self.schema.undated_left_out:
            fill_merged_cells(self.table, self.schema)
        for role in list(self.table.columns):
            if role != "status":  # which is read together with the rank
                self._parse(role)
        self.table.columns.pop("status", None)
        share_merged_statistics(self.table, self.schema)

    def _tidy_text(self) -> None:
        """Trim all text, and turn into text the columns that are to have no other type."""
        for role, column in self.table.columns.items():
            dtype = column.values.dtype
            typed = role.startswith(KEPT) or kind_of(role) in _TYPED
            if dtype.is_integer() and not typed:  # whole numbers need no trimming
                self.table[role] = replace(column, values=column.values.cast(pl.String))
            elif dtype == pl.String or not typed:
                self.table[role] = column.as_values(self._text(role))

    def _parse(self, role: str) -> None:
        kind = kind_of(role)
        if not _is_needed(role, self.schema) and not self.table[role].values.count():
            self._drop(role)
        elif role == "time":
            self._times()
        elif role == "rank":
            self._ranks()
        elif kind == "rank":
            self._store(role, ranks(self.table[role].values), "is not a place. Correct it.")
        elif role == "penalty":
            self._penalties()
        elif role in TERMS:
            self._terms(role)
        elif kind in _SWITCHES:
            self._switches(role)
        elif kind in _NUMBERS or (role.startswith(KEPT) and role not in self.schema.texts):
            self._numbers(role)

    def _about(self, role: str, message: str) -> str:
        return f"{self.schema.name}, column {quoted(self.schema.header(role))}: {message}"

    def _note(self, role: str, message: str) -> None:
        self.table.diagnostics.note(self._about(role, message))

    def _drop(self, role: str, because: str | None = None) -> None:
        """Stop using a column, with a note if there is a reason to give."""
        del self.table.columns[role]
        if because:
            self._note(role, f"is not used as {role}, because {because}.")

    def _store(self, role: str, values: pl.Series, fault: str, if_blank: str | None = None) -> None:
        """Replace a column's cells with the `values` that were parsed from them.

        A cell that gave no value is bad, and `fault` says why. A blank is bad only if `if_blank`
        gives the cure for one.
        """
        column = self.table[role]
        if values.has_nulls():
            header = self.schema.header(role)
            blank = missing(column.values)
            wrong = column.where(values.is_null() & ~blank)
            self.table.reject(wrong, role, lambda cell: f"the {header} {cell} {fault}")
            if if_blank:
                complaint = f"has no {header}. {if_blank}"
                self.table.reject(column.where(blank), role, lambda _: complaint)
        self.table[role] = column.as_values(values)

    def _text(self, role: str) -> pl.Series:
        text = as_text(self.table[role].values)
        if role not in self.schema.spare:
            self._reject_long_cells(role, text)
        text = trimmed(text, escaped=self.schema.separator is not None)
        # pandas writes the id 7 as 7.0 if any id of its column is missing.
        if kind_of(role) in _IDS and text.head(_FIRST_IDS).str.ends_with(".0").any():
            whole = text.str.extract(r"^(-?\d+)\.0$")
            if whole.count() == text.count():
                self._note(role, "all ids end in .0, which was left off.")
                return whole
        return text

    def _reject_long_cells(self, role: str, text: pl.Series) -> None:
        if not (text.str.len_bytes() > limits.FIELD).any():  # bytes are quicker to count
            return
        longest = limits.FIELD * limits.ROSTER_FIELDS if role == "players" else limits.FIELD
        self.table.reject(
            self.table[role].where(text.str.len_chars() > longest),
            role,
            lambda cell: f"{cell} is past the limit of {longest:,} characters. Shorten it.",
        )

    def _times(self) -> None:
        table = self.table
        style = self.schema.date_style
        zone = self.options.timezone
        column = table["time"] = table["time"].used()
        values, offsets = dates.times(column.values, style, lambda why: self._note("time", why))
        if not values.count() and missing(column.values).all():
            self._drop("time")
            return
        advice = other_zone(values, offsets, zone)
        if advice:
            self._note("time", advice)
        if zone:
            table[ID_TIME] = column.as_values(values)
            names_its_zone = offsets.is_not_null()
            values = values.zip_with(names_its_zone, from_local(values, zone))
        if self.schema.undated_left_out:
            table.leave_out(column.empty(), "game", "with no date")
        mostly_unread = column.where(values.is_null()).sum() > len(table) / 2
        if mostly_unread:
            table.diagnostics.offer(Cure("to ignore the times", {"time": ()}))
        example = f"the others ({style})" if style else "2025-01-31"
        fault = f"is not a date. Write it like {example}."
        self._store("time", values, fault, if_blank="Give every row its date.")

    def _ranks(self) -> None:
        if "score" in self.table and not self.table["rank"].values.count():
            self._drop("rank", because="it is empty")
            return
        if "status" in self.table:
            self._apply_status()
        cure = "Write a place such as 3, or DNF, DSQ or DNS."
        values = ranks(self.table["rank"].values)
        self._store("rank", values, f"is not a number. {cure}", if_blank=cure)
        self.table.leave_out(self.table["rank"].where(values == ABSENT), "row", "marked DNS")

    def _apply_status(self) -> None:
        """Let a status such as `R` stand in for a missing rank, and mark who did not start."""
        rank = self.table["rank"]
        status = self.table.columns.pop("status")
        by_status = status.as_values(statuses(status.values)).series()
        unranked = pl.Series(rank.where(missing(rank.values)))
        overrides = (unranked | (by_status == ABSENT)) & by_status.is_not_null()
        words = as_text(by_status).replace({"inf": "DNF", "-inf": "DNS"})
        cells = words.zip_with(overrides.fill_null(False), as_text(rank.series()))
        self.table["rank"] = Encoded.of(cells)

    def _switches(self, role: str) -> None:
        cells = self.table[role].values
        values = colours(cells) if role == "home" and self.schema.is_go else switches(cells)
        if values.has_nulls():
            self.table.diagnostics.offer(Cure("to ignore that column", {role: ()}))
        self._store(role, values, "is not 1 or 0. Correct it.")

    def _terms(self, role: str) -> None:
        """Read Go's handicap or komi."""
        written = self.table[role] = self.table[role].used()
        if role == "handicap":
            values, fault = handicaps(written.values), f"cannot be used. {HANDICAP_CURE}"
        else:
            values = komis(written.values, lambda why: self._note(role, why))
            fault = f"cannot be used. {KOMI_CURE}"
        if _any_unread(written, values):
            self.table.diagnostics.offer(Cure("to ignore that column", {role: ()}))
        self._store(role, values, fault)

    def _penalties(self) -> None:
        """Read the points that are taken off, whichever sign the sheet gives them."""
        written = self.table["penalty"] = self.table["penalty"].used()
        decimal = self.options.decimal or _decimal_of_small_numbers(written)
        values = numbers(written.values, decimal, None, unsaid)
        not_points = _any_unread(written, values) or written.values.dtype == pl.Boolean
        if not_points and "penalty" not in self.options.columns:
            self._drop("penalty", because="it does not hold only numbers")
            return
        if not (values > 0).any():
            values = values.abs()
        self._store("penalty", values, _NOT_A_NUMBER)

    def _numbers(self, role: str) -> None:
        written = self.table[role] = self.table[role].used()
        values = self._parsed_numbers(role)
        if self.options.low_wins and kind_of(role) == "score":  # as in a race against the clock
            values = values.fill_null(seconds(written.values))
        unread = _any_unread(written, values)
        if unread and role in self.schema.spare:
            self.table.diagnostics.unused.append(self.schema.header(role))
            self._drop(role)
        elif unread and role.startswith(KEPT):
            self.table[role] = written.as_values(as_text(written.values))
        elif role == "score" and self.schema.shape == "game":
            pass  # a game's one score tells its course, such as 6-4 6-2 or W/O, and stays as it is
        elif unread and not values.count() and not _is_needed(role, self.schema):
            self._drop(role, because="it holds no numbers")
        elif role == "weight" and not are_match_weights(self.table, self.schema, values):
            self._drop(role)
        elif role == "score" and not self.table.present("rank", "result"):
            self._deciding_scores(values)
        else:
            # DNF or DNS in a column of results is a blank, and so is DNS in a player's own.
            if unread and ("#" not in role or "player#1" in self.schema.constants):
                unfinished = ranks(written.values).is_infinite().arg_true()
                blanked = written.values.clone().scatter(unfinished, None)
                self.table[role] = written.as_values(blanked)
            self._store(role, values, _NOT_A_NUMBER)

    def _parsed_numbers(self, role: str) -> pl.Series:
        """Parse a column. One that nobody asked for causes neither a note nor an error."""
        written = self.table[role]
        spare = role in self.schema.spare
        decimal = _decimal_of_small_numbers(written) if role == "weight" else self.options.decimal

        def guessed(why: str) -> None:
            if not spare:
                self._note(role, why)

        try:
            return numbers(written.values, decimal, self.schema.separator, guessed)
        except PlacingsError as error:
            if spare:
                return pl.repeat(None, len(written.values), dtype=pl.Float64, eager=True)
            cures = [
                Cure(f"if the decimal mark is a {m}", options={"decimal": m}) for m in DECIMALS
            ]
            raise CurableError(self._about(role, str(error)), cures) from None

    def _deciding_scores(self, values: pl.Series) -> None:
        """Store the scores of a table with no ranks, where DNF is the lowest score there is."""
        if values.has_nulls():
            # As a rank DNF is infinite, and a score runs the other way.
            as_ranks = ranks(self.table["score"].values)
            values = values.fill_null(-as_ranks.zip_with(as_ranks.is_infinite(), values))
        self._store("score", values, _NOT_A_NUMBER, if_blank="Without a rank, every row needs one.")
        self.table.leave_out(self.table["score"].where(values == -ABSENT), "row", "marked DNS")
        leave_out_sentinels(self.table, ["score"], self.options, "row")


def _any_unread(written: Encoded, values: pl.Series) -> bool:
    """Return whether a cell that is not blank gave no value."""
    return values.has_nulls() and (values.is_null() & ~missing(written.values)).any()


def _decimal_of_small_numbers(column: Encoded) -> str:
    """Return the decimal mark of numbers that never run to thousands, and so have no other mark."""
    return "comma" if as_text(column.values).str.contains(",").any() else "point"


def _is_needed(role: str, schema: Schema) -> bool:
    """Return whether a column must stay even if it is empty or cannot be read."""
    if role == "score":
        return not {"rank", "result"} & set(schema.roles) and schema.shape != "game"
    if role == "match":
        return schema.shape in ("player", "team")
    asked_for = role.startswith(KEPT) and role not in schema.spare
    return asked_for or "#" in role or role in ("player", "players", "rank", "result")
