"""What the list says of a few players, at a cost that does not follow the size of the pool."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from placings.league.ledger import DISPLAY
from placings.league.running.memory import Memory
from placings.ratings.answers.leaderboard import leaderboard
from placings.ratings.answers.lineups import Lineups
from placings.ratings.answers.ranking import PROVISIONAL
from placings.ratings.contexts import Context


class Profiles:
    """A copy, from which the rows can be made while the league goes on."""

    def __init__(self, memory: Memory, names: Sequence[str], context: Context) -> None:
        self._names = [memory.former_names.get(name, name) for name in names]
        self._snapshot = memory.snapshot_as_listed(self._names, context)
        self._details = [memory.display.of(name) for name in self._names]

    def only(self) -> dict[str, Any] | None:
        """The row of a single player; None if they are not in the list."""
        rows = leaderboard(self._snapshot).drop("rank").to_dicts()
        return rows[0] | self._details[0] if rows else None

    def table(self) -> pl.DataFrame:
        """A row for each, in order. One who is not in the list has a newcomer's."""
        listed = leaderboard(self._snapshot).drop("rank")
        asked = pl.DataFrame({"player": self._names}, {"player": pl.String})
        (newcomer,) = Lineups(self._snapshot, [""]).as_seated()
        of_stranger = {
            "rating": pl.lit(float(newcomer["rating"])).fill_nan(None),
            "deviation": pl.lit(float(newcomer["variance"])).sqrt().fill_nan(None),
            "matches": pl.lit(0),
            "status": pl.lit(PROVISIONAL),
        }
        table = asked.join(listed, "player", "left", maintain_order="left").with_columns(
            pl.when(pl.col("status").is_null()).then(value).otherwise(name).alias(name)
            for name, value in of_stranger.items()
        )
        details = {name: [each.get(name) for each in self._details] for name in DISPLAY}
        known = (
            pl.Series(name, values, pl.String) for name, values in details.items() if any(values)
        )
        return table.with_columns(known)
