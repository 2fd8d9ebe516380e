"""Confidence intervals for a mean over matches, and paired tests between two such means."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from placings.kernels import Floats


class Estimate(NamedTuple):
    """A mean, and each block of consecutive matches' part in its error.

    Matches of one night are alike, so errors are summed in blocks of ∛n before they are squared.
    """

    mean: float
    parts: Floats
    blocks: int  # those that hold a scored match

    @property
    def error(self) -> float:
        if self.blocks < 2:
            return math.nan
        return math.sqrt(self.parts @ self.parts * self.blocks / (self.blocks - 1))

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return float(special.stdtrit(self.blocks - 1, 0.975) * self.error)

    @property
    def p_value(self) -> float:
        """How often noise alone would put the mean this far from 0."""
        if math.isnan(self.error) or abs(self.mean) < 1e-12:
            return 1.0
        if self.error < 1e-12:  # the same gap in every block: a sign test is all there is
            return min(1.0, 2.0 ** (1 - self.blocks))
        return float(2 * special.stdtr(self.blocks - 1, -abs(self.mean) / self.error))

    def less(self, other: "Estimate") -> "Estimate":
        """The paired difference."""
        blocks = min(self.blocks, other.blocks)
        return Estimate(self.mean - other.mean, self.parts - other.parts, blocks)


def estimate(scores: Floats, weight: Floats) -> Estimate:
    """The weighted mean of the scores that are not NaN."""
    weight = np.where(np.isnan(scores), 0, weight)
    starts = np.arange(0, len(scores), max(1, int(len(scores) ** (1 / 3))))
    if not weight.any():
        return Estimate(math.nan, np.zeros(len(starts)), 0)
    scores, weight = np.nan_to_num(scores), weight / weight.sum()
    origin = scores[weight.argmax()]  # keeps the mean of equal scores exact
    mean = float(origin + (scores - origin) @ weight)
    parts = np.add.reduceat((scores - mean) * weight, starts)
    return Estimate(mean, parts, int(np.count_nonzero(np.add.reduceat(weight, starts))))


def p_values_in_order(gaps: list[Estimate]) -> list[float]:
    """The p-values of several systems' gaps to the best, never lower than that of a wider gap.

    A system that predicts much like the best can be told from it by a small gap, while one that
    scores lower but differs from match to match cannot. A table that called only the first worse
    would seem to contradict itself. Raising a p-value only makes a test stricter.
    """
    tested = list(zip(gaps, holm([gap.p_value for gap in gaps]), strict=True))
    return [
        max([own, *(p_value for other, p_value in tested if other.mean < gap.mean <= 0)])
        for gap, own in tested
    ]


def holm(p_values: list[float]) -> list[float]:
    """Holm's adjustment, for testing several differences at once."""
    adjusted, highest = list(p_values), 0.0
    for done, index in enumerate(np.argsort(p_values)):
        highest = max(highest, min(1.0, (len(p_values) - done) * p_values[index]))
        adjusted[index] = highest
    return adjusted
