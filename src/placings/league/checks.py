"""What must hold of a league's matches before a change to them is stored."""

import numpy as np
import polars as pl

from placings.errors import PlacingsError
from placings.log import MatchLog
from placings.readers.league import ENTRY, Ledger
from placings.systems.system import System


def check_matches(ledger: Ledger) -> None:
    """Refuse a mix of matches with and without times, and a player who is in a match twice."""
    matches = ledger.counted.sort(ENTRY)
    if 0 < matches["time"].null_count() < matches.height:
        if matches["time"][-1] is None:
            raise PlacingsError(
                f"Match {matches['key'][-1]!r} has no time, and the league's matches have. "
                "Give the sheet a time column, or add it with --date DATE."
            )
        raise PlacingsError(
            f"Match {matches['key'][-1]!r} has a time, and the league's matches have none. Leave "
            "the times out; or export the league, give it a time column and start a new one."
        )
    if not ledger.merges:
        return
    rows = ledger.rows.select(ENTRY, "player", written="player").drop_nulls()
    rows = ledger.renamed(rows).join(matches.select(ENTRY, "key"), on=ENTRY)
    twice = rows.filter(pl.struct(ENTRY, "player").is_duplicated()).sort(pl.all())
    if twice.height:
        one, other = twice["written"][:2]
        raise PlacingsError(
            f"{one!r} and {other!r} are both in match {twice['key'][0]!r}, so they cannot be one "
            "player. Correct or void that match; or if they are two people, leave them apart "
            "(`league merge --undo` parts them)."
        )


def check_fit(system: System, log: MatchLog) -> None:
    """Refuse a lobby in a league whose system rates only games of two."""
    if not system._fits(log):
        sizes = np.diff(log.row_start[log.team_start])
        raise PlacingsError(
            f"{system.key} rates games of two solo players only, and match "
            f"{log.matches['match'][int(np.argmax(sizes > 2))]!r} has more. To keep such matches, "
            "change the league's system: `placings league tune FILE --system royale`."
        )
