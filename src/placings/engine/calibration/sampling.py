"""Cut a large log down to what calibration can afford, and keep what the settings are about.

Huge lobbies are thinned to the same few players throughout, which keeps their careers whole and the
real share of newcomers. If that is not enough, the last matches are used, from a warmed state.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placings.kernels import Floats
from placings.log import MatchLog
from placings.log.runs import run_starts

# These are judgements of what a user will wait for: the budget makes a search of some hundred
# replays last seconds. Work is counted in rows, and scoring a pair of teams as an eighth of one.
BUDGET = 400_000
_PAIRS_A_ROW = 8
_ORDINARY = 128  # teams in a lobby that needs no thinning; a battle royale has up to 100
_FEWEST, _MOST = 32, 512  # teams left in a typical huge lobby, and in any
_THINNER = 0.8  # the share of the teams shrinks by this factor until the log fits
_FEWEST_MATCHES = 5  # so that a fifth can be held out


class Plan(NamedTuple):
    first: int  # the first match to use
    share: float  # of the teams


def plan(log: MatchLog) -> Plan:
    """How much of `log` fits the budget."""
    teams = np.diff(log.team_start)
    rows = np.diff(log.row_start[log.team_start])

    def work(share: Floats | float) -> Floats:
        return np.asarray(rows * share + (teams * share) ** 2 // (2 * _PAIRS_A_ROW))

    typical = float(teams @ teams / teams.sum())  # the size of the lobby that the mean team is in
    share = 1.0
    while typical > _ORDINARY and share * typical > _FEWEST and work(share).sum() > BUDGET:
        share *= _THINNER
    from_the_end = np.cumsum(work(np.minimum(share, _MOST / teams))[::-1])
    affordable = int(np.searchsorted(from_the_end, BUDGET, side="right"))
    return Plan(max(len(log) - max(affordable, _FEWEST_MATCHES), 0), share)


def chosen_teams(log: MatchLog, share: float) -> NDArray[np.bool_]:
    """About `share` of the teams, by lots that go with their first players; two of each match."""
    teams, match = np.diff(log.team_start), log.match_of_team()
    first_player = log.player[log.row_start[:-1]]
    lot = np.random.default_rng(0).random(log.players.height)[first_player]
    chosen = lot < np.minimum(share, _MOST / teams)[match]

    # A match that is left with fewer than two teams keeps those with its two lowest lots.
    short = np.flatnonzero(np.bincount(match[chosen], minlength=len(log))[match] < 2)
    short = short[np.lexsort((lot[short], match[short]))]
    turn_in_match = np.arange(len(short)) - np.searchsorted(match[short], match[short])
    chosen[short[turn_in_match < 2]] = True
    return np.asarray(chosen)


def thinned(log: MatchLog, chosen: NDArray[np.bool_]) -> MatchLog:
    """`log` with only the `chosen` teams."""
    if chosen.all():
        return log
    rows = chosen[log.team_of_row()]
    present, player = np.unique(log.player[rows], return_inverse=True)
    return replace(
        log,
        teams=log.teams.filter(chosen),
        rows=log.rows.filter(rows) if log.rows.width else log.rows,
        players=log.players[present],
        team_start=run_starts(np.add.reduceat(chosen, log.team_start[:-1], dtype=np.int64)),
        row_start=run_starts(np.diff(log.row_start)[chosen]),
        player=player,
    )
