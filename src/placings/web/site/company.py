"""The players whom each player meets most often, as teammates or as opponents."""

from typing import NamedTuple

import numpy as np
import polars as pl

from placings.kernels import Floats, Ints, inline, kernel, read_only
from placings.log import MatchLog
from placings.log.match_log import offsets

_SHOWN = 8
_CHUNK = 2_000  # players between two chances to hear Ctrl-C
_MEETINGS = np.dtype([(name, "i4") for name in ("other", "played", "wins", "draws")])


class Seating(NamedTuple):
    """Who sat where, looked up both by team and by player."""

    number: Ints  # for each row, its player; the anonymous come after the last
    row_start: Ints
    team_start: Ints
    match: Ints  # for each team
    place: Floats
    won: Ints
    teams_of: Ints  # the teams of each player in turn, latest first
    player_start: Ints


@inline
def _tally(seating: Seating, player: int, together: bool, tally: np.ndarray, met: Ints) -> int:
    """Count `player`'s meetings into `tally`, list the people in `met`, and say how many."""
    size = 0
    for own in seating.teams_of[seating.player_start[player] : seating.player_start[player + 1]]:
        match = seating.match[own]
        first = own if together else seating.team_start[match]
        last = own + 1 if together else seating.team_start[match + 1]
        for team in range(first, last):
            if team == own and not together:
                continue
            won = seating.won[own] if together else int(seating.place[own] < seating.place[team])
            for row in range(seating.row_start[team], seating.row_start[team + 1]):
                other = seating.number[row]
                if other != player and other < len(tally):
                    if not tally[other].played:
                        met[size] = other
                        size += 1
                    tally[other].played += 1
                    tally[other].wins += won
                    tally[other].draws += not together and seating.place[own] == seating.place[team]
    return size


@kernel
def _keep_usual(
    seating: Seating, start: int, stop: int, together: bool, tally: np.ndarray, usual: np.ndarray
) -> None:
    """Fill the players' rows of `usual`, most met first and then most recently met."""
    met = np.empty(len(tally), np.int32)
    for player in range(start, stop):
        best = usual[player]
        for other in met[: _tally(seating, player, together, tally, met)]:
            found, slot = tally[other], len(best)
            while slot and best[slot - 1].played < found.played:
                if slot < len(best):
                    best[slot] = best[slot - 1]
                slot -= 1
            if slot < len(best):
                best[slot] = found
            found.played = found.wins = found.draws = 0


def usual_company(
    log: MatchLog, teams: pl.DataFrame, number: Ints, players: int, *, together: bool
) -> pl.DataFrame:
    """`number other played wins draws`. Against an opponent, to win is to finish ahead."""
    latest_first = len(number) - 1 - np.argsort(number[::-1], kind="stable")
    seating = Seating(
        read_only(number, np.int32),
        log.row_start,
        log.team_start,
        read_only(teams["match"], np.int32),
        log.place,
        read_only(teams["won"], np.int32),
        read_only(log.team_of_row()[latest_first], np.int64),
        offsets(np.bincount(number, minlength=players)),
    )
    tally, usual = np.zeros(players, _MEETINGS), np.zeros((players, _SHOWN), _MEETINGS)
    tally["other"] = np.arange(players)
    for start in range(0, players, _CHUNK):
        _keep_usual(seating, start, min(start + _CHUNK, players), together, tally, usual)
    table = pl.DataFrame(usual.ravel()).with_columns(number=np.arange(players).repeat(_SHOWN))
    return table.filter(pl.col("played") > 0)
