"""One version of a match in a form that can be compared, and how two versions differ."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from placings.readers.league import ENTRY, USUAL

_MOST_TOLD = 4


class Version(NamedTuple):
    """The order of rows plays no part, and players go by the names that they have now."""

    entry: int
    serial: int  # 0 in a sheet
    key: str
    match: str
    time: datetime | None
    event: str | None
    weight: float
    players: str
    rows: str  # a JSON array of objects

    @property
    def content(self) -> tuple[Any, ...]:
        return self.time, self.event, self.weight, self.rows

    @property
    def numbered(self) -> bool:
        """Whether the id is the keeper's own, and not one that a reader made from the content."""
        return not re.fullmatch(r"g[0-9a-f]{12}(-\d+)?", self.match)


def versions(results: pl.DataFrame, rows: pl.DataFrame, columns: Sequence[str]) -> list[Version]:
    """Each of `results`, with the `columns` of its rows."""

    def value(name: str) -> pl.Expr:
        column = pl.col(name) if name in rows else pl.lit(None)
        return column.fill_null(USUAL[name]).cast(pl.Float64) if name in USUAL else column

    row = pl.struct(value(name).alias(name) for name in columns).struct.json_encode()
    texts = (
        rows.join(results, on=ENTRY, how="semi")
        .select(ENTRY, players=pl.col("player").fill_null(""), rows=row)
        .group_by(ENTRY)
        .agg(pl.col("players", "rows").sort().str.join(","))
    )
    table = results.join(texts, on=ENTRY, maintain_order="left").with_columns(
        pl.col("weight").fill_null(USUAL["weight"]),
        rows="[" + pl.col("rows") + "]",
        serial=pl.col("serial") if "serial" in results else 0,
    )
    return list(map(Version._make, table.select(ENTRY, *Version._fields[1:]).iter_rows()))


def differences(old: Version, new: Version) -> str:
    """What changed, in a few words: `rank of ana 1 → 2, rank of bo 2 → 1`."""
    found = [
        f"{name} {_shown(getattr(old, name))} → {_shown(getattr(new, name))}"
        for name in ("time", "event", "weight")
        if getattr(old, name) != getattr(new, name)
    ]
    before, after = ({row["player"]: row for row in json.loads(v.rows)} for v in (old, new))
    found += [f"{player} out" for player in before if player and player not in after]
    found += [f"{player} in" for player in after if player and player not in before]
    found += [
        f"{name} of {player} {_shown(value)} → {_shown(after[player][name])}"
        for player, row in before.items()
        if player and player in after
        for name, value in row.items()
        if value != after[player][name]
    ]
    more = f" and {len(found) - _MOST_TOLD} more" if len(found) > _MOST_TOLD else ""
    return ", ".join(found[:_MOST_TOLD]) + more or "the rows of anonymous players"


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z").removesuffix("T00:00:00Z")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "none" if value is None else str(value)
