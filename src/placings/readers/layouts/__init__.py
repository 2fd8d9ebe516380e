"""Turn a raw table into a row for each player in each match. Each layout has a module.

`outcomes` and `pairings` hold what the layouts of two-sided games share.
"""

from typing import Protocol

from placings.readers.layouts import (
    cross_table,
    game_columns,
    game_rows,
    match_rows,
    player_rows,
    team_rows,
    wall_chart,
)
from placings.readers.layouts.outcomes import side_names
from placings.readers.options import Options
from placings.readers.raw_table import RawTable
from placings.readers.schema.further import keep_further
from placings.readers.schema.handicaps import find_terms
from placings.readers.schema.matcher import Matcher
from placings.readers.schema.schema import Schema
from placings.readers.table import Table


class Layout(Protocol):
    """A layout's module has these."""

    def recognise(self, matcher: Matcher) -> bool:
        """Give the columns their roles, if the table has this layout."""

    def expand(self, table: Table, schema: Schema) -> None:
        """Turn the rows, whose cells have their types by now, into a row for each player."""


# Layouts are named by what one row stands for, and are tried in this order. The last takes any
# table, or raises an error that says what it lacks.
LAYOUTS: dict[str, Layout] = {
    "match": match_rows,
    "player in a wall chart": wall_chart,
    "player in a cross table": cross_table,
    "game": game_rows,
    "player or team, and a column a game": game_columns,
    "team": team_rows,
    "player": player_rows,
}


def infer_schema(raw: RawTable, options: Options) -> Schema:
    """Return the schema of the first layout that recognises the table."""
    for shape, layout in LAYOUTS.items():
        matcher = Matcher(raw, options, shape)
        if layout.recognise(matcher):
            break
    find_terms(matcher, side_names(matcher.schema) if shape == "game" else [])
    keep_further(matcher)
    matcher.schema.roles = matcher.filled_roles()
    return matcher.schema
