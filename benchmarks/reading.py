"""Read a simulated file of the Kaggle PUBG data's layout and size.

    python -m benchmarks.reading [--rows 14000000] [--folder FOLDER]
    python -m benchmarks.reading --frames
    python -m benchmarks.reading --pgn

The file has 14 million rows (about 2 GB) and 2 million names. As in the real one, matches are out
of time order, have ids of 64 characters, and hold ties, gaps and some empty names. It is made in
a temporary folder, and so is a second file of a tenth of that size.

Each figure is from a new process, with the file in the page cache, the kernels compiled, and all
cores in use. Polars reads the seven columns that placings uses, with its default settings and the
names as text. The two take turns, and the best of three runs counts. `placings.read` also checks,
parses the dates, numbers the players and sorts. Peak memory is the process's resident size.
It has `keep_numbers=False`, as in the commands; keeping every numeric column, as Python's default
does, takes about twice the CPU time.

`--frames` reads a million games among 2,000 players from Polars frames and fits Elo, in turns with
evalica's `elo` on lists of the same names. `--pgn` reads games as Lichess writes them, with a clock
time after each move. Both give the least CPU time of their runs.
"""

import argparse
import json
import os
import string
import subprocess
import sys
import tempfile
import time
from functools import partial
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
            return placings.read(source, keep_numbers=False)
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
    (polars, polars_cpu, _), (ours, our_cpu, peak) = best["polars"], best["placings"]
    return (
        f"| {rows:,} | {path.stat().st_size / 1e9:.2f} GB | {polars:.2f} s | {ours:.2f} s "
        f"| {ours / polars:.1f}× | {our_cpu / polars_cpu:.1f}× | {peak:.2f} GB |"
    )


def _processor(work) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _frames(games: int, runs: int) -> None:
    import evalica

    chance = np.random.default_rng(0)
    names = pl.Series([f"player{number}" for number in range(2000)])
    winner = chance.integers(0, len(names), games)
    loser = (winner + chance.integers(1, len(names), games)) % len(names)
    times = pl.Series(np.sort(chance.integers(16e14, 17e14, games))).cast(pl.Datetime("us"))
    plain = pl.DataFrame({"winner": names[winner], "loser": names[loser]})
    match = np.repeat(np.arange(games), 2)
    players = names[np.stack([winner, loser], axis=1).ravel()]
    tidy = {"match": match, "time": times[match], "player": players, "rank": np.tile([1, 2], games)}
    frames = {
        "winner, loser": plain,
        "time, winner, loser": plain.with_columns(time=times),
        "match, time, player, rank": pl.DataFrame(tidy),
    }
    lists = plain["winner"].to_list(), plain["loser"].to_list(), [evalica.Winner.X] * games
    print(
        "| Columns | evalica | `read` | `Elo().fit` | Both, of evalica's |\n|---" + "|--:" * 4 + "|"
    )
    for label, frame in frames.items():
        log = placings.read(frame)
        works = (
            partial(evalica.elo, *lists),
            partial(placings.read, frame),
            partial(placings.Elo().fit, log),
        )
        peer, read, fit = np.min([[*map(_processor, works)] for _ in range(runs + 2)], axis=0)
        print(
            f"| {label} | {peer:.2f} s | {read:.2f} s | {fit:.2f} s | {(read + fit) / peer:.2f} |"
        )


def _write_pgn(path: Path, games: int) -> None:
    chance = np.random.default_rng(0)
    squares = [file + rank for file in "abcdefgh" for rank in "12345678"]
    with path.open("w") as file:
        for number in range(games):
            result, (minutes, second) = ("1-0", "0-1")[number % 2], divmod(number // 30, 60)
            tags = {"Event": "Rated Blitz game", "Site": f"{number:028}", "Date": "2025.01.01"}
            tags |= {side: f"{side}{chance.integers(20_000)}" for side in ("White", "Black")}
            tags |= {"Round": "-", "Result": result, "UTCDate": "2025.01.01", "ECO": "C20"}
            tags |= {"UTCTime": f"{minutes // 60 % 24:02}:{minutes % 60:02}:{second:02}"}
            tags |= {"WhiteElo": "1500", "BlackElo": "1500", "Termination": "Normal"}
            plies = enumerate(chance.integers(0, 64, 66).tolist())
            moves = (f"{n // 2 + 1}. N{squares[to]} {{ [%clk 0:03:00] }} " for n, to in plies)
            file.writelines([*(f'[{k} "{v}"]\n' for k, v in tags.items()), "\n", *moves])
            file.write(f"{result}\n\n")


def _pgn(folder: Path, runs: int) -> None:
    print("| Games | File | CPU time | Games a second | Peak memory |\n" + "|--:" * 5 + "|")
    for games in (50_000, 500_000):
        _write_pgn(path := folder / "games.pgn", games)
        timed = [
            _run("-m", "benchmarks.reading", "--time", "placings", str(path)) for _ in range(runs)
        ]
        seconds, peak = min((json.loads(output)[1], peak) for output, _, peak in timed)
        size, speed = path.stat().st_size / 1e9, games / seconds
        print(f"| {games:,} | {size:.2f} GB | {seconds:.1f} s | {speed:,.0f} | {peak:.2f} GB |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=14_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keep the files here, for further runs")
    parser.add_argument("--frames", action="store_true", help="a million games, beside evalica")
    parser.add_argument("--pgn", action="store_true", help="games as Lichess writes them")
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--time", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.write:
        write_file(given.write, given.rows)
    elif given.time:
        _time_reading(*given.time)
    elif given.frames:
        _frames(1_000_000, given.runs)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            folder = given.folder or Path(scratch)
            write_file(folder / "warm-up.csv", 10_000)
            if given.pgn:
                _pgn(folder, given.runs)
                return
            print(
                "| Rows | File | Polars reads | `placings.read` | Ratio | Ratio of CPU time "
                "| Peak memory |\n" + "|--:" * 7 + "|"
            )
            for rows in (given.rows // 10, given.rows):
                print(_measure(folder, rows, given.runs), flush=True)


if __name__ == "__main__":
    main()
