"""Place times that name no zone, and find the zone that a file's own offsets point to."""

import polars as pl

_UTC = pl.Datetime("us", "UTC")
# These zones may be suggested. Each stands for others with the same clocks.
_USUAL = (
    "America/New_York America/Chicago America/Denver America/Los_Angeles America/Sao_Paulo "
    "Europe/London Europe/Berlin Europe/Helsinki Europe/Moscow Asia/Dubai Asia/Kolkata "
    "Asia/Bangkok Asia/Shanghai Asia/Tokyo Australia/Sydney Pacific/Auckland"
)
_SAMPLE = 1000  # times. A judgement: they are enough to tell a zone, and quick to convert


def from_local(times: pl.Series, timezone: str | None) -> pl.Series:
    """Turn the clock times of a zone, which were read as UTC, into true UTC.

    An hour that the clocks repeat is taken the first time, and one that they skip as an hour later.
    """
    if timezone in (None, "UTC"):
        return times

    def in_zone(clock: pl.Series) -> pl.Series:
        return clock.dt.replace_time_zone(timezone, ambiguous="earliest", non_existent="null")

    clock = times.dt.replace_time_zone(None)
    local = in_zone(clock).fill_null(in_zone(clock.dt.offset_by("1h")))
    return local.dt.convert_time_zone("UTC").cast(_UTC)


def same_clock(times: pl.Series, zone: str, other_zone: str) -> pl.Series:
    """The instants at which the clocks of `other_zone` read as those of `zone` do at `times`."""
    return from_local(times.dt.convert_time_zone(zone).dt.replace_time_zone("UTC"), other_zone)


def offsets_in(times: pl.Series, timezone: str) -> pl.Series:
    """Return the minutes by which a zone's clocks are ahead of UTC at these times."""
    local = times.dt.convert_time_zone(timezone).dt
    return (local.base_utc_offset() + local.dst_offset()).dt.total_minutes()


def other_zone(times: pl.Series, offsets: pl.Series, timezone: str | None) -> str | None:
    """Return a note if times were written with offsets that neither UTC nor `timezone` has."""
    with_offset = (offsets != 0) & times.is_not_null()
    times = times.filter(with_offset).head(_SAMPLE)
    offsets = offsets.filter(with_offset).head(_SAMPLE)

    def agreeing(zone: str) -> int:
        return int((offsets_in(times, zone) == offsets).sum())

    most = len(times) / 2
    if times.is_empty() or agreeing(timezone or "UTC") > most:
        return None
    best = max(_USUAL.split(), key=agreeing)
    suggestion = f"{best} or your own zone" if agreeing(best) > most else "with your zone"
    sign = "-" if offsets[0] < 0 else "+"
    hours, minutes = divmod(abs(offsets[0]), 60)
    return (
        f"its times are written at {sign}{hours:02}:{minutes:02}, but days are counted in "
        f"{timezone or 'UTC'}. To keep an evening on its own date, give --timezone {suggestion}."
    )
