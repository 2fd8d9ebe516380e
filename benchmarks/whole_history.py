"""How well we predict beside the whole-history peers, kickscore and trueskillthroughtime.

Run `python -m benchmarks.whole_history`, or name logs. The peers are slow, so every system gets
only a log's last stretch. Settings are chosen on the first half of that. The second half is cut
into blocks: a system solves all that came before a block, and predicts it with frozen ratings.
So these scores cannot be compared with those of `accuracy.py`.

All systems get the players, the times, the finishing order and football's home side, which the
peers take as a further team member. Only the row "every column" also gets scores, kills and damage.
Neither peer can use those beside the order. kickscore has other models, of scores alone, which are
not measured, and it takes only two sides.

Each of a peer's settings is scaled by 2 and then by √2, without bounds, until none gains.
kickscore's are chosen by its marginal likelihood. trueskillthroughtime's are chosen on its forward
pass, by its evidence, or in lobbies by `pairwise`. Ours are chosen by `tune`. The peers' tuning is
not perfect: on fortnite_finals it picks γ = 0.48, where 0.03 would score 0.6847.

`log_loss` is that of the winner's chance given no draw, and draws are not scored.
"""

import logging
import math
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

import placings
from benchmarks.lobbies import REAL_LOGS, print_table
from benchmarks.whole_history_peers import (
    HOME,
    Kickscore,
    Lineup,
    Settings,
    ThroughTime,
    lineups_of,
)
from placings.evaluation.intervals import Estimate, estimate
from placings.evaluation.metrics import score_orders
from placings.forecast.wins import win_chances
from placings.kernels import Floats
from placings.log.match_log import join_logs
from placings.ratings.answers.lineups import Lineups
from placings.ratings.ratings import snapshot_of

LOGS = ["tennis_atp", "football", "go_pro", "cod_cwl", "f1", "fortnite_finals", "apex_scrims"]
OURS = ["hindsight", "royale", "whr"]
PEERS = ["kickscore", "trueskillthroughtime"]
EVERY_COLUMN = "hindsight, every column"
# A stretch's rows, one for each player of each match. They were set from timings alone, so that a
# run takes about ten minutes. A row of a lobby costs trueskillthroughtime more.
TWO_SIDED_ROWS = 24_000
LOBBY_ROWS = 12_000
BLOCKS = 10
SEARCH_FACTORS = (2.0, 2**0.5)
LEAST_GAIN = 2e-5  # ends the search of a setting that no longer matters; scores show four places


class Ours:
    """One of our systems, behind the same two methods as the peers."""

    def __init__(self, system: placings.System) -> None:
        self.system = system
        self.past: list[placings.MatchLog] = []

    def learn(self, log: placings.MatchLog) -> None:
        self.past.append(log)
        self.snapshot = snapshot_of(self.system.fit(join_logs(self.past)))

    def forecast(self, lineups: list[Lineup]) -> list[float]:
        """What `predict` expects on each match's day. Like matches of one day share a call."""

        def day_and_sizes(lineup: Lineup) -> tuple[int, list[int]]:
            return math.floor(lineup.day), [len(team) - (HOME in team) for team in lineup.teams]

        forecasts = []
        for (day, sizes), alike in groupby(lineups, day_and_sizes):
            teams = [team for lineup in alike for team in lineup.teams]
            players = [name for team in teams for name in team if name != HOME]
            names, seats = np.unique(players, return_inverse=True)
            matches = len(teams) // len(sizes)
            forecast = Lineups(replace(self.snapshot, as_of=day), names.tolist()).forecast(
                seats.reshape(matches, -1),
                np.tile(sizes, (matches, 1)),
                home=np.array([HOME in team for team in teams], float),
            )
            if len(sizes) == 2:
                forecasts.extend(win_chances(forecast, 2 * np.arange(matches + 1)))
            else:
                forecasts.extend(forecast.strength)
        return forecasts


class Run(NamedTuple):
    """One system on one stretch."""

    scores: dict[str, Floats]  # by metric, for each scored match
    seconds: float  # to solve and predict, without tuning
    settings: object


def last_stretch(log: placings.MatchLog) -> placings.MatchLog:
    rows = TWO_SIDED_ROWS if log.largest[0] == 2 else LOBBY_ROWS
    first = np.searchsorted(log.row_start[log.team_start], len(log.player) - rows)
    return log.between(int(first), len(log))


