"""How well a league predicts if it is fed a season at a time, and nobody ever tunes it.

Each match is forecast under the settings that the league had before its season was added, so that
no setting has seen it. The second half of each log is scored.
"""

import tempfile
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

import placings
from benchmarks.lobbies import REAL_LOGS, print_table
from placings.engine.settings import values_of, with_values
from placings.errors import without_notes
from placings.forecast.log_loss import log_loss
from placings.ratings.ratings import snapshot_of

# What a season is. The logs that span only a few years are fed by months.
SEASONS = {"f1": "1y", "football": "1y", "fortnite_finals": "1mo", "go_pro": "1mo"}


class Fed(NamedTuple):
    log_loss: float
    idle_moves: int  # how often a rating moved in a season that its player sat out
    choices: int  # how often the league chose its settings


def fed_by_seasons(log: placings.MatchLog, path: Path, season: str = "1y") -> Fed:
    league, half = placings.League.init(path), len(log) // 2
    starts = log.matches["time"].dt.truncate(season).is_first_distinct().arg_true().to_list()
    losses, listed, idle_moves = np.full(len(log), np.nan), {}, 0
    for start, stop in pairwise([*starts, len(log)]):
        part = log.between(start, stop)
        if stop > half:
            so_far = snapshot_of(league.ratings())
            losses[start:stop] = log_loss(so_far.engine.forecast(so_far.state, part), part)
        moved = league.add(part)
        idle_moves += len({*moved["player"]} - {*part.players["player"]})
        listed |= dict(moved["player", "rating"].rows())
    # A move that `add` had not reported would show here.
    final = league.ratings().table()["player", "rating"].rows()
    idle_moves += sum(abs(rating - listed[player]) > 1e-6 for player, rating in final)
    return Fed(float(np.nanmean(losses[half:])), idle_moves, league.corrections().height)


if __name__ == "__main__":
    rows, defaults = [], with_values(placings.Royale(), values_of(placings.Royale()))
    for name, season in SEASONS.items():
        with tempfile.TemporaryDirectory() as folder, without_notes():
            log = placings.read(REAL_LOGS / f"{name}.csv.gz")
            fed = fed_by_seasons(log, Path(folder, "a.league"), season)
            table = placings.compare(
                log, {"defaults": defaults, "tuned": "royale"}, start=0.5
            ).table()
        losses = dict(table["system", "log_loss"].rows())
        figures = losses["defaults"], fed.log_loss, losses["tuned"]
        rows.append([name, *(f"{each:.4f}" for each in figures), fed.choices, fed.idle_moves])
    header = ["Log", "defaults", "the league", "`compare --start 0.5`", "choices", "idle moves"]
    print_table(header, rows)
