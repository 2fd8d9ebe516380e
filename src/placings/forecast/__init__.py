"""Win chances, expected places and fair teams.

A system hands over a `Forecast`, which `pairs.py` defines. `chances.py` and `wins.py` turn it into
the chances of places, `draws.py` into that of a draw, and `log_loss.py` into a score. `splits.py`
and `annealing.py` make even teams, and `lobbies/` cuts a queue into lobbies.
"""
