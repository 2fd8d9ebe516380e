"""What the keeper sees of a sheet before anything is stored."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, without_notes
from placings.files import SQLITE
from placings.league.sheets.adding import Outcome
from placings.league.sheets.offers import effect_of
from placings.league.sheets.wishes import Wishes
from placings.log.match_log import matches_in
from placings.ratings.changes.figures import decimals_for, fixed, signed
from placings.readers.diagnostics import Diagnostics
from placings.readers.formats import tables_of
from placings.readers.sources import opened
from placings.web.app.views.results import sentence, when
from placings.web.names import labels
from placings.web.site.formatting import coloured

# What a column can be said to hold: the roles of `--column` that a club's sheet is likely to have.
ROLES = {
    "Any sheet": {
        "time": "Date",
        "match": "Game’s number or id",
        "event": "Event",
        "round": "Round",
        "season": "Season",
        "division": "Division",
        "handicap": "Handicap stones",
        "komi": "Komi",
    },
    "A row for each game": {
        "winner": "Winner",
        "loser": "Loser",
        "player1": "Player of side 1",
        "player2": "Player of side 2",
        "score1": "Score of side 1",
        "score2": "Score of side 2",
        "result": "Result, or who won",
        "draw": "Whether it was a draw",
        "finisher": "A finisher, from first to last",
        "entrant": "Result of the player in its heading",
    },
    "A row for each player": {
        "player": "Player",
        "players": "Players of a team",
        "team": "Team",
        "rank": "Place",
        "score": "Score",
        "kills": "Kills",
        "name": "Name to show",
        "country": "Country",
    },
}
_KNOWN_ROLES = {role for group in ROLES.values() for role in group}
# These are judgements of what fits on a page.
_MOST_COLUMNS, _CELLS, _MATCHES, _MOVERS = 60, 3, 5, 15


class Table(NamedTuple):
    """A sheet as it is written."""

    columns: dict[str, list[str]]  # the first cells under each heading
    tabs: list[str]  # if it is a workbook with several


def table_in(file: Path, wishes: Wishes) -> Table:
    """With no columns if it cannot be made out as a table at all."""
    try:
        with (
            without_notes(),
            opened(str(file), replace(wishes, sheet=None), Diagnostics()) as source,
        ):
            tables = [] if source.head.startswith(SQLITE) else tables_of(source)
    except PlacingsError:
        tables = []
    table = next((each for each in tables if each.tab == wishes.sheet), tables and tables[0])
    columns = list(table.sample.items())[:_MOST_COLUMNS] if table else []
    first_cells = {name: [cell for cell in cells if cell][:_CELLS] for name, cells in columns}
    return Table(first_cells, [each.tab for each in tables if each.tab])


def as_told(table: Table, typed: Mapping[str, str]) -> Wishes:
    """The reading that the keeper has spelled out, in the form for the columns."""
    columns: dict[str, tuple[str, ...]] = {}
    for number, heading in enumerate(table.columns):
        if (role := typed.get(f"column-{number}", "")) in _KNOWN_ROLES:
            columns[role] = (*columns.get(role, ()), heading)
    return Wishes(
        is_served=True,
        columns=columns,
        low_wins=bool(typed.get("low_wins")),
        header=not typed.get("no_header"),
        replace=bool(typed.get("replace")),
        sheet=typed.get("sheet") or None,
        date=typed.get("date") or None,
        event=typed.get("event") or None,
    )


def summary(outcome: Outcome) -> dict[str, Any]:
    """How the sheet was read, and who would move most."""
    log, moved = outcome.log, outcome.moved
    first = log.between(0, _MATCHES)
    names = first.players.drop_nulls("player")
    label_of = dict(zip(names["player"], labels(names), strict=True)) | {"": "anonymous"}
    matches = matches_in(first, np.arange(len(first)))
    decimals, change_decimals = decimals_for(moved)
    movers = moved.head(_MOVERS).select(
        labels(moved.head(_MOVERS)),
        is_new=pl.col("before").is_null(),
        rating=fixed(pl.col("rating"), decimals),
        change=coloured(signed(pl.col("change"), change_decimals)),
    )
    return {
        "size": f"{count(len(log), 'match')} of {count(log.players['player'].count(), 'player')}",
        "effect": effect_of(outcome.addition),
        "matches": [(*sentence(each, label_of), when(each.time, log.timezone)) for each in matches],
        "more_matches": len(log) - len(first),
        "movers": movers.to_dicts(),
        "more_movers": moved.height - movers.height,
    }
