"""Find a season or an event in a log."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, did_you_mean, note
from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.identity import SECTIONS
from placings.tournament.format import Format
from placings.tournament.keys import ROUND_ROBIN

_SUMMER_BREAK = 60  # days; a longer pause ends a season, and most winter breaks are shorter
_YEAR = 366  # days


class Event(NamedTuple):
    name: str  # empty if the log is one event with no name
    numbers: Ints  # of its matches in the log


class Choice(NamedTuple):
    """An event, and how it was picked."""

    events: list[Event]  # those of its season and division in the order of their ends; it is last
    rivals: int  # how many events might have been meant, this one included
    remark: str  # what to say if there were others


def calendar(
    log: MatchLog, format: Format, season: object = None, division: object = None
) -> pl.DataFrame:
    """`number season division event date` for each match, or each of one season or division.

    In a log that names no seasons, they are the years; or for a round robin, told by their breaks.
    """
    if not len(log):
        raise PlacingsError("The log has no matches, so there is no table. Give results.")
    unknown = {name: pl.lit(None, pl.String) for name in (*SECTIONS, "event")}
    unknown["season"] = pl.col("date").dt.year().cast(pl.String)
    if format.pairing == ROUND_ROBIN and log.timed and "season" not in log.matches:
        unknown["season"] = pl.lit(_seasons_by_breaks(log))
    table = log.matches.with_columns(date=log.dates()).with_row_index("number")
    table = table.with_columns(**{k: v for k, v in unknown.items() if k not in table})
    for name, wanted in zip(SECTIONS, (season, division), strict=True):
        if wanted is None:
            continue
        known = table[name].drop_nulls().unique(maintain_order=True).to_list()
        if not known:
            raise PlacingsError(
                f"The log names no {name}s, so {wanted!r} is not in it. Add a `{name}` column, or "
                f"name yours with --column {name}=HEADER."
            )
        if str(wanted) not in known:
            within = f"season {season!r}" if name == "division" and season else "the log"
            raise PlacingsError(
                f"There is no {name} {wanted!r} in {within}.{did_you_mean(str(wanted), known)} "
                f"Give {' or '.join(map(repr, known[-12:]))}."
            )
        table = table.filter(pl.col(name) == str(wanted))
    return table.select("number", *SECTIONS, "event", "date")


def _seasons_by_breaks(log: MatchLog) -> pl.Series:
    """For each match a name such as 2024-25. Over a year of play with no break is cut by years."""
    day, years = log.day, log.dates().dt.year()
    restarts = np.flatnonzero(np.diff(day) > _SUMMER_BREAK) + 1
    starts = [0]
    for start, stop in pairwise([*restarts.tolist(), len(day)]):
        if day[stop - 1] - day[starts[-1]] > _YEAR - _SUMMER_BREAK:  # or it was a winter break
            starts.append(start)
    parts, taken = [], Counter[str]()
    for start, stop in pairwise([*starts, len(day)]):
        first, last = years[start], years[stop - 1]
        if day[stop - 1] - day[start] > _YEAR:
            parts.append(years[start:stop].cast(pl.String))
            continue
        name = f"{first}" if first == last else f"{first}-{last % 100:02}"
        taken[name] += 1
        name += f" ({taken[name]})" * (taken[name] > 1)
        parts.append(pl.repeat(name, stop - start, eager=True))
    return pl.concat(parts)


def choose_event(
    log: MatchLog, matches: pl.DataFrame, event: str | None, usual_games: int, may_be_new: bool
) -> Choice:
    """The named event of a `calendar`, or else its last. A match with none belongs to its day.

    If `may_be_new`, an `event` that the log lacks is one still to come, and has no matches.
    """
    sections = [name for name in SECTIONS if name in log.matches]
    # With no events named, a log too short to hold two is one event, however many days it took.
    by_day = "event" in log.matches or event is not None or len(matches) >= 2 * usual_games
    name = pl.coalesce("event", pl.col("date").cast(pl.String) if by_day else None).fill_null("")
    events = matches.group_by(*sections, event=name).agg("number", end=pl.max("number")).sort("end")
    known = events["event"].unique(maintain_order=True)
    if event is not None and event not in known:
        if may_be_new:
            note(f"{event!r} is not in the log, so it is taken as an event still to come.")
            return Choice([Event(event, np.arange(0))], 1, "")
        if not any(known):
            raise PlacingsError(
                f"The log names no events, so {event!r} is not in it. Leave it out."
            )
        raise PlacingsError(
            f"There is no event {event!r} in the log.{did_you_mean(event, known[-5000:])} "
            f"The last are {', '.join(map(repr, known[-3:]))}."
        )
    rivals = events if event is None else events.filter(event=event)
    last = rivals.row(-1, named=True)
    where = [repr(last["event"])] * bool(last["event"])
    where += [f"{name} {last[name]}" for name in sections if last[name]]
    flags = [f"--{name}" for name in (*sections, "event") if rivals[name].n_unique() > 1]
    remark = (
        f"The log has {count(len(rivals), 'event')}{' of that name' * bool(event)}, and this "
        f"is the last, {', '.join(where)}. Choose another with {' or '.join(flags)}."
    )
    same_section = [pl.col(name).eq_missing(last[name]) for name in sections]
    so_far = events.filter(pl.col("end") <= last["end"], *same_section)
    found = [Event(name, np.array(numbers)) for name, numbers in so_far["event", "number"].rows()]
    return Choice(found, len(rivals), remark)


def events_are_rounds(log: MatchLog, matches: pl.DataFrame) -> bool:
    """Whether the events of a `calendar` are weeks of a league, and not tournaments of their own.

    In a week, a team plays once or twice.
    """
    numbers = matches["number"].to_numpy()
    event = pl.repeat(None, len(log), dtype=pl.String, eager=True).scatter(
        numbers, matches["event"]
    )
    seats = pl.DataFrame({"event": event[log.match_of_row()], "player": log.player}).drop_nulls()
    most = seats.group_by("event", "player").len().group_by("event").agg(pl.max("len"))
    return most.is_empty() or bool(np.median(most["len"].to_numpy()) <= 2)


def latest_season(log: MatchLog, matches: pl.DataFrame) -> pl.DataFrame:
    """The last season of a `calendar`."""
    last = matches.filter(pl.col("season").eq_missing(pl.col("season").last()))
    if len(last) < len(matches):
        guess = ""
        if "season" not in log.matches:
            guess = f" It is taken to begin on {last['date'][0]}; if not, add a `season` column."
        note(f"This is the last season, {last['season'][0]!r}. Choose one with --season.{guess}")
    return last
