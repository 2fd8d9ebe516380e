"""One player's matches: what was expected, what happened, and how the rating moved."""

import numpy as np
import polars as pl

from placings.errors import note
from placings.forecast.chances import expected_places
from placings.systems.lineups import as_row, known_player
from placings.systems.ratings import Ratings
from placings.systems.replay import Trace


def explain(ratings: Ratings, player: str) -> pl.DataFrame:
    name, system, log = known_player(ratings, player), ratings.system, ratings.log
    ids = log.players["player"]
    own = (ids == name).arg_true().to_numpy()
    rows = np.flatnonzero(np.isin(log.player, own))
    teams = np.searchsorted(log.row_start, rows, side="right") - 1
    matches = np.searchsorted(log.team_start, teams, side="right") - 1
    first, last = log.team_start[matches], log.team_start[matches + 1]
    trace = Trace.blank(log.teams.height, len(log.player), len(log.player))
    outlook = system._outlook(system._trace(ratings._start, log, trace))
    if not system._online:
        note(f"These are {system.key}'s ratings as they stood then; later matches revise them.")
    if system._model():
        expected = expected_places(outlook, teams, first, last)
    else:
        gaps = [
            outlook.strength[start:stop] - outlook.strength[team]
            for team, start, stop in zip(teams, first, last, strict=True)
        ]
        expected = np.array([(1 + np.sign(gap)).sum() / 2 + 0.5 for gap in gaps])
    mates = [
        as_row([ids[int(log.player[mate])] or "" for mate in range(start, stop) if mate != row])
        for row, start, stop in zip(
            rows, log.row_start[teams], log.row_start[teams + 1], strict=True
        )
    ]
    stats = [log.rows[key][rows] for key in ("kills", "damage", "score") if key in log.rows]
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
