"""All-time peaks, each measured against the best players of its day.

Results cannot tell a field that improves from one that ages, so a system's level may drift between
eras. A lead over one's own rivals does not. The *standard* of a day is the mean rating of its ten
best, among those who play in the year around it. A peak is a player's greatest lead over that.

The ten best of twenty are easier to lead than the ten best of two hundred. So each year's are
raised to where they would stand in the log's largest field. The k-th best of n normal skills is
expected at μ + σ z(k, n), where z is the normal score. The slope of a year's ten ratings on their
scores gives its σ, and the standard rises by σ times what the mean score gains in the larger field.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import polars as pl

from placings import checks
from placings.errors import note
from placings.kernels import Floats
from placings.log import MatchLog
from placings.log.names import is_listed
from placings.ratings.answers.history import after_each_match
from placings.ratings.answers.ranking import USUAL_MATCHES
from placings.ratings.snapshot import Snapshot, times

_BEST = 10  # players, as in the usual top ten. One great player moves their mean but little
_YEAR = 366  # days, in which nearly everyone who is active plays
_MONTHS = 12  # of a year. The standard is measured at the ends of each, and runs straight between
# A log with no times has no years. Judgements: a twentieth of it stands for one, but no fewer
# matches than a club plays in a year.
_UNTIMED_YEARS, _LEAST_UNTIMED_YEAR = 20, 500
# How much the whole log's σ counts in a year's own, as a sum of squared scores. A judgement: about
# as much as a field of two, so that it matters only where there are very few players.
_WEIGHT_OF_USUAL_SPREAD = 0.5


class Standard(NamedTuple):
    """The rating of the best of their day, on some days from the first year to the last."""

    days: Floats
    levels: Floats

    @property
    def today(self) -> float:
        return float(self.levels[-1])

    def shift(self, days: Floats) -> Floats:
        """What to add to a rating on each of `days`, for the same lead over today's standard."""
        return self.today - np.interp(days, self.days, self.levels)


def spans_years(snapshot: Snapshot) -> bool:
    """Whether the log is long enough to have more than one field."""
    log = snapshot.log
    return len(log) > 0 and bool(log.day[-1] - log.day[0] > _year_of(log))


def counted_history(snapshot: Snapshot) -> pl.DataFrame:
    """`player day rating matches` in the order of time, with the matches played so far."""
    table = pl.DataFrame(after_each_match(snapshot)._asdict()).drop("variance")
    table = table.with_columns(pl.col("matches").cum_sum().over("player"))
    return table.fill_nan(None).drop_nulls().sort("day", maintain_order=True)


def standard_of(history: pl.DataFrame, log: MatchLog) -> Standard:
    """The standard through a `counted_history`.

    Those who never got past provisional are no part of a field, unless nobody did.
    """
    if history.is_empty():
        return Standard(np.zeros(1), np.zeros(1))
    regulars = history.filter(pl.col("matches").max().over("player") >= USUAL_MATCHES)
    fields = _fields(regulars if regulars.height else history, _year_of(log))
    scores = [_normal_scores(field.players) for field in fields]
    largest_field = _normal_scores(max(field.players for field in fields))
    shortfall = largest_field.mean() - np.array([each.mean() for each in scores])
    means = np.array([field.best.mean() for field in fields])
    days = np.array([field.day for field in fields])
    return Standard(days, means + _spreads(fields, scores) * shortfall)


def peaks(snapshot: Snapshot, min_matches: int) -> pl.DataFrame:
    """`rank player rating time lead`."""
    checks.whole("min_matches", min_matches, 0)
    history = counted_history(snapshot)
    standard = standard_of(history, snapshot.log)
    history = history.filter(pl.col("matches") >= min_matches, is_listed(pl.col("player")))
    if history.is_empty():
        note(f"Nobody has {min_matches} matches, so there are no peaks yet. Lower --min-matches.")
    else:
        note(_measured_against(standard, spans_years(snapshot)))
    history = history.with_columns(pl.col("rating") + standard.shift(history["day"].to_numpy()))
    best = history.sort("rating", descending=True, maintain_order=True)
    best = best.unique("player", keep="first", maintain_order=True)
    named = snapshot.state.players.select("player", pl.col("^(name|country)$"))
    return best.select(
        pl.col("rating").rank("min", descending=True).cast(pl.Int64).alias("rank"),
        "player",
        "rating",
        time=times(best["day"].to_numpy(), snapshot.state.timed),
        lead=pl.col("rating") - standard.today,
    ).join(named, on="player", how="left", maintain_order="left")


def _measured_against(standard: Standard, several_years: bool) -> str:
    if not several_years:
        return (
            "This log is too short to have eras, so a peak is a player's highest `rating`. "
            f"Its `lead` is over the mean of the {_BEST} best, which is {standard.today:.4g}."
        )
    return (
        f"A peak is a player's greatest `lead` over the {_BEST} best of that year, allowing for "
        f"how many played. Its `rating` is what the same lead takes today, which is "
        f"{standard.today:.4g} + `lead`. It shows who stood out most, and not who would beat whom."
    )


class _Field(NamedTuple):
    """Those who play in the year around a day."""

    day: float
    players: int
    best: Floats  # their highest ratings on that day, from the top down


def _year_of(log: MatchLog) -> float:
    return _YEAR if log.timed else max(len(log) / _UNTIMED_YEARS, _LEAST_UNTIMED_YEAR)


def _fields(history: pl.DataFrame, year: float) -> list[_Field]:
    """The field of some days in each year. Near the log's ends, the year is its first or last."""
    day, rating = history["day"].to_numpy(), history["rating"].to_numpy()
    player = history["player"].rank("dense").to_numpy()
    fields = []
    for today in _days_to_measure(day, year):
        opening = max(min(today - year / 2, day[-1] - year), day[0])
        start = np.searchsorted(day, opening)
        now, stop = np.searchsorted(day, [today, max(opening + year, today)], "right")
        # Each has their latest rating, or else their next. Of repeated indices, the last counts.
        rows = np.concatenate([np.arange(stop - 1, now - 1, -1), np.arange(start, now)])
        held = np.full(player[rows].max() + 1, np.nan)
        held[player[rows]] = rating[rows]
        held = np.sort(held[~np.isnan(held)])
        fields.append(_Field(today, len(held), held[::-1][:_BEST].copy()))
    return fields


def _days_to_measure(day: Floats, year: float) -> Floats:
    """The first and the last day of play in each month, so that no break in play is bridged."""
    if day[-1] - day[0] <= year:
        return day[-1:]
    month = (day - day[0]) // (year / _MONTHS)
    ends = np.flatnonzero(np.diff(month))
    return np.unique(day[np.concatenate([[0], ends, ends + 1, [-1]])])


def _normal_scores(players: int) -> Floats:
    """Where the best of so many are expected, in deviations above the mean, by Blom's formula."""
    place = np.arange(1, min(players, _BEST) + 1)
    below = 1 - (place - 3 / 8) / (players + 1 / 4)
    return np.array([NormalDist().inv_cdf(share) for share in below])


def _spreads(fields: list[_Field], scores: list[Floats]) -> Floats:
    """Each field's σ: the least-squares slope of its best ratings on their scores."""
    centred = [each - each.mean() for each in scores]
    products = np.array([each @ field.best for each, field in zip(centred, fields, strict=True)])
    squares = np.array([each @ each for each in centred])
    usual = products.sum() / squares.sum() if squares.any() else 0.0
    weight = _WEIGHT_OF_USUAL_SPREAD
    return np.asarray((products + weight * usual) / (squares + weight))
