"""How ratings, changes and chances are rounded and written, a whole column at a time."""

import math

import numpy as np
import polars as pl

# These are judgements of what a reader can tell apart: the steps into which the last digit must
# cut the range of the ratings, the highest of them, and the usual change.
_STEPS_IN_RANGE, _STEPS_IN_HIGHEST, _STEPS_IN_CHANGE = 20, 200, 2
_MOST_DECIMALS = 6
_PERCENTS = ["<1%", *(f"{percent}%" for percent in range(1, 100)), ">99%"]


def decimals_for(results: pl.DataFrame) -> tuple[int, int]:
    """Those of a rating and of a change, to suit a scale of Elo's thousands or TrueSkill's tens.

    A change may need more, since one match in a large lobby moves a rating very little.
    """
    ratings = results["rating"].drop_nulls().to_numpy()
    changes = np.abs(results["change"].drop_nulls().to_numpy())
    moves = changes[changes > 0]
    of_rating = max(
        _needed(np.ptp(ratings) if len(ratings) else 0, _STEPS_IN_RANGE),
        _needed(np.abs(ratings).max(initial=0), _STEPS_IN_HIGHEST),
    )
    of_change = _needed(np.median(moves) if len(moves) else 0, _STEPS_IN_CHANGE)
    return of_rating, max(of_rating, of_change)


def _needed(size: float, steps: int) -> int:
    """The decimals that cut `size` into at least `steps` steps."""
    return min(max(math.ceil(math.log10(steps / size)), 0), _MOST_DECIMALS) if size > 0 else 0


def step(before: str, after: str, decimals: int) -> pl.Expr:
    """A difference of rounded ratings, so that changes add up as they are printed too."""
    return (pl.col(after).round(decimals) - pl.col(before).round(decimals)).round(decimals)


def fixed(number: pl.Expr, decimals: int) -> pl.Expr:
    """Text with a true minus sign; empty where there is no number."""
    text = number.round(decimals).cast(pl.Decimal(38, decimals), strict=False).cast(pl.String)
    return text.str.replace("-", "−", literal=True).fill_null("")


def signed(number: pl.Expr, decimals: int) -> pl.Expr:
    """With its sign, unless it rounds to nothing."""
    return fixed(number, decimals).str.replace("^([0.]*[1-9])", "+$1")


def plain(number: pl.Expr, decimals: int = 3) -> pl.Expr:
    """With only the decimals that it needs, as a score is written."""
    return number.round(decimals).cast(pl.String).str.strip_suffix(".0")


def percent(chance: pl.Expr) -> pl.Expr:
    """In whole per cent. No chance is shown as certain, or as none."""
    return pl.lit(pl.Series(_PERCENTS)).gather((100 * chance).round().cast(pl.UInt8))
