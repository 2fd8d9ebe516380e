"""The online systems beside trueskill and openskill, on one thread.

`fit` is timed on a loaded log; the peers get their lists ready made, and rate the first matches of
the same log. Times are CPU time, the least of seven turns, or elsewhere of three runs.
Memory is a fresh process's peak. The pool has 2,000 players unless a column says otherwise.

One match at a time, openskill is handed its rating objects, while `live.add` also looks up the
names.
"""

import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import trueskill
from openskill.models import PlackettLuce

import placings
from benchmarks.lobbies import REAL_LOGS, as_lists, cpu_seconds, made_up_log, print_table, run_peer
from placings.engine.settings import values_of, with_values

# matches, teams, team size, players
SHAPES = {
    "50 duos": (20_000, 50, 2, 2_000),
    "100 solos": (10_000, 100, 1, 2_000),
    "20 trios": (20_000, 20, 3, 2_000),
    "1 v 1": (500_000, 2, 1, 2_000),
    "50 duos, 825,000 players": (25_000, 50, 2, 825_000),
}
ROYALE = replace(placings.Royale(), **values_of(placings.Royale()))  # fixed settings
SYSTEMS = [placings.TrueSkill(), placings.PlackettLuce(), ROYALE, placings.Elo(), placings.Glicko()]
READ_AND_RATE = """
import re, sys, time, placings
start = time.perf_counter()
getattr(placings, sys.argv[1])().fit(placings.read(sys.argv[2]))
peak = re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]
print(f"{time.perf_counter() - start:.1f}", int(peak) // 1024)
"""


def replays() -> None:
    speeds: dict[str, list[float]] = {}
    for shape in SHAPES.values():
        log = made_up_log(*shape)
        jobs = {system.key: (len(log), partial(system.fit, log)) for system in SYSTEMS}
        for name, peer, teams in (
            ("openskill PlackettLuce", PlackettLuce(), 10_000),
            ("trueskill package", trueskill.TrueSkill(), 1_000),
        ):
            matches = as_lists(log.between(0, teams // shape[1]))
            jobs = {name: (len(matches), partial(run_peer, peer, matches))} | jobs
        rounds = [[cpu_seconds(work, 1) for _, work in jobs.values()] for _ in range(7)]
        for (name, (count, _)), seconds in zip(jobs.items(), np.min(rounds, axis=0), strict=True):
            speeds.setdefault(name, []).append(count / seconds)
    rows = []
    for name, values in speeds.items():
        peer = speeds["trueskill package" if name == "trueskill" else "openskill PlackettLuce"]
        beside = name in ("trueskill", "plackett-luce", "royale")
        cells = zip(values, peer, strict=True)
        rows.append([name, *(f"{a:,.0f}" + f" ({a / b:,.0f}×)" * beside for a, b in cells)])
    print_table(["Matches a second", *SHAPES], rows)


def live_matches() -> None:
    def each(rate, matches):
        for teams, ranks in matches:
            rate(teams, ranks)

    rows, model = [], PlackettLuce()
    for players in 2_000, 2_000_000:
        everyone = made_up_log(players // 100, 50, 2, players)
        lives = {system.key: system.fit(everyone).live() for system in SYSTEMS[:3]}
        for name in "50 duos", "1 v 1":
            _, teams, size, _ = SHAPES[name]
            matches = as_lists(made_up_log(50_000 // teams, teams, size, players))
            ready = [([[model.rating() for _ in team] for team in t], r) for t, r in matches]
            costs = [cpu_seconds(partial(each, model.rate, ready))]
            costs += [cpu_seconds(partial(each, live.add, matches)) for live in lives.values()]
            cells = [f"{cost / len(matches) * 1e6:.1f}" for cost in costs]
            rows.append([f"{name}, {players:,} players", *cells])
    print_table(["µs a match", "openskill `rate`", *(f"{key} `live.add`" for key in lives)], rows)


def columns() -> None:
    names, rows = [f"stat{number}" for number in range(5)], []
    for shape in "50 duos", "1 v 1":
        plain = made_up_log(*SHAPES[shape])
        values = np.random.default_rng(0).normal(size=(len(plain.player), len(names)))
        mode = pl.Series(plain.match_of_row() % 4).cast(pl.String)
        table = plain.table().hstack(pl.DataFrame(values, names)).with_columns(mode=mode)
        log = placings.read(table, keep=["mode", *names])
        system = placings.Royale(context="mode", stats=names, stats_weights=[0.1] * len(names))
        system = with_values(system, values_of(system))
        without, using = (cpu_seconds(partial(each.fit, log)) for each in (ROYALE, system))
        rows.append([shape, f"{without:.2f}", f"{using:.2f}", f"{using / without:.1f}"])
    print_table(["royale, CPU seconds", "plain", "a context and five statistics", "ratio"], rows)


def calibration() -> None:
    if not (path := REAL_LOGS / "apex_scrims.csv.gz").exists():
        print(f"{path.name} is absent, so calibration is not timed.\n")
        return
    log = placings.read(path)
    peer = cpu_seconds(partial(run_peer, PlackettLuce(), as_lists(log)))
    ours = cpu_seconds(partial(placings.Royale().fit, log))
    rows = [["openskill, one untuned pass", peer], ["royale, calibration and rating", ours]]
    rows = [[name, f"{seconds:.2f}", f"{seconds / peer:.1f}"] for name, seconds in rows]
    print_table(["apex_scrims", "CPU seconds", "openskill passes"], rows)


def memory() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "duos.parquet")
        made_up_log(*SHAPES["50 duos, 825,000 players"]).table().write_parquet(path)
        for system in SYSTEMS[:3]:
            command = [sys.executable, "-c", READ_AND_RATE, type(system).__name__, path]
            done = subprocess.run(command, capture_output=True, check=True, text=True)
            rows.append([system.key, *done.stdout.split()])
    print_table(["Reading and rating 25,000 matches, 825,000 players", "seconds", "peak MB"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (replays, live_matches, columns, calibration, memory)}
    for name in sys.argv[1:] or parts:
        parts[name]()
