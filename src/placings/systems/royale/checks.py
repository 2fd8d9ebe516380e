"""Refuse columns that cannot serve as a setting names them, and point to mistyped statistics."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from placings.engine.columns import numbers, whose
from placings.engine.offsets import OffsetColumn, labels_of
from placings.errors import PlacingsError, count, note
from placings.kernels import Floats
from placings.log import MatchLog
from placings.log.encoded import Encoded
from placings.log.match_log import column_of
from placings.log.statistics import STATISTICS
from placings.systems.royale.statistics import WILD

# All of these are judgements. They decide what is refused or noted, and never a rating.
_FEWEST_MATCHES = 20  # in a shorter log every context may well be new
_MOSTLY_NEW = 0.8  # a column with a new value in four of five matches is an id, and not a context
_FEWEST_VALUES = 20  # fewer do not show what is usual for a statistic
_SAMPLE_ROWS = 200_000  # this many show it well, and are quick to sort
_TRIMMED_ONE_IN = 200  # the usual range leaves out 0.5% at each end, where any typos are


def check_columns(system: Any, columns: Sequence[OffsetColumn], log: MatchLog) -> None:
    """Check the contexts, groups and time played that `system` names."""
    for column in columns:
        labels = labels_of(log, column)
        if column.kind == "context" and len(log) >= _FEWEST_MATCHES:
            _check_contexts_recur(column.name, labels, log)
        if column.kind != "bots" and not labels.values.count():
            note(f"{column.kind}={column.name}: the column is empty, so it changes nothing.")
    if system.played:
        negative = np.flatnonzero(numbers(log, system.played) < 0)
        if len(negative):
            raise PlacingsError(
                f"{system.played} is below 0 for {whose(log, int(negative[0]))}. "
                "Give minutes or a share of the match, or leave it empty."
            )


def _check_contexts_recur(name: str, labels: Encoded, log: MatchLog) -> None:
    """Refuse a column of contexts of which nearly none is in two matches."""
    values = labels.values.count()
    if values <= _MOSTLY_NEW * len(log):
        return
    # A match may have several values, so count its uses. One number stands for a match and a value.
    known = ~labels.empty()
    uses = np.unique(log.match_of_row()[known] * np.int64(len(known)) + labels.codes[known])
    if values > _MOSTLY_NEW * len(uses):
        raise PlacingsError(
            f"context={name}: it has {values:,} values in "
            f"{count(len(log), 'match')}, so nearly none is played twice. Name a column "
            "with a few values that recur, such as a mode, a map or a surface."
        )


def note_typos(key: str, statistics: Sequence[str], log: MatchLog) -> None:
    """Name a value that lies far beyond all the others, as a slip of the finger does."""
    for name in statistics:
        if name in STATISTICS and column_of(log, name) is None:
            continue
        values = numbers(log, name)
        usual = _usual_range(values)
        if usual is None:
            continue
        low, high = usual
        reach = WILD / 2 * (high - low)  # half the range stands in for a typical lead
        wild = np.flatnonzero((values > high + reach) | (values < low - reach))
        if len(wild) and reach:
            others = ""
            if len(wild) > 1:
                others = f", and in {count(len(wild) - 1, 'more row')} it is as far out"
            note(
                f"{name} is {values[wild[0]]:g} for {whose(log, int(wild[0]))}, where nearly all "
                f"lie from {low:g} to {high:g}{others}. {key} caps it. If it is a typo, correct it."
            )


def _usual_range(values: Floats) -> tuple[float, float] | None:
    """The range in which nearly all the values lie, or None if too few are known."""
    stride = len(values) // _SAMPLE_ROWS + 1
    sample = values[::stride]
    sample = np.sort(sample[~np.isnan(sample)])
    if len(sample) < _FEWEST_VALUES:
        return None
    trimmed = 1 + len(sample) // _TRIMMED_ONE_IN
    return sample[trimmed], sample[-1 - trimmed]
