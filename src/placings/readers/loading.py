"""Take the columns that matter out of a sheet, and apply `--where` on the way."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from placings.errors import PlacingsError, did_you_mean
from placings.log.coded import Coded, Encoder
from placings.readers import cells, headers
from placings.readers.findings import Findings, quoted, some
from placings.readers.layout import KEPT, Layout
from placings.readers.options import Options
from placings.readers.sheet import ROW, Sheet
from placings.readers.table import Table, joined


class _Column:
    """Text is coded. Fractions seldom repeat, so those that have a type are only collected."""

    def __init__(self, role: str) -> None:
        self._may_collect = role.startswith(KEPT) or role in ("damage", "score")
        self._encoder = Encoder()
        self._fractions: list[pl.Series] = []

    def add(self, batch: pl.Series) -> None:
        if self._may_collect and batch.dtype.is_float():
            self._fractions.append(batch)
        else:
            self._encoder.add(batch)

    def finish(self) -> Coded:
        if not self._fractions:
            return self._encoder.finish()
        values = pl.concat(self._fractions).rechunk()
        return Coded(values, np.arange(len(values), dtype=np.int32))


def load(sheet: Sheet, layout: Layout, options: Options, findings: Findings) -> Table | None:
    """The cells as they are written, or None if there are no rows."""
    findings.open(sheet.name, sheet.unit)
    filters = _filters(sheet, layout, options)
    wanted = [header for names in layout.roles.values() for header in names]
    encoders = {role: _Column(role) for role in layout.roles}
    places = bytearray()
    for batch in sheet.batches(list(dict.fromkeys([*wanted, *filters]))):
        at = findings.locate(batch[ROW].to_numpy())
        if filters:
            chosen = np.logical_and.reduce([_is_one_of(batch[h], v) for h, v in filters.items()])
            batch, at = batch.filter(pl.Series(chosen)), at[chosen]
        if batch.height:
            places += at.data
            for role, names in layout.roles.items():
                encoders[role].add(_cells(batch, role, names))
    if not places:
        return None
    columns = {role: encoders.pop(role).finish() for role in layout.roles}
    return Table(columns, np.frombuffer(places, np.int32), findings)


def _cells(batch: pl.DataFrame, role: str, names: tuple[str, ...]) -> pl.Series:
    if len(names) > 1:
        parts = [cells.text(batch[name]) for name in names]
        if role != "time":
            return joined(parts, "/")
        # A spreadsheet keeps a bare date at midnight, and a bare time of day on its day 0.
        day = parts[0].str.replace(r"[ T]00:00:00(\.0+)?$", "")
        return joined([day, parts[1].str.replace(r"^1899-12-3[01] ", "")], " ")
    column = cells.in_calendar(batch[names[0]])
    dtype = column.dtype
    if role == "players" and dtype == pl.List and not dtype.inner.is_nested():  # type: ignore[attr-defined]
        return column.cast(pl.List(pl.String)).list.join("\x1f") + "\x1f"
    if dtype.is_decimal():
        return column.cast(pl.String).str.replace(r"\.0+$", "")
    plain = dtype.is_numeric() or dtype in (pl.Date, pl.Datetime, pl.Boolean)
    return column if plain else cells.as_text(column)


def _filters(sheet: Sheet, layout: Layout, options: Options) -> Mapping[str, tuple[str, ...]]:
    filters = {}
    for name, values in options.where.items():
        if name in sheet.settled:
            continue
        header = headers.find(name, sheet.header) or layout.roles.get(name, (None,))[0]
        if header is None:
            raise PlacingsError(
                f"{sheet.name}: has no column {name!r} for --where."
                f"{did_you_mean(name, sheet.header)} Choose one of: {some(sheet.header, 20)}."
            )
        filters[header] = values
    return filters


def _is_one_of(column: pl.Series, values: tuple[str, ...]) -> np.ndarray:
    """Equal as text in any case, or as a number that is only written with a point: 2 and 2.0."""

    def plain(text: pl.Series) -> pl.Series:
        return cells.folded(text).str.replace(r"^(-?\d+)[.,]0+$", "$1").fill_null("")

    coded = Coded.of(cells.as_text(column))
    return coded.where(
        plain(coded.values).is_in(plain(pl.Series(values, dtype=pl.String)).implode())
    )


def nothing_chosen(sheet: Sheet, options: Options) -> PlacingsError:
    asked = " ".join(f"--where {n}={v}" for n, values in options.where.items() for v in values)
    seen = [
        f" The first values of {header} are {some([*map(quoted, values)], 8)}."
        for name in options.where
        if (header := headers.find(name, sheet.header))
        and (values := dict.fromkeys(sheet.sample[header]))
    ]
    return PlacingsError(f"{sheet.name}: no row fits {asked}. Choose another value.{''.join(seen)}")
