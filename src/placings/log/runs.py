"""Runs of consecutive items, such as each match's teams, and how to work through millions."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from placings.jobs import cores, run_jobs
from placings.kernels import Ints

Array = TypeVar("Array", bound=NDArray[Any])

# The items that are worked on at a time. Their temporary arrays stay in the processor's cache,
# while those of a whole column are new memory, which the system must first clear.
STEP = 1 << 15
# A core is given at least this many steps. A judgement: fewer take less time than a thread's start.
_STEPS_A_CORE = 64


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


def take(values: Array, indices: Ints) -> Array:
    """`values[indices]`, for indices from 0. NumPy alone would first widen all of them."""
    if len(indices) <= STEP:
        return values.take(indices)  # type: ignore[return-value]
    taken = np.empty_like(values, shape=len(indices))

    def take_step(ends: Ints) -> None:
        step = slice(ends[0], ends[-1])
        values.take(indices[step], out=taken[step], mode="wrap")  # which writes with no buffer

    in_steps(take_step, np.append(np.arange(0, len(indices), STEP), len(indices)))
    return taken


def all_are_pairs(starts: Ints) -> bool:
    """Whether every run has two items."""
    return bool(starts[-1] == 2 * (len(starts) - 1) and (starts[1:] - starts[:-1] == 2).all())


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
