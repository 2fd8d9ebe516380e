"""Read where each ticket of a queue can play: the columns `region` and `ping_NAME`."""

import re
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, quoted, some
from placings.kernels import Floats, Ints
from placings.log.encoded import Mask
from placings.readers.raw_table import RawTable
from placings.readers.table import Table
from placings.readers.values.numbers import numbers
from placings.readers.values.text import MISSING, missing

MOST_REGIONS = 100  # more than any cloud has, so that a column of something else is refused
_PING = "ping "  # the role of a column of pings is this and the name of its region
_PING_HEADERS = (
    re.compile(r"(?i:ping|latency)[\W_]+(.+)"),
    re.compile(r"(?:[Pp]ing|[Ll]atency)([A-Z].*)"),
    re.compile(r"(.+?)[\W_]+(?i:ping|latency)"),
)
_AFTER_NAME = re.compile(r"[\W_]+ms\W*$| \(\d+\)$", re.IGNORECASE)  # a unit, or a repeat's number
_NO_REGION = set(MISSING) - {"na"}  # which is North America
_NONE = -1  # in place of a region's number


class Regions(NamedTuple):
    """Each table has a row for each row of the queue, and a column for each of the `names`.

    A row that says nothing has a ping of 0 everywhere, so that its party decides.
    """

    names: list[str]
    ping: Floats  # infinite where the player cannot play, and 0 in a named region that has none
    named: Mask  # whether the region is that of the player's `region` cell
    has_pings: bool


def ping_headers(raw: RawTable) -> dict[str, tuple[str, ...]]:
    """Return by role the headers such as `ping_eu`, `Ping EU (ms)` or `eu_latency`."""
    roles: dict[str, tuple[str, ...]] = {}
    header_of: dict[str, str] = {}
    for header in raw.header:
        name = _region_in(header)
        if not _key(name):
            continue
        first = header_of.setdefault(_key(name), header)
        if first != header:
            raise PlacingsError(
                f"{raw.name}: {quoted(first)} and {quoted(header)} are pings to one region. "
                "Keep one of the columns."
            )
        roles[_PING + name] = (header,)
    return roles


def _region_in(header: str) -> str:
    """Return the region in the header of a column of pings, or else an empty text."""
    for pattern in _PING_HEADERS:
        if found := pattern.fullmatch(_AFTER_NAME.sub("", header)):
            return found[1].strip("()[] ")
    return ""


def _key(name: str) -> str:
    """Return what `EU West`, `eu-west` and `eu_west` have in common."""
    return re.sub(r"[\W_]+", " ", normalize("NFKC", name).casefold()).strip()


def read_regions(table: Table, queue: pl.DataFrame, raw: RawTable) -> Regions | None:
    """Return the regions of `queue`, which holds the cells of `table` as text; None if blank."""
    pings = {}
    spelling = {}  # by key. A header's goes before a cell's
    for role in table.beginning(_PING):
        name, ping = role.removeprefix(_PING), _pings(table, queue[role], raw)
        if np.isfinite(ping).any():
            pings[_key(name)], spelling[_key(name)] = ping, name
    cells = queue.get_column("region", default=pl.Series([None] * queue.height, dtype=pl.String))
    written = [
        name
        for name in cells.drop_nulls().unique().sort()
        if name.casefold() not in _NO_REGION and _key(name)
    ]
    for name in written:
        spelling.setdefault(_key(name), name)
    if not spelling:
        if queue.height:
            table.diagnostics.note(f"{raw.name}: no row has a region or a ping, so all can meet.")
        return None
    if len(spelling) > MOST_REGIONS:
        raise PlacingsError(
            f"{raw.name}: has {len(spelling):,} regions. Give at most {MOST_REGIONS}."
        )

    keys = sorted(spelling)
    number_of = {name: keys.index(_key(name)) for name in written}
    own = cells.replace_strict(number_of, default=_NONE, return_dtype=pl.Int64).to_numpy()
    named = own[:, None] == np.arange(len(keys))
    ping = np.full(named.shape, np.inf)
    for key, column in pings.items():
        ping[:, keys.index(key)] = column
    ping[named & np.isinf(ping)] = 0
    is_silent = np.asarray(np.isinf(ping).all(axis=1))
    ping[is_silent], named[is_silent] = 0, True

    ticket = queue["ticket"].rank("dense").fill_null(0).to_numpy().astype(np.int64)
    _check_parties(table, ticket, ping, has_pings=bool(pings))
    _note_silent(table, ticket, is_silent)
    if pings and (unmeasured := [quoted(spelling[key]) for key in keys if key not in pings]):
        table.diagnostics.note(
            f"{raw.name}: has no pings to {some(unmeasured)}, so only tickets of that region play "
            "there. If a ping column means the same region, spell the two alike."
        )
    return Regions([spelling[key] for key in keys], ping, named, bool(pings))


def _pings(table: Table, cells: pl.Series, raw: RawTable) -> Floats:
    """Return one column's milliseconds, which are infinite where a cell is blank."""
    ping = cells.cast(pl.Float64, strict=False)
    is_blank = cells.is_null()
    if ping.null_count() > cells.null_count() or not ping.is_finite().all():
        is_blank = missing(cells)
        bare = cells.str.replace(r"(?i)\s*ms$", "")
        decimal = None if bare.str.contains(",").any() else "point"
        ping = numbers(bare, decimal, raw.separator, table.diagnostics.note)
    region = cells.name.removeprefix(_PING)
    table.reject(
        (~is_blank & (ping < 0).fill_null(True)).to_numpy(),
        cells.name,
        lambda cell: (
            f"the ping to {region} is {cell}. Give milliseconds, 0 or more, or leave it blank if "
            "the player cannot play there."
        ),
    )
    return ping.fill_null(np.inf).to_numpy()


def _check_parties(table: Table, ticket: Ints, ping: Floats, has_pings: bool) -> None:
    """Refuse a party whose players have no region in common, at its last row."""
    barred = np.zeros((ticket.max() + 1, ping.shape[1]), bool)
    row, region = np.nonzero(np.isinf(ping))
    barred[ticket[row], region] = True
    is_last = pl.Series(ticket).is_last_distinct().to_numpy()
    cure = "a ping to one and the same region" if has_pings else "one region"
    table.reject(
        barred[ticket].all(axis=1) & is_last,
        "ticket",
        lambda cell: f"the players of the ticket {cell} share no region. Give them all {cure}.",
    )


def _note_silent(table: Table, ticket: Ints, is_silent: Mask) -> None:
    """Say how rows with neither a region nor a ping are taken."""
    if is_silent.any():
        has_party_that_says = np.bincount(ticket, ~is_silent)[ticket] > 0
        for rows, taken in (
            (is_silent & has_party_that_says, "where their party does"),
            (is_silent & ~has_party_that_says, "in any region"),
        ):
            if rows.any():
                table.diagnostics.note(
                    f"{count(int(rows.sum()), 'player')} with no region and no ping will play "
                    f"{taken} {table.diagnostics.first(table.at[rows])}."
                )
