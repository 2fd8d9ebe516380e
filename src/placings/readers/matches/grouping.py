"""Tell which rows are one match: by id, with the event or else the day.

The rows are first gathered into parts. A part is the rows of one file that agree in all that
describes a match. Most matches are one part; one whose rows have several times is several. Parts
with the same key (see `log.identity`) in one file are then merged.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from placings.errors import count, quoted
from placings.kernels import Ints
from placings.log.build import OF_MATCH
from placings.log.encoded import Encoded, Mask
from placings.log.identity import SECTIONS, match_keys
from placings.log.moments import DAY
from placings.log.runs import take
from placings.readers.diagnostics import Cure, Diagnostics
from placings.readers.matches import boundaries
from placings.readers.options import Options
from placings.readers.table import Table


@dataclass
class Matches:
    """The matches in the order in which they first appear. A match in two files is here twice.

    `facts` has the columns of `MatchLog.matches`, each match's `file`, and the `at` of its first
    row. Where ids may repeat, it also has each match's `key`, and as `own_key` the key that the
    match would have without `--event-per-file`.
    """

    facts: pl.DataFrame
    of_row: Ints  # for each row of the table, its match
    kept: Mask

    def __len__(self) -> int:
        return self.facts.height

    def name(self, row: int) -> str:
        """Return the match of a row as messages call it."""
        return f"match {quoted(self.facts['match'][int(self.of_row[row])])}"


def find_matches(table: Table, options: Options, events: list[str]) -> Matches:
    """Group the rows, and take the columns that describe a match out of `table`."""
    diagnostics = table.diagnostics
    zone = options.timezone or "UTC"
    table.reject(table["match"].empty(), "match", lambda _: "has no match id. Fill it in.")
    labels = {name: table[name].values for name in table.present(*SECTIONS, "event")}
    parts, part_of_row, ids_repeat = _parts(table)
    rows = boundaries.Rows(table, part_of_row, zone)
    for name, values in labels.items():
        if values.str.to_lowercase().n_unique() < values.n_unique():
            parts = boundaries.one_spelling(parts, rows, name)
    parts = _fill_blanks(parts)
    if ids_repeat:
        parts = boundaries.settle_sections(parts, rows, options)
        parts = boundaries.yearly_events(parts, rows)
    # In one file whose ids do not repeat, each part is a match, and keys would only cost time.
    if ids_repeat or len(diagnostics.files) > 1 or options.event_per_file:
        dated = boundaries.across_midnight(parts, rows) if ids_repeat else parts
        parts = parts.with_columns(own_key=match_keys(dated, zone))
        if options.event_per_file:
            parts = _with_files_as_events(parts, events, diagnostics.files)
            parts = parts.with_columns(key=match_keys(parts, zone))
        else:
            parts = parts.with_columns(key="own_key")
        match_hashes = parts.select("key", "file").hash_rows()
        if match_hashes.n_unique() < len(parts):
            match_of_part = Encoded.of(match_hashes).codes
            parts = _merge_parts(parts.with_columns(number=match_of_part), diagnostics)
            part_of_row = match_of_part[part_of_row]
    facts = _with_checked_weights(parts, diagnostics)
    return Matches(facts, part_of_row, np.ones(len(facts), bool))


def _parts(table: Table) -> tuple[pl.DataFrame, Ints, bool]:
    """Return the parts, each row's part, and whether any two parts have the same id."""
    columns = {name: table.columns.pop(name) for name in table.present(*OF_MATCH)}
    ids = columns["match"].distinct().used()
    first_rows, file, part_of_row = _runs(table, list(columns.values()))
    ids_repeat = len(first_rows) > len(ids.values)
    if ids_repeat and _repeat_in_a_file(ids.codes[first_rows], file):
        # The rows of a part may not stand together, so equal runs are joined.
        codes = {name: column.codes[first_rows] for name, column in columns.items()}
        part_of_run = Encoded.of(pl.DataFrame({**codes, "file": file}).hash_rows()).codes
        opens_part = np.diff(np.maximum.accumulate(part_of_run), prepend=-1) > 0
        first_rows = first_rows[opens_part]
        file = file[opens_part]
        part_of_row = part_of_run[part_of_row]
        ids_repeat = len(first_rows) > len(ids.values)
    facts = {name: column[first_rows].series() for name, column in columns.items()}
    parts = pl.DataFrame({**facts, "file": file, "at": take(table.at, first_rows)})
    return parts, part_of_row, ids_repeat


def _runs(table: Table, columns: list[Encoded]) -> tuple[Ints, Ints, Ints]:
    """Find the runs of neighbouring rows of one file that agree in `columns`.

    Returns each run's first row, each run's file, and each row's run.
    """
    opens_run = np.zeros(len(table), bool)
    for column in columns:
        opens_run[1:] |= column.codes[1:] != column.codes[:-1]
    file_starts = np.searchsorted(table.at, np.array(table.diagnostics.starts, table.at.dtype))
    opens_run[file_starts[file_starts < len(table)]] = True
    first_rows = np.flatnonzero(opens_run)
    runs_in_file = np.diff(np.searchsorted(first_rows, file_starts), append=len(first_rows))
    file = np.repeat(np.arange(len(file_starts), dtype=np.int32), runs_in_file)
    run_of_row = opens_run.astype(np.int32)
    run_of_row[:1] = 0
    np.cumsum(run_of_row, out=run_of_row)
    return first_rows, file, run_of_row


