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

    year_ends: list[RatingList]  # for each finished year in which somebody was ranked
    years: dict[int, int]  # each finished year, by the number of matches up to its end
    lately: Snapshot  # before the recent matches
    table: pl.DataFrame  # the list then


def past_lists(ratings: Ratings) -> Past:
    """A past list is rated afresh from the matches up to its date.

    Reading it off the history would be quicker, but a whole-history rating knows how the player did
    afterwards.
    """
    log, now = ratings.log, snapshot_of(ratings)
    years, recent_from = _finished_years(now), len(log) - recent_matches(ratings)
    past = lately = now.at(now.start)
    year_ends, last_year, done = [], leaderboard(past), 0
    with progress("Making the year-end lists", len(log)) as advance:
        for cut in sorted({*years, recent_from} - {0}):
            part, year = log.between(done, cut), years.get(cut)
            if year and log.resets:
                part = replace(part, resets=log.until(dt.date(year, 12, 31)).resets)
            past = past.advanced(part)
            if not now.model.online:  # which would join all the years afresh for each
                past = replace(past, logs=(past.log,))
            advance(cut - done)
            done = cut
            if cut == recent_from:
                lately = past.at(past.state)
            if year:
                listed = _listed(past, _last_day_of(year, log.timezone), last_year)
                if listed.ranked.height:
                    playing = listed.table.filter(pl.col("status") != INACTIVE)
                    year_ends.append(replace(listed, table=playing, year=year))
                last_year = listed.table
    return Past(year_ends, years, lately, leaderboard(lately))


def past_lists_after(earlier: Past, ratings: Ratings, kept: int) -> Past:
    """Those of an online system, from those of a log that had the same first `kept` matches."""
    log, done = ratings.log, earlier.lately.state.matches
    years, recent_from = _finished_years(snapshot_of(ratings)), len(log) - recent_matches(ratings)
    if years != earlier.years or max([done, *years]) > kept or recent_from < done:
        return past_lists(ratings)
    if recent_from == done:
        return earlier
    lately = earlier.lately.at(earlier.lately.advanced(log.between(done, recent_from)).state)
    return earlier._replace(lately=lately, table=leaderboard(lately))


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
