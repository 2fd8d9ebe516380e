"""Results that were awarded and not played, such as walkovers and byes.

They tell nothing of strength, so they are no matches of a log. But they score in a table, so a log
has them beside its matches, in `MatchLog.awarded`. That has a row for each player of each:

- `award`, its number; and `before`, how many of the log's matches come before it. A bye comes
  straight after the game that it is scored with.
- `bye`, and otherwise it has two sides.
- `side`, 1 or 2; and `share`, what that side got: 1 for a win, 0.5 for a draw, 0 for a loss, and
  null if the source does not say.
- `player`, and whichever of `DESCRIBING` the source has.

`rows` cuts and joins them as a log's matches are, and `counting` tells what they amount to.
"""
