"""Make a tie's updates independent of the order of its rows.

The chain links each team to its neighbours only, so it matters where in a tie a team stands.
"""

from placings.engine.lobby import tie_end
from placings.kernels import Record, Records, inline


@inline
def _key(team: Record) -> tuple[float, float, float]:
    """All that the chain knows of a team. Teams with the same key are equal."""
    return team.strength, team.doubt, team.noise


@inline
def sort_ties(teams: Records, spare: Records) -> None:
    """Put the strongest of each tie first, by an insertion sort. `spare` has room for one team."""
    for unsorted in range(1, len(teams)):
        at = unsorted
        while (
            at > 0
            and teams[at - 1].place == teams[at].place
            and _key(teams[at - 1]) < _key(teams[at])
        ):
            spare[0] = teams[at]
            teams[at] = teams[at - 1]
            teams[at - 1] = spare[0]
            at -= 1


@inline
def level_equals(teams: Records) -> None:
    """Equal teams that tie stand at different links, so give each their mean update."""
    first = 0
    while first < len(teams):
        end_of_tie = tie_end(teams, first)
        stop = first + 1
        while stop < end_of_tie and _key(teams[stop]) == _key(teams[first]):
            stop += 1
        equals = stop - first
        if equals > 1:
            gradient = curvature = 0.0
            for position in range(first, stop):
                gradient += teams[position].gradient / equals
                curvature += teams[position].curvature / equals
            for position in range(first, stop):
                teams[position].gradient = gradient
                teams[position].curvature = curvature
        first = stop
