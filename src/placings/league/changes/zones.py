"""Give a league that may have matches another time zone."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

import polars as pl

from placings.league import index
from placings.league.checks import check_matches
from placings.league.database import Database, append
from placings.league.decisions import Change
from placings.league.ledger import ENTRY, Ledger, record_changes
from placings.league.sheets.sheet import Sheet, chosen, result_entries
from placings.log.identity import match_keys
from placings.log.moments import from_microseconds, microseconds, to_datetime
from placings.readers.values.zones import from_local


def change_zone(database: Database, zone: str, instants: pl.Series | None = None) -> list[str]:
    """A league of bare dates keeps its dates, and any other its instants. Returns the notes.

    Matches that are all at midnight have bare dates, unless some are among `instants`.
    """
    old = Ledger.head(database).timezone
    record_changes(database, [{"action": "set", "set": {"timezone": zone}}])
    ledger, told = Ledger.read(database), f"The league's time zone is now {zone}."
    times = ledger.latest["time"]
    if old == zone or not times.count():
        return [told]
    at_midnight = (times.dt.convert_time_zone(old).dt.time() == time.min).all()
    known_as_instants = instants is not None and times.is_in(instants.implode()).any()
    if at_midnight and not known_as_instants:
        _keep_dates(database, ledger, old)
        return [f"{told} Its matches have dates with no time of day, and keep those dates."]
    check_matches(ledger)
    last = times.drop_nulls().sort()[-1]
    then, now = (f"{last.astimezone(ZoneInfo(name)):%Y-%m-%d %H:%M}" for name in (old, zone))
    return [
        f"{told} The last match, at {then} in {old}, was at {now} there. If the sheets' times "
        "were local ones with no zone, add the sheets again with --replace."
    ]


def _keep_dates(database: Database, ledger: Ledger, old_zone: str) -> None:
    """Store all that has a time again, at the same reading of the clock in the new zone."""
    zone = ledger.timezone
    clock = ledger.latest["time"].dt.convert_time_zone(old_zone).dt.replace_time_zone("UTC")
    moved = ledger.latest.with_columns(time=from_local(clock, zone))
    sheet = Sheet(moved.with_columns(match_keys(moved, zone)), ledger.rows, ledger.players)
    sheet = chosen(sheet, dict(moved[ENTRY, "serial"].rows()), ledger.length + 1)
    changes: list[Change] = [{"action": "add", "results": moved.height}]
    for _, (end, serial) in ledger.periods:
        then = _same_reading(from_microseconds(end), old_zone, zone)
        changes[0].setdefault("period_ends", []).append((microseconds(then), serial))
    for reset in ledger.resets:
        start = _same_reading(reset.time, old_zone, zone).isoformat()
        changes.append(
            {"action": "season", "season": reset.name, "start": start, "pull": reset.pull}
        )
    append(database, "results", result_entries(sheet))
    record_changes(database, changes)
    index.rebuild(database)


def _same_reading(moment: datetime, old_zone: str, zone: str) -> datetime:
    return to_datetime(moment.astimezone(ZoneInfo(old_zone)).replace(tzinfo=None), timezone=zone)
