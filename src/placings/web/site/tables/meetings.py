"""The players whom each player meets most often, as teammates or as opponents."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.kernels import Floats, Ints, Records, bound, kernel, read_only, record
from placings.log import MatchLog
from placings.log.runs import run_starts

_SHOWN = 8
_MEETINGS = record((name, "i4") for name in ("other", "played", "wins", "draws"))


class TeamIndex(NamedTuple):
    """The log's teams, and those of some players."""

    number: Ints  # for each row, its player; the anonymous come after the last
    row_start: Ints
    team_start: Ints
    place: Floats  # for each team
    team: Ints  # for each result of the players in question, each one's latest first
    match: Ints
    won: Ints


@kernel(allocates=False)
def _tally(
    index: TeamIndex, player: int, start: int, stop: int, together: bool, slots: Ints, met: Records
) -> int:
    """Count `player`'s meetings into `met`, most recently met first, and say how many were met.

    Their results are those of the index from `start` up to `stop`.
    """
    size = 0
    for result in range(start, stop):
        own, match = index.team[result], index.match[result]
        first = own if together else index.team_start[match]
        last = own + 1 if together else index.team_start[match + 1]
        for team in range(first, last):
            if team == own and not together:
                continue
            won = index.won[result] if together else int(index.place[own] < index.place[team])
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
    log: MatchLog, number: Ints, players: int, results: pl.DataFrame, *, together: bool
) -> pl.DataFrame:
    """`number other played wins draws` for those whose `results` are given.

    `number` has the player of each row of the log. Against an opponent, to win is to finish ahead.
    """
    own = results.select("number", "team", "match", "won").reverse()
    own = own.sort("number", maintain_order=True)
    index = TeamIndex(
        read_only(number, np.int32),
        log.row_start,
        log.team_start,
        log.place,
        *(read_only(own[name], np.int32) for name in ("team", "match", "won")),
    )
    asked, lengths = np.unique(own["number"].to_numpy(), return_counts=True)
    slots, met = np.zeros(players, np.int32), np.zeros(players, _MEETINGS)
    found = np.zeros((len(asked), _SHOWN), _MEETINGS)
    tally = bound(_tally, index, 0, 0, 0, together, slots, met)
    spans = pairwise(run_starts(lengths).tolist())
    for player, (start, stop), most in zip(asked.tolist(), spans, found, strict=True):
        size = tally(index, player, start, stop, together, slots, met)
        # One number holds the count and the recency, so the quickest sort will do.
        first = np.sort(np.arange(size) - players * met["played"][:size].astype(int))[:_SHOWN]
        most[: len(first)] = met[first % players]
    table = pl.DataFrame(found.ravel()).with_columns(number=asked.repeat(_SHOWN))
    return table.filter(pl.col("played") > 0)
