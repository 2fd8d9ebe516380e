"""Count once a match that stands in two files, and refuse two different ones with one key."""

import numpy as np
import polars as pl

from placings.errors import quoted
from placings.log.encoded import Mask
from placings.readers.diagnostics import CurableError, Cure, Diagnostics
from placings.readers.matches.grouping import Matches
from placings.readers.options import Options
from placings.readers.table import Table

# The hashes of a match's rows are summed. They are cut to 40 bits first, so that the sum stays
# within 64 for up to 16 million rows.
_HASH_DIVISOR = 1 << 24


def drop_copies(table: Table, matches: Matches, options: Options) -> None:
    facts, diagnostics = matches.facts, table.diagnostics
    if len(diagnostics.files) < 2:
        return
    shares_a_key = facts["own_key"].is_duplicated().to_numpy()
    if not shares_a_key.any():
        return
    contents = _contents(table, matches, shares_a_key & matches.kept)
    suspects = facts.with_row_index("number").cast({"number": pl.Int32})
    suspects = suspects.join(contents, on="number").sort("number")
    # Without a date, two files that are said to be two events may well hold the same result.
    same = ["own_key", "time", "content"] if "time" in facts else ["key", "content"]
    is_first = pl.struct(same).is_first_distinct()
    copies = suspects.filter(~is_first)
    matches.kept[copies["number"].to_numpy()] = False
    why = "that an earlier file also holds"
    if "time" not in facts and not options.event_per_file:
        why += "; if they are rematches, give --event-per-file"
    diagnostics.left_out(copies["at"].to_numpy(), "match", why)
    _refuse_shared_keys(suspects.filter(is_first), diagnostics)


def _contents(table: Table, matches: Matches, chosen: Mask) -> pl.DataFrame:
    """Return the `number` of each chosen match, and as `content` a hash of its teams and ranks."""
    rows = np.flatnonzero(chosen[matches.of_row])
    cells = {role: table[role][rows].series() for role in table.present("player", "rank", "team")}
    lines = pl.DataFrame({**cells, "number": matches.of_row[rows]})
    # A team is known by its first player, since two exports may call it differently.
    leader = pl.col("player")
    if "team" in lines:
        first_player = pl.col("player").min().over("number", "team")
        leader = pl.when(pl.col("team").is_null()).then(leader).otherwise(first_player)
    line = pl.struct("player", "rank", leader.alias("leader")).hash() // _HASH_DIVISOR
    return lines.with_columns(line=line).group_by("number").agg(content=pl.col("line").sum())


def _refuse_shared_keys(different: pl.DataFrame, diagnostics: Diagnostics) -> None:
    with_first = different.with_columns(first=pl.col("at").first().over("key"))
    clashes = with_first.filter(pl.col("at") != pl.col("first"))
    if clashes.is_empty():
        return
    clash = clashes.row(0, named=True)
    more = f" (so do {clashes.height - 1:,} more)" if clashes.height > 1 else ""
    raise CurableError(
        f"{diagnostics.place(clash['at'])}: match {quoted(clash['match'])} differs from the "
        f"one at {diagnostics.place(clash['first'])}, and neither date nor event tells them "
        f"apart{more}. Correct one of the two.",
        [Cure("if each file is an event of its own", options={"event_per_file": True})],
    )
