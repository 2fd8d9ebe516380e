"""What a change costs in a large league: 2 million rows, 50 duos a match, 100,000 players.

Commands are timed from process start to exit, with warm kernels and bytecode. Posts go straight to
the league that the service holds open, one durable commit each, with match times at 83 a second.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

import placings
from benchmarks.lobbies import made_up_log, print_table
from placings.engine.settings import values_of, with_values
from placings.errors import without_notes
from placings.league.running import RunningLeague

MATCHES, PLAYERS, POSTS = 20_000, 100_000, 2000
# With every setting given, so that a small league is not timed while it chooses them.
FIXED = with_values(placings.Royale(), values_of(placings.Royale()))
LATER = datetime(2025, 6, 1, tzinfo=UTC)


def league(*arguments: object) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    start, command = os.times(), [sys.executable, "-m", "placings", "league", *map(str, arguments)]
    subprocess.run(command, capture_output=True, check=True)
    *_, user, system, clock = np.subtract(os.times(), start)
    return clock, user + system


def commands(folder: Path) -> tuple[Path, Path]:
    """Prints a table. Leaves the large league, and one that its next match will double."""
    rows, chance = made_up_log(MATCHES + 4, 50, 2, PLAYERS).table(), np.random.default_rng(0)
    kills = chance.poisson(1, rows.height)
    rows = rows.with_columns(
        kills=kills, damage=100 * kills + chance.integers(300, size=len(kills))
    )
    rows[: 100 * MATCHES].write_parquet(whole := folder / "whole.parquet")
    sheets = [folder / f"{number}.csv" for number in range(4)]
    for number, sheet in enumerate(sheets, MATCHES):
        rows.slice(100 * number, 100).write_csv(sheet)
    large, small = folder / "large", folder / "small"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    league("init", large)
    league("add", large, whole)
    league("init", small)
    nearly_doubled = placings.League.init(folder / "nearly doubled")
    with without_notes():
        nearly_doubled.add(rows[: 100 * (MATCHES // 2)])
        nearly_doubled.add(rows[100 * (MATCHES // 2) : 100 * (MATCHES - 1)])
        nearly_doubled.backup(doubling := folder / "doubling")
    timings = {
        "`league add` of one match": min(league("add", large, sheet) for sheet in sheets),
        "the same, to a new league": min(league("add", small, sheet) for sheet in sheets),
        "the same, when that match doubles the league": league("add", doubling, sheets[0]),
        "`league void` of a recent match": league("void", large, MATCHES - 10),
    }
    shown = [[what, f"{clock:.2f}", f"{cpu:.2f}"] for what, (clock, cpu) in timings.items()]
    print_table(["2 million rows", "seconds", "CPU seconds"], shown)
    return large, nearly_doubled.path


def posted(first: int, players: int, late: float) -> Iterator[dict[str, Any]]:
    """Matches with kills. The share `late` of them lies one to five seconds back."""
    chance = np.random.default_rng(first)
    for number in range(first, first + POSTS):
        names = chance.choice(players, 100, replace=False).astype(str).tolist()
        seated = [{"player": name, "kills": seat % 4} for seat, name in enumerate(names)]
        seconds = number / 83 - chance.uniform(1, 5) * (chance.random() < late)
        yield {
            "match": f"posted {number}",
            "time": (LATER + timedelta(seconds=seconds)).isoformat(),
            "teams": [{"rank": n + 1, "players": seated[2 * n : 2 * n + 2]} for n in range(50)],
        }


def posts(label: str, path: Path, players: int, first: int, late: float = 0) -> list[object]:
    size, took, start = path.stat().st_size, [], time.perf_counter()
    with without_notes(), RunningLeague(path) as running:
        opening, cpu = time.perf_counter() - start, 0.0
        for match in posted(first, players, late):
            start, cpu = time.perf_counter(), cpu - time.process_time()
            assert running.post([match])[0].status == "stored"
            took.append(1000 * (time.perf_counter() - start))
            cpu += time.process_time()
    figures = statistics.mean(took), 1000 * cpu / POSTS, np.percentile(took, 99), max(took), opening
    growth = (path.stat().st_size - size) / POSTS
    return [label, *(f"{figure:.2f}" for figure in figures), f"{growth:,.0f}"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        large, nearly_doubled = commands(Path(name))
        small = placings.League.init(Path(name, "20,000"), FIXED)
        with without_notes():
            small.add(made_up_log(200, 50, 2, 1000))
        table = [
            posts("20,000 rows, 1,000 players", small.path, 1000, 0),
            posts("2 million rows", large, PLAYERS, 0),
            posts("the same, one in ten late", large, PLAYERS, POSTS, 0.1),
            posts("2 million rows, while it chooses settings", nearly_doubled, PLAYERS, 0),
        ]
    header = [
        "A post to",
        "ms",
        "CPU ms",
        "99th percentile",
        "slowest",
        "seconds to open",
        "bytes of file",
    ]
    print_table(header, table)
