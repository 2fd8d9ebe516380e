"""Run independent jobs on threads or on a Dask cluster, through one executor interface.

One worker a machine is enough, since kernels release the GIL and its threads fill all cores.
Workers need no shared disk, as a log is sent to them. Each compiles the kernels on its first job.
If one dies, Dask runs its jobs again on another, with the same result.
"""

import logging
import os
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice, pairwise
from typing import Any, TypeVar

from placings.errors import PlacingsError, import_extra, note
from placings.progress import progress

Job = TypeVar("Job")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_MAX_THREADS = 1024
_MAX_BUNDLE = 50
_checkpoints: ContextVar[tuple[Callable[[], None], ...]] = ContextVar("checkpoints", default=())


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(threads: int | None = None, cluster: str | None = None) -> Iterator[Executor]:
    """Threads (one a core by default), or the Dask scheduler at the address `cluster`."""
    if threads is not None and not 1 <= threads <= _MAX_THREADS:
        raise PlacingsError(f"threads is {threads}. Give from 1 to {_MAX_THREADS:,}.")
    if cluster is not None:
        with _connected(cluster) as client:
            yield _Cluster(client)
        return
    pool = ThreadPoolExecutor(threads or cores())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


class Threads:
    """This thread and some more, for the many short steps of one job. None is cancelled."""

    def __init__(self, number: int) -> None:
        self.number = number
        self._others = ThreadPoolExecutor(max(number - 1, 1))  # which starts none until it is used

    def __enter__(self) -> "Threads":
        return self

    def __exit__(self, *_: object) -> None:
        self._others.shutdown()

    def each(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """`function` of each job, in the jobs' order."""
        if self.number == 1:
            return [function(job) for job in jobs]
        others = [self._others.submit(function, job) for job in jobs[1:]]
        return [function(jobs[0]), *(other.result() for other in others)]

    def shares(self, count: int) -> list[range]:
        """`range(count)`, cut into a part for each thread."""
        cuts = [count * part // self.number for part in range(self.number + 1)]
        return [range(first, stop) for first, stop in pairwise(cuts)]


def run_jobs(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    label: str,
    executor: Executor | None = None,
) -> list[Result]:
    """`function` of each job, in the jobs' order. Keep jobs short: Ctrl-C waits for one."""
    if executor is None:
        with workers() as threads:
            return run_jobs(function, jobs, label, threads)
    jobs, size, slots = list(jobs), 1, _MAX_THREADS
    if isinstance(executor, _Cluster):
        # A task costs Dask about as much as a short job, so jobs travel in bundles.
        function, slots = executor.share(function), executor.slots()
        size = min(max(1, len(jobs) // slots), _MAX_BUNDLE)
    starts = range(0, len(jobs), size)
    unsent = (executor.submit(_each, function, jobs[at : at + size]) for at in starts)
    queued: deque[Future[list[Result]]] = deque()
    results: list[Result] = []
    try:
        with progress(label, len(jobs)) as advance:
            for _ in starts:
                queued.extend(islice(unsent, slots - len(queued)))
                results += (bundle := _result(queued.popleft()))
                advance(len(bundle))
        return results
    finally:
        for future in queued:
            future.cancel()


def _each(function: Callable[[Job], Result], jobs: list[Job]) -> list[Result]:
    return [function(job) for job in jobs]


def _result(future: Future[Result]) -> Result:
    while True:
        for checkpoint in _checkpoints.get():
            checkpoint()
        if wait([future], timeout=0.25).done:
            return future.result()


@contextmanager
def checking(checkpoint: Callable[[], None]) -> Iterator[None]:
    """Call `checkpoint` often while this thread waits for jobs. It stops them by raising."""
    token = _checkpoints.set((*_checkpoints.get(), checkpoint))
    try:
        yield
    finally:
        _checkpoints.reset(token)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """A Dask client, with the ways in which a cluster fails put into words."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PlacingsError(
            f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error

    def still_connected() -> None:
        # A result that is on its way when the scheduler dies is never settled by Dask.
        if client.status != "running":
            raise CancelledError

    try:
        _check_workers(client, address)
        with checking(still_connected):
            yield client
    except distributed.KilledWorker as error:
        raise PlacingsError(
            f"One job stopped several workers of {address} in turn. See their logs: they may "
            "need more memory."
        ) from error
    except (CancelledError, distributed.comm.CommClosedError) as error:
        raise PlacingsError(
            f"The scheduler at {address} stopped before the work was done. Start it and run again."
        ) from error
    finally:
        # Leaving a scheduler that has gone logs a long traceback, which says nothing more.
        with distributed.utils.silence_logging_cmgr(logging.CRITICAL):
            client.close()


def _check_workers(client: Any, address: str) -> None:
    from importlib.metadata import version

    ours, theirs = version("placings"), client.run(version, "placings", on_error="return")
    if not theirs:
        note(f"The scheduler has no workers yet. Waiting for one: `dask worker {address}`.")
    for worker, found in theirs.items():
        if found != ours:
            has = f"placings {found}" if isinstance(found, str) else "no placings"
            raise PlacingsError(f"The worker {worker} has {has}. Install placings {ours} there.")


class _Cluster(Executor):
    """Dask's executor, and what `run_jobs` needs to use it thriftily."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._function: object = None

    def submit(self, function: Any, /, *arguments: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(function, *arguments, **named)
        return future

    def slots(self) -> int:
        """How many tasks to hand over at a time: enough to keep all busy, and quick to cancel."""
        return 8 * max(2, int(sum(self._client.nthreads().values())))

    def share(self, function: object) -> Any:
        """A stand-in for `function`, which may hold a whole log, so that it is sent only once."""
        if function is not self._function:
            packed = import_extra("cloudpickle", "cluster").dumps(function)
            # As a task, not as scattered data: the scheduler can then replace a worker's lost copy.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._sent = self._client.submit(pickle.loads, packed, pure=False)
            self._function = function
        return self._sent
