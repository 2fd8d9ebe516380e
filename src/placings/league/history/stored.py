"""The table `history`: the moves of a league's matches, a stretch of them at a time.

A stretch is split into buckets by the players' keys. So one player's moves are read without most of
the others, and yet a match does not cost a write to a hundred places, as an index of players would.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from placings.addresses import Address
from placings.engine.replay import Trace
from placings.kernels import Records
from placings.league import index
from placings.league.database import Database, Stamp, insert, transaction
from placings.league.database.tables import checked, with_checksum
from placings.league.history.moves import MOVE, keys_of
from placings.league.index import END, START, Indexed, Position
from placings.league.ledger import Ledger
from placings.league.states import States, details_rated_by
from placings.log import MatchLog

# Both are judgements.
_BUCKETS = 256  # so that one of a usual stretch has 16 kB
_STRETCHES_A_STEP = 16  # that are read at a time


def covered(database: Database) -> Position:
    """Up to where the table holds the moves as they are today."""
    ledger = Ledger.head(database)
    assert ledger.engine
    if details_rated_by(ledger.engine):
        ledger = Ledger.read(database, [])
    assert ledger.engine
    states = States(database, ledger, ledger.engine)
    for end, stamp in _backwards(database, "stamp", 0, END):
        if stamp == states.stamp(end).encode():  # and so are those of all before it
            return end
    return START


def of_player(database: Database, key: int, until: Position) -> Iterator[Records]:
    """A player's moves, stretch by stretch, from the one that ends at `until` to the first."""
    for _, content in _backwards(database, "content", key % _BUCKETS, until):
        moves = _decoded(content)
        yield moves[moves["key"] == key]


def of_match(database: Database, position: Position, keys: NDArray[np.uint64]) -> Records:
    """The moves in the match at `position`, whose players have these keys."""
    (end,) = database.run(
        "SELECT time, serial FROM history WHERE bucket = 0 AND (time, serial) >= (?, ?) "
        "ORDER BY time, serial LIMIT 1",
        *position,
    )
    found = database.run(
        "SELECT content FROM history WHERE time = ? AND serial = ? AND bucket IN (?)",
        *end,
        np.unique(keys % _BUCKETS).tolist(),
    )
    moves = np.concatenate([np.empty(0, MOVE), *(_decoded(content) for (content,) in found)])
    return moves[moves["serial"] == position[1]]


def extend(path: Address, until: Position, go_on: Callable[[], None]) -> None:
    """Replay what the table lacks up to `until`. It stops early if the league changes there.

    Each stretch has transactions of its own, so posts go on, and no work is lost by a stop.
    `go_on` is called before each, and may raise.
    """
    with transaction(path) as database:
        stamp, ledger, done = Stamp.of(database), Ledger.read(database, []), covered(database)
        if done >= until or (engine := ledger.engine) is None:
            return
        states = States(database, ledger, engine)
        mark = states.last(before=_just_after(done))
        # Up to the last saved state if that is later, since the next replay can start from it.
        stop = _just_after(max(until, states.last_position()))
    while True:
        go_on()
        stretch = _Stretch(after=done)
        with transaction(path) as database:
            if index.first_changed(database, stamp) < stop:
                return
            stamp, states = Stamp.of(database), States(database, ledger, engine)
            if (later := states.next_mark(mark, stop, stretch.watch)) is None:
                return
        if (mark := later).position <= done:
            continue
        rows = stretch.rows(mark.position, states.stamp(mark.position))
        with transaction(path, write=True) as database:
            if index.first_changed(database, stamp) < stop or covered(database) != done:
                return
            database.run("DELETE FROM history WHERE (time, serial) > (?, ?)", *done)
            insert(database, "history", rows)
        done = mark.position


class _Stretch:
    """Collects the moves of a replay's matches after a position."""

    def __init__(self, after: Position) -> None:
        self._after, self._moves = after, np.empty(0, MOVE)

    def watch(self, matches: Sequence[Indexed], log: MatchLog, trace: Trace) -> None:
        if matches[-1].position <= self._after:
            return
        ids, match = log.players["player"], log.match_of_row()
        moves = np.empty(len(log.player), MOVE)
        moves["key"] = keys_of(ids.fill_null(""))[log.player]
        moves["serial"] = np.array([each.serial for each in matches])[match]
        moves["change"] = trace.changes()
        moves["rating"], moves["variance"] = trace.after["rating"], trace.after["variance"]
        is_new = np.array([each.position > self._after for each in matches])[match]
        self._moves = moves[is_new & ids.is_not_null().to_numpy()[log.player]]

    def rows(self, end: Position, stamp: str) -> list[tuple[int, int, int, str, bytes]]:
        """Bucket 0 is there even if it is empty, and so marks the stretch."""
        bucket = (self._moves["key"] % _BUCKETS).astype(np.uint16)
        in_order = self._moves[np.argsort(bucket, kind="stable")]
        parts = np.split(in_order, np.bincount(bucket, minlength=_BUCKETS).cumsum()[:-1])
        return [
            (*end, number, stamp, with_checksum(part.tobytes()))
            for number, part in enumerate(parts)
            if len(part) or number == 0
        ]


def _backwards(
    database: Database, column: str, bucket: int, until: Position
) -> Iterator[tuple[Position, bytes]]:
    """Each stretch's end, and a column of its row for `bucket`."""
    query = (
        f"SELECT time, serial, {column} FROM history WHERE bucket = ? AND (time, serial) < (?, ?) "
        "ORDER BY time DESC, serial DESC LIMIT ?"
    )
    before = _just_after(until)
    while found := database.run(query, bucket, *before, _STRETCHES_A_STEP):
        for time, serial, value in found:
            yield (time, serial), value
        before = found[-1][:2]


def _decoded(content: bytes) -> Records:
    return np.frombuffer(checked(content, "its history"), MOVE)


def _just_after(position: Position) -> Position:
    return position[0], position[1] + 1
