"""Numbers and dates as the site writes them, a whole column at a time.

None of this holds a user's text unescaped, so templates may print it as it is.
"""

from dataclasses import dataclass
from typing import Self

import polars as pl

from placings.log import MatchLog
from placings.ratings.changes import figures
from placings.ratings.changes.figures import fixed as fixed
from placings.web.names import printable


@dataclass(frozen=True)
class NumberFormat:
    """Decimals that suit the system's scale, be it Elo's thousands or TrueSkill's tens."""

    decimals: int
    change_decimals: int  # for one match, which in a large lobby moves a rating very little

    @classmethod
    def to_suit(cls, results: pl.DataFrame) -> Self:
        return cls(*figures.decimals_for(results))

    def rating(self, column: str) -> pl.Expr:
        return fixed(pl.col(column), self.decimals)

    def change(self, column: str = "change", *, small: bool = True) -> pl.Expr:
        return self.signed(pl.col(column), small=small)

    def signed(self, number: pl.Expr, *, small: bool = True) -> pl.Expr:
        """With its sign, unless it rounds to nothing."""
        return figures.signed(number, self.change_decimals if small else self.decimals)

    def step(self, before: str, after: str) -> pl.Expr:
        """A difference of rounded ratings, so that changes add up as they are printed too."""
        return figures.step(before, after, self.change_decimals)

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


def local(column: str, timezone: str) -> pl.Expr:
    """A time as the clocks of `timezone` show it."""
    return pl.col(column).dt.convert_time_zone(timezone).dt.replace_time_zone(None)


def when(column: str, log: MatchLog) -> pl.Expr:
    """A time as its local date; without times, as the number of the match."""
    if log.timed:
        return local(column, log.timezone).dt.date().cast(pl.String).fill_null("")
    return ("#" + pl.col(column).cast(pl.String)).fill_null("").alias(column)


def place() -> pl.Expr:
    """`3`, or `=3` if it is shared. Those who share the last, as all who retire do, get `=last`."""
    number = pl.col("place").cast(pl.String)
    shared = "=" + pl.when("last").then(pl.lit("last")).otherwise(number)
    return pl.when("tied").then(shared).otherwise(number)


def score(column: str = "score") -> pl.Expr:
    return figures.plain(pl.col(column))


def escaped(text: pl.Expr) -> pl.Expr:
    return printable(text).str.replace_many({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;"})


def cell(values: pl.Series) -> pl.Expr:
    """Any column of a log as HTML; empty where it is."""
    value = pl.lit(values)
    if values.dtype.is_float():
        value = figures.plain(value.fill_nan(None), 2)
    return escaped(value.cast(pl.String)).fill_null("")
