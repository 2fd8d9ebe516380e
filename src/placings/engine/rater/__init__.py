"""The one rater, which every route by which a match reaches the ratings calls.

`rater.py` applies matches, soft resets and new settings, and goes back to checkpoints. `seating.py`
lays a log or a `Match` out for it, with the help of `players.py` and `offset_table.py`.
`timeline.py` uses the checkpoints to put a late match in its place.

The routes are these, and tests/test_every_route.py holds them to the same ratings and changes:

- `fit` and `update` give a log to `Engine.advance`, which hands it to a rater.
- `live.add` gives one `Match` to `Rater.add`.
- `league add` runs a rater over each stretch since the last saved state, in `league/states.py`.
- A POST goes to a `Timeline`.

Players and offsets keep their seats for good, so a batch of matches that has been seated can be
rated, undone and rated again. The rater also keeps shown ratings and each player's last group.

Three things happen to ratings besides matches. A league's log brings them all, so `fit` on it gives
the league's numbers:

- A soft reset is in `log.resets`. The rater applies it before the first match from its time on.
- Earlier settings are in `log.schedule`. The rater walks each period under that period's `Model`.
- Starting ratings are in `log.initial`. `engine/starting/` puts them in the state before any match.
"""

from placings.engine.rater.rater import Rater

__all__ = ["Rater"]
