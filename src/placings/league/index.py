"""The index of a league's matches, by which a few are read without the rest."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import polars as pl

from placings.engine.rater.timeline import Position as Position
from placings.league.database import Database, Stamp, insert, length
from placings.league.database.schema import DERIVED
from placings.league.database.tables import parsed_between
from placings.league.decisions import Change
from placings.league.ledger import ENTRY, Ledger

# In a league without times, every position has the time 0. These are the stores' widest integers.
START: Position = (-(2**63), 0)
END: Position = (2**63 - 1, 0)
_FIRST_INDEXED = 2  # the first format version that has an index
_SINCE_VERSION_3 = ("lists", "answers", "history")
_OF_RESULTS = ("add", "void", "undo void", "replace", "invite")  # changes that leave the rest be
_FIRST_STEP, _LONGEST_STEP = 16, 16_384  # matches that are read at a time; judgements


class Indexed(NamedTuple):
    """One version of a match."""

    time: int
    serial: int
    entry: int
    size: int  # its rows

    @property
    def position(self) -> Position:
        return self.time, self.serial


def migrate(database: Database) -> None:
    """Bring a league up to this format version, inside the caller's transaction."""
    if database.version() < _FIRST_INDEXED:
        rebuild(database)
    else:
        database.make_tables(_SINCE_VERSION_3)


def rebuild(database: Database) -> None:
    """Make the index anew from the results, with no saved states and no history."""
    ledger = Ledger.read(database)
    database.make_tables(DERIVED, anew=True)
    database.make_tables(_SINCE_VERSION_3)
    update(database, ledger, ledger.results["serial"].to_list())


def update(database: Database, ledger: Ledger, serials: list[int]) -> Position:
    """Index these matches as `ledger` has them. Returns the earliest position that changed."""
    sizes = ledger.rows.group_by(ENTRY).len()
    changed = ledger.results.filter(pl.col("serial").is_in(serials)).join(sizes, ENTRY)
    last = pl.col(ENTRY) == pl.col(ENTRY).max().over("serial")
    lines = changed.sort(ENTRY).select(
        pl.col("time").dt.epoch("us").fill_null(0),
        "serial",
        ENTRY,
        "len",
        "match",
        counts=last & ~pl.col("serial").is_in(list(ledger.void)),
    )
    return enter(database, lines.rows())


def enter(
    database: Database, lines: list[tuple[int, int, int, int, str, bool]], end: Position = END
) -> Position:
    """Write rows of the table `matches`, and drop the states and history that they outdate.

    Rows after `end`, which no match that counts follows, outdate nothing.
    """
    insert(database, "matches", lines, replace=True)
    earliest = min((line[:2] for line in lines), default=END)
    if earliest <= end:
        for table in "states", "history":
            database.run(f"DELETE FROM {table} WHERE (time, serial) >= (?, ?)", *earliest)
    return earliest


def with_ids(database: Database, ids: Iterable[str]) -> dict[str, list[int]]:
    """For those of `ids` that some version has, the entries of all such versions."""
    found: dict[str, list[int]] = {}
    query = "SELECT entry, id FROM matches WHERE id IN (?)"
    for entry, match in sorted(database.run(query, list(ids))):
        found.setdefault(match.decode(), []).append(entry)
    return found


def with_id(database: Database, match: str) -> list[int]:
    """The entries of all versions that have this id."""
    return with_ids(database, [match]).get(match, [])


def shared_ids(database: Database, ids: Iterable[str]) -> set[str]:
    """Those of `ids` that more than one match has or had, as game 1 of each week's sheet does."""
    query = "SELECT id FROM matches WHERE id IN (?) GROUP BY id HAVING min(serial) < max(serial)"
    return {match.decode() for (match,) in database.run(query, list(ids))}


def near(database: Database, ids: Iterable[str], times: Iterable[int] = ()) -> list[int]:
    """The entries of all versions of the matches that ever had one of these ids or times."""
    found = database.run(
        "SELECT entry FROM matches WHERE serial IN (SELECT serial FROM matches WHERE id IN (?) "
        "UNION SELECT serial FROM matches WHERE time IN (?))",
        list(ids),
        list(times),
    )
    return [entry for (entry,) in found]


