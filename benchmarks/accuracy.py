"""How well hindsight and royale predict the real logs: beside the peers, and part by part.

`peers` scores the second half of each log. Each peer package is tuned on the first half, by
`pairwise` over a grid of β and τ, with a team as the sum of its means; our systems are tuned there
by `compare`. `contests` does the same for codeforces, whose lobbies only Elo-MMR can rate in time.
`ablations` never touches a second half: it calibrates on the first 55% of the first half and scores
the rest of that half. `chances` bins the chances on the second halves. `columns` adds a column.
"""

import logging
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import pairwise, product
from multiprocessing import get_context

import elo_mmr_py
import numpy as np
import polars as pl
import trueskill
from openskill import models

import placings
from benchmarks.lobbies import REAL_LOGS, as_lists, print_table, run_peer
from placings.engine import engine_of
from placings.forecast.wins import win_chances

LOGS = ["apex_scrims", "f1", "fortnite_finals", "tennis_atp", "football", "go_pro", "cod_cwl"]
PEERS = {
    "trueskill package": trueskill.TrueSkill,
    "openskill PlackettLuce": models.PlackettLuce,
    "openskill ThurstoneMostellerPart": models.ThurstoneMostellerPart,
    "openskill BradleyTerryFull": models.BradleyTerryFull,
}
GRID = list(product((25 / 6, 25 / 3, 25), (25 / 300, 0.4, 1.5)))
OWN = ["hindsight", "royale"]
OURS = ["elo", "glicko", "glicko2", "trueskill", "plackett-luce", "rif-elo"]
WITHOUT = {
    "form": "form=0,form_days=1",
    "drift and churn": "drift=0,churn=0",
    "the newcomer's lobby and mates": "lobby=0,mates=0",
    "practice": "growth=0,growth_matches=1",
    "a newcomers' mean that moves": "intake=0,progress=0",
    "elimination (a pure race)": "race=1",
    "race (a pure elimination)": "race=0",
    "short": "short=0",
    "home": "home=0",
    "kills and damage": "kills=0,damage=0",
    "score": "score=0",
}


@cache
def real(name: str, *keep: str) -> placings.MatchLog:
    return placings.read(REAL_LOGS / f"{name}.csv.gz", keep=keep)


def first_row(log: placings.MatchLog, system: str, **options: object) -> dict:
    return placings.compare(log, [system], **options).table().row(0, named=True)


def peer_pairwise(peer: str, setting: tuple, log: placings.MatchLog, start: float) -> float:
    strengths: list[float] = []
    try:
        run_peer(PEERS[peer](beta=setting[0], tau=setting[1]), as_lists(log), strengths)
    except ArithmeticError:  # the peer cannot rate this log with these settings
        return 0
    return pairwise_of(log, np.array(strengths)[log.team_of_row()], start)


def pairwise_of(log: placings.MatchLog, strength: np.ndarray, start: float) -> float:
    given = replace(log, rows=pl.DataFrame({"peer": strength}))
    return first_row(given, "column:name=peer", start=start)["pairwise"]


def elo_mmr(log: placings.MatchLog) -> tuple[float, float]:
    """The `pairwise` of `mmr-fast`, untuned, on solo players; and its CPU seconds."""
    rank = pl.col("rank").rank
    rows = log.table().with_columns(contest=log.match_of_row()).with_row_index()
    rows = rows.with_columns(low=rank("min").over("match") - 1, high=rank("max").over("match") - 1)
    contests = [
        elo_mmr_py.Contest(part.sort("low")["player", "low", "high"].rows())
        for part in rows.partition_by("contest", maintain_order=True)
    ]
    started = time.process_time()
    players = elo_mmr_py.rate(contests, system="mmr-fast")
    seconds = time.process_time() - started
    after = [(k, e.contest_index, e.rating_mu) for k, each in players.items() for e in each.events]
    after = pl.DataFrame(after, ["player", "contest", "after"], orient="row")
    rows = rows.join(after, on=["player", "contest"], how="left").sort("index")
    before = rows.select(pl.col("after").shift().over("player").fill_null(1500)).to_series()
    return pairwise_of(log, before.to_numpy(), 0.5), seconds


