"""Processes that share out a list of tasks. Each takes the first that nobody has claimed."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from placings.cache_folder import cache_folder
from placings.cli.compiling.plan import later_tasks_for, mark_done, still_to_do, tasks_for
from placings.jobs import cores
from placings.progress import progress

_BLAS = "scipy.linalg.cython_blas"
_POLL = 0.01  # seconds between looks at what the other processes have done
_PATIENCE = 30.0  # seconds, after which a process that is waited for is taken to have died
_running: list["Workers"] = []


def _claimed(folder: Path, numbers: Iterable[int]) -> Iterator[int]:
    for number in numbers:
        with suppress(FileExistsError):
            (folder / f"{number}.claimed").touch(exist_ok=False)
            yield number


def _ended(folder: Path, numbers: Iterable[int]) -> int:
    return sum((folder / f"{number}.ended").exists() for number in numbers)


def _load_numba_without_blas() -> None:
    """numba takes 0.2 s to import SciPy's BLAS, only to see if it is there. No kernel uses it."""
    if _BLAS in sys.modules:
        return
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    with suppress(ImportError):
        import_module("numba.np.arraymath")
    del sys.modules[_BLAS]


def _wait_for(folder: Path, tasks: Sequence[str], task: str) -> None:
    """Until it has ended, if some process has begun it."""
    if task in tasks and (folder / f"{tasks.index(task)}.claimed").exists():
        deadline = time.monotonic() + _PATIENCE
        while not _ended(folder, [tasks.index(task)]) and time.monotonic() < deadline:
            time.sleep(_POLL)


def _do(folder: Path, tasks: Sequence[str], number: int) -> None:
    _load_numba_without_blas()
    from placings.cli.compiling.tasks import run

    try:
        run(tasks[number], partial(_wait_for, folder, tasks))
        mark_done(tasks[number])
    except Exception as error:  # the command itself will meet it, and word it
        (folder / f"{number}.failed").write_text(f"{tasks[number]}: {error}")
    (folder / f"{number}.ended").touch()


class Workers:
    """They do `tasks`, and then go on to the `later` ones, for which nobody waits."""

    def __init__(
        self,
        folder: Path,
        tasks: Sequence[str],
        later: Sequence[str],
        number: int,
        variables: Mapping[str, str],
    ) -> None:
        self._folder, self._tasks, quiet = folder, tasks, subprocess.DEVNULL
        self._processes = [
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(folder), *tasks, *later],
                stdin=quiet,
                stdout=quiet,
                stderr=quiet,
                env={**os.environ, **variables},
            )
            for _ in range(min(number, len(tasks) + len(later)))
        ]

    def _own_share(self) -> range:
        """The first tasks are left to the workers, which began first."""
        return range(len(self._processes), len(self._tasks))

    def do_awaited(self) -> None:
        """Do the half of a replay that its worker will soon wait for, unless another has it."""
        updates = [n for n in self._own_share() if self._tasks[n].startswith("update ")]
        for number in _claimed(self._folder, updates):
            _do(self._folder, self._tasks, number)

    def finish(self, lend_a_hand: bool) -> list[str]:
        """Wait for every task behind a progress bar, and return the failures."""
        folder, tasks, ended = self._folder, self._tasks, 0
        own = _claimed(folder, self._own_share() if lend_a_hand else ())
        with progress("Compiling", len(tasks)) as advance:
            while ended < len(tasks):
                if (number := next(own, None)) is not None:
                    _do(folder, tasks, number)
                elif any(process.poll() is None for process in self._processes):
                    time.sleep(_POLL)
                elif _ended(folder, range(len(tasks))) < len(tasks):
                    return ["a process stopped early, perhaps for lack of memory"]
                before, ended = ended, _ended(folder, range(len(tasks)))
                advance(ended - before)
        return [path.read_text() for path in folder.glob("*.failed")]

    def stop(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()


@contextmanager
def working(
    tasks: Sequence[str], number: int, later: Sequence[str] = (), /, **variables: str
) -> Iterator[Workers]:
    """`number` processes at work on `tasks`, with further environment `variables`."""
    with tempfile.TemporaryDirectory() as folder:
        workers = Workers(Path(folder), tasks, later, number, variables)
        try:
            yield workers
        finally:
            workers.stop()


@contextmanager
def ahead_of(arguments: list[str]) -> Iterator[None]:
    """Compile what a command will need on the other cores, while it reads its log."""
    tasks, later = still_to_do(tasks_for(arguments)), still_to_do(later_tasks_for(arguments))
    compiles = (tasks or later) and os.environ.get("NUMBA_DISABLE_JIT") != "1"
    if not compiles or cores() < 2 or not cache_folder():
        yield
        return
    with working(tasks, cores() - 1, later) as workers:
        _running.append(workers)
        yield


def compile_first(arguments: list[str]) -> None:
    """Before the command begins, do the task of `ahead_of` that would hold up a worker."""
    for workers in _running:
        gc.disable()  # until `catch_up`, as searching numba's objects adds 8% to compiling
        # A line that names no file is a mistake, which should be pointed out at once.
        if any(map(os.path.exists, arguments[1:])):
            workers.do_awaited()


def catch_up() -> None:
    """Help with the tasks of `ahead_of`, until all are done."""
    while _running:
        _running.pop().finish(lend_a_hand=True)
        gc.freeze()
        gc.enable()


if __name__ == "__main__":
    gc.disable()  # compiling makes millions of objects, and this process is soon over
    shared, listed = Path(sys.argv[1]), sys.argv[2:]
    for claimed in _claimed(shared, range(len(listed))):
        _do(shared, listed, claimed)
