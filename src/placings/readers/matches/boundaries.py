"""Tell whether rows with one id are one match across midnight, spellings, divisions or years.

The places show it, since two matches have a winner each. Without places, the order of the rows
does. `grouping` says what parts are.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from placings.errors import quoted
from placings.kernels import Ints
from placings.log.identity import SECTIONS, local_date, match_keys
from placings.readers.options import Options
from placings.readers.table import Table

# The longest pause between the times of two rows of a match. A judgement: few games last longer,
# and the games of two evenings are further apart.
_PAUSE_HOURS = 3
# The least time between two editions of a yearly event. A judgement: half a year tells them from
# one edition that runs over New Year.
_BETWEEN_EDITIONS = pl.duration(days=180)
# Sections are matches of their own if at least one in this many of the ids that span several has
# several winners. A judgement: a sheet may leave some winners out, and a true tie is rarer.
_SEVERAL_WINNERS_ONE_IN = 3


@dataclass
class Rows:
    """The rows that the parts were made of."""

    table: Table
    part: Ints  # of each row
    zone: str

    @cached_property
    def of_parts(self) -> pl.DataFrame:
        """For each part, its count of `rows` and a number for a team that is its `winner`."""
        table, sizes = self.table, np.bincount(self.part)
        winner = np.full(len(sizes), -1)
        if "rank" in table:
            rows = np.flatnonzero(table["rank"].where(table["rank"].values <= 1))
            teams = table["team"].codes_or(-1)[rows] if "team" in table else np.full(len(rows), -1)
            # A solo is known by its row, so the numbers of teams begin after the last row.
            winner[self.part[rows]] = np.where(teams < 0, rows, len(table) + teams)
        return pl.select(rows=sizes, winner=pl.Series(winner).replace(-1, None))


def one_spelling(parts: pl.DataFrame, rows: Rows, name: str) -> pl.DataFrame:
    """Write the labels in column `name` that differ only in case as most rows do."""
    written, diagnostics = parts.select(name, rows.of_parts["rows"]), rows.table.diagnostics
    labels = written.group_by(name).sum().sort("rows", name, descending=True)
    usual = labels.select(pl.first(name).over(pl.col(name).str.to_lowercase())).to_series()
    respelled = parts.with_columns(pl.col(name).replace(labels[name], usual))
    spelled = respelled.with_columns(spelling=parts[name])
    won_twice = _spanning_sections(spelled, rows, "spelling")["won_twice"]
    if name == "event" and won_twice.is_empty():  # no match is split, so they may be two events
        return parts
    odd = (respelled[name] != parts[name]).arg_true()
    if won_twice.any() or odd.is_empty():  # case tells matches apart, as in the codes aB3 and Ab3
        return parts
    diagnostics.note(
        f"Names that differ only in case are one {name}: {quoted(parts[name][odd[0]])} was read as "
        f"{quoted(respelled[name][odd[0]])} {diagnostics.first(parts['at'][odd].to_numpy())}."
    )
    return respelled


def settle_sections(parts: pl.DataFrame, rows: Rows, options: Options) -> pl.DataFrame:
    """Drop a season or division that is a player's own, as an age group within one race is."""
    diagnostics, has_ranks = rows.table.diagnostics, "rank" in rows.table
    for name in SECTIONS:
        if name not in parts or name in options.columns or parts[name].n_unique() < 2:
            continue
        spanning = _spanning_sections(parts, rows, name)
        if spanning.is_empty():
            continue
        if has_ranks:
            splits = spanning["won_twice"].sum() >= spanning.height / _SEVERAL_WINNERS_ONE_IN
        else:
            splits = name == "season" or spanning["in_blocks"].sum() > spanning.height / 2
        where = diagnostics.first(spanning["at"].to_numpy())
        if not splits:
            diagnostics.note(
                f"The {name} differs within a match {where}, so it is not used. "
                f"If it tells matches apart, name its header with --column {name}=HEADER."
            )
            parts = parts.drop(name)
        elif not has_ranks:  # the order of the rows is weak evidence
            diagnostics.note(
                f"Rows with one id but another {name} are different matches {where}. "
                f"If they played together, give --column {name}=."
            )
    return parts


