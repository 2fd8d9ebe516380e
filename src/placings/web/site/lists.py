"""The rating list as it stands now, and as it stood at the end of each year."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
import polars as pl

from placings.log.moments import from_day, to_day
from placings.progress import progress
from placings.systems.ratings import Ratings
from placings.web.site.rules import Rules

RECENT_DAYS = 30


@dataclass(frozen=True)
class RatingList:
    """One published list: ranked players first, then the provisional, then the inactive."""

    # rank player rating deviation matches last_played change new provisional inactive
    table: pl.DataFrame
    date: datetime | None  # None if matches have no times
    year: int | None = None  # None for the current list

    @property
    def ranked(self) -> pl.DataFrame:
        return self.table.drop_nulls("rank")


def recent_matches(ratings: Ratings) -> int:
    """How many of the last matches count as recent. Without times, a tenth."""
    log = ratings.log
    if not log.timed:
        return max(1, len(log) // 10)
    return int((log.day >= np.floor(_today(ratings)) - RECENT_DAYS + 1).sum())


def rating_lists(ratings: Ratings, rules: Rules) -> tuple[RatingList, list[RatingList]]:
    """The current list, and one for each finished year in which somebody was ranked.

    A past list is rated afresh from the matches up to its date. Reading it off the history would
    be quicker, but a whole-history rating knows how the player did afterwards.
    """
    log, today = ratings.log, _today(ratings)
    years = log.matches["time"].dt.year().unique().sort().to_list() if log.timed else []
    ends = {year: to_day(datetime(year, 12, 31, tzinfo=UTC)) for year in years}
    cuts = {
        year: int(np.searchsorted(log.day, end + 1)) for year, end in ends.items() if end <= today
    }
    lately = len(log) - recent_matches(ratings)

    past = replace(ratings, _state=ratings._start, _as_of=None)
    year_ends, last_year, done = [], past.table(), 0
    year_of = {cut: year for year, cut in cuts.items()}
    with progress("Making the year-end lists", len(log)) as advance:
        for cut in sorted({*year_of, lately}):
            past = replace(past, _state=past.system._advance(past._state, log.between(done, cut)))
            advance(cut - done)
            done = cut
            if cut == lately:
                earlier = past.table()
            if year := year_of.get(cut):
                table = _listed(past, ends[year], last_year, rules)
                if table["rank"].count():
                    year_ends.append(
                        RatingList(table.filter(~pl.col("inactive")), from_day(ends[year]), year)
                    )
                last_year = table
    table = _listed(ratings, today, earlier, rules)
    return RatingList(table, from_day(today) if log.timed else None), year_ends


def leaders(lists: list[RatingList], most: int) -> list[str]:
    """The players who stood highest for longest. A second place is worth a quarter of a first."""
    points: Counter[str] = Counter()
    for listed in lists:
        for player, rank in listed.ranked.select("player", "rank").head(most).iter_rows():
            points[player] += 1_000_000 // rank**2
    return [player for player, _ in points.most_common(most)]


def _today(ratings: Ratings) -> float:
    """The date of the site: never the day it is built, so the same log gives the same site."""
    return max(ratings._state.day, -np.inf if ratings._as_of is None else ratings._as_of)


def _listed(ratings: Ratings, day: float, earlier: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """The list on `day`, with the changes of those who have played since the table `earlier`."""
    timed = ratings._state.timed
    table = replace(ratings, _as_of=day if timed else None).table()
    before = earlier.select("player", was="rating", had="matches")
    rating, played = pl.col("rating"), pl.col("matches") > pl.col("had").fill_null(0)
    ranked = ~pl.col("provisional") & ~pl.col("inactive")
    return (
        table.join(before, on="player", how="left", maintain_order="left")
        .with_columns(
            change=pl.when(played).then(rating - pl.col("was")),
            new=played & pl.col("was").is_null() & rating.is_not_null(),
            provisional=rules.provisional(),
            inactive=rules.inactive(day) if timed else False,
        )
        .with_columns(rank=pl.when(ranked).then(rating).rank("min", descending=True))
        .sort("inactive", "provisional", maintain_order=True)
        .drop("was", "had")
    )
