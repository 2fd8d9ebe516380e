"""The match log: immutable columns, checked once and sorted by time.

`match_log.py` holds many matches as columns, and `match.py` one as an object. Both follow the same
rules, each of which is written once: `names.py` spells a name, `statistics.py` shares a team's
kills, `handicaps.py` counts Go's stones, `identity.py` says when two matches are the same, and
`differences.py` how two versions of one differ. `league/` has what a league's log brings besides,
and `awards/` the walkovers and byes.
"""

from placings.log.match_log import MatchLog

__all__ = ["MatchLog"]
