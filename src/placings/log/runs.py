"""Runs of consecutive items, such as each match's teams, and how to work through millions."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from placings.jobs import cores, run_jobs
from placings.kernels import Ints, kernel, read_only

# The items that are worked on at a time. Their temporary arrays stay in the processor's cache,
# while those of a whole column are new memory, which the system must first clear.
STEP = 1 << 15
# A core is given at least this many steps. A judgement: fewer take less time than a thread's start.
_STEPS_A_CORE = 64
WORTH_COMPILING = 1 << 19  # items. A judgement: NumPy takes fewer in about a millisecond


def steps(items: int) -> list[slice]:
    return [slice(start, start + STEP) for start in range(0, items, STEP)]


def on_all_cores(work: Callable[[Ints], None], starts: Ints) -> None:
    """Share out the runs. `work` gets the starts of some, and where the last of them stops."""
    items = int(starts[-1])
    shares = min(items // (_STEPS_A_CORE * STEP), cores())
    if shares > 1:
        run_jobs(work, _cut(starts, -(-items // shares)), "Sorting")
    else:
        work(starts)


def in_steps(work: Callable[[Ints], None], starts: Ints) -> None:
    """As `on_all_cores`, with about `STEP` items in each call."""

    def work_through(share: Ints) -> None:
        for step in _cut(share, STEP):
            work(step)

    on_all_cores(work_through, starts)


def _cut(starts: Ints, items: int) -> list[Ints]:
    """Cut between runs, so that all the runs of a piece start within `items` of each other."""
    if starts[-1] - starts[0] <= items:
        return [starts]
    cuts = np.searchsorted(starts, np.arange(starts[0], starts[-1], items))
    cuts = np.unique(np.append(cuts, len(starts) - 1))
    return [starts[first : last + 1] for first, last in pairwise(cuts)]


def take(values: NDArray[Any], indices: NDArray[Any]) -> NDArray[Any]:
    """`values[indices]`. The kernel is over twice as fast as NumPy, but must be compiled."""
    if len(indices) < WORTH_COMPILING:
        return values.take(indices)
    taken = np.empty_like(values, shape=len(indices))
    bits = np.dtype(f"u{values.itemsize}")  # so that types of one size share a kernel
    source, indices = read_only(values.view(bits), bits), read_only(indices, indices.dtype)

    def take_share(ends: Ints) -> None:
        share = slice(ends[0], ends[-1])
        _take(source, indices[share], taken[share].view(bits))

    on_all_cores(take_share, np.append(np.arange(0, len(indices), STEP), len(indices)))
    return taken


@kernel(allocates=False)
def _take(values: Ints, indices: Ints, taken: Ints) -> None:
    for item in range(len(indices)):
        taken[item] = values[indices[item]]


def all_are_pairs(starts: Ints) -> bool:
    """Whether every run has two items."""
    if starts[-1] != 2 * (len(starts) - 1):
        return False
    return all((starts[1:][step] - starts[:-1][step] == 2).all() for step in steps(len(starts)))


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