def _repeat_in_a_file(ids: Ints, file: Ints) -> bool:
    return pl.DataFrame([ids, file]).hash_rows().n_unique() < len(file)


def _fill_blanks(parts: pl.DataFrame) -> pl.DataFrame:
    """Give a part that lacks an event, a section or a time that of the rest of its match."""
    same_match = [name for name in ("file", "match", "time") if name in parts]
    for name in (*SECTIONS, "event"):
        if name in parts and parts[name].has_nulls():
            lowest = pl.col(name).min().over(same_match)
            highest = pl.col(name).max().over(same_match)
            only_value = pl.when(lowest == highest).then(lowest)
            parts = parts.with_columns(pl.col(name).fill_null(only_value))
    if "time" in parts and parts["time"].has_nulls():
        # A row with a bad date must take its whole match with it under --skip-bad. Its neighbours
        # with the same id are the likeliest to be of that match, and then any rows with that id.
        time = pl.col("time").forward_fill().backward_fill()
        parts = parts.with_columns(time.over("file", pl.col("match").rle_id()))
        parts = parts.with_columns(time.over("file", "match"))
    return parts


def _with_files_as_events(parts: pl.DataFrame, events: list[str], files: list[str]) -> pl.DataFrame:
    """Put the name of its file before each part's event, or the path if two files have one name."""
    names = events if len(set(events)) == len(events) else files
    words = [pl.lit(pl.Series(names)).gather(pl.col("file"))]
    if "event" in parts:
        words.append(pl.col("event"))
    return parts.with_columns(event=pl.concat_str(words, separator=" ", ignore_nulls=True))


def _with_checked_weights(facts: pl.DataFrame, diagnostics: Diagnostics) -> pl.DataFrame:
    if "weight" not in facts:
        return facts
    negative = facts.filter(pl.col("weight") < 0)
    diagnostics.bad(
        negative["at"].to_numpy(),
        lambda i: f"the weight {negative['weight'][i]:g} is negative. Give 0 or more.",
    )
    return facts.with_columns(pl.col("weight").fill_null(1))


def _merge_parts(parts: pl.DataFrame, diagnostics: Diagnostics) -> pl.DataFrame:
    """Make one row of the parts that have one `number`, and report where they disagree."""
    if "time" in parts:
        _check_times(parts, diagnostics)
    if "weight" in parts:
        _check_weights(parts, diagnostics)
    for name in ("round", "match_number"):
        if name not in parts:
            continue
        odd = _differing(parts, name)
        if odd.height:
            diagnostics.note(
                f"The {name} differs within a match {diagnostics.first(odd['at'].to_numpy())}, "
                "so it is not used. If it tells matches apart, give --column match=HEADER for it "
                "and again for the id."
            )
            parts = parts.drop(name)
    values = [pl.exclude("time", "number").drop_nulls().first()]
    if "time" in parts:
        values.append(pl.col("time").min())
    merged = parts.group_by("number", maintain_order=True).agg(values)
    return merged.select(parts.drop("number").columns)


def _differing(parts: pl.DataFrame, name: str) -> pl.DataFrame:
    """Return the parts whose value differs from their match's first, which is added as `usual`."""
    usual = pl.col(name).drop_nulls().first().over("number")
    return parts.with_columns(usual=usual).filter(pl.col(name) != pl.col("usual"))


def _check_times(parts: pl.DataFrame, diagnostics: Diagnostics) -> None:
    """Note a match with several times, and refuse one whose times are a day or more apart."""
    odd = _differing(parts, "time")
    far = odd.filter((pl.col("time") - pl.col("usual")).dt.total_microseconds().abs() >= DAY)
    if far.height:
        diagnostics.bad(
            far["at"].to_numpy(),
            lambda i: (
                f"match {quoted(far['match'][i])} of {quoted(far['event'][i])} is on both "
                f"{far['usual'][i]:%Y-%m-%d} and {far['time'][i]:%Y-%m-%d}. Correct the date."
            ),
        )
        diagnostics.offer(Cure("if games are numbered afresh each day", {"event": ()}))
    elif odd.height:
        diagnostics.note(
            f"The rows of {count(odd['number'].n_unique(), 'match')} have several times; the "
            f"earliest counts {diagnostics.first(odd['at'].to_numpy())}. "
            "If they are different matches, give them different ids."
        )


def _check_weights(parts: pl.DataFrame, diagnostics: Diagnostics) -> None:
    odd = _differing(parts, "weight")
    if odd.height:
        diagnostics.bad(
            odd["at"].to_numpy(),
            lambda i: (
                f"match {quoted(odd['match'][i])} has the weights {odd['usual'][i]:g} "
                f"and {odd['weight'][i]:g}. Give it one."
            ),
        )
        diagnostics.offer(Cure("if the column is not how much a match counts", {"weight": ()}))
