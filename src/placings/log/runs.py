"""Runs of consecutive items, such as each match's teams or each team's rows."""

import numpy as np

from placings.kernels import Ints


def run_starts(lengths: Ints) -> Ints:
    """Where each run starts, and where the last one stops."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def items_of_runs(lengths: Ints, order: Ints) -> Ints:
    """The numbers of all the items, with the runs taken in `order`."""
    return items_in(run_starts(lengths), order)


def items_in(starts: Ints, runs: Ints) -> Ints:
    """The numbers of the items of some runs, at a cost that does not follow the others."""
    first = starts[runs]
    lengths = starts[runs + 1] - first
    items = np.repeat((first - run_starts(lengths)[:-1]).astype(np.int32), lengths)
    items += np.arange(len(items), dtype=np.int32)
    return items
