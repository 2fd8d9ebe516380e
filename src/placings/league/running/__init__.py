"""A league that a server holds open.

`commit.py` decides on posted matches and stores them, `memory.py` rates them, and `running.py`
keeps the two in step with the file. `tuner.py` chooses new settings beside them.
"""

from placings.league.running.commit import Outcome
from placings.league.running.running import RunningLeague

__all__ = ["Outcome", "RunningLeague"]
