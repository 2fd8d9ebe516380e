"""A league that a server holds open.

`commit.py` decides on posted matches and stores them, `memory.py` rates them, `answers.py` says who
moved, and `following.py` takes in those of other services. `running.py` keeps them in step with the
store, and `tuner.py` chooses new settings beside them.

Before it answers, a service compares the `Stamp` of its memory with that of the store. A post is
stored, rated and given its answer in one transaction.
"""

from placings.league.running.commit import Outcome
from placings.league.running.running import RunningLeague

__all__ = ["Outcome", "RunningLeague"]