def tuned_peer(peer: str, name: str) -> float:
    log = real(name)
    first = log.between(0, len(log) // 2)
    return peer_pairwise(peer, max(GRID, key=lambda s: peer_pairwise(peer, s, first, 0)), log, 0.5)


def peers() -> None:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        jobs = {peer: [pool.submit(tuned_peer, peer, name) for name in LOGS] for peer in PEERS}
        theirs = {peer: [job.result() for job in row] for peer, row in jobs.items()}
    ours = {k: [first_row(real(name), k, start=0.5) for name in LOGS] for k in OWN}
    for system in *OURS, "whr":
        fits = [real(name).largest[1] == 2 or system not in ("glicko2", "rif-elo") for name in LOGS]
        pairs = zip(LOGS, fits, strict=True)
        ours[system] = [fit and first_row(real(name), system, tune=True) for name, fit in pairs]

    def lines(metric: str) -> list[list[object]]:
        return [[f"`{k}`", *(f"{r[metric]:.4f}" if r else "" for r in v)] for k, v in ours.items()]

    rows = [[peer, *(f"{score:.4f}" for score in scores)] for peer, scores in theirs.items()]
    solo = [len(real(name).player) == real(name).teams.height for name in LOGS]
    scores = (
        f"{elo_mmr(real(name))[0]:.4f}" if fits else ""
        for name, fits in zip(LOGS, solo, strict=True)
    )
    rows.append(["elo-mmr-py, untuned", *scores])
    print_table(["`pairwise`", *LOGS], lines("pairwise") + rows)
    print_table(["`log_loss`", *LOGS], lines("log_loss"))


def contests() -> None:
    log = real("codeforces")
    score, seconds = elo_mmr(log)
    rows = [["elo-mmr-py, untuned", f"{score:.4f}", "", f"{seconds:.1f}"]]
    for system in OWN:
        row = first_row(log, system, start=0.5)
        started = time.process_time()
        engine = engine_of(placings.tune(log.between(0, len(log) // 2), system))
        engine.forecast(engine.start(), log)
        figures = f"{row['pairwise']:.4f}", f"{row['log_loss']:.4f}"
        rows.append([f"`{system}`", *figures, f"{time.process_time() - started:.1f}"])
    print_table(["codeforces", "`pairwise`", "`log_loss`", "CPU seconds"], rows)


def columns() -> None:
    rows = []
    for name, settings, *keep in (
        ("tennis_atp", "context=surface", "surface"),
        ("f1_cars", "group=car", "car"),
        ("cod_cwl", "context=mode", "mode"),
        (
            "cod_cwl",
            "context=mode+title,stats=deaths+assists",
            "mode",
            "title",
            "deaths",
            "assists",
        ),
    ):
        systems = [system + added for system in OWN[::-1] for added in ("", f":{settings}")]
        losses = (first_row(real(name, *keep), each, start=0.5)["log_loss"] for each in systems)
        rows.append([name, f"`{settings}`", *map("{:.4f}".format, losses)])
    print_table(["Log", "Setting", "`royale`", "with it", "`hindsight`", "with it"], rows)
    peaks = placings.Hindsight(group="car").fit(real("f1_cars", "car")).peaks()[:12]
    rows = peaks.select("rank", "player", pl.col("lead").round(), pl.col("time").dt.year()).rows()
    print_table(["", "Driver", "Lead", "Year"], rows)


def ablations() -> None:
    halves = [real(name).between(0, len(real(name)) // 2) for name in LOGS]

    def losses(system: str) -> np.ndarray:
        return np.array([first_row(half, system, start=0.55)["log_loss"] for half in halves])

    whole = losses("royale")
    rows = [["nothing (`log_loss`)", *(f"{loss:.4f}" for loss in whole)]]
    for part, settings in WITHOUT.items():
        rises = np.round((losses(f"royale:{settings}") - whole) * 1e4)
        rows.append([part, *(f"{rise:+.0f}" if rise else "0" for rise in rises)])
    print_table(["Left out (rise × 10,000)", *LOGS], rows)


def chances() -> None:
    rows: list[list[object]] = [[f"`{system}`"] for system in OWN]
    for name, (row, system) in product(LOGS, zip(rows, OWN, strict=True)):
        bins = placings.compare(real(name), [system], start=0.5).calibration()
        gaps = (bins["predicted"] - bins["observed"]).abs()
        row.append(f"{np.average(gaps, weights=bins['pairs']):.3f}")
    print_table(["Mean gap over pairs, ten bins", *LOGS], rows)
    log = real("apex_scrims")
    engine = engine_of(placings.compare(log, ["hindsight"], start=0.5).systems["hindsight"])
    every, starts = engine.forecast(engine.start(), log), log.team_start[len(log) // 2 :]
    wins = win_chances(every, log.team_start)[starts[0] :]
    teams = pl.DataFrame({"chance": wins, "won": log.place[starts[0] :] == 1})
    edges = [0, 0.02, 0.04, 0.06, 0.09, 0.14, 1]
    rows = []
    for low, high in pairwise(edges):
        part = teams.filter(pl.col("chance").is_between(low, high, closed="left"))
        means = [f"{part[name].mean():.1%}" for name in ("chance", "won")]
        rows.append([f"{low:.0%} to {high:.0%}", f"{part.height:,}", *means])
    print_table(["Chance to win, apex_scrims", "teams", "predicted", "real"], rows)


if __name__ == "__main__":
    logging.getLogger("placings").setLevel(logging.ERROR)
    parts = {part.__name__: part for part in (peers, contests, columns, ablations, chances)}
    for part in sys.argv[1:] or parts:
        parts[part]()
