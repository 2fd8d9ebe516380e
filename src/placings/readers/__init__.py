"""Files and frames in, a checked MatchLog out."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from placings.log import MatchLog
from placings.log.build import build_log


def read(
    source: Any, *, where: Mapping[str, str] | None = None, keep: Sequence[str] = ()
) -> MatchLog:
    """Read a tidy log. `keep` names further columns to keep."""
    rows = source if isinstance(source, pl.DataFrame) else pl.read_csv(source, infer_schema=False)
    numbers = [c for c in ("rank", "kills", "damage", "score", "home", "weight") if c in rows]
    text = [c for c in ("match", "team", "player", "event", "name", "country") if c in rows]
    columns = [pl.col(numbers).cast(pl.Float64), pl.col(text).cast(pl.String), *keep]
    if "time" in rows:
        time = pl.col("time")
        time = time.str.to_datetime(time_zone="UTC") if rows["time"].dtype == pl.String else time
        columns.append(time.cast(pl.Datetime("us", "UTC")))
    return build_log(rows.select(columns))
