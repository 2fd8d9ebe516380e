"""Tell whether a reading that we would propose gives real matches. A wrong one often reads too."""

from itertools import combinations

import numpy as np
import polars as pl

from placings.log import MatchLog
from placings.readers.diagnostics import Cure, Diagnostics

# These limits are judgements, which allow for a few matches that are incomplete.
_MOST_ALONE = 0.25  # the share of matches with only one team
_LEAST_WON = 0.8  # the share of matches with one first place
_MOST_DRAWN = 0.75  # the share of matches in which everybody ties
_FIRST_MATCHES = 200  # which are enough to tell two readings apart


def makes_sense(log: MatchLog, diagnostics: Diagnostics, cure: Cure) -> bool:
    """Return whether most rows found opponents and, if the cure makes the matches, one winner."""
    if diagnostics.alone > _MOST_ALONE:
        return False
    rank = log.teams["rank"].to_numpy()
    winners = np.add.reduceat(rank == 1, log.team_start[:-1], dtype=np.int64)
    teams = np.diff(log.team_start)
    if len(log) > 1 and (winners == teams).mean() > _MOST_DRAWN:
        return False
    if "match" not in cure.columns and "event_per_file" not in cure.options:
        return True
    # Two matches under one id have two winners. So do ties, which only the user can tell from that.
    is_won = (winners > 0) & ((winners == 1) | (teams == 2) | (not cure.sure))
    return bool(is_won.mean() >= _LEAST_WON)


def likeness(log: MatchLog) -> tuple[object, ...]:
    """Return what two readings have in common if they give the same results."""
    first = log.between(0, _FIRST_MATCHES)
    rows = first.table().with_columns(rank=first.place[first.team_of_row()])
    rows = rows.select(name for name in ("time", "player", "rank") if name in rows)
    return len(log), log.teams.height, *sorted(rows.hash_rows())


def is_derived(games: MatchLog, matches: MatchLog) -> bool:
    """Return whether `games` are just the pairs of players that met in larger `matches`."""
    if np.diff(games.team_start).max() > 2 or np.diff(matches.team_start)[0] <= 2:
        return False
    return _pairs(matches.between(0, 1)) <= _pairs(games) <= _pairs(matches)


def _pairs(log: MatchLog) -> set[tuple[object, ...]]:
    day = pl.col("time").dt.date().first() if log.timed else pl.lit(None)
    matches = (
        log.table().drop_nulls("player").group_by("match").agg(pl.col("player").sort(), day=day)
    )
    return {(day, *pair) for _, players, day in matches.rows() for pair in combinations(players, 2)}
