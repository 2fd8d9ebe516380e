"""Tell each post how its players moved, and keep that in the table `answers` for a retry."""

from collections.abc import Sequence
from itertools import chain, count
from operator import itemgetter
from typing import Any

import numpy as np

from placings.engine.offsets import people_in
from placings.engine.replay import Trace
from placings.kernels import Floats, Ints, Records
from placings.league.database import Database, insert
from placings.league.database.tables import Entry, checked, with_checksum
from placings.league.running.commit import Accepted, Repeat
from placings.league.running.memory import Memory
from placings.league.running.moves import figures_of, moves, no_trace

_FIGURES = np.dtype(("<f8", 4))  # of one row of an entry. No id is kept, so `forget` finds none
_NO_FIRST_ANSWER = (
    "This match was not first stored by such a post, so these are today's ratings, with no change. "
    "GET /matches/{match} has its changes."
)


def listed_records(memory: Memory, posts: Sequence[Accepted]) -> Records:
    """A copy of their players' records, row by row, with no rating for those not in the list."""
    return _as_listed(memory, memory.rater.players.find(_people(memory, posts)))


def _as_listed(memory: Memory, seats: Ints) -> Records:
    records = memory.rater.records(seats)
    records["rating"][seats < 0] = np.nan
    return records


def answer_new(
    database: Database, memory: Memory, new: Sequence[Accepted], then: Records, traces: list[Trace]
) -> None:
    """`new` have been rated. `then` is what `listed_records` gave before that."""
    seats = memory.rater.players.find(_people(memory, new))
    figures, start, kept = figures_of(seats, then, memory.rater.records(seats), traces), 0, []
    for post in new:
        row_of = dict(zip(post.stored.players, count(start)))
        start += len(post.stored.players)
        as_entered = figures.take(itemgetter(*_players_in(post.entry, memory))(row_of), axis=0)
        _tell(memory, post, post.entry, as_entered)
        kept.append((post.entry["serial"], with_checksum(as_entered.astype("<f8").tobytes())))
    insert(database, "answers", kept)


def answer_repeats(database: Database, memory: Memory, repeats: Sequence[Repeat]) -> None:
    serials = [first["serial"] for _, first in repeats if first]
    query = "SELECT serial, content FROM answers WHERE serial IN (?)"
    kept: dict[int, bytes] = dict(database.run(query, serials))
    for post, first in repeats:
        if first and first["serial"] in kept:
            content = checked(kept[first["serial"]], f"the answer to match {first['match']!r}")
            _tell(memory, post, first, np.frombuffer(content, _FIGURES))
            continue
        seats = memory.rater.players.find(_players_in(post.entry, memory))
        today = _as_listed(memory, seats)
        figures = figures_of(seats, today, memory.rater.records(seats), [no_trace(len(seats))])
        _tell(memory, post, post.entry, figures)
        post.outcome.notes.append(_NO_FIRST_ANSWER)


def _tell(memory: Memory, post: Accepted, entry: Entry, figures: Floats) -> None:
    """Give the outcome the moves of those in the list, as they came. `figures` follow `entry`."""
    players = _players_in(entry, memory)
    asked, people = post.posted.renamed(memory.former_names).players, _people(memory, [post])
    if asked != players or "" in people:  # a retry in another order, or some are in no list
        row_of = {name: row for row, name in enumerate(players)}
        listed = (row_of.keys() & people) - {""}
        players = [name for name in asked if name in listed]
        figures = figures[[row_of[name] for name in players]]
    post.outcome.players = moves(players, figures)


def _players_in(entry: Entry, memory: Memory) -> list[str]:
    """By the ids that they have now. The anonymous have an empty one."""
    written: list[Any] = entry["rows"]["player"]
    if not memory.former_names and None not in written:
        return written
    return [memory.former_names.get(name, name or "") for name in written]


def _people(memory: Memory, posts: Sequence[Accepted]) -> list[str]:
    columns = memory.model.offset_columns
    return list(chain.from_iterable(people_in(post.stored, columns) for post in posts))
