"""Numbers and dates as the site writes them, a whole column at a time.

None of this holds a user's text, so templates may print it without escaping.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Figures:
    """Decimals that suit the system's scale, be it Elo's thousands or TrueSkill's tens."""

    decimals: int
    change_decimals: int  # for one match, which in a large lobby moves a rating very little

    @classmethod
    def to_suit(cls, results: pl.DataFrame) -> Self:
        def needed(size: float, steps: int) -> int:
            """The decimals that cut `size` into at least `steps` steps."""
            return min(max(math.ceil(math.log10(steps / size)), 0), 6) if size > 0 else 0

        ratings = results["rating"].drop_nulls().to_numpy()
        changes = np.abs(results["change"].drop_nulls().to_numpy())
        moves = changes[changes > 0]
        decimals = needed(np.ptp(ratings), 20) if len(ratings) else 0
        decimals = max(decimals, needed(np.abs(ratings).max(initial=0), 200))
        return cls(decimals, max(decimals, needed(np.median(moves), 2) if len(moves) else 0))

    def rating(self, column: str) -> pl.Expr:
        return fixed(pl.col(column), self.decimals)

    def change(self, column: str = "change", *, small: bool = True) -> pl.Expr:
        """With its sign, unless it rounds to nothing."""
        text = fixed(pl.col(column), self.change_decimals if small else self.decimals)
        return text.str.replace("^([0.]*[1-9])", "+$1")

    def rated(self, rating: str = "rating", deviation: str = "deviation") -> pl.Expr:
        """A rating with its deviation, as HTML."""
        both = pl.format("{} <small>±{}</small>", self.rating(rating), self.rating(deviation))
        return (
            pl.when(pl.col(rating).is_null())
            .then(pl.lit("–"))
            .when(pl.col(deviation).is_null())
            .then(self.rating(rating))
            .otherwise(both)
        )


def coloured(change: pl.Expr) -> pl.Expr:
    """The text of a change as HTML."""
    colour = change.str.head(1).replace_strict({"+": "up", "−": "down"}, default="quiet")
    return pl.format('<span class="{}">{}</span>', colour, change)


def fixed(number: pl.Expr, decimals: int) -> pl.Expr:
    """Text with a true minus sign; empty where there is no number."""
    text = number.round(decimals).cast(pl.Decimal(38, decimals), strict=False).cast(pl.String)
    return text.str.replace("-", "−", literal=True).fill_null("")


def when(column: str, timed: bool) -> pl.Expr:
    """A time as its date; without times, as the number of the match."""
    time = pl.col(column)
    text = time.dt.strftime("%F") if timed else "#" + time.cast(pl.String)
    return text.fill_null("").alias(column)


def place() -> pl.Expr:
    """`3`, or `=3` if it is shared."""
    return pl.when("tied").then(pl.lit("=")).otherwise(pl.lit("")) + pl.col("place").cast(pl.String)


def score(column: str = "score") -> pl.Expr:
    return pl.col(column).round(3).cast(pl.String).str.strip_suffix(".0")
