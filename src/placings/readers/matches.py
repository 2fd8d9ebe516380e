"""Tell which rows are one match: by id, with the event or else the day."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count
from placings.kernels import Ints
from placings.log.build import OF_MATCH
from placings.log.coded import Coded, Mask
from placings.log.identity import match_keys
from placings.log.moments import DAY
from placings.readers.findings import quoted
from placings.readers.options import Options
from placings.readers.table import Table


@dataclass
class Matches:
    """In the order in which they first appear. A match in two files is here twice."""

    facts: pl.DataFrame  # the columns of `MatchLog.matches`, and: key, file, at
    of_row: Ints
    kept: Mask

    def __len__(self) -> int:
        return self.facts.height

    def name(self, row: int) -> str:
        return f"match {quoted(self.facts['match'][int(self.of_row[row])])}"


def find_matches(table: Table, options: Options, events: list[str]) -> Matches:
    """Take the columns that describe a match out of `table`."""
    table.reject(table["match"].empty(), "match", lambda _: "has no match id. Fill it in.")
    parts, part_of_row = _parts(table)
    if "event" in parts and parts["event"].has_nulls():
        parts = _spread(parts, "event", [name for name in ("match", "time") if name in parts])
    if "time" in parts and parts["time"].has_nulls():
        # So that a row with a bad date takes its whole match with it under --skip-bad.
        time = pl.col("time").forward_fill().backward_fill()
        parts = parts.with_columns(time.over("file", pl.col("match").rle_id()))
        parts = parts.with_columns(time.over("file", "match"))
    parts = parts.with_columns(own_key=match_keys(parts))
    if options.event_per_file:
        of_file = pl.lit(pl.Series(_distinct_names(events, table))).gather(pl.col("file"))
        own = [pl.col("event")] if "event" in parts else []
        parts = parts.with_columns(
            event=pl.concat_str(of_file, *own, separator=" ", ignore_nulls=True)
        )
    keys = match_keys(parts) if options.event_per_file else parts["own_key"]
    parts = parts.with_columns(key=keys)
    match_of_part = Coded.of(parts.select("key", "file").hash_rows()).codes
    if len(parts) and match_of_part[-1] + 1 < len(parts):
        parts = _merge_parts(parts.with_columns(number=match_of_part), table)
        part_of_row = match_of_part[part_of_row]
    matches = Matches(parts, part_of_row, np.ones(len(parts), bool))
    if "weight" in parts:
        matches.facts = parts.with_columns(pl.col("weight").fill_null(1))
        negative = parts.filter(pl.col("weight") < 0)
        table.findings.bad(
            negative["at"].to_numpy(),
            lambda i: f"the weight {negative['weight'][i]:g} is negative. Give 0 or more.",
        )
    return matches


def _parts(table: Table) -> tuple[pl.DataFrame, Ints]:
    """Sets of rows that agree in all that describes a match. Most matches are one part."""
    columns = {name: table.columns.pop(name) for name in OF_MATCH if name in table}
    opens = np.zeros(len(table), bool)
    for column in columns.values():
        opens[1:] |= column.codes[1:] != column.codes[:-1]
    file_starts = np.searchsorted(table.at, np.array(table.findings.starts, table.at.dtype))
    opens[file_starts[file_starts < len(table)]] = True
    runs = np.flatnonzero(opens)
    file = np.searchsorted(file_starts, runs, "right") - 1
    codes = {name: column.codes[runs] for name, column in columns.items()}
    part = Coded.of(pl.DataFrame({**codes, "file": file}).hash_rows()).codes
    new = np.diff(np.maximum.accumulate(part), prepend=-1) > 0
    facts = {name: column[runs[new]].series() for name, column in columns.items()}
    parts = pl.DataFrame({**facts, "file": file[new], "at": table.at[runs[new]]})
    return parts, np.repeat(part, np.diff(runs, append=len(table)))


def _spread(parts: pl.DataFrame, name: str, within: list[str]) -> pl.DataFrame:
    """Fill blanks with the one value that the other rows of the match have."""
    low, high = (end.over("file", *within) for end in (pl.col(name).min(), pl.col(name).max()))
    return parts.with_columns(pl.col(name).fill_null(pl.when(low == high).then(low)))


def _distinct_names(events: list[str], table: Table) -> list[str]:
    """A file's whole path stands in where short names repeat."""
    return events if len(set(events)) == len(events) else table.findings.files


