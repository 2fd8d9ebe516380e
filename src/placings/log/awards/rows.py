"""The columns of a log's awards, and how they are cut and joined with its matches."""

from collections.abc import Sequence

import polars as pl

from placings.kernels import Ints

OF_OCCASION = ("match", "time", "season", "division", "event", "round")
OF_SIDE = ("team", "name", "score", "penalty")
DESCRIBING = (*OF_OCCASION, *OF_SIDE)

Awards = pl.DataFrame | None  # None if there are none


def awards_where(awards: Awards, condition: pl.Expr) -> Awards:
    if awards is None:
        return None
    chosen = awards.filter(condition)
    return chosen if chosen.height else None


def awards_between(awards: pl.DataFrame, start: int, stop: int) -> Awards:
    """Those that follow one of the matches `start:stop`, or come before the log's first."""
    host = (pl.col("before") - 1).clip(lower_bound=0)
    renumbered = awards.filter(host.is_between(start, stop - 1)).with_columns(
        pl.col("before") - start
    )
    return renumbered if renumbered.height else None


def joined_awards(parts: Sequence[Awards], lengths: Sequence[int], order: Ints | None) -> Awards:
    """Those of logs with so many matches, which are put one after the other and then in `order`."""
    shifted, matches, numbers = [], 0, 0
    for awards, length in zip(parts, lengths, strict=True):
        if awards is not None:
            shifted.append(
                awards.with_columns(pl.col("before") + matches, pl.col("award") + numbers)
            )
            numbers = shifted[-1].select(pl.max("award")).item() + 1
        matches += length
    if not shifted:
        return None
    joined = pl.concat(shifted, how="diagonal_relaxed")
    if order is None:
        return joined
    host = (joined["before"] - 1).clip(lower_bound=0)
    moved_by = pl.Series(order.argsort()).gather(host) - host
    return joined.with_columns(pl.col("before") + moved_by).sort("before", maintain_order=True)
