"""Which awards score, and how many there are."""

import polars as pl

from placings.errors import count, in_words
from placings.log.awards.rows import Awards, awards_where


def scoring(awards: Awards) -> Awards:
    """Those that change a table: walkovers whose result is known, and byes that give points."""
    share = pl.col("share")
    return awards_where(awards, share.is_not_null() & (~pl.col("bye") | (share > 0)))


def awards_in_words(walkovers: int, byes: int) -> str:
    """Such as `2 walkovers and 1 bye`."""
    kinds = {"walkover": walkovers, "bye": byes}
    return in_words([count(number, kind) for kind, number in kinds.items() if number])


def count_awards(awards: pl.DataFrame) -> tuple[int, int]:
    """How many walkovers there are, and how many byes."""
    is_bye = awards.unique("award")["bye"]
    return int((~is_bye).sum()), int(is_bye.sum())
