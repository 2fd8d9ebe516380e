"""Processes that share out a list of tasks. Each takes the first that nobody has claimed."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from placings.cache_folder import cache_folder
from placings.cli.compiling.plan import mark_done, still_to_do, tasks_for
from placings.jobs import cores
from placings.progress import progress

_BLAS = "scipy.linalg.cython_blas"
_running: list["Workers"] = []


def _claimed(folder: Path, tasks: Sequence[str], first: int) -> Iterator[int]:
    for number in range(first, len(tasks)):
        with suppress(FileExistsError):
            (folder / f"{number}.claimed").touch(exist_ok=False)
            yield number


def _do(folder: Path, tasks: Sequence[str], number: int) -> None:
    from placings.cli.compiling.tasks import run

    try:
        run(tasks[number])
        mark_done(tasks[number])
    except Exception as error:  # the command itself will meet it, and word it
        (folder / f"{number}.failed").write_text(f"{tasks[number]}: {error}")
    (folder / f"{number}.ended").touch()


class Workers:
    def __init__(
        self, folder: Path, tasks: Sequence[str], number: int, variables: Mapping[str, str]
    ) -> None:
        self._folder, self._tasks, quiet = folder, tasks, subprocess.DEVNULL
        self._processes = [
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(folder), *tasks],
                stdin=quiet,
                stdout=quiet,
                stderr=quiet,
                env={**os.environ, **variables},
            )
            for _ in range(number)
        ]

    def finish(self, lend_a_hand: bool) -> list[str]:
        """Wait for every task behind a progress bar, and return the failures."""
        folder, tasks, ended = self._folder, self._tasks, 0
        # The longest tasks are left to the workers, which began first.
        own = _claimed(folder, tasks, len(self._processes) if lend_a_hand else len(tasks))
        with progress("Compiling", len(tasks)) as advance:
            while ended < len(tasks):
                if (number := next(own, None)) is not None:
                    _do(folder, tasks, number)
                elif any(process.poll() is None for process in self._processes):
                    time.sleep(0.02)
                elif len(list(folder.glob("*.ended"))) < len(tasks):
                    return ["a process stopped early, perhaps for lack of memory"]
                before, ended = ended, len(list(folder.glob("*.ended")))
                advance(ended - before)
        return [path.read_text() for path in folder.glob("*.failed")]

    def stop(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()


@contextmanager
def working(tasks: Sequence[str], number: int, **variables: str) -> Iterator[Workers]:
    """`number` processes at work on `tasks`, with further environment `variables`."""
    with tempfile.TemporaryDirectory() as folder:
        workers = Workers(Path(folder), tasks, min(number, len(tasks)), variables)
        try:
            yield workers
        finally:
            workers.stop()


@contextmanager
def ahead_of(arguments: list[str]) -> Iterator[None]:
    """Compile what a command will need on the other cores, while it reads its log."""
    tasks = still_to_do(tasks_for(arguments))
    if not tasks or cores() < 2 or os.environ.get("NUMBA_DISABLE_JIT") == "1" or not cache_folder():
        yield
        return
    with working(tasks, cores() - 1) as workers:
        _running.append(workers)
        gc.disable()  # until `catch_up`, as compiling makes millions of objects
        yield


def catch_up() -> None:
    """Help with the tasks of `ahead_of`, until all are done."""
    while _running:
        _running.pop().finish(lend_a_hand=True)
        gc.freeze()
        gc.enable()


def _load_numba_without_blas() -> None:
    """numba imports SciPy's linear algebra only to see if it is there, which no task needs."""
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    with suppress(ImportError):
        import_module("numba.np.arraymath")
    del sys.modules[_BLAS]


if __name__ == "__main__":
    gc.disable()  # compiling makes millions of objects, and this process is soon over
    _load_numba_without_blas()
    shared, listed = Path(sys.argv[1]), sys.argv[2:]
    for claimed in _claimed(shared, listed, 0):
        _do(shared, listed, claimed)
