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
from placings.log.identity import ENTERED_ID, match_keys
from placings.log.moments import from_microseconds, microseconds, to_datetime
from placings.readers.values.zones import same_clock


def change_zone(database: Database, zone: str, instants: pl.Series | None = None) -> list[str]:
    """A league of bare dates keeps its dates, and any other its instants. Returns the notes.

    The sheets' matches have bare dates if all are at midnight, and none is among `instants`. What
    was entered at the site keeps its instant.
    """
    old = Ledger.head(database).timezone
    record_changes(database, [{"action": "set", "set": {"timezone": zone}}])
    ledger, told = Ledger.read(database), f"The league's time zone is now {zone}."
    times = ledger.latest["time"]
    if old == zone or not times.count():
        return [told]
    from_sheets = ledger.latest.filter(~pl.col("match").str.contains(f"^{ENTERED_ID}$"))
    dates = from_sheets["time"]
    at_midnight = (dates.dt.convert_time_zone(old).dt.time() == time.min).all()
    known_as_instants = instants is not None and dates.is_in(instants.implode()).any()
    if len(dates) and at_midnight and not known_as_instants:
        _keep_dates(database, ledger, from_sheets, old)
        return [f"{told} The matches that have dates with no time of day keep those dates."]
    check_matches(ledger)
    last = times.drop_nulls().sort()[-1]
    then, now = (f"{last.astimezone(ZoneInfo(name)):%Y-%m-%d %H:%M}" for name in (old, zone))
    return [
        f"{told} The last match, at {then} in {old}, was at {now} there. If the sheets' times "
        "were local ones with no zone, add the sheets again with --replace."
    ]


def _keep_dates(database: Database, ledger: Ledger, results: pl.DataFrame, old_zone: str) -> None:
    """Store `results` again, and move the seasons, to the same reading of the new zone's clock."""
    zone, serials = ledger.timezone, set(results["serial"])
    moved = results.with_columns(time=same_clock(results["time"], old_zone, zone))
    sheet = Sheet(moved.with_columns(match_keys(moved, zone)), ledger.rows, ledger.players)
    sheet = chosen(sheet, dict(moved[ENTRY, "serial"].rows()), ledger.length + 1)
    changes: list[Change] = [{"action": "add", "results": moved.height}]
    for _, (end, serial) in ledger.periods:
        then = from_microseconds(end)
        if serial in serials:
            then = _same_reading(then, old_zone, zone)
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
