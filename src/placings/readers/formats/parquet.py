"""Read Parquet files, a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from placings.errors import PlacingsError
from placings.readers.raw_table import ROW, SAMPLE, RawTable, sample_of, unique_names
from placings.readers.sources import Source

ENDINGS = ("parquet", "pq")
_BATCH = 1 << 20  # rows. A judgement: each batch is a new scan, so it should span whole row groups


def recognises(source: Source) -> bool:
    return source.head.startswith(b"PAR1")


def read(source: Source) -> list[RawTable]:
    with _damage_explained(source.name):
        data = source.path.absolute() if source.path else source.whole()
        table = pl.scan_parquet(data, glob=False, hive_partitioning=False)
        names = table.collect_schema().names()
        table = table.rename(dict(zip(names, unique_names(source.name, names), strict=True)))
        sample = table.head(SAMPLE).collect()
        height = table.select(pl.len()).collect().item()

    def batches(columns: list[str]) -> Iterator[pl.DataFrame]:
        for start in range(0, height, _BATCH):
            with _damage_explained(source.name):
                batch = table.select(columns).slice(start, _BATCH).collect()
            yield batch.with_row_index(ROW, start + 1)

    return [RawTable(source.name, sample_of(sample), batches, expected_rows=height)]


@contextmanager
def _damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise PlacingsError(
            f"{name}: is a Parquet file, but damaged or cut short. Write or copy it again."
        ) from error
