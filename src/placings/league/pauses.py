"""Tell whether a new match's date is far from the league's, without reading its matches."""

from collections.abc import Sequence

import numpy as np

from placings.league import index
from placings.league.checks import latest_time
from placings.league.database import Database
from placings.log.far_dates import UNTELLING_PAUSE, far_from
from placings.log.moments import from_microseconds, microseconds


def far_date(database: Database, times: Sequence[int], besides: Sequence[int] = ()) -> str | None:
    """Say which of `times` is far from the league's and from those `besides`, if any is.

    A stored date in the future is a slip itself, so it is passed over.
    """
    outline = index.outline(database, UNTELLING_PAUSE, microseconds(latest_time()))
    known = np.sort(np.array([*outline, *besides], np.int64))
    far = np.flatnonzero(far_from(known, np.array(times, np.int64)))
    if not len(far):
        return None
    date, first, last = (
        from_microseconds(int(time)).date() for time in (times[far[0]], known[0], known[-1])
    )
    return f"The date {date} is far from the league's matches, of {first} to {last}."
