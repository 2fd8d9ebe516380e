"""Whole commands, from process start to exit. Name the parts to run; by default both do.

`examples` runs the main commands on the files in examples/. Cold is the first run with an empty
kernel cache; warm is the least of five later runs. The yardstick is a process that only imports
numba and Polars.

`large_logs` runs `rate`, with warm kernels, on apex_scrims (the least of three runs) and on the
large files of `reading` (one run). Memory is the process's peak.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.lobbies import REAL_LOGS, print_table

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
LARGE_ROWS = (1_400_000, 14_000_000)
SYSTEMS = {"default": [], "royale": ["--system", "royale"]}


def timings(*arguments: str) -> tuple[float, float]:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": os.environ | {"NUMBA_CACHE_DIR": folder}}
        for _ in range(6):
            start = time.perf_counter()
            subprocess.run([sys.executable, *arguments], capture_output=True, check=True, **options)
            times.append(time.perf_counter() - start)
    return times[0], min(times[1:])


def examples() -> None:
    yardstick = timings("-c", "import numba, polars")[1]
    rows = [["importing numba and Polars", "", f"{yardstick:.2f}", "1.0"]]
    for command in COMMANDS:
        words = [SEASON if word == "LOG" else word for word in command.split()]
        cold, warm = timings("-m", "placings", *words)
        label = command.partition(" --team")[0]
        rows.append([f"`{label}`", f"{cold:.1f}", f"{warm:.2f}", f"{warm / yardstick:.1f}"])
    print_table(["Seconds", "cold", "warm", "warm, in imports"], rows)


def seconds_and_peak_gb(*arguments: object) -> tuple[float, float]:
    command, start = [sys.executable, *map(str, arguments)], time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{command} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def rate_under_each_system(log: Path, runs: int, folder: str) -> list[str]:
    """A row's cells: the seconds and the peak GB for each of SYSTEMS."""
    cells = []
    for options in SYSTEMS.values():
        command = "-m", "placings", "rate", log, *options, "--out", Path(folder, "ratings.csv")
        seconds, peak = min(seconds_and_peak_gb(*command) for _ in range(runs))
        cells += [f"{seconds:.1f}", f"{peak:.2f}"]
    return cells


def large_logs() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        rate_under_each_system(Path(SEASON), 1, folder)  # compiles the kernels
        if (apex := REAL_LOGS / "apex_scrims.csv.gz").exists():
            rows.append(["apex_scrims", *rate_under_each_system(apex, 3, folder)])
        else:
            print(f"{apex.name} is absent, so it is not timed.\n")
        log = Path(folder, "large.csv")
        for size in LARGE_ROWS:
            # In a process of its own, as the peak of a child includes its parent's memory.
            write = ["-m", "benchmarks.reading", "--write", str(log), "--rows", str(size)]
            subprocess.run([sys.executable, *write], capture_output=True, check=True)
            rows.append([f"{size:,} rows", *rate_under_each_system(log, 1, folder)])
    units = [f"{name}, {unit}" for name in SYSTEMS for unit in ("seconds", "peak GB")]
    print_table(["`rate`", *units], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (examples, large_logs)}
    for name in sys.argv[1:] or parts:
        parts[name]()
