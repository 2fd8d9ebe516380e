"""Whole commands, from process start to exit. Name the parts to run; by default both do.

`examples` runs the main commands on the files in examples/. Cold is the first run with an empty
kernel cache; warm is the least of five later runs. The yardstick is a process that only imports
numba and Polars.

With `--beside FOLDER`, `examples` instead times the first runs of three commands in turns with
those of another checkout, whose `src` is that folder. It gives the medians of `--turns` runs, and
of their ratios. Give both sources their bytecode first, with `python -m compileall`.

`large_logs` runs `rate` on apex_scrims and on the large files of `reading`, in turns with Polars'
reading of those. It gives the least time of three runs, and the greatest peak of memory.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.lobbies import REAL_LOGS, print_table

SOURCE = Path(__file__).parents[1] / "src"
SEASON = str(Path(__file__).parents[1] / "examples/season.csv")
COMMANDS = [
    "--help",
    "check LOG",
    "rate LOG",
    "rate LOG --system elo",
    "rate LOG --system whr",
    "predict LOG --team ana,bo --team cy,di --team ed,fay",
    "compare LOG",
    "compare LOG --report report.html",
    "arena --games 1000",
    "tournament algs --field LOG",
    "site LOG --out site",
]
FIRST_RUNS = ["rate LOG", "site LOG --out site", "tournament algs --field LOG"]
LARGE_ROWS = (1_400_000, 14_000_000)
LARGE_TURNS = 3
SYSTEMS = {"default": [], "royale": ["--system", "royale"]}


def run_times(arguments: list[str], runs: int, **variables: str) -> list[float]:
    """The seconds of each run of Python, of which the first has an empty kernel cache."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": os.environ | variables | {"NUMBA_CACHE_DIR": folder}}
        for _ in range(runs):
            start = time.perf_counter()
            subprocess.run([sys.executable, *arguments], capture_output=True, check=True, **options)
            times.append(time.perf_counter() - start)
    return times


def arguments_of(command: str) -> list[str]:
    return ["-m", "placings", *(SEASON if word == "LOG" else word for word in command.split())]


def examples() -> None:
    yardstick = min(run_times(["-c", "import numba, polars"], 6)[1:])
    rows = [["importing numba and Polars", "", f"{yardstick:.2f}", "1.0"]]
    for command in COMMANDS:
        cold, *later = run_times(arguments_of(command), 6)
        label, warm = command.partition(" --team")[0], min(later)
        rows.append([f"`{label}`", f"{cold:.1f}", f"{warm:.2f}", f"{warm / yardstick:.1f}"])
    print_table(["Seconds", "cold", "warm", "warm, in imports"], rows)


def first_runs_beside(other: Path, turns: int) -> None:
    if not (other / "placings").is_dir():
        sys.exit(f"{other} has no folder named placings. Give the src folder of a checkout.")
    rows = []
    for command in FIRST_RUNS:
        ours, theirs = [], []
        for _ in range(turns):
            for times, source in (theirs, other), (ours, SOURCE):
                times += run_times(arguments_of(command), 1, PYTHONPATH=str(source.resolve()))
        ratio = median(own / their for own, their in zip(ours, theirs, strict=True))
        cells = f"{median(ours):.1f}", f"{median(theirs):.1f}", f"{ratio:.2f}"
        rows.append([f"`{command}`", *cells])
    print_table(["First run, seconds", "this source", "the other", "ratio"], rows)


def seconds_and_peak_gb(*arguments: object) -> tuple[float, float]:
    command, start = [sys.executable, *map(str, arguments)], time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{command} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def rate(log: Path, options: list[str], folder: str) -> tuple[float, float]:
    out = Path(folder, "ratings.csv")
    return seconds_and_peak_gb("-m", "placings", "rate", log, *options, "--out", out)


def polars_seconds(log: Path) -> float:
    """What Polars takes to read the columns that we use, as in `reading`."""
    command = [sys.executable, "-m", "benchmarks.reading", "--time", "polars", str(log)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[0]


def rate_under_each_system(log: Path, folder: str, beside_polars: bool) -> list[str]:
    """A row's cells: Polars' seconds, and then the seconds and peak GB of each of SYSTEMS."""
    reads, turns = [], []
    for _ in range(LARGE_TURNS):
        if beside_polars:
            reads.append(polars_seconds(log))
        turns.append([rate(log, options, folder) for options in SYSTEMS.values()])
    cells = [f"{min(reads):.2f}" if reads else ""]
    for runs in zip(*turns, strict=True):
        seconds, peaks = zip(*runs, strict=True)
        ratio = f" ({min(seconds) / min(reads):.1f}×)" if reads else ""
        cells += [f"{min(seconds):.1f}{ratio}", f"{max(peaks):.2f}"]
    return cells


def write_large_log(path: Path, rows: int) -> None:
    """In a process of its own, as the peak of a child includes its parent's memory."""
    write = ["-m", "benchmarks.reading", "--write", str(path), "--rows", str(rows)]
    subprocess.run([sys.executable, *write], capture_output=True, check=True)


def large_logs() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        if (apex := REAL_LOGS / "apex_scrims.csv.gz").exists():
            rows.append(["apex_scrims", *rate_under_each_system(apex, folder, beside_polars=False)])
        else:
            print(f"{apex.name} is absent, so it is not timed.\n")
        write_large_log(Path(folder, "warm-up.csv"), 10_000)  # which `reading` looks for
        for size in LARGE_ROWS:
            write_large_log(log := Path(folder, "large.csv"), size)
            rows.append(
                [f"{size:,} rows", *rate_under_each_system(log, folder, beside_polars=True)]
            )
    units = [f"{name}, {unit}" for name in SYSTEMS for unit in ("seconds", "peak GB")]
    print_table(["`rate`", "Polars reads, seconds", *units], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="examples|large_logs")
    parser.add_argument("--beside", type=Path, metavar="FOLDER")
    parser.add_argument("--turns", type=int, default=3)
    asked = parser.parse_args()
    parts = {part.__name__: part for part in (examples, large_logs)}
    if asked.beside:
        parts["examples"] = partial(first_runs_beside, asked.beside, asked.turns)
    for name in asked.parts or parts:
        parts[name]()
