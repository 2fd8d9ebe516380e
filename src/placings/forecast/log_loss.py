"""The proper score of a forecast: −ln of the chance given to each pair's real order."""

import math

import numpy as np

from placings.forecast.outlook import Outlook, lead
from placings.kernels import Floats, Ints, inline, kernel
from placings.log import MatchLog


@inline
def _surprise(z: float, normal: bool) -> float:
    """−ln of the chance at `z`, for the far side of the tail, where the chance underflows."""
    return z * z / 2 + math.log(-z * math.sqrt(2 * math.pi)) if normal else -z


@kernel
def _log_loss(outlook: Outlook, team_start: Ints, finish: Ints, place: Floats, out: Floats) -> None:
    for match in range(len(out)):
        first, last = team_start[match], team_start[match + 1]
        # Chances are multiplied, so that a logarithm is needed only now and then.
        loss, odds, pairs = 0.0, 1.0, 0
        for i in range(first, last):
            a = np.uint64(first + finish[i])
            for j in range(i + 1, last):
                b = np.uint64(first + finish[j])
                if place[a] == place[b]:
                    continue
                pairs += 1
                z = lead(outlook, a, b)  # type: ignore[arg-type]
                if z < (-20 if outlook.model.normal else -200):
                    loss += _surprise(z, outlook.model.normal)
                elif outlook.model.normal:
                    odds *= 2 / math.erfc(-z / math.sqrt(2))
                else:
                    odds *= 1 + math.exp(-z)
                if odds > 1e200:
                    loss, odds = loss + math.log(odds), 1.0
        out[match] = (loss + math.log(odds)) / pairs if pairs else math.nan


def log_loss(outlook: Outlook, log: MatchLog, start: int = 0, stop: int | None = None) -> Floats:
    """For each match, the mean over pairs with different ranks; NaN where everybody ties."""
    out = np.empty((len(log) if stop is None else stop) - start)
    _log_loss(outlook, log.team_start[start:], log.finish, log.place, out)
    return out
