"""How the matches of one commit moved their players."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from placings.engine.replay import Trace
from placings.kernels import Floats, Ints, Records

Move = dict[str, Any]  # `player before rating deviation change`


def figures_of(seats: Ints, then: Records, now: Records, traces: Sequence[Trace]) -> Floats:
    """A move's four figures for each row of some matches, which are in order and have `traces`.

    The moves lead from the players' records as they were `then` to those as they are `now`. So a
    player's last match also holds what a late result did to their later ones.
    """
    before = then["rating"].copy()
    rating, variance = now["rating"].copy(), now["variance"].copy()
    if len(traces) > 1:  # a player's moves follow on from each other
        by_player = np.argsort(seats, kind="stable")
        again = np.flatnonzero(np.diff(seats[by_player]) == 0)
        earlier, later = by_player[again], by_player[again + 1]
        for name, figures in ("rating", rating), ("variance", variance):
            figures[earlier] = np.concatenate([trace.after[name] for trace in traces])[earlier]
        before[later] = rating[earlier]
    first = np.concatenate([trace.before["origin"] for trace in traces])
    change = rating - np.where(np.isnan(before), first, before)
    return np.column_stack((before, rating, np.sqrt(variance), change))


def moves(names: Sequence[str], figures: Floats) -> list[Move]:
    """These players' rows of `figures_of`, with None where there is no figure."""
    if not np.isfinite(figures).all():
        figures = np.where(np.isfinite(figures), figures, np.array(None))
    return [
        {"player": name, "before": was, "rating": new, "deviation": deviation, "change": moved}
        for name, was, new, deviation, moved in zip(names, *figures.T.tolist(), strict=True)
    ]


def no_trace(rows: int) -> Trace:
    """For a match that was not rated."""
    trace = Trace.blank(before=rows, after=rows)
    trace.before[:], trace.after[:] = np.nan, np.nan
    return trace
