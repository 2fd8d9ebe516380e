"""Cut a large log down to what calibration can afford, and keep what the settings are about.

Huge lobbies are thinned to the same few players throughout, which keeps their careers whole and the
real share of newcomers. If that is not enough, the last matches are used, from a warmed state.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from placings.kernels import Floats
from placings.log import MatchLog
from placings.log.runs import run_starts

BUDGET = 400_000  # rows, plus an eighth of the pairs
_ORDINARY = 128  # teams in a lobby that needs no thinning
_FEWEST, _MOST = 32, 512  # teams left in a typical huge lobby, and in any


def _work(log: MatchLog, share: Floats | float) -> Floats:
    rows, teams = np.diff(log.row_start[log.team_start]), np.diff(log.team_start)
    return np.asarray(rows * share + (teams * share) ** 2 // 16)


def plan(log: MatchLog) -> tuple[int, float]:
    """The first match to use, and the share of the teams."""
    teams, share = np.diff(log.team_start), 1.0
    typical = float(teams @ teams / teams.sum())
    while typical > _ORDINARY and share * typical > _FEWEST and _work(log, share).sum() > BUDGET:
        share *= 0.8
    work = _work(log, np.minimum(share, _MOST / teams))
    kept = max(int(np.searchsorted(np.cumsum(work[::-1]), BUDGET, side="right")), 5)
    return max(len(log) - kept, 0), share


def chosen_teams(log: MatchLog, share: float) -> NDArray[np.bool_]:
    """About `share` of the teams, by lots that go with their first players; two of each match."""
    teams, match = np.diff(log.team_start), log.match_of_team()
    lot = np.random.default_rng(0).random(log.players.height)[log.player[log.row_start[:-1]]]
    chosen = lot < np.minimum(share, _MOST / teams)[match]
    short = np.flatnonzero(np.bincount(match[chosen], minlength=len(log))[match] < 2)
    short = short[np.lexsort((lot[short], match[short]))]
    chosen[short[np.arange(len(short)) - np.searchsorted(match[short], match[short]) < 2]] = True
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
