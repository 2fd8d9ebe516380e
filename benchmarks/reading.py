"""Read and rate a simulated file of the Kaggle PUBG data's layout and size.

    python -m benchmarks.reading [--rows 14000000] [--folder FOLDER]

The file has 14 million rows (about 2 GB) and 2 million names. As in the real one, matches are out
of time order, have ids of 64 characters, and hold ties, gaps and some empty names. It is made in
a temporary folder, and so is a second file of a tenth of that size.

Each figure is from a new process, with the file in the page cache, the kernels compiled, and all
cores in use. Polars reads the seven columns that placings uses, with its default settings and the
names as text. The two take turns, and the best of three runs counts. `placings.read` also checks,
parses the dates, numbers the players and sorts. Peak memory is the process's resident size; for
`placings rate` that is the whole command, with the default system, writing every rating as CSV.
"""

import argparse
import json
import os
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import placings

COLUMNS = "date match_id player_dmg player_kills player_name team_id team_placement".split()  # noqa: SIM905
LOBBY = 96
_LETTERS = np.frombuffer((string.ascii_letters + string.digits + "_-").encode(), np.uint8)


def _words(chance: np.random.Generator, count: int, length: int) -> pl.Series:
    letters = _LETTERS[chance.integers(0, len(_LETTERS), (count, length))]
    return pl.Series(letters.view(f"S{length}").ravel()).cast(pl.String)


def _matches(chance: np.random.Generator, count: int, names: pl.Series, skill: np.ndarray):
    rows = count * LOBBY
    match, seat = np.divmod(np.arange(rows), LOBBY)
    party = chance.choice([1, 2, 4], count)[match]
    # Equal steps through the names, so that nobody is in a match twice.
    start, step = (
        chance.integers(0, len(names), count),
        chance.integers(1, len(names) // LOBBY, count),
    )
    player = (start[match] + seat * step[match]) % len(names)
    seconds = pl.Series(chance.integers(1_508_000_000, 1_515_000_000, count) * 1000)
    form = skill[player] + chance.normal(0, 2, rows)
    team_form = pl.col("team_placement").mean().over("match_id", "team_id").round(1)
    return (
        pl.DataFrame(
            {
                "date": seconds.cast(pl.Datetime("ms")).dt.strftime("%FT%T+0000")[match],
                "game_size": LOBBY // party,
                "match_id": ("2U4GBNA0Ym" + _words(chance, count, 54))[match],
                "match_mode": "tpp",
                "party_size": party,
                "player_assists": chance.poisson(0.2, rows),
                "player_dbno": chance.poisson(0.6, rows),
                "player_dist_ride": chance.exponential(900, rows).round(1),
                "player_dist_walk": chance.exponential(1200, rows).round(4),
                "player_dmg": chance.exponential(125, rows).astype(int),
                "player_kills": chance.poisson(np.exp(form / 4) * 0.8),
                "player_name": names[player].scatter(
                    np.flatnonzero(chance.random(rows) < 0.001), None
                ),
                "player_survive_time": chance.exponential(800, rows).round(3),
                "team_id": seat // party + 100_000,
                "team_placement": form,
            }
        )
        .with_columns(team_placement=team_form)
        .with_columns(pl.col("team_placement").rank("dense", descending=True).over("match_id"))
    )


def write_file(path: Path, rows: int) -> None:
    chance = np.random.default_rng(0)
    lengths = pl.Series(chance.integers(7, 17, rows // 7))
    names = _words(chance, rows // 7, 16).str.head(lengths).unique(maintain_order=True)
    skill = chance.normal(0, 1, len(names))
    with path.open("wb") as file:
        for done in range(0, rows // LOBBY, 5000):
            part = _matches(chance, min(5000, rows // LOBBY - done), names, skill)
            part.write_csv(file, include_header=done == 0)


def _time_reading(reader: str, path: str) -> None:
    """Runs in a process of its own."""

    def read(source: str) -> object:
        if reader == "placings":
            return placings.read(source)
        return pl.read_csv(source, columns=COLUMNS, schema_overrides={"player_name": pl.String})

    read(str(Path(path).with_name("warm-up.csv")))
    wall, processor = time.perf_counter(), time.process_time()
    result = read(path)
    print(json.dumps([time.perf_counter() - wall, time.process_time() - processor]))
    del result


def _run(*arguments: str) -> tuple[str, float, float]:
    """The output, the seconds and the peak GB of a Python process."""
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as notes:
        process = subprocess.Popen([sys.executable, *arguments], stdout=output, stderr=notes)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        output.seek(0), notes.seek(0)
        if status:
            sys.exit(notes.read())
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
        return output.read(), time.perf_counter() - started, peak


def _measure(folder: Path, rows: int, runs: int) -> str:
    path, me = folder / f"{rows}.csv", ("-m", "benchmarks.reading")
    if not path.exists():
        _run(*me, "--write", str(path), "--rows", str(rows))
    best: dict[str, tuple[float, ...]] = {}
    for reader in ("polars", "placings") * runs:
        output, _, peak = _run(*me, "--time", reader, str(path))
        figures = (*json.loads(output), peak)
        best[reader] = min(best.get(reader, figures), figures)
    rate = ("-m", "placings", "rate", "--out", str(folder / "ratings.csv"))
    _run(*rate, str(folder / "warm-up.csv"))
    _, rating, rating_peak = _run(*rate, str(path))
    (polars, polars_cpu, _), (ours, our_cpu, peak) = best["polars"], best["placings"]
    return (
        f"| {rows:,} | {path.stat().st_size / 1e9:.2f} GB | {polars:.2f} s | {ours:.2f} s "
        f"| {ours / polars:.1f}× | {our_cpu / polars_cpu:.1f}× | {peak:.2f} GB "
        f"| {rating:.1f} s | {rating_peak:.2f} GB |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=14_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keep the files here, for further runs")
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--time", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.write:
        write_file(given.write, given.rows)
    elif given.time:
        _time_reading(*given.time)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            folder = given.folder or Path(scratch)
            write_file(folder / "warm-up.csv", 10_000)
            print(
                "| Rows | File | Polars reads | `placings.read` | Ratio | Ratio of CPU time "
                "| Peak memory | `placings rate` | Its peak memory |\n" + "|--:" * 9 + "|"
            )
            for rows in (given.rows // 10, given.rows):
                print(_measure(folder, rows, given.runs), flush=True)


if __name__ == "__main__":
    main()
