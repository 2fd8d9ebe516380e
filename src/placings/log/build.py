"""Build a log from tidy rows that have their final names and types."""

import numpy as np
import polars as pl

from placings.log.match_log import MatchLog


def build_log(rows: pl.DataFrame) -> MatchLog:
    """One row a player and match; an empty player is null. Matches keep their first order."""
    if "team" not in rows:
        rows = rows.with_columns(team=pl.int_range(pl.len()).cast(pl.String))
    shown = [name for name in ("name", "country") if name in rows]
    named = rows.drop_nulls("player").group_by("player").agg(pl.col(shown).last()).sort("player")
    anonymous = pl.col("player").is_null().cum_sum() - 1 + named.height
    rows = (
        rows.with_row_index("_match")
        .with_columns(
            _player=(pl.col("player").rank("dense") - 1).fill_null(anonymous),
            _match=pl.col("_match").min().over("match"),
        )
        .with_columns(_team=pl.col("_player").min().over("_match", "team"))
    )
    rows = rows.sort(*(["time"] if "time" in rows else []), "_match", "_team", "_player")
    row_start = np.flatnonzero(rows.select(pl.struct("_match", "_team").is_first_distinct()))
    teams = rows[row_start]
    team_start = np.flatnonzero(teams["_match"].is_first_distinct())
    of_match = [name for name in ("match", "time", "event", "weight") if name in rows]
    of_team = [name for name in ("team", "rank", "home") if name in rows]
    return MatchLog(
        teams[team_start].select(of_match),
        teams.select(of_team),
        rows.drop(*of_match, *of_team, *shown, "player", "_player", "_match", "_team"),
        pl.concat([named, named.clear(rows["player"].null_count())]),
        np.append(team_start, teams.height),
        np.append(row_start, rows.height),
        rows["_player"].to_numpy(),
    )
