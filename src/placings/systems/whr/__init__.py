"""Whole-History Rating. Inside this package ratings are log-odds: Elo points × ln 10 / 400.

- `system.py` has the settings, and `engine.py` says when how much is solved.
- `games.py` keeps the matches, and `solution.py` the ratings.
- `posterior.py` joins the time model of `timeline.py` to the likelihoods of `duels.py` and
  `lobbies.py`, and `solver.py` finds its top.
- `forward.py` has the two kernels, which predict and backtest. They work in points, as a pool does.
"""

from placings.systems.whr.system import WHR

__all__ = ["WHR"]
