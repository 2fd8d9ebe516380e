"""Keep out the values that would pass for a score or a date, and are none."""

import numpy as np
import polars as pl

from placings.log.encoded import Mask
from placings.log.far_dates import far_dates
from placings.readers.diagnostics import Cure, Diagnostics
from placings.readers.options import Options
from placings.readers.table import Table

_SENTINELS = [-1.0, -99.0, -999.0, -9999.0]  # which programs write for a forfeit or for no score


def leave_out_sentinels(table: Table, roles: list[str], options: Options, thing: str) -> None:
    """Leave out the rows in which one of these scores is a sentinel, if no other is negative."""
    if "negative-scores" in options.allow or not any((table[r].values < 0).any() for r in roles):
        return
    scores = pl.concat([table[role].used().values for role in roles])
    negative = scores.filter(scores.is_finite() & (scores < 0)).unique()
    # Where no score is above 1, -1 is a loss.
    if len(negative) == 1 and negative[0] in _SENTINELS and (scores > 1).any():
        marked: Mask = np.logical_or.reduce(
            [table[r].where(table[r].values == negative[0]) for r in roles]
        )
        why = f"with the score {negative[0]:g}, which tends to mark a forfeit"
        table.leave_out(marked, thing, f"{why}; if it is a score, give --allow negative-scores")


def check_dates(matches: pl.DataFrame, diagnostics: Diagnostics, options: Options) -> None:
    """Mark as bad the first row of each match whose date is far from all others."""
    if "time" not in matches or "far-dates" in options.allow:
        return
    dated = matches.select("time", "at").drop_nulls()
    is_far = far_dates(dated["time"].to_physical().to_numpy())
    if not is_far.any():
        return
    far, usual = dated.filter(is_far), dated.filter(~is_far)["time"].dt.strftime("%F")
    others = f"from {usual.min()!s} to {usual.max()!s}"
    diagnostics.bad(
        far["at"].to_numpy(),
        lambda i: f"the date {far['time'][i]:%F} is far from all others, {others}. Correct it.",
    )
    diagnostics.offer(Cure("if the date is right", options={"allow": ("far-dates",)}))
