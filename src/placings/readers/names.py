"""Notes on names that may not be what the user meant."""

import numpy as np
import polars as pl

from placings.errors import count
from placings.readers.findings import quoted
from placings.readers.matches import Matches
from placings.readers.table import Table

_FEW = 100_000  # team names; more than that are a program's ids


def note_names(table: Table, matches: Matches) -> None:
    """Anonymous players, players with no team, and names that differ only in case."""
    findings = table.findings
    blanks = {"player": "Each bot or empty name is a different anonymous player"}
    if "team" in table and len(findings.files) == 1:
        blanks["team"] = "A player with no team plays alone"
    for role, meaning in blanks.items():
        if len(at := table.at[table[role].empty()]):
            findings.note(f"{meaning}: {count(len(at), 'row')} {findings.first(at)}.")
    names = {"player": table["player"].values}
    if "team" in table and len(table["team"].values) < _FEW:
        names["team"] = table["team"].values
    if "event" in matches.facts:
        names["event"] = matches.facts["event"].unique()
    said: set[str] = set()  # a solo's team often bears the player's name
    for role, values in names.items():
        if (alike := _alike_but_for_case(values)) and alike not in said:
            said.add(alike)
            findings.note(
                f"Names that differ only in case are different {role}s: {alike}. "
                f"If they are one {role}, spell them alike."
            )


def _alike_but_for_case(names: pl.Series) -> str:
    lower = names.str.to_lowercase()
    hashes = lower.hash().to_numpy()
    ordered = np.sort(hashes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeated):
        return ""
    clashing = pl.Series(hashes).is_in(pl.Series(repeated).implode())
    table = pl.DataFrame({"name": names, "lower": lower}).filter(clashing)
    alike = table.group_by("lower").agg(pl.col("name").sort()).sort("lower")["name"]
    shown = [" and ".join(map(quoted, spellings[:3])) for spellings in alike.head(3).to_list()]
    return "; ".join(shown) + f"; and {len(alike) - 3:,} more" * (len(alike) > 3)