def entered_between(database: Database, start: int, end: int) -> list[int]:
    """As `near`, for the matches of these times whose ids look like those of the site's form."""
    found = database.run(
        "SELECT entry FROM matches WHERE serial IN (SELECT serial FROM matches "
        "WHERE id >= 'e0' AND id < 'eg' AND length(id) = 13 AND time BETWEEN ? AND ?)",
        start,
        end,
    )
    return [entry for (entry,) in found]


def with_contents(database: Database, ids: Iterable[str]) -> list[tuple[int, str]]:
    """The serial of each match that ever had one of these made-up ids, with or without a `-2`."""
    found = database.run(
        "SELECT DISTINCT serial, value FROM LIST(?) JOIN matches "
        "ON matches.id >= value AND matches.id < value || '.'",  # in ASCII, `.` follows `-`
        list(ids),
    )
    return [(serial, content.decode()) for serial, content in found]


def named(database: Database, name: str) -> list[int]:
    """As `near`, for the matches that may have `name` as their id or key."""
    parts = name.split("/")
    return near(database, ("/".join(parts[start:]) for start in range(len(parts))))


def first_times(database: Database, serials: Iterable[int]) -> dict[int, int]:
    """For those of `serials` that are matches, the time with which each was first stored."""
    query = "SELECT serial, time FROM matches WHERE serial IN (?) AND entry = serial"
    return dict(database.run(query, list(serials)))


def of_serials(database: Database, serials: Iterable[int]) -> list[int]:
    """The entries of all versions of these matches."""
    found = database.run("SELECT entry FROM matches WHERE serial IN (?)", list(serials))
    return [entry for (entry,) in found]


def last_serials(database: Database, most: int, before: int = END[0]) -> list[int]:
    """Those of the matches that were added last, void ones too, the latest first."""
    query = "SELECT DISTINCT serial FROM matches WHERE serial < ? ORDER BY serial DESC LIMIT ?"
    return [serial for (serial,) in database.run(query, before, most)]


def first_changed(database: Database, since: Stamp) -> Position:
    """From where the matches may rate otherwise than they did `since`; END if nothing is new."""
    if not since.is_past_of(database):
        return START
    changes = parsed_between(database, "changes", since.changes, length(database, "changes"))
    if not all(map(_is_of_results, changes)):
        return START
    found = database.run(
        "SELECT time, serial FROM matches WHERE serial > ? UNION ALL "
        "SELECT time, serial FROM matches WHERE serial IN (?)",
        since.results,
        [change["serial"] for change in changes if "serial" in change],
    )
    return min(found, default=END)


def _is_of_results(change: Change) -> bool:
    """A sheet may also bring a time zone, or say that its sides are White and Black."""
    return change["action"] in _OF_RESULTS and {"period_ends", "advantage"}.isdisjoint(change)


def rows_that_count(database: Database) -> int:
    return int(database.run("SELECT coalesce(sum(size), 0) FROM matches WHERE counts")[0][0])


def outline(database: Database, step: int, until: int) -> list[int]:
    """A few of the times that count, in order, with both ends of each pause over `step`."""
    times: list[int] = []
    after, stop = START, (until, 0)
    while first := following(database, after, stop, rows=1):
        reach = min((first[0].time + step, END[1]), stop)
        (last,) = _walk(database, after, reach, 1, "DESC")
        times += first[0].time, last.time
        after = last.position
    return times


def following(database: Database, start: Position, stop: Position, rows: float) -> list[Indexed]:
    """The first matches that count after `start` and before `stop`, until they have `rows` rows."""
    return list(_walk(database, start, stop, rows, "ASC"))


def latest(database: Database, rows: int, start: Position = START) -> list[Indexed]:
    """The last matches that count after `start`, as many as have `rows` rows, in order."""
    return list(_walk(database, start, END, rows, "DESC"))[::-1]


def _walk(
    database: Database, start: Position, stop: Position, rows: float, way: str
) -> Iterator[Indexed]:
    query = (
        "SELECT time, serial, entry, size FROM matches "
        "WHERE counts AND (time, serial) > (?, ?) AND (time, serial) < (?, ?) "
        f"ORDER BY time {way}, serial {way} LIMIT ?"
    )
    step = _FIRST_STEP
    while True:
        found = list(map(Indexed._make, database.run(query, *start, *stop, step)))
        for match in found:
            yield match
            rows -= match.size
            if rows <= 0:
                return
        if len(found) < step:
            return
        start, stop = (found[-1].position, stop) if way == "ASC" else (start, found[-1].position)
        step = min(4 * step, _LONGEST_STEP)
