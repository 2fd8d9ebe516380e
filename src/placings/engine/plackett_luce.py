"""The Plackett-Luce likelihood of a finishing order, in O(teams) by running sums.

Teams are picked one after another, each with a chance in proportion to its odds. By Efron's rule, c
tied teams are c picks in a row: at pick l each counts 1/c as picked and 1 − l/c as still in. The
last pick is certain, and left out.

With S the odds of all who are still in at a pick, and the sums over the picks that a team is in,
an untied team has these derivatives in ln odds:

    gradient   = 1 − odds × Σ 1/S              (the picks that it got, less those expected)
    curvature  = odds × Σ 1/S − odds² × Σ 1/S²
"""

import numpy as np

from placings.engine.lobby import tie_end
from placings.kernels import Records, fused

LIKELIHOOD_FIELDS = (
    "odds",
    "behind",  # the odds of all the teams behind this one and its tie
    "inverse",  # 1/S at the pick that has the team's position; only sure to be set if `rescaled`
    "carry",  # if `rescaled`: the factor from the scale of the teams behind to this team's
    "gradient",
    "curvature",  # minus the second derivative
)


@fused
def add_derivatives(
    teams: Records, gradient_weight: float, curvature_weight: float, rescaled: bool
) -> None:
    """Add the log likelihood's derivatives in ln `odds`, times these two weights, to the teams.

    `rescaled` says that the odds change their scale along the order, so that none overflows. The
    caller must then have set each team's `behind` and `carry`.
    """
    # An unsigned index spares the test for a negative one.
    if not rescaled:
        behind = 0.0
        for position in range(len(teams) - 1, -1, -1):
            team = teams[np.uint64(position)]
            team.behind = behind
            behind += team.odds

    inverses = squares = 0.0  # Σ 1/S and Σ 1/S² over the picks so far
    first = 0
    while first < len(teams):
        team = teams[np.uint64(first)]
        ahead_of_next = first + 1 < len(teams) and teams[np.uint64(first + 1)].place != team.place
        if ahead_of_next and not rescaled:
            # Most teams are untied. `_add_tie` would give the same numbers, but more slowly.
            inverse = 1 / (team.behind + team.odds)
            inverses += inverse
            squares += inverse**2
            expected = team.odds * inverses
            team.gradient += gradient_weight * (1 - expected)
            team.curvature += curvature_weight * (expected - team.odds**2 * squares)
            first += 1
        else:
            stop = tie_end(teams, first)
            inverses, squares = _add_tie(
                teams, first, stop, inverses, squares, gradient_weight, curvature_weight
            )
            if rescaled:
                inverses *= team.carry
                squares *= team.carry**2
            first = stop


@fused
def _add_tie(
    teams: Records,
    first: int,
    stop: int,
    inverses: float,
    squares: float,
    gradient_weight: float,
    curvature_weight: float,
) -> tuple[float, float]:
    """Add the derivatives of the tied `teams[first:stop]`, and return both sums after the tie."""
    behind = teams[stop - 1].behind
    tied_odds = 0.0
    for position in range(first, stop):
        tied_odds += teams[position].odds
    picks = min(stop, len(teams) - 1) - first  # without the match's last pick
    picked = 1.0 if stop == first + 1 else 1 / (stop - first)  # a lone team is spared a division

    # The tied teams have sums of their own, since they are only partly in at their own picks.
    own_inverses, own_squares = inverses, squares
    for pick in range(picks):
        still_in = 1 - pick * picked
        inverse = 1 / (behind + still_in * tied_odds)
        teams[first + pick].inverse = inverse
        inverses += inverse
        squares += inverse**2
        own_inverses += still_in * inverse
        own_squares += (still_in * inverse) ** 2

    for position in range(first, stop):
        team = teams[position]
        expected = team.odds * own_inverses
        team.gradient += gradient_weight * (picks * picked - expected)
        team.curvature += curvature_weight * (expected - team.odds**2 * own_squares)
    return inverses, squares
