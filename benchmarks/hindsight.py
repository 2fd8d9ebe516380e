"""hindsight's solve on one thread and on two.

The solve is all sweeps after the filter's pass, with the default settings. The two take turns, and
the least wall time of three runs counts. The simulated logs are those of `reading`.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import placings
from benchmarks.commands import LARGE_ROWS, write_large_log
from benchmarks.lobbies import REAL_LOGS, print_table
from placings.engine import engine_of
from placings.engine.replay import Trace
from placings.jobs import Threads
from placings.systems.royale.smoother.engine import MOST_SWEEPS, tolerance_for
from placings.systems.royale.smoother.solver import Solver

REAL = ("football", "tennis_atp", "apex_scrims")
RUNS = 3


def logs() -> Iterator[tuple[str, placings.MatchLog]]:
    for name in REAL:
        if (path := REAL_LOGS / f"{name}.csv.gz").exists():
            yield name, placings.read(path)
        else:
            print(f"{path.name} is absent, so it is not timed.\n")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        for rows in LARGE_ROWS:
            write_large_log(path, rows)
            yield "simulated", placings.read(path, keep_numbers=False)


def solved(log: placings.MatchLog, threads: int) -> tuple[float, np.ndarray]:
    """The seconds of the solve, and the ratings."""
    engine = engine_of(placings.Hindsight())
    with Threads(threads) as crew:
        solver = Solver(engine.seat(engine.start(), log), crew)
        solver.go_on(len(log), Trace.blank())
        started = time.perf_counter()
        solver.solve(MOST_SWEEPS, tolerance_for(len(log.player)))
    return time.perf_counter() - started, solver.state().pool["rating"].copy()


def main() -> None:
    rows = []
    for name, log in logs():
        runs = [solved(log, threads) for threads in (1, 2) * RUNS]
        seconds, ratings = zip(*runs, strict=True)
        one, two = min(seconds[0::2]), min(seconds[1::2])
        same = "yes" if all(np.array_equal(ratings[0], each) for each in ratings) else "no"
        size = f"{len(log.player):,}"
        rows.append([name, size, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}", same])
    print_table(["Log", "Rows", "One thread, s", "Two, s", "Times as fast", "Same bits"], rows)


if __name__ == "__main__":
    main()
