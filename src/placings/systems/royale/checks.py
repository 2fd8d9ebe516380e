"""Refuse columns that cannot serve as a setting names them, and point to mistyped statistics."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from placings.engine.columns import numbers, whose
from placings.engine.offsets import OffsetColumn, labels_of
from placings.errors import PlacingsError, count, note
from placings.log import MatchLog
from placings.log.match_log import column_of
from placings.log.statistics import STATISTICS
from placings.systems.royale.evidence import WILD

_FEW = 20  # matches, in which every context may well be new
_SAMPLE = 200_000  # rows that show what is usual


def check_columns(system: Any, columns: Sequence[OffsetColumn], log: MatchLog) -> None:
    for column in columns:
        labels = labels_of(log, column)
        if column.kind == "context" and len(log) >= _FEW and labels.values.count() > 0.8 * len(log):
            known = ~labels.empty()
            uses = np.unique(log.match_of_row()[known] * np.int64(len(known)) + labels.codes[known])
            if labels.values.count() > 0.8 * len(uses):
                raise PlacingsError(
                    f"context={column.name}: it has {labels.values.count():,} values in "
                    f"{count(len(log), 'match')}, so nearly none is played twice. Name a column "
                    "with a few values that recur, such as a mode, a map or a surface."
                )
        changes = np.count_nonzero(np.diff(labels.codes[log.row_start[log.team_start[:-1]]]))
        unset = column.kind == "context" and system.context_habit is None
        if unset and len(log) >= _FEW and 0 < changes < len(labels.values):
            note(
                f"context={column.name}: its values follow one another and never come back, so "
                "what is learned of habit may not hold for the next. Add context_habit=0."
            )
        if column.kind != "bots" and not labels.values.count():
            note(f"{column.kind}={column.name}: the column is empty, so it changes nothing.")
    if system.played and len(negative := np.flatnonzero(numbers(log, system.played) < 0)):
        raise PlacingsError(
            f"{system.played} is below 0 for {whose(log, int(negative[0]))}. "
            "Give minutes or a share of the match, or leave it empty."
        )


def note_typos(key: str, statistics: Sequence[str], log: MatchLog) -> None:
    """Name a value that lies far beyond all the others, as a slip of the finger does."""
    for name in statistics:
        if name in STATISTICS and column_of(log, name) is None:
            continue
        values = numbers(log, name)
        sample = values[:: len(values) // _SAMPLE + 1]
        if len(sample := np.sort(sample[~np.isnan(sample)])) < _FEW:
            continue
        few = 1 + len(sample) // 200
        low, high = sample[few], sample[-1 - few]
        reach = WILD / 2 * (high - low)
        wild = np.flatnonzero((values > high + reach) | (values < low - reach))
        if len(wild) and reach:
            others = f", and in {count(len(wild) - 1, 'more row')} it is as far out" * (
                len(wild) > 1
            )
            note(
                f"{name} is {values[wild[0]]:g} for {whose(log, int(wild[0]))}, where nearly all "
                f"lie from {low:g} to {high:g}{others}. {key} caps it. If it is a typo, correct it."
            )
