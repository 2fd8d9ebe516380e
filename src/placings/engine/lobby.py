"""What a system's two kernels see: one match, as record arrays.

`expect(settings, lobby)` runs first. It may age ratings and place newcomers, and it sets each
team's `strength`, and its `doubt` and `noise` if the system gives chances. The teams then stand in
an order that has nothing to do with the result, and every result is NaN.

`update(settings, lobby)` then gets the teams in finishing order, with the results, and changes the
players. `settings` has the system's numeric settings as fields, such as `settings.k`.
"""

from typing import Any, NamedTuple

from placings.forecast.draws import TALLY
from placings.kernels import Floats, Record, Records, inline

# rating and variance are NaN where there is none; day is that of the last match, NaN before one.
PLAYER = [("rating", "f8"), ("variance", "f8"), ("day", "f8"), ("matches", "i8")]
# The team's members are players[start:stop]. Places count from 1, and ties share the mean place.
# A side's advantage is `home`, whose worth a log shows, or an amount in Go's handicap `stones`.
TEAM = [
    ("start", "u4"),
    ("stop", "u4"),
    *[(name, "f8") for name in ("home", "stones", "strength", "doubt", "noise", "place")],
]
# day counts matches where `timed` is 0. event is a hash of the event's name, or else the whole day.
# The walk keeps the tally, from which the chance of a draw follows.
NOW = [
    *[("day", "f8"), ("weight", "f8"), ("event", "i8"), ("matches", "i8"), ("timed", "i8")],
    ("anchored", "i8"),  # 1 if a variance of 0 marks an anchor, whose rating the walk holds fixed
    *[(name, "f8") for name in TALLY],
]


class Lobby(NamedTuple):
    """One match. Each kind of record also has the fields that the system declares."""

    teams: Records
    players: Records
    stats: Records  # beside `players`: a field for each statistic, NaN where it is not known
    now: Record  # this match, the count of earlier ones, and the system's pool-wide memory
    # For a model that `reads_matrix`, in place of those fields: players × statistics, so that one
    # compiled kernel serves any columns. `expect` sees no rows. Last columns that a log lacks
    # are left out.
    results: Floats
    first: int  # the row of the log that the first player has
    own: Any  # the arrays that the system's model adds


@inline
def team_sums(lobby: Lobby, team: Record) -> tuple[float, float]:
    """The sum of a team's ratings, and the sum of their variances."""
    rating = variance = 0.0
    for seat in range(team.start, team.stop):
        rating += lobby.players[seat].rating
        variance += lobby.players[seat].variance
    return rating, variance


@inline
def tie_end(teams: Records, first: int) -> int:
    """The end of the run of teams that share the place of `teams[first]`."""
    stop = first + 1
    while stop < len(teams) and teams[stop].place == teams[first].place:
        stop += 1
    return stop
