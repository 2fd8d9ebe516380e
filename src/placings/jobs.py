"""Run independent jobs on threads or on a Dask cluster, through one executor interface."""

import logging
import operator
import os
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, TypeVar

from placings.errors import PlacingsError, import_extra, note
from placings.progress import progress

Job = TypeVar("Job")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_MAX_THREADS = 1024
_QUEUED = 1024  # jobs handed over at a time: enough for a large cluster, and quick to cancel
_checkpoint: ContextVar[Callable[[], None]] = ContextVar("checkpoint", default=lambda: None)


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
    jobs = list(jobs)
    unsent = (executor.submit(function, job) for job in jobs)
    queued: deque[Future[Result]] = deque()
    results = []
    try:
        with progress(label, len(jobs)) as advance:
            for _ in jobs:
                _checkpoint.get()()
                queued.extend(islice(unsent, _QUEUED - len(queued)))
                results.append(queued.popleft().result())
                advance(1)
        return results
    finally:
        for future in queued:
            future.cancel()


@contextmanager
def checking(checkpoint: Callable[[], None]) -> Iterator[None]:
    """Call `checkpoint` between the jobs that this thread waits for. It stops them by raising."""
    token = _checkpoint.set(checkpoint)
    try:
        yield
    finally:
        _checkpoint.reset(token)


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
    try:
        _check_workers(client, address)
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
    """Dask's executor, but a function, which may hold a whole log, is sent only once."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._function = self._sent = None

    def submit(self, function: Any, /, *arguments: Any, **named: Any) -> "Future[Any]":
        if function is not self._function:
            # As a task, not as scattered data: the scheduler can then replace a worker's lost copy.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                packed = import_extra("cloudpickle", "cluster").dumps(function)
                self._sent = self._client.submit(pickle.loads, packed, pure=False)
            self._function = function
        future: Future[Any] = self._executor.submit(operator.call, self._sent, *arguments, **named)
        return future
