"""The main commands from process start to exit, on the files in examples/.

Cold is the first run with an empty kernel cache; warm is the least of five later runs. The
yardstick is a process that only imports numba and Polars.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.lobbies import print_table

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


def timings(*arguments: str) -> tuple[float, float]:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": os.environ | {"NUMBA_CACHE_DIR": folder}}
        for _ in range(6):
            start = time.perf_counter()
            subprocess.run([sys.executable, *arguments], capture_output=True, check=True, **options)
            times.append(time.perf_counter() - start)
    return times[0], min(times[1:])


if __name__ == "__main__":
    yardstick = timings("-c", "import numba, polars")[1]
    rows = [["importing numba and Polars", "", f"{yardstick:.2f}", "1.0"]]
    for command in COMMANDS:
        words = [SEASON if word == "LOG" else word for word in command.split()]
        cold, warm = timings("-m", "placings", *words)
        label = command.partition(" --team")[0]
        rows.append([f"`{label}`", f"{cold:.1f}", f"{warm:.2f}", f"{warm / yardstick:.1f}"])
    print_table(["Seconds", "cold", "warm", "warm, in imports"], rows)