def parts_of(log: placings.MatchLog) -> list[placings.MatchLog]:
    """The first half, and then the blocks. Matches of the same time are never parted."""
    even = np.linspace(len(log) // 2, len(log), BLOCKS, endpoint=False).astype(int)
    cuts = np.unique(np.searchsorted(log.day, log.day[even])).tolist()
    return [log.between(start, stop) for start, stop in pairwise([0, *cuts, len(log)])]


def scores_of(forecasts: list[float], log: placings.MatchLog) -> dict[str, Floats]:
    """For each match `pairwise`, and with two sides `log_loss`. A draw has neither."""
    given = np.array(forecasts)
    scores = {"pairwise": score_orders(given, log, range(len(log)), "log", 0)["pairwise"]}
    if log.largest[0] == 2:
        winners = log.team_start[:-1] + log.finish[::2]
        scores["log_loss"] = np.where(log.tied(), math.nan, -np.log(given[winners]))
    return scores


def search(loss: Callable[[Settings], float], best: Settings) -> Settings:
    """Scale one setting at a time, by ever finer factors, until none gains. There are no bounds."""
    losses: dict[tuple[str, ...], float] = {}

    def loss_of(settings: Settings) -> float:
        key = tuple(f"{value:.6g}" for value in settings.values())
        if key not in losses:
            losses[key] = loss(settings)
        return losses[key]

    for factor in SEARCH_FACTORS:
        before = None
        while best != before:
            before = best
            for name in before:
                for step in factor, 1 / factor:
                    while loss_of(best) - LEAST_GAIN > loss_of(
                        moved := best | {name: best[name] * step}
                    ):
                        best = moved
    return best


def through_time_loss(settings: Settings, log: placings.MatchLog) -> float:
    """How badly the forward pass predicts. The package's evidence is exact only for two sides."""
    if log.largest[0] == 2:
        return -ThroughTime.log_evidence(settings, log) / len(log)
    forecasts = ThroughTime.forward_forecasts(settings, log)
    return -np.nanmean(scores_of(forecasts, log)["pairwise"])


def tuned(system: str, log: placings.MatchLog) -> tuple[Ours | Kickscore | ThroughTime, object]:
    """A system that has learned nothing yet, and its settings, which are chosen on `log`."""
    if system == "kickscore":
        settings = search(Kickscore.loss_on(log), Kickscore.first_guess(log))
        return Kickscore(settings, log.day[0]), settings
    if system == "trueskillthroughtime":
        settings = search(lambda each: through_time_loss(each, log), ThroughTime.first_guess(log))
        return ThroughTime(settings), settings
    ours = placings.tune(log, system, threads=1)
    return Ours(ours), ours


def walk(solver: Ours | Kickscore | ThroughTime, parts: list[placings.MatchLog]) -> list[float]:
    """The forecasts for all parts but the first. Each is made before its results are seen."""
    forecasts = []
    for known, coming in pairwise(parts):
        solver.learn(known)
        forecasts += solver.forecast(lineups_of(coming))
    return forecasts


def run(system: str, log: placings.MatchLog) -> Run:
    parts = parts_of(log)
    solver, settings = tuned(system, parts[0])
    if isinstance(solver, Ours):  # so that loading the kernels is not timed
        walk(Ours(solver.system), parts[:2])
    started = time.process_time()
    forecasts = walk(solver, parts)
    seconds = time.process_time() - started
    return Run(scores_of(forecasts, log.between(len(parts[0]), len(log))), seconds, settings)


def runs_on(name: str) -> dict[str, Run]:
    log = last_stretch(placings.read(REAL_LOGS / f"{name}.csv.gz"))
    plain = replace(log, rows=pl.DataFrame())  # without scores, kills and damage
    peers = PEERS if log.largest[0] == 2 else ["trueskillthroughtime"]
    runs = {system: run(system, plain) for system in OURS + peers}
    if {"score", "kills", "damage"} & set(log.rows.columns):
        runs[EVERY_COLUMN] = run("hindsight", log)
    first, scored = log.dates()[0], len(runs["hindsight"].scores["pairwise"])
    print(f"{name}: {len(log):,} matches from {first}, of which {scored:,} are scored")
    for peer in peers:
        chosen = ", ".join(f"{key}={value:.3g}" for key, value in runs[peer].settings.items())
        print(f"    {peer}: {chosen}", flush=True)
    return runs


def mean_of(run: Run, metric: str) -> Estimate:
    return estimate(run.scores[metric], np.ones(len(run.scores[metric])))


def print_scores(metric: str, found: dict[str, dict[str, Run]]) -> None:
    """Each system's score, and `hindsight`'s less each peer's, with the paired standard error."""
    logs = {name: runs for name, runs in found.items() if metric in runs["hindsight"].scores}
    means = [
        {system: mean_of(run, metric) for system, run in runs.items()} for runs in logs.values()
    ]
    rows = []
    for system in *OURS, *PEERS, EVERY_COLUMN:
        rows.append([system, *(f"{on[system].mean:.4f}" if system in on else "" for on in means)])
    for peer in PEERS:
        gaps = [on["hindsight"].less(on[peer]) if peer in on else None for on in means]
        cells = [f"{gap.mean:+.4f} ± {gap.error:.4f}" if gap else "" for gap in gaps]
        rows.append([f"hindsight − {peer}", *cells])
    print_table([f"`{metric}`", *logs], rows)


def print_tables(found: dict[str, dict[str, Run]]) -> None:
    print()
    print_scores("pairwise", found)
    print_scores("log_loss", found)
    rows = [
        [
            system,
            *(f"{runs[system].seconds:.1f}" if system in runs else "" for runs in found.values()),
        ]
        for system in OURS + PEERS
    ]
    print_table(["CPU seconds", *found], rows)


if __name__ == "__main__":
    logging.getLogger("placings").setLevel(logging.ERROR)
    print_tables({name: runs_on(name) for name in sys.argv[1:] or LOGS})
