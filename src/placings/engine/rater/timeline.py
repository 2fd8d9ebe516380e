"""Put a late match in its place, by undoing the later ones and rating them again."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from placings.engine.model import Model
from placings.engine.rater.rated_rows import RatedRows
from placings.engine.rater.rater import Checkpoint, Rater
from placings.engine.rater.seating import joined
from placings.engine.replay import Batch, Trace
from placings.engine.state import State
from placings.log.match import Match
from placings.log.moments import DAY, microseconds

Position = tuple[int, int]  # in the order of play: microseconds since 1970, and a serial number
# Rows that are undone and redone as one. A block costs one call of the walk, which takes about as
# long as rating some hundreds of rows, and one that a late match falls into is laid out anew.
BLOCK = 4096
_POSITION = attrgetter("position")


class _Seated(NamedTuple):
    """One match."""

    position: Position
    batch: Batch


class _Block(NamedTuple):
    """Matches that were rated together; or none, but the soft resets after the last match."""

    end: Position
    matches: list[_Seated]
    batch: Batch | None
    checkpoint: Checkpoint


class Timeline:
    """Keeps a rater at exactly the ratings of a log whose matches come in any order."""

    def __init__(self, rater: Rater, start: Position, period_ends: Iterable[Position] = ()) -> None:
        """`rater` has had the matches up to `start`, which cannot be undone.

        Each of its earlier settings holds up to one of `period_ends`.
        """
        self.start = start
        self.rows = 0  # of the matches that can be undone
        self.rated = RatedRows()  # what those did to their players
        self._rater, self._period_ends = rater, list(period_ends)
        self._blocks: list[_Block] = []
        rater.now["timed"] = True
        self._catch_up()

    def insert(self, matches: Sequence[tuple[Position, Match]]) -> list[Trace]:
        """Rate matches, which are in order and after `start`. Returns the trace of each."""
        new = [
            _Seated(position, self._rater.seat(match, position[0] / DAY))
            for position, match in matches
        ]
        self.rows += sum(len(match.players) for _, match in matches)
        return self._redo(self._undo_after(new[0].position), new)

    def change_settings(self, model: Model) -> None:
        """Rate by `model` whatever comes after the present `end`."""
        self._period_ends.append(self.end)
        self._rater.change_settings(model, self.end[0])

    def state_before(self, lag: int) -> tuple[Position, int, State]:
        """The state after a match that is `lag` microseconds or more before the end.

        Returns that match's position, how many rows follow it, and the state.
        """
        undone = self._undo_after((self.end[0] - lag, 0))
        while self._blocks and not self._blocks[-1].matches:
            undone.insert(0, self._undo())
        position, state = self.end, self._rater.state()
        self._redo(undone, [])
        return position, sum(map(_rows, undone)), state

    def forget(self, rows: int) -> None:
        """Keep about this many rows that can be undone."""
        dropped = 0
        for number, block in enumerate(self._blocks, 1):
            if self.rows <= rows:
                break
            if block.matches:
                self.rows -= _rows(block)
                self.start, dropped = block.end, number
        del self._blocks[:dropped]
        self.rated.keep_last(self.rows)

    @property
    def end(self) -> Position:
        """That of the last match, or of a later soft reset."""
        return self._blocks[-1].end if self._blocks else self.start

    def _undo_after(self, position: Position) -> list[_Block]:
        """Undo each block that ends after `position`. Returns them in the order of play."""
        undone = []
        while self._blocks and self._blocks[-1].end > position:
            undone.append(self._undo())
        return undone[::-1]

    def _undo(self) -> _Block:
        block = self._blocks.pop()
        self._rater.go_back(block.checkpoint)
        self.rated.drop_last(_rows(block))
        return block

    def _redo(self, undone: list[_Block], new: Sequence[_Seated]) -> list[Trace]:
        """Rate the undone matches again, with the `new` among them. Returns the new's traces."""
        wanted, traces = {match.position for match in new}, []
        for matches, known_batch in _regrouped(undone, new):
            batch = known_batch or joined([match.batch for match in matches])
            ends = [bisect(matches, end, key=_POSITION) for end in self._period_ends]
            batch = batch._replace(period_ends=ends)
            self._blocks.append(
                _Block(matches[-1].position, matches, batch, self._rater.checkpoint(batch))
            )
            trace = Trace.blank(0, len(batch.columns.seat), len(batch.columns.seat))
            self._rater.apply(batch, trace)
            self.rated.add(batch, [match.position[1] for match in matches], trace)
            if known_batch:  # which has no new match
                continue
            for number, match in enumerate(matches):
                if match.position in wanted:
                    traces.append(trace.of_rows(batch.rows_of(number, number + 1)))
        self._catch_up()
        return traces

    def _catch_up(self) -> None:
        if due := self._rater.due:
            end = microseconds(due[-1].time), -1  # before any match of that very time
            self._blocks.append(_Block(end, [], None, self._rater.checkpoint()))
            self._rater.catch_up()


def _rows(block: _Block) -> int:
    return len(block.batch.columns.seat) if block.batch else 0


def _regrouped(
    blocks: Iterable[_Block], new: Sequence[_Seated]
) -> Iterator[tuple[list[_Seated], Batch | None]]:
    """All the matches in order, in groups; each with its batch, if that can stay as it was.

    Small blocks are joined, so that the next late match finds fewer to undo.
    """
    loose: list[_Seated] = []
    for block in blocks:
        among = bisect(new, block.end, key=_POSITION)
        if among or _rows(block) < BLOCK / 2:
            loose += (
                sorted([*block.matches, *new[:among]], key=_POSITION) if among else block.matches
            )
            new = new[among:]
        else:
            yield from ((group, None) for group in _cut_into_blocks(loose))
            yield block.matches, block.batch
            loose = []
    yield from ((group, None) for group in _cut_into_blocks([*loose, *new]))


def _cut_into_blocks(matches: Iterable[_Seated]) -> Iterator[list[_Seated]]:
    group: list[_Seated] = []
    rows = 0
    for match in matches:
        _, players = match.batch.largest
        if group and rows + players > BLOCK:
            yield group
            group, rows = [], 0
        group.append(match)
        rows += players
    if group:
        yield group
