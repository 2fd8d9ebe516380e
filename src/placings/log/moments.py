"""Points in time, as users give them and as kernels count them."""

from datetime import UTC, date, datetime, time, timedelta

from placings.errors import PlacingsError

Moment = str | date | datetime
DAY = 86_400_000_000  # microseconds
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_datetime(moment: Moment, whole_day: bool = False) -> datetime:
    """`moment` in UTC. With `whole_day`, a bare date stands for its last instant."""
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
        return datetime.combine(moment, time.max if whole_day else time.min, UTC)
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise PlacingsError(f"{moment} is not a date in UTC. Give a year from 2 to 9998.") from None


def to_day(moment: datetime) -> float:
    """Days since 1970, with the time of day as the fraction."""
    return ((moment - _EPOCH) // timedelta(microseconds=1)) / DAY


def from_day(day: float) -> datetime:
    """The inverse of `to_day`, to the millisecond."""
    return _EPOCH + timedelta(milliseconds=round(day * (DAY // 1000)))
