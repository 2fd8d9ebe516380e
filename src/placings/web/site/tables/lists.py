"""The rating list as it stands now, in each context, and as it stood at the end of each year."""

import datetime as dt
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from placings.engine.offsets import labels_of
from placings.log.identity import local_date
from placings.log.moments import from_day, local_days, to_datetime, to_day
from placings.progress import progress
from placings.ratings.answers.leaderboard import leaderboard
from placings.ratings.answers.ranking import INACTIVE, Rules, rules_of
from placings.ratings.ratings import Ratings, snapshot_of
from placings.ratings.snapshot import Snapshot

RECENT_DAYS = 30


@dataclass(frozen=True)
class RatingList:
    """One list of the site."""

    table: pl.DataFrame  # as `leaderboard` gives it, and in most lists with `change` and `new`
    rules: Rules | None = None  # by which its players were ranked
    date: dt.date | None = None  # in the log's time zone; None if matches have no times
    year: int | None = None  # of a year-end list
    published_under: str | None = None  # of an official list: the key of the league's system then
    since: dt.date | None = None  # the date of the official list from which `change` is counted

    @property
    def official(self) -> bool:
        return self.published_under is not None

    @property
    def ranked(self) -> pl.DataFrame:
        return self.table.drop_nulls("rank")


def recent_matches(ratings: Ratings) -> int:
    """How many of the last matches count as recent. Without times, a tenth."""
    log = ratings.log
    if not log.timed:
        return min(max(1, len(log) // 10), len(log))
    days = local_days(np.append(log.day, snapshot_of(ratings).today), log.timezone)
    return int((days[:-1] > days[-1] - RECENT_DAYS).sum())


class Past(NamedTuple):
    """The lists that stood before today's."""

    ends: dict[tuple[int, int], RatingList]  # by the matches up to a year's end, and that year
    lately: Snapshot  # before the recent matches
    table: pl.DataFrame  # the list then

    @property
    def year_ends(self) -> list[RatingList]:
        """For each finished year in which somebody was ranked, with those who still played."""
        playing = pl.col("status") != INACTIVE
        return [
            replace(listed, table=listed.table.filter(playing), year=year)
            for (_, year), listed in sorted(self.ends.items())
            if listed.table["rank"].count()
        ]


def past_lists(ratings: Ratings, earlier: Past | None = None, kept: int = 0) -> Past:
    """`earlier` are those of a log with the same first `kept` matches, under an online system.

    A past list is rated afresh from the matches up to its date. Reading it off the history would
    be quicker, but a whole-history rating knows how the player did afterwards.
    """
    log, now = ratings.log, snapshot_of(ratings)
    years, recent_from = _finished_years(now), len(log) - recent_matches(ratings)
    known = earlier.ends if earlier else {}
    ends = {end: known[end] for end in years.items() if end in known and end[0] <= kept}
    cuts = sorted({recent_from, *(cut for cut, year in years.items() if (cut, year) not in ends)})
    start = past = lately = now.at(now.start)
    if earlier and earlier.lately.state.matches <= min(kept, cuts[0]):
        past = earlier.lately
    done = past.state.matches - start.state.matches
    with progress("Making the year-end lists", len(log)) as advance:
        for cut in cuts:
            year = years.get(cut)
            if cut > done:
                past = _rated_on(past, now, done, cut, year)
            advance(cut - done)
            done = cut
            if cut == recent_from:
                lately = past
            if year and (cut, year) not in ends:
                before = max((end for end in ends if end[0] < cut), default=None)
                last_year = ends[before].table if before else leaderboard(start)
                ends[cut, year] = _listed(past, _last_day_of(year, log.timezone), last_year)
    if earlier and lately is earlier.lately:
        return earlier._replace(ends=ends)
    return Past(ends, lately.at(lately.state), leaderboard(lately))


def _rated_on(past: Snapshot, now: Snapshot, done: int, cut: int, year: int | None) -> Snapshot:
    """After the matches up to `cut`, and the soft resets of any `year` that ends there."""
    log = now.log
    if cut == len(log) and now.model.online and not log.resets:
        return now
    part = log.between(done, cut)
    if year and log.resets:
        part = replace(part, resets=log.until(dt.date(year, 12, 31)).resets)
    past = past.advanced(part)
    # A whole-history system would otherwise join all the years afresh for each.
    return past if now.model.online else replace(past, logs=(log.between(0, cut),))


def todays_list(ratings: Ratings, past: Past) -> RatingList:
    now = snapshot_of(ratings)
    return _listed(now, now.today, past.table)


def _finished_years(now: Snapshot) -> dict[int, int]:
    log = now.log
    if not log.timed:
        return {}
    first, last = log.matches[[0, -1]].select(local_date(log.timezone).dt.year()).to_series()
    years: dict[int, int] = {}
    for year in range(first, last + 1):
        if _last_day_of(year, log.timezone) <= now.today:
            cut = int(np.searchsorted(log.day, _start_of(year + 1, log.timezone)))
            years.setdefault(cut, year)  # a year with no match has no list
    return years


def _start_of(year: int, zone: str) -> float:
    return to_day(to_datetime(dt.date(year, 1, 1), timezone=zone))


def _last_day_of(year: int, zone: str) -> float:
    return to_day(to_datetime(dt.date(year, 12, 31), timezone=zone))


def context_lists(ratings: Ratings) -> dict[tuple[str, str], RatingList]:
    """By column and value, the most played first: today's list of those who have played there."""
    log, now, lists = ratings.log, snapshot_of(ratings), {}
    for column in (each for each in now.model.offset_columns if each.kind == "context"):
        rows = pl.DataFrame(
            {"value": labels_of(log, column).series(), "player": log.player}
        ).with_columns(last_played=log.matches["time"][log.match_of_row()] if log.timed else None)
        groups = rows.drop_nulls("value").group_by("value", "player")
        played = groups.agg(pl.col("last_played").max(), matches=pl.len())
        played = played.with_columns(log.players["player"][played["player"]])
        parts = played.drop_nulls("player").partition_by("value")
        for own in sorted(parts, key=lambda own: (-own["matches"].sum(), own["value"][0])):
            value = own["value"][0]
            # Tiers are for the whole list alone.
            within = replace(now, tiers=None, context={column.name: value})
            within = replace(within, as_of=now.today if log.timed else None)
            table = leaderboard(within).drop("matches", "last_played")
            table = table.join(own.drop("value"), on="player", maintain_order="left")
            lists[column.name, value] = RatingList(table, rules_of(within))
    return lists


def leaders(lists: list[RatingList], most: int, former_names: Mapping[str, str]) -> list[str]:
    """The players who stood highest for longest. A second place is worth a quarter of a first."""
    points: Counter[str] = Counter()
    for listed in lists:
        for player, rank in listed.ranked.select("player", "rank").head(most).iter_rows():
            points[former_names.get(player, player)] += 1_000_000 // rank**2
    return [player for player, _ in points.most_common(most)]


def date_of(snapshot: Snapshot, day: float) -> dt.date | None:
    """In the log's time zone; None if its matches have no times."""
    if not snapshot.state.timed:
        return None
    return from_day(day).astimezone(ZoneInfo(snapshot.timezone)).date()


def _listed(snapshot: Snapshot, day: float, earlier: pl.DataFrame) -> RatingList:
    """The list on `day`, with the changes of those who have played since the table `earlier`."""
    timed = snapshot.state.timed
    snapshot = replace(snapshot, as_of=day if timed else None)
    before = earlier.select("player", was="rating", had="matches")
    table = leaderboard(snapshot).join(before, on="player", how="left", maintain_order="left")
    rating, played = pl.col("rating"), pl.col("matches") > pl.col("had").fill_null(0)
    table = table.with_columns(
        change=pl.when(played).then(rating - pl.col("was")),
        new=played & pl.col("was").is_null() & rating.is_not_null(),
    )
    date = date_of(snapshot, day)
    return RatingList(table.drop("was", "had"), rules_of(snapshot), date)
