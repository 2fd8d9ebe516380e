"""Minimise a log loss over settings, each on a scale from −1 to 1, under a normal prior.

The search is Gauss-Newton within a trust region: one replay for each setting gives the gradient
and, from how each team's lead moves, the curvature.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from placings.kernels import Floats

# A step must promise this many nats, and this share of the loss. Both are judgements. The first is
# a tenth of a setting's own uncertainty, so that one more match cannot make it jump by more. The
# second does not show in a log loss of four decimals.
_WORTH_A_STEP, _SHARE_WORTH_A_STEP = 0.005, 5e-5
_MOST_STEPS = 30  # only a guard: a handful is the rule
_NUDGE = 1e-3  # of a setting, for differences: small beside the range, and large beside rounding
_ROUNDING = 1e-11  # the share of a loss by which sums of the same numbers may differ

# The usual rule for a trust region: it grows after a step that gains most of what was hoped, and
# shrinks after one that gains under a quarter. It starts at a quarter of a setting's range.
_FIRST_RADIUS, _GOOD_STEP, _POOR_STEP, _WIDER = 0.5, 0.7, 0.25, 1.5
# A step that is too long is damped by a little at first, and then by half as much again each time.
_FIRST_DAMPING, _MORE_DAMPING = 0.1, 1.5


class Score(NamedTuple):
    loss: float  # summed over matches, each weighted by about as many nats as it can hold
    leads: Floats  # each team's lead over its lobby, scaled so that squares give the curvature


Scorer = Callable[[Sequence[Floats]], list[Score]]


class Prior(NamedTuple):
    centre: Floats  # the defaults
    precision: Floats

    def cost(self, point: Floats, score: Score) -> float:
        """Minus the log of the posterior, but for a constant."""
        return score.loss + float(self.precision @ np.square(point - self.centre)) / 2


def descend(scores: Scorer, prior: Prior, point: Floats) -> tuple[Floats, Score]:
    """The most probable settings that can be reached from `point`, and their score."""
    (here,) = scores([point])
    everything = np.arange(len(point))
    active, radius = everything, _FIRST_RADIUS
    for number in range(_MOST_STEPS):
        # A setting can come to matter with the first step, as a pace does once its amount is not 0.
        tried_settings = everything if number < 2 else active
        active, gradient, curvature = _derivatives(scores, point, here, tried_settings)
        gradient += (prior.precision * (point - prior.centre))[active]
        curvature += np.diag(prior.precision[active])
        while True:  # ever shorter steps, until one gains
            step = _step(point[active], gradient, curvature, radius)
            hoped = -(gradient @ step + step @ curvature @ step / 2)
            if not hoped > max(_WORTH_A_STEP, _SHARE_WORTH_A_STEP * here.loss):
                return point, here
            tried = point.copy()
            tried[active] += step
            (there,) = scores([tried])
            gain = prior.cost(point, here) - prior.cost(tried, there)
            if gain > _GOOD_STEP * hoped:
                radius *= _WIDER
            elif not gain > _POOR_STEP * hoped:  # NaN too
                radius = float(np.linalg.norm(step)) / 2
            if gain > 0:
                break
        point, here = tried, there
    return point, here


def _derivatives(
    scores: Scorer, point: Floats, here: Score, active: np.ndarray
) -> tuple[np.ndarray, Floats, Floats]:
    """Those of the `active` settings that matter, and the loss's gradient and curvature in them.

    A setting that changes nothing here, such as `home` with no home side, is left alone.
    """
    nudges = np.where(point[active] > 0, -_NUDGE, _NUDGE)  # inwards, to stay within the range
    near = scores(list(point + np.eye(len(point))[active] * nudges[:, None]))
    rises = np.array([score.loss - here.loss for score in near])
    moves = np.array([score.leads - here.leads for score in near]) / nudges[:, None]
    matters = np.abs(rises) > _ROUNDING * here.loss
    moves = moves[matters]
    return active[matters], (rises / nudges)[matters], moves @ moves.T


def _step(point: Floats, gradient: Floats, curvature: Floats, radius: float) -> Floats:
    """Newton's step, damped to within `radius`, with settings at a bound held there."""
    free = (np.abs(point) < 1) | (point * gradient > 0)
    values, vectors = np.linalg.eigh(curvature[np.ix_(free, free)])
    step, damping = np.zeros(len(point)), 0.0
    while True:
        step[free] = -vectors @ (gradient[free] @ vectors / (values + damping))
        if not np.linalg.norm(step) > radius:
            return np.asarray(np.clip(point + step, -1, 1) - point)
        damping = _MORE_DAMPING * damping + _FIRST_DAMPING