def _merge_parts(parts: pl.DataFrame, table: Table) -> pl.DataFrame:
    findings = table.findings

    def odd(name: str) -> pl.DataFrame:
        """The parts that differ from the first of their match, which is the column `usual`."""
        usual = pl.col(name).drop_nulls().first().over("number")
        return parts.with_columns(usual=usual).filter(pl.col(name) != pl.col("usual"))

    if "time" in parts and (late := odd("time")).height:
        far = late.filter((pl.col("time") - pl.col("usual")).dt.total_microseconds().abs() >= DAY)
        findings.bad(
            far["at"].to_numpy(),
            lambda i: (
                f"match {quoted(far['match'][i])} of {quoted(far['event'][i])} is on both "
                f"{far['usual'][i]:%Y-%m-%d} and {far['time'][i]:%Y-%m-%d}. Correct the date. "
                "If games are numbered afresh each day, ignore the event with --column event=."
            ),
        )
        if far.is_empty():
            findings.note(
                f"The rows of {count(late['number'].n_unique(), 'match')} have several times; the "
                f"earliest counts {findings.first(late['at'].to_numpy())}. "
                "If they are different matches, give them different ids."
            )
    if "weight" in parts and (heavy := odd("weight")).height:
        findings.bad(
            heavy["at"].to_numpy(),
            lambda i: (
                f"match {quoted(heavy['match'][i])} has the weights {heavy['usual'][i]:g} "
                f"and {heavy['weight'][i]:g}. Give it one, or ignore them with --column weight=."
            ),
        )
    for name in ("round", "match_number"):
        if name in parts and (other := odd(name)).height:
            findings.note(
                f"The {name} differs within a match {findings.first(other['at'].to_numpy())}, so "
                "it is not used. If it tells matches apart, give --column match=HEADER for it and "
                "again for the id."
            )
            parts = parts.drop(name)
    earliest = [pl.col("time").min()] if "time" in parts else []
    rest = pl.exclude("time", "number").drop_nulls().first()
    merged = parts.group_by("number", maintain_order=True).agg(*earliest, rest)
    return merged.select(parts.drop("number").columns)


def drop_copies(table: Table, matches: Matches, options: Options) -> None:
    """The same match in two files counts once. Two different ones may not share a key."""
    facts, findings = matches.facts, table.findings
    if len(findings.files) < 2 or not facts["own_key"].is_duplicated().any():
        return
    shared = facts["own_key"].is_duplicated().to_numpy() & matches.kept
    rows = np.flatnonzero(shared[matches.of_row])
    cells = {
        name: table[name][rows].series() for name in ("player", "rank", "team") if name in table
    }
    lines = pl.DataFrame({**cells, "number": matches.of_row[rows]})
    # Teams are compared by who is in them, since two exports may call them differently.
    mates = pl.col("player")
    if "team" in lines:
        first = pl.col("player").min().over("number", "team")
        mates = pl.when(pl.col("team").is_null()).then(mates).otherwise(first)
    line = pl.struct("player", "rank", mates.alias("mates")).hash() // (1 << 24)
    contents = lines.with_columns(line=line).group_by("number").agg(content=pl.col("line").sum())
    again = facts.with_row_index("number").cast({"number": pl.Int32})
    again = again.join(contents, on="number").sort("number")
    # Without a date, two files that are said to be two events may well hold the same result.
    same = ["own_key", "time", "content"] if "time" in facts else ["key", "content"]
    again = again.with_columns(copy=~pl.struct(same).is_first_distinct())
    copies = again.filter("copy")
    matches.kept[copies["number"].to_numpy()] = False
    why = "that an earlier file also holds"
    if "time" not in facts and not options.event_per_file:
        why += "; if they are rematches, give --event-per-file"
    findings.left_out(copies["at"].to_numpy(), "match", why)
    rest = again.filter(~pl.col("copy")).with_columns(first=pl.col("at").first().over("key"))
    clashes = rest.filter(pl.col("at") != pl.col("first"))
    if clashes.height:
        clash, more = clashes.row(0, named=True), clashes.height - 1
        raise PlacingsError(
            f"{findings.place(clash['at'])}: match {quoted(clash['match'])} differs from the one "
            f"at {findings.place(clash['first'])}, and neither date nor event tells them apart"
            f"{f' (so do {more:,} more)' * (more > 0)}. If each file is an event of its own, "
            "give --event-per-file. If not, correct one of the two."
        )
