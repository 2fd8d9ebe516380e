"""The agent-based battle royale.

- `arena.py` has the public class, and `settings.py` its checked settings.
- `game.py` plays a game by the functions of `rules.py`, on the record of `state.py`, among players
  drawn by `skills.py`. `grid.py` and `crowd.py` find who is within reach.
- `simulation.py`, `sweep.py`, `series.py`, `season.py` and `replay.py` each answer one question,
  and `modes.py` has the knockout and the round robin.
"""

from placings.arena.arena import Arena

__all__ = ["Arena"]
