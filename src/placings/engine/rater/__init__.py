"""The one rater, which every route by which a match reaches the ratings calls.

`rater.py` applies matches, soft resets and new settings, and goes back to checkpoints. `seating.py`
lays a log or a `Match` out for it, with the help of `players.py` and `offset_table.py`.
`timeline.py` uses the checkpoints to put a late match in its place.
"""

from placings.engine.rater.rater import Rater

__all__ = ["Rater"]
