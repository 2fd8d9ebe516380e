"""What simulated games and tournaments both report: standard errors, and the games needed."""

import math
from typing import Any

import numpy as np

from placings.kernels import Floats


def mean_error(values: Any) -> Any:
    """The standard error of the mean down the first axis. One run has none, and gives NaN."""
    return values.std(axis=0) / (math.sqrt(len(values) - 1) or math.nan)


def share_error(share: Any, runs: int) -> Any:
    return np.sqrt(share * (1 - share) / runs)


def games_to_reach(shares: Floats, certainty: float, runs: int) -> tuple[int | None, float | None]:
    """The first game after which `shares` reach `certainty`, if any, and its standard error.

    The error is half the way between reaching one standard error less and one more. Where the
    series are too short for the second, it is the way from the first.
    """
    error = share_error(certainty, runs)
    early, games, late = (
        next(iter((np.flatnonzero(shares >= certainty + shift) + 1).tolist()), 0)
        for shift in (-error, 0, error)
    )
    if not games:
        return None, None
    return games, (late - early) / 2 if late else float(games - early)
