"""One player's matches: what was expected, what happened, and how the rating moved."""

import numpy as np
import polars as pl

from placings.engine.engine import RevisingEngine, forecast_in
from placings.engine.replay import Trace
from placings.errors import note
from placings.forecast.draws import places_in
from placings.kernels import Floats, Ints
from placings.log import MatchLog
from placings.log.match_log import appearances, column_of
from placings.log.statistics import STATISTICS
from placings.ratings.names import known_player
from placings.ratings.rosters import as_row
from placings.ratings.snapshot import Snapshot

# The table's own columns, which no statistic of the same name may replace.
_OWN = ("teams", "expected_rank", "place", "before", "change", "rating", "deviation", "teammates")


def explain(snapshot: Snapshot, player: str) -> pl.DataFrame:
    """A row for each of the player's matches. They add up, with the soft resets in the notes."""
    name, log = known_player(snapshot, player), snapshot.log
    rows, teams, matches = appearances(log, name)
    trace = snapshot.trace()
    if isinstance(snapshot.engine, RevisingEngine):
        note(f"{snapshot.engine.system.key} {snapshot.engine.retraced}")
    resets = snapshot.reset_moves.filter(player=name)
    for season, old, new in resets["season", "before", "rating"].rows():
        note(f"The soft reset for {season} took {name} from {old:.1f} to {new:.1f}.")

    further = dict.fromkeys((*STATISTICS, *snapshot.model.extra_columns))
    columns = (column_of(log, key) for key in further if key not in _OWN)
    own = trace.of_rows(rows)
    return (
        log.matches[matches]
        .select(pl.col("^(match|time)$"))
        .with_columns(
            teams=np.diff(log.team_start)[matches],
            expected_rank=_expected_places(snapshot, trace, teams, matches),
            place=log.place[teams],
        )
        .with_columns(column[rows] for column in columns if column is not None)
        .with_columns(
            before=own.before["origin"],
            change=own.changes(),
            rating=own.after["rating"],
            deviation=np.sqrt(own.after["variance"]),
            teammates=_teammates(log, rows, teams),
        )
        .fill_nan(None)
    )


def _expected_places(snapshot: Snapshot, trace: Trace, teams: Ints, matches: Ints) -> Floats:
    log, model = snapshot.log, snapshot.model
    forecast = forecast_in(trace, model)
    if model.noise_model:
        return places_in(log, forecast, "weight" in model.system.uses, teams)
    first, last = log.team_start[matches], log.team_start[matches + 1]
    places = []  # with no chances, the place by strength; equal teams share the mean
    for team, start, stop in zip(teams, first, last, strict=True):
        own, lobby = forecast.strength[team], forecast.strength[start:stop]
        places.append((lobby > own).sum() + ((lobby == own).sum() + 1) / 2)
    return np.array(places, float)


def _teammates(log: MatchLog, rows: Ints, teams: Ints) -> pl.Series:
    ids, cells = log.players["player"].fill_null(""), []
    for own_row, team in zip(rows, teams, strict=True):
        members = range(log.row_start[team], log.row_start[team + 1])
        mates = [ids[int(log.player[row])] for row in members if row != own_row]
        cells.append(as_row(mates) or None)
    return pl.Series(cells, dtype=pl.String)
