"""Ratings that are added to a player's own: theirs in one context, a group's, a level of bots'."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from placings.engine.columns import required
from placings.kernels import Ints, Records, record
from placings.log import MatchLog
from placings.log.cells import label
from placings.log.encoded import Encoded, Mask
from placings.log.match import Match

# `seats` and `teams` count its holders during a match. `day` is NaN until a match touches it.
OFFSET = record([], ("offset", "variance", "day", "matches", "seats", "teams"))
# Added to both counts behind a habit, so that it starts at 1 and a first match does not decide it.
HABIT_MATCHES = 2.0
KEYS = dict.fromkeys(("column", "player", "value"), pl.String)
Key = tuple[str, str, str]  # as `KEYS`; the player is empty for an offset that is shared
_HUMAN = ("0", "false", "no", "n", "none", "human")  # what a column of bots' levels says of people


class OffsetColumn(NamedTuple):
    """A column of the log, each of whose values has offsets."""

    name: str
    kind: Literal["context", "group", "bots"]  # only in a context has each player their own
    spread: float  # of the offsets, before any match
    days: float  # in which an offset fades to 1/e
    habit: float = 0  # times the log of the share of a player's matches that were in a context

    def labels(self, values: Iterable[object]) -> list[str | None]:
        """Values of this column as text, with None where one means no offset."""
        texts = [label(value, self.name) for value in values]
        if self.kind == "bots":
            return [None if text and text.lower() in _HUMAN else text for text in texts]
        return texts

    def key(self, player: str, value: str | None) -> Key | None:
        """The offset that a player with this label has, if any."""
        if value is None:
            return None
        if self.kind != "context":
            return self.name, "", value
        return (self.name, player, value) if player else None


class Offsets(NamedTuple):
    """One entry for each offset that a match has touched."""

    keys: pl.DataFrame
    records: Records

    @classmethod
    def blank(cls) -> "Offsets":
        return cls(pl.DataFrame(schema=KEYS), unseen(0))

    def taken(self, keys: pl.DataFrame) -> "Offsets":
        """A copy of the entries of `keys`, with unseen ones for those that are not here."""
        entries, records = entries_of(keys, self.keys), unseen(keys.height)
        records[entries >= 0] = self.records[entries[entries >= 0]]
        return Offsets(keys, records)


def unseen(number: int) -> Records:
    """Offsets that no match has touched."""
    records = np.zeros(number, OFFSET)
    records["day"] = math.nan
    return records


def entries_of(wanted: pl.DataFrame, known: pl.DataFrame) -> Ints:
    """For each of the keys `wanted`, its row among those `known`, or −1."""
    if known.is_empty():
        return np.full(wanted.height, -1)
    found = wanted.join(known.with_row_index(), on=list(KEYS), how="left", maintain_order="left")
    return found["index"].cast(pl.Int64).fill_null(-1).to_numpy(writable=True)


def labels_of(log: MatchLog, column: OffsetColumn) -> Encoded:
    """Each row's value as a label."""
    values = Encoded.of(required(log, column.name))
    return values.as_values(pl.Series(column.labels(values.values), dtype=pl.String)).distinct()


# Calibration replays one log many times, so its keys are kept for as long as it is.
_keys: WeakKeyDictionary[MatchLog, dict[tuple[str, str], tuple[pl.DataFrame, Ints]]]
_keys = WeakKeyDictionary()


def keys_of(log: MatchLog, column: OffsetColumn) -> tuple[pl.DataFrame, Ints]:
    """The distinct keys of a column, which hold a null where there is no offset; and each row's."""
    known = _keys.setdefault(log, {})
    if (column.name, column.kind) not in known:
        labels = labels_of(log, column)
        value, of_row = labels.values, labels.codes
        player = pl.repeat("", len(value), eager=True)
        if column.kind == "context":
            # One number stands for each pair of a player and a value.
            pairs = Encoded.of(pl.Series(log.player.astype(np.int64) * len(value) + of_row))
            player = log.players["player"].gather(pairs.values // len(value))
            value, of_row = value.gather(pairs.values % len(value)), pairs.codes
        keys = pl.DataFrame({"column": column.name, "player": player, "value": value}, KEYS)
        known[column.name, column.kind] = keys, of_row
    return known[column.name, column.kind]


def people_in(match: Match, columns: Sequence[OffsetColumn]) -> Sequence[str]:
    """A match's players, without the names of bots."""
    for column in columns:
        if column.kind == "bots" and (values := match.column(column.name)):
            levels = zip(match.players, column.labels(values), strict=True)
            return ["" if level else name for name, level in levels]
    return match.players


def bot_rows(log: MatchLog, columns: Sequence[OffsetColumn]) -> Mask:
    """For each row of the log, whether it is a bot's."""
    levels = next((column for column in columns if column.kind == "bots"), None)
    return np.zeros(len(log.player), bool) if levels is None else ~labels_of(log, levels).empty()


def with_bots_anonymous(log: MatchLog, columns: Sequence[OffsetColumn]) -> MatchLog:
    """`log` without the names of bots, who are in no list."""
    if not len(log) or all(column.kind != "bots" for column in columns):
        return log
    is_bot = bot_rows(log, columns)
    bots = int(is_bot.sum())
    people, person_of_row = np.unique(log.player[~is_bot], return_inverse=True)
    player = np.empty(len(is_bot), np.int32)
    player[~is_bot] = person_of_row
    player[is_bot] = len(people) + np.arange(bots)
    players = pl.concat([log.players[people], log.players.clear(bots)])
    return replace(log, players=players.rechunk(), player=player)
