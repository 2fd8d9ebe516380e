"""Check the teams that a caller names for one match."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from placings.errors import PlacingsError, count
from placings.kernels import Floats
from placings.log.names import player_id

Teams = Sequence[str | Sequence[str]]
UNUSABLE = re.compile(r"[\0\ud800-\udfff]")


def rosters_of(teams: Any) -> tuple[list[Sequence[str]], list[str]]:
    """Each team as a list of names (a bare name is a solo team), and all the names in a row."""
    try:
        if not isinstance(teams, str):
            rosters = [(team,) if isinstance(team, str) else tuple(team) for team in teams]
            return rosters, list(chain.from_iterable(rosters))  # type: ignore[return-value]
    except TypeError:
        pass
    raise PlacingsError(f"teams is {teams!r}. Give lists of names, like [['ana', 'bo'], ['cy']].")


def check_rosters(rosters: Sequence[Sequence[object]]) -> list[list[str]]:
    """The teams with their ids spelled out, if they can make a match."""
    if len(rosters) < 2:
        raise PlacingsError(f"A match needs two teams or more, not {count(len(rosters), 'team')}.")
    checked = [[player_id(name) for name in roster] for roster in rosters]
    if not all(checked):
        raise PlacingsError(f"Team {checked.index([]) + 1} is empty. Give it a player.")
    named = [name for name in chain.from_iterable(checked) if name]
    if len(set(named)) < len(named):
        twice = Counter(named).most_common(1)[0][0]
        raise PlacingsError(f"{twice!r} is in the match twice. Name each player once.")
    return checked


def check_home(home: int | None, teams: int) -> Floats:
    """1 for the team with number `home`, counted from 1, and 0 for the others."""
    if home is not None and home not in range(1, teams + 1):
        raise PlacingsError(f"home is {home!r}. Give the number of a team, from 1 to {teams}.")
    return np.asarray(np.arange(1, teams + 1) == home, np.float64)


def as_row(names: Sequence[str]) -> str:
    """Names as one CSV row, which is how the command line takes a team."""
    text = io.StringIO()
    csv.writer(text).writerow(names)
    return text.getvalue().removesuffix("\r\n")
