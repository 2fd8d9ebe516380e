"""All-time peaks, and the level of the field that they are measured against."""

import math
from itertools import pairwise

import numpy as np
import polars as pl

from placings import checks
from placings.errors import note
from placings.kernels import Floats
from placings.ratings.answers.history import after_each_match
from placings.ratings.snapshot import Snapshot, times

# These are judgements.
PROVISIONAL = 10  # matches, as in the Renju International Federation's rule for a first rating
_FIELD = 10  # players, or the best quarter where there are few
_MOMENTS = 200  # at which the field is measured, enough for each half year of a century
_LAST_PART = 20  # whoever plays in the last twentieth of a log is taken to be playing still
_LEAP_YEAR = 366


def established(snapshot: Snapshot, min_matches: int) -> pl.DataFrame:
    """`player day rating` in the order of time, from each player's `min_matches`-th match on."""
    table = pl.DataFrame(after_each_match(snapshot)._asdict()).drop("variance")
    enough = pl.col("matches").cum_sum().over("player") >= min_matches
    table = table.filter(enough).drop("matches").fill_nan(None).drop_nulls()
    return table.sort("day", maintain_order=True)


def level_shift(history: pl.DataFrame, days: Floats) -> Floats:
    """What to add to a rating on each of `days`, for the same lead over today's field.

    The field is the best of those who are between their first and last match, so that it does not
    thin out while few are playing.
    """
    if history.is_empty():
        return np.zeros(len(days))
    day, rating = history["day"].to_numpy(), history["rating"].to_numpy()
    player = history["player"].rank("dense").to_numpy() - 1
    stops = np.unique(np.linspace(0, len(day), _MOMENTS + 1).astype(int))
    latest, last_row = np.full(player.max() + 1, np.nan), np.zeros(player.max() + 1, int)
    last_row[player] = np.arange(len(day))
    levels = []
    for start, stop in pairwise(stops):
        latest[player[start:stop]] = rating[start:stop]
        recent = min(start, len(day) - len(day) // _LAST_PART)
        field = latest[(last_row >= recent) & ~np.isnan(latest)]
        best = min(_FIELD, math.ceil(len(field) / 4))
        levels.append(np.partition(field, -best)[-best:].mean())
    return np.asarray(levels[-1] - np.interp(days, day[stops[1:] - 1], levels))


def spans_years(snapshot: Snapshot) -> bool:
    """Whether the system's level has had the time to drift."""
    log = snapshot.log
    if snapshot.model.keeps_level:
        return False
    return not log.timed or bool(log.day[-1] - log.day[0] > _LEAP_YEAR)


def peaks(snapshot: Snapshot, min_matches: int) -> pl.DataFrame:
    """`rank player rating time`."""
    history = established(snapshot, checks.whole("min_matches", min_matches, 0))
    if history.is_empty():
        note(f"Nobody has {min_matches} matches, so there are no peaks yet. Lower --min-matches.")
    elif spans_years(snapshot):
        history = history.with_columns(
            pl.col("rating") + level_shift(history, history["day"].to_numpy())
        )
        note(
            f"{snapshot.engine.system.key}'s level can drift, so each peak is the lead over the "
            f"{_FIELD} best of its day, added to their mean today. hindsight needs no such shift."
        )
    best = history.sort("rating", descending=True, maintain_order=True)
    best = best.unique("player", keep="first", maintain_order=True)
    named = snapshot.state.players.select("player", pl.col("^(name|country)$"))
    return best.select(
        pl.col("rating").rank("min", descending=True).cast(pl.Int64).alias("rank"),
        "player",
        "rating",
        time=times(best["day"].to_numpy(), snapshot.state.timed),
    ).join(named, on="player", how="left", maintain_order="left")
