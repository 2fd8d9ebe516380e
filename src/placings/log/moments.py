"""Points in time, as users give them and as kernels count them."""

import math
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import polars as pl

from placings.errors import PlacingsError, did_you_mean
from placings.kernels import Floats

Moment = str | date | datetime
DAY = 86_400_000_000  # microseconds
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def time_zone(name: object) -> str:
    """The usual spelling of a zone's name."""
    if name == "UTC":
        return "UTC"
    known = {zone.casefold(): zone for zone in available_timezones() - {"localtime", "Factory"}}
    if (found := known.get(str(name).strip().replace(" ", "_").casefold())) is None:
        raise PlacingsError(
            f"{name!r} is not a time zone.{did_you_mean(str(name), known.values())} "
            "Name one by a city, such as America/Chicago or Europe/Tallinn."
        )
    return found


def to_datetime(moment: Moment, whole_day: bool = False, timezone: str = "UTC") -> datetime:
    """`moment` in UTC, from `timezone` unless it has its own.

    With `whole_day`, a bare date stands for its last instant.
    """
    if isinstance(moment, str):
        text = moment.strip()
        try:
            moment = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        except ValueError:
            raise PlacingsError(
                f"{text!r} is not a date. Write it like 2025-01-31 or 2025-01-31T18:30:00Z."
            ) from None
    if not isinstance(moment, date) or moment != moment:  # pandas' NaT passes for a datetime
        raise PlacingsError(f"{moment!r} is not a date. Give a datetime or text like 2025-01-31.")
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time.max.replace(fold=1) if whole_day else time.min)
    try:
        zone = moment.tzinfo or (UTC if timezone == "UTC" else ZoneInfo(timezone))
        return moment.replace(tzinfo=zone).astimezone(UTC)
    except OverflowError:
        raise PlacingsError(f"{moment} is not a date in UTC. Give a year from 2 to 9998.") from None


def microseconds(moment: datetime) -> int:
    """Since 1970."""
    return (moment - _EPOCH) // timedelta(microseconds=1)


def from_microseconds(since_1970: int) -> datetime:
    """The inverse of `microseconds`."""
    return _EPOCH + timedelta(microseconds=since_1970)


def to_day(moment: datetime) -> float:
    """Days since 1970, with the time of day as the fraction."""
    return microseconds(moment) / DAY


def from_day(day: float) -> datetime:
    """The inverse of `to_day`, to the millisecond."""
    return _EPOCH + timedelta(milliseconds=round(day * (DAY // 1000)))


def from_days(days: Floats) -> pl.Series:
    """`from_day` for many, with null for NaN."""
    milliseconds = pl.Series(np.round(days * (DAY // 1000)), nan_to_null=True).cast(pl.Int64)
    return (milliseconds * 1000).cast(pl.Datetime("us", "UTC"))


def local_day(day: float, timezone: str) -> int:
    """`local_days` for one."""
    if timezone == "UTC":
        return math.floor(day)
    return (from_day(day).astimezone(ZoneInfo(timezone)).date() - _EPOCH.date()).days


def local_days(days: Floats, timezone: str) -> Floats:
    """For each of `days`, the whole days since 1970 on the clocks of `timezone`."""
    if timezone == "UTC":
        return np.floor(days)
    local = from_days(days).dt.convert_time_zone(timezone)
    return local.dt.date().to_physical().cast(pl.Float64).to_numpy()


def local_midnights(days: Floats, timezone: str) -> Floats:
    """The inverse of `local_days`: the first instant of each."""
    whole, index = np.unique(days, return_inverse=True)
    starts = [to_day(to_datetime(from_day(day).date(), timezone=timezone)) for day in whole]
    return np.array(starts)[index]
