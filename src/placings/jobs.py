"""Run independent jobs on threads or on a Dask cluster, through one executor interface."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from placings.errors import PlacingsError, import_extra
from placings.progress import progress

Job = TypeVar("Job")
Result = TypeVar("Result")


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(threads: int | None = None, cluster: str | None = None) -> Iterator[Executor]:
    """Threads (one a core by default), or the Dask scheduler at the address `cluster`."""
    if threads is not None and threads < 1:
        raise PlacingsError(f"threads is {threads}. Give 1 or more.")
    if cluster is None:
        pool = ThreadPoolExecutor(threads or cores())
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
        return
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(cluster, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PlacingsError(
            f"No Dask scheduler answers at {cluster}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
    with client:
        yield client.get_executor(pure=False)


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
    futures = [executor.submit(function, job) for job in jobs]
    try:
        with progress(label, len(futures)) as advance:
            results = []
            for future in futures:
                results.append(future.result())
                advance(1)
            return results
    finally:
        for future in futures:
            future.cancel()
