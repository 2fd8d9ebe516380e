"""Go through all of a league's results in little memory, and write over an entry."""

from collections.abc import Iterator, Sequence

import polars as pl

from placings.league.database import Database, append
from placings.league.database.tables import TIME, entries_in_steps

_STEP = 5_000  # entries at a time. A judgement: of lobbies of 100, that is some tens of megabytes
_SEATS = pl.Struct({"time": pl.String, "rows": pl.Struct({"player": pl.List(pl.String)})})


def numbered(
    database: Database, table: str, numbers: Sequence[int] | None = None
) -> Iterator[tuple[int, bytes]]:
    """The number and the JSON of the entries with these rising `numbers`, or of all."""
    for some, contents in entries_in_steps(database, table, _STEP, numbers):
        yield from zip(some, contents, strict=True)


def first_times(database: Database) -> pl.DataFrame:
    """`player time`: each id that is written in any version of a result, and its earliest time."""
    earliest = pl.col("time").min()
    found = pl.DataFrame(schema={"player": pl.String, "time": pl.Datetime("us", "UTC")})
    for _, contents in entries_in_steps(database, "results", _STEP):
        results = pl.Series(contents, dtype=pl.Binary).cast(pl.String).str.json_decode(_SEATS)
        seats = results.struct.unnest().select(
            pl.col("rows").struct.field("player"),
            pl.col("time").str.to_datetime(TIME, time_unit="us", time_zone="UTC"),
        )
        found = pl.concat([found, seats.explode("player")]).group_by("player").agg(earliest)
    return found.drop_nulls("player")


def overwrite(database: Database, table: str, number: int, content: str) -> None:
    """Put `content`, with its checksum, in the place of an entry."""
    database.run(f"DELETE FROM {table} WHERE number = ?", number)
    append(database, table, [content], first=number)
