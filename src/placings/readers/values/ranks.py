"""Parse places, and the words that stand for one."""

from collections.abc import Callable

import polars as pl

from placings.readers.values.numbers import finite, numbers
from placings.readers.values.text import as_text, blanks_like, folded

LAST = float("inf")  # the rank of a team that did not finish
ABSENT = -LAST  # the rank of one that did not start
_UNFINISHED = (
    "dnf dsq dq disq disqualified ret retired nc didnotfinish ocs bfd ufd raf dne dgm nsc tle"
)
# Sailors on duty, or given redress, get average points for a race that they have no place in.
_NOT_STARTED = "dns dnp dnr didnotstart dnc dnq dnpq wd ood dut duty rdg avg ave bye"
_RANK_WORDS = {
    **dict.fromkeys(_UNFINISHED.split(), LAST),
    **dict.fromkeys(_NOT_STARTED.split(), ABSENT),
    **dict.fromkeys(["first", "win", "won", "winner", "draw", "🥇"], 1.0),
    **dict.fromkeys(["second", "loss", "lost", "loser", "🥈"], 2.0),
    **dict.fromkeys(["third", "🥉"], 3.0),
}
# These are the letters of Ergast's `positionText`.
_STATUS = {
    "r": LAST,  # retired
    "d": LAST,  # disqualified
    "e": LAST,  # excluded
    "n": LAST,  # not classified
    "f": ABSENT,  # failed to qualify
    "w": ABSENT,  # withdrawn
}
_PLACE = (
    r"^(?:[#=tp]|no\.?|tied?)?[ -]?"  # as in #3, T3 or No. 3
    r"(\d+(?:[.,]\d+)?(?:e\+?\d+)?)"
    r"(?:st|nd|rd|th|er|e|o|a|°|\.)?"  # as in 3rd, 3e or 3.
    r" ?(?:=|t|place|\(?tied?\)?)?$"
)
# This says roughly what `series_results` can read.
SERIES_CELL = (
    r"(?i)[(\[]?[-+−]?([t=#]|[a-z]{3}\W+)?\d[\d.,]*(e[-+]?\d+)?\W*[a-z]{0,4}\W*"  # with a number
    r"|\W?[a-z]{2,3}\W?"  # only a code
)
_CODE = r"(?:^|[\d /-])([a-z]{3})[a-c]?(?:$|[\d /-])"
# After a scoring penalty in sailing, the number is that of a worse place and counts as it is.
_PENALTY_CODE = r"[ /]*\b(scp|zfp|dpi|stp|arb|pen)\b[ /]*"


def ranks(values: pl.Series) -> pl.Series:
    """Parse places such as `1st`, `#1`, `T3`, `3=` and `2.0`. DNF is `LAST`, and DNS `ABSENT`."""
    if values.dtype.is_numeric():
        return finite(values.cast(pl.Float64))
    plain = as_text(values).cast(pl.Float64, strict=False)
    if plain.null_count() == values.null_count():
        return finite(plain)
    cells = folded(values)
    digits = cells.str.extract(_PLACE)
    digits = digits.str.replace(r"^([1-9]\d?),(\d{3})$", "$1$2")  # the place 1,234 is no fraction
    number = finite(digits.str.replace(",", ".").cast(pl.Float64, strict=False))
    word = cells.str.replace_all(r"[ .]", "").replace_strict(_RANK_WORDS, default=None)
    return number.fill_null(word).fill_null(finite(plain))


def statuses(values: pl.Series) -> pl.Series:
    """Parse Ergast's `positionText`, which is a place or a letter such as R for retired."""
    return ranks(values).fill_null(folded(values).replace_strict(_STATUS, default=None))


def series_results(
    values: pl.Series, decimal: str | None, separator: str | None, guessed: Callable[[str], None]
) -> pl.Series:
    """Parse places or points, perhaps discarded or with a code: `(4.0)`, `12 DNC`, `3.4 OOD`."""
    cells = folded(values).str.replace_all(r"[()\[\]*†]", " ").str.strip_chars()
    code = cells.str.extract(_CODE)
    coded = code.replace_strict(_RANK_WORDS, default=None, return_dtype=pl.Float64)
    last_or_absent = coded.zip_with(coded.is_infinite(), blanks_like(coded))
    bare = cells.str.replace(_PENALTY_CODE, "")
    bare = bare.str.replace(r"^e$", "0")  # golf writes E for even par
    number = numbers(bare, decimal, separator, guessed)
    return last_or_absent.fill_null(number).fill_null(ranks(bare))
