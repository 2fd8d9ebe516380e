"""Seeded logs of one lobby shape, and the peer packages run over any log.

The real logs do not come with placings. The scripts that need one look for `NAME.csv.gz` in
`REAL_LOGS`.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import placings

Match = tuple[list[list[str]], list[float]]
REAL_LOGS = Path(__file__).parents[2] / "shared/data/logs"


def made_up_log(matches: int, teams: int, size: int, players: int) -> placings.MatchLog:
    """Lobbies drawn at random from a pool, ordered by mean skill plus noise."""
    chance, seats = np.random.default_rng(0), teams * size
    rounds = -(-matches // (players // seats))
    dealt = [chance.permutation(players)[: players // seats * seats] for _ in range(rounds)]
    seated = np.concatenate(dealt)[: matches * seats].reshape(matches, teams, size)
    performance = chance.normal(size=players)[seated].mean(2) + chance.normal(size=(matches, teams))
    match = np.repeat(np.arange(matches), seats)
    rows = pl.DataFrame(
        {
            "match": match,
            "time": pl.Series(1_735_689_600_000 + match * 60_000).cast(pl.Datetime("ms", "UTC")),
            "team": np.tile(np.repeat(np.arange(teams), size), matches),
            "player": seated.ravel(),
            "rank": np.repeat((-performance).argsort().argsort().ravel() + 1, size),
        }
    )
    return placings.read(rows.cast(dict.fromkeys(("match", "team", "player"), pl.String)))


def as_lists(log: placings.MatchLog) -> list[Match]:
    """Each match as lists of names and ranks, which is what the peers take."""
    names = log.players["player"][log.player].to_list()
    teams = [names[a:b] for a, b in zip(log.row_start[:-1], log.row_start[1:], strict=True)]
    places = log.place.tolist()
    spans = zip(log.team_start[:-1], log.team_start[1:], strict=True)
    return [(teams[a:b], places[a:b]) for a, b in spans]


def run_peer(model: Any, matches: list[Match], strengths: list[float] | None = None) -> None:
    """Rate `matches` with a trueskill or openskill model, noting each team's summed mean."""
    new, known = getattr(model, "rating", None) or model.create_rating, {}
    for teams, ranks in matches:
        before = [[known.get(name) or new() for name in team] for team in teams]
        if strengths is not None:
            strengths += [sum(rating.mu for rating in team) for team in before]
        for team, after in zip(teams, model.rate(before, ranks=ranks), strict=True):
            known.update(zip(team, after, strict=True))


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of a few runs, summed over all threads."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def print_table(header: list[str], rows: list[list[object]]) -> None:
    """A Markdown table."""
    for row in header, ["---"] + ["--:"] * (len(header) - 1), *rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
