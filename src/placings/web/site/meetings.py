"""The players whom each player meets most often, as teammates or as opponents."""

from typing import NamedTuple

import numpy as np
import polars as pl

from placings.kernels import Floats, Ints, Records, bound, kernel, read_only, record
from placings.log import MatchLog
from placings.log.runs import run_starts

_SHOWN = 8
_MEETINGS = record((name, "i4") for name in ("other", "played", "wins", "draws"))


class TeamIndex(NamedTuple):
    """The log's teams, looked up both by match and by player."""

    number: Ints  # for each row, its player; the anonymous come after the last
    row_start: Ints
    team_start: Ints
    match: Ints  # for each team
    place: Floats
    won: Ints
    teams_of: Ints  # the teams of each player in turn, latest first
    player_start: Ints


@kernel(allocates=False)
def _tally(index: TeamIndex, player: int, together: bool, slots: Ints, met: Records) -> int:
    """Count `player`'s meetings into `met`, most recently met first, and say how many were met."""
    size = 0
    for own in index.teams_of[index.player_start[player] : index.player_start[player + 1]]:
        match = index.match[own]
        first = own if together else index.team_start[match]
        last = own + 1 if together else index.team_start[match + 1]
        for team in range(first, last):
            if team == own and not together:
                continue
            won = index.won[own] if together else int(index.place[own] < index.place[team])
            for row in range(index.row_start[team], index.row_start[team + 1]):
                other = index.number[row]
                if other != player and other < len(slots):
                    if slots[other] >= size or met[slots[other]].other != other:
                        slots[other], met[size].other = size, other
                        met[size].played = met[size].wins = met[size].draws = 0
                        size += 1
                    tally = met[slots[other]]
                    tally.played += 1
                    tally.wins += won
                    tally.draws += not together and index.place[own] == index.place[team]
    return size


def most_met(
    log: MatchLog, teams: pl.DataFrame, number: Ints, players: int, *, together: bool
) -> pl.DataFrame:
    """`number other played wins draws`. Against an opponent, to win is to finish ahead."""
    latest_first = len(number) - 1 - np.argsort(number[::-1], kind="stable")
    index = TeamIndex(
        read_only(number, np.int32),
        log.row_start,
        log.team_start,
        read_only(teams["match"], np.int32),
        log.place,
        read_only(teams["won"], np.int32),
        read_only(log.team_of_row()[latest_first], np.int64),
        run_starts(np.bincount(number, minlength=players)),
    )
    slots, met = np.zeros(players, np.int32), np.zeros(players, _MEETINGS)
    found = np.zeros((players, _SHOWN), _MEETINGS)
    tally = bound(_tally, index, 0, together, slots, met)
    for player in range(players):
        size = tally(index, player, together, slots, met)
        # One number holds the count and the recency, so the quickest sort will do.
        first = np.sort(np.arange(size) - players * met["played"][:size].astype(int))[:_SHOWN]
        found[player, : len(first)] = met[first % players]
    table = pl.DataFrame(found.ravel()).with_columns(number=np.arange(players).repeat(_SHOWN))
    return table.filter(pl.col("played") > 0)
