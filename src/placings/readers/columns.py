"""Take the columns that matter out of a raw table, and apply `--where` on the way."""

from collections.abc import Mapping
from itertools import islice

import numpy as np
import polars as pl

from placings.errors import PlacingsError, did_you_mean
from placings.log.build import KEPT
from placings.log.encoded import Encoded, Encoder
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import Diagnostics, quoted, some
from placings.readers.options import Options
from placings.readers.raw_table import ROW, RawTable
from placings.readers.schema import headers
from placings.readers.schema.schema import Schema
from placings.readers.table import Table, joined
from placings.readers.values.names import LISTED
from placings.readers.values.text import as_text, folded, in_calendar, trimmed


def schema_by_names(
    raw: RawTable, names: Mapping[str, list[str]], needed: tuple[str, ...], cure: str
) -> Schema:
    """For a list of players that is no log. Each role takes the first of its `names` there is."""
    schema = Schema("player")
    for role, known in names.items():
        if found := [h for name in known for h in raw.header if headers.key(h) == name]:
            schema.roles[role] = (found[0],)
        elif role in needed:
            raise PlacingsError(
                f"{raw.name}: has no {role} column; its columns are {some(raw.header, 12)}. {cure}"
            )
    return schema


def load(raw: RawTable, schema: Schema, options: Options, diagnostics: Diagnostics) -> Table | None:
    """The cells as they are written, or None if there are no rows."""
    diagnostics.open(raw.name, raw.unit)
    filters = _filters(raw, schema, options)
    wanted = [header for names in schema.roles.values() for header in names]
    encoders = {
        role: Encoder(role.startswith((KEPT, "moves", *STATISTICS))) for role in schema.roles
    }
    places = bytearray()
    batches = raw.batches(list(dict.fromkeys([*wanted, *filters])))
    for batch in islice(batches, 1 if options.first_batch else None):
        at = diagnostics.locate(batch[ROW].to_numpy())
        if filters:
            chosen = np.logical_and.reduce([_is_one_of(batch[h], v) for h, v in filters.items()])
            batch, at = batch.filter(pl.Series(chosen)), at[chosen]
        if batch.height:
            places += at.data
            for role, names in schema.roles.items():
                encoders[role].add(_cells(batch, role, names))
    if not places:
        return None
    columns = {role: encoders.pop(role).finish() for role in schema.roles}
    return Table(columns, np.frombuffer(places, np.int32), diagnostics)


def _cells(batch: pl.DataFrame, role: str, names: tuple[str, ...]) -> pl.Series:
    if len(names) > 1:
        parts = [trimmed(batch[name]) for name in names]
        if role == "result":  # sets, of which each side may have its own column
            sets = joined(parts, " ").str.replace_all(r" ?([-–:]) ?", "$1")
            return sets.zip_with(
                sets.str.contains("[-–:]"), sets.str.replace_all(r"(\d+) (\d+)", "$1-$2")
            )
        if role != "time":
            return joined(parts, " " if role == "player" else "/")
        # A spreadsheet keeps a bare date at midnight, and a bare time of day on its day 0.
        day = parts[0].str.replace(r"[ T]00:00:00(\.0+)?$", "")
        return joined([day, parts[1].str.replace(r"^1899-12-3[01] ", "")], " ")
    column = in_calendar(batch[names[0]])
    dtype = column.dtype
    if role.startswith("player") and dtype == pl.List and not dtype.inner.is_nested():  # type: ignore[attr-defined]
        return column.cast(pl.List(pl.String)).list.join(LISTED) + LISTED
    if dtype.is_decimal():
        return column.cast(pl.String).str.replace(r"\.0+$", "")
    plain = dtype.is_numeric() or dtype in (pl.Date, pl.Datetime, pl.Boolean)
    return column if plain else as_text(column)


def _filters(raw: RawTable, schema: Schema, options: Options) -> Mapping[str, tuple[str, ...]]:
    filters = {}
    for name, values in options.where.items():
        if name in raw.settled:
            continue
        header = headers.find(name, raw.header) or schema.roles.get(name, (None,))[0]
        if header is None:
            raise PlacingsError(
                f"{raw.name}: has no column {name!r} for --where."
                f"{did_you_mean(name, raw.header)} Choose one of: {some(raw.header, 20)}."
            )
        filters[header] = values
    return filters


def _is_one_of(column: pl.Series, values: tuple[str, ...]) -> np.ndarray:
    """Equal as text in any case, or as a number that is only written with a point: 2 and 2.0."""

    def plain(text: pl.Series) -> pl.Series:
        return folded(text).str.replace(r"^(-?\d+)[.,]0+$", "$1").fill_null("")

    coded = Encoded.of(as_text(column))
    return coded.where(
        plain(coded.values).is_in(plain(pl.Series(values, dtype=pl.String)).implode())
    )


def nothing_chosen(raw: RawTable, options: Options) -> PlacingsError:
    asked = " ".join(f"--where {n}={v}" for n, values in options.where.items() for v in values)
    seen = [
        f" The first values of {header} are {some([*map(quoted, values)], 8)}."
        for name in options.where
        if (header := headers.find(name, raw.header))
        and (values := dict.fromkeys(raw.sample[header]))
    ]
    return PlacingsError(f"{raw.name}: no row fits {asked}. Choose another value.{''.join(seen)}")
