"""Read a queue: a table of `ticket player waited`, with one row a player, and perhaps regions."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from placings.errors import PlacingsError, quoted, some
from placings.readers.columns import load, schema_by_names
from placings.readers.diagnostics import MENTIONED_HEADERS, Diagnostics
from placings.readers.formats import tables_of
from placings.readers.formats.frame import is_frame, read_frame
from placings.readers.options import Options
from placings.readers.queue.regions import Regions, ping_headers, read_regions
from placings.readers.raw_table import IS_EMPTY, RawTable
from placings.readers.schema.headers import names_of
from placings.readers.schema.schema import Schema
from placings.readers.sources import opened
from placings.readers.table import Table
from placings.readers.values.numbers import numbers
from placings.readers.values.text import trimmed

_NAMES = {
    "ticket": ["ticket", "ticketid", "party", "partyid"],
    "player": names_of("player"),
    "waited": ["waited", "wait", "waiting", "waittime", "waitedseconds", "secondswaited"],
    "region": ["region", "regionid", "regionname"],
}
_HEADER = "A queue needs the header ticket,player,waited."
_TYPES = {"ticket": pl.String, "player": pl.String, "waited": pl.Float64}


class Queue(NamedTuple):
    rows: pl.DataFrame  # `ticket player waited`
    regions: Regions | None  # None if no row has a region or a ping
    has_region_columns: bool


def read_queue(source: Any, squad: int) -> Queue:
    """Return the checked rows of a file, a frame or a list. No ticket has more than `squad`."""
    diagnostics = Diagnostics()
    if not isinstance(source, str | os.PathLike):
        frame = source if is_frame(source) else _frame_of(source)
        return _queue(read_frame(frame, "the queue"), diagnostics, squad)
    # The names are given under any role, only so that the header is known by them.
    options = Options(columns={"player": tuple(_TYPES)})
    try:
        with opened(os.fspath(source), options, diagnostics) as stream:
            return _queue(tables_of(stream)[0], diagnostics, squad)
    except PlacingsError as error:
        if not str(error).endswith(IS_EMPTY):
            raise
        # The usual message for an empty file asks for the header of a log.
        raise PlacingsError(f"{source}: is empty. {_HEADER}") from None


def _frame_of(rows: Any) -> pl.DataFrame:
    """Make a frame of a dict of columns, or of rows that are dicts or tuples."""
    try:
        if isinstance(rows, Mapping):
            return pl.DataFrame(dict(rows), strict=False)
        rows = list(rows)
        if not rows:
            return pl.DataFrame(schema=_TYPES)
        # A tuple may have a region after its wait.
        names = None if isinstance(rows[0], Mapping) else list(_NAMES)[: max(len(rows[0]), 3)]
        return pl.DataFrame(rows, names, orient="row", infer_schema_length=None, strict=False)
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        raise PlacingsError(
            "The queue is no table. Give a frame, a file, or rows like "
            "{'ticket': 't1', 'player': 'ana', 'waited': 12}. Tuples are ticket, player, waited "
            "and perhaps region, all of one length."
        ) from None


def _queue(raw: RawTable, diagnostics: Diagnostics, squad: int) -> Queue:
    schema = schema_by_names(raw, _NAMES, ("ticket", "player"), _HEADER)
    schema.roles.update(ping_headers(raw))
    has_region_columns = not schema.roles.keys() <= _TYPES.keys()
    table = load(raw, schema, Options(), diagnostics)
    if table is None:
        return Queue(pl.DataFrame(schema=_TYPES), None, has_region_columns)
    _note_unused(raw, schema, diagnostics)
    escaped = raw.separator is not None
    cells = pl.DataFrame({role: trimmed(table[role].series(), escaped) for role in schema.roles})
    blank = cells.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()
    table.drop(blank)
    queue = cells.filter(~blank)
    waited = _waits(table, queue, raw)
    _check_tickets(table, queue, squad)
    regions = read_regions(table, queue, raw) if has_region_columns else None
    diagnostics.refuse_bad_rows()
    return Queue(queue.select("ticket", "player", waited=waited), regions, has_region_columns)


def _note_unused(raw: RawTable, schema: Schema, diagnostics: Diagnostics) -> None:
    """Name the other columns, lest a `mode` or a misspelt `region` seem to keep tickets apart."""
    used = {header for headers in schema.roles.values() for header in headers}
    unused = [quoted(name) for name in raw.header if name not in used and any(raw.sample[name])]
    if unused:
        diagnostics.note(
            f"{raw.name}: did not use {some(unused, MENTIONED_HEADERS)}. A queue's columns are "
            "ticket, player, waited, region, and pings such as ping_eu."
        )


def _waits(table: Table, queue: pl.DataFrame, raw: RawTable) -> pl.Series:
    """Return the seconds that each row has waited."""
    note = table.diagnostics.note
    if "waited" not in table:
        note(f"{raw.name}: has no waited column, so every ticket takes any lobby.")
        return pl.Series(np.full(queue.height, np.inf))
    decimal = None if queue["waited"].str.contains(",").any() else "point"
    waited = numbers(queue["waited"], decimal, raw.separator, note)
    unusable = (waited < 0).fill_null(True).to_numpy()
    table.reject(unusable, "waited", lambda cell: f"the wait is {cell}. Give seconds, 0 or more.")
    return waited


def _check_tickets(table: Table, queue: pl.DataFrame, squad: int) -> None:
    def reject(wrong: pl.Expr, shown: str, message: str) -> None:
        table.reject(queue.select(wrong).to_series().to_numpy(), shown, message.format)

    ticket, player = pl.col("ticket"), pl.col("player")
    reject(player.is_null(), "ticket", "the ticket {} has no player. Add the name.")
    reject(ticket.is_null(), "player", "{} has no ticket. Give a solo one of their own.")
    reject(~player.is_first_distinct(), "player", "{} is queued twice. Keep one row.")
    first_too_many = pl.int_range(pl.len()).over("ticket") == squad
    reject(
        first_too_many,
        "ticket",
        f"the ticket {{}} has more players than a team of {squad}. Split it, or raise `squad`.",
    )
