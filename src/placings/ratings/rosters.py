"""The teams that a caller names, as lists of ids."""

import csv
import io
from collections.abc import Sequence
from itertools import islice
from typing import Any

from placings.errors import PlacingsError
from placings.log.match import checked_teams, flattened
from placings.log.names import player_id


def checked_rosters(teams: Any) -> list[list[str]]:
    """Each team's ids, if the teams can make a match. A bare name is a solo."""
    return _split(*checked_teams(teams))


def rosters_of(teams: Any) -> list[list[str]]:
    """The same for teams that need not make a match."""
    names, sizes = flattened(teams)
    return _split([player_id(name) for name in names], sizes)


def ids_in(teams: Any) -> list[str]:
    """The ids of all the players, team after team."""
    return [name for roster in rosters_of(teams) for name in roster]


def home_sides(home: int | None, teams: int) -> list[int]:
    """1 for the team with number `home`, counted from 1, and 0 for the others."""
    if home is not None and home not in range(1, teams + 1):
        raise PlacingsError(f"home is {home!r}. Give the number of a team, from 1 to {teams}.")
    return [int(team == home) for team in range(1, teams + 1)]


def as_row(names: Sequence[str]) -> str:
    """Names as one CSV row, which is how the command line takes a team."""
    text = io.StringIO()
    csv.writer(text).writerow(names)
    return text.getvalue().removesuffix("\r\n")


def _split(names: Sequence[str], sizes: Sequence[int]) -> list[list[str]]:
    rest = iter(names)
    return [list(islice(rest, size)) for size in sizes]
