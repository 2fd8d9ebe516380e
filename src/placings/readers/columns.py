"""Take the columns that matter out of a raw table, and apply `--where` on the way."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
import polars as pl

from placings.errors import PlacingsError, did_you_mean, quoted, some
from placings.log.build import KEPT
from placings.log.encoded import Encoded, Encoder, Mask, Numbers
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import MENTIONED_HEADERS, SHOWN_HEADERS, Diagnostics
from placings.readers.options import Options
from placings.readers.raw_table import ROW, RawTable
from placings.readers.schema import headers
from placings.readers.schema.schema import Schema
from placings.readers.table import Table
from placings.readers.values.names import LISTED
from placings.readers.values.text import as_text, folded, in_calendar, trimmed

_MEASURED = (KEPT, "moves", *STATISTICS)  # how the roles begin whose values seldom repeat
_SHOWN_VALUES = 8  # of a column that --where found nothing in. A judgement: they fit on a line


def schema_by_names(
    raw: RawTable, names: Mapping[str, list[str]], needed: tuple[str, ...], cure: str
) -> Schema:
    """Return the schema of a list of players that is no log, such as starting ratings.

    Each role takes the first of its `names` that the table has.
    """
    schema = Schema("player")
    for role, known in names.items():
        found = [header for name in known for header in raw.header if headers.key(header) == name]
        if found:
            schema.roles[role] = (found[0],)
        elif role in needed:
            columns = some(raw.header, MENTIONED_HEADERS)
            raise PlacingsError(
                f"{raw.name}: has no {role} column; its columns are {columns}. {cure}"
            )
    return schema


def load(raw: RawTable, schema: Schema, options: Options, diagnostics: Diagnostics) -> Table | None:
    """Return the cells as they are written, or None if there are no rows."""
    diagnostics.open(raw.name, raw.unit)
    filters = _filters(raw, schema, options)
    wanted = [header for names in schema.roles.values() for header in names]
    batches = raw.batches(list(dict.fromkeys([*wanted, *filters])))
    if options.first_batch:
        batches = islice(batches, 1)
    rows = 0 if filters or options.first_batch else raw.expected_rows
    encoders = {role: Encoder(rows, measured=role.startswith(_MEASURED)) for role in schema.roles}
    all_at = Numbers(rows)
    for batch in batches:
        at = diagnostics.locate(batch[ROW].to_numpy())
        if filters:
            fits = [_is_one_of(batch[header], values) for header, values in filters.items()]
            chosen = np.logical_and.reduce(fits)
            batch = batch.filter(pl.Series(chosen))
            at = at[chosen]
        if batch.height:
            all_at.more(len(at))[:] = at
            for role, names in schema.roles.items():
                encoders[role].add(_cells(batch, role, names))
    if not all_at:
        return None
    columns = {role: encoders.pop(role).finish() for role in schema.roles}
    return Table(columns, all_at.all(), diagnostics)


def _cells(batch: pl.DataFrame, role: str, names: tuple[str, ...]) -> pl.Series:
    """Return the cells of a role as one column of text, numbers, dates or booleans."""
    if len(names) > 1:
        return _combined(role, [trimmed(batch[name]) for name in names])
    column = in_calendar(batch[names[0]])
    dtype = column.dtype
    if role.startswith("player") and isinstance(dtype, pl.List) and not dtype.inner.is_nested():
        # The last mark shows that the cell was a list, even if it holds only one name.
        return column.cast(pl.List(pl.String)).list.join(LISTED) + LISTED
    if dtype.is_decimal():
        return column.cast(pl.String).str.replace(r"\.0+$", "")
    if dtype.is_numeric() or dtype in (pl.Date, pl.Datetime, pl.Boolean):
        return column
    return as_text(column)


def _combined(role: str, parts: list[pl.Series]) -> pl.Series:
    """Return as one text the cells of a role that has several columns."""
    if role == "result":
        # The columns are a game's sets. Each holds `21-15`, or else one side's points.
        sets = _joined(parts, " ").str.replace_all(r" ?([-–:]) ?", "$1")
        paired = sets.str.replace_all(r"(\d+) (\d+)", "$1-$2")
        return sets.zip_with(sets.str.contains("[-–:]"), paired)
    if role == "time" and len(parts) > 2:  # a year, a month and a day
        return _joined(parts, "-")
    if role == "time":
        # A spreadsheet keeps a bare date at midnight, and a bare time of day on its day 0.
        day = parts[0].str.replace(r"[ T]00:00:00(\.0+)?$", "")
        clock = parts[1].str.replace(r"^1899-12-3[01] ", "")
        return _joined([day, clock], " ")
    return _joined(parts, " " if role == "player" else "/")


def _joined(parts: Sequence[pl.Series], separator: str) -> pl.Series:
    """Return the cells of each row as one text, without the blank ones."""
    frame = pl.DataFrame({str(number): part for number, part in enumerate(parts)})
    text = pl.concat_str(pl.all(), separator=separator, ignore_nulls=True)
    return frame.select(text.replace("", None)).to_series()


def _filters(raw: RawTable, schema: Schema, options: Options) -> Mapping[str, tuple[str, ...]]:
    """Return by header the values that `--where` allows. It may name a column by its role."""
    filters = {}
    for name, values in options.where.items():
        if name in raw.settled:
            continue
        header = headers.find(name, raw.header)
        if header is None and name in schema.roles:
            header = schema.roles[name][0]
        if header is None:
            raise PlacingsError(
                f"{raw.name}: has no column {name!r} for --where.{did_you_mean(name, raw.header)} "
                f"Choose one of: {some(raw.header, SHOWN_HEADERS)}."
            )
        filters[header] = values
    return filters


def _is_one_of(column: pl.Series, values: tuple[str, ...]) -> Mask:
    """Return which cells are among `values`. Case does not matter, and `2.0` is `2`."""

    def plain(text: pl.Series) -> pl.Series:
        return folded(text).str.replace(r"^(-?\d+)[.,]0+$", "$1").fill_null("")

    cells = Encoded.of(as_text(column))
    allowed = plain(pl.Series(values, dtype=pl.String))
    return cells.where(plain(cells.values).is_in(allowed.implode()))


def nothing_chosen(raw: RawTable, options: Options) -> PlacingsError:
    """Return the error for a `--where` that no row fits, with values that some rows have."""
    flags = []
    hints = ""
    for name, values in options.where.items():
        flags += [f"--where {name}={value}" for value in values]
        header = headers.find(name, raw.header)
        if header and raw.sample[header]:
            seen = [quoted(cell) for cell in dict.fromkeys(raw.sample[header])]
            hints += f" The first values of {header} are {some(seen, _SHOWN_VALUES)}."
    return PlacingsError(f"{raw.name}: no row fits {' '.join(flags)}. Choose another value.{hints}")