def _spanning_sections(parts: pl.DataFrame, rows: Rows, name: str) -> pl.DataFrame:
    """Return a row for each match that would have several values in the column `name`.

    `won_twice` says whether its sections have different winners, and it is not just a draw of two.
    `in_blocks` says whether each section has several rows, and all before those of the next.
    """
    keys = match_keys(parts.drop(name), rows.zone)
    numbered = pl.DataFrame({"part": rows.part}).with_row_index()
    spans = numbered.group_by("part").agg(first=pl.min("index"), last=pl.max("index")).sort("part")
    sections = (
        parts.select("file", "at", name, keys, *rows.of_parts, *spans)
        .group_by("file", "key", name)
        .agg(pl.max("winner", "last"), pl.min("at", "first"), pl.sum("rows"))
    )
    first_row, last_row_before = pl.col("first").sort(), pl.col("last").sort_by("first").shift()
    return (
        sections.filter(pl.len().over("file", "key") > 1)
        .group_by("file", "key")
        .agg(
            pl.min("at"),
            won_twice=(pl.col("winner").drop_nulls().n_unique() > 1) & (pl.sum("rows") > 2),
            in_blocks=(first_row > last_row_before).all() & (pl.min("rows") > 1),
        )
    )


def yearly_events(parts: pl.DataFrame, rows: Rows) -> pl.DataFrame:
    """Add the year as the season, if an event comes back in another year with the same ids."""
    if "season" in parts or "time" not in parts or "event" not in parts:
        return parts
    year = local_date(rows.zone).dt.year().cast(pl.String).alias("season")
    # A mistyped year leaves a part that is no whole match.
    whole = pl.sum("rows") > 1
    if "rank" in rows.table:
        whole &= pl.col("winner").count() > 0
    editions = (
        parts.select("at", "time", match_keys(parts, rows.zone), year, *rows.of_parts)
        .group_by("key", "season")
        .agg(pl.min("at", "time"), whole=whole)
        .filter(pl.len().over("key") > 1)
        .sort("key", "time")
    )
    far_apart = (pl.col("time").diff().over("key") > _BETWEEN_EDITIONS).all()
    if editions.is_empty() or not editions.select(far_apart & pl.col("whole").all()).item():
        return parts
    where = rows.table.diagnostics.first(editions["at"].to_numpy())
    rows.table.diagnostics.note(
        f"An event comes back in another year with the same match ids {where}, "
        "so each year is taken as a season."
    )
    return parts.with_columns(year)


def across_midnight(parts: pl.DataFrame, rows: Rows) -> pl.DataFrame:
    """Give the evening's time to parts that go on with a match of the evening before."""
    all_have_events = "event" in parts and not parts["event"].has_nulls()
    if "time" not in parts or all_have_events:  # then the day is no part of any key
        return parts
    hour = pl.col("time").dt.convert_time_zone(rows.zone).dt.hour()
    near_midnight = (hour >= 24 - _PAUSE_HOURS).any() & (hour < _PAUSE_HOURS).any()
    if not parts.select(near_midnight).item():
        return parts

    same_id = [name for name in ("file", "match", "event", *SECTIONS) if name in parts]
    day = local_date(rows.zone).alias("day")
    days = (
        parts.with_columns(rows.of_parts["winner"])
        .group_by(*same_id, day)
        .agg(won=pl.col("winner").count() > 0, first=pl.min("time"), last=pl.max("time"))
        .sort(*same_id, "day")
    )
    # Each day of an id is compared with the row before it.
    follows = pl.all_horizontal(pl.col(name).eq_missing(pl.col(name).shift()) for name in same_id)
    evening = pl.col("last").shift()
    close = pl.col("first") - evening <= pl.duration(hours=_PAUSE_HOURS)
    if "rank" in rows.table:
        one_match = ~(pl.col("won") & pl.col("won").shift())
    else:  # with only scores, the sign is that rows have times of their own
        several_times = pl.col("first") != pl.col("last")
        one_match = several_times | several_times.shift()
    moved = days.select(*same_id, "day", evening=pl.when(follows & close & one_match).then(evening))
    joined = parts.with_columns(day).join(
        moved, [*same_id, "day"], "left", nulls_equal=True, maintain_order="left"
    )
    return parts.with_columns(time=joined["evening"].fill_null(joined["time"]))
