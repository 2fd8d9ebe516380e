"""The speed of tournaments on a fitted field, beside the plain Python twin.

The field is fitted once, to a simulated season of 20 trios. Every figure is the best of five
rounds, and each round times all cases in turn, so that a busy spell on the machine hits them alike.
One thread is timed by CPU time and two by the wall clock, with kernels warm. Times
cover all of `compare_formats(...).table()`:
drawing teams, playing, scoring and the summary. The twin (tests/tournament/twin.py) plays the same
model and rules with Python's `random`, and the tests hold the two to the same results.

The fans' page of a real championship is timed as a whole command, where that sheet is at hand.
"""

import logging
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from placings import Arena, Field, Format, Royale, compare_formats, read
from tests.tournament import twin

ROUNDS = 5
CHAMPIONSHIP = Path(__file__).parents[2] / "shared/data/formats/algs_championship.csv"
PRESETS = {
    "algs": 100_000,
    "algs-match-point": 100_000,
    "fortnite-world-cup": 20_000,
    "algs-championship": 10_000,
}


def cases(field, format, runs):
    """For plain Python, one thread and two: how many tournaments, the clock, and the work."""
    slow, chance, few = twin.Field(field, format), random.Random(1), runs // 100
    return [
        (few, time.process_time, lambda: [slow.tournament(chance) for _ in range(few)]),
        (
            runs,
            time.process_time,
            lambda: compare_formats(format, field, runs=runs, threads=1).table(),
        ),
        (
            2 * runs,
            time.perf_counter,
            lambda: compare_formats(format, field, runs=2 * runs, threads=2).table(),
        ),
    ]


def seconds(work, clock=time.perf_counter):
    started = clock()
    work()
    return clock() - started


def fans_pages():
    print("\nSeconds for `standings algs-championship`. The target is under 10 with the page.\n")
    print("| After so many games | The table and chances | With the page |")
    print("|---|--:|--:|")
    command = [sys.executable, "-m", "placings", "standings", "algs-championship", CHAMPIONSHIP]
    with tempfile.TemporaryDirectory() as folder:
        for games in 18, 36, 60:
            best = []
            for more in [], ["--report", Path(folder, "fans.html")]:
                line = [*command, "--after", str(games), *more]
                run = partial(subprocess.run, line, check=True, capture_output=True)
                best.append(min(seconds(run) for _ in range(ROUNDS)))
            print(f"| {games} | {best[0]:.1f} | {best[1]:.1f} |")


def main():
    logging.getLogger("placings").setLevel(logging.ERROR)
    ratings = Royale().fit(read(Arena(players=60, squad=3).season(games=1000, seed=1)))
    field = Field(ratings)
    compare_formats("algs", field, runs=10)
    print("Tournaments a second. The target is 50 times the twin, on one thread.\n")
    print("| Format | Plain Python | One thread | Two threads | One thread ÷ plain Python |")
    print("|---|--:|--:|--:|--:|")
    for name, runs in PRESETS.items():
        timed = cases(field, Format.preset(name), runs)
        rounds = [
            [number / seconds(work, clock) for number, clock, work in timed] for _ in range(ROUNDS)
        ]
        python, one, two = map(max, zip(*rounds, strict=True))
        print(f"| {name} | {python:,.0f} | {one:,.0f} | {two:,.0f} | {one / python:.0f} |")
    fitting = min(seconds(lambda: Field(ratings)) for _ in range(ROUNDS))
    print(f"\nFitting the field to rated matches (1,000 of 60 players) takes {fitting:.2f} s.")
    if CHAMPIONSHIP.exists():
        fans_pages()


if __name__ == "__main__":
    main()
