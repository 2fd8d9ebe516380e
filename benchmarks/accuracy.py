"""How well royale predicts the real logs: beside the peers, part by part, and as chances.

`peers` scores the second half of each log. Each peer package is tuned on the first half, by
`pairwise` over a grid of β and τ, with a team as the sum of its means; our systems are tuned there
by `compare`. `ablations` never touches a second half: it calibrates on the first 55% of the first
half and scores the rest of that half. `chances` bins royale's chances on the second halves.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import pairwise, product
from multiprocessing import get_context

import numpy as np
import polars as pl
import trueskill
from openskill import models

import placings
from benchmarks.lobbies import REAL_LOGS, as_lists, print_table, run_peer
from placings.forecast.chances import top_chances

LOGS = ["apex_scrims", "f1", "fortnite_finals", "tennis_atp", "football", "go_pro"]
PEERS = {
    "trueskill package": trueskill.TrueSkill,
    "openskill PlackettLuce": models.PlackettLuce,
    "openskill ThurstoneMostellerPart": models.ThurstoneMostellerPart,
    "openskill BradleyTerryFull": models.BradleyTerryFull,
}
GRID = list(product((25 / 6, 25 / 3, 25), (25 / 300, 0.4, 1.5)))
OURS = ["elo", "glicko", "glicko2", "trueskill", "plackett-luce", "rif-elo"]
WITHOUT = {
    "form": "form=0,form_days=1",
    "drift and churn": "drift=0,churn=0",
    "the newcomer's lobby and mates": "lobby=0,mates=0",
    "growth and handicap": "growth=0,handicap=0,growth_matches=1",
    "elimination (a pure race)": "race=1",
    "race (a pure elimination)": "race=0",
    "the weight of places": "places=1",
    "short": "short=0",
    "home": "home=0",
    "kills and damage": "kills=0,damage=0",
    "score": "score=0",
    "adapt": "adapt=0",
}


@cache
def real(name: str) -> placings.MatchLog:
    return placings.read(REAL_LOGS / f"{name}.csv.gz")


def first_row(log: placings.MatchLog, system: str, **options: object) -> dict:
    return placings.compare(log, [system], **options).table().row(0, named=True)


def peer_pairwise(peer: str, setting: tuple, log: placings.MatchLog, start: float) -> float:
    strengths: list[float] = []
    try:
        run_peer(PEERS[peer](beta=setting[0], tau=setting[1]), as_lists(log), strengths)
    except ArithmeticError:  # the peer cannot rate this log with these settings
        return 0
    rows = log.table().with_columns(peer=np.array(strengths)[log.team_of_row()])
    return first_row(placings.read(rows, keep=["peer"]), "column:name=peer", start=start)[
        "pairwise"
    ]


def tuned_peer(peer: str, name: str) -> float:
    log = real(name)
    first = log.between(0, len(log) // 2)
    return peer_pairwise(peer, max(GRID, key=lambda s: peer_pairwise(peer, s, first, 0)), log, 0.5)


def peers() -> None:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        jobs = {peer: [pool.submit(tuned_peer, peer, name) for name in LOGS] for peer in PEERS}
        theirs = {peer: [job.result() for job in row] for peer, row in jobs.items()}
    ours = {"royale": [first_row(real(name), "royale", start=0.5) for name in LOGS]}
    for system in *OURS, "whr":
        fits = [real(name).largest[1] == 2 or system not in ("glicko2", "rif-elo") for name in LOGS]
        pairs = zip(LOGS, fits, strict=True)
        ours[system] = [fit and first_row(real(name), system, tune=True) for name, fit in pairs]
    best = np.max(list(theirs.values()), axis=0)
    edge = (np.array([row["pairwise"] for row in ours["royale"]]) - 0.5) / (best - 0.5) - 1

    def lines(metric: str) -> list[list[object]]:
        return [[f"`{k}`", *(f"{r[metric]:.4f}" if r else "" for r in v)] for k, v in ours.items()]

    rows = [[peer, *(f"{score:.4f}" for score in scores)] for peer, scores in theirs.items()]
    rows.append(
        ["`royale`'s edge over chance, against the best peer's", *map("{:+.0%}".format, edge)]
    )
    print_table(["`pairwise`", *LOGS], lines("pairwise") + rows)
    print_table(["`log_loss`", *LOGS], lines("log_loss"))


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
    comparisons = {name: placings.compare(real(name), ["royale"], start=0.5) for name in LOGS}
    rows: list[list[object]] = [["over pairs"], ["over bins"], ["pairs in the emptiest bin"]]
    for comparison in comparisons.values():
        bins = comparison.calibration()
        gaps = (bins["predicted"] - bins["observed"]).abs()
        rows[0].append(f"{np.average(gaps, weights=bins['pairs']):.3f}")
        rows[1].append(f"{gaps.mean():.3f}")
        rows[2].append(f"{bins['pairs'].min():,}")
    print_table(["Mean gap, ten bins", *LOGS], rows)
    log, apex = real("apex_scrims"), comparisons["apex_scrims"]
    every, starts = apex.systems["royale"]._foresee(log), log.team_start[apex._first :]
    wins = [
        top_chances(type(every)(*(values[a:b] for values in every[:3]), every.model), 1)
        for a, b in pairwise(starts)
    ]
    teams = pl.DataFrame({"chance": np.concatenate(wins), "won": log.place[starts[0] :] == 1})
    edges = [0, 0.02, 0.04, 0.06, 0.09, 0.14, 1]
    rows = []
    for low, high in pairwise(edges):
        part = teams.filter(pl.col("chance").is_between(low, high, closed="left"))
        means = [f"{part[name].mean():.1%}" for name in ("chance", "won")]
        rows.append([f"{low:.0%} to {high:.0%}", f"{part.height:,}", *means])
    print_table(["Chance to win, apex_scrims", "teams", "predicted", "real"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peers, ablations, chances)}
    for part in sys.argv[1:] or parts:
        parts[part]()
