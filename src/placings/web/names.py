"""What a name looks like on a page, and in a URL."""

import base64
import hashlib
import re
import unicodedata
from functools import lru_cache

import polars as pl

from placings.ratings.labels import labels as labels
from placings.ratings.labels import printable as printable

_REMEMBERED = 1 << 20  # a match's anchor is asked for again with each batch of its players


@lru_cache(_REMEMBERED)
def slug(name: str) -> str:
    """A file name that depends on `name` alone and is safe on every file system.

    The words are for people. The digest tells apart names that differ only in case or outside
    ASCII, and keeps clear of reserved names such as CON and index.
    """
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    words = re.findall("[a-z0-9]+", plain[:40])
    digest = base64.b32encode(hashlib.sha256(name.encode()).digest()[:10])[:12].decode().lower()
    return "-".join([*words, digest])


def slugs(names: pl.Series) -> pl.Series:
    return pl.Series(names.name, list(map(slug, names.to_list())), pl.String)
