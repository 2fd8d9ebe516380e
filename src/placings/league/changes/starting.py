"""The starting ratings that a league stores."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from placings.engine.starting.lists import at_level_of, scale_mismatch, start_of
from placings.engine.starting.scales import needs_converting, sides
from placings.errors import PlacingsError, count, some
from placings.league import index
from placings.league.database import Database
from placings.league.decisions import Change
from placings.league.forgetting.arrivals import ratings_without_forgotten
from placings.league.ledger import ENTRY, Ledger, record_changes
from placings.league.lists import encode_list, store_list
from placings.log.league.rules import StartingRatings
from placings.ratings.system import System
from placings.readers.formats.frame import is_frame
from placings.readers.initial import read_initial


def read_for(system: System, source: Any) -> pl.DataFrame:
    """Starting ratings from a file or a frame, if `system` can start from them."""
    return _checked(system, read_initial(source), source)


def read_for_new_league(system: System, source: Any) -> tuple[System, pl.DataFrame]:
    """The same, and `system` with its newcomers at their level, as only a new league can be."""
    table = read_initial(source)
    if not table.is_empty():
        system = at_level_of(system, StartingRatings(table))
    return system, _checked(system, table, source)


def _checked(system: System, table: pl.DataFrame, source: Any) -> pl.DataFrame:
    try:
        if table.is_empty():
            raise PlacingsError("Nobody has a rating. Fill in that column.")
        check_scale(system, [StartingRatings(table)])
        start_of(system, [StartingRatings(table)])  # which may refuse a value
    except PlacingsError as error:
        raise PlacingsError(f"{'The frame' if is_frame(source) else source}: {error}") from None
    return table


def check_scale(system: System, lists: Sequence[StartingRatings]) -> None:
    if why := scale_mismatch(system, lists):
        raise PlacingsError(why)


def store_initial(database: Database, table: pl.DataFrame) -> list[str]:
    """Store the ratings of those who have yet to play. Returns the notes."""
    ledger = Ledger.read(database)
    played = ledger.renamed(ledger.rows.join(ledger.counted, on=ENTRY, how="semi"))
    has_played = ledger.renamed(table)["player"].is_in(played["player"].unique().implode())
    too_late, table = table.filter(has_played)["player"].to_list(), table.filter(~has_played)
    left_out = some([repr(player) for player in too_late])
    if table.is_empty():
        raise PlacingsError(
            f"All who are listed have played here already: {left_out}. Starting ratings are for "
            "those who have yet to play. To rate the past from them, export the league, and add "
            "that to one made with `league init --initial`."
        )
    table, on_forgotten = ratings_without_forgotten(ledger, table)
    change: Change = {"action": "initial", "later": ledger.length > 0}
    change |= {"list": store_list(database, encode_list(table)), "players": table.height}
    if last := index.latest(database, 1):
        change["since"] = last[0].time
    record_changes(database, [change])

    notes = [f"Stored the starting ratings of {count(table.height, 'player')}.", *on_forgotten]
    if too_late:
        notes.append(f"Left out, as they have played and keep their ratings: {left_out}.")
    if ledger.engine and needs_converting(ledger.engine.model, table):
        size = ledger.first_team_size
        games = sides(size) if ledger.length else "teams of the size that the first match has"
        notes.append(f"mu and sigma are put on {ledger.engine.system.key}'s scale, for {games}.")
    return notes
