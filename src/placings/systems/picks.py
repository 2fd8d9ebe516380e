"""The Plackett-Luce likelihood of a finishing order, in O(teams) by running sums.

Teams are picked one after another, each with a chance in proportion to its odds. By Efron's rule, c
tied teams are c picks in a row: at pick l each counts 1/c as picked and 1 − l/c as still in.
"""

from placings.kernels import inline
from placings.systems.lobby import Records, tie_end

PICK_FIELDS = ("odds", "behind", "slope", "curve")


@inline
def add_picks(teams: Records, slope_weight: float, curve_weight: float) -> None:
    """Add to each team's `slope` and `curve` the log likelihood's two derivatives in ln `odds`."""
    size, still_in = len(teams), 0.0
    for position in range(size - 1, -1, -1):
        teams[position].behind = still_in
        still_in += teams[position].odds
    # Sums of 1/S and 1/S² over the picks so far, S being the odds of all who were still in.
    earlier = earlier_squared = 0.0
    first = 0
    while first < size:
        stop = tie_end(teams, first)
        tied = 0.0
        for position in range(first, stop):
            tied += teams[position].odds
        own, own_squared = earlier, earlier_squared
        picks = min(stop, size - 1) - first  # the last pick is certain, and left out
        each = 1.0 if stop == first + 1 else 1 / (stop - first)
        for pick in range(picks):
            remaining = 1 - pick * each
            inverse = 1 / (teams[stop - 1].behind + remaining * tied)
            earlier += inverse
            earlier_squared += inverse**2
            own += remaining * inverse
            own_squared += (remaining * inverse) ** 2
        for position in range(first, stop):
            team = teams[position]
            expected = team.odds * own
            team.slope += slope_weight * (picks * each - expected)
            team.curve += curve_weight * (expected - team.odds**2 * own_squared)
        first = stop
