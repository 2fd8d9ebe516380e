"""What a name looks like on a page, and in a URL."""

import base64
import hashlib
import re
import unicodedata

import polars as pl


def printable(text: pl.Expr) -> pl.Expr:
    """Text without the characters that SVG cannot hold or that reverse the text around them."""
    return text.str.replace_all(r"[\p{Cc}\x{202a}-\x{202e}\x{2066}-\x{2069}\x{fffe}\x{ffff}]", "�")


def labels(players: pl.DataFrame) -> pl.Series:
    """Each player's name, or id if there is none. Namesakes get their ids as well."""
    player = pl.col("player")
    name = pl.coalesce("name", player) if "name" in players else player
    label = (
        pl.when(name.is_duplicated() & (name != player))
        .then(pl.format("{} ({})", name, player))
        .otherwise(name)
    )
    return players.select(printable(label).alias("label")).to_series()


def slug(name: str) -> str:
    """A file name that depends on `name` alone and is safe on every file system.

    The words are for people. The digest tells apart names that differ only in case or outside
    ASCII, and keeps clear of reserved names such as CON and index.
    """
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    words = re.findall("[a-z0-9]+", plain[:40])
    digest = base64.b32encode(hashlib.sha256(name.encode()).digest())[:12].decode().lower()
    return "-".join([*words, digest])
