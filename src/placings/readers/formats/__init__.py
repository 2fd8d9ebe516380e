"""Turn bytes into raw tables. Each file format has a module, and is told by a file's content.

`frame` does the same for frames.
"""

import re
from pathlib import Path
from typing import Protocol

from placings.readers.formats import csv, egf, excel, json, parquet, pgn, rif, sgf, trf, unreadable
from placings.readers.raw_table import RawTable
from placings.readers.sources import Source


class FileFormat(Protocol):
    """A format's module has these. One that needs a large library imports it in `read`."""

    @property
    def ENDINGS(self) -> tuple[str, ...]:
        """Files with these endings are taken from a folder."""

    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source) -> list[RawTable]:
        """Return the file's tables, which must be loaded while it is open."""


# The formats are tried in this order. The last takes any file.
FORMATS: tuple[FileFormat, ...] = (unreadable, parquet, excel, sgf, json, pgn, rif, trf, egf, csv)
_ENDINGS = "|".join(ending for kind in FORMATS for ending in kind.ENDINGS)
ENDING = re.compile(rf"\.({_ENDINGS})(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


def tables_of(source: Source) -> list[RawTable]:
    kind = next(kind for kind in FORMATS if kind.recognises(source))
    return kind.read(source)


def stem(name: str) -> str:
    """Return `week 1` for `results/week 1.csv.gz`."""
    return ENDING.sub("", Path(name).name)
