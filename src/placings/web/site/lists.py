"""Who is ranked, and the rating list as it stands now and as it stood at the end of each year."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from placings import checks
from placings.engine.offsets import labels_of
from placings.log.moments import from_day, local_days, to_datetime, to_day
from placings.progress import progress
from placings.ratings.answers.leaderboard import leaderboard
from placings.ratings.ratings import Ratings, snapshot_of
from placings.ratings.snapshot import Snapshot
from placings.web.site.formatting import local

RECENT_DAYS = 30


@dataclass(frozen=True, kw_only=True)
class RankingRules:
    """A player who is provisional or inactive is listed with a mark, and has no rank."""

    min_matches: int
    inactive_days: int
    max_deviation: float | None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None or name != "max_deviation":
                checks.number(name, value, 0, 1e12)

    def provisional(self) -> pl.Expr:
        """Whether a row of `rating`, `deviation` and `matches` says too little to be ranked."""
        unsure = pl.col("rating").is_null() | (pl.col("matches") < self.min_matches)
        if self.max_deviation is None:
            return unsure
        return unsure | (pl.col("deviation") > self.max_deviation).fill_null(False)

    def inactive(self, day: float, timezone: str) -> pl.Expr:
        """Whether `last_played` lies too many whole days before `day`."""
        today = float(local_days(np.array([day]), timezone)[0])
        idle = today - local("last_played", timezone).dt.epoch("d")
        return (idle > self.inactive_days).fill_null(False)


@dataclass(frozen=True)
class RatingList:
    """One published list: ranked players first, then the provisional, then the inactive."""

    # rank player rating deviation matches last_played change new provisional inactive
    table: pl.DataFrame
    date: datetime | None  # in the log's time zone; None if matches have no times
    year: int | None = None  # None for the current list

    @property
    def ranked(self) -> pl.DataFrame:
        return self.table.drop_nulls("rank")


def recent_matches(ratings: Ratings) -> int:
    """How many of the last matches count as recent. Without times, a tenth."""
    log = ratings.log
    if not log.timed:
        return max(1, len(log) // 10)
    days = local_days(np.append(log.day, snapshot_of(ratings).today), log.timezone)
    return int((days[:-1] > days[-1] - RECENT_DAYS).sum())


def rating_lists(ratings: Ratings, rules: RankingRules) -> tuple[RatingList, list[RatingList]]:
    """The current list, and one for each finished year in which somebody was ranked.

    A past list is rated afresh from the matches up to its date. Reading it off the history would
    be quicker, but a whole-history rating knows how the player did afterwards.
    """
    log, now = ratings.log, snapshot_of(ratings)
    zone, years = log.timezone, log.dates().dt.year().drop_nulls()
    ends = {year: to_day(to_datetime(date(year, 12, 31), False, zone)) for year in years.unique()}
    year_of = {int((years <= year).sum()): year for year, end in ends.items() if end <= now.today}
    lately = len(log) - recent_matches(ratings)

    past = now.at(now.start)
    year_ends, last_year, done = [], leaderboard(past), 0
    with progress("Making the year-end lists", len(log)) as advance:
        for cut in sorted({*year_of, lately}):
            part, year = log.between(done, cut), year_of.get(cut)
            if year and log.resets:
                part = replace(part, resets=log.until(date(year, 12, 31)).resets)
            past = past.advanced(part)
            if not now.model.online:  # which would join all the years afresh for each
                past = replace(past, logs=(past.log,))
            advance(cut - done)
            done = cut
            if cut == lately:
                earlier = leaderboard(past)
            if year:
                table = _listed(past, ends[year], zone, last_year, rules)
                if table["rank"].count():
                    active = table.filter(~pl.col("inactive"))
                    year_ends.append(RatingList(active, _local(ends[year], zone), year))
                last_year = table
    table = _listed(now, now.today, zone, earlier, rules)
    return RatingList(table, _local(now.today, zone) if log.timed else None), year_ends


def context_lists(ratings: Ratings, rules: RankingRules) -> dict[tuple[str, str], RatingList]:
    """By column and value, the most played first: today's list of those who have played there."""
    log, now, lists = ratings.log, snapshot_of(ratings), {}
    for column in (each for each in now.model.offset_columns if each.kind == "context"):
        rows = pl.DataFrame(
            {"value": labels_of(log, column).series(), "player": log.players["player"][log.player]}
        ).with_columns(last_played=log.matches["time"][log.match_of_row()] if log.timed else None)
        played = rows.drop_nulls(["value", "player"]).group_by("value", "player")
        parts = played.agg(pl.col("last_played").max(), matches=pl.len()).partition_by("value")
        for own in sorted(parts, key=lambda own: (-own["matches"].sum(), own["value"][0])):
            value = own["value"][0]
            # Tiers are for the whole list alone.
            within = replace(now, tiers=None, context={column.name: value})
            table = leaderboard(replace(within, as_of=now.today if log.timed else None))
            table = table.with_columns(_inactive(now, now.today, log.timezone, rules))
            table = table.drop("matches", "last_played").join(
                own.drop("value"), on="player", maintain_order="left"
            )
            lists[column.name, value] = RatingList(ranked(table, rules), None)
    return lists


def ranked(table: pl.DataFrame, rules: RankingRules) -> pl.DataFrame:
    """A table in the order of `rating`, with `inactive`, as a `RatingList` holds it."""
    unranked = pl.col("provisional") | pl.col("inactive")
    return (
        table.with_columns(provisional=rules.provisional())
        .with_columns(rank=pl.when(~unranked).then("rating").rank("min", descending=True))
        .sort("inactive", "provisional", maintain_order=True)
        .select(pl.exclude("inactive"), "inactive")
    )


def leaders(lists: list[RatingList], most: int) -> list[str]:
    """The players who stood highest for longest. A second place is worth a quarter of a first."""
    points: Counter[str] = Counter()
    for listed in lists:
        for player, rank in listed.ranked.select("player", "rank").head(most).iter_rows():
            points[player] += 1_000_000 // rank**2
    return [player for player, _ in points.most_common(most)]


def _local(day: float, timezone: str) -> datetime:
    return from_day(day).astimezone(ZoneInfo(timezone))


def _inactive(snapshot: Snapshot, day: float, timezone: str, rules: RankingRules) -> pl.Expr:
    idle = rules.inactive(day, timezone) if snapshot.state.timed else pl.lit(False)
    return idle.alias("inactive")


def _listed(
    snapshot: Snapshot, day: float, timezone: str, earlier: pl.DataFrame, rules: RankingRules
) -> pl.DataFrame:
    """The list on `day`, with the changes of those who have played since the table `earlier`."""
    table = leaderboard(replace(snapshot, as_of=day if snapshot.state.timed else None))
    before = earlier.select("player", was="rating", had="matches")
    rating, played = pl.col("rating"), pl.col("matches") > pl.col("had").fill_null(0)
    table = table.join(before, on="player", how="left", maintain_order="left").with_columns(
        _inactive(snapshot, day, timezone, rules),
        change=pl.when(played).then(rating - pl.col("was")),
        new=played & pl.col("was").is_null() & rating.is_not_null(),
    )
    return ranked(table.drop("was", "had"), rules)
