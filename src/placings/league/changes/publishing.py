"""Official lists, which stay as they were published."""

import datetime as dt
from collections.abc import Sequence
from zoneinfo import ZoneInfo

import polars as pl

from placings.addresses import Address
from placings.errors import PlacingsError, count, did_you_mean, note, some
from placings.league.database import transaction
from placings.league.editing import editing, left_unchanged
from placings.league.ledger import Ledger, record_changes
from placings.league.lists import encode_list, read_list, store_list
from placings.league.settings import system_of
from placings.log.moments import Moment, to_datetime
from placings.log.names import is_listed, player_id
from placings.ratings.answers.leaderboard import leaderboard
from placings.ratings.ratings import snapshot_of
from placings.ratings.snapshot import Snapshot

_DATES_NAMED = 12  # in a message: a year of monthly lists


def publish(path: Address, date: Moment | None) -> pl.DataFrame:
    """Store the list that `rate` gives, with `--as-of` if there is a `date`, and return it."""
    with transaction(path) as database:
        ledger = Ledger.read(database)
    with left_unchanged(path):
        day = _day_for(ledger, date)
        # Rating can be long, so others may write meanwhile.
        snapshot = _rated(ledger, path, day, dated=date is not None)
    table = leaderboard(snapshot, fields=snapshot.model.listed)
    detail = (
        f"{table['rank'].count():,} ranked of {count(table.height, 'player')}, "
        f"from {count(snapshot.state.matches, 'match')}"
    )
    content = encode_list(table)  # which takes seconds for a million players, so before the lock
    with editing(path) as database:
        now = Ledger.head(database)
        _check_is_free(now, day)
        if any(change["action"] == "forget" for change in now.changes[len(ledger.changes) :]):
            raise PlacingsError("A player was forgotten while the list was made. Publish again.")
        number = store_list(database, content)
        change = {"action": "publish", "date": str(day), "list": number, "detail": detail}
        record_changes(database, [change])
    note(f"Published the list of {day}: {detail}. See `placings rate {path} --published {day}`.")
    return table


def published(path: Address, date: Moment, players: Sequence[str] = ()) -> pl.DataFrame:
    """The list of that date, less those who have been forgotten; only `players`, if any."""
    with transaction(path) as database:
        ledger = Ledger.head(database)
        day, numbers = _local_date(ledger, date), ledger.published_numbers
        if day not in numbers:
            dates = some([str(each) for each in sorted(numbers, reverse=True)], _DATES_NAMED)
            cure = f"Give one of its dates: {dates}."
            if not numbers:
                cure = f"It has none yet: `placings league publish {path}` stores one."
            raise PlacingsError(f"{path}: this league has no list of {day}. {cure}")
        table = read_list(database, numbers[day]).filter(is_listed(pl.col("player")))
    if not players:
        return table
    ids = [each for name in players for each in _ids_in(table, ledger, name, day)]
    return table.filter(pl.col("player").is_in(ids))


def _day_for(ledger: Ledger, date: Moment | None) -> dt.date:
    """The date of a new list."""
    today = _local_date(ledger, dt.datetime.now(dt.UTC))
    day = today if date is None else _local_date(ledger, date)
    if day > today:
        raise PlacingsError(
            f"{day} is in the future, and a list cannot be changed later. "
            f"Give {today} or an earlier date."
        )
    _check_is_free(ledger, day)
    return day


def _check_is_free(ledger: Ledger, day: dt.date) -> None:
    if day in ledger.published_numbers:
        raise PlacingsError(
            f"The list of {day} is published already, and stays as it is. "
            "A corrected list needs another date."
        )


def _rated(ledger: Ledger, path: Address, day: dt.date, dated: bool) -> Snapshot:
    """The ratings from the matches up to `day`. If `dated`, the time since the last one counts."""
    if ledger.counted.is_empty() and not ledger.initial:
        raise PlacingsError(
            f"It has no matches, and so no list. Add some with `placings league add {path} LOG`."
        )
    log, system = ledger.log(), system_of(ledger, path)
    if not log.timed:
        if dated and len(log):
            note("The matches have no dates, so all of them count in this list.")
        return snapshot_of(system.fit(log))
    return snapshot_of(system.fit(log, as_of=day) if dated else system.fit(log.until(day)))


def _local_date(ledger: Ledger, moment: Moment) -> dt.date:
    zone = ledger.timezone
    return to_datetime(moment, timezone=zone).astimezone(ZoneInfo(zone)).date()


def _ids_in(table: pl.DataFrame, ledger: Ledger, name: str, day: dt.date) -> list[str]:
    """The ids in a list that `name` stands for: as an id of then or of today, or a shown name."""
    name = player_id(name)
    found = table["player"].filter(ledger.renamed(table)["player"] == ledger.name_of(name))
    if found.is_empty() and "name" in table:
        found = table.filter(name=name)["player"]
    if found.is_empty():
        raise PlacingsError(
            f"{name!r} is not in the list of {day}.{did_you_mean(name, table['player'])} "
            "Give a player's id, or the name that the list shows."
        )
    return found.to_list()
