"""The one rule for how a name is spelled, whether it comes from a file, a program or a request.

White space and invisible marks around a name are dropped, a run of spaces or no-break spaces within
it is one space, and letters are composed as in Unicode's NFC. It holds for ids, teams, events and
labels too.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral
from unicodedata import is_normalized

import polars as pl

from placings.errors import PlacingsError
from placings.log import limits

_INVISIBLE = "\ufeff\u200b\u200e\u200f"  # byte-order mark, zero-width space, direction marks
_NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")  # NUL and half a surrogate pair, which no file holds
_PSEUDONYM = re.compile(r"^\(forgotten [0-9]+\)$")
_NUMBER_WIDTH = 20  # digits to which numbers in names are padded; any 64-bit number fits


def tidy_column(texts: pl.Series) -> pl.Series:
    """A column of text as the rule spells it, with null for a blank."""
    doubtful = texts.str.contains(r"^$|^ | $|  |[^ -~]").arg_true()
    if doubtful.is_empty():
        return texts
    before = texts.gather(doubtful)
    after = (
        before.str.replace_all(rf"^[\s{_INVISIBLE}]+|[\s{_INVISIBLE}]+$", "")
        .str.replace_all("[ \xa0]+", " ")
        .str.normalize("NFC")
        .replace("", None)
    )
    return texts if after.equals(before) else texts.clone().scatter(doubtful, after)


def are_tidy(texts: Sequence[object]) -> bool:
    """A quick test: True only if all are text, none is blank, and the rule would change none."""
    try:
        joined = f" {' '.join(texts)} "  # type: ignore[arg-type]
    except TypeError:
        return False
    if len(joined) > limits.FIELD and max(map(len, texts)) > limits.FIELD:  # type: ignore[arg-type]
        return False
    # Every invisible mark, and all white space but the plain space, is unprintable.
    return joined.isprintable() and "  " not in joined and is_normalized("NFC", joined)


def tidy(text: str, what: str = "A name") -> str:
    """One text as the rule spells it; empty if it is blank."""
    if are_tidy((text,)):
        return text
    if len(text) > limits.FIELD:
        raise PlacingsError(f"{what} is past the limit of {limits.FIELD:,} characters. Shorten it.")
    if _NOT_TEXT.search(text):
        raise PlacingsError(f"{what} is {text[:70]!a}, which is not text. Give ordinary text.")
    return _by_the_rule(text)


@lru_cache(4096)  # a call of Polars costs more than rating a match, and players come back
def _by_the_rule(text: str) -> str:
    return tidy_column(pl.Series([text], dtype=pl.String)).item() or ""


def player_id(name: object) -> str:
    """The id of the player whom a caller names by text or a whole number. Empty means anonymous."""
    if not isinstance(name, str | Integral | None):
        raise PlacingsError(f"{name!r} is not a player's id. Give text or a whole number.")
    return "" if name is None else tidy(str(name), "A player's id")


def natural_order(name: str) -> list[str]:
    """A key by which `week2` sorts before `week10`."""
    parts = re.split(r"(\d+)", name.lower())
    return [part.zfill(_NUMBER_WIDTH) if part.isdigit() else part for part in parts]


def pseudonym(number: int) -> str:
    """The id under which a forgotten player's matches stay. It is rated, and is in no list."""
    return f"(forgotten {number})"


def is_pseudonym(player: str) -> bool:
    return _PSEUDONYM.match(player) is not None


def is_listed(player: pl.Expr) -> pl.Expr:
    """Whether an id is that of somebody who may be shown: neither anonymous nor forgotten."""
    return (~player.str.contains(_PSEUDONYM.pattern)).fill_null(False)
