"""One player's matches: what was expected, what happened, and how the rating moved."""

import numpy as np
import polars as pl

from placings.errors import note
from placings.forecast.chances import expected_places
from placings.log.match_log import column_of
from placings.log.statistics import STATISTICS
from placings.ratings.names import known_player
from placings.ratings.rosters import as_row
from placings.ratings.snapshot import Snapshot

_OWN = ("teams", "expected_rank", "place", "before", "change", "rating", "deviation", "teammates")


def explain(snapshot: Snapshot, player: str) -> pl.DataFrame:
    name, engine, log = known_player(snapshot, player), snapshot.engine, snapshot.log
    ids = log.players["player"]
    own = (ids == name).arg_true().to_numpy()
    rows = np.flatnonzero(np.isin(log.player, own))
    teams = np.searchsorted(log.row_start, rows, side="right") - 1
    matches = np.searchsorted(log.team_start, teams, side="right") - 1
    first, last = log.team_start[matches], log.team_start[matches + 1]
    trace = snapshot.trace()
    forecast = engine.forecast_in(trace)
    if not engine.online:
        note(f"{engine.system.key} {engine.retraced}")
    moves = snapshot.reset_moves.filter(player=name)
    for season, old, new in moves["season", "before", "rating"].rows():
        note(f"The soft reset for {season} took {name} from {old:.1f} to {new:.1f}.")
    if engine.noise_model:
        expected = expected_places(forecast, teams, first, last)
    else:
        gaps = [
            forecast.strength[start:stop] - forecast.strength[team]
            for team, start, stop in zip(teams, first, last, strict=True)
        ]
        expected = np.array([(1 + np.sign(gap)).sum() / 2 + 0.5 for gap in gaps])
    mates = [
        as_row([ids[int(log.player[mate])] or "" for mate in range(start, stop) if mate != row])
        for row, start, stop in zip(
            rows, log.row_start[teams], log.row_start[teams + 1], strict=True
        )
    ]
    shown = dict.fromkeys((*STATISTICS, *engine.extra_columns))
    columns = (column_of(log, key) for key in shown if key not in _OWN)
    stats = [column[rows] for column in columns if column is not None]
    before, after = trace.before[rows], trace.after[rows]
    return (
        log.matches[matches]
        .select(pl.col("^(match|time)$"))
        .with_columns(teams=last - first, expected_rank=expected, place=log.place[teams])
        .with_columns(stats)
        .with_columns(
            before=before[:, 0],
            change=after[:, 0] - before[:, 0],
            rating=after[:, 0],
            deviation=np.sqrt(after[:, 1]),
            teammates=pl.Series([mate or None for mate in mates], dtype=pl.String),
        )
        .fill_nan(None)
    )
